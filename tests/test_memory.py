"""Input that cannot fit is refused early, also within a container's limit."""

import bz2
import gzip
import os
from types import SimpleNamespace

import pytest

from crowdpop.data import files, memory
from crowdpop.data.reading import read_ratings
from crowdpop.errors import CrowdpopError

MACHINE = 8 * 10**9


@pytest.fixture(autouse=True)
def groups(tmp_path, monkeypatch):
    """Stand-ins for the machine's memory and its control groups."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "membership")
    return tmp_path


def version_2(folder, limit):
    return {
        f"{folder}/memory.max": limit,
        f"{folder}/memory.current": 400,
        f"{folder}/memory.stat": "anon 300\ninactive_file 100",
    }


VERSION_1 = {
    "memory/memory.limit_in_bytes": 1000,
    "memory/memory.usage_in_bytes": 400,
    "memory/memory.stat": "inactive_file 7\ntotal_inactive_file 100",
}


@pytest.mark.parametrize(
    ("membership", "contents", "free"),
    [
        ("0::/", version_2(".", 1000), 700),
        ("0::/", version_2(".", "max"), MACHINE),
        ("0::/job/step", version_2("job", 1000) | version_2("job/step", "max"), 700),
        ("5:cpu:/docker/a\n4:memory:/docker/a\n0::/", VERSION_1, 700),
        ("0::/", {}, MACHINE),
    ],
)
def test_a_control_group_limits_the_free_memory(groups, membership, contents, free):
    for name, content in {"membership": membership, **contents}.items():
        (groups / name).parent.mkdir(parents=True, exist_ok=True)
        (groups / name).write_text(f"{content}\n")
    assert memory.available_memory() == free


def test_a_gzip_of_21_gb_is_refused_from_its_start(tmp_path):
    member = gzip.compress(b"1000,2000,5,1700000000\n" * 1_000_000)
    with (tmp_path / "log.gz").open("w+b") as file:
        file.write(member * 920)
        file.seek(0)
        with pytest.raises(CrowdpopError, match=r"once unpacked, needs at least \d\d+\.\d GB"):
            files.content("log.gz", file)
        assert file.tell() < file.seek(0, os.SEEK_END) / 100


def test_a_file_that_expands_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "CHUNK", 1 << 16)
    (tmp_path / "log.bz2").write_bytes(bz2.compress(b"0" * 10**6))
    with pytest.raises(CrowdpopError, match="expands to over 1,000 times"):
        read_ratings(tmp_path / "log.bz2")

"""Each entry point loads only what it needs."""

import subprocess
import sys

import pytest

import crowdpop

RUN = "from crowdpop.cli.main import app; app({}, standalone_mode=False)"


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import crowdpop", "numpy sympy click"),
        (RUN.format(["--help"]), "numpy sympy rich"),
        (RUN.format(["check", "item-independent"]), "pandas scipy matplotlib hypothesis"),
        (RUN.format(["scenarios", "--repeats", "1"]), "sympy z3 pandas matplotlib"),
    ],
    ids=["import", "help", "check", "scenarios"],
)
def test_what_is_not_imported(code, unwanted):
    loaded = f"import sys; print('loaded:', [m for m in {unwanted.split()} if m in sys.modules])"
    run = subprocess.run(
        [sys.executable, "-c", f"{code}; {loaded}"], capture_output=True, check=True
    )
    assert run.stdout.splitlines()[-1] == b"loaded: []"


def test_every_public_name_resolves():
    assert [getattr(crowdpop, name).__name__ for name in dir(crowdpop)] == sorted(crowdpop._HOMES)

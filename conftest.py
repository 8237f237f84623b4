"""Fixtures and settings that `proofs/` and `tests/` share."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from crowdpop.cli.main import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("quick")

# Collecting doctests imports every module, and this one needs an extra.
collect_ignore = [] if find_spec("implicit") else ["crowdpop/evaluation/ials.py"]

REAL_DATA = os.environ.get("CROWDPOP_DATA") and Path(os.environ["CROWDPOP_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def no_data_unless_asked_for(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CROWDPOP_DATA", raising=False)
        patch.setenv("CROWDPOP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds cm100k/, coat/ and ml-latest-small/."""
    if not REAL_DATA:
        pytest.skip("needs real data: set CROWDPOP_DATA")
    return REAL_DATA


@pytest.fixture(scope="session")
def pdflatex():
    """Compile a file where it lies: `log, pdf = pdflatex(path)`."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")

    def run(path):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
        done = subprocess.run(command, cwd=path.parent, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout, path.with_suffix(".pdf")

    return run


@pytest.fixture
def cli(capsys):
    """Run the command line in process: `code, out, err = cli("verify", "--json")`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run

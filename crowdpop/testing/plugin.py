"""The pytest plugin, which collects each `Claim` of a test module.

pytest loads it in every project, so it imports nothing of crowdpop until a claim is run.
"""

import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from crowdpop.claims.declaration import Claim

_COLLECTORS = pytest.StashKey[dict["Claim", str]]()  # the node id under which each claim runs


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> list["ClaimTest"] | None:
    declaration = sys.modules.get("crowdpop.claims.declaration")
    if declaration is None:  # so no claim has been made
        return None
    if obj is declaration.Claim or obj is sys.modules["crowdpop"]:  # the module imports one
        _require_kept(collector)
    claims = dict(declaration.named_claims({name: obj}))
    if not claims or isinstance(obj, type):  # pytest itself looks into a class of tests
        return None
    tests = []
    collectors = collector.config.stash.setdefault(_COLLECTORS, {})
    for label, claim in claims.items():
        node = f"{collector.nodeid}::{label}"
        if not _runs_elsewhere(claim, collector) and collectors.setdefault(claim, node) == node:
            tests.append(ClaimTest.from_parent(collector, name=label, claim=claim))
    return tests


def _require_kept(collector: pytest.Collector) -> None:
    from crowdpop.claims.modules import require_kept

    try:
        require_kept(collector.path)
    except CrowdpopError as error:
        raise collector.CollectError(str(error)) from None


def _runs_elsewhere(claim: "Claim", collector: pytest.Collector) -> bool:
    """Was it imported from another test module? One from a plain module runs where first met."""
    home = Path(claim.home.get("__file__", ""))
    patterns = collector.config.getini("python_files")
    is_test_module = any(fnmatch(home.name, pattern) for pattern in patterns)
    return is_test_module and home.resolve() != collector.path.resolve()


class ClaimTest(pytest.Item):
    def __init__(self, *, claim: "Claim", **options: Any) -> None:
        super().__init__(**options)
        self.claim = claim

    def runtest(self) -> None:
        from crowdpop.claims.findings import examine
        from crowdpop.testing.trial import faults

        try:
            seed = self.config.getoption("hypothesis_seed", None) or 0
            messages = faults(examine(self.claim), seed)
        except CrowdpopError as error:
            messages = [str(error)]
        if messages:
            pytest.fail("\n\n".join(messages), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

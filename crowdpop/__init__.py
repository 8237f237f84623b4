"""When does recommending what is popular really work?

Each name is imported on first use, so `import crowdpop` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crowdpop.claims.declaration import Claim, Goal
    from crowdpop.claims.ledger import verify
    from crowdpop.coq.project import export_coq
    from crowdpop.data.reading import read_ratings
    from crowdpop.data.simulate import simulate_crowd
    from crowdpop.errors import CrowdpopError
    from crowdpop.experiments.auditing.audit import audit
    from crowdpop.experiments.evaluate import evaluate
    from crowdpop.experiments.fairness import fairness
    from crowdpop.experiments.montecarlo.montecarlo import montecarlo
    from crowdpop.experiments.scenarios import scenarios
    from crowdpop.pages.display import plot, render, save
    from crowdpop.pages.report import report
    from crowdpop.prover.atlas import atlas
    from crowdpop.prover.check import check
    from crowdpop.prover.prove import prove

_HOMES = {
    "Claim": "claims.declaration",
    "CrowdpopError": "errors",
    "Goal": "claims.declaration",
    "atlas": "prover.atlas",
    "audit": "experiments.auditing.audit",
    "check": "prover.check",
    "evaluate": "experiments.evaluate",
    "export_coq": "coq.project",
    "fairness": "experiments.fairness",
    "montecarlo": "experiments.montecarlo.montecarlo",
    "plot": "pages.display",
    "prove": "prover.prove",
    "read_ratings": "data.reading",
    "render": "pages.display",
    "report": "pages.report",
    "save": "pages.display",
    "scenarios": "experiments.scenarios",
    "simulate_crowd": "data.simulate",
    "verify": "claims.ledger",
}
__all__ = [
    "Claim",
    "CrowdpopError",
    "Goal",
    "atlas",
    "audit",
    "check",
    "evaluate",
    "export_coq",
    "fairness",
    "montecarlo",
    "plot",
    "prove",
    "read_ratings",
    "render",
    "report",
    "save",
    "scenarios",
    "simulate_crowd",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crowdpop' has no attribute {name!r}")
    return getattr(import_module(f"crowdpop.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Any result as Markdown or as a figure."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from crowdpop.errors import CrowdpopError
from crowdpop.pages.markdown import Markdown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# By name, so that showing one kind of result imports no other.
_PRESENTERS = {
    "Atlas": "proofs.atlas",
    "Audit": "auditing.audit",
    "Check": "proofs.check",
    "Evaluation": "experiments.evaluate",
    "Fairness": "experiments.fairness",
    "Finding": "proofs.finding",
    "Ledger": "proofs.ledger",
    "MonteCarlo": "experiments.montecarlo",
    "Scenarios": "experiments.scenarios",
    "Study": "experiments.montecarlo",
}


def render(result: Any) -> Markdown:
    """A result's page, which displays itself in a notebook. `plot` gives its figure."""
    lines = _presenter(result).page(result).markdown.split("\n\n")
    return Markdown("\n\n".join(line for line in lines if not line.startswith("![")))


def plot(result: Any) -> "Figure":
    """An experiment's main figure."""
    presenter = _presenter(result)
    if not hasattr(presenter, "figure"):
        raise CrowdpopError(f"{result!r} has no figure. Use `render`.")
    figure: Figure = presenter.figure(result)
    return figure


def _presenter(result: Any) -> ModuleType:
    if (kind := type(result).__name__) not in _PRESENTERS:
        raise CrowdpopError(
            f"Expected the result of a crowdpop call, such as `check`, not a {kind}."
        )
    return import_module(f"crowdpop.pages.{_PRESENTERS[kind]}")

"""The report's first page, and the links between theory and experiments."""

from pathlib import Path

from crowdpop.claims.claim import Claim
from crowdpop.claims.ledger import CLAIMS, Ledger, examine
from crowdpop.claims.runs import Runs
from crowdpop.errors import CrowdpopError
from crowdpop.pages.markdown import blocks, bullets
from crowdpop.pages.proofs.finding import OPENINGS, link
from crowdpop.pages.proofs.ledger import dependency_graph, status_table
from crowdpop.pages.proofs.notation import MARKDOWN
from crowdpop.theory.verdicts import Status

NAME = "README.md"
SIMULATED_FOLDER = "simulated/"
_TITLE = "# Should I follow the crowd? The claims, checked"
_EXPERIMENTS = {
    "scenarios.md": "Figures 4 and 5: the four scenarios",
    "knn.md": "Figure 6: the two kNNs",
    "fairness-b.md": "The null test on scenario b's three views",
    "montecarlo.md": "Figure 3: the average over random worlds",
    "movielens.md": "Figure 1: an ordinary experiment",
    "fairness.md": "The poster's null test, under six protocols",
    "coat-audit/README.md": "An audit of the Coat data",
}
_PREDICTING = {
    "a": ["conclusion-1", "conclusion-3a"],
    "b": ["pop-beats-avg-observed", "judged-is-unbiased"],
    "c": ["conclusion-2-avg", "conclusion-2-pop-bound", "conclusion-3c"],
    "d": ["conclusion-1"],
}


def page_of(claim: Claim) -> str:
    return f"claims/{claim.id}.md"


def check_replaceable(folder: Path) -> None:
    path = folder / NAME
    if path.is_file() and not path.read_bytes().startswith(_TITLE.encode()):
        raise CrowdpopError(f"{path} is not a crowdpop report, and was kept. Name another folder.")


def page(ledger: Ledger, folder: Path) -> str:
    """It describes what is in the folder, with pages that an earlier run made from real data."""
    empirical = [finding for finding in ledger.findings if finding.claim.is_empirical]
    kept = {f.claim.id: _status_on(folder / page_of(f.claim)) for f in empirical}
    links = []
    for name, title in _EXPERIMENTS.items():
        if (folder / name).exists():
            links.append(f"[{title}]({name})")
        elif (folder / SIMULATED_FOLDER / name).exists():
            real = "simulated data; for the real data run `crowdpop fetch cm100k`"
            links.append(f"[{title}]({SIMULATED_FOLDER}{name}) ({real})")
    return blocks(
        symbolic_part(ledger),
        "## Experiments",
        bullets(links),
        status_table(empirical, "claims/", kept),
    )


def symbolic_part(ledger: Ledger) -> str:
    theory = Ledger(tuple(f for f in ledger.findings if not f.claim.is_empirical))
    return blocks(
        _TITLE,
        f"The mathematics comes to {theory.tally}; the [experiments](#experiments) follow it.",
        "The claims are from Cañamares and Castells, *Should I Follow the Crowd?* (SIGIR 2018), "
        "and their poster *Characterization of Fair Experiments for Recommender System "
        "Evaluation*. Those marked new are in neither. `crowdpop report` wrote these pages.",
        bullets(
            [
                "[The model, and what is trusted](foundations.md)",
                "[Table 1, computed](table-1.md)",
                "[The atlas of independence assumptions](atlas.md)",
            ]
        ),
        "## Claims",
        status_table(theory.findings, "claims/"),
        "## What depends on what",
        "An arrow leads to a claim from one that it uses. A dotted line joins a refuted claim to "
        "what holds instead.",
        dependency_graph(theory.findings),
    )


def predictions(root: str) -> dict[str, str]:
    """For each scenario, what the ledger says of its assumptions. `root` leads to the index."""
    paragraphs: dict[str, str] = {}
    for scenario, ids in _PREDICTING.items():
        findings = examine([CLAIMS[claim_id] for claim_id in ids], Runs()).findings
        paragraphs[scenario] = blocks(
            "The ledger's prediction is about the population's scores. The systems below estimate "
            "those from a sample, and `avg` is smoothed, so they can fall short of it.",
            bullets(
                f"{link(f.claim, f'{root}claims/')}, {f.status}: {MARKDOWN.prose(f.claim.says)}"
                for f in findings
            ),
        )
    return paragraphs


def _status_on(path: Path) -> Status:
    text = path.read_text(encoding="utf-8")
    return next((status for status, words in OPENINGS.items() if words in text), Status.UNKNOWN)

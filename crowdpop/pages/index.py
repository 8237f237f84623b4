"""The report's first page, and the links between theory and experiments."""

from collections.abc import Collection, Sequence
from typing import Literal

from crowdpop.claims.claim import Claim
from crowdpop.claims.ledger import CLAIMS, Finding, Ledger, examine
from crowdpop.claims.runs import Runs
from crowdpop.documents.tree import (
    Block,
    Bullets,
    Document,
    Edge,
    Emphasis,
    Graph,
    Heading,
    Link,
    Node,
    Paragraph,
    Strong,
    Table,
    Text,
)
from crowdpop.pages import report_0_1
from crowdpop.pages.proofs.notation import prose
from crowdpop.pages.report_folder import ReportFolder
from crowdpop.theory.verdicts import Status

NAME = "README.md"
SIMULATED_FOLDER = "simulated/"
SIMULATED = (
    "Simulated data: these numbers are not the paper's. For its data run `crowdpop fetch cm100k`."
)
_COLUMNS = ["claim", "status", "source", "statement"]
_COLOURS: dict[Status, Literal["blue", "orange"]] = {
    Status.PROVED: "blue",
    Status.REFUTED: "orange",
}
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


def document(ledger: Ledger, pages: Collection[str], folder: ReportFolder | None) -> Document:
    """It describes this run's `pages`, and those in the folder that earlier runs made from data."""
    rows = []
    for finding in ledger.findings:
        page = page_of(finding.claim)
        if folder and page not in pages:
            status = folder.statuses.get(page, "not run now; see its earlier page")
            rows.append(_row(finding.claim, status))
        elif finding.claim.is_empirical:
            rows.append(_row(finding.claim, finding.status))
    links: list[Text] = []
    for name, title in _EXPERIMENTS.items():
        if name in pages or (folder and folder.has(name)):
            links.append(Link(title, name))
        elif SIMULATED_FOLDER + name in pages:
            links.append([Link(title, SIMULATED_FOLDER + name), ". ", SIMULATED])
    if folder and folder.has_copy_of_0_1:
        links.append(Link("The report as crowdpop 0.1 left it", f"{report_0_1.COPY}/{NAME}"))
    theory = symbolic_part(ledger)
    experiments: list[Block] = [Heading("Experiments"), Bullets(links), Table(_COLUMNS, rows)]
    return Document(theory.title, [*theory.blocks, *experiments])


def symbolic_part(ledger: Ledger) -> Document:
    theory = Ledger(tuple(f for f in ledger.findings if not f.claim.is_empirical))
    sources: Text = [
        "The claims are from Cañamares and Castells, ",
        Emphasis("Should I Follow the Crowd?"),
        " (SIGIR 2018), and their poster ",
        Emphasis("Characterization of Fair Experiments for Recommender System Evaluation"),
        ". Those marked new are in neither.",
    ]
    overviews = [
        Link("The model, and what is trusted", "foundations.md"),
        Link("Table 1, computed", "table-1.md"),
        Link("The atlas of independence assumptions", "atlas.md"),
    ]
    blocks: list[Block] = [
        Paragraph(f"The mathematics comes to {theory.tally}; the experiments follow it."),
        Paragraph(sources),
        Bullets(overviews),
        Heading("Claims"),
        Table(_COLUMNS, [_row(finding.claim, finding.status) for finding in theory.findings]),
        Heading("What depends on what"),
        Paragraph(
            "An arrow leads to a claim from one that it uses. A dotted line joins a refuted claim "
            "to what holds instead."
        ),
        _dependencies(theory.findings),
    ]
    return Document("Should I follow the crowd? The claims, checked", blocks)


def predictions(root: str) -> dict[str, list[Block]]:
    """For each scenario, what the ledger says of its assumptions. `root` leads to the index."""
    caveat = Paragraph(
        "The ledger's prediction is about the population's scores. The systems below estimate "
        "those from a sample, and avg is smoothed, so they can fall short of it."
    )
    blocks: dict[str, list[Block]] = {}
    for scenario, ids in _PREDICTING.items():
        entries: list[Text] = []
        for finding in examine([CLAIMS[claim_id] for claim_id in ids], Runs()).findings:
            link = Link(finding.claim.id, root + page_of(finding.claim))
            entries.append([link, f", {finding.status}: ", prose(finding.claim.says)])
        blocks[scenario] = [caveat, Bullets(entries)]
    return blocks


def _row(claim: Claim, status: str) -> list[Text]:
    stands_out = status in (Status.REFUTED, Status.UNKNOWN, Status.NOT_REPRODUCED)
    shown = Strong(status) if stands_out else str(status)
    return [Link(claim.id, page_of(claim)), shown, claim.source or "new", prose(claim.says)]


def _dependencies(findings: Sequence[Finding]) -> Graph:
    nodes = {}
    for finding in findings:
        label = finding.claim.id
        if finding.status != Status.PROVED:
            label += f": {finding.status}"
        nodes[finding.claim.id] = Node(label, _COLOURS.get(finding.status, "grey"))
    edges = []
    for finding in findings:
        claim = finding.claim
        for used in claim.uses:
            edges.append(Edge(nodes[used.id].label, nodes[claim.id].label))
        if claim.instead and claim.instead not in claim.uses:
            edges.append(Edge(nodes[claim.instead.id].label, nodes[claim.id].label, dotted=True))
    return Graph("dependencies", list(nodes.values()), edges)

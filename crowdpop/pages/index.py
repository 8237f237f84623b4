"""The report's first page, and the links between theory and experiments."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from crowdpop.claims.findings import EmpiricalFinding, Finding
from crowdpop.claims.ledger import Ledger, verify
from crowdpop.documents.tree import (
    Block,
    Bullets,
    Document,
    Edge,
    Emphasis,
    Graph,
    GraphNode,
    Heading,
    Link,
    Paragraph,
    Strong,
    Table,
    Text,
)
from crowdpop.pages import report_0_1
from crowdpop.pages.crowd_answer import answer_blocks
from crowdpop.pages.finding import formal, link_to, mention, page_of, prose, source_of
from crowdpop.pages.ledger import conclusion
from crowdpop.pages.report_folder import ReportFolder
from crowdpop.prover.decisions import Status

NAME = "README.md"
SIMULATED_FOLDER = "simulated/"
SIMULATED_WARNING = (
    "Simulated data: these numbers are not the paper's. For its data run `crowdpop fetch cm100k`."
)
_FOUNDATIONS = Link("The model, and what is trusted", "foundations.md")
_MAIN_RESULTS = [
    "lemma-1-true",
    "lemma-1-observed",
    "conclusion-1",
    "conclusion-2-avg",
    "conclusion-2-pop",
    "conclusion-2-pop-bound",
    "conclusion-3a",
    "conclusion-3b-pop",
    "conclusion-3b-avg",
    "conclusion-3c",
    "conclusion-4",
    "figure-5",
    "scenario-a-tie",
    "pop-below-random",
    "scenario-c-reversal",
    "scenario-d-agreement",
]
_CASES = (
    "Item independence means that rating depends only on liking, and relevance independence that "
    "it depends only on the item. Every theorem takes items to be fully independent of one "
    "another, which is more than the paper states, and is about the population's scores, not a "
    "sample's."
)
_STATUSES = (
    "A claim is proved if the kernel proved all its formal goals, and argued if a step from those "
    "to the claim is in words. It is refuted by an exact counterexample, or by a proof of the "
    "opposite. A table shows a claim's first goal; its page has them all, with their readings."
)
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


def document(ledger: Ledger, pages: Collection[str], folder: ReportFolder | None) -> Document:
    """It describes this run's `pages`, and those in the folder that earlier runs made from data."""
    statuses = {}
    sections: dict[str, list[Finding]] = {}
    for found in ledger.findings:
        claim, page = found.claim, page_of(found.claim)
        statuses[claim.id] = str(found.status)
        if folder and isinstance(found, EmpiricalFinding) and page not in pages:
            statuses[claim.id] = folder.statuses.get(page, "not run now; see its earlier page")
        if claim.id not in _MAIN_RESULTS:
            title = claim.home["__doc__"].splitlines()[0].removesuffix(".")
            sections.setdefault(title, []).append(found)
    theory = ledger.theory
    sources: Text = [
        "The claims are from Cañamares and Castells, ",
        Emphasis("Should I Follow the Crowd?"),
        " (SIGIR 2018), and their poster ",
        Emphasis("Characterization of Fair Experiments for Recommender System Evaluation"),
        f". Those marked new are in neither. The mathematics comes to {theory.tally}. {_STATUSES}",
    ]
    blocks: list[Block] = [
        *answer_blocks(statuses),
        Heading("The main results"),
        Paragraph(sources),
        Paragraph(_CASES),
        _table([ledger[claim_id] for claim_id in _MAIN_RESULTS], statuses),
        Heading("Overviews and experiments"),
        Bullets(_links(pages, folder)),
        Heading("The other claims"),
    ]
    for title, findings in sections.items():
        blocks += [Heading(title, 3), _table(findings, statuses)]
    return Document("Should I follow the crowd?", [*blocks, *_dependencies(theory.findings)])


def document_of_own(ledger: Ledger, name: str) -> Document:
    """The first page for the claims of a user's module."""
    statuses = {found.claim.id: str(found.status) for found in ledger.findings}
    blocks: list[Block] = [
        *conclusion(ledger),
        _table(ledger.findings, statuses),
        Paragraph([_STATUSES, " ", _FOUNDATIONS, " has the model behind them."]),
        *_dependencies(ledger.findings),
    ]
    return Document(f"The claims of {name}", blocks)


def predictions(root: str) -> dict[str, list[Block]]:
    """For each scenario, what the ledger says of its assumptions. `root` leads to the index."""
    caveat = Paragraph(
        "The ledger's prediction is about independent items and the population's scores. The "
        "systems below estimate those from a sample, and avg is smoothed, so they can fall short."
    )
    blocks: dict[str, list[Block]] = {}
    for scenario, ids in _PREDICTING.items():
        entries = [mention(found, f"{root}claims/") for found in verify(*ids).findings]
        blocks[scenario] = [caveat, Bullets(entries)]
    return blocks


def _links(pages: Collection[str], folder: ReportFolder | None) -> list[Text]:
    links: list[Text] = [
        _FOUNDATIONS,
        Link("Table 1, computed", "table-1.md"),
        Link("The atlas of independence assumptions", "atlas.md"),
    ]
    for name, title in _EXPERIMENTS.items():
        if name in pages or (folder and folder.has(name)):
            links.append(Link(title, name))
        elif SIMULATED_FOLDER + name in pages:
            links.append([Link(title, SIMULATED_FOLDER + name), ". ", SIMULATED_WARNING])
    if folder and folder.has_copy_of_0_1:
        links.append(Link("The report as crowdpop 0.1 left it", f"{report_0_1.COPY}/{NAME}"))
    return links


def _table(findings: Sequence[Finding], statuses: Mapping[str, str]) -> Table:
    rows: list[list[Text]] = []
    for found in findings:
        status = statuses[found.claim.id]
        stands_out = status in (Status.REFUTED, Status.UNKNOWN, Status.NOT_REPRODUCED)
        rows.append([link_to(found.claim), Strong(status) if stands_out else status, _gist(found)])
    return Table(["claim", "status", "source, paraphrase and first goal"], rows)


def _gist(finding: Finding) -> Text:
    claim, source = finding.claim, source_of(finding.claim)
    pieces: list[Text] = [f"({source}) " if source else "", prose(finding.says)]
    if claim.goals:
        pieces += [" Goal: ", formal(claim.goals[0]), "."]
    if claim.goals and len(finding.outcomes) > 1:
        pieces.append(f" The page has {len(finding.outcomes) - 1} more.")
    if claim.instead is not None:
        pieces += [" Instead, see ", link_to(claim.instead), "."]
    return pieces


def _dependencies(findings: Sequence[Finding]) -> list[Block]:
    nodes = {}
    for found in findings:
        label = found.claim.id
        if found.status != Status.PROVED:
            label += f": {found.status}"
        nodes[found.claim] = GraphNode(label, _COLOURS.get(found.status, "grey"))
    edges = []
    for claim, node in nodes.items():
        for used in claim.uses:
            edges.append(Edge(nodes[used].label, node.label))
        if claim.instead is not None and claim.instead not in claim.uses:
            edges.append(Edge(nodes[claim.instead].label, node.label, dotted=True))
    legend = Paragraph(
        "An arrow leads to a claim from one that it builds on. A dotted line joins a refuted claim "
        "to what holds instead."
    )
    graph = Graph("dependencies", list(nodes.values()), edges)
    return [Heading("What builds on what"), legend, graph] if edges else []

"""The report's first page, and the links between theory and experiments."""

from collections.abc import Collection, Mapping, Sequence

from crowdpop.claims.findings import EmpiricalFinding, Finding
from crowdpop.claims.ledger import Ledger
from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Bullets, Code, Heading, Link, Paragraph, Text
from crowdpop.pages.crowd_answer import answer_blocks
from crowdpop.pages.figures import FILLS
from crowdpop.pages.finding import formal, link_to, mention, page_of, prose, source_of
from crowdpop.pages.ledger import conclusion
from crowdpop.pages.measurements import SIMULATED_WARNING
from crowdpop.pages.report_folder import ReportFolder
from crowdpop.prover.decisions import Status

NAME = "README.md"
SIMULATED_FOLDER = "simulated/"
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
_FILLS = {Status.PROVED: FILLS["blue"], Status.REFUTED: FILLS["orange"]}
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


def document(ledger: Ledger, pages: Collection[str], folder: ReportFolder | None) -> tree.Document:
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
    blocks: list[Block] = [
        answer_blocks(statuses),
        Heading("The main results"),
        "The claims are from Cañamares and Castells, “Should I Follow the Crowd?” (SIGIR 2018), "
        "and their poster “Characterization of Fair Experiments for Recommender System "
        "Evaluation”. Those marked new are in neither. The mathematics comes to "
        f"{ledger.theory.tally}. {_STATUSES}",
        _CASES,
        _table([ledger[claim_id] for claim_id in _MAIN_RESULTS], statuses),
        Heading("Overviews and experiments"),
        Bullets(_links(pages, folder)),
        Heading("The other claims"),
    ]
    for title, findings in sections.items():
        blocks += [Heading(title, 3), _table(findings, statuses)]
    blocks.append(_dependencies(ledger.theory.findings))
    return tree.Document("Should I follow the crowd?", blocks)


def document_of_own(ledger: Ledger, name: str) -> tree.Document:
    """The first page for the claims of a user's module."""
    blocks = [
        conclusion(ledger),
        _table(ledger.findings, {}),
        Paragraph([_STATUSES, " ", _FOUNDATIONS, " has the model behind them."]),
        _dependencies(ledger.findings),
    ]
    return tree.Document(f"The claims of {name}", blocks)


def predictions(ledger: Ledger, root: str) -> dict[str, Block]:
    """For each scenario, what the ledger says of its assumptions. `root` leads to the index."""
    blocks: dict[str, Block] = {}
    for scenario, ids in _PREDICTING.items():
        blocks[scenario] = [
            "The ledger's prediction is about independent items and the population's scores. The "
            "systems below estimate those from a sample, and avg is smoothed, so they can fall "
            "short.",
            Bullets([mention(ledger[claim_id], f"{root}claims/") for claim_id in ids]),
        ]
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
    return links


def _table(findings: Sequence[Finding], statuses: Mapping[str, str]) -> Block:
    """A claim that has a status in `statuses` shows that one, and not its finding's."""
    rows: list[list[Text]] = []
    for found in findings:
        status = statuses.get(found.claim.id, found.status)
        shown: Text = status
        if status in (Status.REFUTED, Status.UNKNOWN, Status.NOT_REPRODUCED):
            shown = tree.Strong(status)
        rows.append([link_to(found.claim), shown, _gist(found)])
    return tree.Table(["claim", "status", "source, paraphrase and first goal"], rows)


def _gist(finding: Finding) -> Text:
    claim, source = finding.claim, source_of(finding.claim)
    pieces = prose(finding.says)
    if source:
        pieces.insert(0, f"({source}) ")
    for goal in claim.goals[:1]:
        pieces += [" Goal: ", formal(goal)]
        if goal.given:
            pieces += [", given ", tree.joined("; ", map(Code, goal.given))]
        pieces.append(".")
        if len(finding.outcomes) > 1:
            pieces.append(f" The page has {len(finding.outcomes) - 1} more.")
    if claim.instead is not None:
        pieces += [" Instead, see ", link_to(claim.instead), "."]
    return pieces


def _dependencies(findings: Sequence[Finding]) -> Block:
    labels, fills = {}, {}
    for found in findings:
        label = found.claim.id
        if found.status != Status.PROVED:
            label += f": {found.status}"
        labels[found.claim], fills[label] = label, _FILLS.get(found.status, FILLS["grey"])
    arrows, links = [], []
    for claim, label in labels.items():
        arrows += [(labels[used], label) for used in claim.uses]
        if claim.instead is not None and claim.instead not in claim.uses:
            links.append((labels[claim.instead], label))
    if not arrows and not links:
        return []
    return [
        Heading("What builds on what"),
        "An arrow leads to a claim from one that it builds on. A dotted line joins a refuted claim "
        "to what holds instead.",
        tree.Graph("dependencies", "The claims, and what they build on.", fills, arrows, links),
    ]

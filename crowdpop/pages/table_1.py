"""The paper's Table 1, with every cell computed."""

from crowdpop.claims.ledger import Ledger
from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Heading, Link, Paragraph, Strong, Table, Text
from crowdpop.language.names import NAMED_CASES
from crowdpop.pages.finding import link_to, prose
from crowdpop.pages.scores import score_blocks
from crowdpop.prover.check import check
from crowdpop.prover.decisions import Status

_WORDS: dict[Status, Text] = {Status.PROVED: Strong("optimal"), Status.REFUTED: "not always"}
_SUBCASES = {
    "any": ["conclusion-2-avg", "conclusion-2-pop", "conclusion-2-pop-bound"],
    "a. relevance steeper": ["conclusion-3a"],
    "b. rating steeper": ["conclusion-3b-pop", "conclusion-3b-avg", "conclusion-3b-avg-bound"],
    "c. neither": ["conclusion-3c"],
}
_OPTIMAL = (
    "A ranker is optimal if no order beats it in any catalogue of independent items that fits the "
    "case, however its ties fall. Where `f_hat` is optimal in true precision, the two precisions "
    "agree. "
)


def document(ledger: Ledger) -> tree.Document:
    cases = {name: check(name) for name in NAMED_CASES} | {"no assumption": check()}
    sentences: list[Text] = []
    rows = []
    derivations: list[Block] = []
    for name, case in cases.items():
        sentences.append([Strong(f"{name.capitalize()}."), " ", case.sentence])
        row: dict[Text, Text] = {"case": name}
        for verdict in case.verdicts:
            row[tree.Code(verdict.ranker), f", {verdict.target}"] = _WORDS.get(
                verdict.status, "unknown"
            )
        rows.append(row)
        derivations += [Heading(f"The scores: {name}"), score_blocks(case.assumption)]
    subcases: list[list[Text]] = []
    for subcase, ids in _SUBCASES.items():
        for claim_id in ids:
            found = ledger[claim_id]
            subcases.append([subcase, link_to(found.claim), found.status, prose(found.says)])
    atlas = Link("The atlas", "atlas.md")
    blocks: Block = [
        "With fully independent items, the population's scores and one order for all:",
        tree.Bullets(sentences),
        Table.of(rows),
        Paragraph([prose(_OPTIMAL), atlas, " has every other combination of assumptions."]),
        Heading("Within relevance independence"),
        Table(["subcase", "claim", "status", "paraphrase"], subcases),
        derivations,
        Paragraph(Link("All claims", "README.md")),
    ]
    return tree.Document("Table 1, computed", blocks)

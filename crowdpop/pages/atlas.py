"""The atlas: the weakest assumptions for each guarantee, then all the models."""

from collections import Counter

from crowdpop.claims.published import TABLE_1_GUARANTEES
from crowdpop.documents.tree import (
    Block,
    Code,
    Document,
    Heading,
    PageOnly,
    Paragraph,
    Strong,
    Table,
    TerminalOnly,
    Text,
)
from crowdpop.prover.atlas import STAGES, Atlas
from crowdpop.prover.check import QUESTIONS
from crowdpop.prover.decisions import Status

GUARANTEES = {
    ("pop", "true"): "popularity is truly optimal",
    ("pop", "observed"): "popularity is optimal offline",
    ("avg", "true"): "the average is truly optimal",
    ("avg", "observed"): "the average is optimal offline",
    ("f_hat", "true"): "offline and truth agree",
}
_WEAKEST_HEADER = ["guarantee", *STAGES, "in the paper?"]
_MODELS_HEADER = list(STAGES) + [f"{ranker}, {target}" for ranker, target in QUESTIONS]


def document(result: Atlas) -> Document:
    weakest = _weakest(result)
    new = sum(row[-1] == "new" for row in weakest)
    opening = (
        f"For independent items, the five guarantees have {len(weakest)} weakest assumptions among "
        f"the {len(result.models)} models, and {new} of those are not in the paper."
    )
    states: list[list[Text]] = []
    for stage, choices in STAGES.items():
        for state in choices[1:]:
            states.append([stage, state.name, Code("; ".join(state.statements))])
    weakest_blocks: list[Block] = [
        Heading("The weakest assumptions"),
        Paragraph(
            "A guarantee holds in each of its rows, and in every model that assumes more. "
            '"Shared" means the same for all items; "offline" is observed precision.'
        ),
        Table(_WEAKEST_HEADER, weakest),
    ]
    meanings: list[Block] = [
        Heading("What the states mean"),
        Paragraph(
            [
                "Give these statements to ",
                Code("crowdpop check"),
                ' for any model\'s proofs and counterexamples. "Free" assumes nothing.',
            ]
        ),
        Table(["stage", "state", "statements"], states),
    ]
    blocks: list[Block] = [
        PageOnly([Paragraph(opening), *weakest_blocks, *meanings, Heading("All models")]),
        Paragraph("Is the ranker optimal for the target?"),
        Table(_MODELS_HEADER, _models(result)),
        TerminalOnly(weakest_blocks),
        Paragraph(_tally(result)),
    ]
    return Document("Atlas of independence assumptions", blocks)


def _weakest(result: Atlas) -> list[list[str]]:
    rows = []
    for ranker, target in QUESTIONS:
        for model in result.weakest(ranker, target):
            is_in_paper = (ranker, target) in TABLE_1_GUARANTEES.get(model.names, ())
            novelty = "yes" if is_in_paper else "new"
            rows.append([GUARANTEES[ranker, target], *model.names, novelty])
    return rows


def _models(result: Atlas) -> list[list[Text]]:
    rows = []
    for model in result.models:
        row: list[Text] = list(model.names)
        for verdict in model.check.verdicts:
            if verdict.status == Status.PROVED:
                row.append(Strong(verdict.status))
            else:
                row.append(verdict.status)
        rows.append(row)
    return rows


def _tally(result: Atlas) -> str:
    decisions = result.decisions.values()
    counts = Counter(decision.status for decision in decisions)
    certified = sum(decision.is_certified for decision in decisions)
    return (
        f"Of {len(decisions)} verdicts: {counts[Status.PROVED]} proved, {counts[Status.REFUTED]} "
        f"refuted, {counts[Status.UNKNOWN]} unknown. {certified} of the proofs are certified."
    )

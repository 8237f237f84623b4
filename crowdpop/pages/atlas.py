"""The atlas: the weakest assumptions for each guarantee, then all the models."""

from collections import Counter

from crowdpop.claims.published import TABLE_1_GUARANTEES
from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Code, Document, Heading, Strong, Table, Text
from crowdpop.prover.atlas import STAGES, Atlas
from crowdpop.prover.check import QUESTIONS
from crowdpop.prover.decisions import Status

# What it means that a ranker is optimal for a target. The audit's page has the same words.
GUARANTEES = {
    ("pop", "true"): "pop is truly the best order",
    ("pop", "observed"): "pop is the best order offline",
    ("avg", "true"): "avg is truly the best order",
    ("avg", "observed"): "avg is the best order offline",
    ("f_hat", "true"): "the best order offline is truly best",
}


def document(result: Atlas) -> Document:
    weakest, new = [], 0
    for question in QUESTIONS:
        for model in result.weakest(*question):
            in_paper = "yes"
            if question not in TABLE_1_GUARANTEES.get(model.names, ()):
                in_paper = "new"
                new += 1
            weakest.append([GUARANTEES[question], *model.names, in_paper])
    states: list[list[Text]] = []
    for stage, choices in STAGES.items():
        for state in choices[1:]:
            states.append([stage, state.name, Code("; ".join(state.statements))])
    answer: Block = [
        f"For independent items, the five guarantees have {len(weakest)} weakest assumptions among "
        f"the {len(result.models)} models, and {new} of those are not in the paper.",
        Heading("The weakest assumptions"),
        "A guarantee holds in each of its rows, and in every model that assumes more. "
        '"Shared" means the same for all items; "offline" is observed precision.',
        Table(["guarantee", *STAGES, "in the paper?"], weakest),
    ]
    meanings: Block = [
        Heading("What the states mean"),
        'Give these statements to "crowdpop check" for the proofs and counterexamples of a model. '
        '"Free" assumes nothing.',
        Table(["stage", "state", "statements"], states),
    ]
    blocks: Block = [
        tree.PageOnly([answer, meanings, Heading("All models")]),
        "Is the ranker optimal for the target?",
        _models(result),
        tree.TerminalOnly(answer),
        _tally(result),
    ]
    return Document("Atlas of independence assumptions", blocks)


def _models(result: Atlas) -> Table:
    rows = []
    for model in result.models:
        row: dict[str, Text] = dict(zip(STAGES, model.names, strict=True))
        for verdict in model.check.verdicts:
            status: Text = verdict.status
            if verdict.status == Status.PROVED:
                status = Strong(verdict.status)
            row[f"{verdict.ranker}, {verdict.target}"] = status
        rows.append(row)
    return Table.of(rows)


def _tally(result: Atlas) -> str:
    decisions = result.decisions.values()
    counts = Counter(decision.status for decision in decisions)
    certified = sum(decision.is_certified for decision in decisions)
    return (
        f"Of {len(decisions)} verdicts: {counts[Status.PROVED]} proved, {counts[Status.REFUTED]} "
        f"refuted, {counts[Status.UNKNOWN]} unknown. {certified} of the proofs are certified."
    )

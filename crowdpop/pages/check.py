"""A checked assumption."""

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    PageOnly,
    Paragraph,
    Table,
    TerminalOnly,
    Text,
    joined,
)
from crowdpop.pages.diagram import diagram_blocks
from crowdpop.pages.givens import givens_blocks, pins_and_definitions
from crowdpop.pages.scores import score_blocks
from crowdpop.pages.verdict import advice_blocks, verdict_blocks
from crowdpop.prover.check import TARGETS, Check
from crowdpop.prover.decisions import Status
from crowdpop.prover.verdicts import Verdict

_SCOPE = (
    "Optimal means that no other order for all users has a higher expected P@1, in any catalogue "
    "of independent items that meets the statements, with scores at their population values and "
    "however ties fall. Offline means in observed precision."
)


def document(result: Check) -> Document:
    notes = [Paragraph(note) for note in result.notes]
    findings: list[Block] = [
        Table(["ranker", "optimal in", "status", "needs"], list(map(_row, result.verdicts))),
        *advice_blocks(result.verdicts),
        Bullets(_comparisons(result)),
        Paragraph(_SCOPE),
    ]
    scores = score_blocks(result.assumption, result.scores, result.algebra)
    blocks: list[Block] = [
        PageOnly([Paragraph(result.headline), Paragraph(result.on_own_rankers), *notes, *findings]),
        PageOnly([Heading("The assumption"), *givens_blocks(result.assumption)]),
        TerminalOnly(diagram_blocks(result.assumption)),
        PageOnly([Heading("The scores under it")]),
        *scores,
        TerminalOnly([Bullets(list(pins_and_definitions(result.assumption)))]),
        PageOnly([Heading("The evidence")]),
    ]
    for verdict in result.verdicts:
        blocks += verdict_blocks(verdict)
    blocks.append(TerminalOnly([*findings, *notes, Paragraph(result.sentence)]))
    return Document("Is it safe to follow the crowd under this assumption?", blocks)


def _row(verdict: Verdict) -> list[Text]:
    needs: Text = ""
    if verdict.needed is not None:
        needs = joined("; ", list(map(Code, verdict.needed))) or "no statement"
    return [verdict.ranker, verdict.target, verdict.status, needs]


def _comparisons(result: Check) -> list[Text]:
    lines: list[Text] = []
    for place, target in enumerate(TARGETS):
        pop = result.comparisons[2 * place].status
        avg = result.comparisons[2 * place + 1].status
        if pop == avg == Status.PROVED:
            finding = "pop and avg always tie"
        elif pop == Status.PROVED:
            finding = "pop is never worse than avg"
        elif avg == Status.PROVED:
            finding = "avg is never worse than pop"
        elif pop == avg == Status.REFUTED:
            finding = "either of pop and avg can beat the other"
        else:
            finding = "it is undecided whether one of pop and avg is never worse than the other"
        lines.append(f"In {target} precision, {finding}.")
    return lines

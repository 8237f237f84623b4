"""A checked assumption: its scores, the evidence for each verdict, and what they come to."""

from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Bullets, Code, Heading, PageOnly, TerminalOnly, Text
from crowdpop.pages.givens import diagram_blocks, givens_blocks, implied_lines, name_lines
from crowdpop.pages.scores import score_blocks
from crowdpop.pages.verdict import advice_table, verdict_evidence
from crowdpop.prover.check import TARGETS, Check
from crowdpop.prover.decisions import Status
from crowdpop.prover.verdicts import Verdict

_SCOPE = (
    "Optimal means that no other order for all users has a higher expected P@1, in any catalogue "
    "of independent items that meets the statements, with scores at their population values and "
    "however ties fall. Offline means in observed precision."
)


def document(result: Check) -> tree.Document:
    assumption = result.assumption
    findings: Block = [
        tree.Table(["ranker", "optimal in", "status", "needs"], list(map(_row, result.verdicts))),
        advice_table(result.verdicts),
        Bullets(_comparisons(result)),
        _SCOPE,
        result.notes,
    ]
    blocks: list[Block] = [
        PageOnly([result.headline, result.on_own_rankers, findings]),
        PageOnly([Heading("The assumption"), givens_blocks(assumption)]),
        TerminalOnly(diagram_blocks(assumption)),
        PageOnly(Heading("The scores under it")),
        score_blocks(assumption, result.scores, result.algebra),
        TerminalOnly(Bullets(implied_lines(assumption) + name_lines(assumption))),
        PageOnly(Heading("The evidence")),
    ]
    for verdict in result.verdicts:
        question = f" is optimal in {verdict.target} precision: {verdict.status}"
        blocks += [Heading([Code(verdict.ranker), question], level=3), verdict_evidence(verdict)]
    blocks.append(TerminalOnly([findings, result.sentence]))
    return tree.Document("Is it safe to follow the crowd under this assumption?", blocks)


def _row(verdict: Verdict) -> list[Text]:
    needs: Text = ""
    if verdict.needed is not None:
        needs = tree.joined("; ", map(Code, verdict.needed)) or "no statement"
    return [verdict.ranker, verdict.target, verdict.status, needs]


def _comparisons(result: Check) -> list[str]:
    lines = []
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

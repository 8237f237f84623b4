"""One verdict of `check`."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor

from crowdpop.documents.tree import Block, Code, Document, Paragraph, Table, Text
from crowdpop.pages.evidence import counterexample_blocks, evidence_blocks
from crowdpop.pages.givens import givens_blocks
from crowdpop.prover.summaries import told_apart
from crowdpop.prover.verdicts import Verdict


def document(verdict: Verdict) -> Document:
    blocks: Block = [
        Paragraph(["The goal ", Code(verdict.goal.text), f" is {verdict.status}."]),
        advice_table([verdict]),
        givens_blocks(verdict.decision.assumption),
        verdict_evidence(verdict),
    ]
    return Document(f"Is {verdict.ranker} optimal in {verdict.target} precision?", blocks)


def verdict_evidence(verdict: Verdict) -> Block:
    reversal = verdict.counterexample
    if reversal is None:
        return evidence_blocks(verdict.decision)
    blocks = counterexample_blocks(verdict.goal, reversal.example)
    is_swap = list(reversal.example.orders.values()) == [[0, 1], [1, 0]]
    if reversal.example.is_dealt or not is_swap:
        return blocks
    ranked, swapped = told_apart(reversal.example)
    choice = "ties them, so it may put" if reversal.is_tie else "puts"
    words = f" {choice} x first, for {verdict.target} precision {ranked}; y first gives {swapped}."
    blocks[-1] = Paragraph([Code(verdict.ranker), words])  # in place of the general comparison
    return blocks


def advice_table(verdicts: Sequence[Verdict]) -> Table:
    """What still holds for the rankers that are not optimal."""
    rows: list[list[Text]] = []
    for verdict in verdicts:
        if verdict.counterexample is not None:
            remedy = "none found" if verdict.remedy is None else Code(verdict.remedy)
            rows.append([verdict.ranker, verdict.target, _share(verdict.share), remedy])
    return Table(["ranker", "not optimal in", "sure share of the best", "optimal if you add"], rows)


def _share(share: str | None) -> Text:
    if share is None:
        return "none found"
    if not share.replace("/", "").isdigit():
        return Code(share)
    return f"{share} ({floor(Fraction(share) * 1000) / 10:g}%)"

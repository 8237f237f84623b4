"""The answer to one goal."""

from crowdpop.documents.tree import (
    Block,
    Code,
    Document,
    Heading,
    PageOnly,
    Paragraph,
    TerminalOnly,
)
from crowdpop.pages.evidence import counterexample_blocks, evidence_blocks
from crowdpop.pages.givens import givens_blocks
from crowdpop.prover.decisions import Status
from crowdpop.prover.prove import Answer


def document(answer: Answer) -> Document:
    verdict = _verdict(answer)
    blocks: list[Block] = [
        PageOnly([*verdict, Heading("The goal and its givens")]),
        Paragraph(["Goal: ", Code(answer.goal.text)]),
        *givens_blocks(answer.assumption),
        *_evidence(answer),
        TerminalOnly(verdict),
    ]
    return Document(f"{answer.goal.text}: {answer.status}", blocks)


def _verdict(answer: Answer) -> list[Block]:
    blocks: list[Block] = [Paragraph(note) for note in answer.notes]
    sentences = [answer.sentence]
    if answer.decision.carries_to_cut_offs:
        sentences.append("The same holds for P@k and DCG at every cut-off.")
    return [Paragraph(" ".join(sentences)), *blocks]


def _evidence(answer: Answer) -> list[Block]:
    bound = answer.bound
    if bound is None:
        title = {Status.PROVED: "The proof", Status.REFUTED: "The counterexample"}
        heading = Heading(title.get(answer.status, "The search"))
        return [PageOnly([heading]), *evidence_blocks(answer.decision)]
    blocks: list[Block] = []
    if bound.proof is not None:
        blocks += [Heading(f"The proof for {bound.name} = {bound.proved}")]
        blocks += evidence_blocks(bound.proof)
    if answer.counterexample is not None:
        blocks += [Heading(f"The counterexample for {bound.name} = {bound.refuted}")]
        blocks += counterexample_blocks(answer.goal, answer.counterexample)
    return blocks

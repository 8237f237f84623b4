"""The answer to one goal."""

from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Heading, PageOnly
from crowdpop.pages.evidence import counterexample_blocks, evidence_blocks
from crowdpop.pages.givens import givens_blocks
from crowdpop.prover.prove import Answer


def document(answer: Answer) -> tree.Document:
    sentence = answer.sentence
    if answer.decision.carries_to_cut_offs:
        sentence += " The same holds for P@k and DCG at every cut-off."
    blocks: Block = [
        PageOnly([sentence, answer.notes, Heading("The goal and its givens")]),
        tree.Paragraph(["Goal: ", tree.Code(answer.goal.text)]),
        givens_blocks(answer.assumption),
        _evidence(answer),
        tree.TerminalOnly([sentence, answer.notes]),
    ]
    return tree.Document(f"{answer.goal.text}: {answer.status}", blocks)


def _evidence(answer: Answer) -> Block:
    bound = answer.bound
    if bound is None:
        return [PageOnly(Heading("The evidence")), evidence_blocks(answer.decision)]
    blocks: list[Block] = []
    if bound.proof is not None:
        blocks.append(Heading(f"The proof for {bound.name} = {bound.proved}"))
        blocks.append(evidence_blocks(bound.proof))
    if answer.counterexample is not None:
        blocks.append(Heading(f"The counterexample for {bound.name} = {bound.refuted}"))
        blocks.append(counterexample_blocks(answer.goal, answer.counterexample))
    return blocks

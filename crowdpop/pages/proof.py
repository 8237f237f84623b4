"""A theorem's proof, as a derivation."""

from crowdpop.documents.tree import Block, Paragraph
from crowdpop.prover.kernel.theorems import Theorem


def proof_blocks(theorem: Theorem) -> list[Block]:
    return [Paragraph(f"The kernel closed {len(theorem.all_closed())} questions.")]

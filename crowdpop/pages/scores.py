"""The derivation of f, f̂, pop and avg under an assumption, for a reader with a pencil."""

from collections.abc import Mapping
from contextlib import suppress

from sympy import count_ops

from crowdpop.documents.tree import Block, Bullets, Code, Math, Paragraph, Text, joined
from crowdpop.language.names import SCORES
from crowdpop.language.tree import Expression, Probability
from crowdpop.pages.formulas import chain, math
from crowdpop.pages.givens import notation_blocks
from crowdpop.pages.symbols import probability, symbol, upright
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.formulas import Algebra, Relation
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.naming import parameter_of

_MOST_OPERATIONS = 90  # of a formula that is shown
_RELATIONS = {"=": "=", "!=": r"\ne", "<": r"\lt", "<=": r"\le", ">": r"\gt", ">=": r"\ge"}
_USUAL = {name: SCORES[name] for name in ("f", "f_hat", "pop", "avg")}


def score_blocks(
    assumption: Assumption,
    scores: Mapping[str, Expression] = _USUAL,
    algebra: Algebra | None = None,
) -> list[Block]:
    """The givens as equations, their solution, and each score before and after it."""
    algebra = algebra or Algebra(assumption, list(scores.values()))
    meanings: list[Text] = []
    for statement in assumption.statements:
        with suppress(TooLarge):
            relations = [_relation(each) for each in algebra.meaning(statement)]
            if relations:
                meanings.append([Code(statement.text), " means ", joined("; ", relations), "."])
    blocks = [*notation_blocks(assumption.network), Bullets(meanings), _solution(algebra)]
    for name, score in scores.items():
        blocks.append(_derivation(algebra, name, score))
    return blocks


def _solution(algebra: Algebra) -> Paragraph:
    parts: list[Text] = []
    for introduced, name in algebra.introduced().items():
        parts.append([math(introduced), " is ", probability(name)])
    with suppress(TooLarge):
        parts += map(_relation, dict.fromkeys(algebra.solutions()))
    solved = {solution.generator for solution in algebra.work.solutions}
    shared = []
    for number, (meaning, _) in enumerate(algebra.work.unknowns):
        if number not in solved and parameter_of(meaning, algebra.assumption.network):
            shared.append(math(algebra.symbols[number]))
    if shared:
        parts.append(["all items share ", joined(", ", shared)])
    primed = [math(each) for each in algebra.symbols if "'" in each.name]
    if primed:
        parts.append(["a prime marks your own name, not the model's: ", joined(", ", primed)])
    if not parts:
        return Paragraph("")
    return Paragraph(["So: ", joined("; ", parts), "."])


def _relation(relation: Relation) -> Text:
    if count_ops(relation.left) + count_ops(relation.right or 0) > _MOST_OPERATIONS:
        raise TooLarge
    left = math(relation.left)
    if relation.right is None:
        return [left, f" {relation.relation}"]
    right = math(relation.right)
    if relation.relation not in _RELATIONS:
        return [left, f" {relation.relation} ", right]
    latex = f"{left.latex} {_RELATIONS[relation.relation]} {right.latex}"
    return Math(latex, f"{left.text} {relation.relation} {right.text}")


def _derivation(algebra: Algebra, name: str, score: Expression) -> Block:
    sides = [symbol(name) if name in SCORES else Math(upright(name), name)]
    if isinstance(score, Probability):
        sides.append(probability(score))
    for derive in (algebra.general, algebra.solved):
        with suppress(TooLarge):
            formula = derive(score)
            if count_ops(formula) <= _MOST_OPERATIONS:
                sides.append(math(formula))
    if len(sides) == 1:
        return Paragraph([Code(name), " is too long to show."])
    return chain(*sides)

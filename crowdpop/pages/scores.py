"""The derivation of f, f̂, pop and avg under an assumption, for a reader with a pencil."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sympy import Add, Expr, Mul, Symbol, count_ops, fraction
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from crowdpop.documents.tree import Block, Bullets, Code, Equation, Math, Paragraph, Text, joined
from crowdpop.language.names import SCORES
from crowdpop.language.tree import Expression, Probability
from crowdpop.model.network import RHO, Network
from crowdpop.pages import symbols
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.formulas import Algebra, Relation
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.naming import parameter_of

_MOST_OPERATIONS = 90  # of a formula that is shown
_MOST_OVER_A_BAR = 16  # operations; a line cannot break inside a fraction, but can at a slash
_MOST_NAMED_PARAMETERS = 24
_LONGEST_LINE = 80  # characters in the terminal
_USUAL = {name: SCORES[name] for name in ("f", "f_hat", "pop", "avg")}
_RHO = Symbol("rho")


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
            relations = list(map(_relation, algebra.meaning(statement)))
            if relations:
                meanings.append([Code(statement.text), " means ", joined("; ", relations), "."])
    blocks = [_notation(assumption.network), Bullets(meanings), _solution(algebra)]
    for name, score in scores.items():
        blocks.append(_derivation(algebra, name, score))
    return blocks


def _notation(network: Network) -> Block:
    meanings: list[Text] = []
    for parameter in network.parameters[:_MOST_NAMED_PARAMETERS]:
        if parameter != RHO:
            name = symbols.parameter_name(parameter)
            meanings.append([symbols.symbol(parameter.symbol), " = ", name])
    if len(network.parameters) > _MOST_NAMED_PARAMETERS:
        meanings.append("and so on, with a digit for each parent's value")
    if RHO in network.parameters:
        meanings.append([symbols.symbol("rho"), " is the training share"])
    return Paragraph(["Notation: ", joined("; ", meanings), "."])


def _solution(algebra: Algebra) -> Block:
    parts: list[Text] = []
    for introduced, name in algebra.introduced().items():
        parts.append([math(introduced), " is ", symbols.probability(name)])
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
        return []
    return Paragraph(["So: ", joined("; ", parts), "."])


def _relation(relation: Relation) -> Text:
    left, words, right = relation
    if right is None:
        return [math(left), f" {words}"]
    if words in symbols.RELATIONS:
        return symbols.related(math(left), words, math(right))
    return [math(left), f" {words} ", math(right)]


def _derivation(algebra: Algebra, name: str, score: Expression) -> Block:
    """The score's name, its definition, its general formula and its solved one, without repeats."""
    sides = [Math(symbols.upright(name), name)]
    if name in SCORES:
        sides = [symbols.symbol(name)]
    if isinstance(score, Probability):
        sides.append(symbols.probability(score))
    for derive in (algebra.general, algebra.solved):
        with suppress(TooLarge):
            sides.append(math(derive(score)))
    if len(sides) == 1:
        return Paragraph([Code(name), " is too long to show."])
    chain = symbols.chained(" = ", " = ", list(dict.fromkeys(sides)))
    if len(chain.text) < _LONGEST_LINE:
        return Equation(chain.latex, chain.text)
    return Equation(chain.latex, f"{name} = " + "\n  = ".join(chain.text.split(" = ")[1:]))


@lru_cache
def math(expression: Expr) -> Math:
    """A SymPy expression as a page shows it. Raises TooLarge if it is too long to be of use."""
    size = count_ops(expression)
    if size > _MOST_OPERATIONS:
        raise TooLarge
    gathered = expression.replace(Add, _gathered)
    printer = _Latex({"mul_symbol": r"\, "})  # or names would run together
    latex = printer.doprint(gathered)
    top, bottom = fraction(gathered)
    if size > _MOST_OVER_A_BAR and bottom != 1:
        latex = rf"[{printer.doprint(top)}] \,/\, [{printer.doprint(bottom)}]"
    latex = re.sub(r"\\(?:left|right)(?=[()])", "", latex)  # or no line could break within them
    return Math(latex, _Plain().doprint(gathered).replace("**", "^"))


def _gathered(*terms: Expr) -> Expr:
    """Write 1 - ρu - ρv as 1 - ρ(u + v)."""
    whole = Add(*terms)
    rest, with_rho = whole.as_independent(_RHO, as_Add=True)
    if rest != 1 or not with_rho.is_Add:
        return whole
    inside = Add(*[-term / _RHO for term in with_rho.args])
    if inside.has(_RHO):
        return whole
    return 1 + Mul(-1, _RHO, inside)


def _positive_terms_first(expression: Expr, order: Any = None) -> list[Expr]:
    """1 - ρq reads better than SymPy's -ρq + 1."""
    terms = expression.as_ordered_terms()
    return sorted(terms, key=lambda term: (term.could_extract_minus_sign(), not term.is_number))


class _Latex(LatexPrinter):
    _as_ordered_terms = staticmethod(_positive_terms_first)

    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        return symbols.symbol(symbol.name).latex


class _Plain(StrPrinter):
    _as_ordered_terms = staticmethod(_positive_terms_first)

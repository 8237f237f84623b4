"""Names, probabilities and exact numbers as a page shows them. SymPy is not needed for these."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from crowdpop.documents.tree import Math
from crowdpop.language.tree import Average
from crowdpop.model.meaning import Value
from crowdpop.model.network import RHO, Parameter
from crowdpop.model.numbers import spelt_number, tidy

RELATIONS = {"=": "=", "!=": r"\ne", "<": r"\lt", "<=": r"\le", ">": r"\gt", ">=": r"\ge"}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi "
    "psi omega"
)
_GREEK_LETTERS = dict(zip("αβγδεζηθκλμνξπρστφχψω", _GREEK.split(), strict=True))
_LONGEST_FRACTION = 16  # characters


@cache
def symbol(name: str) -> Math:
    r"""A name, with its digits and its item's label as indices.

    >>> print(*[symbol(name).latex for name in ["r_x", "s1_y", "rho", "f_hat", "a'", "clicked01"]])
    r_x s_{1,y} \rho \hat f {a'} \mathrm{clicked}_{01}
    """
    if name == "f_hat":
        return Math(r"\hat f", name)
    parts = re.fullmatch(r"([^\W\d_]+)(\d*)('*)(?:_([a-z0-9]+))?", name)
    if not parts:
        return Math(upright(name), name)
    word, digits, primes, label = parts.groups("")
    word = _GREEK_LETTERS.get(word, word)
    if word in _GREEK.split():
        word = rf"\{word}"
    elif len(word) > 1 or not word.isascii():
        word = upright(word)
    if len(label) > 1:
        label = upright(label)
    index = f"{digits},{label}".strip(",")
    if len(index) > 1:
        word += f"_{{{index}}}"
    elif index:
        word += f"_{index}"  # GitHub counts a page's braces
    if primes:
        word = f"{{{word}{primes}}}"
    return Math(word, name)


def upright(name: str) -> str:
    """A name as a word in a formula. Of its signs, only those that cannot be markup are kept."""
    word = re.sub(r"[^\w.'-]", "?", name).replace("_", r"\_").replace("-", r"\text{-}")
    return rf"\mathrm{{{word}}}"


def chained(latex: str, text: str, formulas: Sequence[Math]) -> Math:
    """The formulas with a sign between each two, which is given in both its forms."""
    return Math(
        latex.join(formula.latex for formula in formulas),
        text.join(formula.text for formula in formulas),
    )


def related(left: Math, relation: str, right: Math) -> Math:
    return chained(f" {RELATIONS[relation]} ", f" {relation} ", [left, right])


def probability(text: object) -> Math:
    """A probability such as "p(rated|¬rel,i)", whose variables' names have been checked."""
    latex = re.sub(r"(?<![\w])[a-z]\w+", lambda word: upright(word[0]), str(text))
    return Math(latex.replace("|", r"\mid ").replace("¬", r"\neg "), str(text))


def parameter_name(parameter: Parameter) -> Math:
    """A parameter as the probability that it is, with `i` only if items differ in it."""
    own = parameter.probability
    if parameter == RHO:
        return symbol("rho")
    if parameter.variable.by_item:
        return probability(own)
    return probability(Average(own.event, own.given))


def number(value: Value, digits: int = 6) -> str:
    """A fraction as it is, with its decimal beside it where that helps; otherwise the decimal."""
    value = tidy(value)
    decimal = f"{float(value):.{digits}g}"
    exact = spelt_number(value)
    if decimal == "1" and exact != "1":  # a probability next to 1 is told by its distance
        if float(1 - value) > 0:
            return f"1 - {float(1 - value):.3g}"
        return f"1 + {float(value - 1):.3g}"
    if len(exact) > _LONGEST_FRACTION:
        return f"≈ {decimal}"
    if isinstance(value, Fraction) and (value.denominator <= 20 or value.denominator == 100):
        return exact
    return f"{exact} ({decimal})"

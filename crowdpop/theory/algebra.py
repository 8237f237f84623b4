"""Rational functions of probabilities: evaluating them, factoring them and reading their sign."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sympy import QQ, Add, Expr, Integer, Mul, Rational, S, Symbol
from sympy.polys.rings import PolyRing

from crowdpop.errors import CrowdpopError
from crowdpop.theory.formulas import Number

MOST_TERMS_EXPANDED = 20_000
# SymPy cannot be interrupted, and its factoring can take minutes on larger polynomials.
MOST_TERMS_FACTORED, HIGHEST_DEGREE_FACTORED = 100, 16

remembered = lru_cache(maxsize=20_000)


class Chance(Symbol):
    """A symbol strictly between 0 and 1. (SymPy's printers reserve the name Probability.)"""


class Positive(Symbol):
    """A symbol above 0. A plain `Symbol` is any real number."""


class TooLarge(CrowdpopError):
    def __init__(self) -> None:
        super().__init__(
            f"Put together, these formulas expand to more than {MOST_TERMS_EXPANDED:,} terms. "
            "Use lower powers or fewer constants."
        )


def evaluate(
    expr: Expr, values: Mapping[Symbol, Number], number: Callable[[Fraction], Number] = Fraction
) -> Number:
    """The value of a rational function. With NumPy arrays as values, pass `number=float`."""
    if expr.is_Symbol:
        return values[expr]
    if expr.is_Rational:
        return number(Fraction(expr.p, expr.q))
    if expr.is_Pow:
        return evaluate(expr.base, values, number) ** int(expr.exp)
    parts = [evaluate(part, values, number) for part in expr.args]
    return sum(parts[1:], parts[0]) if expr.is_Add else math.prod(parts[1:], start=parts[0])


def symbols_of(*exprs: Expr) -> tuple[Symbol, ...]:
    return tuple(sorted(set().union(*(expr.free_symbols for expr in exprs)), key=str))


class Size(NamedTuple):
    terms: int
    degree: int


@remembered
def size(polynomial: Expr) -> Size:
    """Upper bounds for a polynomial once it is expanded, found without expanding it."""
    if polynomial.is_Atom:
        return Size(1, int(polynomial.is_Symbol))
    if polynomial.is_Pow:
        (base_terms, base_degree), power = size(polynomial.base), int(polynomial.exp)
        return Size(math.comb(base_terms + power - 1, power), base_degree * power)
    terms, degrees = zip(*map(size, polynomial.args), strict=True)
    if polynomial.is_Add:
        return Size(sum(terms), max(degrees))
    return Size(math.prod(terms), sum(degrees))


@cache
def _ring(symbols: tuple[Symbol, ...]) -> PolyRing:
    return PolyRing(symbols, QQ)


def _expanded(polynomial: Expr) -> Any:
    if size(polynomial).terms > MOST_TERMS_EXPANDED:
        raise TooLarge
    ring = _ring(symbols_of(polynomial))
    return evaluate(polynomial, dict(zip(ring.symbols, ring.gens, strict=True)), ring)


@remembered
def evident_sign(polynomial: Expr) -> int:
    """1 or -1 if the polynomial plainly has that sign wherever its symbols may be, otherwise 0.

    Each probability x becomes u / (1 + u) for a positive u. If every coefficient then has one
    sign, so has the polynomial.

    >>> x, y = Chance("x"), Chance("y")
    >>> evident_sign(1 - x * y), evident_sign(x - 1), evident_sign(x - y)
    (1, -1, 0)
    """
    if not all(isinstance(symbol, Chance | Positive) for symbol in polynomial.free_symbols):
        return 0
    expanded = _expanded(polynomial)
    terms = dict(expanded)
    for place, symbol in enumerate(expanded.ring.symbols):
        if isinstance(symbol, Chance) and terms:
            degree = max(powers[place] for powers in terms)
            spread: dict[tuple[int, ...], Any] = Counter()
            for powers, coefficient in terms.items():
                missing = degree - powers[place]
                for extra in range(missing + 1):
                    raised = (*powers[:place], powers[place] + extra, *powers[place + 1 :])
                    spread[raised] += coefficient * math.comb(missing, extra)
            terms = {powers: value for powers, value in spread.items() if value}
            if len(terms) > MOST_TERMS_EXPANDED:
                return 0
    signs = {1 if coefficient > 0 else -1 for coefficient in terms.values()}
    return signs.pop() if len(signs) == 1 else 0


class Factored(NamedTuple):
    """coefficient × Π factor^power. A factor whose sign is evident is written as positive."""

    coefficient: Rational
    powers: Mapping[Expr, int]

    def as_expr(self) -> Expr:
        return self.coefficient * Mul(*(factor**power for factor, power in self.powers.items()))

    def zeros(self) -> list[Expr]:
        """The factors of the numerator that might vanish."""
        return [base for base, power in self.powers.items() if power > 0 and not evident_sign(base)]


@remembered
def factored(expr: Expr) -> Factored:
    """Raises ZeroDivisionError for a denominator that is zero everywhere."""
    if expr.is_Rational:
        return Factored(expr, {})
    if expr.is_Symbol:
        return Factored(S.One, {expr: 1})
    if expr.is_Pow:
        return _product([(factored(expr.base), int(expr.exp))])
    if expr.is_Mul:
        return _product([(factored(part), 1) for part in expr.args])
    if not expr.is_Add:  # SymPy's zoo or nan
        raise ZeroDivisionError
    terms = [factored(term) for term in expr.args]
    bases = dict.fromkeys(base for term in terms for base in term.powers)
    common = Factored(S.One, {base: min(t.powers.get(base, 0) for t in terms) for base in bases})
    rest = Add(*(_product([(term, 1), (common, -1)]).as_expr() for term in terms))
    return _product([(common, 1), (_factored_polynomial(rest), 1)])


def _product(parts: list[tuple[Factored, int]]) -> Factored:
    coefficient, powers = S.One, Counter[Expr]()
    for part, exponent in parts:
        if part.coefficient == 0 and exponent < 0:
            raise ZeroDivisionError
        coefficient *= part.coefficient**exponent
        powers.update({base: power * exponent for base, power in part.powers.items()})
    return Factored(coefficient, {b: power for b, power in powers.items() if power and coefficient})


@remembered
def _factored_polynomial(polynomial: Expr) -> Factored:
    expanded = _expanded(polynomial)
    if expanded.is_ground:
        return Factored(QQ.to_sympy(expanded.LC), {})
    degree = max(map(sum, expanded))
    if len(expanded) <= MOST_TERMS_FACTORED and 1 < degree <= HIGHEST_DEGREE_FACTORED:
        content, factors = expanded.factor_list()
    else:
        content, primitive = expanded.primitive()
        factors = [(primitive, 1)]
    coefficient, powers = QQ.to_sympy(content), {}
    for factor, power in factors:
        base = factor.as_expr()
        sign = evident_sign(base) or (1 if factor.LC > 0 else -1)
        coefficient *= Integer(sign) ** power
        powers[sign * base] = power
    return Factored(coefficient, powers)


def simplified(expr: Expr) -> Expr:
    """The same function, factored and cancelled. Cancelling hides poles: check divisors first."""
    return factored(expr).as_expr()

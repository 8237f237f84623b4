"""Each rewriting of a formula or a condition keeps its value, at every point of a grid."""

from fractions import Fraction
from itertools import product

import pytest
from sympy import Rational, Symbol, sqrt

from crowdpop.theory import algebra
from crowdpop.theory.algebra import Chance, evaluate, evident_sign, factored
from crowdpop.theory.conditions import COMPARE, Condition, Either, Quotient, compare

x, y = Chance("x"), Chance("y")
GRID = [{x: Fraction(i, 6), y: Fraction(j, 6)} for i, j in product(range(1, 6), repeat=2)]
FORMULAS = [
    x - y,
    y - x,
    -3 * (x - y) ** 2,
    (x - y) ** 3 * (1 - x),
    (2 * x - 1) / (y - x),
    (2 * x - 1) ** 2 / (y - x) ** 2,
    (1 - 2 * y) / (x - y) ** 3,
    x**3 / (x * y - 1) ** 3,
    ((x - 1) ** 2).expand(),
    ((y - 1) ** 3).expand(),
    1 / x + 1 / (y - 1),
    x * (1 - x),
]


def values(formula):
    """The points at which the formula is defined, with its value there."""
    poles = formula.as_numer_denom()[1]
    return [(point, evaluate(formula, point)) for point in GRID if evaluate(poles, point)]


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_factoring_and_clearing_denominators(formula):
    quotients = [Quotient.of(formula), Quotient.of(formula, lambda factor: 0)]
    for point, value in values(formula):
        assert evaluate(factored(formula).as_expr(), point) == value
        for numerator, denominator in quotients:
            assert numerator.is_polynomial() and denominator.is_polynomial()
            assert evaluate(denominator, point) > 0
            assert evaluate(numerator, point) == value * evaluate(denominator, point)


@pytest.mark.parametrize("relation", COMPARE)
def test_reducing_and_negating_a_condition(relation):
    for formula in FORMULAS:
        condition = Condition(formula, relation)
        reduced = condition.reduced()
        for point, _ in values(formula):
            holds = condition.holds(point)
            assert (reduced if isinstance(reduced, bool) else reduced.holds(point)) == holds
            assert condition.negated().holds(point) != holds


def test_a_condition_fails_at_a_pole_and_one_option_is_enough():
    undefined = Condition(1 / (x - y), "!=")
    assert not undefined.holds(GRID[0])
    assert Either((undefined, Condition(x, "=", y))).holds(GRID[0])


def test_an_evident_sign_is_the_sign_everywhere():
    signs = set()
    for a, b, c in product([-5, -3, -1, 1, 3, 5], repeat=3):
        polynomial = 1 + a * x + b * x**2 + c * x**3
        signs.add(sign := evident_sign(polynomial))
        assert not sign or all(sign * value > 0 for _, value in values(polynomial))
    assert signs == {0, 1}
    assert evident_sign(1 - 2 * x + 2 * x**2) == 1


def test_no_sign_is_evident_for_any_real_number_or_past_the_limit(monkeypatch):
    assert evident_sign(x + Symbol("real")) == 0
    monkeypatch.setattr(algebra, "MOST_TERMS_EXPANDED", 5)
    assert evident_sign(x**9 * y**7 - 1) == 0


def test_roots_are_compared_exactly():
    assert compare(sqrt(3 + 2 * sqrt(2)), "=", 1 + sqrt(2))
    assert compare(sqrt(2 + Rational(1, 10**45)), ">", sqrt(2))
    assert compare(sqrt(2), "<", Fraction(3, 2))

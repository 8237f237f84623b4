"""Points that meet some clauses, in fractions that a person can check."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

import numpy as np
from sympy import Rational, Symbol

from crowdpop.theory.algebra import Probability, evaluate
from crowdpop.theory.conditions import COMPARE, Clause, Condition, Point, unknowns
from crowdpop.theory.formulas import Number
from crowdpop.theory.model import RHO
from crowdpop.theory.solver import OutOfTime, solve

USUAL_RHO = Fraction(4, 5)
_DRAWS = 2000
_STEP_TIME_LIMIT = 1.0


def find_point(clauses: tuple[Clause, ...], time_limit: float) -> Point | None:
    """A simple point, or None if the solver proves that there is no point at all."""
    if (point := point_on_grid(clauses)) is not None:
        return point
    point = solve(clauses, time_limit)
    return None if point is None else settled(clauses, point, _simple_values)


def point_on_grid(clauses: tuple[Clause, ...]) -> Point | None:
    """Try ever finer grids. Floats only shortlist the points; exact arithmetic decides."""
    symbols, generator = unknowns(clauses), np.random.default_rng(0)
    for steps in (3, 4, 5, 10, 20):
        grids = {symbol: _grid(symbol, steps) for symbol in symbols}
        picks = {
            symbol: generator.integers(len(grid), size=_DRAWS) for symbol, grid in grids.items()
        }
        floats = {symbol: np.array(grids[symbol], float)[picks[symbol]] for symbol in symbols}
        plausible = np.ones(_DRAWS, bool)
        for clause in clauses:
            plausible &= np.any([_roughly(option, floats) for option in clause.options], axis=0)
        for draw in np.flatnonzero(plausible)[:5]:
            point = {symbol: grids[symbol][picks[symbol][draw]] for symbol in symbols}
            if all(clause.holds(point) for clause in clauses):
                return point
    return None


def _grid(symbol: Symbol, steps: int) -> list[Fraction]:
    if symbol == RHO and steps <= 10:
        return [USUAL_RHO]
    inside = [Fraction(step, steps) for step in range(1, steps)]
    return inside if isinstance(symbol, Probability) else [*inside, *map(Fraction, range(1, steps))]


def _roughly(condition: Condition, floats: Point) -> Number:
    with np.errstate(all="ignore"):
        left, right = (evaluate(side, floats, float) for side in (condition.left, condition.right))
        gap = np.where(abs(left - right) < 1e-12, 0, left - right)
    return np.broadcast_to(COMPARE[condition.relation](gap, 0), _DRAWS)


def settled(
    clauses: tuple[Clause, ...],
    point: Point,
    wishes: Callable[[Symbol, Number], Iterable[Fraction]],
) -> Point:
    """Move a point, one symbol at a time, to the first wished value that keeps it possible.

    `wishes(symbol, value now)` lists them. This reaches slivers that no sampling would.
    """
    point = dict(point)
    # Irrational values go first, while most is still free to make up for rounding them.
    for symbol in sorted(point, key=lambda s: (s != RHO, isinstance(point[s], Fraction))):
        for value in wishes(symbol, point[symbol]):
            if not 0 < value < (1 if isinstance(symbol, Probability) else np.inf):
                continue
            fixed = (*clauses, Condition(symbol, "=", Rational(value)))
            if (moved := _moved(fixed, point | {symbol: value})) is not None:
                clauses, point = fixed, dict(moved)
                break
    return point


def _moved(clauses: tuple[Clause, ...], guess: Point) -> Point | None:
    """The guess, or a point that the solver finds. A rational point stays rational."""
    if not irrationals(guess) and all(clause.holds(guess) for clause in clauses):
        return guess
    with suppress(OutOfTime):
        point = solve(clauses, _STEP_TIME_LIMIT, tries=1)
        if point is not None and (irrationals(guess) or not irrationals(point)):
            return point
    return None


def irrationals(point: Point) -> list[Symbol]:
    return [symbol for symbol, value in point.items() if not isinstance(value, Fraction)]


def roundings(value: Number) -> Iterator[Fraction]:
    """Ever closer fractions on both sides, ending with the value itself if it is one."""
    close = value if isinstance(value, Fraction) else Fraction(str(value.evalf(30)))
    simple = [close.limit_denominator(bound) for bound in (5, 10)]
    scales = [10**digits for digits in range(1, len(str(close.denominator)) + 1)]
    decimals = [Fraction(way(close * scale), scale) for scale in scales for way in (floor, ceil)]
    return iter(dict.fromkeys([*simple, *decimals, close]))


def _simple_values(symbol: Symbol, value: Number) -> Iterator[Fraction]:
    yield USUAL_RHO if symbol == RHO else Fraction(1, 2)
    yield from (Fraction(tenths, 10) for tenths in range(1, 10))
    yield from roundings(value)

"""Points that meet some clauses, in fractions that a person can check."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor, inf
from random import Random

from sympy import Rational, Symbol

from crowdpop.theory.algebra import Chance, TooLarge, remembered
from crowdpop.theory.conditions import Clause, Condition, Either, Point, unknowns
from crowdpop.theory.formulas import Number
from crowdpop.theory.model import RHO
from crowdpop.theory.sampling import USUAL_RHO, point_by_narrowing, point_on_grid
from crowdpop.theory.solver import OutOfTime, solve

_QUICK_SECONDS = 0.15


@remembered
def any_point(clauses: tuple[Clause, ...], time_limit: float) -> Point | None:
    """A point that meets the clauses, or None if the solver proves that there is none."""
    if (point := point_on_grid(clauses)) is not None:
        return point
    with suppress(OutOfTime):
        return solve(clauses, min(time_limit, _QUICK_SECONDS), tries=2)
    deadline = time.monotonic() + time_limit
    with suppress(OutOfTime, TooLarge):
        if solve(_reduced(clauses), min(time_limit, _QUICK_SECONDS), tries=2) is None:
            return None
    found = point_by_narrowing(clauses) or _point_by_guessing(clauses, min(time_limit / 3, 1))
    return found or solve(clauses, deadline - time.monotonic())


def _reduced(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    """The same clauses without their evidently positive factors, which the solver would chew on."""

    def reduced(condition: Condition) -> Condition:
        outcome = condition.reduced()
        return outcome if isinstance(outcome, Condition) else Condition(Rational(int(outcome)), ">")

    return tuple(Either(tuple(map(reduced, clause.options))) for clause in clauses)


def _point_by_guessing(clauses: tuple[Clause, ...], seconds: float) -> Point | None:
    """Sampling never lands on an unsolved equation. Guess most symbols, and solve for the rest."""
    generator, deadline = Random(0), time.monotonic() + seconds
    equations = [c for c in clauses if isinstance(c, Condition) and c.relation == "="]
    while equations and time.monotonic() < deadline:
        fitted = {generator.choice(unknowns((equation,))) for equation in equations * 2}
        guessed = [symbol for symbol in unknowns(clauses) if symbol not in fitted]
        guesses = [Condition(s, "=", Rational(generator.randint(1, 9), 10)) for s in guessed]
        with suppress(OutOfTime):
            if point := solve((*clauses, *guesses), _QUICK_SECONDS, tries=1):
                return point
    return None


def simple_point(clauses: tuple[Clause, ...], time_limit: float) -> Point | None:
    """The same, moved to the simplest fractions within reach."""
    point = any_point(clauses, time_limit)
    if point is None or all(
        isinstance(v, Fraction) and v.denominator <= 20 for v in point.values()
    ):
        return point
    return settled(clauses, point, _simple_values)


def settled(
    clauses: tuple[Clause, ...],
    point: Point,
    wishes: Callable[[Symbol, Number], Iterable[Fraction]],
) -> Point:
    """Move a point, one symbol at a time, to the first wished value that keeps it possible.

    `wishes(symbol, value now)` lists them. The solver moves the symbols that are still free to
    make room, for as long as it answers at once. A rational point stays rational.
    """
    is_solver_quick = True
    # Irrational values go first, while most is still free to make up for rounding them.
    for symbol in sorted(point, key=lambda s: (s != RHO, isinstance(point[s], Fraction))):
        upper = 1 if isinstance(symbol, Chance) else inf
        for value in (wish for wish in wishes(symbol, point[symbol]) if 0 < wish < upper):
            fixed = (*clauses, Condition(symbol, "=", Rational(value)))
            guess = {**point, symbol: value}
            moved: Point | None = guess
            if irrationals(guess) or not all(clause.holds(guess) for clause in clauses):
                try:
                    moved = solve(fixed, _QUICK_SECONDS, tries=1) if is_solver_quick else None
                except OutOfTime:
                    moved, is_solver_quick = None, False
            if moved and (irrationals(guess) or not irrationals(moved)):
                clauses, point = fixed, moved
                break
    return point


def irrationals(point: Point) -> list[Symbol]:
    return [symbol for symbol, value in point.items() if not isinstance(value, Fraction)]


def _simple_values(symbol: Symbol, value: Number) -> Iterator[Fraction]:
    """The usual value, the tenths, then ever closer decimals on both sides."""
    yield USUAL_RHO if symbol == RHO else Fraction(1, 2)
    close = value if isinstance(value, Fraction) else Fraction(str(value.evalf(12)))
    yield from sorted(
        (Fraction(tenths, 10) for tenths in range(1, 10)), key=lambda t: abs(t - close)
    )
    yield close.limit_denominator(10)
    for digits in range(2, len(str(close.denominator))):
        yield from (Fraction(way(close * 10**digits), 10**digits) for way in (floor, ceil))
    yield close

"""Looking for a point that meets some clauses, in floats.

Floats only shortlist points, and exact arithmetic decides. Finding nothing proves nothing.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Symbol

from crowdpop.theory.algebra import Chance, evaluate
from crowdpop.theory.conditions import Clause, Condition, Point, unknowns
from crowdpop.theory.model import RHO

USUAL_RHO = Fraction(4, 5)
_DRAWS, _SHORTLIST = 2000, 5
_ROUNDING_ERROR = 1e-12
_WALKERS, _LEVELS, _MOVES = 400, 12, 4


def point_on_grid(clauses: tuple[Clause, ...]) -> Point | None:
    """Try ever finer grids, so that the first point found is in small fractions."""
    symbols, generator = unknowns(clauses), np.random.default_rng(0)
    for steps in (3, 4, 5, 10, 20):
        grids = {symbol: _grid(symbol, steps) for symbol in symbols}
        picks = {s: generator.integers(len(grid), size=_DRAWS) for s, grid in grids.items()}
        floats = {symbol: np.array(grids[symbol], float)[picks[symbol]] for symbol in symbols}
        plausible = np.ones(_DRAWS, bool)
        for clause in clauses:
            plausible &= _margin(clause, floats, _ROUNDING_ERROR) > 0
        draws = np.flatnonzero(plausible)[:_SHORTLIST]
        points = ({s: grids[s][picks[s][draw]] for s in symbols} for draw in draws)
        if (point := _first_exact(points, clauses)) is not None:
            return point
    return None


def _grid(symbol: Symbol, steps: int) -> list[Fraction]:
    if symbol == RHO and steps <= 10:
        return [USUAL_RHO]
    inside = [Fraction(step, steps) for step in range(1, steps)]
    return inside if isinstance(symbol, Chance) else [*inside, *map(Fraction, range(1, steps))]


def point_by_narrowing(clauses: tuple[Clause, ...]) -> Point | None:
    """Reach regions too small for a grid, by subset simulation.

    Clause by clause, the walkers nearest to meeting it are copied and then scattered again,
    never breaking a clause that is already met.
    """
    symbols, generator = unknowns(clauses), np.random.default_rng(0)

    def values(log_odds: NDArray[np.float64]) -> Point:
        odds = np.exp(np.clip(log_odds, -30, 30))
        return {
            s: x / (1 + x) if isinstance(s, Chance) else x
            for s, x in zip(symbols, odds, strict=True)
        }

    def margins(log_odds: NDArray[np.float64], upto: int) -> NDArray[np.float64]:
        point = values(log_odds)
        return np.array(
            [np.broadcast_to(_margin(c, point, 0), _WALKERS) for c in clauses[: upto + 1]]
        )

    walkers = generator.normal(scale=3, size=(len(symbols), _WALKERS))
    for place in range(len(clauses)):
        for _ in range(_LEVELS):
            margin = margins(walkers, place)[-1]
            bar = min(np.quantile(margin, 0.85, method="lower"), 0)
            kept = margin > 0 if (margin > 0).mean() > 0.1 else margin >= bar
            walkers = walkers[:, generator.choice(np.flatnonzero(kept), _WALKERS)]
            for _ in range(_MOVES):
                spread = walkers - generator.permuted(walkers, axis=1)
                moved = walkers + spread * (
                    generator.random(walkers.shape) < 0.3
                ) * generator.random(_WALKERS)
                *earlier, current = margins(moved, place)
                walkers = np.where(
                    np.all([*(m > 0 for m in earlier), current >= bar], axis=0), moved, walkers
                )
            if bar == 0:
                break
        found = np.flatnonzero((margins(walkers, place) > 0).all(axis=0))
        if not len(found):
            return None
        walkers = walkers[:, generator.choice(found, _WALKERS)]
    floats = values(walkers)
    points = ({s: Fraction(floats[s][walker]) for s in symbols} for walker in range(_SHORTLIST))
    return _first_exact(points, clauses)


def _first_exact(points: Iterable[Point], clauses: tuple[Clause, ...]) -> Point | None:
    return next((p for p in points if all(clause.holds(p) for clause in clauses)), None)


def _margin(clause: Clause, floats: Point, tolerance: float) -> Any:
    """Above 0 where the clause seems to hold; the further below, the worse it fails."""

    def of(condition: Condition) -> Any:
        gap = evaluate(condition.left, floats, float) - evaluate(condition.right, floats, float)
        return {
            ">": gap - tolerance,
            ">=": gap + tolerance,
            "<": -gap - tolerance,
            "<=": tolerance - gap,
            "=": tolerance - abs(gap),
            "!=": abs(gap) - tolerance,
        }[condition.relation]

    with np.errstate(all="ignore"):
        return np.nan_to_num(reduce(np.maximum, map(of, clause.options)), nan=-np.inf)

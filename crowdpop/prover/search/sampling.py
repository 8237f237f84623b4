"""Looking for points in floats. Floats only shortlist, and finding nothing proves nothing."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from crowdpop.prover.search.space import ROUNDING, Draws, Point, Space

USUAL_RHO = Fraction(4, 5)
_DRAWS, _SHORTLIST = 400, 4
_WALKERS, _LEVELS, _MOVES = 300, 12, 4
# Ever finer, so that the first point found is in small fractions. The last reaches the corners.
GRIDS = (
    np.arange(1, 3) / 3,
    np.arange(1, 4) / 4,
    np.arange(1, 5) / 5,
    np.arange(1, 10) / 10,
    np.arange(1, 20) / 20,
    np.array([1, 10, 100, 300, 500, 700, 900, 990, 999]) / 1000,
)
_GRIDS_WITH_USUAL_RHO = 4


def on_grid(space: Space, level: int) -> Draws:
    """The random points of one grid that meet the facts. Those that need no tie come first."""
    random, chances = np.random.default_rng(level), GRIDS[level]
    draws = space.blank(_DRAWS)
    for generator in space.free:
        if space.is_rho(generator) and level < _GRIDS_WITH_USUAL_RHO:
            draws[generator] = USUAL_RHO
        elif space.is_chance(generator):
            draws[generator] = random.choice(chances, _DRAWS)
        else:
            positive = np.concatenate([chances, np.round(1 / chances), [1, 2]])
            draws[generator] = random.choice(positive, _DRAWS)
    room = space.margins(draws).min(axis=0)
    best_first = np.argsort(-room, kind="stable")
    return draws[:, best_first[: np.count_nonzero(room > 0)]]


def by_narrowing(space: Space) -> Draws:
    """Reach regions too small for a grid, by subset simulation.

    Fact by fact, the walkers nearest to meeting it are copied and then scattered again, never
    breaking a fact that is already met.
    """
    random = np.random.default_rng(0)
    is_chance = np.array([space.is_chance(generator) for generator in space.free], bool)[:, None]

    def placed(log_odds: Draws) -> Draws:
        odds = np.exp(np.clip(log_odds, -12, 12))
        draws = space.blank(_WALKERS)
        draws[space.free] = np.where(is_chance, odds / (1 + odds), odds)
        return draws

    walkers = random.normal(scale=2.5, size=(len(space.free), _WALKERS))
    margins = space.margins(placed(walkers))
    for fact in range(len(margins)):
        for _ in range(_LEVELS):
            if margins[fact].min() > 0:
                break
            bar = min(np.quantile(margins[fact], 0.85, method="lower"), ROUNDING)
            kept = random.choice(np.flatnonzero(margins[fact] >= bar), _WALKERS)
            walkers, margins = walkers[:, kept], margins[:, kept]
            for _ in range(_MOVES):
                spread = walkers - random.permuted(walkers, axis=1)
                spread += random.normal(scale=0.01, size=walkers.shape)
                is_moving = random.random(walkers.shape) < 0.3
                moved = walkers + spread * is_moving * random.random(_WALKERS)
                after = space.margins(placed(moved))
                is_allowed = (after[:fact] > 0).all(axis=0) & (after[fact] >= bar)
                walkers = np.where(is_allowed, moved, walkers)
                margins = np.where(is_allowed, after, margins)
        if margins[fact].max() <= 0:
            return space.blank(0)
        kept = random.choice(np.flatnonzero(margins[fact] > 0), _WALKERS)
        walkers, margins = walkers[:, kept], margins[:, kept]
    draws = placed(walkers)
    return draws[:, np.argsort(-space.margins(draws).min(axis=0), kind="stable")]


def exact_points(space: Space, draws: Draws) -> Iterator[Point]:
    """The first few draws as fractions, with as few digits as still meet the facts."""
    for column in draws.T[:_SHORTLIST]:
        for chosen in roundings(space.free, column):
            if (point := space.accepted(chosen)) is not None:
                yield point
                break


def roundings(generators: Iterable[int], values: Draws) -> Iterator[Point]:
    """A grid's own fractions if the values are on one, otherwise ever longer decimals."""
    floats = {generator: Fraction(values[generator]) for generator in generators}
    simple = {generator: value.limit_denominator(1000) for generator, value in floats.items()}
    if all(abs(simple[generator] - floats[generator]) < ROUNDING for generator in floats):
        yield simple
        return
    for digits in (2, 3, 4, 6, 8, 12):
        yield {generator: round(value, digits) for generator, value in floats.items()}

"""Looking for points in floats. Floats only shortlist, and finding nothing proves nothing."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from crowdpop.prover.search.space import ROUNDING, Draws, Point, Space

USUAL_RHO = Fraction(4, 5)
_DRAWS, _SHORTLIST = 400, 4
_FIRST_WALKERS, _WALKERS, _ENOUGH_WALKERS = 1000, 300, 100
_LEVELS, _MOVES = 20, 4
_SPREAD, _LONG_LEASH = 2.5, 8  # of the log-odds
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


class Walkers:
    """Reaches regions too small for a grid, by subset simulation.

    Fact by fact, the walkers nearest to meeting it are copied and then scattered again, never
    breaking a fact that is already met. A fact is named by its row in the space's margins.
    """

    def __init__(self, space: Space, leash: float = _SPREAD) -> None:
        self.space = space
        self.leash = leash  # how far they tend to stray, in log-odds
        self.random = np.random.default_rng(0)
        self.met: list[int] = []
        self._is_chance = np.array([space.is_chance(each) for each in space.free], bool)[:, None]
        self._twins = []
        for first, second in space.work.twins():
            if first in space.free and second in space.free:
                self._twins.append((space.free.index(first), space.free.index(second)))
        self._log_odds = self.random.normal(scale=_SPREAD, size=(len(space.free), _FIRST_WALKERS))
        self._margins = self._margins_at(self._log_odds)

    def meet(self, fact: int, levels: int) -> bool:
        """Keep only walkers that meet the fact. If none does, the nearest join the others."""
        log_odds, margins = self._log_odds, self._margins
        for _ in range(levels):
            if np.count_nonzero(self._margins[fact] > 0) >= _ENOUGH_WALKERS:
                break
            bar = min(np.quantile(self._margins[fact], 0.85, method="lower"), ROUNDING)
            self._keep(self.random.choice(np.flatnonzero(self._margins[fact] >= bar), _WALKERS))
            for _ in range(_MOVES):
                self._scatter(fact, bar)
        if self._margins[fact].max() <= 0:
            self._log_odds = np.hstack([log_odds[:, :_FIRST_WALKERS], self._log_odds])
            self._margins = np.hstack([margins[:, :_FIRST_WALKERS], self._margins])
            return False
        self._keep(np.flatnonzero(self._margins[fact] > 0))
        self.met.append(fact)
        return True

    def draws(self) -> Draws:
        """Where the walkers are, those with most room first."""
        draws = self._placed(self._log_odds)
        room = self.space.margins(draws).min(axis=0)
        return draws[:, np.argsort(-room, kind="stable")]

    def _keep(self, walkers: NDArray[np.intp]) -> None:
        self._log_odds, self._margins = self._log_odds[:, walkers], self._margins[:, walkers]

    def _scatter(self, fact: int, bar: float) -> None:
        random, here = self.random, self._log_odds
        spread = here - here[:, random.permutation(_WALKERS)]
        spread *= random.normal(size=_WALKERS)
        spread += random.normal(size=here.shape) * 10 ** random.uniform(-4, 0, _WALKERS)
        # A step of all generators at once can follow a narrow valley.
        is_moving = random.random(here.shape) < random.choice([0.3, 1], _WALKERS)
        moved = here + spread * is_moving
        after = self._margins_at(moved)
        is_allowed = (after[self.met] > 0).all(axis=0) & (after[fact] >= bar)
        # Metropolis's rule keeps the walkers from drifting into corners where everything vanishes.
        cost = (moved**2 - here**2).sum(axis=0) / (2 * self.leash**2)
        is_allowed &= cost < random.exponential(size=_WALKERS)
        self._log_odds = np.where(is_allowed, moved, here)
        self._margins = np.where(is_allowed, after, self._margins)

    def _margins_at(self, log_odds: Draws) -> Draws:
        """Most facts nearly hold of two items that are nearly alike. That is not progress."""
        margins = self.space.margins(self._placed(log_odds), in_odds=True)
        distance = np.zeros(log_odds.shape[1])
        for first, second in self._twins:
            distance += abs(log_odds[first] - log_odds[second])
        return margins / np.tanh(distance / 2 + ROUNDING) if self._twins else margins

    def _placed(self, log_odds: Draws) -> Draws:
        odds = np.exp(np.clip(log_odds, -12, 12))
        draws = self.space.blank(log_odds.shape[1])
        draws[self.space.free] = np.where(self._is_chance, odds / (1 + odds), odds)
        return draws


def by_narrowing(space: Space) -> Draws:
    """Points that meet all the facts, if the walkers reach any."""
    walkers = Walkers(space, _LONG_LEASH)
    for fact in range(-1, len(space.facts)):
        if not walkers.meet(fact, _LEVELS):
            return space.blank(0)
    return walkers.draws()


def exact_points(space: Space, draws: Draws) -> Iterator[Point]:
    """The first few draws as fractions, with as few digits as still meet the facts."""
    for column in draws.T[:_SHORTLIST]:
        for chosen in roundings(space.free, column):
            point = space.accepted(chosen)
            if point is not None:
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

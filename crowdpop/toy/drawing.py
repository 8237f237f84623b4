"""Drawing worlds that meet some givens. They shrink towards few items and halves."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice

import numpy as np
from hypothesis import strategies as st

from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.search.clock import TIME_LIMIT, Clock, OutOfTime
from crowdpop.prover.search.points import simplest
from crowdpop.prover.search.refutation import Catalogues
from crowdpop.prover.search.sampling import exact_points
from crowdpop.prover.search.search import Found, Search
from crowdpop.prover.search.space import Draws, Point


def fractions(max_denominator: int) -> list[Fraction]:
    """Those strictly between 0 and 1, simplest first."""
    every = []
    for denominator in range(2, max_denominator + 1):
        for numerator in range(1, denominator):
            every.append(Fraction(numerator, denominator))
    return list(dict.fromkeys(every))


_CORNERS = list(map(Fraction, ["0.1", "0.9", "0.01", "0.99", "0.001", "0.999"]))
_CHANCES = list(dict.fromkeys(fractions(4) + _CORNERS + fractions(20)))
_ODDS = [chance / (1 - chance) for chance in _CHANCES]  # for unknowns that are only positive
# A world takes its values from the first few, which makes ties likely, from those and the
# corners, or from all.
_PALETTES = (len(fractions(4)), len(fractions(4) + _CORNERS), len(_CHANCES))
_ENOUGH_SAMPLES = 30
_MOST_FITTED = 3  # where each item needs the numerical solution of an equation, further ones repeat
_COMMON_DENOMINATOR = 25_200


class WorldsOfSize:
    """The worlds of one size, with values also for the constants and quantities in `about`.

    Nothing is filtered. Hypothesis chooses the values that the equations leave free, and where
    those miss an inequality, they are approached from a world that the prover's sampling found.
    That often ends near the edge of what the givens allow, which is where goals fail.
    """

    def __init__(self, setting: Setting, about: object, size: int) -> None:
        self.setting = setting
        self.size = size
        self.example: Point | None = None  # None if no world was found
        self._samples: list[Draws] = []
        search = Search(Clock(TIME_LIMIT / 3))
        catalogues = Catalogues(setting, search)
        with suppress(OutOfTime, TooLarge), search.clock.share():
            self._space = catalogues.space(min(size, _MOST_FITTED), about)
            if not self._space.fitted:
                self._space = catalogues.space(size, about)
            for is_thorough in (False, True):
                if len(self._samples) < _ENOUGH_SAMPLES:
                    for batch in catalogues.batches(self._space, is_thorough=is_thorough):
                        self._samples += list(batch.draws.T)
            points = map(self._exact, self._samples)
            self.example = next(filter(self._world, points), None)
            if self.example is None:
                self.example = self._solved(search)

    def strategy(self, *, prefers_fractions: bool = False) -> st.SearchStrategy[World]:
        """With `prefers_fractions`, irrational solutions are used only if no other was sampled."""
        samples = self._samples
        if prefers_fractions:
            samples = list(filter(self._looks_rational, samples)) or samples

        def sampled(draw: st.DrawFn) -> Point:
            assert self.example is not None
            if not samples:
                return self.example
            return self._exact(samples[draw(st.integers(0, len(samples) - 1))]) or self.example

        @st.composite
        def worlds(draw: st.DrawFn) -> World:
            space, point = self._space, None
            if not space.fitted:  # solving those equations for other values is slow
                palette = st.integers(0, draw(st.sampled_from(_PALETTES)) - 1)
                wished = {free: self._values(free)[draw(palette)] for free in space.free}
                point = space.accepted(wished) or space.accepted(self._walk(sampled(draw), wished))
            world = self._world(point or sampled(draw)) or self._world(self.example)
            assert world is not None
            return world

        return worlds()

    def _solved(self, search: Search) -> Point | None:
        """The solver's point, for givens that no sample meets."""
        with search.briefly():
            answer = search.answer(self._space.work.question)
        if isinstance(answer, Found):
            point = simplest(self._space, answer.point)
            if self._world(point):
                return point
        return None

    def _values(self, generator: int) -> list[Fraction]:
        return _CHANCES if self._space.is_chance(generator) else _ODDS

    def _walk(self, start: Point, wished: Point) -> Point:
        """Move one value at a time as near to its wish as the givens allow."""
        point = dict(start)
        for generator, wish in wished.items():
            here = point[generator]
            candidates = [*self._values(generator), here]
            if isinstance(here, Fraction) and here.denominator > _CORNERS[-1].denominator:
                # The region may be too thin to hold a simple fraction.
                for digits in (2, 4, 6, 8, 10):
                    candidates.append(round(here + (wish - here) / 10**digits, digits + 1))
            draws = self._space.blank(len(candidates))
            for other, value in point.items():
                draws[other] = float(value)
            draws[generator] = list(map(float, candidates))
            is_allowed = self._space.margins(draws).min(axis=0) > 0
            distances = np.where(is_allowed, abs(draws[generator] - float(wish)), np.inf)
            if is_allowed.any():
                point[generator] = candidates[int(distances.argmin())]
        return point

    def _looks_rational(self, sample: Draws) -> bool:
        multiples = sample[list(self._space.fitted)] * _COMMON_DENOMINATOR
        return bool(np.allclose(multiples, multiples.round(), rtol=0, atol=1e-4))

    def _exact(self, sample: Draws) -> Point | None:
        return next(exact_points(self._space, sample[:, None]), None)

    def _world(self, point: Point | None) -> World | None:
        if point is not None:
            with suppress(ArithmeticError):
                world = self._space.world(point)
                items = tuple(islice(cycle(world.items), self.size))
                world = replace(world, items=items, copies=())
                if world.belongs_to(self.setting):
                    return world
        return None

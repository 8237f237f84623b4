"""Drawing worlds that meet some givens. They shrink towards few items and halves."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np
from hypothesis import strategies as st

from crowdpop.model.meaning import Value
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.search.clock import TIME_LIMIT, Clock, OutOfTime
from crowdpop.prover.search.points import is_rational, settled, simplest
from crowdpop.prover.search.refutation import Catalogues
from crowdpop.prover.search.sampling import exact_points
from crowdpop.prover.search.search import Found, Search
from crowdpop.prover.search.space import Point


def fractions(max_denominator: int) -> list[Fraction]:
    """Those strictly between 0 and 1, simplest first."""
    every = []
    for denominator in range(2, max_denominator + 1):
        for numerator in range(1, denominator):
            every.append(Fraction(numerator, denominator))
    return list(dict.fromkeys(every))


_CORNERS = list(map(Fraction, ["0.1", "0.9", "0.01", "0.99", "0.001", "0.999"]))
_CHANCES = list(dict.fromkeys(fractions(4) + _CORNERS + fractions(20)))
_POSITIVES = [chance / (1 - chance) for chance in _CHANCES]
# A world takes its values from the first few, which makes ties likely, from those and the
# corners, or from all.
_PALETTES = (len(fractions(4)), len(fractions(4) + _CORNERS), len(_CHANCES))
_GRIDS_OF_STARTS = 3
_BLENDS = 40
_COMMON_DENOMINATOR = 25_200


class Shelf:
    """The worlds of one size, with values also for the constants and quantities in `about`.

    Nothing is filtered. Equations are solved, and a draw that misses an inequality is approached
    from a world that meets it, which often ends near the edge of what the givens allow.
    """

    def __init__(self, setting: Setting, about: object, size: int) -> None:
        self.setting = setting
        self.search = Search(Clock(TIME_LIMIT))
        self.starts: list[Point] = []
        self.catalogues = Catalogues(setting, self.search)
        with suppress(OutOfTime, TooLarge), self.search.clock.share(1 / 3):
            self.space = self.catalogues.space(size, about)
            for number, batch in enumerate(self.catalogues.batches(self.space, is_thorough=True)):
                self.starts += filter(self._world, exact_points(self.space, batch.draws))
                if self.starts and (number >= _GRIDS_OF_STARTS or self.space.fitted):
                    break
            if not self.starts and self._solved is not None:
                self.starts.append(self._solved)

    @cached_property
    def _solved(self) -> Point | None:
        """The solver's point, in fractions if they are within its reach."""
        with self.search.briefly():
            answer = self.search.answer(self.space.work.question)
        if not isinstance(answer, Found):
            return None
        point = simplest(self.space, answer.point)
        return point if self._world(point) else None

    def worlds(self, *, prefers_fractions: bool = False) -> st.SearchStrategy[World]:
        """Keeping to fractions where equations have other solutions too is slower."""

        @st.composite
        def worlds(draw: st.DrawFn) -> World:
            palette = draw(st.sampled_from(_PALETTES))
            wished = {}
            for free in self.space.free:
                place = draw(st.integers(0, palette - 1))
                wished[free] = self._values(free)[place]
            start = draw(st.sampled_from(self.starts))
            approach = self._blend if self.space.fitted else self._walk
            point = self.space.accepted(wished) or self.space.accepted(approach(start, wished))
            if prefers_fractions and self.space.fitted and not self.space.computed:
                point = self._in_fractions(wished) or point
            world = self._world(point) or self._world(start)
            assert world is not None
            return world

        return worlds()

    def _values(self, generator: int) -> list[Fraction]:
        return _CHANCES if self.space.is_chance(generator) else _POSITIVES

    def _walk(self, start: Point, wished: Point) -> Point:
        """Move one value at a time as near to its wish as the givens allow."""
        point = {generator: start[generator] for generator in wished}
        for generator, wish in wished.items():
            candidates = self._values(generator) + list(_steps(point[generator], wish))
            draws = self.space.blank(len(candidates))
            for other, value in point.items():
                draws[other] = float(value)
            draws[generator] = list(map(float, candidates))
            is_allowed = self.space.margins(draws).min(axis=0) > 0
            distances = np.where(is_allowed, abs(draws[generator] - float(wish)), np.inf)
            if is_allowed.any():
                point[generator] = candidates[int(distances.argmin())]
        return point

    def _blend(self, start: Point, wished: Point) -> Point:
        """Grant as many wishes as possible in one try, since fitting equations is slow."""
        density = np.linspace(1, 0, _BLENDS)
        is_granted = np.random.default_rng(0).random((len(wished), _BLENDS)) < density
        draws = self.space.blank(_BLENDS)
        for generator, row in zip(wished, is_granted, strict=True):
            draws[generator] = np.where(row, float(wished[generator]), float(start[generator]))
        best = np.argmax(self.space.margins(draws).min(axis=0) > 0)
        point = {}
        for generator, row in zip(wished, is_granted, strict=True):
            point[generator] = wished[generator] if row[best] else start[generator]
        return point

    def _in_fractions(self, wished: Point) -> Point | None:
        def wishes(generator: int, value: Value) -> list[Fraction]:
            return [wished[generator]] if generator in wished else []

        if self._rational_start is None:
            return None
        return settled(self.space, self._rational_start, wishes)

    @cached_property
    def _rational_start(self) -> Point | None:
        for batch in self.catalogues.batches(self.space, is_thorough=False):
            multiples = batch.draws[list(self.space.fitted)] * _COMMON_DENOMINATOR
            looks_rational = (abs(multiples - multiples.round()) < 1e-4).all(axis=0)
            for point in exact_points(self.space, batch.draws[:, looks_rational]):
                if is_rational(point):
                    return point
        if self._solved and is_rational(self._solved):
            return self._solved
        return None

    def _world(self, point: Point | None) -> World | None:
        if point is None:
            return None
        with suppress(ArithmeticError):
            world = self.space.world(point)
            if world and world.belongs_to(self.setting):
                return world
        return None


def _steps(value: Value, wish: Fraction) -> Iterator[Value]:
    """Ever shorter steps towards a wish, for regions too thin to hold a simple fraction."""
    yield value
    if isinstance(value, Fraction) and value.denominator > _CORNERS[-1].denominator:
        for digits in (2, 4, 6, 8, 10):
            yield round(value + (wish - value) / 10**digits, digits + 1)

"""Two ways to make a world's items follow a trend, and the check that they do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crowdpop.experiments.montecarlo.tracing import Array, Drawn, Program, Shape, Values
from crowdpop.model.meaning import Value

TREND_TOLERANCE = 1e-11


class Sides(NamedTuple):
    """A trend. The sign is 1 if the follower increases with the driver, and otherwise -1."""

    driver: Value
    follower: Value
    sign: int

    def hold(self, values: Values, shape: Shape, *, must_differ: bool) -> Array:
        """For each world. With `must_differ`, most items also have a driver of their own."""
        driver, follower = Program([self.driver, self.sign * self.follower])(values, shape)
        order = driver.argsort()
        driver = np.take_along_axis(driver, order, 1)
        follower = np.take_along_axis(follower, order, 1)
        falls = np.diff(follower) < -TREND_TOLERANCE * abs(follower[:, 1:])
        holds: Array = np.isfinite(driver + follower).all(axis=1) & ~falls.any(axis=1)
        if must_differ:
            ties = np.diff(driver) <= TREND_TOLERANCE * abs(driver[:, 1:])
            holds &= 2 * ties.sum(axis=1) < shape[1]
        return holds


def is_spaced(spacing: Program, values: Values, shape: Shape) -> Array:
    """For each world, whether any two items are a factor apart. `spacing` gives both numbers."""
    spaced, factor = np.sort(spacing(values, shape))
    lower, upper, factor = spaced[:, :-1], spaced[:, 1:], factor[:, 1:]
    holds: Array = ((upper > factor * lower) | (lower > factor * upper)).all(axis=1)
    return holds


class Pairing(NamedTuple):
    """Hands the `moved` values round the items, until the first side is in the second's order."""

    moved: set[Drawn]
    sides: Program

    def apply(self, values: Values, shape: Shape) -> None:
        givers, takers = np.argsort(self.sides(values, shape))
        for drawn in self.moved:
            handed = np.take_along_axis(values[drawn], givers, 1)
            np.put_along_axis(values[drawn], takers, handed, 1)


def pairings(trends: Sequence[Sides], equations: Program, conditions: Program) -> list[Pairing]:
    """A pairing for every trend, or none at all.

    One side must be free to move, together with all that equations and conditions tie to it.
    """
    ties = [_own(each) for each in equations.results + conditions.results]
    found, settled = [], set[Drawn]()
    for driver, follower, sign in trends:
        for side, other in [(follower, driver), (driver, follower)]:
            moved, fixed = _with_ties(_own(side), ties), _own(other)
            if moved and fixed and not moved & (fixed | settled):
                found.append(Pairing(moved, Program([side, sign * other])))
                settled |= _own(side) | fixed
                break
        else:
            return []
    return found


def _own(value: Value) -> set[Drawn]:
    return set(Program([value]).own)


def _with_ties(values: set[Drawn], ties: list[set[Drawn]]) -> set[Drawn]:
    """The values, and all that a chain of equations or conditions relates to them."""
    for tie in ties:
        if tie & values and not tie <= values:
            return _with_ties(values | tie, ties)
    return values


class Curve:
    """A trend as an equation: in each world, one side's log-odds are a line in the other's."""

    def __init__(self, trend: Sides, examples: Values, shape: Shape) -> None:
        self.trend = trend
        driver = _unbounded(trend.driver, examples, shape)
        follower = _unbounded(trend.follower, examples, shape)
        self._sides = Program([driver, follower])
        self._offset, self._slope = Drawn("offset", is_shared=True), Drawn("slope", is_shared=True)
        self.equation = follower - self._offset - self._slope * driver

    @np.errstate(all="ignore")
    def through(self, values: Values, shape: Shape) -> Values:
        """The line that keeps each side's mean and spread among these items."""
        driver, follower = self._sides(values, shape)
        slope = self.trend.sign * follower.std(axis=1) / driver.std(axis=1)
        offset = follower.mean(axis=1) - slope * driver.mean(axis=1)
        return {self._offset: offset[:, None], self._slope: slope[:, None]}


def _unbounded(side: Value, examples: Values, shape: Shape) -> Value:
    """A rising function of a side, which spreads its range over all numbers."""
    (seen,) = Program([side])(examples, shape)
    if seen.min() <= 0:
        return np.arcsinh(side)
    if seen.max() < 1:
        return np.log(side / (1 - side))
    return np.log(side)

"""Drawing values, moving them onto equations, and drawing again where conditions fail."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from crowdpop.experiments.montecarlo.grid import Grid
from crowdpop.experiments.montecarlo.tracing import Array, Drawn, Program, Shape, Values

MOST_AT_ONCE = 1 << 16
_NEWTON_STEPS, _LONGEST_STEP, _NUDGE = 16, 2.0, 1e-7


class Candidates(NamedTuple):
    values: Values
    fits: Array  # for each item, or for each world


def of_worlds(values: Values, worlds: Array) -> Values:
    return {drawn: array[worlds] for drawn, array in values.items()}


def draw_free(
    rng: np.random.Generator, unknowns: Sequence[Drawn], grid: Grid | None, shape: Shape
) -> Values:
    """Each unknown from its own distribution, within the grid if that has a side for it."""
    values = grid.draw(rng, shape) if grid else {}
    for drawn in unknowns:
        if drawn not in values:
            uniform = rng.random(shape)
            for _ in range(drawn.uniforms - 1):
                uniform *= rng.random(shape)
            values[drawn] = drawn.from_unit(uniform)
    return values


def meeting(conditions: Program, equations: Program, values: Values, shape: Shape) -> Candidates:
    """The values, moved until the equations hold, and where the conditions then hold too."""
    fits = np.ones(shape, bool)
    if equations.results:
        values, fits = _moved(equations, values, shape)
    for holds in conditions(values, shape):
        np.logical_and(fits, holds, out=fits)
    return Candidates(values, fits)


def filled(
    propose: Callable[[Values, Shape], Candidates], shared: Values, shape: Shape, patience: float
) -> Candidates:
    """The first items that fit in each world, and whether it got enough of them.

    `propose` draws candidate items for the worlds with some shared values. A world is given up
    once it needs more than `patience` candidates for each item.
    """
    worlds, items = shape
    values, fits = propose(shared, shape)
    if fits.all():
        return Candidates(values, np.ones(worlds, bool))
    own = {drawn: array for drawn, array in values.items() if drawn not in shared}
    pending, found, tried = np.arange(worlds), np.zeros(worlds, int), 0
    while True:
        sources, places = _vacancies(fits, pending, found, items)
        for drawn, array in own.items():
            array.put(places, values[drawn].take(sources))
        found[pending] += np.count_nonzero(fits, axis=1)
        tried += fits.shape[1]
        pending = np.flatnonzero((found < items) & (tried < patience * (found + 1)))
        if not pending.size:
            return Candidates(shared | own, found >= items)
        # So many more would fill every pending world, at the rate so far.
        needed = (items - found[pending].min()) * (tried + 1) / (found[pending].mean() + 1)
        tries = max(1, min(int(needed), MOST_AT_ONCE // pending.size))
        values, fits = propose(of_worlds(shared, pending), (pending.size, tries))


def _vacancies(fits: Array, pending: Array, found: Array, items: int) -> tuple[Array, Array]:
    """The candidates that fit and are needed, and their places in the worlds, as flat indices."""
    sources, counts = np.flatnonzero(fits), np.count_nonzero(fits, axis=1)
    worlds = np.repeat(pending, counts)
    offsets = found[pending] - (counts.cumsum() - counts)
    columns = np.arange(sources.size) + np.repeat(offsets, counts)
    is_needed = columns < items
    return sources[is_needed], (worlds * items + columns)[is_needed]


@np.errstate(all="ignore")
def _moved(equations: Program, values: Values, shape: Shape) -> Candidates:
    """Move each item's values until the equations hold. An item fits if it gets there.

    This is Newton's method in log-odds. With more values than equations, it takes the shortest of
    the steps that would do.
    """
    movable = equations.own or equations.drawn
    at = {drawn: np.broadcast_to(values[drawn], shape).ravel() for drawn in equations.drawn}
    moved = {drawn: at[drawn].copy() for drawn in movable}
    places, fits = np.arange(prod(shape)), np.zeros(prod(shape), bool)
    for _ in range(_NEWTON_STEPS):
        gaps = np.array(equations(at, places.shape))
        nudged = []
        for drawn in movable:
            aside = at | {drawn: _shifted(drawn, at[drawn], np.exp(_NUDGE))}
            nudged.append(equations(aside, places.shape))
        step = _shortest_step(gaps, (np.array(nudged) - gaps).swapaxes(0, 1) / _NUDGE)
        length = abs(step).max(axis=0)
        step *= np.minimum(1, _LONGEST_STEP / length)
        rests, goes_on = np.flatnonzero(length <= _NUDGE), np.flatnonzero(length > _NUDGE)
        fits[places[rests]] = True
        for drawn, factor in zip(movable, np.exp(step), strict=True):
            at[drawn] = _shifted(drawn, at[drawn], factor)
            moved[drawn][places[rests]] = at[drawn][rests]
        at, places = of_worlds(at, goes_on), places[goes_on]
        if not places.size:
            break
    arrived = {drawn: array.reshape(shape) for drawn, array in moved.items()}
    return Candidates(values | arrived, fits.reshape(shape))


def _shifted(drawn: Drawn, value: Array, factor: Array) -> Array:
    """A chance with its odds multiplied by the factor, or else the value times the factor."""
    scaled: Array = value * factor
    if drawn.is_chance:
        scaled = scaled / (1 - value + scaled)
    return scaled


def _shortest_step(gaps: Array, slopes: Array) -> Array:
    """The least step with gap + slope · step = 0 in each equation, by Gram and Schmidt's method."""
    step = np.zeros(slopes.shape[1:])
    directions: list[Array] = []
    for gap, slope in zip(gaps, slopes, strict=True):
        left = gap + (slope * step).sum(axis=0)
        for direction in directions:
            slope = slope - direction * (direction * slope).sum(axis=0)
        length = np.sqrt((slope * slope).sum(axis=0))
        directions.append(slope / length)
        step -= directions[-1] * (left / length)
    return step

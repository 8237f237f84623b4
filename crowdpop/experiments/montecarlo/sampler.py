"""Worlds that meet some statements: first the shared values, then the items, then their order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from crowdpop.experiments.montecarlo.drawing import Candidates, draw_free, filled, meeting
from crowdpop.experiments.montecarlo.grid import Grid
from crowdpop.experiments.montecarlo.tracing import Drawn, Program, Shape, Values
from crowdpop.experiments.montecarlo.trends import Curve, Pairing, Sides, is_spaced

ITEMS_OF_A_CURVE = 16  # few, so that the curves of different worlds differ
PATIENCE = 50  # a world whose items fit so many times less often than is usual is drawn again


@dataclass(frozen=True)
class Sampler:
    shared: list[Drawn]
    own: list[Drawn]
    conditions: Program
    world_equations: Program  # of shared values alone
    item_equations: Program
    spacings: list[Program]
    trends: list[Sides]  # checked in every world
    # How to get there, as the pilot of `StatedPrior` found best.
    shared_grid: Grid | None = None
    own_grid: Grid | None = None
    candidates: float = 1.0  # how many items are usually drawn for one that fits
    pairings: Sequence[Pairing] = ()
    curves: Sequence[Curve] = ()

    @property
    def curve_equations(self) -> Program:
        """The equations of an item, with those of the curves."""
        of_curves = tuple(curve.equation for curve in self.curves)
        return Program(self.item_equations.results + of_curves)

    def worlds(self, rng: Generator, shape: Shape) -> Candidates:
        """Some worlds, and which of them meet all the statements."""
        shared: Values = {}
        if self.shared:
            trials = filled(lambda _, size: self.trials(rng, size), {}, (1, shape[0]), np.inf)
            shared = {drawn: trials.values[drawn].T for drawn in self.shared}
        if self.curves:
            few = (shape[0], ITEMS_OF_A_CURVE)
            examples = self._fitting_items(rng, shared, few).values
            for curve in self.curves:
                shared |= curve.through(examples, few)
            values, fits = filled(partial(self._items_on_curves, rng), shared, shape, PATIENCE)
        else:
            values, fits = self._fitting_items(rng, shared, shape)
        for pairing in self.pairings:
            pairing.apply(values, shape)
        followed = [curve.trend for curve in self.curves]
        for trend in self.trends:
            fits &= trend.hold(values, shape, must_differ=trend in followed)
        for spacing in self.spacings:
            fits &= is_spaced(spacing, values, shape)
        return Candidates(values, fits)

    def trials(self, rng: Generator, shape: Shape) -> Candidates:
        """Shared values, each with one item. So they are weighted by the room that they leave."""
        shared = draw_free(rng, self.shared, self.shared_grid, shape)
        shared, is_solved = meeting(Program([]), self.world_equations, shared, shape)
        values, fits = self.items(rng, shared, shape)
        return Candidates(values, fits & is_solved)

    def items(self, rng: Generator, shared: Values, shape: Shape) -> Candidates:
        """Candidate items for the worlds with these shared values."""
        values = shared | draw_free(rng, self.own, self.own_grid, shape)
        return meeting(self.conditions, self.item_equations, values, shape)

    def _fitting_items(self, rng: Generator, shared: Values, shape: Shape) -> Candidates:
        return filled(partial(self.items, rng), shared, shape, PATIENCE * self.candidates)

    def _items_on_curves(self, rng: Generator, shared: Values, shape: Shape) -> Candidates:
        values = self._fitting_items(rng, shared, shape).values
        return meeting(self.conditions, self.curve_equations, values, shape)

"""For narrow conditions: the boxes of a grid in which the drawn values may meet them.

Interval arithmetic rules out the other boxes, so drawing from these alone changes no distribution.
"""

from itertools import product, starmap
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from crowdpop.experiments.montecarlo.tracing import Array, Drawn, Program, Shape, Values
from crowdpop.model.meaning import Value

_MOST_BOXES, _MOST_HALVINGS = 20_000, 80


class Grid(NamedTuple):
    """Equal boxes among the quantiles of the unknowns, and so equally likely."""

    unknowns: list[Drawn]
    corners: Array  # unknowns × boxes
    widths: Array  # unknowns × 1

    def draw(self, rng: np.random.Generator, shape: Shape) -> Values:
        boxes = rng.integers(self.boxes, size=shape)
        values = {}
        for drawn, corners, width in zip(self.unknowns, self.corners, self.widths, strict=True):
            values[drawn] = _quantile(drawn, corners[boxes] + width * rng.random(shape))
        return values

    def onto(self, unknowns: list[Drawn]) -> "Grid | None":
        """The boxes of these unknowns that some values of the others allow, each once."""
        kept = [drawn for drawn in self.unknowns if drawn in unknowns]
        if not kept:
            return None
        axes = list(map(self.unknowns.index, kept))
        return Grid(kept, np.unique(self.corners[axes], axis=1), self.widths[axes])

    @property
    def boxes(self) -> int:
        return int(self.corners.shape[1])

    def halved(self, axis: int, conditions: Program) -> "Grid":
        """Cut each box in two along an axis, and keep the halves where the conditions may hold."""
        widths, upper = self.widths.copy(), self.corners.copy()
        widths[axis] /= 2
        upper[axis] += widths[axis]
        corners = np.hstack([self.corners, upper])
        ranges = {}
        for drawn, low, high in zip(self.unknowns, corners, corners + widths, strict=True):
            ranges[drawn] = (_quantile(drawn, low), _quantile(drawn, high))
        may_hold = _may_hold(conditions, ranges, corners.shape[1])
        return Grid(self.unknowns, corners[:, may_hold], widths)


def grid_for(conditions: Program, unknowns: list[Drawn]) -> Grid:
    """Keep halving the side that rules out most boxes, or the longest if none rules out a tenth."""
    grid = Grid(unknowns, np.zeros((len(unknowns), 1)), np.ones((len(unknowns), 1)))
    for _ in range(_MOST_HALVINGS):
        halves = [grid.halved(axis, conditions) for axis in range(len(unknowns))]
        best = min(halves, key=attrgetter("boxes"))
        if best.boxes >= 0.9 * 2 * grid.boxes:
            best = halves[grid.widths.argmax()]
        if not 0 < best.boxes <= _MOST_BOXES:
            break
        grid = best
    return grid


@np.errstate(all="ignore")
def _may_hold(conditions: Program, sides: dict[Drawn, tuple[Array, Array]], boxes: int) -> Array:
    """For each box, False if the conditions fail everywhere in it. `sides` are its ranges.

    Each step is monotone in each operand, so its extremes lie at the ends of their ranges.
    """
    ranges: dict[Value, tuple[Value, Value]] = {}
    for drawn in conditions.drawn:
        if drawn in sides:
            ranges[drawn] = sides[drawn]
        elif drawn.is_chance:
            ranges[drawn] = 1e-300, 1.0
        else:
            ranges[drawn] = 1e-300, 1e100
    for step in conditions.steps:
        ends = [ranges.get(operand, (operand, operand)) for operand in step.operands]
        at_ends = starmap(step.function, product(*ends))
        extremes = np.array(np.broadcast_arrays(*at_ends))
        is_unbounded = np.isnan(extremes).any(axis=0)
        if step.function is np.divide:
            least_divisor, most_divisor = ends[1]
            is_unbounded = is_unbounded | ((least_divisor <= 0) & (most_divisor >= 0))
        low = np.where(is_unbounded, -np.inf, extremes.min(axis=0))
        ranges[step] = low, np.where(is_unbounded, np.inf, extremes.max(axis=0))
    may_hold = np.ones(boxes, bool)
    for condition in conditions.results:
        may_hold &= ranges.get(condition, (condition, condition))[1] > 0
    return may_hold


def _quantile(drawn: Drawn, share: Array) -> Array:
    """The value that this share of the draws lies below.

    A product of two uniforms is below e⁻ᵗ with chance (1 + t) e⁻ᵗ. Newton's method finds that t.
    """
    share = share.clip(1e-300, 1 - 1e-16)
    if drawn.uniforms == 1:
        return drawn.from_unit(share)
    surprise = -np.log(share)
    t = surprise + np.sqrt(2 * surprise)
    for _ in range(3):
        t -= (t - np.log1p(t) - surprise) * (1 + t) / t
    quantile: Array = np.exp(-t)
    return quantile

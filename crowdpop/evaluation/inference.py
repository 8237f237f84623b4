"""Intervals and paired tests. Users are the sampling unit, since repeats reuse the same data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from crowdpop.evaluation.arrays import Floats
from crowdpop.evaluation.sums import MeanSums, WeightedSums

LEVEL = 0.05
LEAST_JUDGED_USERS = 10  # effective; with fewer, a weighted estimate gets no number
TINY = 1e-12  # rounding noise


@dataclass(frozen=True)
class Mean:
    """A metric's value, and how much of its error each sampling unit accounts for.

    Sums come by unit, or by draw and unit when each repeat draws a discovery of its own. A draw
    moves all users together, which the spread between users cannot show, so its variance is added.
    """

    value: float
    influence: Floats  # draws × units
    units: float  # how many equally weighted units the sample is worth
    unsteady: Floats | float = 0.0  # the part of the influence that other folds would change

    @classmethod
    def ratio(cls, amount: Floats, size: Floats) -> Self:
        """Σ amount / Σ size, with the jackknife's variance."""
        amount, size = np.atleast_2d(amount, size)
        by_unit, total = size.sum(axis=0), float(size.sum())
        if total == 0:
            return cls(0.0, np.zeros(size.shape), 0.0)
        value, units = float(amount.sum()) / total, total**2 / float(np.square(by_unit).sum())
        rest = np.where(by_unit < total, total - by_unit, total)
        return cls(value, (amount - value * size) * (max(1 - 1 / units, 0) ** 0.5 / rest), units)

    @classmethod
    def of(cls, sums: MeanSums | WeightedSums) -> Self:
        if isinstance(sums, MeanSums):
            return cls.ratio(sums.amount, sums.size)
        liked, filled = cls.ratio(sums.hits, sums.weights), cls.ratio(sums.filled, sums.size)
        influence = liked.influence * filled.value + filled.influence * liked.value
        return cls(min(liked.value * filled.value, 1.0), influence, liked.units)

    def refolded(self, folds: int) -> Self:
        """Pool repeats that drew only new folds, of judgments that also train the other folds.

        One user's luck then picks the items that another's is scored on, and the other way round,
        so their errors go together. By Cauchy-Schwarz that adds at most the variance of the part
        of each user's error that depends on the others, which is folds - 1 times its variance
        between repeats. A single repeat cannot show that part, so there all of the error counts.
        """
        repeats, pooled = len(self.influence), self.influence.sum(axis=0, keepdims=True)
        if repeats == 1:
            return replace(self, unsteady=pooled)
        unsteady = (repeats * self.influence - pooled) * sqrt((folds - 1) / (repeats - 1))
        return replace(self, influence=pooled, unsteady=unsteady)

    def minus(self, other: Self) -> Self:
        return type(self)(
            self.value - other.value,
            self.influence - other.influence,
            min(self.units, other.units),
            self.unsteady - other.unsteady,
        )

    @cached_property
    def _variances(self) -> tuple[float, float]:
        """Between units; and between draws, beyond what the units' own noise explains."""
        draws = len(self.influence)
        between_units = float(np.square(self.influence.sum(axis=0)).sum())
        between_units += min(float(np.square(self.unsteady).sum()), between_units)
        if draws == 1:
            return between_units, 0.0
        centred = self.influence - self.influence.mean(axis=0)
        excess = float(np.square(centred.sum(axis=1)).sum() - np.square(centred).sum())
        return between_units, max(excess, 0) * draws / (draws - 1)

    @property
    def error(self) -> float:
        return sqrt(sum(self._variances))

    @property
    def freedom(self) -> float:
        """Degrees of freedom, by Satterthwaite's rule."""
        units, draws = self._variances
        if not draws:
            return self.units - 1
        spread = units**2 / (self.units - 1) + draws**2 / (len(self.influence) - 1)
        return (units + draws) ** 2 / spread

    def _critical(self, level: float) -> float:
        return float(stdtrit(self.freedom, 1 - level / 2))

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of Student's interval."""
        return self._critical(level) * self.error if self.units >= 2 else 1.0

    def interval(self) -> tuple[float, float]:
        """Wilson's interval, at the sample size that gives this variance (Korn and Graubard).

        Unlike value ± margin, it keeps its level near 0 and 1, where these metrics live.
        """
        if self.units < 2:
            return 0.0, 1.0
        p = self.value
        size = p * (1 - p) / self.error**2 if self.error > TINY and 0 < p < 1 else self.units
        spread = self._critical(LEVEL) ** 2 / size
        centre = (p + spread / 2) / (1 + spread)
        half = sqrt(spread * max(p * (1 - p), 0) + spread**2 / 4) / (1 + spread)
        return min(max(centre - half, 0.0), p), max(min(centre + half, 1.0), p)

    def p_value(self) -> float:
        """Of the two-sided t test that the mean is 0."""
        if self.units < 2 or abs(self.value) < TINY:
            return 1.0
        if self.error < TINY:  # every unit agrees, as a few can by chance: the sign test
            return float(0.5 ** (self.units - 1))
        return 2 * float(stdtr(self.freedom, -abs(self.value) / self.error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment: rejecting below a level then errs at most that often in the whole family.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted]

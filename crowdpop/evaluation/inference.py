"""Intervals and paired tests. Users are the sampling unit, since repeats reuse the same data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from crowdpop.evaluation.arrays import Floats, effective_size
from crowdpop.evaluation.sums import MeanSums, WeightedSums

LEVEL = 0.05
LEAST_JUDGED_USERS = 10  # effective; with fewer, a weighted estimate gets no number
TINY = 1e-12  # rounding noise
MOST_INFLATION = 2.0  # of one repeat's variance, by ratings that both train and judge


@dataclass(frozen=True)
class Mean:
    """A metric's value, and how much of its error each sampling unit accounts for."""

    value: float
    influence: Floats  # repeats × units
    units: float  # how many equally weighted units the sample is worth
    most_trials: float = inf  # what its distinct judgments are worth
    learnt: Floats | None = None  # the influence, as far as the lists learn from the same ratings
    training_odds: float = 0.0  # of such a rating being in training: ρ / (1 - ρ)
    redrawn: bool = False  # each repeat draws a discovery of its own

    @classmethod
    def ratio(cls, amount: Floats, size: Floats) -> Self:
        """Σ amount / Σ size, with the jackknife's variance."""
        amount, size = np.atleast_2d(amount, size)
        by_unit, total = size.sum(axis=0), float(size.sum())
        if total == 0:
            return cls(0.0, np.zeros(size.shape), 0.0)
        value, units = float(amount.sum()) / total, effective_size(by_unit)
        rest = np.where(by_unit < total, total - by_unit, total)
        return cls(value, (amount - value * size) * (max(1 - 1 / units, 0) ** 0.5 / rest), units)

    @classmethod
    def of(cls, sums: MeanSums | WeightedSums, judgments: float = inf) -> Self:
        """`judgments` is how many equally weighted, distinct judgments weighted sums are worth."""
        if isinstance(sums, MeanSums):
            return cls.ratio(sums.amount, sums.size)
        liked, filled = cls.ratio(sums.hits, sums.weights), cls.ratio(sums.filled, sums.size)
        influence = liked.influence * filled.value + filled.influence * liked.value
        value = min(liked.value * filled.value, 1.0)
        if 0 < filled.value < 1:  # an empty slot is a miss that needs no judgment
            judgments /= filled.value
        return cls(value, influence, liked.units, judgments)

    def cross_validated(self, training_share: float) -> Self:
        """For lists that were learnt from the very ratings that judge the other folds' lists."""
        odds = training_share / (1 - training_share)
        return replace(self, learnt=self.influence, training_odds=odds)

    def minus(self, other: Self) -> Self:
        learnt = other.learnt if self.learnt is None else self.learnt  # its sign does not matter
        if self.learnt is not None and other.learnt is not None:
            learnt = self.learnt - other.learnt
        return type(self)(
            self.value - other.value,
            self.influence - other.influence,
            min(self.units, other.units),
            learnt=learnt,
            training_odds=max(self.training_odds, other.training_odds),
            redrawn=self.redrawn,
        )

    @cached_property
    def _between_units(self) -> float:
        return _squares(self.influence.sum(axis=0)) + self._between_folds()

    def _between_folds(self) -> float:
        """What ratings add to the variance by training in one fold and judging in another.

        One user's luck then picks the items that another's is scored on, and the other way round.
        That matters as far as the lists depend on the luck, which shows as variance between
        repeats. One repeat cannot show it, so it gets the most.
        """
        if self.learnt is None:
            return 0.0
        repeats = len(self.learnt)
        pooled, of_one_repeat = _squares(self.learnt.sum(axis=0)), repeats * _squares(self.learnt)
        most = MOST_INFLATION * of_one_repeat - pooled
        if repeats == 1:
            return most
        between_repeats = max(of_one_repeat - pooled, 0) * repeats / (repeats - 1)
        return min(self.training_odds * between_repeats, most)

    @cached_property
    def _between_draws(self) -> float:
        """A discovery moves all users together, beyond what their own noise explains."""
        draws = len(self.influence)
        if not self.redrawn or draws == 1:
            return 0.0
        centred = self.influence - self.influence.mean(axis=0)
        excess = _squares(centred.sum(axis=1)) - _squares(centred)
        return max(excess, 0) * draws / (draws - 1)

    @property
    def error(self) -> float:
        return sqrt(self._between_units + self._between_draws)

    @property
    def freedom(self) -> float:
        """Degrees of freedom, by Satterthwaite's rule."""
        if not self._between_draws or self.units < 2:
            return self.units - 1
        spread = self._between_units**2 / (self.units - 1)
        spread += self._between_draws**2 / (len(self.influence) - 1)
        return self.error**4 / spread

    @property
    def varies(self) -> bool:
        return self.error > TINY and 0 < self.value < 1

    @property
    def trials(self) -> float:
        """For a share: how many coin tosses would have this variance (Korn and Graubard)."""
        trials = self.value * (1 - self.value) / self.error**2 if self.varies else self.units
        return min(trials, self.most_trials)

    def student(self) -> "Student":
        return Student(self.value, self.error, self.freedom)

    def share_interval(self) -> tuple[float, float]:
        if self.units < 2:
            return 0.0, 1.0
        trials = self.trials * (_critical(inf, LEVEL) / _critical(self.freedom, LEVEL)) ** 2
        return clopper_pearson(self.value, trials)


class Student(NamedTuple):
    """A value whose error, over its standard error, follows Student's distribution."""

    value: float
    error: float
    freedom: float

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of the interval."""
        return _critical(self.freedom, level) * self.error if self.freedom >= 1 else inf

    def p_value(self) -> float:
        """Of the two-sided test that the true value is 0."""
        if self.freedom < 1 or abs(self.value) < TINY:
            return 1.0
        if self.error < TINY:  # every unit agrees, as a few can by chance: the sign test
            return float(0.5**self.freedom)
        return 2 * float(stdtr(self.freedom, -abs(self.value) / self.error))


def clopper_pearson(share: float, trials: float) -> tuple[float, float]:
    """The 95% interval of a share. Unlike Student's, it keeps its level near 0 and 1."""
    hits, misses = trials * share, trials * (1 - share)
    low, high = 0.0, 1.0
    if share > TINY:
        low = float(betaincinv(hits, misses + 1, LEVEL / 2))
    if share < 1 - TINY:
        high = float(betaincinv(hits + 1, misses, 1 - LEVEL / 2))
    return low, high


def gap_in_shares(first: Mean, second: Mean) -> Student:
    """First minus second, for a paired test that stays right when hits are few.

    A system that misses by luck also seems to vary little. So each gets at least the variance that
    it would have if both were equal, and one more trial may have gone either way.
    """
    gap = first.minus(second)
    if gap.units < 2:
        return gap.student()
    m, n = _trials_beside(first, second), _trials_beside(second, first)
    common = (m * first.value + n * second.value + 2) / (m + n + 4)  # Agresti and Coull's
    a, b = _error_at(first.value, common, m), _error_at(second.value, common, n)
    correlation = 0.0
    if first.varies and second.varies:
        covariance = (first.error**2 + second.error**2 - gap.error**2) / 2
        correlation = min(covariance / (first.error * second.error), 1)
    variance = a**2 + b**2 - 2 * correlation * a * b + 1 / (m * n)
    return Student(gap.value, sqrt(variance), gap.freedom)


def _trials_beside(mean: Mean, other: Mean) -> float:
    """A system with no hit shows no variance, so it borrows that of one repeat of the other."""
    if mean.varies or not other.varies:
        return mean.trials
    variance = MOST_INFLATION * len(other.influence) * _squares(other.influence)
    borrowed = other.value * (1 - other.value) / variance
    return min(max(borrowed, mean.units), mean.most_trials)


def _error_at(share: float, common: float, trials: float) -> float:
    return sqrt(max(share * (1 - share), common * (1 - common)) / trials)


def _critical(freedom: float, level: float) -> float:
    return float(stdtrit(freedom, 1 - level / 2))


def _squares(values: Floats) -> float:
    return float(np.square(values).sum())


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

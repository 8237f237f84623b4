"""Do residuals by item differ from zero by more than their noise?

Users are dealt into groups, which are independent however a user's own ratings hang together.
Each group has a vector of residuals over the items, with mean zero if the assumption holds. The
product of two different groups' vectors then has mean zero too, whatever the noise in either, so
the sum of those products measures the squared misfit with the noise taken out. Flipping the
groups' signs at random shows how large that sum gets by chance.
"""

from dataclasses import dataclass
from math import sqrt
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import Floats
from crowdpop.evaluation.inference import TINY, Student

GROUPS = 50
FLIPS = 4999


@dataclass(frozen=True)
class Misfit:
    """How far the data is from an assumption, with a 95% interval, and the chance of as much."""

    effect: float
    low: float
    high: float
    p_value: float

    @classmethod
    def spread(cls, residuals: Floats, scale: Floats, p_value: float) -> Self:
        """The residuals' root mean square over the scale's. Both come as `products`."""
        square = float(ratio(residuals.sum(), scale.sum()))
        less_one = ratio(_without_each_group(residuals), _without_each_group(scale))
        margin = _jackknife(square, less_one).margin()
        square = max(square, 0)  # only noise makes it negative, and that must not lower `high`
        return cls(sqrt(square), sqrt(max(square - margin, 0)), sqrt(square + margin), p_value)

    @classmethod
    def shift(cls, effect: float, less_one: Floats, p_value: float) -> Self:
        """A difference between two shares, given also its value with each group left out.

        Flips understate the noise when items have few ratings, and the jackknife does when groups
        are skewed, so the larger of their p-values stands.
        """
        jackknife = _jackknife(effect, less_one)
        low, high = effect - jackknife.margin(), effect + jackknife.margin()
        return cls(effect, max(low, -1.0), min(high, 1.0), max(p_value, jackknife.p_value()))


def products(first: Floats | csr_array, second: Floats | csr_array | None = None) -> Floats:
    """Groups × groups: the inner products of their rows, with 0 for a group and itself.

    >>> products(np.array([[1.0, 2.0], [3.0, 4.0]]))
    array([[ 0., 11.],
           [11.,  0.]])
    """
    if second is None:
        second = first
    pairs: Floats = csr_array(first @ second.T).toarray()
    np.fill_diagonal(pairs, 0)
    return pairs


def flip_test(pairs: Floats, rng: np.random.Generator) -> float:
    """The share of random signs under which the `products` add up to as much as they do."""
    signs = rng.integers(2, size=(FLIPS, len(pairs)), dtype=np.int8) * 2.0 - 1
    flipped = np.einsum("fg,fg->f", signs @ pairs, signs)
    rounding = TINY * max(np.abs(pairs).sum(), 1)
    return (1 + int(np.count_nonzero(flipped >= pairs.sum() - rounding))) / (1 + FLIPS)


def without_level(residuals: Floats, pattern: Floats) -> Floats:
    """Take out of each group's residuals the multiple of `pattern` that has the same sum.

    This allows for a constant fitted to the totals, and keeps an active or generous user, who
    moves all items together, from drowning the differences between them.
    """
    level: Floats = np.outer(residuals.sum(axis=1), pattern / pattern.sum())
    return residuals - level


def ratio(amount: Floats, size: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    shares: Floats = np.divide(amount, size, out=np.zeros(size.shape), where=size > TINY)
    return shares


def _without_each_group(pairs: Floats) -> Floats:
    sums: Floats = pairs.sum() - 2 * pairs.sum(axis=1)
    return sums


def _jackknife(value: float, less_one: Floats) -> Student:
    freedom = len(less_one) - 1
    return Student(value, sqrt(freedom * less_one.var()), freedom)

"""What each of the paper's assumptions predicts about the counts of ratings, and how far off it is.

With r = p(rel|i), a = p(rated|rel,i) and b = p(rated|¬rel,i), an item is liked in the log by a
share ra of the users and disliked by (1 - r)b. Random judgments like it with probability r.
"""

from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np

from crowdpop.data.memory import require_memory
from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.experiments.auditing.residuals import (
    Misfit,
    flip_test,
    products,
    ratio,
    without_level,
)

MEAN_RELEVANCES = np.linspace(0, 1, 10_001)
BYTES_PER_COUNT = 64  # with all that the tests derive from it
LEAST_RATINGS = 10  # on each side of a comparison


@dataclass(frozen=True)
class Counts:
    """Groups of users × items."""

    likes: Floats
    dislikes: Floats

    @classmethod
    def of(cls, ratings: Ratings, group: Codes, rows: Mask | slice = slice(None)) -> Self:
        """`group` is by user."""
        shape = (2, int(group.max()) + 1, ratings.n_items)
        require_memory(f"Testing assumptions on {shape[2]:,} items", BYTES_PER_COUNT * prod(shape))
        cells = (~ratings.relevant[rows], group[ratings.user[rows]], ratings.item[rows])
        counts = np.bincount(np.ravel_multi_index(cells, shape), minlength=prod(shape))
        return cls(*counts.reshape(shape).astype(float))

    @property
    def votes(self) -> Floats:
        return self.likes + self.dislikes

    def reversed(self) -> Self:
        return type(self)(self.dislikes, self.likes)

    def others(self) -> Self:
        """For each group, the counts of all the other groups."""
        return type(self)(*(side.sum(axis=0) - side for side in (self.likes, self.dislikes)))


def off_the_line(log: Counts, rng: np.random.Generator) -> tuple[Misfit, float]:
    """If a and b are shared, likes / a + dislikes / b is the same for every item.

    So votes is affine in pop, with a slope below 1. Both counts are noisy, so neither is regressed
    on the other. Each mean relevance implies one line, and the test is of the line that is hardest
    to reject. Also returns the mean relevance of the closest line.
    """
    relative = [counts / counts.sum(axis=0).mean() for counts in (log.likes, log.dislikes)]
    levels = [counts.mean(axis=1, keepdims=True) for counts in relative]
    misfit = _quadratic(*(counts - level for counts, level in zip(relative, levels, strict=True)))
    scale = _quadratic(*levels) * log.likes.shape[1]

    r = MEAN_RELEVANCES
    terms = np.column_stack([r**2, r * (1 - r), (1 - r) ** 2])
    flat = misfit.reshape(3, -1)
    total, variance = terms @ flat.sum(axis=1), (terms @ (flat @ flat.T) * terms).sum(axis=1)
    hardest = np.argmin(total / np.sqrt(np.maximum(variance, np.finfo(float).tiny)))
    closest = np.argmin(total)
    p_value = flip_test(np.tensordot(terms[hardest], misfit, 1), rng)
    pairs, sizes = (np.tensordot(terms[closest], each, 1) for each in (misfit, scale))
    return Misfit.spread(pairs, sizes, p_value), float(r[closest])


def out_of_proportion(
    log: Counts, exposed: Floats, judged: Counts, rng: np.random.Generator
) -> Misfit | None:
    """If a is shared, an item's likes in the log are one multiple of its likes when judged.

    `exposed` counts the users who could have rated. The effect is the spread of a over the items,
    as a share of its mean. None: one side has too few likes.
    """
    votes = judged.votes
    coverage = votes.sum(axis=0) / np.maximum(exposed.sum(axis=0), 1)
    logged = log.likes * coverage
    in_log, in_judged = log.likes[:, coverage > 0].sum(), judged.likes.sum()
    if min(in_log, in_judged) < LEAST_RATINGS:
        return None
    # Which group happened to judge an item is no misfit. This adds nothing to the item's total.
    liked = judged.likes - judged.likes.sum() / votes.sum() * (votes - exposed * coverage)
    logged *= in_judged / logged.sum()
    # Both sides estimate the same pattern over the items, the one with more likes the better.
    pattern = in_log * logged.sum(axis=0) + in_judged * judged.likes.sum(axis=0)
    pairs = products(without_level(logged - liked, pattern))
    return Misfit.spread(pairs, products(liked), flip_test(pairs, rng))


def like_gaps(log: Counts, other: Counts, rng: np.random.Generator) -> tuple[Misfit, Misfit] | None:
    """If a = b, an item is liked as often in the log as in judgments that its users did not choose.

    Returns the mean gap, with Mantel and Haenszel's weights, and the items' spread around it, which
    finds gaps that cancel. None: too few ratings are of items that both sides have.
    """
    ours, theirs = log.votes.sum(axis=0), other.votes.sum(axis=0)
    both = np.maximum(ours + theirs, 2)
    weight = ours * theirs / both
    if min(ours[theirs > 0].sum(), theirs[ours > 0].sum()) < LEAST_RATINGS:
        return None
    liked = (log.likes + other.likes).sum(axis=0) / both
    contrast = (log.votes * theirs - other.votes * ours) / both
    residuals = (log.likes * theirs - other.likes * ours) / both - liked * contrast

    # An item's ratings all help to estimate `liked`, which correlates their residuals.
    correlated = contrast * np.sqrt(liked * (1 - liked) / (both - 1))
    pairs = products(without_level(residuals, weight)) + products(correlated)
    gaps = residuals.sum(axis=1, keepdims=True)
    gap, less_one = float(gaps.sum() / weight.sum()), _mean_gap(log.others(), other.others())
    even = np.tile(weight / len(gaps), (len(gaps), 1))
    return (
        Misfit.shift(gap, less_one, flip_test(products(gaps), rng)),
        Misfit.spread(pairs, products(even), flip_test(pairs, rng)),
    )


def _mean_gap(log: Counts, other: Counts) -> Floats:
    """By row."""
    both = np.maximum(log.votes + other.votes, 1)
    gaps = (log.likes * other.dislikes - other.likes * log.dislikes) / both
    return ratio(gaps.sum(axis=1), (log.votes * other.votes / both).sum(axis=1))


def _quadratic(first: Floats, second: Floats) -> Floats:
    """The `products` of x·first + y·second, as the coefficients of x², xy and y²."""
    mixed = products(first, second)
    return np.array([products(first), mixed + mixed.T, products(second)])

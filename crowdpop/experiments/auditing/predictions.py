"""What each of the paper's assumptions predicts about the counts of ratings, and how far off it is.

With r = p(rel|i), a = p(rated|rel,i) and b = p(rated|¬rel,i), an item is liked in the log by a
share ra of the users and disliked by (1 - r)b. Random judgments like it with probability r.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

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
BYTES_PER_ITEM = 6400  # its counts in every group, with all that the tests derive from them
LEAST_RATINGS = 10  # on each side of a comparison


@dataclass(frozen=True)
class Counts:
    """Groups of users × items."""

    likes: Floats
    dislikes: Floats

    @classmethod
    def of(cls, ratings: Ratings, group: Codes, items: Mask) -> Self:
        """Of the given items only. `group` is by user."""
        n_items = int(items.sum())
        require_memory(f"Testing assumptions on {n_items:,} items", BYTES_PER_ITEM * n_items)
        likes, dislikes = _sparse_counts(ratings, group)
        return cls(likes[:, items].toarray(), dislikes[:, items].toarray())

    @property
    def votes(self) -> Floats:
        return self.likes + self.dislikes

    def reversed(self) -> "Counts":
        return Counts(self.dislikes, self.likes)

    def others(self) -> "Counts":
        """For each group, the counts of all the other groups."""
        likes, dislikes = self.likes, self.dislikes
        return Counts(likes.sum(axis=0) - likes, dislikes.sum(axis=0) - dislikes)


def _sparse_counts(ratings: Ratings, group: Codes) -> tuple[csr_array, csr_array]:
    """The likes and the dislikes, as groups × items."""
    shape = (int(group.max()) + 1, ratings.n_items)
    cells = (group[ratings.user], ratings.item)
    liked = ratings.relevant.astype(float)
    return csr_array((liked, cells), shape), csr_array((1 - liked, cells), shape)


def off_the_line(log: Ratings, group: Codes, rng: np.random.Generator) -> tuple[Misfit, float]:
    """If a and b are shared, likes / a + dislikes / b is the same for every item.

    So votes is affine in pop, with a slope below 1. Both counts are noisy, so neither is regressed
    on the other. Each mean relevance implies one line, and the test is of the line that is hardest
    to reject. Also returns the mean relevance of the closest line.
    """
    likes, dislikes = _sparse_counts(log, group)
    likes, dislikes = likes / likes.sum(), dislikes / dislikes.sum()
    scale = _quadratic(likes.sum(axis=1)[:, None], dislikes.sum(axis=1)[:, None])
    # Products of deviations from the mean over items, without making the sparse counts dense.
    misfit = log.n_items * _quadratic(likes, dislikes) - scale

    r = MEAN_RELEVANCES
    terms = np.column_stack([r**2, r * (1 - r), (1 - r) ** 2])
    flat = misfit.reshape(3, -1)
    total = terms @ flat.sum(axis=1)
    variance = (terms @ (flat @ flat.T) * terms).sum(axis=1)
    hardest = np.argmin(total / np.sqrt(np.maximum(variance, np.finfo(float).tiny)))
    p_value = flip_test(np.tensordot(terms[hardest], misfit, 1), rng)
    closest = np.argmin(total)
    pairs, sizes = np.tensordot(terms[closest], misfit, 1), np.tensordot(terms[closest], scale, 1)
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
    gap = float(gaps.sum() / weight.sum())
    less_one = _mean_gap(log.others(), other.others())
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


def _quadratic(first: Floats | csr_array, second: Floats | csr_array) -> Floats:
    """The `products` of x·first + y·second, as the coefficients of x², xy and y²."""
    mixed = products(first, second)
    return np.array([products(first), mixed + mixed.T, products(second)])

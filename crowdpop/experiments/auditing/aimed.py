"""True precision, and its gaps between systems, from judgments of pairs drawn from a pool."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from math import inf, sqrt

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, Mask, effective_size
from crowdpop.evaluation.estimates import TOO_FEW_JUDGED, Estimate, SystemComparison, compare
from crowdpop.evaluation.inference import (
    LEAST_JUDGED_USERS,
    LEVEL,
    TINY,
    Student,
    clopper_pearson,
)
from crowdpop.experiments.auditing.pool import Pool


@dataclass(frozen=True)
class Answers:
    """The drawn pairs that were judged. Whether one was must not depend on its being liked."""

    rows: Codes  # in the pool
    liked: Mask
    weights: Floats  # in proportion to 1 / the chance of being drawn


@dataclass(frozen=True)
class Likes:
    """How many slots of all the lists hold a liked pair of some set, as a share of the slots."""

    size: float  # the share of the slots that the set fills
    rate: float  # Σ w·liked / Σ w over its answers
    errors: Floats  # by user: what leaving the user out would take from the value
    answers: float  # how many equally weighted answers they are worth
    users: float  # and how many equally weighted users

    @property
    def value(self) -> float:
        return self.size * self.rate

    @property
    def least_variance(self) -> float:
        """The binomial's, with a like and a dislike added: few answers may all agree by chance."""
        if not self.size:
            return 0.0
        if not self.answers:
            return inf
        rate = (self.rate * self.answers + 1) / (self.answers + 2)
        return self.size**2 * rate * (1 - rate) / self.answers


def aimed_estimates(
    pool: Pool, answers: Answers, cutoffs: Iterable[int]
) -> tuple[list[Estimate], list[SystemComparison]]:
    """Each system's P@k at each cut-off, and the paired tests, Holm-corrected all together."""
    estimates, gaps, bounds = [], {}, {}
    for k in cutoffs:
        known = {}
        for system in pool.ranks:
            listed = pool.listed(system, k)
            likes = _likes(pool, answers, listed, k)
            judged = int(listed[np.unique(answers.rows)].sum()) / max(int(listed.sum()), 1)
            row = Estimate(system=system, metric=f"P@{k}", view="true", judged_share=judged)
            if likes.users < LEAST_JUDGED_USERS - TINY:
                row = replace(row, note=TOO_FEW_JUDGED)
            else:
                low, high = _interval(likes)
                row = replace(row, value=likes.value, low=low, high=high)
                known[system] = likes
            estimates.append(row)
        for first, second in combinations(known, 2):
            in_first, in_second = pool.listed(first, k), pool.listed(second, k)
            only_first = _likes(pool, answers, in_first & ~in_second, k)
            only_second = _likes(pool, answers, in_second & ~in_first, k)
            contest = first, second, f"P@{k}"
            gaps[contest] = _gap(known[first], known[second], only_first, only_second)
            bounds[contest] = -only_second.size, only_first.size
    comparisons = []
    for gap in compare(gaps, LEVEL, view="true"):
        lowest, highest = bounds[gap.first, gap.second, gap.metric]
        low = min(max(gap.low, lowest), gap.difference)
        high = max(min(gap.high, highest), gap.difference)
        comparisons.append(replace(gap, low=low, high=high))
    return estimates, comparisons


def _likes(pool: Pool, answers: Answers, pairs: Mask, k: int) -> Likes:
    size = int(np.count_nonzero(pairs)) / (pool.n_users * k)
    _, user = np.unique(pool.keys[answers.rows] // pool.ratings.n_items, return_inverse=True)
    weights = answers.weights * pairs[answers.rows]
    total = float(weights.sum())
    by_user = np.bincount(user, weights).astype(float)
    if not total:
        return Likes(size, 0.0, np.zeros(len(by_user)), 0.0, 0.0)
    rate = min(float(weights @ answers.liked) / total, 1.0)
    residuals = np.bincount(user, weights * (answers.liked - rate))
    errors = size * residuals / np.maximum(total - by_user, TINY)
    return Likes(size, rate, errors, effective_size(weights), effective_size(by_user))


def _interval(likes: Likes) -> tuple[float, float]:
    """Clopper and Pearson's, for as many answers as the variance between users is worth."""
    n, rate = likes.answers, likes.rate
    variance = float(likes.errors @ likes.errors) / likes.size**2
    if variance > TINY:
        n = min(n, rate * (1 - rate) / variance)
    low, high = clopper_pearson(rate, n)
    return likes.size * low, likes.size * high


def _gap(first: Likes, second: Likes, only_first: Likes, only_second: Likes) -> Student:
    """The test over users, with no less variance than the pairs in only one list leave."""
    errors = first.errors - second.errors
    variance = max(float(errors @ errors), only_first.least_variance + only_second.least_variance)
    freedom = max(only_first.users, only_second.users, 2) - 1
    return Student(first.value - second.value, sqrt(variance), freedom)

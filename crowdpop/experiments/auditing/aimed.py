"""True precision, and its gaps between systems, from judgments of pairs drawn from a pool."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from math import inf, sqrt

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.evaluation.estimates import Comparison, Estimate
from crowdpop.evaluation.inference import LEAST_JUDGED_USERS, LEVEL, TINY, holm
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


def true_precision(
    pool: Pool, answers: Answers, cutoffs: Iterable[int]
) -> tuple[list[Estimate], list[Comparison]]:
    """Each system's P@k at each cut-off, and the paired tests, Holm-corrected all together."""
    estimates, gaps = [], []
    for k in cutoffs:
        known = {}
        for system in pool.ranks:
            listed = pool.listed(system, k)
            likes = _likes(pool, answers, listed, k)
            judged = int(listed[np.unique(answers.rows)].sum()) / max(int(listed.sum()), 1)
            row = Estimate(system=system, metric=f"P@{k}", view="true", judged_share=judged)
            if likes.users < LEAST_JUDGED_USERS - TINY:
                row = replace(row, note="too few judged recommendations to estimate from")
            else:
                low, high = _interval(likes)
                row = replace(row, value=likes.value, low=low, high=high)
                known[system] = likes
            estimates.append(row)
        for first, second in combinations(known, 2):
            gaps.append(_gap(pool, answers, k, known, first, second))
    comparisons = []
    for gap, p_value in zip(gaps, holm([gap.p_value for gap in gaps]), strict=True):
        comparisons.append(replace(gap, p_value=p_value, significant=p_value < LEVEL))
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
    return Likes(size, rate, errors, _worth(weights), _worth(by_user))


def _worth(weights: Floats) -> float:
    """Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights @ weights))


def _interval(likes: Likes) -> tuple[float, float]:
    """Clopper and Pearson's, for as many answers as the variance between users is worth."""
    n, rate = likes.answers, likes.rate
    variance = float(likes.errors @ likes.errors) / likes.size**2
    if variance > TINY:
        n = min(n, rate * (1 - rate) / variance)
    low, high = 0.0, 1.0
    if rate > TINY:
        low = float(betaincinv(n * rate, n * (1 - rate) + 1, LEVEL / 2))
    if rate < 1 - TINY:
        high = float(betaincinv(n * rate + 1, n * (1 - rate), 1 - LEVEL / 2))
    return likes.size * low, likes.size * high


def _gap(
    pool: Pool, answers: Answers, k: int, likes: dict[str, Likes], first: str, second: str
) -> Comparison:
    """Student's test over users, with no less variance than the pairs in only one list leave."""
    in_first, in_second = pool.listed(first, k), pool.listed(second, k)
    only_first = _likes(pool, answers, in_first & ~in_second, k)
    only_second = _likes(pool, answers, in_second & ~in_first, k)
    errors = likes[first].errors - likes[second].errors
    variance = max(float(errors @ errors), only_first.least_variance + only_second.least_variance)
    error = max(sqrt(variance), TINY)
    difference = likes[first].value - likes[second].value
    freedom = max(only_first.users, only_second.users, 2) - 1
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Comparison(
        first=first,
        second=second,
        metric=f"P@{k}",
        view="true",
        difference=difference,
        low=min(max(difference - margin, -only_second.size), difference),
        high=max(min(difference + margin, only_first.size), difference),
        p_value=2 * float(stdtr(freedom, -abs(difference) / error)),
        significant=False,
    )

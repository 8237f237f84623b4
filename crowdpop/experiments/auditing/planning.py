"""How many random judgments it would take to settle popularity against the average rating."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import ndtri

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, generator
from crowdpop.evaluation.inference import LEAST_JUDGED_USERS, LEVEL
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.request import Request
from crowdpop.evaluation.splits import FIVE_FOLDS
from crowdpop.evaluation.systems import Systems
from crowdpop.experiments.fairness import POWER

GAPS = (0.02, 0.05, 0.1, 0.2)
LENGTH = 10


@dataclass(frozen=True)
class Need:
    gap: float  # in true precision
    at_random: int  # judgments of pairs drawn from all users and items
    targeted: int  # or only of the recommendations on which the two differ


@dataclass(frozen=True)
class Plan:
    differing: float  # the share of list slots in which they differ: no gap can be larger
    pairs: int  # users × items: no sample can be larger
    needs: tuple[Need, ...]


def plan(log: Ratings, seed: int = 0) -> Plan:
    split = next(FIVE_FOLDS.draw(IndexedRatings.of(log), generator(seed, "plan")))
    lists = Systems(("pop", "avg")).recommend(
        Request.for_everyone(split, LENGTH, (seed, "plan")), Counter()
    )
    (pop,), (avg,) = lists["pop"], lists["avg"]
    also_in_avg = np.any([pop == column[:, None] for column in avg.T], axis=0)
    differing = np.count_nonzero((pop != NONE) & ~also_in_avg) / pop.size
    needs = (need(gap, differing, log.n_items) for gap in GAPS if gap <= differing)
    return Plan(differing, log.n_users * log.n_items, tuple(needs))


def need(gap: float, differing: float, n_items: int) -> Need:
    """The judgments that show a gap with POWER, if each is as noisy as can be (a fair coin).

    A list's precision from n judgments has a variance of 1/4n, and the items that both lists hold
    cancel in the difference. A random pair falls in a given list with a chance of LENGTH / items.

    >>> need(0.1, differing=1, n_items=1000)
    Need(gap=0.1, at_random=39245, targeted=785)
    """
    z = float(ndtri(1 - LEVEL / 2) + ndtri(POWER))
    per_list = max(z**2 * 2 * differing / 4 / gap**2, LEAST_JUDGED_USERS)
    return Need(gap, ceil(per_list * n_items / LENGTH), ceil(2 * differing * per_list))

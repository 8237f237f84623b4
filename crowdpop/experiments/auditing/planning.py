"""How many judgments it would take to settle the comparisons that are still open."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, comb

import numpy as np
from scipy.special import ndtri

from crowdpop.evaluation.inference import LEAST_JUDGED_USERS, LEVEL
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.null_test import DETECTION_POWER

GAPS = (0.02, 0.05, 0.1, 0.2)
USUAL_GAP = 0.05


@dataclass(frozen=True)
class Need:
    gap: float  # in true precision
    at_random: int  # judgments of pairs drawn from all users and items
    targeted: int  # or of pairs drawn from the pool


@dataclass(frozen=True)
class Plan:
    differing: float  # the largest share of list slots in which two differ: no gap can be larger
    pairs: int  # users × items: no random sample can be larger
    recommended: int  # the pairs in the pool: no draw can be larger
    needs: tuple[Need, ...]

    @property
    def usual(self) -> Need | None:
        """The need at the usual gap, or at the largest smaller one that the lists leave open."""
        within = [need for need in self.needs if need.gap <= USUAL_GAP]
        return within[-1] if within else None


def plan(pool: Pool, rivals: Sequence[tuple[str, str]], k: int, metrics: int = 1) -> Plan:
    """The judgments that show a gap in P@k between any of these rivals with DETECTION_POWER.

    Each judgment is taken to be as noisy as can be, a fair coin. Pairs in both lists cancel, so n
    judgments leave a variance of Σ 1/(4·n·share) / slots² over the pairs in only one, where a
    pair's share of the budget is the pool's, or 1 / (users × items) in a random sample.
    """
    shares, slots = pool.shares(), pool.n_users * k
    pairs = pool.n_users * pool.ratings.n_items
    differing, aimed, at_random = 0.0, 0.0, 0.0
    for first, second in rivals:
        in_first, in_second = pool.listed(first, k), pool.listed(second, k)
        in_one = in_first ^ in_second
        larger_side = max(np.count_nonzero(in_one & in_first), np.count_nonzero(in_one & in_second))
        differing = max(differing, larger_side / slots)
        aimed = max(aimed, float(np.sum(1 / shares[in_one])))
        at_random = max(at_random, int(np.count_nonzero(in_one)) * pairs)

    level = LEVEL / metrics / comb(len(pool.ranks), 2)  # the strictest step of Holm's correction
    z = float(ndtri(1 - level / 2) + ndtri(DETECTION_POWER))
    least = 4 * LEAST_JUDGED_USERS * len(pool.ranks)  # so that every system gets an estimate
    needs = []
    for gap in GAPS:
        if gap <= differing:
            factor = (z / gap / slots) ** 2 / 4
            targeted = min(max(ceil(factor * aimed), least), len(shares))
            needs.append(Need(gap, ceil(factor * at_random), targeted))
    return Plan(float(differing), pairs, len(shares), tuple(needs))

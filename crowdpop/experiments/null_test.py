"""The verdict on one protocol: after shuffling, does any system differ from random?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.estimates import Contest, Estimate, SystemComparison, compare, estimate_of
from crowdpop.evaluation.inference import MOST_INFLATION, Mean, Student
from crowdpop.evaluation.sums import ExactSums, Tally, by_repeat, pooled

DETECTION_POWER = 0.8
MOST_RELEVANT = 0.9  # the share of ratings; a shuffle leaves that share of the likes in place


@dataclass(frozen=True)
class ProtocolVerdict:
    """`fair` means that no difference was detected; None, that nothing was tested (see `note`)."""

    protocol: str
    view: str
    fair: bool | None
    differing: tuple[str, ...] = ()  # the systems that differ from random
    # By metric: the difference, as a share of random's value, that is found with DETECTION_POWER.
    detectable: dict[str, float] | None = None
    note: str | None = None


def nothing_to_shuffle(ratings: Ratings) -> str | None:
    """Why a shuffle would leave the likes where they are, if it would.

    Popularity would then still follow what users like, and win under the fairest protocol.
    """
    share = ratings.relevant_share
    if share == 0:
        return "no rating is relevant, so no system can score"
    if share == 1:
        return "every rating is relevant, so there is nothing to shuffle"
    if share > MOST_RELEVANT:
        return f"{share:.1%} of the ratings are relevant, so a shuffle moves too few likes"
    return None


def null_test(
    shuffles: Sequence[Tally], protocol: str, view: str, level: float
) -> tuple[ProtocolVerdict, list[Estimate], list[SystemComparison]]:
    """Test every system against random in one view. The tests are one family."""
    labels = {"protocol": protocol, "data": "shuffled"}
    estimates, by_user, by_shuffle = [], {}, {}
    for cell, sums, _ in pooled(shuffles, protocol, view):
        assert not isinstance(sums, ExactSums)
        by_user[cell], by_shuffle[cell] = Mean.of(sums), Mean.of(by_repeat(sums))
        estimates.append(estimate_of(cell, by_shuffle[cell], sums, 2, **labels))

    gaps: dict[Contest, Student] = {}
    chance = {}
    for cell in by_shuffle:
        random = cell._replace(system="random")
        chance[cell.metric] = by_shuffle[random].value
        if cell != random:
            gap = by_shuffle[cell].minus(by_shuffle[random]).student()
            luck = _luck_of_the_log(by_user[cell], by_user[random])
            error = sqrt(gap.error**2 + luck)
            gaps[cell.system, "random", cell.metric] = gap._replace(error=error)

    comparisons = compare(gaps, level, view=view, **labels)
    differing = tuple(dict.fromkeys(test.first for test in comparisons if test.significant))
    notes = [estimate.note for estimate in estimates if estimate.note]
    if not all(chance.values()):
        notes.append("random never scored, so there is nothing to compare with")
    verdict = ProtocolVerdict(protocol, view, not differing, differing)
    if notes and not differing:
        return replace(verdict, fair=None, note=notes[0]), estimates, comparisons
    return replace(verdict, detectable=_detectable(gaps, chance, level)), estimates, comparisons


def _luck_of_the_log(system: Mean, random: Mean) -> float:
    """The variance of their gap that no shuffle averages out, since all keep who rated what.

    It is the spread between users that different shuffles have in common. That grows with the
    number of hits, so it is scaled to as many as a fair protocol would give.
    """
    influence = system.minus(random).influence
    common = float(np.square(influence.sum(axis=0)).sum() - np.square(influence).sum())
    variance = max(common, 0) * len(influence) / (len(influence) - 1)
    if system.value:
        variance *= random.value / system.value
    return MOST_INFLATION * variance


def _detectable(
    gaps: dict[Contest, Student], chance: dict[str, float], level: float
) -> dict[str, float]:
    detectable: dict[str, float] = {}
    for (_, _, metric), gap in gaps.items():
        if chance[metric] and gap.freedom >= 1:
            size = gap.margin(level / len(gaps)) + gap.margin(2 * (1 - DETECTION_POWER))
            detectable[metric] = max(detectable.get(metric, 0), size / chance[metric])
    return detectable

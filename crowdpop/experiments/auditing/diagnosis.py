"""Which of the paper's assumptions the data rejects."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Codes, Floats, Mask, generator
from crowdpop.evaluation.inference import LEVEL, holm
from crowdpop.experiments.auditing.predictions import (
    Counts,
    like_gaps,
    off_the_line,
    out_of_proportion,
)
from crowdpop.experiments.auditing.residuals import GROUPS, Misfit

LEAST_USERS = 10
# Sign flips are exact only for symmetric groups. This leaves room to keep false alarms to LEVEL.
REJECT_BELOW = LEVEL / 2
MOST_RATED_ONCE = 0.05  # of the items; beyond that, many more are likely to have no rating at all

# Each assumption's statement, and the tests of things that it implies.
ASSUMPTIONS = {
    "item-independent": ("rated ⊥ i | rel", ("line", "liked", "disliked")),
    "item-independent-if-liked": ("rated ⊥ i | rel=1", ("liked",)),
    "relevance-independent": ("rated ⊥ rel | i", ("mean-gap", "item-gaps")),
}


class Standing(StrEnum):
    REJECTED = "rejected"
    NOT_REJECTED = "not-rejected"  # which does not make it true
    UNTESTED = "untested"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Diagnosis:
    """The p-values are corrected for all the tests, so rejecting any true assumption has a chance
    of LEVEL or less."""

    tests: dict[str, Misfit]
    line: tuple[float, float] | None = None  # the shared a and b that come closest to the log

    def strongest(self, assumption: str) -> str | None:
        """The test that weighs most against the assumption, if any ran."""
        ran = [name for name in ASSUMPTIONS[assumption][1] if name in self.tests]
        return min(ran, key=lambda name: self.tests[name].p_value, default=None)

    def p_value(self, assumption: str) -> float | None:
        test = self.strongest(assumption)
        return None if test is None else self.tests[test].p_value

    def standing(self, assumption: str) -> Standing:
        p_value = self.p_value(assumption)
        if p_value is None:
            return Standing.UNTESTED
        return Standing.REJECTED if p_value < REJECT_BELOW else Standing.NOT_REJECTED


def diagnose(log: Ratings, sample: Ratings | None = None, *, seed: int = 0) -> Diagnosis:
    """Test a log, and with a random sample in the same codes, the log of the sample's users."""
    if log.n_users < LEAST_USERS:
        return Diagnosis({})
    rng = generator(seed, "diagnosis")
    tests, line = {}, None
    if log.relevant.any() and not log.relevant.all():
        everyone = np.ones(log.n_users, bool)
        tests["line"], relevance = off_the_line(log, _deal(everyone, rng), rng)
        line = _shared_chances(log, relevance)
    if sample is not None:
        tests |= _against_sample(log, sample, rng)
    tests = _corrected(tests)
    # A log lacks the items that nobody rated, which makes the rest look more even than they are.
    # A rejection stands in spite of that, but a good fit means nothing.
    if line and tests["line"].p_value >= REJECT_BELOW and _is_thin(log):
        del tests["line"]
        line = None
    return Diagnosis(tests, line)


def diagnose_known(ratings: Ratings, *, seed: int = 0) -> Diagnosis:
    """Test randomly assigned ratings, of which the `known` ones are the log."""
    known = ratings.known
    if known is None or ratings.n_users < LEAST_USERS:
        return Diagnosis({})
    rng = generator(seed, "diagnosis")
    group = _deal(np.ones(ratings.n_users, bool), rng)
    items = np.ones(ratings.n_items, bool)
    log = Counts.of(ratings.only(known), group, items)
    unknown = Counts.of(ratings.only(~known), group, items)
    judged = Counts.of(ratings, group, items)
    return Diagnosis(_corrected(_against(log, judged.votes, judged, unknown, rng)))


def _is_thin(log: Ratings) -> bool:
    votes = np.bincount(log.item)
    return bool(np.mean(votes[votes > 0] == 1) > MOST_RATED_ONCE)


def _shared_chances(log: Ratings, relevance: float) -> tuple[float, float]:
    """The a and b that give the log's numbers of likes and dislikes at this mean relevance."""
    pairs = log.n_users * log.n_items
    liked = np.count_nonzero(log.relevant) / pairs
    disliked = len(log) / pairs - liked
    relevance = min(max(relevance, liked), 1 - disliked)
    return liked / relevance, disliked / (1 - relevance)


def _against_sample(log: Ratings, sample: Ratings, rng: np.random.Generator) -> dict[str, Misfit]:
    asked = np.bincount(sample.user, minlength=log.n_users) > 0
    if np.count_nonzero(asked) < LEAST_USERS:
        return {}
    group = _deal(asked, rng)
    items = np.bincount(sample.item, minlength=log.n_items) > 0
    exposed = np.bincount(group[asked])[:, None].astype(float)
    logged = Counts.of(log.only(asked[log.user]), group, items)
    judged = Counts.of(sample, group, items)
    return _against(logged, exposed, judged, judged, rng)


def _against(
    log: Counts, exposed: Floats, judged: Counts, other: Counts, rng: np.random.Generator
) -> dict[str, Misfit]:
    tests = {
        "liked": out_of_proportion(log, exposed, judged, rng),
        "disliked": out_of_proportion(log.reversed(), exposed, judged.reversed(), rng),
    }
    gaps = like_gaps(log, other, rng)
    if gaps:
        tests["mean-gap"], tests["item-gaps"] = gaps
    return {name: misfit for name, misfit in tests.items() if misfit}


def _deal(users: Mask, rng: np.random.Generator) -> Codes:
    """A group for each of these users."""
    group = np.zeros(len(users), np.intp)
    group[users] = rng.permutation(np.count_nonzero(users)) % GROUPS
    return group


def _corrected(tests: dict[str, Misfit]) -> dict[str, Misfit]:
    p_values = holm([misfit.p_value for misfit in tests.values()])
    return {name: replace(tests[name], p_value=p) for name, p in zip(tests, p_values, strict=True)}

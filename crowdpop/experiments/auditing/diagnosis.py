"""Which of the paper's assumptions the data rejects."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Codes, Floats, Mask, generator
from crowdpop.evaluation.inference import LEVEL, holm
from crowdpop.experiments.auditing.residuals import GROUPS, Misfit
from crowdpop.experiments.auditing.symptoms import (
    Counts,
    like_gaps,
    off_the_line,
    out_of_proportion,
)

LEAST_USERS = 10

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
    of about LEVEL or less."""

    tests: dict[str, Misfit]
    line: tuple[float, float] | None = None  # the shared a and b that come closest to the log

    def p_value(self, assumption: str) -> float | None:
        ran = [name for name in ASSUMPTIONS[assumption][1] if name in self.tests]
        return min((self.tests[name].p_value for name in ran), default=None)

    def standing(self, assumption: str) -> Standing:
        if (p_value := self.p_value(assumption)) is None:
            return Standing.UNTESTED
        return Standing.REJECTED if p_value < LEVEL else Standing.NOT_REJECTED


def diagnose(log: Ratings, sample: Ratings | None = None, *, seed: int = 0) -> Diagnosis:
    """Test a log, and with a random sample in the same codes, the log of the sample's users."""
    if log.n_users < LEAST_USERS:
        return Diagnosis({})
    rng, tests, line = generator(seed, "diagnosis"), {}, None
    counts = Counts.of(log, _deal(np.ones(log.n_users, bool), rng))
    if counts.likes.any() and counts.dislikes.any():
        tests["line"], relevance = off_the_line(counts, rng)
        pairs = log.n_users * log.n_items
        liked, disliked = float(counts.likes.sum()) / pairs, float(counts.dislikes.sum()) / pairs
        relevance = min(max(relevance, liked), 1 - disliked)
        line = liked / relevance, disliked / (1 - relevance)
    if sample is not None:
        asked = np.bincount(sample.user, minlength=log.n_users) > 0
        if np.count_nonzero(asked) >= LEAST_USERS:
            group = _deal(asked, rng)
            exposed = np.bincount(group[asked])[:, None].astype(float)
            judged = Counts.of(sample, group)
            tests |= _against(Counts.of(log, group, asked[log.user]), exposed, judged, judged, rng)
    return Diagnosis(_corrected(tests), line)


def diagnose_known(ratings: Ratings, known: Mask, *, seed: int = 0) -> Diagnosis:
    """Test randomly assigned ratings, of which the `known` ones are the log."""
    if ratings.n_users < LEAST_USERS:
        return Diagnosis({})
    rng = generator(seed, "diagnosis")
    group = _deal(np.ones(ratings.n_users, bool), rng)
    log, other, judged = (Counts.of(ratings, group, rows) for rows in (known, ~known, slice(None)))
    return Diagnosis(_corrected(_against(log, judged.votes, judged, other, rng)))


def _against(
    log: Counts, exposed: Floats, judged: Counts, other: Counts, rng: np.random.Generator
) -> dict[str, Misfit]:
    tests = {
        "liked": out_of_proportion(log, exposed, judged, rng),
        "disliked": out_of_proportion(log.reversed(), exposed, judged.reversed(), rng),
    }
    tests["mean-gap"], tests["item-gaps"] = like_gaps(log, other, rng) or (None, None)
    return {name: misfit for name, misfit in tests.items() if misfit}


def _deal(users: Mask, rng: np.random.Generator) -> Codes:
    """A group for each of these users."""
    group = np.zeros(len(users), np.intp)
    group[users] = rng.permutation(np.count_nonzero(users)) % GROUPS
    return group


def _corrected(tests: dict[str, Misfit]) -> dict[str, Misfit]:
    p_values = holm([misfit.p_value for misfit in tests.values()])
    return {name: replace(tests[name], p_value=p) for name, p in zip(tests, p_values, strict=True)}

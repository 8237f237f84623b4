"""The ways to divide ratings into training and test, with what weights and intervals must know."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Mask
from crowdpop.evaluation.discoveries import Discoveries
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Part, Trial, hold_out
from crowdpop.evaluation.targets import Targets
from crowdpop.evaluation.training import Training

LATEST_SHARE = 0.2  # of all ratings: the test of a temporal split


def no_obstacle(ratings: Ratings) -> str | None:
    return None


@dataclass(frozen=True, kw_only=True)
class Split:
    name: str
    draw: Callable[[IndexedRatings, np.random.Generator], Iterator[Part]]  # one repeat
    parts: int = 1  # in one repeat
    training_share: float | None = None  # ρ, where every rating has the same chance of training
    shares_ratings: bool = False  # the test of one part trains the others
    redrawn: bool = False  # each repeat draws data of its own, not only new parts
    users: str = "with-test"  # who is scored by default
    obstacle: Callable[[Ratings], str | None] = no_obstacle  # why it cannot run on these ratings


def cross_validate(
    data: IndexedRatings,
    rng: np.random.Generator,
    folds: int,
    discovered: Mask | None = None,
    discoveries: Sequence[Discoveries] | None = None,
) -> Iterator[Part]:
    """Give each discovered rating (by default, all) a fold at random, and hold out each fold."""
    log = Training.of(data, discovered)
    fold = rng.integers(folds, size=len(data), dtype=np.uint8)
    for number in range(folds):
        test = (fold == number) & log.rows
        yield hold_out(log, test, discoveries[number] if discoveries else None)


def latest_overall(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """The latest of all ratings are the test. Ratings made at the cut fall either way."""
    time = data.ratings.timestamp
    assert time is not None
    size = max(int(len(data) * LATEST_SHARE), 1)
    cut = np.partition(time, -size)[-size]
    test = time > cut
    test[rng.choice(np.flatnonzero(time == cut), size - test.sum(), replace=False)] = True
    yield hold_out(Training.of(data), test)


def latest_of_each_user(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """Each user's latest rating is the test, unless it is the only one. Ties fall at random."""
    log, user, time = Training.of(data), data.ratings.user, data.ratings.timestamp
    assert time is not None
    latest = np.full(data.ratings.n_users, -np.inf)
    np.maximum.at(latest, user, time)
    rows = rng.permutation(np.flatnonzero((time == latest[user]) & (log.activity[user] > 1)))
    _, first = np.unique(user[rows], return_index=True)
    test = np.zeros(len(data), bool)
    test[rows[first]] = True
    yield hold_out(log, test)


def lacks_times(ratings: Ratings) -> str | None:
    if ratings.timestamp is None or np.ptp(ratings.timestamp) == 0:
        return "the ratings have no timestamps to order them by"
    return None


def fixed(test: Mask, training_share: float | None = None) -> Split:
    """The split that the user made: these rows are the test."""

    def draw(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
        yield replace(hold_out(Training.of(data), test), is_given=True)

    return Split(name="test file", draw=draw, training_share=training_share)


def train_on_everything(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    log = Training.of(data)
    yield Part(log, np.zeros(len(data), bool), [Trial(Targets(log), views={})])


FIVE_FOLDS = Split(
    name="folds",
    draw=partial(cross_validate, folds=5),
    parts=5,
    training_share=4 / 5,
    shares_ratings=True,
    users="all",
)
TEMPORAL = Split(name="temporal", draw=latest_overall, obstacle=lacks_times)
LEAVE_LAST_OUT = Split(name="leave-last-out", draw=latest_of_each_user, obstacle=lacks_times)
NO_TEST = Split(name="none", draw=train_on_everything, users="all")
SPLITS = {split.name: split for split in (FIVE_FOLDS, TEMPORAL, LEAVE_LAST_OUT)}

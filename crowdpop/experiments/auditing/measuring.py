"""The experiments of an audit, each at a size that suits the data."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np

from crowdpop.data.lists import SavedLists
from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, generator, places
from crowdpop.evaluation.lists import UNKNOWN_ITEM, Lists
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.splits import FIVE_FOLDS, NO_TEST
from crowdpop.evaluation.sums import PartLists
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.auditing.question import REFERENCES
from crowdpop.experiments.discovery import SCENARIOS
from crowdpop.experiments.evaluate import Evaluation, run_setup
from crowdpop.experiments.fairness import Fairness, fairness
from crowdpop.experiments.null_test import nothing_to_shuffle
from crowdpop.experiments.setup import Setup, tested_users
from crowdpop.experiments.shape import self_selection

REPEATS = 5
SHUFFLES, FEW_SHUFFLES = 25, 5  # of the held-out ratings, over all folds and repeats
NULL_SHUFFLES = 10
# With more users or ratings than this, one repeat is precise enough, and so is a null test on
# this many.
MANY_USERS = 20_000
MANY_RATINGS = 200_000


def with_known_column(setup: Setup) -> tuple[Setup, Ratings]:
    """Scenario b in place of plain folds, if the ratings allow it, and what is then the log."""
    ratings, experiment = setup.ratings, setup.experiment
    is_plain = experiment.split.name == FIVE_FOLDS.name and setup.true_from is None
    if not is_plain or ratings.known is None or self_selection(ratings):
        return setup, ratings
    experiment = replace(experiment, split=replace(SCENARIOS["b"], name=FIVE_FOLDS.name))
    changed = replace(setup, experiment=experiment, true_from="known column")
    return changed, ratings.only(ratings.known)


def scores(setup: Setup, **options: Any) -> Evaluation:
    """Every view, the shuffled one included. The lists of a single split are kept."""
    ratings, parts = setup.ratings, setup.experiment.split.parts
    is_large = ratings.n_users > MANY_USERS or len(ratings) > MANY_RATINGS
    repeats = REPEATS
    if is_large or parts == 1 or setup.experiment.systems.callables:
        repeats = 1
    shuffles = ceil((FEW_SHUFFLES if is_large else SHUFFLES) / parts / repeats)
    if nothing_to_shuffle(ratings):
        shuffles = 0
    return run_setup(setup, repeats=repeats, shuffles=shuffles, keep_lists=parts == 1, **options)


def lists_from_whole_log(
    setup: Setup, log: Ratings, systems: tuple[str, ...], **options: Any
) -> PartLists:
    """The lists to ask users about when the test is in folds, each of which has other lists."""
    experiment = replace(
        setup.experiment,
        data=IndexedRatings.of(log),
        split=NO_TEST,
        systems=replace(setup.experiment.systems, names=systems),
    )
    return run_setup(replace(setup, experiment=experiment), keep_lists=True, **options).lists[0]


def pool_of(setup: Setup, made: PartLists, systems: Sequence[str], depth: int) -> Pool:
    """The lists of the users who have a training rating.

    Saved lists often cover only the users of a test, and the others must not count against them.
    So a user needs a list from every system, unless the test scores that user anyway. With no
    test, one list from a system of the user's own is enough.
    """
    ratings, test = setup.ratings, made.part.test
    lists = {system: made.lists[system] for system in systems}
    roster = setup.experiment.systems
    served = []
    for system in systems:
        if system in roster.runs or system in roster.callables:
            served.append(lists[system][:, 0] != NONE)
    users = made.part.training.users()
    if served and not test.any():
        users = users & np.any(served, axis=0)
    elif served and setup.experiment.users != "all":
        users = users & (tested_users(ratings, test) | np.all(served, axis=0))
    for system in systems:
        if system in setup.runs and setup.runs[system].unknown_items:
            ratings, lists[system] = _with_new_items(ratings, lists[system], setup.runs[system])
    return Pool.of(ratings, lists, users, depth)


def _with_new_items(ratings: Ratings, lists: Lists, run: SavedLists) -> tuple[Ratings, Lists]:
    """Give codes to a run's items that nobody has rated. Users can judge them like any other."""
    ids = run.unknown_ids.astype(str)
    new_ids = np.unique(ids[ratings.item_codes(ids) == NONE]).astype(object)
    ratings = replace(ratings, item_ids=np.concatenate([ratings.item_ids, new_ids]))
    # A user's unknown slots hold that user's best unknown items, in order.
    owner, score = run.user[run.item == NONE], run.score[run.item == NONE]
    order = np.lexsort((ids, -score, owner))
    user, slot = np.nonzero(lists == UNKNOWN_ITEM)
    rows = order[np.searchsorted(owner[order], user) + places(user)]
    named = lists.copy()
    named[user, slot] = ratings.item_codes(ids[rows])
    return ratings, named


def null_test_of_folds(setup: Setup, k: int, **options: Any) -> Fairness | None:
    """The poster's test, which trains the references again on every shuffle."""
    if setup.experiment.split.name != FIVE_FOLDS.name:
        return None
    ratings = _some_users(setup.ratings, options["seed"])
    if ratings.n_items <= k or nothing_to_shuffle(ratings):
        return None
    return fairness(
        ratings,
        protocols="scenario-b" if setup.true_from == "known column" else "random-split",
        systems=REFERENCES,
        metrics=f"P@{k}",
        shuffles=NULL_SHUFFLES,
        **options,
    )


def _some_users(ratings: Ratings, seed: int) -> Ratings:
    """The ratings of as many users as the limits allow, drawn at random."""
    activity = np.bincount(ratings.user, minlength=ratings.n_users)
    order = generator(seed, "users").permutation(ratings.n_users)
    order = order[activity[order] <= MANY_RATINGS // 2][:MANY_USERS]
    drawn = np.zeros(ratings.n_users, bool)
    drawn[order[np.cumsum(activity[order]) <= MANY_RATINGS]] = True
    theirs = ratings.only(drawn[ratings.user])
    return theirs.within(*theirs.present())

"""The poster's protocols: six ways to choose the test ratings and the targets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Codes, places
from crowdpop.evaluation.splits import (
    FOLDS,
    Design,
    Judgments,
    Split,
    Targets,
    cross_validate,
    hold_out,
)
from crowdpop.evaluation.table import Table
from crowdpop.evaluation.training import Training
from crowdpop.experiments.discovery import as_declared

STRATA = 10


def temporal(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """The latest fifth of all ratings is the test. Ratings made at the cut fall either way."""
    time = table.ratings.timestamp
    assert time is not None
    size = max(len(table) // FOLDS, 1)
    cut = np.partition(time, -size)[-size]
    test = time > cut
    test[rng.choice(np.flatnonzero(time == cut), size - test.sum(), replace=False)] = True
    yield hold_out(_everything(table), test)


def flat(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """The most-rated items are the only targets, and each gives the same number of test ratings."""
    log, item = _everything(table), table.ratings.item
    n_targets = _flat_targets(log.votes)
    targets = _popularity_rank(log.votes, rng) < n_targets
    rows = rng.permutation(np.flatnonzero(targets[item]))
    rows = rows[np.argsort(item[rows], kind="stable")]
    test = np.zeros(len(table), bool)
    test[rows[places(item[rows]) < len(table) / FOLDS / n_targets]] = True
    split = hold_out(log, test)
    yield replace(split, targets=[Targets(split.training, items=targets)])


def strata(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """A random split, evaluated within each decile of the items by number of ratings."""
    votes = np.bincount(table.ratings.item, minlength=table.ratings.n_items)
    decile = _popularity_rank(votes, rng) * STRATA // len(votes)
    for split in cross_validate(table, rng):
        targets = [Targets(split.training, items=decile == d) for d in np.unique(decile)]
        yield replace(split, targets=targets)


def randomized(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """Null hypothesis only: test pairs drawn uniformly, with ratings drawn from all the ratings."""
    ratings = table.ratings
    keys = np.sort(rng.integers(ratings.n_users * ratings.n_items, size=len(table)))
    user, item = np.divmod(keys[np.diff(keys, prepend=-1) > 0], ratings.n_items)
    drawn = replace(
        ratings,
        user=user.astype(np.int32),
        item=item.astype(np.int32),
        rating=rng.choice(ratings.rating, len(user)),
        known=None,
        timestamp=None,
    )
    return judged_by(drawn, table, rng)


def judged_by(sample: Ratings, table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """A random split's training sets, with a separate sample as the test."""
    judge = Table.of(sample)
    for split in cross_validate(table, rng):
        test = ~split.training.contains(sample.user, sample.item)
        yield replace(split, views={"observed": Judgments(judge, test)})


def only_test(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """A user's targets are that user's test items."""
    for split in cross_validate(table, rng):
        yield replace(split, targets=[Targets(split.training, rows=split.test)])


POSTER: dict[str, Design] = {
    "random-split": cross_validate,
    "temporal": temporal,
    "flat": flat,
    "strata": strata,
    "randomized": randomized,
    "test-only": only_test,
}
PROTOCOLS = {**POSTER, "scenario-b": as_declared}


def obstacle(protocol: str, ratings: Ratings) -> str | None:
    """Why the protocol cannot run on these ratings, if it cannot."""
    if protocol == "temporal" and (ratings.timestamp is None or np.ptp(ratings.timestamp) == 0):
        return "the ratings have no timestamps to order them by"
    if protocol == "scenario-b" and ratings.known is None:
        return "the ratings have no `known` column"
    if protocol == "flat" and not _flat_targets(np.bincount(ratings.item)):
        return "no set of most-rated items can give equal shares of a 20% test set"
    return None


def _everything(table: Table) -> Training:
    return Training.of(table, np.ones(len(table), bool))


def _popularity_rank(votes: Codes, rng: np.random.Generator) -> Codes:
    return np.argsort(np.lexsort((rng.permutation(len(votes)), -votes)))


def _flat_targets(votes: Codes) -> int:
    """The most items that yield a 20% test set, none giving over 80% of the least-rated's count."""
    sizes = np.arange(1, len(votes) + 1)
    most_each = np.sort(votes)[::-1] * (FOLDS - 1) // FOLDS
    return int(sizes[sizes * most_each * FOLDS >= votes.sum()].max(initial=0))

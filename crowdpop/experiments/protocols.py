"""The poster's protocols: six ways to choose the test ratings and the targets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, Codes, places, run_starts
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments, Part, Targets, hold_out
from crowdpop.evaluation.splits import FIVE_FOLDS, TEMPORAL, Split
from crowdpop.evaluation.training import Training
from crowdpop.experiments.discovery import FOLDS, SCENARIOS

STRATA = 10


def flat(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """The most-rated items are the only targets, and each gives the same number of test ratings."""
    log, item = Training.of(data), data.ratings.item
    n_targets = _flat_targets(log.votes)
    targets = _popularity_rank(log.votes, rng) < n_targets
    rows = rng.permutation(np.flatnonzero(targets[item]))
    rows = rows[np.argsort(item[rows], kind="stable")]
    test = np.zeros(len(data), bool)
    test[rows[places(item[rows]) < len(data) / FOLDS / n_targets]] = True
    part = hold_out(log, test)
    yield replace(part, targets=[Targets(part.training, items=targets)])


def strata(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """A random split, evaluated within each decile of the items by number of ratings."""
    ratings = data.ratings
    votes = np.bincount(ratings.item, minlength=ratings.n_items)
    decile = _popularity_rank(votes, rng) * STRATA // len(votes)
    cells = (decile * ratings.n_users)[ratings.item] + ratings.user
    rated = np.bincount(cells, minlength=STRATA * ratings.n_users).reshape(STRATA, -1)
    del cells
    for part in FIVE_FOLDS.draw(data, rng):
        targets = []
        for d in np.unique(decile):
            targets.append(Targets(part.training, items=decile == d, most_trained=rated[d]))
        yield replace(part, targets=targets)


def randomized(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """Null hypothesis only: test pairs drawn uniformly, with ratings drawn from all the ratings."""
    ratings = data.ratings
    pairs = ratings.n_users * ratings.n_items
    keys = np.sort(rng.integers(pairs, size=len(data), dtype=np.min_scalar_type(pairs)))
    user, item = np.divmod(keys.take(run_starts(keys)), ratings.n_items)
    drawn = replace(
        ratings,
        user=user.astype(np.int32),
        item=item.astype(np.int32),
        rating=rng.choice(ratings.rating, len(user)),
        known=None,
        timestamp=None,
    )
    return judged_by(drawn, data, rng)


def judged_by(sample: Ratings, data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """A random split's training sets, with a separate sample as the test."""
    judge = IndexedRatings.of(sample)
    in_log = data.index.find(sample.user, sample.item)
    in_both = np.flatnonzero(in_log != NONE)
    for part in FIVE_FOLDS.draw(data, rng):
        test = np.ones(len(sample), bool)
        test[in_both] = ~part.training.rows[in_log[in_both]]
        yield replace(part, views={"observed": Judgments(judge, test)})


def only_test(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """A user's targets are that user's test items."""
    for part in FIVE_FOLDS.draw(data, rng):
        yield replace(part, targets=[Targets(part.training, rows=part.test)])


def _lacks_known(ratings: Ratings) -> str | None:
    return "the ratings have no `known` column" if ratings.known is None else None


def _lacks_flat_targets(ratings: Ratings) -> str | None:
    if _flat_targets(np.bincount(ratings.item)):
        return None
    return "no set of most-rated items can give equal shares of a 20% test set"


POSTER: dict[str, Split] = {
    "random-split": FIVE_FOLDS,
    "temporal": TEMPORAL,
    "flat": Split(name="flat", draw=flat, obstacle=_lacks_flat_targets),
    "strata": replace(FIVE_FOLDS, name="strata", draw=strata),
    "randomized": replace(FIVE_FOLDS, name="randomized", draw=randomized),
    "test-only": replace(FIVE_FOLDS, name="test-only", draw=only_test),
}
PROTOCOLS = {**POSTER, "scenario-b": replace(SCENARIOS["b"], obstacle=_lacks_known)}


def _popularity_rank(votes: Codes, rng: np.random.Generator) -> Codes:
    return np.argsort(np.lexsort((rng.permutation(len(votes)), -votes)))


def _flat_targets(votes: Codes) -> int:
    """The most items that yield a 20% test set, none giving over 80% of the least-rated's count."""
    sizes = np.arange(1, len(votes) + 1)
    most_each = np.sort(votes)[::-1] * (FOLDS - 1) // FOLDS
    return int(sizes[sizes * most_each * FOLDS >= votes.sum()].max(initial=0))

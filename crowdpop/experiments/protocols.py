"""The poster's protocols: six ways to choose the test ratings and the targets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Codes, distinct, levels, places
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments, Part, Trial, hold_out
from crowdpop.evaluation.splits import FIVE_FOLDS, TEMPORAL, Split
from crowdpop.evaluation.targets import Targets
from crowdpop.evaluation.training import Training
from crowdpop.experiments.discovery import FOLDS, SCENARIOS

STRATA = 10

Trials: TypeAlias = Callable[[Part], Sequence[Trial]]


def as_split(data: IndexedRatings, rng: np.random.Generator) -> Trials:
    """The targets and the views that the split itself gives."""
    return lambda part: part.trials


class EvaluationProtocol(NamedTuple):
    split: Split
    # Draws what the protocol needs in one repeat, and returns what gives each part its trials.
    design: Callable[[IndexedRatings, np.random.Generator], Trials] = as_split


def flat(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """The most-rated items are the only targets, and each gives the same number of test ratings."""
    log, item = Training.of(data), data.ratings.item
    n_targets = _flat_targets(log.votes)
    targets = _popularity_rank(log.votes, rng) < n_targets
    rows = rng.permutation(np.flatnonzero(targets.take(item)))
    rows = rows.take(np.argsort(levels(item.take(rows)), kind="stable"))
    test = np.zeros(len(data), bool)
    test[rows[places(item.take(rows)) < len(data) / FOLDS / n_targets]] = True
    part = hold_out(log, test)
    yield replace(part, trials=[_within(part, Targets(part.training, items=targets))])


def strata(data: IndexedRatings, rng: np.random.Generator) -> Trials:
    """One trial for each decile of the items by number of ratings."""
    ratings = data.ratings
    votes = np.bincount(ratings.item, minlength=ratings.n_items)
    decile = _popularity_rank(votes, rng) * STRATA // len(votes)
    cells = (decile * ratings.n_users).take(ratings.item) + ratings.user
    rated = np.bincount(cells, minlength=STRATA * ratings.n_users).reshape(STRATA, -1)
    members = {number: decile == number for number in np.flatnonzero(np.bincount(decile))}

    def trials(part: Part) -> list[Trial]:
        within_each = []
        for number, items in members.items():
            targets = Targets(part.training, items=items, most_trained=rated[number])
            within_each.append(_within(part, targets))
        return within_each

    return trials


def randomized(data: IndexedRatings, rng: np.random.Generator) -> Trials:
    """Null hypothesis only: test pairs drawn uniformly, with ratings drawn from all the ratings."""
    ratings = data.ratings
    pairs = ratings.n_users * ratings.n_items
    keys = np.sort(rng.integers(pairs, size=len(data), dtype=np.min_scalar_type(pairs)))
    user, item = np.divmod(distinct(keys), ratings.n_items)
    drawn = replace(
        ratings,
        user=user.astype(np.int32),
        item=item.astype(np.int32),
        rating=rng.choice(ratings.rating, len(user)),
        known=None,
        timestamp=None,
    )
    return judged_by(drawn, data, rng)


def judged_by(sample: Ratings, data: IndexedRatings, rng: np.random.Generator) -> Trials:
    """A separate sample is the test, but for its pairs that are in training."""
    judge = IndexedRatings.of(sample)
    in_both, in_log = data.index.matches(sample.user, sample.item)

    def trials(part: Part) -> list[Trial]:
        test = np.ones(len(sample), bool)
        test[in_both] = ~part.training.rows[in_log]
        return [Trial(Targets(part.training), {"observed": Judgments(judge, test)})]

    return trials


def only_test(data: IndexedRatings, rng: np.random.Generator) -> Trials:
    """A user's targets are that user's test items."""
    return lambda part: [_within(part, Targets(part.training, rows=part.test))]


def _within(part: Part, targets: Targets) -> Trial:
    return replace(part.trials[0], targets=targets)


def _popularity_rank(votes: Codes, rng: np.random.Generator) -> Codes:
    """By item: 0 for the most rated, and so on, with ties broken at random."""
    order = rng.permutation(len(votes))
    order = order.take(np.argsort(levels(votes).take(order), kind="stable"))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank


def _flat_targets(votes: Codes) -> int:
    """The most items that yield a 20% test set, none giving over 80% of the least-rated's count."""
    sizes = np.arange(1, len(votes) + 1)
    most_each = np.sort(votes)[::-1] * (FOLDS - 1) // FOLDS
    return int(sizes[sizes * most_each * FOLDS >= votes.sum()].max(initial=0))


def _lacks_known(ratings: Ratings) -> str | None:
    return "the ratings have no `known` column" if ratings.known is None else None


def _lacks_flat_targets(ratings: Ratings) -> str | None:
    if _flat_targets(np.bincount(ratings.item)):
        return None
    return "no set of most-rated items can give equal shares of a 20% test set"


POSTER = {
    "random-split": EvaluationProtocol(FIVE_FOLDS),
    "temporal": EvaluationProtocol(TEMPORAL),
    "flat": EvaluationProtocol(Split(name="flat", draw=flat, obstacle=_lacks_flat_targets)),
    "strata": EvaluationProtocol(FIVE_FOLDS, strata),
    "randomized": EvaluationProtocol(FIVE_FOLDS, randomized),
    "test-only": EvaluationProtocol(FIVE_FOLDS, only_test),
}
PROTOCOLS = {
    **POSTER,
    "scenario-b": EvaluationProtocol(replace(SCENARIOS["b"], obstacle=_lacks_known)),
}


def by_split(protocols: Mapping[str, EvaluationProtocol]) -> dict[tuple[str, ...], Split]:
    """Protocols that split the ratings alike run as one, so that systems train once for all."""
    groups: dict[Split, dict[str, EvaluationProtocol]] = defaultdict(dict)
    for name, protocol in protocols.items():
        groups[protocol.split][name] = protocol
    joined = {}
    for split, group in groups.items():
        joined[tuple(group)] = replace(split, draw=partial(_draw_together, split, group))
    return joined


def _draw_together(
    split: Split,
    protocols: Mapping[str, EvaluationProtocol],
    data: IndexedRatings,
    rng: np.random.Generator,
) -> Iterator[Part]:
    # Each has a stream of its own, so that its result does not depend on which others run.
    streams = dict(zip(PROTOCOLS, rng.spawn(len(PROTOCOLS)), strict=True))
    designs = {name: protocol.design(data, streams[name]) for name, protocol in protocols.items()}
    for part in split.draw(data, rng):
        trials = []
        for name, trials_of in designs.items():
            trials += [replace(trial, protocol=name) for trial in trials_of(part)]
        yield replace(part, trials=trials)

"""What experiments differ in: the training set, the targets, the judgments and their weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask
from crowdpop.evaluation.lists import Lists, best_of_pairs, first_allowed
from crowdpop.evaluation.table import Table
from crowdpop.evaluation.training import Training
from crowdpop.evaluation.unjudged import Unjudged

FOLDS = 5
RHO = 1 - 1 / FOLDS


@dataclass(frozen=True)
class Judgments:
    """The rows that one view scores lists against.

    Without weights, a pair that has no row is a miss. With weights it is unknown, and precision
    is estimated from the pairs that have one.
    """

    table: Table
    rows: Mask
    weights: Floats | None = None  # by row
    users: Mask | None = None  # only these count


@dataclass(frozen=True)
class Targets:
    """What may be recommended: any pair outside training, or only some items, or only some rows."""

    training: Training
    items: Mask | None = None
    rows: Mask | None = None

    def allows(self, users: Codes, items: Codes) -> Mask:
        if self.rows is not None:
            return self.training.table.holds(self.rows, users, items)
        free = ~self.training.contains(users, items)
        return free if self.items is None else free & self.items.take(items)

    def follow(self, order: Codes, length: int, rng: np.random.Generator | None = None) -> Lists:
        """Each user's first targets in one order of items; with `rng`, from a random start."""
        ratings = self.training.table.ratings
        if self.items is not None:
            order = order[self.items[order]]
        starts = rng.integers(max(len(order), 1), size=ratings.n_users) if rng else None
        if self.rows is None:
            return first_allowed(np.arange(ratings.n_users), order, self.allows, length, starts)
        rank = np.full(ratings.n_items, NONE)
        rank[order] = np.arange(len(order))
        rows = np.flatnonzero(self.rows & (rank != NONE)[ratings.item])
        user, item = ratings.user[rows], ratings.item[rows]
        steps = rank[item] if starts is None else (rank[item] - starts[user]) % len(order)
        return best_of_pairs(user, item, -steps, (ratings.n_users, length), rank)

    def among(self, scores: Floats, users: slice) -> Floats:
        """A block of users × all items, with -inf for every pair that is not a target."""
        ratings = self.training.table.ratings
        if self.rows is not None or self.training.unjudged:
            block = np.arange(users.start, users.stop)[:, None]
            return np.where(self.allows(block, np.arange(ratings.n_items)), scores, -np.inf)
        kept = scores.copy() if self.items is None else np.where(self.items, scores, -np.inf)
        first, last = np.searchsorted(ratings.user, np.array([users.start, users.stop], np.int32))
        rows = first + np.flatnonzero(self.training.rows[first:last])
        kept[ratings.user[rows] - users.start, ratings.item[rows]] = -np.inf
        return kept


@dataclass(frozen=True)
class Split:
    training: Training
    test: Mask
    views: Mapping[str, Judgments]
    targets: Sequence[Targets]  # the metrics are averaged over these


# A design draws the splits of one repeat of an experiment.
Design: TypeAlias = Callable[[Table, np.random.Generator], Iterator[Split]]


def hold_out(log: Training, test: Mask, unjudged: Unjudged | None = None) -> Split:
    """The ordinary experiment: every pair outside training is a target, and the test judges."""
    training = log.without(test, unjudged)
    return Split(training, test, {"observed": Judgments(log.table, test)}, [Targets(training)])


def cross_validate(
    table: Table,
    rng: np.random.Generator,
    discovered: Mask | None = None,
    unjudged: Sequence[Unjudged | None] = (None,) * FOLDS,
) -> Iterator[Split]:
    """Give each discovered rating (by default, all) a fold at random, and hold out each fold."""
    log = Training.of(table, np.ones(len(table), bool) if discovered is None else discovered)
    fold = rng.integers(FOLDS, size=len(table), dtype=np.uint8)
    for number in range(FOLDS):
        yield hold_out(log, (fold == number) & log.rows, unjudged[number])


def weight(judged: Floats | float, tau_1: float = 0, tau_0: float = 0) -> Floats | float:
    """1 / p(judged | not in training), for a pair that is judged with the given probability.

    τ₁ and τ₀ are the pair's chances of going to training when it is judged and when it is not.

    >>> round(weight(0.1), 9), round(weight(0.1, tau_1=0.8), 9)
    (10.0, 46.0)
    """
    return 1 + (1 - judged) * (1 - tau_0) / (judged * (1 - tau_1))

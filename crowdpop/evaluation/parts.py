"""One part of a split: what trains, what may be recommended, and what judges the lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask
from crowdpop.evaluation.lists import Lists, first_allowed, first_of_pairs
from crowdpop.evaluation.pairs import CodedPairs, IndexedRatings
from crowdpop.evaluation.training import Training
from crowdpop.evaluation.unjudged_discoveries import Unjudged


@dataclass(frozen=True)
class Judgments:
    """The rows that one view scores lists against.

    Without weights, a pair that has no row is a miss. With weights it is unknown, and the metric
    is estimated from the pairs that have one. A weight is 1 / p(judged | not in training).
    """

    data: IndexedRatings
    rows: Mask
    weights: Floats | None = None  # by row
    users: Mask | None = None  # only these count

    @cached_property
    def relevant(self) -> tuple[Codes, CodedPairs]:
        """The relevant rows and their pairs, found once for all of a part's targets."""
        rows = np.flatnonzero(self.rows)
        rows = rows.compress(self.data.relevant.take(rows))  # twice as quick as one sparse mask
        return rows, CodedPairs.of(self.data.ratings, rows)


@dataclass(frozen=True)
class Targets:
    """What may be recommended: any pair outside training, or only some items, or only some rows."""

    training: Training
    items: Mask | None = None
    rows: Mask | None = None
    most_trained: Codes | None = None  # by user: a bound on their training ratings among `items`

    @property
    def is_ordinary(self) -> bool:
        return self.items is None and self.rows is None

    def allows(self, users: Codes, items: Codes) -> Mask:
        if self.rows is not None:
            return self.training.data.holds(self.rows, users, items)
        allowed = self._is_untrained(users, items)
        if self.items is not None:
            allowed &= self.items.take(items)
        return allowed

    def _is_untrained(self, users: Codes, items: Codes) -> Mask:
        return ~self.training.contains(users, items)

    def follow(
        self,
        order: Codes,
        users: Codes,
        length: int,
        offsets: Floats | None = None,
        sought: CodedPairs | None = None,
    ) -> Lists:
        """These users' first targets in one order of items.

        With `offsets` (by user, from 0 to 1), each begins that far down the order and wraps round.
        With `sought`, a list that cannot reach any of those pairs may be left empty.
        """
        if self.items is not None:
            order = order[self.items[order]]
        if self.rows is not None:
            return self._follow_within(order, length, offsets)[users]
        starts = None if offsets is None else _starts(offsets, users, order)
        # Ruling users out pays only if they have fewer pairs to check than slots to fill.
        if sought is None or len(sought.user) > length * len(users) or self.training.unjudged:
            return first_allowed(users, order, self._is_untrained, length, starts)
        near = np.flatnonzero(self._may_reach(sought, order, length, offsets).take(users))
        if starts is not None:
            starts = starts[near]
        lists = np.full((length, len(users)), NONE, np.int32).T
        lists[near] = first_allowed(users[near], order, self._is_untrained, length, starts)
        return lists

    def _may_reach(
        self, sought: CodedPairs, order: Codes, length: int, offsets: Floats | None
    ) -> Mask:
        """By user. A list reads no deeper than its length and the training items that it skips."""
        skipped = self.training.activity if self.most_trained is None else self.most_trained
        is_near = self._depths(sought, order, offsets) < length + skipped.take(sought.user)
        may_reach = np.zeros(len(skipped), bool)
        may_reach[sought.user.compress(is_near)] = True
        return may_reach

    def _depths(self, pairs: CodedPairs, order: Codes, offsets: Floats | None) -> Codes:
        """How many items of the order each user reads before each item, which must be in it."""
        place = np.zeros(self.training.data.ratings.n_items, np.int32)
        place[order] = np.arange(len(order))
        depths = place.take(pairs.item)
        if offsets is not None:
            depths -= _starts(offsets, pairs.user, order)
            depths += np.int32(len(order)) * (depths < 0)
        return depths

    def _follow_within(self, order: Codes, length: int, offsets: Floats | None) -> Lists:
        """A user has few of these rows, so sorting them is quicker than reading down the order."""
        ratings = self.training.data.ratings
        user, item = self._pairs
        if len(order) < ratings.n_items:
            is_ordered = np.isin(item, order)
            user, item = user[is_ordered], item[is_ordered]
        depths = self._depths(CodedPairs(user, item), order, offsets)
        # One integer key sorts many times faster than two keys. The users are in order already.
        base = user * len(order)
        steps = np.sort(base + depths) - base
        if offsets is not None:
            steps += _starts(offsets, user, order)
        items = np.tile(order, 2).take(steps)
        return first_of_pairs(user, items, (ratings.n_users, length))

    @cached_property
    def _pairs(self) -> CodedPairs:
        assert self.rows is not None
        ratings, rows = self.training.data.ratings, np.flatnonzero(self.rows)
        return CodedPairs.of(ratings, rows)

    def among(self, scores: Floats, users: slice) -> Floats:
        """A block of users × all items, with -inf for every pair that is not a target."""
        ratings = self.training.data.ratings
        if self.rows is not None or self.training.unjudged:
            block = np.arange(users.start, users.stop)[:, None]
            return np.where(self.allows(block, np.arange(ratings.n_items)), scores, -np.inf)
        kept = scores.copy() if self.items is None else np.where(self.items, scores, -np.inf)
        first, last = np.searchsorted(ratings.user, np.array([users.start, users.stop], np.int32))
        rows = first + np.flatnonzero(self.training.rows[first:last])
        kept[ratings.user[rows] - users.start, ratings.item[rows]] = -np.inf
        return kept


def _starts(offsets: Floats, users: Codes, order: Codes) -> Codes:
    return (offsets.take(users) * len(order)).astype(np.int32)


@dataclass(frozen=True)
class Part:
    training: Training
    test: Mask
    views: Mapping[str, Judgments]
    targets: Sequence[Targets]  # the metrics are averaged over these
    is_given: bool = False  # the user made this split, and may have trained models on it already


def hold_out(log: Training, test: Mask, unjudged: Unjudged | None = None) -> Part:
    """The ordinary experiment: every pair outside training is a target, and the test judges."""
    training = log.without(test, unjudged)
    return Part(training, test, {"observed": Judgments(log.data, test)}, [Targets(training)])


def weight(judged: Floats | float, tau_1: float = 0, tau_0: float = 0) -> Floats | float:
    """1 / p(judged | not in training), for a pair that is judged with the given probability.

    τ₁ and τ₀ are the pair's chances of going to training when it is judged and when it is not.

    >>> round(weight(0.1), 9), round(weight(0.1, tau_1=0.8), 9)
    (10.0, 46.0)
    """
    return 1 + (1 - judged) * (1 - tau_0) / (judged * (1 - tau_1))

"""What may be recommended, and the lists that an order of the items gives within that."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask, distinct
from crowdpop.evaluation.lists import UserLists, first_allowed
from crowdpop.evaluation.pairs import CodedPairs
from crowdpop.evaluation.training import Training


@dataclass(frozen=True)
class ItemOrder:
    """Items, best first. All users read it from the top, unless each has an offset."""

    items: Codes
    n_items: int  # in the catalogue
    offsets: Floats | None = None  # by user, from 0 to 1: begin that far down, and wrap round

    def has(self, items: Codes) -> Mask:
        return self._places.take(items) > NONE

    def only(self, items: Codes) -> Self:
        places = np.sort(self._places.take(items))
        return replace(self, items=self.items.take(places[places != NONE]))

    def starts(self, users: Codes) -> Codes | None:
        return None if self._starts is None else self._starts.take(users)

    def depths(self, pairs: CodedPairs) -> Codes:
        """How many items each user reads before each item, which must be in the order."""
        depths = self._places.take(pairs.item)
        starts = self.starts(pairs.user)
        if starts is not None:
            depths -= starts
            depths += np.int32(len(self.items)) * (depths < 0)
        return depths

    def at(self, users: Codes, depths: Codes) -> Codes:
        """The inverse of `depths`."""
        starts = self.starts(users)
        if starts is None:
            return self.items.take(depths)
        return np.tile(self.items, 2).take(starts + depths)

    @cached_property
    def _starts(self) -> Codes | None:
        if self.offsets is None:
            return None
        return (self.offsets * len(self.items)).astype(np.int32)

    @cached_property
    def _places(self) -> Codes:
        places = np.full(self.n_items, NONE, np.int32)
        places[self.items] = np.arange(len(self.items), dtype=np.int32)
        return places


@dataclass(frozen=True)
class Targets:
    """Any pair outside training, or only those of some items, or only some rows."""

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

    def follow(self, order: ItemOrder, length: int, sought: CodedPairs | None = None) -> UserLists:
        """The first targets that each user meets in the order.

        With `sought`, a user whose list cannot hold any of those pairs may be left out.
        """
        if self.rows is not None:
            return self._follow_rows(order, length, sought is None)
        if self.items is not None:
            order = order.only(self._item_codes)
        users: Codes = np.arange(self.training.data.ratings.n_users)
        # Ruling users out pays only if there are fewer pairs to check than slots to fill.
        if sought and len(sought.user) < length * len(users) and not self.training.discoveries:
            users = self._within_reach(sought, order, length)
        lists = first_allowed(users, order.items, self._is_untrained, length, order.starts(users))
        return UserLists(users, lists)

    def _within_reach(self, sought: CodedPairs, order: ItemOrder, length: int) -> Codes:
        """The users whose list may hold a sought pair.

        A list reads no deeper than its length plus the training items that it skips.
        """
        skipped = self.training.activity if self.most_trained is None else self.most_trained
        is_near = order.depths(sought) < length + skipped.take(sought.user)
        return distinct(sought.user.compress(is_near))

    def _follow_rows(self, order: ItemOrder, length: int, for_all: bool) -> UserLists:
        """A user has few of these rows, so sorting them is quicker than reading down the order."""
        user, item = self._pairs
        if len(order.items) < order.n_items:
            is_ordered = order.has(item)
            user, item = user[is_ordered], item[is_ordered]
        # One integer key sorts many times faster than two keys. The users are in order already.
        n_users = self.training.data.ratings.n_users
        narrow = np.min_scalar_type(-n_users * order.n_items)
        base = (user * len(order.items)).astype(narrow)
        depths = np.sort(base + order.depths(CodedPairs(user, item))) - base
        listed = UserLists.of_pairs(user, order.at(user, depths), length)
        if for_all:
            return UserLists(np.arange(n_users), listed.of_everyone(n_users))
        return listed

    @cached_property
    def _item_codes(self) -> Codes:
        assert self.items is not None
        return np.flatnonzero(self.items)

    @cached_property
    def _pairs(self) -> CodedPairs:
        assert self.rows is not None
        return CodedPairs.of(self.training.data.ratings, np.flatnonzero(self.rows))

    def among(self, scores: Floats, users: slice) -> Floats:
        """A block of users × all items, with -inf for every pair that is not a target."""
        ratings = self.training.data.ratings
        if self.rows is not None or self.training.discoveries:
            block = np.arange(users.start, users.stop)[:, None]
            return np.where(self.allows(block, np.arange(ratings.n_items)), scores, -np.inf)
        kept = scores.copy("K") if self.items is None else np.where(self.items, scores, -np.inf)
        first, last = np.searchsorted(ratings.user, np.array([users.start, users.stop], np.int32))
        rows = first + np.flatnonzero(self.training.rows[first:last])
        kept[ratings.user[rows] - users.start, ratings.item[rows]] = -np.inf
        return kept

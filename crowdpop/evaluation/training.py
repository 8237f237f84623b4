"""A training set: all that a system may learn from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask
from crowdpop.evaluation.discoveries import Discoveries
from crowdpop.evaluation.pairs import IndexedRatings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Entries(NamedTuple):
    """Ratings listed one by one."""

    user: Codes
    item: Codes
    rating: Floats


@dataclass(frozen=True)
class Training:
    data: IndexedRatings
    rows: Mask
    votes: Codes  # by item: n_i, its training ratings
    likes: Codes  # by item: n_i⁺, the relevant ones
    activity: Codes  # by user: the rows of the data that are in training
    discoveries: Discoveries | None = None

    @classmethod
    def of(cls, data: IndexedRatings, rows: Mask | None = None) -> Self:
        """These rows; by default, all."""
        if rows is None:
            return cls(data, np.ones(len(data), bool), *_counts(data, slice(None)))
        return cls(data, rows, *_counts(data, np.flatnonzero(rows)))

    def without(self, test: Mask, discoveries: Discoveries | None = None) -> Self:
        """Hold out some rows, and take in unjudged pairs. Only what changes is counted."""
        votes, likes, activity = _counts(self.data, np.flatnonzero(test))
        return type(self)(
            self.data,
            self.rows & ~test,
            self.votes - votes + (discoveries.votes if discoveries else 0),
            self.likes - likes,
            self.activity - activity,
            discoveries,
        )

    def contains(self, users: Codes, items: Codes) -> Mask:
        if self.discoveries is None:
            return self.data.holds(self.rows, users, items)
        contained = self.discoveries.in_training(users, items)
        judged, rows = self.data.index.matches(users, items)
        contained.put(judged, self.rows.take(rows))
        return contained

    def users(self) -> Mask:
        """Who has a training rating: the users that are evaluated."""
        present = self.activity > 0
        if self.discoveries is None:
            return present
        waiting, items = np.flatnonzero(~present), np.argsort(-self.discoveries.votes)
        if len(waiting) * len(items) <= 2 * len(self.data):
            present[waiting] = self.contains(waiting[:, None], items).any(axis=1)
            return present
        # A few of the most discovered items reach everyone, unless there are few pairs in all.
        start, stop = 0, 16
        while start < len(items) and not present.all():
            user, item = self.discoveries.pairs(items[start:stop])
            new = ~present[user]
            present[self._discovered_entries(user[new], item[new]).user] = True
            start, stop = stop, 2 * stop
        return present

    def entries(self) -> Entries:
        """Every training rating, by user and item. An unjudged pair is rated as not relevant."""
        ratings = self.data.ratings
        rows = np.flatnonzero(self.rows)
        judged = Entries(ratings.user[rows], ratings.item[rows], ratings.rating[rows])
        if self.discoveries is None:
            return judged
        others = self._discovered_entries(*self.discoveries.pairs(np.arange(ratings.n_items)))
        user, item = np.append(judged.user, others.user), np.append(judged.item, others.item)
        order = np.argsort(user * ratings.n_items + item)
        return Entries(user[order], item[order], np.append(judged.rating, others.rating)[order])

    def _discovered_entries(self, user: Codes, item: Codes) -> Entries:
        kept = self.data.index.find(user, item) == NONE
        ratings = self.data.ratings
        lowest = min(ratings.rating.min(), ratings.threshold - 1)
        return Entries(user[kept], item[kept], np.full(kept.sum(), lowest, np.float32))

    def liking(self) -> "csr_array[np.float32, tuple[int, int]]":
        """Users × items of r' = max(rating - threshold + 1, 0), with a stored 0 where rated low."""
        from scipy.sparse import csr_array

        ratings = self.data.ratings
        user, item, rating = self.entries()
        liking = np.maximum(rating - (ratings.threshold - 1), 0).astype(np.float32)
        pairs = user.astype(np.int32), item.astype(np.int32)
        return csr_array((liking, pairs), (ratings.n_users, ratings.n_items))


def _counts(data: IndexedRatings, rows: Codes | slice) -> tuple[Codes, Codes, Codes]:
    ratings = data.ratings
    cells = 2 * ratings.item[rows] + data.relevant[rows]
    dislikes, likes = np.bincount(cells, minlength=2 * ratings.n_items).reshape(-1, 2).T
    everyone = np.arange(ratings.n_users + 1, dtype=ratings.user.dtype)
    return dislikes + likes, likes, np.diff(np.searchsorted(ratings.user[rows], everyone))

"""Ratings that can be looked up by user and item."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.experiments.engine.arrays import NONE, Codes, Mask

# Up to this many pairs, an index by position is at most 32 MB and ten times quicker to read.
SMALL = 2**23


class PairIndex:
    """Finds the row of a user-item pair, in memory that is linear in the rows."""

    def __init__(self, ratings: Ratings) -> None:
        pairs = ratings.n_users * ratings.n_items
        self._key_type = np.int32 if pairs < 2**31 else np.int64
        self._n_items = ratings.n_items
        self._keys = self._key(ratings.user, ratings.item)
        self._rows = None
        if pairs <= SMALL:
            self._rows = np.full(pairs, NONE, np.int32)
            self._rows[self._keys] = np.arange(len(ratings))

    def find(self, users: Codes, items: Codes) -> Codes:
        """The rows of these pairs (the arrays broadcast), or NONE."""
        keys = self._key(users, items)
        if self._rows is not None:
            return self._rows.take(keys)
        rows = np.searchsorted(self._keys, keys)
        return np.where(self._keys.take(rows, mode="clip") == keys, rows, NONE)

    def _key(self, users: Codes, items: Codes) -> Codes:
        keys: Codes = np.add(
            np.multiply(users, self._n_items, dtype=self._key_type), items, dtype=self._key_type
        )
        return keys


@dataclass(frozen=True)
class Table:
    ratings: Ratings
    relevant: Mask
    index: PairIndex

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        return cls(ratings, ratings.relevant, PairIndex(ratings))

    def __len__(self) -> int:
        return len(self.ratings)

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same pairs, with the rating values dealt out again at random."""
        ratings = replace(self.ratings, rating=rng.permutation(self.ratings.rating))
        return replace(self, ratings=ratings, relevant=ratings.relevant)

    def holds(self, rows: Mask, users: Codes, items: Codes) -> Mask:
        """Is each of these pairs among the given rows?"""
        found = self.index.find(users, items)
        held: Mask = (found != NONE) & rows.take(found)
        return held

"""Ratings that can be looked up by user and item, in memory that is linear in the rows.

Each index finds the rows of pairs (the arrays broadcast), or NONE. What it finds for an item
below 0 means nothing.
"""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, Codes, Mask

PAIRS_PER_ROW = 128  # up to here a bitmap takes at most 32 bytes a row
FLAGS_PER_ROW = 16


class Bitmap:
    """A bit for every pair. Rows are sorted, so a row's number is that of the bits before it."""

    def __init__(self, ratings: Ratings) -> None:
        self.n_items = np.int64(ratings.n_items)
        keys = ratings.user * self.n_items + ratings.item
        self.words = np.zeros(ratings.n_users * ratings.n_items // 32 + 1, np.uint32)
        np.add.at(self.words, keys >> 5, np.uint32(1) << (keys.astype(np.uint8) & 31))
        self.before = np.zeros(len(self.words), np.int32)
        self.before[1:] = np.bitwise_count(self.words[:-1])
        np.cumsum(self.before, out=self.before)

    def find(self, users: Codes, items: Codes) -> Codes:
        keys = users * self.n_items + items
        word = keys >> 5
        up_to_key = self.words.take(word) << (~keys.astype(np.uint8) & 31)
        count = self.before.take(word) + np.bitwise_count(up_to_key)
        rows: Codes = count * (up_to_key >= 2**31) - 1  # NONE where the key's own bit is clear
        return rows


class SortedKeys:
    """A binary search, for the sparsest ratings. A few flags for each user rule out most pairs."""

    def __init__(self, ratings: Ratings) -> None:
        self.n_items = np.int64(ratings.n_items)
        self.keys = ratings.user * self.n_items + ratings.item
        self.width = 2 ** (FLAGS_PER_ROW * len(ratings) // ratings.n_users).bit_length()
        self.may_hold = np.zeros(ratings.n_users * self.width, bool)
        self.may_hold[self._flag(ratings.user, ratings.item)] = True

    def _flag(self, users: Codes, items: Codes) -> Codes:
        flags: Codes = users * np.int64(self.width) + (items & (self.width - 1))
        return flags

    def find(self, users: Codes, items: Codes) -> Codes:
        keys = users * self.n_items + items
        candidates = np.flatnonzero(self.may_hold.take(self._flag(users, items)))
        wanted = keys.take(candidates)
        found = self.keys.searchsorted(wanted)
        rows = np.full(keys.shape, NONE, np.int32)
        rows.put(candidates, np.where(self.keys.take(found, mode="clip") == wanted, found, NONE))
        return rows


PairIndex: TypeAlias = Bitmap | SortedKeys


@dataclass(frozen=True)
class IndexedRatings:
    ratings: Ratings
    relevant: Mask
    index: PairIndex

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        is_dense = ratings.n_users * ratings.n_items <= PAIRS_PER_ROW * len(ratings)
        return cls(ratings, ratings.relevant, Bitmap(ratings) if is_dense else SortedKeys(ratings))

    def __len__(self) -> int:
        return len(self.ratings)

    def shuffled(self, rng: np.random.Generator, rows: Mask | slice = slice(None)) -> Self:
        """The same pairs, with the rating values of these rows dealt out again at random."""
        values = self.ratings.rating.copy()
        values[rows] = rng.permutation(values[rows])
        ratings = replace(self.ratings, rating=values)
        return replace(self, ratings=ratings, relevant=ratings.relevant)

    def holds(self, rows: Mask, users: Codes, items: Codes) -> Mask:
        """Is each of these pairs among the given rows?"""
        found = self.index.find(users, items)
        held: Mask = (found != NONE) & rows.take(found)
        return held

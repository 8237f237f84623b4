"""Ratings that can be looked up by user and item."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, Codes, Mask

PAIRS_PER_ROW = 128  # up to here a bitmap takes at most 32 bytes a row
GOLDEN_RATIO = np.uint32(2654435769)  # 2³² / φ, for Knuth's multiplicative hash


class Bitmap:
    """A bit for every key. Rows are sorted, so a key's row is the number of bits set before it."""

    def __init__(self, keys: Codes, pairs: int) -> None:
        self.words = np.zeros(pairs // 32 + 1, np.uint32)
        np.add.at(self.words, keys >> 5, np.uint32(1) << (keys & 31).astype(np.uint8))
        self.before = np.zeros(len(self.words), np.int32)
        self.before[1:] = np.bitwise_count(self.words[:-1])
        np.cumsum(self.before, out=self.before)

    def __call__(self, keys: Codes) -> Codes:
        word = (keys >> 5).astype(np.intp)
        up_to_key = self.words.take(word) << (~keys & 31).astype(np.uint8)
        count = self.before.take(word) + np.bitwise_count(up_to_key)
        rows: Codes = count * (up_to_key >= 2**31) - 1  # NONE where the key's own bit is clear
        return rows


class Search:
    """Small however sparse the ratings are. A hash rules out most absent keys before the search."""

    def __init__(self, keys: Codes) -> None:
        self.keys = keys
        self.bits = min(len(keys).bit_length() + 4, 32)
        self.may_hold = np.zeros(2**self.bits, bool)
        self.may_hold[self._hash(keys)] = True

    def _hash(self, keys: Codes) -> Codes:
        return (keys.astype(np.uint32) * GOLDEN_RATIO) >> (32 - self.bits)

    def __call__(self, keys: Codes) -> Codes:
        candidates = np.flatnonzero(self.may_hold.take(self._hash(keys)))
        wanted = keys.take(candidates)
        found = self.keys.searchsorted(wanted)
        rows = np.full(keys.shape, NONE, np.int32)
        rows.put(candidates, np.where(self.keys.take(found, mode="clip") == wanted, found, NONE))
        return rows


class PairIndex:
    """Finds the row of a user-item pair, in memory that is linear in the rows."""

    def __init__(self, ratings: Ratings) -> None:
        pairs = ratings.n_users * ratings.n_items
        self._key_type = np.int32 if pairs < 2**31 else np.int64
        self._n_items = ratings.n_items
        keys = self._key(ratings.user, ratings.item)
        self._rows_of = Bitmap(keys, pairs) if pairs <= PAIRS_PER_ROW * len(keys) else Search(keys)

    def find(self, users: Codes, items: Codes) -> Codes:
        """The rows of these pairs (the arrays broadcast), or NONE."""
        return self._rows_of(self._key(users, items))

    def _key(self, users: Codes, items: Codes) -> Codes:
        keys: Codes = np.add(
            np.multiply(users, self._n_items, dtype=self._key_type), items, dtype=self._key_type
        )
        return keys


@dataclass(frozen=True)
class IndexedRatings:
    ratings: Ratings
    relevant: Mask
    index: PairIndex

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        return cls(ratings, ratings.relevant, PairIndex(ratings))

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

"""Ratings that can be looked up by user and item, in memory that is linear in the rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.data.repeats import stable_order
from crowdpop.evaluation.arrays import NONE, Codes, Mask, levels

BITS_PER_ROW = 128  # at most, so that an index takes no more than 32 bytes a row


class CodedPairs(NamedTuple):
    user: Codes
    item: Codes

    @classmethod
    def of(cls, ratings: Ratings, rows: Codes) -> Self:
        """As wide integers, which NumPy would otherwise convert whenever they index an array."""
        return cls(ratings.user.take(rows).astype(np.intp), ratings.item.take(rows).astype(np.intp))


class PairIndex:
    """Finds the rows of pairs (the arrays broadcast). An item below 0 finds nothing of meaning.

    A bitmap rules out the pairs that have no row. Where every pair can have a bit of its own, a
    row's number is that of the bits before it, since rows are sorted. In sparser ratings several
    items share each of a user's bits, and a binary search settles the pairs whose bit is set.
    """

    def __init__(self, ratings: Ratings) -> None:
        self.n_users, self.n_items = np.int64(ratings.n_users), np.int64(ratings.n_items)
        bits_per_user = BITS_PER_ROW * len(ratings) // ratings.n_users
        self.is_exact = ratings.n_items <= bits_per_user
        self.n_words = ratings.n_items // 32 + 1
        if not self.is_exact:
            self.n_words = 2 ** (bits_per_user // 64).bit_length()
        # Users run along the last axis, since most look-ups ask many users about the same item.
        self.bitmap = np.zeros((self.n_words, ratings.n_users), np.uint32)
        word, bit = self._address(ratings.user, ratings.item)
        if self.is_exact:
            np.add.at(self.bitmap.reshape(-1), word, bit)  # several times quicker than `or`
            counts = np.bitwise_count(self.bitmap)
            self.before = np.cumsum(counts, axis=0, dtype=np.int32)
            self.before += np.cumsum(self.before[-1], dtype=np.int32) - self.before[-1]
            self.before -= counts
        else:
            np.bitwise_or.at(self.bitmap.reshape(-1), word, bit)
            self.keys = ratings.user * self.n_items + ratings.item

    def _address(self, users: Codes, items: Codes) -> tuple[Codes, Codes]:
        line = items >> 5
        if not self.is_exact:
            line &= self.n_words - 1
        return line * self.n_users + users, np.uint32(1) << (items & 31).astype(np.uint32)

    def matches(self, users: Codes, items: Codes) -> tuple[Codes, Codes]:
        """Which pairs have a row, as positions in the flattened arrays, and those rows."""
        word, bit = self._address(users, items)
        words = self.bitmap.take(word, mode="clip")
        found = np.flatnonzero((words & bit) != 0)
        if self.is_exact:
            earlier = np.bitwise_count((words & (bit - 1)).take(found))
            return found, self.before.take(word.take(found), mode="clip") + earlier
        wanted = (users * self.n_items + items).take(found)
        rows = self.keys.searchsorted(wanted)
        is_match = self.keys.take(rows, mode="clip") == wanted
        return found.compress(is_match), rows.compress(is_match)

    def find(self, users: Codes, items: Codes) -> Codes:
        """Each pair's row, or NONE."""
        rows = np.full(np.broadcast(users, items).shape, NONE, np.int32)
        rows.put(*self.matches(users, items))
        return rows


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

    @cached_property
    def likes(self) -> Codes:
        """By item: its relevant ratings."""
        return self.likes_among(self.relevant)

    def likes_among(self, rows: Mask) -> Codes:
        items = self.ratings.item.take(self.relevant_among(rows))
        return np.bincount(items, minlength=self.ratings.n_items)

    def relevant_among(self, rows: Mask) -> Codes:
        """The relevant ones of these rows: user by user, from the highest rating down."""
        return self._best_first.compress(rows.take(self._best_first))

    @cached_property
    def _best_first(self) -> Codes:
        rows = np.flatnonzero(self.relevant)
        level = levels(self.ratings.rating.take(rows))
        n_levels = int(level.max(initial=0)) + 1
        keys = np.multiply(self.ratings.user.take(rows), n_levels, dtype=np.int64)
        keys += level
        return rows.take(stable_order(keys, self.ratings.n_users * n_levels))

    def shuffled(self, rng: np.random.Generator, rows: Mask | slice = slice(None)) -> Self:
        """The same pairs, with the rating values of these rows dealt out again at random."""
        values = self.ratings.rating.copy()
        dealt = values[rows]
        values[rows] = rng.choice(dealt, len(dealt), replace=False)  # twice `permutation`'s speed
        ratings = replace(self.ratings, rating=values)
        return replace(self, ratings=ratings, relevant=ratings.relevant)

    def holds(self, rows: Mask, users: Codes, items: Codes) -> Mask:
        """Is each of these pairs among the given rows?"""
        found, their_rows = self.index.matches(users, items)
        held = np.zeros(np.broadcast(users, items).shape, bool)
        held.reshape(-1)[found] = rows.take(their_rows)
        return held

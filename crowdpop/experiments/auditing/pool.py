"""The pairs that some system recommends, and which of them to ask users about."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask


@dataclass(frozen=True)
class Pool:
    """Every pair that is among the first `depth` of a list, once, sorted by user and item."""

    ratings: Ratings  # gives the codes their ids
    n_users: int  # those whose lists are pooled
    without_list: dict[str, int]  # by system, how many of them have none, if any
    depth: int
    keys: Codes  # user × number of items + item
    ranks: Mapping[str, Codes]  # by system, each pair's rank from 1; 0 if it is not in the list

    @classmethod
    def of(cls, ratings: Ratings, lists: Mapping[str, Codes], users: Mask, depth: int) -> Self:
        """`lists` holds a users × slots array of items for each system."""
        user = np.flatnonzero(users)
        first_keys = user[:, None] * ratings.n_items
        # Each user's row is sorted on its own, which is quicker and smaller than one long sort.
        pooled = np.sort(np.hstack([items[user, :depth] for items in lists.values()]))
        is_new = np.diff(pooled, prepend=NONE) > 0
        keys = (first_keys + pooled)[is_new & (pooled >= 0)]
        ranks, without_list = {}, {}
        for system, items in lists.items():
            ranks[system] = np.zeros(len(keys), np.int16)
            for slot in range(depth):
                item = items[user, slot]
                listed = (first_keys[:, 0] + item)[item >= 0]
                ranks[system][np.searchsorted(keys, listed)] = slot + 1
            unserved = int(np.count_nonzero(items[user, 0] == NONE))
            if unserved:
                without_list[system] = unserved
        return cls(ratings, len(user), without_list, depth, keys, ranks)

    def listed(self, system: str, k: int) -> Mask:
        """Which pairs are among the system's first k."""
        return (self.ranks[system] > 0) & (self.ranks[system] <= k)

    def find(self, user: Codes, item: Codes) -> Codes:
        """Where these pairs are in the pool, or NONE."""
        wanted = user.astype(np.int64) * self.ratings.n_items + item
        rows = np.searchsorted(self.keys, wanted)
        return np.where(self.keys.take(rows, mode="clip") == wanted, rows, NONE)

    def to_frame(self, system: str) -> pd.DataFrame:
        """One system's lists, as a saved run."""
        listed = self.listed(system, self.depth)
        user, item = np.divmod(self.keys[listed], self.ratings.n_items)
        ids = {"user": self.ratings.user_ids[user], "item": self.ratings.item_ids[item]}
        return pd.DataFrame({**ids, "rank": self.ranks[system][listed]})

    def fingerprints(self, k: int) -> dict[str, str]:
        """A checksum of each system's first k, by id: names, codes and order play no part."""
        user, item = np.divmod(self.keys, self.ratings.n_items)
        user_sums = _checksums(self.ratings.user_ids, "user")
        item_sums = _checksums(self.ratings.item_ids, "item")
        products = user_sums[user] * item_sums[item]  # and their sum wraps around at 2⁶⁴
        return {name: f"{products[self.listed(name, k)].sum() >> 16:012x}" for name in self.ranks}

    def shares(self) -> Floats:
        """Each pair's share of the budget.

        A question is a system's precision, which its pairs answer, or the gap between two
        systems, which only the pairs in just one of their lists answer. The share is proportional
        to √(Σ 1/size²) over the pair's questions. That minimises the sum of the questions'
        variances, each relative to what the whole budget would give it alone.
        """
        lists = [self.listed(system, self.depth) for system in self.ranks]
        gaps = [first ^ second for first, second in combinations(lists, 2)]
        demand = np.zeros(len(self.keys))
        for question in lists + gaps:
            demand += question / max(int(question.sum()), 1) ** 2
        shares: Floats = np.sqrt(demand) / np.sqrt(demand).sum()
        return shares

    def chances(self, budget: int) -> Floats:
        """They add up to the budget. What a pair would get beyond 1 goes to the others."""
        shares = self.shares()
        chances = np.ones(len(shares))
        uncertain = np.ones(len(shares), bool)
        while uncertain.any():
            left = budget - np.count_nonzero(~uncertain)
            chances[uncertain] = left * shares[uncertain] / shares[uncertain].sum()
            if chances.max() <= 1:
                break
            uncertain &= chances < 1
            chances[~uncertain] = 1
        return chances

    def draw(self, budget: int, rng: np.random.Generator) -> tuple[Codes, Floats]:
        """`budget` different pairs (or all), in random order, and the chance that each had.

        Systematic sampling: the chances are laid end to end, and a pair is drawn at every whole
        step from a random start. Pairs that the same systems recommend lie together, so that each
        such group gets its due, and in random order within the group.
        """
        chances = self.chances(budget)
        order = rng.permutation(len(chances))
        order = order[np.lexsort([ranks[order] > 0 for ranks in self.ranks.values()])]
        steps = rng.random() + np.arange(min(budget, len(chances)))
        drawn = order.take(np.searchsorted(np.cumsum(chances[order]), steps), mode="clip")
        drawn = rng.permutation(drawn)
        return drawn, chances[drawn]


def _checksums(ids: Codes, side: str) -> Codes:
    sums = np.array([zlib.crc32(f"{side} {text}".encode()) for text in ids], np.uint64)
    return sums * sums | np.uint64(1)  # CRCs of similar ids are related; their squares are not

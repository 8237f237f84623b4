"""The unjudged pairs that scenarios c and d discover, listed only for a system that must read them.

There are about users × items of them, far more than there are ratings. So each item draws how
many users fall in each fold, and lines the users up in a random order of its own: the first so
many are in fold 0, the next in fold 1, and those past the last fold have not discovered it. A
user's place is (stride × seat + shift) mod users, a permutation that takes no memory.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, Mask, places
from crowdpop.evaluation.pairs import IndexedRatings


@dataclass(frozen=True)
class Lineup:
    seat: Codes  # by user
    stride: Codes  # by item
    shift: Codes

    @classmethod
    def draw(cls, n_users: int, n_items: int, rng: np.random.Generator) -> Self:
        coprime = np.flatnonzero(np.gcd(np.arange(n_users), n_users) == 1)
        kind = np.uint32 if n_users < 2**16 else np.uint64  # the narrower divides faster
        return cls(
            rng.permutation(n_users).astype(kind),
            rng.choice(coprime, n_items).astype(kind),
            rng.integers(n_users, size=n_items).astype(kind),
        )

    def place(self, users: Codes, items: Codes) -> Codes:
        steps = self.seat.take(users) * self.stride.take(items) + self.shift.take(items)
        place: Codes = steps - steps // len(self.seat) * len(self.seat)  # quicker than NumPy's %
        return place

    def user_at(self, place: Codes, items: Codes, which: Codes) -> Codes:
        """The inverse of `place`: who stands at each place in the line of `items[which]`."""
        n_users = len(self.seat)
        inverse = np.array([pow(int(stride), -1, n_users) for stride in self.stride[items]], int)
        steps = (place - self.shift[items].astype(int)[which]) * inverse[which]
        users: Codes = np.argsort(self.seat).take(steps % n_users)
        return users


@dataclass(frozen=True)
class Discoveries:
    """The unjudged pairs in one fold's training set."""

    lineup: Lineup
    test_from: Codes  # by item: the places of the test fold
    test_until: Codes
    discovered_until: Codes
    votes: Codes  # by item: how many pairs there are

    def in_training(self, users: Codes, items: Codes) -> Mask:
        """Meaningful only for pairs that have no judgment."""
        place = self.lineup.place(users, items)
        outside_test = (place < self.test_from.take(items)) | (place >= self.test_until.take(items))
        return outside_test & (place < self.discovered_until.take(items))

    def pairs(self, items: Codes) -> tuple[Codes, Codes]:
        """The users and items of the pairs that `in_training` accepts, for some of the items."""
        which = np.repeat(np.arange(len(items)), self.discovered_until[items].astype(int))
        user, item = self.lineup.user_at(places(which), items, which), items[which]
        kept = self.in_training(user, item)
        return user[kept], item[kept]


def discover(
    table: IndexedRatings, share: Floats, folds: int, rng: np.random.Generator
) -> list[Discoveries]:
    """Discover each unjudged pair with its item's share, and give each fold's training part."""
    ratings = table.ratings
    lineup = Lineup.draw(ratings.n_users, ratings.n_items, rng)
    sizes = rng.multinomial(rng.binomial(ratings.n_users, share), [1 / folds] * folds).T
    ends = np.cumsum(sizes, axis=0).astype(lineup.seat.dtype)
    starts = ends - sizes.astype(ends.dtype)

    # Judged pairs have a draw of their own, so the places that they take here count for nothing.
    place = lineup.place(ratings.user, ratings.item)
    taken = np.flatnonzero(place < ends[-1].take(ratings.item))
    item = ratings.item[taken]
    fold = (place[taken] >= ends[:, item]).sum(axis=0)
    sizes -= np.bincount(fold * ratings.n_items + item, minlength=sizes.size).reshape(sizes.shape)

    total = sizes.sum(axis=0)
    by_fold = []
    for start, end, size in zip(starts, ends, sizes, strict=True):
        by_fold.append(Discoveries(lineup, start, end, ends[-1], total - size))
    return by_fold

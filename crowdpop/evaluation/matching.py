"""Lists held against the judgments of one view: all that a metric is computed from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from crowdpop.evaluation.arrays import (
    NONE,
    Codes,
    Floats,
    Mask,
    places,
    run_starts,
)
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.pairs import CodedPairs, PairIndex
from crowdpop.evaluation.parts import Judgments, Targets

# Who is scored in a view without weights. A new user is one who has no training rating.
USER_RULES = ("all", "with-test", "with-test+new")


class Slots(NamedTuple):
    """Recommendations that have a row in some ratings, ordered by rank."""

    user: Codes
    rank: Codes  # from 1
    row: Codes

    @classmethod
    def find(cls, users: Codes, lists: Lists, index: PairIndex) -> Self:
        listed = np.flatnonzero(lists[:, 0] != NONE)
        users, items = users.take(listed), lists.T.take(listed, axis=1)
        found, rows = index.matches(users, items)
        place = found // max(len(users), 1)
        line = found - place * len(users)
        slots = cls(users.take(line), place + 1, rows.astype(np.intp))
        return slots.where(items.take(found) >= 0)

    def where(self, kept: Mask) -> Self:
        chosen = np.flatnonzero(kept)
        return type(self)(self.user.take(chosen), self.rank.take(chosen), self.row.take(chosen))

    def top(self, k: int) -> Self:
        end = self.rank.searchsorted(k + 1)
        return type(self)(self.user[:end], self.rank[:end], self.row[:end])


class View:
    """One view of one part and its targets: who counts, and what there is to find for them."""

    def __init__(self, judgments: Judgments, targets: Targets, trained: Mask, rule: str) -> None:
        self.judgments, self.targets = judgments, targets
        self.ratings = judgments.data.ratings
        self.is_weighted = judgments.weights is not None
        self.counted = np.ones(len(trained), bool) if rule == "with-test+new" else trained
        if judgments.users is not None:
            self.counted = self.counted & judgments.users
        # Weights make judgments stand for all pairs, which choosing users by them would undo.
        if rule != "all" and not self.is_weighted:
            self.counted = self.counted & (self.relevant_targets > 0)
        self.size = self.counted.astype(float)
        self._ideal_dcg: dict[int, Floats] = {}

    def by_user(self, user: Codes, amounts: Floats | None = None) -> Floats:
        return np.bincount(user, amounts, len(self.size)).astype(float, copy=False)

    @cached_property
    def relevant_rows(self) -> Codes:
        rows, pairs = self.judgments.relevant
        if self.targets.items is not None:
            rows = rows.compress(self.targets.items.take(pairs.item))
        return rows

    @cached_property
    def relevant(self) -> CodedPairs:
        if self.targets.items is None:
            return self.judgments.relevant[1]
        return CodedPairs.of(self.ratings, self.relevant_rows)

    @cached_property
    def relevant_targets(self) -> Codes:
        """By user: how many there are to find."""
        return np.bincount(self.relevant.user, minlength=len(self.counted))

    @cached_property
    def liked_targets(self) -> Floats:
        """By user: the weighted estimate of how many targets they like, judged or not."""
        assert self.judgments.weights is not None
        liked = self.by_user(self.relevant.user, self.judgments.weights[self.relevant_rows])
        return np.where(self.counted, liked, 0)

    def gains(self, rows: Codes) -> Floats:
        """2^(rating - threshold + 1) - 1 for relevant rows, scaled for each user to below 1.

        The scale cancels in nDCG, and keeps a rating such as a play count from overflowing.
        """
        best = self._best_ratings.take(self.ratings.user.take(rows))
        rating = self.ratings.rating.take(rows)
        gains: Floats = np.exp2(rating - best) - np.exp2(self.ratings.threshold - 1 - best)
        return gains

    def ideal_dcg(self, k: int) -> Floats:
        """By user: the discounted gain of their k best relevant targets."""
        if k not in self._ideal_dcg:
            user = self.relevant.user
            # Users are in order and gains below 1, so one key sorts each user's best first.
            gains = user - np.sort(user - self.gains(self.relevant_rows))
            place = places(user)
            discounts = np.append(1 / np.log2(np.arange(k) + 2), 0)
            self._ideal_dcg[k] = self.by_user(user, gains * discounts.take(place, mode="clip"))
        return self._ideal_dcg[k]

    @cached_property
    def _best_ratings(self) -> Floats:
        starts, best = run_starts(self.relevant.user), np.zeros(len(self.size))
        ratings = self.ratings.rating.take(self.relevant_rows)
        best[self.relevant.user[starts]] = np.maximum.reduceat(ratings, starts)
        return best


@dataclass(frozen=True)
class TopK:
    """The first k recommendations of one system, in one view."""

    k: int
    view: View
    users: Codes  # whose lists these are. Anyone else who counts can have no hit
    lists: Lists
    judged: Slots  # of the users who count
    hits: Slots  # the relevant ones among them

    def cut(self, k: int) -> Self:
        if k == self.k:
            return self
        lists = self.lists[:, :k]
        return type(self)(k, self.view, self.users, lists, self.judged.top(k), self.hits.top(k))

    @property
    def dislikes(self) -> Slots:
        return self.judged.where(~self.view.judgments.data.relevant.take(self.judged.row))

    @cached_property
    def hit_numbers(self) -> Codes:
        """For each hit: 1 if it is its user's first, 2 if the second, and so on."""
        by_user = np.argsort(self.hits.user, kind="stable")
        numbers = np.empty(len(by_user), int)
        numbers[by_user] = places(self.hits.user[by_user]) + 1
        return numbers

    def weights(self, slots: Slots) -> Floats:
        assert self.view.judgments.weights is not None
        return self.view.judgments.weights.take(slots.row)


@dataclass(frozen=True)
class Recommended:
    """Each system's lists for the same users. Views of the same pairs share one look-up."""

    users: Codes
    lists: Mapping[str, Lists]
    _slots: dict[tuple[str, PairIndex], Slots] = field(default_factory=dict)

    def against(self, view: View, system: str) -> TopK:
        lists, data = self.lists[system], view.judgments.data
        if (system, data.index) not in self._slots:
            self._slots[system, data.index] = Slots.find(self.users, lists, data.index)
        slots = self._slots[system, data.index]
        judged = slots.where(view.judgments.rows.take(slots.row) & view.counted.take(slots.user))
        hits = judged.where(data.relevant.take(judged.row))
        return TopK(lists.shape[1], view, self.users, lists, judged, hits)

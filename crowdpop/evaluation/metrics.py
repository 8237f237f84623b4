"""Precision, recall and nDCG, as sums per user that add up over folds and repeats."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask, places
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.options import listed
from crowdpop.evaluation.splits import Judgments

DEFAULT_METRICS = ("P@1", "P@10", "nDCG@10")
LONGEST = 1000


class Metric(NamedTuple):
    kind: str
    k: int

    @classmethod
    def parse(cls, name: str) -> Self:
        kinds = {kind.lower(): kind for kind in ("P", "Recall", "nDCG")}
        match = re.fullmatch(r"(\w+)@(\d{1,4})", name.strip().lower())
        if not match or match[1] not in kinds or not 1 <= int(match[2]) <= LONGEST:
            raise CrowdpopError(
                f"Unknown metric {name!r}: use P@k, Recall@k or nDCG@k, with k from 1 to {LONGEST}."
            )
        return cls(kinds[match[1]], int(match[2]))

    def __str__(self) -> str:
        return f"{self.kind}@{self.k}"


def parse_metrics(names: str | Iterable[str]) -> list[Metric]:
    return list(dict.fromkeys(Metric.parse(str(name)) for name in listed(names) or [""]))


class Found(NamedTuple):
    """The recommendations that have a row in some table."""

    user: Codes
    place: Codes  # in the user's list, from 0
    row: Codes
    filled: Codes  # by user: the length of the list

    @classmethod
    def of(cls, lists: Lists, judgments: Judgments) -> Self:
        in_use = lists.T != NONE
        rows = judgments.table.index.find(np.arange(len(lists)), lists.T)
        slots = np.flatnonzero(in_use & (rows != NONE))
        place, user = np.divmod(slots, len(lists))
        return cls(user, place, rows.take(slots), in_use.sum(axis=0, dtype=np.int16))


class WeightedSums(NamedTuple):
    """What the weighted estimate of P@k needs, by user."""

    lists: Floats
    hits: Floats  # Σ w·hit
    weights: Floats  # Σ w, over the judged recommendations
    judged: Floats  # their number / k
    filled: Floats  # the length of the list / k


class Scorer:
    """Scores any system's lists in one view of one split.

    Each metric gets an array of quantities × users. The first quantity is 1 if the user counts.
    In a view without weights the second is the user's score:

    - P@k = hits / k, however short the list.
    - Recall@k = hits / relevant targets.
    - nDCG@k has gain 2^(rating - threshold + 1) - 1 and discount 1 / log2(rank + 1).

    A user with no relevant target, or no list, scores 0. A view with weights gives P@k only, as
    `WeightedSums`.
    """

    def __init__(
        self, judgments: Judgments, metrics: Sequence[Metric], users: Mask, items: Mask | None
    ) -> None:
        self.judgments = judgments
        self.users = users if judgments.users is None else users & judgments.users
        weighted = judgments.weights is not None
        self.metrics = [metric for metric in metrics if metric.kind == "P" or not weighted]
        self.perfect: dict[Metric, Floats] = {}
        if relative := [metric for metric in self.metrics if metric.kind != "P"]:
            user, place, rating = self._ideal_lists(items)
            self.top = np.zeros(len(users), np.float32)
            self.top[user[place == 0]] = rating[place == 0]
            for metric in relative:
                ideal = np.flatnonzero(place < metric.k) if metric.kind == "nDCG" else slice(None)
                total = self._worth(metric, user[ideal], place[ideal], rating[ideal])
                self.perfect[metric] = np.where(total > 0, total, 1)

    def __call__(self, found: Found) -> dict[Metric, Floats]:
        judged = self.judgments.rows.take(found.row) & self.users.take(found.user)
        hit = judged & self.judgments.table.relevant.take(found.row)
        if self.judgments.weights is None:
            hits = np.flatnonzero(hit)
            rating = self.judgments.table.ratings.rating[found.row[hits]]
            entries = found.user[hits], found.place[hits], rating
            return {metric: self._plain(metric, *entries) for metric in self.metrics}
        weights = self.judgments.weights[found.row] * judged
        return {m: self._weighted(m.k, found, weights, hit) for m in self.metrics}

    def _plain(self, metric: Metric, user: Codes, place: Codes, rating: Floats) -> Floats:
        """From the hits."""
        early = place < metric.k
        worth = self._worth(metric, user[early], place[early], rating[early])
        return np.array([self.users, worth / self.perfect.get(metric, metric.k)])

    def _weighted(self, k: int, found: Found, weights: Floats, hit: Mask) -> Floats:
        weights = weights * (found.place < k)
        sums = WeightedSums(
            lists=self.users.astype(float),
            hits=self._by_user(found.user, weights * hit),
            weights=self._by_user(found.user, weights),
            judged=self._by_user(found.user, weights > 0) / k,
            filled=np.minimum(found.filled, k) * self.users / k,
        )
        return np.array(sums)

    def _worth(self, metric: Metric, user: Codes, place: Codes, rating: Floats) -> Floats:
        """Each user's DCG, or number of hits."""
        if metric.kind != "nDCG":
            return self._by_user(user, None)
        # Gains are relative to the user's best, so that a rating such as a play count cannot
        # overflow. The factor cancels in nDCG.
        top = self.top[user].astype(float)
        gain = np.exp2(rating - top) - np.exp2(self.judgments.table.ratings.threshold - 1 - top)
        return self._by_user(user, gain / np.log2(place + 2))

    def _by_user(self, user: Codes, values: Floats | Mask | None) -> Floats:
        return np.bincount(user, values, len(self.users)).astype(float, copy=False)

    def _ideal_lists(self, items: Mask | None) -> tuple[Codes, Codes, Floats]:
        """The relevant targets, best first for each user: their users, places and ratings."""
        table = self.judgments.table
        rows = np.flatnonzero(self.judgments.rows & table.relevant)
        if items is not None:
            rows = rows[items[table.ratings.item[rows]]]
        # One integer sorts many times faster than two keys. With the lower 31 bits of negative
        # floats flipped, floats sort as their bits do.
        bits = _flip_negative(table.ratings.rating[rows].view(np.int32))
        keys = np.sort((table.ratings.user[rows].astype(np.int64) << 32) - bits)
        user = (keys + 2**31) >> 32
        return user, places(user), _flip_negative((-keys).astype(np.int32)).view(np.float32)


def _flip_negative(bits: Codes) -> Codes:
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)

"""The metrics: one function each, declared in `METRIC_KINDS`.

A user who counts but has no list, or nothing to find, scores 0.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Codes, Floats
from crowdpop.evaluation.lists import UserLists
from crowdpop.evaluation.matching import Slots, TopK
from crowdpop.evaluation.options import as_list
from crowdpop.evaluation.sums import ExactSums, MeanSums, Sums, WeightedSums

DEFAULT_METRICS = ("P@1", "P@10", "nDCG@10")
LONGEST_LIST = 1000


def precision_at_k(top: TopK) -> MeanSums:
    """Hits / k, however short the list."""
    return _sum_over_hits(top, 1 / top.k)


def anti_precision(top: TopK) -> MeanSums:
    """Recommendations that were rated below the threshold / k."""
    return MeanSums(top.total(top.dislikes, 1 / top.k), top.view.size)


def recall_at_k(top: TopK) -> MeanSums:
    """Hits / relevant targets."""
    return _sum_over_hits(top, 1 / top.view.relevant_targets[top.hits.user])


def ndcg(top: TopK) -> MeanSums:
    """The hits' discounted gain, over that of the user's k best relevant targets.

    A gain is 2^(rating - threshold + 1) - 1. Each user's are scaled to below 1, which cancels
    here, and keeps a rating such as a play count from overflowing.
    """
    ratings, hits = top.view.ratings, top.hits
    rows, pairs = top.view.relevant
    users, ideal_rows = UserLists.of_pairs(pairs.user, rows, top.k)
    best = np.full(ratings.n_users, ratings.threshold)
    best[users] = ratings.rating.take(ideal_rows[:, 0])

    def gains(rows: Codes, best: Floats) -> Floats:
        scaled: Floats = np.exp2(ratings.rating.take(rows) - best)
        scaled -= np.exp2(ratings.threshold - 1 - best)
        return scaled

    discounts = 1 / np.log2(np.arange(top.k) + 2)
    ideal = np.zeros(ratings.n_users)
    ideal[users] = np.where(ideal_rows == NONE, 0, gains(ideal_rows, best[users, None])) @ discounts
    gained = gains(hits.row, best.take(hits.user)) * discounts.take(hits.rank - 1)
    return _sum_over_hits(top, gained / ideal.take(hits.user))


def hit_rate(top: TopK) -> MeanSums:
    """1 if the list has a hit."""
    return _sum_over_hits(top, (top.hit_numbers == 1).astype(float))


def reciprocal_rank(top: TopK) -> MeanSums:
    """1 / the rank of the first hit."""
    return _sum_over_hits(top, (top.hit_numbers == 1) / top.hits.rank)


def average_precision(top: TopK) -> MeanSums:
    """Σ over hits of the precision at their rank, over all relevant targets, even if beyond k."""
    precisions = top.hit_numbers / top.hits.rank
    return _sum_over_hits(top, precisions / top.view.relevant_targets[top.hits.user])


def average_popularity(top: TopK) -> MeanSums:
    """The mean number of training ratings of a list's items. A user with no list is left out."""
    votes = top.view.targets.training.votes
    totals = top.over_slots(lambda lists: (lists >= 0) * votes.take(lists, mode="clip"))
    lengths = top.over_slots(lambda lists: lists != NONE)
    return MeanSums(totals / np.maximum(lengths, 1), np.minimum(lengths, 1))


def coverage(top: TopK) -> ExactSums:
    """The share of all the items in the data that some user who counts is recommended."""
    shares = []
    for users, lists in top.by_system:
        items = lists[top.view.counted[users]]
        times_listed = np.bincount(items[items >= 0], minlength=top.view.ratings.n_items)
        shares.append([np.mean(times_listed > 0)])
    return ExactSums(np.array(shares), np.ones(1))


def true_precision(top: TopK) -> WeightedSums:
    """The weighted share of likes among the judged recommendations × the share of slots filled."""
    return _weighted(top, top.hits, top.k * top.view.size)


def true_anti_precision(top: TopK) -> WeightedSums:
    """Likewise for dislikes."""
    return _weighted(top, top.dislikes, top.k * top.view.size)


def true_recall(top: TopK) -> WeightedSums:
    """Liked recommendations / liked targets, of all users together, as the poster defines it.

    A mean of each user's own ratio has no sound estimate, since few of their likes are judged.
    """
    return _weighted(top, top.hits, top.view.liked_targets)


def _sum_over_hits(top: TopK, amounts: Floats | float) -> MeanSums:
    return MeanSums(top.total(top.hits, amounts), top.view.size)


def _weighted(top: TopK, found: Slots, size: Floats) -> WeightedSums:
    return WeightedSums(
        hits=top.total(found, top.weights(found)),
        weights=top.total(top.judged, top.weights(top.judged)),
        judged=top.total(top.judged),
        filled=top.over_slots(lambda lists: lists >= 0),
        size=size,
    )


@dataclass(frozen=True)
class MetricKind:
    """A metric without its cut-off."""

    name: str
    score: Callable[[TopK], Sums]  # in a view without weights
    true: Callable[[TopK], Sums] | None = None  # in a view with them, if it has a sound estimate
    better: int = 1  # 1: higher is better; -1: lower is; 0: neither
    counts_hits: bool = True  # it is 0 for a user with nothing relevant to find
    needs_judgments: bool = True  # if not, it describes the lists alone
    is_share: bool = True  # it lies between 0 and 1


METRIC_KINDS = (
    MetricKind("P", precision_at_k, true_precision),
    MetricKind("Recall", recall_at_k, true_recall),
    MetricKind("nDCG", ndcg),
    MetricKind("HR", hit_rate),
    MetricKind("MRR", reciprocal_rank),
    MetricKind("MAP", average_precision),
    MetricKind("anti-precision", anti_precision, true_anti_precision, better=-1, counts_hits=False),
    MetricKind("coverage", coverage, better=0, counts_hits=False, needs_judgments=False),
    MetricKind(
        "ARP",
        average_popularity,
        better=0,
        counts_hits=False,
        needs_judgments=False,
        is_share=False,
    ),
)


class Metric(NamedTuple):
    kind: MetricKind
    k: int

    @classmethod
    def parse(cls, name: str) -> Self:
        short = re.sub("^precision@", "p@", name.strip().lower())
        match = re.fullmatch(r"(.+)@(\d{1,4})", short)
        for kind in METRIC_KINDS:
            if match and match[1] == kind.name.lower() and 1 <= int(match[2]) <= LONGEST_LIST:
                return cls(kind, int(match[2]))
        choices = ", ".join(f"{kind.name}@k" for kind in METRIC_KINDS)
        raise CrowdpopError(
            f"Unknown metric {name!r}: use {choices}, with k from 1 to {LONGEST_LIST}."
        )

    def __str__(self) -> str:
        return f"{self.kind.name}@{self.k}"


def parse_metrics(names: str | Iterable[str]) -> list[Metric]:
    """The metrics, each once."""
    return list(dict.fromkeys(Metric.parse(str(name)) for name in as_list(names) or [""]))

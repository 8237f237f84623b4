"""The metrics: one function each, declared in `METRIC_KINDS`.

A user who counts but has no list, or nothing to find, scores 0.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Floats
from crowdpop.evaluation.matching import Slots, TopK
from crowdpop.evaluation.options import as_list
from crowdpop.evaluation.sums import ExactSums, MeanSums, Sums, WeightedSums

DEFAULT_METRICS = ("P@1", "P@10", "nDCG@10")
LONGEST_LIST = 1000


def precision_at_k(top: TopK) -> MeanSums:
    """Hits / k, however short the list."""
    return MeanSums(top.view.by_user(top.hits.user) / top.k, top.view.size)


def anti_precision(top: TopK) -> MeanSums:
    """Recommendations that were rated below the threshold / k."""
    return MeanSums(top.view.by_user(top.dislikes.user) / top.k, top.view.size)


def recall_at_k(top: TopK) -> MeanSums:
    """Hits / relevant targets."""
    return _sum_over_hits(top, 1 / top.view.relevant_targets[top.hits.user])


def ndcg(top: TopK) -> MeanSums:
    """The hits' discounted gain, over that of the user's k best relevant targets."""
    hits, view = top.hits, top.view
    gains = view.gains(hits.row) / np.log2(hits.rank + 1)
    return _sum_over_hits(top, gains / view.ideal_dcg(top.k).take(hits.user))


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
    totals = np.where(top.lists >= 0, votes.take(top.lists, mode="clip"), 0).sum(axis=1)
    lengths = np.count_nonzero(top.lists != NONE, axis=1)
    size = top.view.by_user(top.users[lengths > 0]) * top.view.size
    return MeanSums(top.view.by_user(top.users, totals / np.maximum(lengths, 1)) * size, size)


def coverage(top: TopK) -> ExactSums:
    """The share of all the items in the data that some user who counts is recommended."""
    items = top.lists[top.view.counted[top.users]]
    times_listed = np.bincount(items[items >= 0], minlength=top.view.ratings.n_items)
    return ExactSums(np.array([np.mean(times_listed > 0)]), np.ones(1))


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


def _sum_over_hits(top: TopK, amounts: Floats) -> MeanSums:
    return MeanSums(top.view.by_user(top.hits.user, amounts), top.view.size)


def _weighted(top: TopK, found: Slots, size: Floats) -> WeightedSums:
    view = top.view
    return WeightedSums(
        hits=view.by_user(found.user, top.weights(found)),
        weights=view.by_user(top.judged.user, top.weights(top.judged)),
        judged=view.by_user(top.judged.user),
        filled=view.by_user(top.users, (top.lists >= 0).sum(axis=1)) * view.size,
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
        match = re.fullmatch(r"(.+)@(\d{1,4})", name.strip().lower())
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

"""The rows of an experiment's result, and how a tally turns into them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from math import inf
from typing import Any, Self

from crowdpop.evaluation.inference import LEAST_JUDGED_USERS, LEVEL, Mean, holm
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.sums import Cell, ExactSums, Sums, Tally, WeightedSums, each, stacked


@dataclass(frozen=True, kw_only=True)
class Row:
    scenario: str | None = None
    protocol: str | None = None
    data: str | None = None  # in the null test: "original" or "shuffled"
    metric: str
    view: str

    def to_dict(self) -> dict[str, Any]:
        """Without the fields that do not apply. A value that cannot be given stays, as None."""
        always = ("value", "low", "high")
        return {k: v for k, v in asdict(self).items() if v is not None or k in always}


@dataclass(frozen=True, kw_only=True)
class Estimate(Row):
    """A metric and its 95% interval. No value means that the data cannot give one: see `note`."""

    system: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    judged_share: float | None = None  # true view: of the recommendations, those with a judgment
    repeat_error: float | None = None  # the standard error that another seed would show
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison(Row):
    """First minus second, with the 95% interval of that difference on its own.

    `p_value` is corrected for all the pairs of systems in the same scenario, metric and view.
    """

    first: str
    second: str
    difference: float
    low: float
    high: float
    p_value: float
    significant: bool

    def flipped(self) -> Self:
        swapped = replace(self, first=self.second, second=self.first)
        return replace(swapped, difference=-self.difference, low=-self.high, high=-self.low)


@dataclass(frozen=True)
class Fault:
    """Entries of one kind that a user's system returned and that could not be recommended."""

    system: str
    kind: str
    count: int  # over all its runs


def faults_of(counts: Mapping[tuple[str, str], int]) -> tuple[Fault, ...]:
    return tuple(Fault(*key, count) for key, count in sorted(counts.items()))


def summarise(
    repeats: Sequence[Tally], *, redrawn: bool = False, **labels: Any
) -> tuple[list[Estimate], list[Comparison]]:
    """Pool the repeats, with users as the unit. `labels` name the scenario or protocol.

    `redrawn` says that each repeat drew a discovery of its own, not only new folds.
    """
    estimates = []
    families: dict[tuple[str, str], dict[str, Mean]] = {}
    for cell in repeats[0].sums:
        sums = stacked([repeat.sums[cell] for repeat in repeats])
        if isinstance(sums, ExactSums):
            value = float(sums.total.sum() / sums.parts.sum())
            estimates.append(Estimate(**cell._asdict(), **labels, value=value))
            continue
        if redrawn:
            mean = Mean.of(sums)
        elif cell.view == "true" and cell.system != "random" and cell.view in repeats[0].reused:
            mean = Mean.of(sums).refolded(repeats[0].parts)
        else:
            mean = Mean.of(each(lambda a: a.sum(axis=0), sums))
        estimate = estimate_of(cell, mean, sums, LEAST_JUDGED_USERS, **labels)
        if estimate.value is not None:
            families.setdefault((cell.metric, cell.view), {})[cell.system] = mean
            if len(repeats) > 1:
                estimate = replace(
                    estimate, repeat_error=Mean.of(each(lambda a: a.sum(axis=1), sums)).error
                )
        estimates.append(estimate)
    comparisons = []
    for (metric, view), means in families.items():
        gaps = {(a, b, metric): means[a].minus(means[b]) for a, b in combinations(means, 2)}
        comparisons += compare(gaps, LEVEL, view=view, **labels)
    return estimates, comparisons


def estimate_of(cell: Cell, mean: Mean, sums: Sums, least_judged: int, **labels: Any) -> Estimate:
    """A weighted estimate gets a number only from `least_judged` effective units up."""
    estimate = Estimate(**cell._asdict(), **labels)
    if isinstance(sums, WeightedSums):
        estimate = replace(
            estimate, judged_share=float(sums.judged.sum() / (sums.filled.sum() or 1))
        )
        if mean.units < least_judged:
            return replace(estimate, note="too few judged recommendations to estimate from")
    low, high = mean.interval()
    if not Metric.parse(cell.metric).kind.is_share:
        low, high = max(mean.value - mean.margin(), 0.0), mean.value + mean.margin()
    return replace(estimate, value=mean.value, low=low, high=high)


def compare(
    gaps: Mapping[tuple[str, str, str], Mean], level: float, **labels: Any
) -> list[Comparison]:
    """Paired tests on one family of differences, given by (first, second, metric)."""
    p_values = holm([gap.p_value() for gap in gaps.values()])
    return [
        Comparison(
            first=first,
            second=second,
            metric=metric,
            difference=gap.value,
            low=max(gap.value - gap.margin(), -_widest(metric)),
            high=min(gap.value + gap.margin(), _widest(metric)),
            p_value=p,
            significant=p < level,
            **labels,
        )
        for ((first, second, metric), gap), p in zip(gaps.items(), p_values, strict=True)
    ]


def _widest(metric: str) -> float:
    return 1.0 if Metric.parse(metric).kind.is_share else inf

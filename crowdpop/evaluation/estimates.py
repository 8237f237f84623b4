"""The rows of an experiment's result, and how a tally turns into them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, combinations
from math import inf
from typing import Any, Self, TypeAlias

from crowdpop.evaluation.inference import (
    LEAST_JUDGED_USERS,
    LEVEL,
    Mean,
    Student,
    gap_in_shares,
    holm,
)
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.sums import Cell, ExactSums, Sums, Tally, WeightedSums, by_repeat, pooled
from crowdpop.evaluation.systems import SKYLINES

Contest: TypeAlias = tuple[str, str, str]  # first system, second system, metric

TOO_FEW_JUDGED = "too few judged recommendations to estimate from"


@dataclass(frozen=True, kw_only=True)
class ResultRow:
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
class Estimate(ResultRow):
    """A metric and its 95% interval. No value means that the data cannot give one: see `note`."""

    system: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    judged_share: float | None = None  # true view: of the recommendations, those with a judgment
    repeat_error: float | None = None  # the standard error that another seed would show
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class SystemComparison(ResultRow):
    """First minus second, with the 95% interval of that difference on its own.

    `p_value` is corrected for all the pairs of systems and all the metrics in the same view.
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
    repeats: Sequence[Tally], *, redrawn: bool = False, discovered: float = 1.0, **labels: Any
) -> tuple[list[Estimate], list[SystemComparison]]:
    """Pool the repeats, with users as the unit. `labels` name the scenario or protocol.

    `redrawn` says that each repeat drew a discovery of its own, not only new folds, and
    `discovered` what share of the likes such a draw lets into the folds.
    """
    estimates, means = [], {}
    protocol = labels.get("protocol")
    views = [pooled(repeats, protocol, view) for view in repeats[0].views(protocol)]
    for cell, sums, judgments in chain.from_iterable(views):
        if isinstance(sums, ExactSums):
            value = float(sums.total.sum() / sums.parts.sum())
            estimates.append(Estimate(**cell._asdict(), **labels, value=value))
            continue
        mean = replace(Mean.of(sums, judgments), redrawn=redrawn)
        if (protocol, cell.view) in repeats[0].reused and cell.system != "random":
            share = discovered * (1 - 1 / repeats[0].parts)
            if cell.view == "observed":  # its test is drawn too, which moves no list
                share *= discovered
            mean = mean.cross_validated(share)
        estimate = estimate_of(cell, mean, sums, LEAST_JUDGED_USERS, **labels)
        if estimate.value is not None and cell.view != "shuffled":
            means[cell] = mean
        if estimate.value is not None and len(repeats) > 1:
            estimate = replace(estimate, repeat_error=Mean.of(by_repeat(sums)).error)
        estimates.append(estimate)
    return estimates, _paired_tests(means, **labels)


def estimate_of(cell: Cell, mean: Mean, sums: Sums, least_judged: int, **labels: Any) -> Estimate:
    """A weighted estimate gets a number only from `least_judged` effective units up."""
    estimate = Estimate(**cell._asdict(), **labels)
    if isinstance(sums, WeightedSums):
        judged_share = float(sums.judged.sum() / (sums.filled.sum() or 1))
        estimate = replace(estimate, judged_share=judged_share)
        if mean.units < least_judged:
            return replace(estimate, note=TOO_FEW_JUDGED)
    if mean.units == 0:
        return replace(estimate, note="no user could be scored")
    estimate = replace(estimate, value=mean.value)
    if _is_share(cell.metric):
        low, high = mean.share_interval()
        return replace(estimate, low=low, high=high)
    margin = mean.student().margin()
    if margin == inf:
        return estimate
    return replace(estimate, low=max(mean.value - margin, 0.0), high=mean.value + margin)


def _paired_tests(means: Mapping[Cell, Mean], **labels: Any) -> list[SystemComparison]:
    """A view's tests are one family. Those of skylines, which never win, are another."""
    families: dict[tuple[str, bool], dict[Contest, Student]] = {}
    for first, second in combinations(means, 2):
        if (first.metric, first.view) != (second.metric, second.view):
            continue
        if _is_share(first.metric):
            gap = gap_in_shares(means[first], means[second])
        else:
            gap = means[first].minus(means[second]).student()
            if gap.margin() == inf:
                continue
        has_skyline = first.system in SKYLINES or second.system in SKYLINES
        family = families.setdefault((first.view, has_skyline), {})
        family[first.system, second.system, first.metric] = gap
    comparisons = []
    for (view, _), gaps in families.items():
        comparisons += compare(gaps, LEVEL, view=view, **labels)
    return comparisons


def compare(gaps: Mapping[Contest, Student], level: float, **labels: Any) -> list[SystemComparison]:
    """The tests of one family of differences, corrected together."""
    p_values = holm([gap.p_value() for gap in gaps.values()])
    comparisons = []
    for (first, second, metric), p_value in zip(gaps, p_values, strict=True):
        gap = gaps[first, second, metric]
        widest = 1.0 if _is_share(metric) else inf
        comparison = SystemComparison(
            first=first,
            second=second,
            metric=metric,
            difference=gap.value,
            low=max(gap.value - gap.margin(), -widest),
            high=min(gap.value + gap.margin(), widest),
            p_value=p_value,
            significant=p_value < level,
            **labels,
        )
        comparisons.append(comparison)
    return comparisons


def _is_share(metric: str) -> bool:
    return Metric.parse(metric).kind.is_share

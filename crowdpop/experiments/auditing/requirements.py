"""Conditions that an audit must meet, such as `candidate > production on true P@10`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.estimates import SystemComparison
from crowdpop.evaluation.metrics import Metric

FORM = re.compile(r"(.+?)\s*([<>])\s*([^=\s].*?)\s+on\s+(\S+)\s+(\S+)")
REQUIRABLE_VIEWS = ("true", "observed")


class Evidence(StrEnum):
    """What the data says of "the first is above the second", from least to most favourable."""

    WORSE = "worse"  # the opposite is shown
    UNPROVEN = "unproven"
    MET = "met"

    @classmethod
    def of(cls, gap: SystemComparison | None) -> "Evidence":
        if gap is None or not gap.significant:
            return cls.UNPROVEN
        return cls.MET if gap.difference > 0 else cls.WORSE

    def __repr__(self) -> str:
        return repr(self.value)


class Ruling(NamedTuple):
    """How one requirement came out."""

    requirement: "Requirement"
    evidence: Evidence
    gap: SystemComparison | None  # the system that must be higher, minus the other
    winner: str | None  # the better of the two, if the gap is significant


@dataclass(frozen=True)
class Requirement:
    text: str
    higher: str
    lower: str
    view: str
    metric: str

    @classmethod
    def parse(cls, text: str, systems: Sequence[str]) -> Self:
        match = FORM.fullmatch(text.strip())
        if not match:
            raise CrowdpopError(
                f"Cannot read the requirement {text!r}. Write it with > or <, in quotes, as in "
                "'candidate > production on true P@10'."
            )
        first, sign, second, view, name = match.groups()
        metric = Metric.parse(name)
        problem = _problem(first, second, view, metric, systems)
        if problem:
            raise CrowdpopError(f"The requirement {text!r} {problem}.")
        if sign == "<":
            first, second = second, first
        return cls(text.strip(), first, second, view, str(metric))

    def outcome(self, gap: SystemComparison | None, doubted: Sequence[str]) -> Ruling:
        """An offline win of a `doubted` system, which may have seen the test, decides nothing."""
        evidence, winner = Evidence.of(gap), None
        if gap and gap.significant:
            is_first = gap.difference * Metric.parse(self.metric).kind.better > 0
            winner = gap.first if is_first else gap.second
        if self.view == "observed" and winner in doubted:
            evidence = Evidence.UNPROVEN
        return Ruling(self, evidence, gap, winner)


def _problem(first: str, second: str, view: str, metric: Metric, systems: Sequence[str]) -> str:
    for system in (first, second):
        if system not in systems:
            return f"names the unknown system {system!r}. This audit has {', '.join(systems)}"
    if first == second:
        return "compares a system with itself"
    if view not in REQUIRABLE_VIEWS:
        return f"names the unknown view {view!r}. Use {' or '.join(REQUIRABLE_VIEWS)}"
    if not metric.kind.needs_judgments:
        return f"cannot be decided: {metric} describes the lists, and says nothing of their quality"
    if view == "true" and not metric.kind.true:
        return f"cannot be decided: there is no sound estimate of true {metric}. Use P@k"
    return ""

"""What is kept of scored lists: sums that add up over trials, parts and repeats.

A metric gives each sum as an array of systems × users, or by user alone if it is the same for all
systems. `pooled` turns those of several repeats into arrays of repeats × users, for each system.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, Mask, effective_size, joined
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.parts import Part
from crowdpop.evaluation.systems import SKYLINES


class MeanSums(NamedTuple):
    """The metric is Σ amount / Σ size."""

    amount: Floats
    size: Floats  # the number of the user's lists that count


class WeightedSums(NamedTuple):
    """The estimate is (Σ hits / Σ weights) × (Σ filled / Σ size)."""

    hits: Floats  # Σ w·hit
    weights: Floats  # Σ w, over the judged recommendations
    judged: Floats  # their number
    filled: Floats  # the number of recommendations
    size: Floats  # what the metric divides by: k for precision, the liked targets for recall


class ExactSums(NamedTuple):
    """For a metric of all the lists together, which is no mean over users: Σ total / Σ parts."""

    total: Floats
    parts: Floats


Sums: TypeAlias = MeanSums | WeightedSums | ExactSums
SameSums = TypeVar("SameSums", bound=Sums)


def by_repeat(sums: SameSums) -> SameSums:
    """Pooled sums, added up over the users."""
    return type(sums)(*[np.sum(by_user, axis=1) for by_user in sums])


class MetricInView(NamedTuple):
    protocol: str | None
    view: str
    metric: str


class Cell(NamedTuple):
    system: str
    metric: str
    view: str


class UsedJudgments(NamedTuple):
    """In a weighted view: the recommendations that have a judgment."""

    system: Codes
    row: Codes
    weight: Floats

    def worth(self, system: int) -> float:
        """The effective number of a system's distinct judgments, each with all its weight."""
        own = np.flatnonzero(self.system == system)
        return effective_size(np.bincount(self.row.take(own), self.weight.take(own)))


class PartLists(NamedTuple):
    """What each system recommended to every user in one trial of a part."""

    part: Part
    lists: Mapping[str, Lists]


@dataclass
class Tally:
    """All that some parts of an experiment gave."""

    systems: Sequence[str]
    sums: dict[MetricInView, Sums] = field(default_factory=dict)
    judgments: dict[MetricInView, list[UsedJudgments]] = field(default_factory=dict)
    # The protocols and views whose judgments train other parts.
    reused: set[tuple[str | None, str]] = field(default_factory=set)
    parts: int = 0
    trained: Mask = field(default_factory=lambda: np.zeros(1, bool))  # by user, in any part
    scored: dict[str, Mask] = field(default_factory=dict)  # by view and user, in any part
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)  # by system and kind
    lists: list[PartLists] = field(default_factory=list)

    def add(self, measure: MetricInView, sums: Sums) -> None:
        if measure in self.sums:
            sums = type(sums)(*map(np.add, self.sums[measure], sums))
        self.sums[measure] = sums

    def count(self, view: str, users: Mask) -> None:
        self.scored[view] = users | self.scored.get(view, False)

    def views(self, protocol: str | None) -> list[str]:
        names = [measure.view for measure in self.sums if measure.protocol == protocol]
        return list(dict.fromkeys(names))

    def include(self, other: Self) -> None:
        for measure, sums in other.sums.items():
            self.add(measure, sums)
        for measure, judgments in other.judgments.items():
            self.judgments.setdefault(measure, []).extend(judgments)
        for view, users in other.scored.items():
            self.count(view, users)
        self.reused |= other.reused
        self.parts += other.parts
        self.trained = self.trained | other.trained
        self.faults.update(other.faults)
        self.lists += other.lists


class Pooled(NamedTuple):
    cell: Cell
    sums: Sums
    judgments: float  # the effective number of distinct ones, in a weighted view


def pooled(repeats: Sequence[Tally], protocol: str | None, view: str) -> Iterator[Pooled]:
    """The sums of one view, by system and then by metric."""
    measures = [key for key in repeats[0].sums if (key.protocol, key.view) == (protocol, view)]
    used = {key: _used_in(repeats, key) for key in measures if key in repeats[0].judgments}
    for number, system in enumerate(repeats[0].systems):
        for measure in measures:
            judgments = inf
            if measure in used:
                if system in SKYLINES:
                    continue  # it chose its items by these very judgments, so they are no sample
                judgments = used[measure].worth(number)
            sums = _of_system([repeat.sums[measure] for repeat in repeats], number)
            yield Pooled(Cell(system, measure.metric, view), sums, judgments)


def _of_system(repeats: Sequence[Sums], system: int) -> Sums:
    stacked = []
    for arrays in zip(*repeats, strict=True):
        if arrays[0].ndim == 2:
            arrays = tuple(array[system] for array in arrays)
        stacked.append(np.stack(arrays))
    return type(repeats[0])(*stacked)


def _used_in(repeats: Sequence[Tally], measure: MetricInView) -> UsedJudgments:
    trials = []
    for repeat in repeats:
        trials += repeat.judgments[measure]
    return joined(trials)

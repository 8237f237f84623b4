"""What is kept of scored lists: sums that add up over parts and repeats."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.parts import Part


class MeanSums(NamedTuple):
    """By user. The metric is Σ amount / Σ size."""

    amount: Floats
    size: Floats  # the number of the user's lists that count


class WeightedSums(NamedTuple):
    """By user. The estimate is (Σ hits / Σ weights) × (Σ filled / Σ size)."""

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


def stacked(repeats: Sequence[SameSums]) -> SameSums:
    """The same sums, with each as an array of repeats × users."""
    return type(repeats[0])(*map(np.stack, zip(*repeats, strict=True)))


def each(function: Callable[[Floats], Floats], sums: SameSums) -> SameSums:
    """The same sums, with the function applied to every array."""
    return type(sums)(*map(function, sums))


class Cell(NamedTuple):
    system: str
    metric: str
    view: str


class PartLists(NamedTuple):
    """What each system recommended to every user in one part."""

    part: Part
    lists: Mapping[str, Lists]


@dataclass
class Tally:
    """All that some parts of an experiment gave."""

    sums: dict[Cell, Sums] = field(default_factory=dict)
    # In weighted views: the rows and weights of the judged recommendations, for each part.
    judgments: dict[Cell, list[tuple[Codes, Floats]]] = field(default_factory=dict)
    reused: set[str] = field(default_factory=set)  # the views whose judgments train other parts
    parts: int = 0
    trained: Mask = field(default_factory=lambda: np.zeros(1, bool))  # by user, in any part
    scored: dict[str, Mask] = field(default_factory=dict)  # by view and user, in any part
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)  # by system and kind
    lists: list[PartLists] = field(default_factory=list)

    def add(self, cell: Cell, sums: Sums) -> None:
        if cell in self.sums:
            sums = type(sums)(*map(np.add, self.sums[cell], sums))
        self.sums[cell] = sums

    def count(self, view: str, users: Mask) -> None:
        self.scored[view] = users | self.scored.get(view, False)

    def include(self, other: Self) -> None:
        for cell, sums in other.sums.items():
            self.add(cell, sums)
        for cell, judgments in other.judgments.items():
            self.judgments.setdefault(cell, []).extend(judgments)
        for view, users in other.scored.items():
            self.count(view, users)
        self.reused |= other.reused
        self.parts += other.parts
        self.trained = self.trained | other.trained
        self.faults.update(other.faults)
        self.lists += other.lists

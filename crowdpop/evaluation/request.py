"""What the evaluation loop asks of every system in one part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, SeedPath, generator
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.pairs import CodedPairs
from crowdpop.evaluation.parts import Part

# A user's own system, from a training DataFrame to scores or ranked lists: see `calling`.
Recommender: TypeAlias = Callable[[Any], Any]


@dataclass(frozen=True)
class Request:
    """The lists that are wanted of a system: one array for each of the part's targets."""

    part: Part
    audiences: Sequence[Codes]  # for each of the targets, the users who need a list
    length: int
    seed: SeedPath
    is_last: bool = False  # of the parts in this repeat
    # For each of the targets, the only pairs that can score, if nothing else of a list counts.
    sought: Sequence[CodedPairs] | None = None

    @cached_property
    def tie_order(self) -> Codes:
        """One random order of the items, which breaks the ties of every system."""
        rng, votes = generator(*self.seed, "ties"), self.part.training.votes
        if not self.part.is_given:
            return rng.permutation(len(votes))
        # Items that only the test file has go in afterwards, so that it moves no other tie.
        order = rng.permutation(np.flatnonzero(votes))
        new_items = rng.permutation(np.flatnonzero(votes == 0))
        return np.insert(order, rng.integers(len(order) + 1, size=len(new_items)), new_items)

    @cached_property
    def tiebreak(self) -> Codes:
        """By item: its place in that order."""
        place = np.empty_like(self.tie_order)
        place[self.tie_order] = np.arange(len(place))
        return place

    def follow(self, order: Codes, offsets: Floats | None = None) -> list[Lists]:
        lists = []
        for number, targets in enumerate(self.part.targets):
            sought = self.sought[number] if self.sought else None
            users = self.audiences[number]
            lists.append(targets.follow(order, users, self.length, offsets, sought))
        return lists

    @property
    def is_ordinary(self) -> bool:
        """Is every pair outside training a target?"""
        return all(targets.is_ordinary for targets in self.part.targets)

    def select(self, of_everyone: Sequence[Lists]) -> list[Lists]:
        return [lists[users] for lists, users in zip(of_everyone, self.audiences, strict=True)]

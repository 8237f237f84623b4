"""Lists held against the judgments of one view: all that a metric is computed from.

All systems are scored together, so a metric's sums are arrays of systems × users.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, Mask, joined, places, where
from crowdpop.evaluation.lists import Lists, UserLists
from crowdpop.evaluation.pairs import PairIndex
from crowdpop.evaluation.views import View


class Slots(NamedTuple):
    """Recommendations that have a row in some ratings. Those of one list are in order of rank."""

    system: Codes
    user: Codes
    rank: Codes  # from 1
    row: Codes

    @classmethod
    def find(cls, by_system: Sequence[UserLists], index: PairIndex) -> Self:
        found, items = [], []
        for system, (users, lists) in enumerate(by_system):
            positions, rows = index.matches(users, lists.T)
            place, line = np.divmod(positions, max(len(users), 1))
            found.append(cls(np.full(len(rows), system), users.take(line), place + 1, rows))
            items.append(lists[line, place])
        return where(joined(found), np.concatenate(items) >= 0)


@dataclass(frozen=True)
class TopK:
    """The first k recommendations of every system, in one view."""

    k: int
    view: View
    by_system: Sequence[UserLists]
    judged: Slots  # of the users who count

    @classmethod
    def of(cls, view: View, by_system: Sequence[UserLists], slots: Slots) -> Self:
        """Whole lists. `slots` are all their pairs that have a row in the view's ratings."""
        is_judged = view.judgments.rows.take(slots.row) & view.counted.take(slots.user)
        return cls(by_system[0].lists.shape[1], view, by_system, where(slots, is_judged))

    def cut(self, k: int) -> Self:
        if k == self.k:
            return self
        by_system = [UserLists(users, lists[:, :k]) for users, lists in self.by_system]
        judged = where(self.judged, self.judged.rank <= k)
        return replace(self, k=k, by_system=by_system, judged=judged)

    @cached_property
    def hits(self) -> Slots:
        return where(self.judged, self.view.judgments.data.relevant.take(self.judged.row))

    @property
    def dislikes(self) -> Slots:
        return where(self.judged, ~self.view.judgments.data.relevant.take(self.judged.row))

    @cached_property
    def hit_numbers(self) -> Codes:
        """For each hit: 1 if it is the first of its list, 2 if the second, and so on."""
        lists = self._list_numbers(self.hits)
        by_list = np.argsort(lists, kind="stable")
        numbers = np.empty(len(by_list), int)
        numbers[by_list] = places(lists[by_list]) + 1
        return numbers

    def weights(self, slots: Slots) -> Floats:
        assert self.view.judgments.weights is not None
        return self.view.judgments.weights.take(slots.row)

    def total(self, slots: Slots, amounts: Floats | float = 1.0) -> Floats:
        """Systems × users: the sum of the slots' amounts in each list."""
        totals = self._zeros()
        np.add.at(totals.reshape(-1), self._list_numbers(slots), amounts)
        return totals

    def over_slots(self, amounts: Callable[[Lists], Codes | Mask]) -> Floats:
        """Systems × users: the sum of an amount for each slot, in the lists that count."""
        totals = self._zeros()
        for system, (users, lists) in enumerate(self.by_system):
            totals[system, users] = amounts(lists).sum(axis=1)
        totals *= self.view.size
        return totals

    def _zeros(self) -> Floats:
        return np.zeros((len(self.by_system), len(self.view.size)))

    def _list_numbers(self, slots: Slots) -> Codes:
        return slots.system * len(self.view.size) + slots.user

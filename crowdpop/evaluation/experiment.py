"""The one evaluation loop: draw the parts, let each system recommend, and score every view."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Seed, generator
from crowdpop.evaluation.lists import Lists, completed
from crowdpop.evaluation.matching import Slots, TopK, View
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.pairs import IndexedRatings, PairIndex
from crowdpop.evaluation.parallel import outcomes_of
from crowdpop.evaluation.parts import Judgments, Part
from crowdpop.evaluation.request import Request
from crowdpop.evaluation.splits import Split
from crowdpop.evaluation.sums import Cell, PartLists, Tally
from crowdpop.evaluation.systems import SKYLINES, Systems, random_lists


@dataclass(frozen=True)
class Experiment:
    data: IndexedRatings
    split: Split
    systems: Systems
    metrics: Sequence[Metric]
    users: str = "all"  # one of USER_RULES
    fill_lists: bool = False  # complete short lists at random
    keep_lists: bool = False
    shuffles: int = 0  # score this many shuffles of the held-out ratings, as the view "shuffled"
    unjudged_pairs: int = 0  # about how many the split adds to a training set
    on_part: Callable[[], None] | None = None  # called as each part is done

    def repeat(self, seed: Seed, threads: int = 1) -> Tally:
        """One repeat: every part that the split draws, `threads` of them at a time."""
        parts = enumerate(self.split.draw(self.data, generator(*seed)))
        calls = (partial(self.measure, part, seed, n) for n, part in parts)
        tally = Tally()
        for measured in outcomes_of(calls, min(threads, self.split.parts)):
            tally.include(measured)
            if self.on_part:
                self.on_part()
        return tally

    def measure(self, part: Part, repeat: Seed, number: int) -> Tally:
        seed = (*repeat, "split", number)
        tally = Tally(parts=1, trained=part.training.users())
        for name, judgments in part.views.items():
            if self.split.shares_ratings and judgments.data is part.training.data:
                tally.reused.add(name)
        views, audiences = [], []
        for targets in part.targets:
            by_name = {}
            for name, judgments in part.views.items():
                by_name[name] = View(judgments, targets, tally.trained, self.users)
                tally.count(name, by_name[name].counted)
            views.append(by_name)
            audiences.append(self._audience(list(by_name.values()), len(tally.trained)))

        length = max(metric.k for metric in self.metrics)
        request = Request(part, audiences, length, seed, is_last=number == self.split.parts - 1)
        recommended = self._recommend(request, tally)
        for number, users in enumerate(audiences):
            lists = {system: by_targets[number] for system, by_targets in recommended.items()}
            slots: dict[tuple[str, PairIndex], Slots] = {}  # views of the same pairs share these
            for name, view in views[number].items():
                self._score(name, view, users, lists, slots, tally)
            for shuffled in self._shuffled(part, seed):
                view = View(shuffled, part.targets[number], tally.trained, self.users)
                self._score("shuffled", view, users, lists, slots, tally)
            if self.keep_lists:
                tally.lists.append(PartLists(part, lists))
        if "observed" in tally.reused:
            tally.reused.add("shuffled")
        return tally

    def _audience(self, views: Sequence[View], n_users: int) -> Codes:
        """Who needs a list. Where only hits count, a user with nothing to find scores 0 anyway."""
        only_hits = all(metric.kind.counts_hits for metric in self.metrics)
        if self.keep_lists or self.shuffles or not only_hits or any(v.is_weighted for v in views):
            return np.arange(n_users)
        needed = np.zeros(n_users, bool)
        for view in views:
            needed |= view.counted & (view.relevant_targets > 0)
        return np.flatnonzero(needed)

    def _recommend(self, request: Request, tally: Tally) -> dict[str, list[Lists]]:
        recommended = self.systems.recommend(request, tally.faults)
        spares = None
        for by_targets in recommended.values():
            for number, lists in enumerate(by_targets):
                if self.fill_lists and (lists[:, -1] == NONE).any():
                    spares = spares or random_lists(request, "spares")
                    by_targets[number] = completed(lists, spares[number])
        return recommended

    def _shuffled(self, part: Part, seed: Seed) -> Iterator[Judgments]:
        if "observed" not in part.views:
            return
        observed = part.views["observed"]
        for number in range(self.shuffles):
            rng = generator(*seed, "shuffle", number)
            yield replace(observed, data=observed.data.shuffled(rng, observed.rows))

    def _score(
        self,
        name: str,
        view: View,
        users: Codes,
        lists: dict[str, Lists],
        slots: dict[tuple[str, PairIndex], Slots],
        tally: Tally,
    ) -> None:
        """Add every system's metrics in one view to the tally."""
        index = view.judgments.data.index
        is_first_view = name == next(iter(tally.scored))
        for system, its_lists in lists.items():
            if view.is_weighted and system in SKYLINES:
                continue  # it chose items by these very judgments, so they are no sample
            if (system, index) not in slots:
                slots[system, index] = Slots.find(users, its_lists, index)
            whole = TopK.of(view, users, its_lists, slots[system, index])
            for metric in self.metrics:
                cell, top, kind = Cell(system, str(metric), name), whole.cut(metric.k), metric.kind
                if not kind.needs_judgments:
                    if is_first_view:
                        tally.add(cell, kind.score(top))
                elif not view.is_weighted:
                    tally.add(cell, kind.score(top))
                elif kind.true:
                    tally.add(cell, kind.true(top))
                    used = top.judged.row, top.weights(top.judged)
                    tally.judgments.setdefault(cell, []).append(used)

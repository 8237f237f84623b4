"""The one evaluation loop: draw the parts, let each system recommend, and score every view."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, SeedPath, generator
from crowdpop.evaluation.lists import Lists, completed
from crowdpop.evaluation.matching import Recommended, View
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.pairs import CodedPairs, IndexedRatings
from crowdpop.evaluation.parallel import outcomes_of
from crowdpop.evaluation.parts import Judgments, Part, Targets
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

    def repeat(self, seed: SeedPath, threads: int = 1) -> Tally:
        """One repeat: every part that the split draws, `threads` of them at a time."""
        parts = enumerate(self.split.draw(self.data, generator(*seed)))
        calls = (partial(self.measure, part, seed, n) for n, part in parts)
        tally = Tally()
        for measured in outcomes_of(calls, min(threads, self.split.parts)):
            tally.include(measured)
            if self.on_part:
                self.on_part()
        return tally

    def measure(self, part: Part, repeat: SeedPath, number: int) -> Tally:
        seed = (*repeat, "split", number)
        tally = Tally(parts=1, trained=part.training.users(), reused=self._reused(part))
        views = [self._views(part, targets, tally) for targets in part.targets]
        audiences = [self._audience(by_name, len(tally.trained)) for by_name in views]
        length = max(metric.k for metric in self.metrics)
        is_last = number == self.split.parts - 1
        request = Request(part, audiences, length, seed, is_last, self._sought(part, views))
        lists = self._recommend(request, tally)

        for place, targets in enumerate(part.targets):
            its_lists = {system: by_targets[place] for system, by_targets in lists.items()}
            recommended = Recommended(audiences[place], its_lists)
            for name, view in views[place].items():
                self._score(recommended, name, view, tally)
            for judgments in self._shuffled(part, seed):
                view = View(judgments, targets, tally.trained, self.users)
                self._score(recommended, "shuffled", view, tally)
            if self.keep_lists:
                tally.lists.append(PartLists(part, its_lists))
        return tally

    def _reused(self, part: Part) -> set[str]:
        """The views whose judgments train the other parts."""
        reused = set()
        for name, judgments in part.views.items():
            if self.split.shares_ratings and judgments.data is part.training.data:
                reused.add(name)
        if "observed" in reused:
            reused.add("shuffled")
        return reused

    def _views(self, part: Part, targets: Targets, tally: Tally) -> dict[str, View]:
        views = {}
        for name, judgments in part.views.items():
            views[name] = View(judgments, targets, tally.trained, self.users)
            tally.count(name, views[name].counted)
        return views

    def _only_hits_count(self, views: Mapping[str, View]) -> bool:
        has_weights = any(view.is_weighted for view in views.values())
        counts_hits = all(metric.kind.counts_hits for metric in self.metrics)
        return counts_hits and not has_weights and not self.keep_lists

    def _sought(self, part: Part, views: Sequence[Mapping[str, View]]) -> list[CodedPairs] | None:
        """The hits that there are to find, if a list without any may as well be empty."""
        is_plain = list(part.views) == ["observed"] and not self.shuffles and not self.fill_lists
        if is_plain and self._only_hits_count(views[0]):
            return [by_name["observed"].relevant for by_name in views]
        return None

    def _audience(self, views: Mapping[str, View], n_users: int) -> Codes:
        """Who needs a list. Where only hits count, a user with nothing to find scores 0 anyway."""
        if not self._only_hits_count(views):
            return np.arange(n_users)
        needed = np.zeros(n_users, bool)
        for view in views.values():
            needed |= view.counted & (view.relevant_targets > 0)
            if self.shuffles:  # any held-out rating may then turn relevant
                needed[view.ratings.user[view.judgments.rows]] = True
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

    def _shuffled(self, part: Part, seed: SeedPath) -> Iterator[Judgments]:
        if "observed" not in part.views:
            return
        observed = part.views["observed"]
        for number in range(self.shuffles):
            rng = generator(*seed, "shuffle", number)
            yield replace(observed, data=observed.data.shuffled(rng, observed.rows))

    def _score(self, recommended: Recommended, name: str, view: View, tally: Tally) -> None:
        """Add every system's metrics in one view. Those of the lists alone go in the first view."""
        is_first_view = name == next(iter(tally.scored))
        for system in recommended.lists:
            if view.is_weighted and system in SKYLINES:
                continue  # it chose items by these very judgments, so they are no sample
            whole = recommended.against(view, system)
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

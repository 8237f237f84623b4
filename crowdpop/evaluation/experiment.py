"""The one evaluation loop: draw the parts, let each system recommend, and score every view."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdpop.evaluation.arrays import NONE, SeedPath, generator
from crowdpop.evaluation.lists import UserLists, completed
from crowdpop.evaluation.matching import Slots, TopK
from crowdpop.evaluation.metrics import Metric, MetricKind
from crowdpop.evaluation.pairs import CodedPairs, IndexedRatings, PairIndex
from crowdpop.evaluation.parallel import outcomes_of
from crowdpop.evaluation.parts import Part, Trial
from crowdpop.evaluation.request import Request
from crowdpop.evaluation.splits import Split
from crowdpop.evaluation.sums import MetricInView, PartLists, Tally, UsedJudgments
from crowdpop.evaluation.systems import Ranking, Systems
from crowdpop.evaluation.targets import ItemOrder
from crowdpop.evaluation.views import View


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
    discovered_pairs: int = 0  # about how many the split adds to a training set
    advance: Callable[[float], None] | None = None  # is told how many more parts are done

    @property
    def length(self) -> int:
        return max(metric.k for metric in self.metrics)

    def repeat(self, seed: SeedPath, threads: int = 1) -> Tally:
        """One repeat: every part that the split draws, `threads` of them at a time."""
        parts = enumerate(self.split.draw(self.data, generator(*seed)))
        calls = (partial(self.measure, part, seed, number) for number, part in parts)
        tally = Tally(self.systems.names)
        for measured in outcomes_of(calls, min(threads, self.split.parts)):
            tally.include(measured)
        return tally

    def measure(self, part: Part, repeat: SeedPath, number: int) -> Tally:
        """Train every system on one part, and score it in each trial."""
        is_last = number == self.split.parts - 1
        request = Request(part, self.length, (*repeat, "split", number), is_last, self.advance)
        tally = Tally(self.systems.names, parts=1, trained=part.training.users())
        rankings = self.systems.rank(request, tally.faults)
        for place, trial in enumerate(part.trials):
            views = {}
            for name, judgments in trial.views.items():
                views[name] = View(judgments, trial.targets, tally.trained, self.users)
                tally.count(name, views[name].counted)
            sought = self._sought(views)
            listed = [self._lists(ranking, request, place, sought) for ranking in rankings]
            self._score(listed, trial, self._with_shuffled(views, request.seed, tally), tally)
            if self.keep_lists:
                by_name = dict(zip(tally.systems, [lists for _, lists in listed], strict=True))
                tally.lists.append(PartLists(part, by_name))
        request.report(1)
        return tally

    def _sought(self, views: Mapping[str, View]) -> CodedPairs | None:
        """The hits that there are to find, if only they matter.

        A list that holds none of them then scores 0, just as if it had not been made.
        """
        if list(views) != ["observed"] or self.shuffles or self.keep_lists:
            return None
        if all(metric.kind.counts_hits for metric in self.metrics):
            _, pairs = views["observed"].relevant
            return pairs
        return None

    def _lists(
        self, ranking: Ranking, request: Request, trial: int, sought: CodedPairs | None
    ) -> UserLists:
        targets = request.targets[trial]
        if isinstance(ranking, ItemOrder):
            return targets.follow(ranking, self.length, sought)
        lists = ranking[trial]
        if self.fill_lists and (lists[:, -1] == NONE).any():
            spares = targets.follow(request.random_order("spares"), self.length).lists
            lists = completed(lists, spares)
        return UserLists(np.arange(len(lists)), lists)

    def _with_shuffled(
        self, views: Mapping[str, View], seed: SeedPath, tally: Tally
    ) -> Iterator[tuple[str, View]]:
        yield from views.items()
        if "observed" not in views:
            return
        observed, targets = views["observed"].judgments, views["observed"].targets
        for number in range(self.shuffles):
            data = observed.data.shuffled(generator(*seed, "shuffle", number), observed.rows)
            yield "shuffled", View(replace(observed, data=data), targets, tally.trained, self.users)

    def _score(
        self, listed: list[UserLists], trial: Trial, views: Iterator[tuple[str, View]], tally: Tally
    ) -> None:
        """Add every metric in every view. Those of the lists alone go in the first view."""
        slots: dict[PairIndex, Slots] = {}  # views of the same pairs share one look-up
        for number, (name, view) in enumerate(views):
            index = view.judgments.data.index
            if index not in slots:
                slots[index] = Slots.find(listed, index)
            if self.split.shares_ratings and index is self.data.index:
                tally.reused.add((trial.protocol, name))
            whole = TopK.of(view, listed, slots[index])
            by_cut_off = {k: whole.cut(k) for k in {metric.k for metric in self.metrics}}
            for metric in self.metrics:
                if metric.kind.needs_judgments or number == 0:
                    measure = MetricInView(trial.protocol, name, str(metric))
                    _add(metric.kind, by_cut_off[metric.k], measure, tally)


def _add(kind: MetricKind, top: TopK, measure: MetricInView, tally: Tally) -> None:
    if not (top.view.is_weighted and kind.needs_judgments):
        tally.add(measure, kind.score(top))
    elif kind.true:
        tally.add(measure, kind.true(top))
        used = UsedJudgments(top.judged.system, top.judged.row, top.weights(top.judged))
        tally.judgments.setdefault(measure, []).append(used)

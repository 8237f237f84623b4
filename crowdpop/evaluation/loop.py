"""The one evaluation loop: draw splits, let each system recommend, score the lists in each view."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple, Self

from crowdpop.evaluation.arrays import NONE, Floats, Seed, generator
from crowdpop.evaluation.lists import completed
from crowdpop.evaluation.metrics import Found, Metric, Scorer
from crowdpop.evaluation.parallel import outcomes_of
from crowdpop.evaluation.splits import Design, Split
from crowdpop.evaluation.systems import SKYLINES, Systems, random_lists
from crowdpop.evaluation.table import Table


class Cell(NamedTuple):
    system: str
    metric: str
    view: str


@dataclass
class Tally:
    """What `Scorer` gives for each cell, summed over splits, and what systems did wrong."""

    sums: dict[Cell, Floats] = field(default_factory=dict)
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, cell: Cell, sums: Floats) -> None:
        self.sums[cell] = self.sums[cell] + sums if cell in self.sums else sums

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        whole = cls()
        for part in parts:
            whole.faults.update(part.faults)
            for cell, sums in part.sums.items():
                whole.add(cell, sums)
        return whole


@dataclass(frozen=True)
class Experiment:
    table: Table
    design: Design
    systems: Systems
    metrics: Sequence[Metric]
    fill_lists: bool = False  # complete short lists at random
    unjudged_pairs: int = 0  # about how many the design adds to a training set
    on_split: Callable[[], None] | None = None  # called as each split is done

    def repeat(self, seed: Seed, threads: int = 1) -> Tally:
        """One repeat: every split that the design draws, `threads` of them at a time."""
        splits = enumerate(self.design(self.table, generator(*seed)))
        calls = (partial(self.measure, split, (*seed, "split", n)) for n, split in splits)
        tally = Tally()
        for part in outcomes_of(calls, threads):
            tally = Tally.total([tally, part])
            if self.on_split:
                self.on_split()
        return tally

    def measure(self, split: Split, seed: Seed) -> Tally:
        tally = Tally()
        users = split.training.users()
        length = max(metric.k for metric in self.metrics)
        scorers = [
            {
                name: Scorer(view, self.metrics, users, targets.items)
                for name, view in split.views.items()
            }
            for targets in split.targets
        ]
        spares = cache(lambda: random_lists(split, length, generator(*seed, "spares")))
        recommended = dict(self.systems.recommend(split, length, seed, tally.faults))
        for system in self.systems.names:
            for part, lists in enumerate(recommended[system]):
                if self.fill_lists and (lists[:, -1] == NONE).any():
                    lists = completed(lists, spares()[part])
                found: dict[int, Found] = {}  # views of one table share the look-up
                for view, scorer in scorers[part].items():
                    judgments = scorer.judgments
                    if judgments.weights is not None and system in SKYLINES:
                        continue  # it chose items by these very judgments, so they are no sample
                    if id(judgments.table) not in found:
                        found[id(judgments.table)] = Found.of(lists, judgments)
                    for metric, sums in scorer(found[id(judgments.table)]).items():
                        tally.add(Cell(system, str(metric), view), sums)
        return tally

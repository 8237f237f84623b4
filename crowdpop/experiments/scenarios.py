"""Figures 5 and 6: what a test observes, against what users like, under four kinds of discovery."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from crowdpop.data.options import ReadOptions
from crowdpop.data.sources import find_crowd
from crowdpop.evaluation.estimates import Estimate, SystemComparison, faults_of, summarise
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.metrics import DEFAULT_METRICS, parse_metrics
from crowdpop.evaluation.options import chosen, whole_number
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements
from crowdpop.evaluation.runner import Runner
from crowdpop.evaluation.systems import ALL_NEIGHBOURS, Systems, SystemsLike
from crowdpop.experiments.discovery import SCENARIOS, known_pairs, known_share_of_likes
from crowdpop.experiments.shape import self_selection


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scenarios(Measurements):
    repeats: int

    @property
    def scenarios(self) -> list[str]:
        return self.labels("scenario")

    @property
    def notes(self) -> list[str]:
        notes = super().notes
        if self_selection(self.ratings):
            notes.append(
                "Some items are rated far more often than others, so they were not assigned at "
                "random, and these ratings cannot show true precision."
            )
        return notes

    def overturned(self, scenario: str) -> list[SystemComparison]:
        """The wins in the true view that the judged view, which is the paper's, has as losses."""
        overturned = []
        for win in self.wins(scenario=scenario, view="true"):
            judged = self.comparison(win.first, win.second, win.metric, "judged", scenario=scenario)
            if judged.difference * win.difference < 0:
                overturned.append(win)
        return overturned

    def to_dict(self) -> dict[str, Any]:
        return {"repeats": self.repeats, **super().to_dict()}


def scenarios(
    source: Any = None,
    *,
    scenarios: str | Iterable[str] = tuple(SCENARIOS),
    systems: SystemsLike = ("random", "pop", "avg", "f_hat", "f"),
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    repeats: int = 10,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> Scenarios:
    """Cross-validate on randomly assigned ratings that have a `known` column.

    `source` is a file or a DataFrame; by default CM100k if it has been fetched, else a simulated
    crowd. Every metric is given in the observed and judged views, and P@k in the true view too.
    """
    names, wanted = chosen("scenario", scenarios, SCENARIOS), parse_metrics(metrics)
    roster = Systems.parse(systems, ALL_NEIGHBOURS)
    repeats, seed = whole_number("repeats", repeats, 1), whole_number("seed", seed, 0)
    data = IndexedRatings.of(find_crowd(source, **reading))
    ratings = data.ratings
    discoverable = int(np.mean(known_pairs(data)) * ratings.n_users * ratings.n_items)

    run = Runner(sum(SCENARIOS[name].parts for name in names) * repeats, jobs, scheduler, progress)
    estimates: list[Estimate] = []
    comparisons: list[SystemComparison] = []
    for name in names:
        redrawn = SCENARIOS[name].redrawn
        experiment = Experiment(
            data, SCENARIOS[name], roster, wanted, discovered_pairs=discoverable * redrawn
        )
        tallies = run(experiment, [(seed, name, repeat) for repeat in range(repeats)])
        discovered = known_share_of_likes(data) if redrawn else 1.0
        measured, compared = summarise(
            tallies, redrawn=redrawn, discovered=discovered, scenario=name
        )
        estimates += measured
        comparisons += compared
    return Scenarios(
        ratings=ratings,
        seed=seed,
        repeats=repeats,
        estimates=tuple(estimates),
        comparisons=tuple(comparisons),
        faults=faults_of(run.faults),
    )

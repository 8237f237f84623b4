"""The poster's null test: with the rating values shuffled, no system should differ from random."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Seed, generator
from crowdpop.evaluation.estimates import (
    Comparison,
    Estimate,
    compare,
    estimate_of,
    faults_of,
    summarise,
)
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.inference import Mean
from crowdpop.evaluation.metrics import parse_metrics
from crowdpop.evaluation.options import chosen, whole_number
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements
from crowdpop.evaluation.runner import Runner
from crowdpop.evaluation.sums import Cell, Tally, each, stacked
from crowdpop.evaluation.systems import FEW_NEIGHBOURS, SKYLINES, Systems, SystemsLike
from crowdpop.experiments.protocols import POSTER, PROTOCOLS, judged_by
from crowdpop.experiments.samples import read_log

DEFAULT_SYSTEMS = ("random", "pop", "avg")
DEFAULT_METRICS = ("P@10", "Recall@10")
LEVEL = 0.01  # the chance of calling one fair protocol unfair, over all systems and metrics
POWER = 0.8


@dataclass(frozen=True)
class Verdict:
    """`fair` means that no difference was detected; None, that nothing was tested (see `note`)."""

    protocol: str
    view: str
    fair: bool | None
    differing: tuple[str, ...] = ()  # the systems that differ from random
    # By metric: the difference, as a share of random's value, that is detected with POWER.
    detectable: dict[str, float] | None = None
    note: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Fairness(Measurements):
    shuffles: int
    level: float
    verdicts: tuple[Verdict, ...]

    def verdict(self, protocol: str, view: str = "observed") -> Verdict:
        for verdict in self.verdicts:
            if (verdict.protocol, verdict.view) == (protocol, view):
                return verdict
        raise CrowdpopError(f"There is no verdict on the {view!r} view of {protocol!r}.")

    def to_dict(self) -> dict[str, Any]:
        return {
            "protocols": [asdict(verdict) for verdict in self.verdicts],
            "shuffles": self.shuffles,
            "level": self.level,
            **super().to_dict(),
        }


def fairness(
    source: Any,
    *,
    protocols: str | Iterable[str] | None = None,
    systems: SystemsLike = DEFAULT_SYSTEMS,
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    shuffles: int = 20,
    level: float = LEVEL,
    random: Any = None,
    seed: int = 0,
    threshold: float | None = None,
    columns: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Fairness:
    """Run each protocol (default: the poster's six) on the ratings and on shuffles of their values.

    `randomized` can run on the original data only with `random`, ratings of randomly assigned
    items. Short lists are completed at random, so that a system's coverage raises no alarm.
    """
    names = chosen("protocol", POSTER if protocols is None else protocols, PROTOCOLS)
    roster, wanted = _against_random(systems), parse_metrics(metrics)
    shuffles, seed = whole_number("shuffles", shuffles, 3), whole_number("seed", seed, 0)
    if not 0 < level < 1:
        raise CrowdpopError(f"level must lie between 0 and 1, not {level!r}.")
    ratings, sample = read_log(source, random, columns, threshold)
    obstacles = {name: reason for name in names if (reason := PROTOCOLS[name].obstacle(ratings))}
    if len(obstacles) == len(names):
        raise CrowdpopError(f"Cannot run {names[0]} on {ratings.name}: {obstacles[names[0]]}.")

    originals = dict(PROTOCOLS)
    if sample is None:
        del originals["randomized"]
    else:
        originals["randomized"] = replace(PROTOCOLS["randomized"], draw=partial(judged_by, sample))
    runs = sum(
        (shuffles + (name in originals)) * PROTOCOLS[name].parts
        for name in names
        if name not in obstacles
    )
    run, table = Runner(runs, jobs, scheduler, progress), IndexedRatings.of(ratings)
    estimates: list[Estimate] = []
    comparisons: list[Comparison] = []
    verdicts = []
    for name in names:
        if name in obstacles:
            verdicts.append(Verdict(name, "observed", None, note=obstacles[name]))
            continue
        experiment = Experiment(table, PROTOCOLS[name], roster, wanted, fill_lists=True)
        if name in originals:
            once = run(replace(experiment, split=originals[name]), [(seed, name)])
            measured, compared = summarise(once, protocol=name, data="original")
            estimates += measured
            comparisons += compared
        tallies = run(experiment, [(seed, name, n) for n in range(shuffles)], _shuffled)
        for view in dict.fromkeys(cell.view for cell in tallies[0].sums):
            verdict, measured, compared = _null_test(tallies, name, view, level)
            verdicts.append(verdict)
            estimates += measured
            comparisons += compared
    return Fairness(
        ratings=ratings,
        seed=seed,
        shuffles=shuffles,
        level=level,
        verdicts=tuple(verdicts),
        estimates=tuple(estimates),
        comparisons=tuple(comparisons),
        faults=faults_of(run.faults),
    )


def _against_random(systems: SystemsLike) -> Systems:
    roster = Systems.parse(systems, FEW_NEIGHBOURS)
    others = [name for name in roster.names if name != "random"]
    if not others or set(others) & set(SKYLINES):
        raise CrowdpopError(
            "The null test needs a system to hold against random, such as pop. "
            "f_hat and f will not do, since they see the test data."
        )
    return replace(roster, names=("random", *others))


def _shuffled(experiment: Experiment, seed: Seed, threads: int) -> Tally:
    table = experiment.data.shuffled(generator(*seed, "values"))
    tally = replace(experiment, data=table).repeat(seed, threads)
    return replace(tally, sums={c: each(np.sum, s) for c, s in tally.sums.items()}, judgments={})


def _null_test(
    shuffles: Sequence[Tally], protocol: str, view: str, level: float
) -> tuple[Verdict, list[Estimate], list[Comparison]]:
    """Test every system against random in one view, with shuffles as the sampling unit."""
    labels = {"protocol": protocol, "data": "shuffled"}
    cells = [cell for cell in shuffles[0].sums if cell.view == view]
    sums: dict[Cell, Any] = {
        cell: stacked([shuffle.sums[cell] for shuffle in shuffles]) for cell in cells
    }
    means = {cell: Mean.of(sums[cell]) for cell in cells}
    estimates = [estimate_of(cell, means[cell], sums[cell], 2, **labels) for cell in cells]
    chance = {cell.metric: means[cell] for cell in cells if cell.system == "random"}
    gaps = {
        (cell.system, "random", cell.metric): means[cell].minus(chance[cell.metric]).student()
        for cell in cells
        if cell.system != "random"
    }
    comparisons = compare(gaps, level, view=view, **labels)
    differing = tuple(dict.fromkeys(test.first for test in comparisons if test.significant))
    notes = [estimate.note for estimate in estimates if estimate.note]
    if not all(mean.value for mean in chance.values()):
        notes.append("random never scored, so there is nothing to compare with")
    if notes and not differing:
        return Verdict(protocol, view, None, note=notes[0]), estimates, comparisons

    detectable: dict[str, float] = {}
    for (_, _, metric), gap in gaps.items():
        if chance[metric].value:
            size = gap.margin(level / len(gaps)) + gap.margin(2 * (1 - POWER))
            detectable[metric] = max(detectable.get(metric, 0), size / chance[metric].value)
    return Verdict(protocol, view, not differing, differing, detectable), estimates, comparisons

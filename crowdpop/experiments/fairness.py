"""The poster's null test: with the rating values shuffled, no system should differ from random."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, TypeVar, Unpack

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import SeedPath, generator
from crowdpop.evaluation.estimates import Estimate, SystemComparison, faults_of, summarise
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.metrics import Metric, parse_metrics
from crowdpop.evaluation.options import chosen, whole_number
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements
from crowdpop.evaluation.runner import Runner
from crowdpop.evaluation.splits import FIVE_FOLDS, Split
from crowdpop.evaluation.sums import Tally
from crowdpop.evaluation.systems import FEW_NEIGHBOURS, SKYLINES, Systems, SystemsLike, name_taken
from crowdpop.experiments.null_test import ProtocolVerdict, nothing_to_shuffle, null_test
from crowdpop.experiments.protocols import (
    POSTER,
    PROTOCOLS,
    EvaluationProtocol,
    by_split,
    judged_by,
)
from crowdpop.experiments.samples import read_log

OfProtocol = TypeVar("OfProtocol", Estimate, SystemComparison, ProtocolVerdict)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Fairness(Measurements):
    shuffles: int
    level: float
    verdicts: tuple[ProtocolVerdict, ...]

    def verdict(self, protocol: str, view: str = "observed") -> ProtocolVerdict:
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
    systems: SystemsLike = ("random", "pop", "avg"),
    metrics: str | Iterable[str] = ("P@10", "Recall@10"),
    shuffles: int = 20,
    level: float = 0.01,
    random: Any = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> Fairness:
    """Run each protocol (default: the poster's six) on the ratings and on shuffles of their values.

    `level` is the chance of calling one fair protocol unfair, over all systems and metrics.
    `randomized` can run on the original data only with `random`, ratings of randomly assigned
    items. Short lists are completed at random, so that a system's coverage raises no alarm.
    """
    names = chosen("protocol", POSTER if protocols is None else protocols, PROTOCOLS)
    roster, wanted = _against_random(systems), _of_accuracy(metrics)
    shuffles, seed = whole_number("shuffles", shuffles, 3), whole_number("seed", seed, 0)
    if not 0 < level < 1:
        raise CrowdpopError(f"level must lie between 0 and 1, not {level!r}.")
    ratings, _, sample = read_log(source, None, random, **reading)
    obstacles = {name: PROTOCOLS[name].split.obstacle(ratings) for name in names}
    runnable = [name for name in names if not obstacles[name]]
    if not runnable:
        raise CrowdpopError(f"Cannot run {names[0]} on {ratings.name}: {obstacles[names[0]]}.")
    pointless = nothing_to_shuffle(ratings)
    on_original = by_split(_on_original_data(runnable, sample))
    on_shuffled = {} if pointless else by_split({name: PROTOCOLS[name] for name in runnable})

    parts = sum(split.parts for split in on_original.values())
    parts += shuffles * sum(split.parts for split in on_shuffled.values())
    run = Runner(parts, jobs, scheduler, progress, protocols=len(runnable))
    experiment = Experiment(IndexedRatings.of(ratings), FIVE_FOLDS, roster, wanted, fill_lists=True)
    estimates: list[Estimate] = []
    comparisons: list[SystemComparison] = []
    verdicts = []
    for group, split in on_original.items():
        once = run(replace(experiment, split=split), [(seed, split.name)])
        for name in group:
            measured, compared = summarise(once, protocol=name, data="original")
            estimates += measured
            comparisons += compared
    if on_shuffled:
        seeds = [(seed, number) for number in range(shuffles)]
        repeat = partial(_repeat_shuffled, list(on_shuffled.values()))
        tallies = run(experiment, seeds, repeat)
        for name in runnable:
            for view in tallies[0].views(name):
                verdict, measured, compared = null_test(tallies, name, view, level)
                verdicts.append(verdict)
                estimates += measured
                comparisons += compared
    for name in names:
        note = obstacles[name] or pointless
        if note:
            verdicts.append(ProtocolVerdict(name, "observed", None, note=note))

    def as_named(rows: list[OfProtocol]) -> tuple[OfProtocol, ...]:
        return tuple(sorted(rows, key=lambda row: names.index(str(row.protocol))))

    return Fairness(
        ratings=ratings,
        seed=seed,
        shuffles=shuffles,
        level=level,
        verdicts=as_named(verdicts),
        estimates=as_named(estimates),
        comparisons=as_named(comparisons),
        faults=faults_of(run.faults),
    )


def _against_random(systems: SystemsLike) -> Systems:
    roster = Systems.parse(systems, FEW_NEIGHBOURS)
    if "random" in roster.callables:
        raise name_taken("random")
    others = [name for name in roster.names if name != "random"]
    if not others or set(others) & set(SKYLINES):
        raise CrowdpopError(
            "The null test needs a system to hold against random, such as pop. "
            "f_hat and f will not do, since they see the test data."
        )
    return replace(roster, names=("random", *others))


def _of_accuracy(names: str | Iterable[str]) -> list[Metric]:
    metrics = parse_metrics(names)
    for metric in metrics:
        if not metric.kind.needs_judgments:
            raise CrowdpopError(
                f"{metric} describes the lists alone, so it differs between systems under any "
                "protocol. The null test needs a metric of accuracy, such as P@10."
            )
    return metrics


def _on_original_data(names: list[str], sample: Ratings | None) -> dict[str, EvaluationProtocol]:
    """Outside the null hypothesis, only a random sample can judge uniformly drawn pairs."""
    protocols = {}
    for name in names:
        if name != "randomized":
            protocols[name] = PROTOCOLS[name]
        elif sample is not None:
            protocols[name] = PROTOCOLS[name]._replace(design=partial(judged_by, sample))
    return protocols


def _repeat_shuffled(
    splits: list[Split], experiment: Experiment, seed: SeedPath, threads: int
) -> Tally:
    """One shuffle, under every split."""
    shuffled = experiment.data.shuffled(generator(*seed, "values"))
    tally = Tally(experiment.systems.names)
    for split in splits:
        on_shuffled = replace(experiment, data=shuffled, split=split)
        tally.include(on_shuffled.repeat((*seed, split.name), threads))
    return tally

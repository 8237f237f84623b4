"""Cross-validation on ordinary ratings: Figure 1, and the MovieLens columns of Figures 5 and 6."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from crowdpop.data.propensities import read_propensities
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.estimates import faults_of, summarise
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.metrics import DEFAULT_METRICS, parse_metrics
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements
from crowdpop.evaluation.runner import Runner
from crowdpop.evaluation.splits import FIVE_FOLDS
from crowdpop.evaluation.systems import FEW_NEIGHBOURS, Systems, SystemsLike
from crowdpop.experiments.samples import (
    read_log,
    require_both_kinds,
    with_propensities,
    with_sample,
)

DEFAULT_SYSTEMS = ("random", "pop", "avg", "votes")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Evaluation(Measurements):
    repeats: int

    def to_dict(self) -> dict[str, Any]:
        return {"repeats": self.repeats, "true_from": self.true_from, **super().to_dict()}


def evaluate(
    source: Any,
    *,
    random: Any = None,
    propensities: Any = None,
    systems: SystemsLike = DEFAULT_SYSTEMS,
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    repeats: int = 1,
    seed: int = 0,
    threshold: float | None = None,
    columns: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Five-fold cross-validation on a file or a DataFrame of ratings.

    Ordinary ratings give only the observed view. True precision needs either `random`, ratings
    of items that were assigned at random, or `propensities`, each pair's chance of being rated.
    """
    roster, wanted = Systems.parse(systems, FEW_NEIGHBOURS), parse_metrics(metrics)
    repeats, seed = whole_number("repeats", repeats, 1), whole_number("seed", seed, 0)
    if random is not None and propensities is not None:
        raise CrowdpopError(
            "A random sample and propensities are two estimates of true precision: give one."
        )
    ratings, sample = read_log(source, random, columns, threshold)

    design = FIVE_FOLDS
    true_from = None
    if sample is not None:
        require_both_kinds(sample)
        design, true_from = with_sample(design, sample), "random sample"
    elif propensities is not None:
        require_both_kinds(ratings)
        rated = read_propensities(propensities, ratings)
        design, true_from = with_propensities(design, rated), "propensities"

    run = Runner(repeats * design.parts, jobs, scheduler, progress)
    experiment = Experiment(IndexedRatings.of(ratings), design, roster, wanted)
    tallies = run(experiment, [(seed, n) for n in range(repeats)])
    estimates, comparisons = summarise(tallies)
    return Evaluation(
        ratings=ratings,
        seed=seed,
        repeats=repeats,
        true_from=true_from,
        estimates=tuple(estimates),
        comparisons=tuple(comparisons),
        faults=faults_of(run.faults),
    )

"""Figure 3: expected P@1, averaged over randomly drawn worlds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.parallel import Progress, run_tasks
from crowdpop.experiments.montecarlo.paper_prior import SAME_SPLIT, PaperPrior
from crowdpop.experiments.montecarlo.precision import Prior, WorldsToDraw, measure
from crowdpop.experiments.montecarlo.results import MonteCarlo, summarised

__all__ = ["MonteCarlo", "Study", "montecarlo", "study"]

ITEMS, SAMPLES = 3700, 10_000
MOST_ITEMS, MOST_SAMPLES = 1_000_000, 10_000_000
# Work is counted in items of Figure 3.
MOST_WORK, USUAL_WORK, WORK_OF_A_TASK = 10**10, 3 * ITEMS * SAMPLES, 1000 * ITEMS
MOST_WORLDS_OF_A_TASK = 50_000
MOST_VALUES = 12 * MOST_SAMPLES  # one for each world, ranker and view; about 2 GB at their peak

STUDY_SIZES = (2, 10, 100, 1000, 30_000)
STUDY_STATEMENTS = ("rated ⊥ i | rel", "rated ⊥ rel | i")


def montecarlo(
    *statements: str,
    rankers: Mapping[str, str] | None = None,
    items: int = ITEMS,
    samples: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> MonteCarlo:
    """Expected P@1 of each ranking over `samples` random worlds that meet the statements.

    `rankers` maps names to expressions, as in `check`. By default there are 10,000 worlds, or
    fewer where the statements make them slow to draw.

    >>> result = montecarlo(items=100, samples=500)
    >>> result.estimate("avg", "true").value > result.estimate("pop", "true").value
    True
    """
    items, seed = whole_number("items", items, 1), whole_number("seed", seed, 0)
    if samples is not None:
        samples = whole_number("samples", samples, 2)
    if items > MOST_ITEMS or (samples or 0) > MOST_SAMPLES:
        raise CrowdpopError(f"The limits are {MOST_ITEMS:,} items and {MOST_SAMPLES:,} samples.")
    run = partial(_run, items=items, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress)
    if not statements and rankers in (None, {}):
        return run(PaperPrior(), samples or SAMPLES)

    from crowdpop.experiments.montecarlo.solved_item import solved_item
    from crowdpop.experiments.montecarlo.stated_prior import StatedPrior

    item = solved_item(statements, rankers)
    prior = StatedPrior(item, items)
    affordable = int(round(USUAL_WORK / (prior.effort * min(items, ITEMS)), -2))
    result = run(prior, samples or min(max(affordable, 100), SAMPLES))
    return replace(result, assumption=item.assumption)


def _run(
    prior: Prior,
    samples: int,
    *,
    items: int,
    seed: int,
    jobs: int | None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> MonteCarlo:
    work_of_a_world = prior.effort * items
    if samples * work_of_a_world > MOST_WORK:
        raise CrowdpopError(
            f"This is as much work as drawing {samples * work_of_a_world:.0e} items with no "
            f"statements; the limit is {MOST_WORK:.0e}. Lower --items or --samples by a factor of "
            f"{ceil(samples * work_of_a_world / MOST_WORK):,}."
        )
    if samples * len(prior.cells) > MOST_VALUES:
        most = MOST_VALUES // len(prior.cells)
        raise CrowdpopError(f"With this many rankers, the limit is {most:,} samples.")
    each = min(ceil(WORK_OF_A_TASK / work_of_a_world), MOST_WORLDS_OF_A_TASK)
    tasks = []
    for start in range(0, samples, each):
        tasks.append(WorldsToDraw(seed=(seed, start), worlds=min(each, samples - start)))
    measured = run_tasks(
        partial(measure, prior, items), tasks, jobs=jobs, scheduler=scheduler, progress=progress
    )
    precision = np.hstack([task.precision for task in measured])
    tail = float(np.sum([task.tail for task in measured], axis=0).max() / samples)

    values, at_same_split = {}, {}
    for (view, system), worlds in zip(prior.cells, precision, strict=True):
        if view == SAME_SPLIT:
            at_same_split["true", system] = worlds
        else:
            values[view, system] = worlds
    estimates, leads = summarised(values, tail)
    result = MonteCarlo(items, samples, seed, prior.outline, estimates, leads, tail)
    if at_same_split:
        estimates, leads = summarised(values | at_same_split, tail)
        result = replace(result, same_split=replace(result, estimates=estimates, leads=leads))
    return result


@dataclass(frozen=True)
class Study:
    """For the report: Figure 3, and the same with other numbers of items and under other priors."""

    figure_3: MonteCarlo
    same_split: MonteCarlo  # with ρ = 0.8 in true precision too
    shared_decisions: MonteCarlo  # as the caption can be read, with the paper's two ρ
    by_size: tuple[MonteCarlo, ...]
    by_statement: tuple[MonteCarlo, ...]


def study(*, samples: int = SAMPLES, seed: int = 0, jobs: int | None = None) -> Study:
    """Figure 3 with `samples` worlds, and its variations with fewer, to take a few seconds."""
    options: dict[str, Any] = {"seed": seed, "jobs": jobs}
    figure_3, fewer = montecarlo(samples=samples, **options), max(2, samples // 5)
    by_size = [figure_3]
    for items in STUDY_SIZES:
        worlds = max(2, min(samples, samples * 1000 // items))
        by_size.append(montecarlo(items=items, samples=worlds, **options))
    assert figure_3.same_split is not None
    return Study(
        figure_3,
        figure_3.same_split,
        _run(PaperPrior(shared_decisions=True), fewer, items=ITEMS, **options),
        tuple(sorted(by_size, key=lambda result: result.items)),
        tuple(montecarlo(each, samples=fewer, **options) for each in STUDY_STATEMENTS),
    )

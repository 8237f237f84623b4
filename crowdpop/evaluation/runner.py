"""Running an experiment many times: where, on how many threads, and whether it fits."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import psutil

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import BLOCK_CELLS, Seed
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.parallel import Progress, local_workers, run_tasks
from crowdpop.evaluation.sums import Tally

Run = Callable[[Experiment, Seed, int], Tally]


@dataclass
class Runner:
    """Runs the batches of one command, and keeps count of their progress and their faults."""

    parts: int  # in all batches
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    done: int = 0  # in parts
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)

    def __call__(
        self, experiment: Experiment, seeds: Sequence[Seed], run: Run = Experiment.repeat
    ) -> list[Tally]:
        threads = 1 if self.scheduler else self._threads(experiment, len(seeds))
        within = max(threads // len(seeds), 1)  # spare threads share out one repeat's folds
        before = self.done
        if len(seeds) == 1 and not self.scheduler:
            experiment = replace(experiment, on_part=lambda: self._reach(self.done + 1))
        with experiment.systems.library_settings():
            tallies = run_tasks(
                partial(_run, run, experiment, within),
                seeds,
                jobs=threads,
                scheduler=self.scheduler,
                progress=lambda repeats, _: self._reach(before + repeats * experiment.split.parts),
            )
        for tally in tallies:
            self.faults.update(tally.faults)
        return tallies

    def _reach(self, folds: int) -> None:
        if self.progress and folds > self.done:
            self.progress(folds, self.parts)
        self.done = folds

    def _threads(self, experiment: Experiment, repeats: int) -> int:
        # A user's recommender may share one model between calls, so it gets threads only if asked.
        wanted = local_workers(self.jobs or (1 if experiment.systems.callables else self.jobs))
        return min(wanted, threads_that_fit(experiment, repeats))


def _run(run: Run, experiment: Experiment, threads: int, seed: Seed) -> Tally:
    return run(experiment, seed, threads)


def threads_that_fit(experiment: Experiment, repeats: int) -> int:
    """How many splits the free memory can hold at once. Refuses the job if not even one."""
    ratings, systems = experiment.data.ratings, experiment.systems
    length = max(metric.k for metric in experiment.metrics)
    quantities = 9 if ratings.known is not None else 4  # per metric, over all views
    tally = 8 * quantities * ratings.n_users * len(systems.names) * len(experiment.metrics)
    split = 16 * len(ratings) + 100 * length * ratings.n_users + 2 * tally
    if systems.personalised:
        split += 60 * len(ratings) + 120 * experiment.unjudged_pairs + 60 * BLOCK_CELLS
    kept, free = repeats * tally, psutil.virtual_memory().available
    if kept + split > free:
        raise CrowdpopError(
            f"This job needs about {(kept + split) / 1e9:,.1f} GB of memory and {free / 1e9:,.1f} "
            f"GB is free: {split / 1e9:,.1f} GB for one fold of {ratings.name} with lists of "
            f"{length}, and {kept / 1e9:,.1f} GB for the results of {repeats:,} repeats. "
            "Use fewer repeats, systems or users."
        )
    return int((free - kept) // split)

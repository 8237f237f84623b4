"""Running an experiment many times: where, on how many threads, and whether it fits."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from threading import Lock

from crowdpop.data.memory import available_memory
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import BLOCK_CELLS, SeedPath
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.parallel import Progress, local_workers, outcomes_of
from crowdpop.evaluation.sums import Tally

Repeat = Callable[..., Tally]  # as `Experiment.repeat`

MOST_PARTS = 500_000
THREADS_PAY_FROM = 300_000  # ratings and list slots; on fewer, threads mostly wait for the GIL


@dataclass
class Runner:
    """Runs the batches of one command, and keeps count of their progress and their faults."""

    parts: int  # in all batches
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    protocols: int = 1  # whose results one tally holds
    done: float = 0  # in parts
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)
    _counting: Lock = field(default_factory=Lock)

    def __post_init__(self) -> None:
        if self.parts > MOST_PARTS:
            raise CrowdpopError(
                f"This job would train every system {self.parts:,} times, and the limit is "
                f"{MOST_PARTS:,}. Ask for fewer repeats or shuffles."
            )

    def __call__(
        self, experiment: Experiment, seeds: Sequence[SeedPath], repeat: Repeat = Experiment.repeat
    ) -> list[Tally]:
        """One tally for each seed."""
        threads, within = 1, 1
        if not self.scheduler:
            threads = self._threads(experiment, len(seeds))
            within = max(threads // len(seeds), 1)  # spare threads share out one repeat's folds
            experiment = replace(experiment, advance=self._advance)
        calls = [partial(repeat, experiment, seed, threads=within) for seed in seeds]
        tallies = []
        with experiment.systems.library_settings():
            for tally in outcomes_of(calls, min(threads, len(seeds)), self.scheduler):
                tallies.append(tally)
                self.faults.update(tally.faults)
                if self.scheduler:
                    self._advance(tally.parts)
        return tallies

    def _advance(self, parts: float) -> None:
        with self._counting:
            self.done += parts
            if self.progress:
                self.progress(round(self.done, 6), self.parts)

    def _threads(self, experiment: Experiment, repeats: int) -> int:
        wanted = _default_threads(experiment, repeats)
        if self.jobs is not None:
            wanted = local_workers(self.jobs)
        return min(wanted, threads_that_fit(experiment, repeats, self.protocols))


def _default_threads(experiment: Experiment, repeats: int) -> int:
    ratings, systems, cores = experiment.data.ratings, experiment.systems, local_workers(None)
    if systems.callables:  # a user's recommender may share one model between calls
        return 1
    size = len(ratings) + experiment.length * ratings.n_users
    if size < THREADS_PAY_FROM and not systems.personalised:
        return 1
    if repeats > 1:
        return cores
    # Three threads finish five folds on two cores sooner, since no core idles during the last.
    parts = experiment.split.parts
    return ceil(parts / max(parts // cores, 1))


def threads_that_fit(experiment: Experiment, repeats: int, protocols: int) -> int:
    """How many parts the free memory can hold at once. Refuses the job if not even one."""
    ratings, systems = experiment.data.ratings, experiment.systems
    length = experiment.length
    sums = 2 * protocols + 7 * (ratings.known is not None)  # per user and metric, over all views
    tally = 8 * sums * ratings.n_users * len(systems.names) * len(experiment.metrics)
    part = 16 * len(ratings) + 100 * length * ratings.n_users + 2 * tally
    if systems.personalised:
        part += 60 * len(ratings) + 120 * experiment.discovered_pairs + 60 * BLOCK_CELLS
    if systems.neighbours:
        part += 6000 * ratings.n_users  # the candidates for their nearest neighbours
    kept, free = repeats * tally, available_memory()
    if kept + part > free:
        raise CrowdpopError(
            f"This job needs about {(kept + part) / 1e9:,.1f} GB of memory and {free / 1e9:,.1f} "
            f"GB is free: {part / 1e9:,.1f} GB for one fold of {ratings.name} with lists of "
            f"{length}, and {kept / 1e9:,.1f} GB for the results of {repeats:,} repeats. "
            "Use fewer repeats, systems or users."
        )
    return int((free - kept) // part)

"""Independent tasks on the local cores or on a Dask cluster, through joblib."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from crowdpop.errors import CrowdpopError

Task = TypeVar("Task")
Returned = TypeVar("Returned")
Progress: TypeAlias = Callable[[int, int], None]

WAIT_SECONDS = 3.0  # for a scheduler to answer, and again for its first worker


def run_tasks(
    function: Callable[[Task], Returned],
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Returned]:
    """`[function(task) for task in tasks]`, on `jobs` threads (default: one per core).

    A task must carry its own seed, so that its outcome is the same wherever and however often it
    runs. With `scheduler`, the tasks go to that Dask cluster. Ctrl-C starts no further task.

    >>> run_tasks(abs, [-2, 1, -3])
    [2, 1, 3]
    """
    # Data bound to the call travels with it. As an argument joblib would scatter it to one
    # Dask worker, and it would be lost if that worker died.
    calls = [partial(function, task) for task in tasks]
    outcomes: list[Returned] = []
    for outcome in outcomes_of(calls, jobs if len(calls) > 1 else 1, scheduler):
        outcomes.append(outcome)
        if progress:
            progress(len(outcomes), len(calls))
    return outcomes


def local_workers(jobs: int | None) -> int:
    """The number of threads that `jobs` stands for."""
    if jobs is None:
        return int(cpu_count())
    if jobs < 1:
        raise CrowdpopError(f"jobs must be at least 1, not {jobs}.")
    return jobs


def outcomes_of(
    calls: Iterable[Callable[[], Returned]], jobs: int | None, scheduler: str | None = None
) -> Iterator[Returned]:
    """Each call's outcome, in order. Calls are drawn only a little ahead of the workers."""
    if scheduler is None and local_workers(jobs) == 1:
        yield from (call() for call in calls)
        return
    with _backend(jobs, scheduler):
        parallel = Parallel(return_as="generator", batch_size=1, pre_dispatch="n_jobs")
        yield from parallel(delayed(call)() for call in calls)


@contextmanager
def _backend(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        with parallel_config("threading", n_jobs=local_workers(jobs)):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise CrowdpopError("A cluster needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = Client(scheduler, timeout=WAIT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CrowdpopError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise CrowdpopError(
                f"The Dask scheduler at {scheduler} has no workers. "
                f"Start one with `dask worker {scheduler}`, or leave out --scheduler."
            ) from error
        with parallel_config("dask", n_jobs=-1):
            yield

"""Independent tasks on the local cores or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from crowdpop.errors import CrowdpopError

Task = TypeVar("Task")
Returned = TypeVar("Returned")
Progress: TypeAlias = Callable[[float, int], None]  # the steps that are done, and all steps

WAIT_SECONDS = 3.0  # for a scheduler to answer, and again for its first worker

# Once one large block has been freed, glibc keeps freed memory for the next array. Otherwise it
# hands that back to the system, and page faults take up to a third of an experiment's time.
np.empty(30 * 2**20, np.uint8)


class Workers(NamedTuple):
    size: int
    start: Callable[[Callable[[], Any]], Callable[[], Any]]  # returns what waits for the outcome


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
    calls = [partial(function, task) for task in tasks]
    threads = min(local_workers(jobs), len(calls))
    outcomes: list[Returned] = []
    for outcome in outcomes_of(calls, threads, scheduler):
        outcomes.append(outcome)
        if progress:
            progress(len(outcomes), len(calls))
    return outcomes


def local_workers(jobs: int | None) -> int:
    """The number of threads that `jobs` stands for."""
    if jobs is None:
        if hasattr(os, "sched_getaffinity"):  # a job scheduler may grant only some of the cores
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if jobs < 1:
        raise CrowdpopError(f"jobs must be at least 1, not {jobs}.")
    return jobs


def outcomes_of(
    calls: Iterable[Callable[[], Returned]], threads: int, scheduler: str | None = None
) -> Iterator[Returned]:
    """Each call's outcome, in order. Calls are drawn only a little ahead of the workers."""
    if scheduler is None and threads <= 1:
        for call in calls:
            yield call()
        return
    with _cluster(scheduler) if scheduler else _threads(threads) as workers:
        started: deque[Callable[[], Returned]] = deque()
        for call in calls:
            started.append(workers.start(call))
            if len(started) > workers.size:
                yield started.popleft()()
        for wait in started:
            yield wait()


@contextmanager
def _threads(size: int) -> Iterator[Workers]:
    # Unlike those of `concurrent.futures`, these threads do not hold up the exit after Ctrl-C.
    def start(call: Callable[[], Returned]) -> Callable[[], Returned]:
        outcome: Future[Returned] = Future()
        pool.apply_async(_settle, (outcome, call))
        return outcome.result

    with ThreadPool(size) as pool:
        yield Workers(size, start)


def _settle(outcome: Future[Returned], call: Callable[[], Returned]) -> None:
    try:
        outcome.set_result(call())
    except BaseException as error:  # the pool would lose a `sys.exit`, and wait for ever
        outcome.set_exception(error)


@contextmanager
def _cluster(scheduler: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError as error:
        raise CrowdpopError("A cluster needs Dask: pip install 'dask[distributed]'") from error
    connect: Any = distributed.Client
    try:
        client = connect(scheduler, timeout=WAIT_SECONDS)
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
        size = 2 * sum(client.nthreads().values())  # so that none waits for its next task
        yield Workers(size, lambda call: client.submit(call, pure=False).result)

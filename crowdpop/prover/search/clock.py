"""One time limit for all the work of a call."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from crowdpop.errors import CrowdpopError

TIME_LIMIT = 30.0  # seconds


class OutOfTime(Exception):
    """The time for this piece of work is used up."""


class Clock:
    """It runs only inside `share`, so work that a result does later draws on the same limit."""

    def __init__(self, seconds: float) -> None:
        if not seconds > 0:
            raise CrowdpopError(f"The time limit must be above 0 seconds, not {seconds}.")
        self.limit = seconds
        self._unspent = seconds
        self._deadline: float | None = None

    @property
    def left(self) -> float:
        if self._deadline is None:
            return self._unspent
        return self._deadline - time.monotonic()

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfTime

    @contextmanager
    def share(self, fraction: float = 1.0, most: float = math.inf) -> Iterator[None]:
        """Allow the work inside a fraction of the time that is left, and `most` seconds at most."""
        outer, start = self._deadline, time.monotonic()
        self._deadline = start + min(self.left * fraction, most)
        try:
            yield
        finally:
            self._deadline = outer
            if outer is None:
                self._unspent -= time.monotonic() - start

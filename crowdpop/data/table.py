"""Cells as a file or a DataFrame holds them, before any has a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import psutil
import pyarrow as pa

from crowdpop.errors import CrowdpopError


@dataclass(frozen=True)
class Table:
    name: str
    header: Sequence[str] | None
    width: int
    column: Callable[[int], pa.ChunkedArray]  # one at a time, so a large file is never held whole
    place: Callable[[int], str] = lambda row: f"row {row + 1}"

    def mistake(self, row: int, column: int, problem: str) -> CrowdpopError:
        title = f" ({self.header[column]})" if self.header else ""
        return CrowdpopError(
            f"{self.name}, {self.place(row)}, field {column + 1}{title}: {problem}"
        )


def require_memory(name: str, needed: int) -> None:
    free = psutil.virtual_memory().available
    if needed > free:
        raise CrowdpopError(
            f"{name} needs at least {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are "
            "free. Take a sample of its users, or use a larger machine."
        )

"""Cells as a file or a DataFrame holds them, before any has a meaning."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa

from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from pandas import DataFrame

TableSource: TypeAlias = "str | os.PathLike[str] | DataFrame"
MATRIX_TITLES = ["matrix row", "matrix column", "matrix entry"]


@dataclass(frozen=True)
class RawTable:
    name: str
    header: Sequence[str] | None
    width: int
    column: Callable[[int], pa.ChunkedArray]  # one at a time, so a large file is never held whole
    locate: Callable[[int], str] = lambda row: f"row {row + 1}"

    def title(self, place: int) -> str:
        if self.header and self.header[place]:
            return self.header[place]
        return f"column {place + 1}"

    def mistake(self, row: int, place: int, problem: str) -> CrowdpopError:
        where = f"{self.name}, {self.locate(int(row))}, field {place + 1}"
        if self.header:
            where += f" ({self.header[place]})"
        return CrowdpopError(f"{where}: {problem}")

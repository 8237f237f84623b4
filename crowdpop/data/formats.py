"""Opening whatever holds a table: text, JSON, Parquet, a matrix, a DataFrame, standard input."""

import io
import json
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from crowdpop.data import cells, files
from crowdpop.data.delimited import delimited_table
from crowdpop.data.memory import require_memory
from crowdpop.data.table import MATRIX_TITLES, RawTable, TableSource
from crowdpop.errors import CrowdpopError

# Peak memory of reading Parquet and JSON, as measured.
BYTES_PER_ROW = 45
BYTES_PER_JSON_BYTE = 10
_OPENS_AS_JSON = re.compile(rb'([#/`].*)?[\s\[]*\{\s*"')  # also below a comment, to name it
_UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def open_table(source: TableSource) -> RawTable:
    """A table with at least one row."""
    if hasattr(source, "iloc") or hasattr(source, "__arrow_c_stream__"):
        return _frame_table("DataFrame", source)
    if not isinstance(source, str | os.PathLike):
        raise CrowdpopError(f"A table is a path or a DataFrame, not {type(source).__name__}.")
    try:
        if str(source) == "-":
            return _file_table("standard input", files.piped("The input", sys.stdin.buffer))
        path = Path(source).expanduser()
        if path.is_dir():
            return _parquet_folder(path)
        with path.open("rb") as file:
            if not file.seekable():
                return _file_table(path.name, files.piped(path.name, file))
            if file.peek(4).startswith(b"PAR1"):
                return _parquet_table(path.name, path)
            return _file_table(path.name, file)
    except (*_UNREADABLE, pa.ArrowException) as error:
        reason = getattr(error, "strerror", None) or error
        raise CrowdpopError(f"Cannot read {source}: {reason}") from error


def _file_table(name: str, file: IO[bytes]) -> RawTable:
    data = files.content(name, file)
    if data[:4].to_pybytes() == b"PAR1":
        return _parquet_table(name, data)
    data = files.as_utf8(data)
    start = data[:4096].to_pybytes()
    if b"\0" in start:
        raise CrowdpopError(f"{name} holds NUL bytes, as a workbook does. Save it as CSV text.")
    if _OPENS_AS_JSON.match(start):
        return _json_table(name, data)
    if start.startswith(b"%%MatrixMarket"):
        return _matrix_market_table(name, data)
    if re.match(rb"\s*\d+:\s+\d+,", start):
        raise CrowdpopError(
            f"{name} is in the Netflix Prize's form, with each movie above its ratings. Write the "
            "movie on every row, as in user,item,rating,date."
        )
    table = delimited_table(name, data)
    if re.search(r"\.ascii(\.\w+)?$", name.lower()):
        return _matrix_table(table)
    return table


def _parquet_table(name: str, source: Path | pa.Buffer) -> RawTable:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(source, pre_buffer=False)

    def read(title: str) -> pa.ChunkedArray:
        # Columns are read side by side, so each takes a reader of its own.
        reader = ParquetFile(source, metadata=file.metadata, pre_buffer=False)
        batches = reader.iter_batches(1 << 20, columns=[title], use_threads=False)
        return pa.chunked_array([batch[0] for batch in batches])

    return _columnar_table(name, file.schema_arrow.names, file.metadata.num_rows, read)


def _parquet_folder(folder: Path) -> RawTable:
    """The parts that Spark writes, also in subfolders such as day=3."""
    from pyarrow.dataset import dataset

    if not any(folder.rglob("*.parquet")):
        raise CrowdpopError(f"{folder} is a folder with no Parquet files. Name a file.")
    parts = dataset(folder, format="parquet", partitioning="hive")
    name, titles = folder.resolve().name, parts.schema.names
    return _columnar_table(name, titles, parts.count_rows(), lambda one: parts.to_table([one])[0])


def _columnar_table(
    name: str, titles: list[str], rows: int, read: Callable[[str], pa.ChunkedArray]
) -> RawTable:
    if not rows:
        raise CrowdpopError(f"{name} has no rows.")
    require_memory(name, rows * BYTES_PER_ROW)

    def column(place: int) -> pa.ChunkedArray:
        if titles.count(titles[place]) > 1:
            raise CrowdpopError(f"{name} has two columns named {titles[place]!r}. Rename one.")
        try:
            return read(titles[place])
        except (OSError, pa.ArrowException) as error:
            raise CrowdpopError(f"Cannot read {name}: {error}") from error

    return RawTable(name, titles, len(titles), column)


def _frame_table(name: str, frame: Any) -> RawTable:
    if not hasattr(frame, "iloc"):
        table = pa.table(frame)
        return _columnar_table(name, table.column_names, len(table), table.column)
    import pandas as pd

    frame = pd.DataFrame(frame)  # it may be a Series
    if not len(frame):
        raise CrowdpopError(f"{name} has no rows.")
    indexed = [level for level in frame.index.names if level and level not in frame]
    if indexed:
        frame = frame.reset_index(indexed)

    def column(place: int) -> pa.ChunkedArray:
        series = frame.iloc[:, place]
        try:
            array = pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # mixed, sparse, or past 64 bits
            texts = series.astype(object).map(cells.as_text, na_action="ignore")
            array = pa.array(texts, from_pandas=True)
        return pa.table([array], ["cells"])[0]

    return RawTable(name, list(map(str, frame.columns)), frame.shape[1], column)


def _json_table(name: str, data: pa.Buffer) -> RawTable:
    """An object a line, or one array of objects."""
    import pandas as pd

    require_memory(name, len(data) * BYTES_PER_JSON_BYTE)
    text = str(data, "utf-8")
    if re.match(r"\s*\{", text):
        text = "[" + re.sub(r"\}(?=[ \t]*[\r\n]\s*\{)", "},", text) + "]"
    try:
        records = json.loads(text)
    except json.JSONDecodeError as error:
        raise CrowdpopError(f"{name}, line {error.lineno}: this is not valid JSON.") from error
    if not all(isinstance(record, dict) for record in records):
        raise CrowdpopError(f"{name} must hold one JSON object for each row.")
    return _frame_table(name, pd.DataFrame(records, dtype=object))


def _matrix_market_table(name: str, data: pa.Buffer) -> RawTable:
    """Rows are users and columns are items. Ids count from 1, as in the file."""
    from scipy.io import mmread
    from scipy.sparse import coo_array

    try:
        matrix = coo_array(mmread(io.BytesIO(data)))
    except (ValueError, OverflowError, MemoryError) as error:
        raise CrowdpopError(f"Cannot read {name} as a Matrix Market file: {error}") from error
    entries = pa.table([matrix.row + 1, matrix.col + 1, matrix.data], MATRIX_TITLES)
    return _frame_table(name, entries)


def _matrix_table(matrix: RawTable) -> RawTable:
    """Coat's form: a row per user, a column per item, 0 for missing. Ids count from 0."""
    columns = [cells.numbers(matrix, place, "value") for place in range(matrix.width)]
    values = np.column_stack(columns)
    user, item = np.nonzero(values)
    entries = pa.table([user, item, values[user, item]], MATRIX_TITLES)
    table = _frame_table(matrix.name, entries)
    return replace(table, locate=lambda row: matrix.locate(user[row]))

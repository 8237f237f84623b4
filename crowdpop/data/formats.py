"""Opening whatever holds ratings: text, gzip, Parquet, a matrix, a DataFrame, standard input."""

import gzip
import io
import json
import os
import sys
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from crowdpop.data.cells import as_text, numbers
from crowdpop.data.delimited import delimited_table
from crowdpop.data.table import Table, require_memory
from crowdpop.errors import CrowdpopError

# Peak memory of reading, as measured.
BYTES_PER_ROW = 45
BYTES_PER_TEXT_BYTE = 5


def open_table(source: Any) -> Table:
    if hasattr(source, "__arrow_c_stream__"):
        return _frame_table(source)
    if not isinstance(source, str | os.PathLike):
        raise CrowdpopError(
            f"Ratings come from a path or a DataFrame, not {type(source).__name__}."
        )
    try:
        if str(source) == "-":
            return _file_table(
                "standard input", io.BytesIO(_content("The input", sys.stdin.buffer))
            )
        path = Path(source).expanduser()
        with path.open("rb") as file:
            seekable = file if file.seekable() else io.BytesIO(_content(path.name, file))
            return _file_table(path.name, seekable, path if file.seekable() else None)
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        reason = getattr(error, "strerror", None) or error
        raise CrowdpopError(f"Cannot read {source}: {reason}") from error


def _file_table(name: str, file: IO[bytes], path: Path | None = None) -> Table:
    magic, size = file.read(4), file.seek(0, os.SEEK_END)
    file.seek(0)
    if magic == b"PAR1":
        return _parquet_table(name, path or pa.py_buffer(file.read()))
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise CrowdpopError(f"{name} is an archive or a workbook. Unpack it, or save it as CSV.")
    require_memory(name, size * BYTES_PER_TEXT_BYTE)
    data = _content(name, gzip.GzipFile(fileobj=file)) if magic[:2] == b"\x1f\x8b" else file.read()
    if not data.isascii():  # Ids are opaque: a byte that is not Unicode only has to stay distinct.
        data = data.decode(json.detect_encoding(data), "backslashreplace").encode()
    table = delimited_table(name, data)
    return _matrix_table(table) if name.lower().removesuffix(".gz").endswith(".ascii") else table


def _content(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    """All of a stream whose size is not known beforehand."""
    content = io.BytesIO()
    while content.write(stream.read(1 << 24)):
        require_memory(name, content.tell() * (BYTES_PER_TEXT_BYTE - 1))
    return content.getvalue()


def _parquet_table(name: str, source: Path | pa.Buffer) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(source, pre_buffer=False)
    require_memory(name, file.metadata.num_rows * BYTES_PER_ROW)
    names = file.schema_arrow.names

    def column(place: int) -> pa.ChunkedArray:
        try:
            # Columns are read side by side, so each takes a reader of its own.
            reader = ParquetFile(source, metadata=file.metadata, pre_buffer=False)
            batches = reader.iter_batches(1 << 20, columns=[names[place]], use_threads=False)
            return pa.chunked_array([b[0] for b in batches], file.schema_arrow.types[place])
        except (OSError, pa.ArrowException) as error:
            raise CrowdpopError(f"Cannot read {name}: {error}") from error

    return Table(name, _header(names), len(names), column)


def _frame_table(frame: Any) -> Table:
    if not hasattr(frame, "iloc"):
        table = pa.table(frame)
        return Table("DataFrame", _header(table.column_names), table.num_columns, table.column)
    import pandas as pd

    frame = pd.DataFrame(frame)  # it may be a Series
    indexed = [name for name in frame.index.names if name and name not in frame]
    frame = frame.reset_index(indexed) if indexed else frame

    def column(place: int) -> pa.ChunkedArray:
        cells = frame.iloc[:, place]
        try:
            array = pa.array(cells, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # mixed, sparse, or past 64 bits
            array = pa.array(
                cells.astype(object).map(as_text, na_action="ignore"), from_pandas=True
            )
        return pa.chunked_array(array if isinstance(array, pa.ChunkedArray) else [array])

    return Table("DataFrame", _header(list(map(str, frame.columns))), frame.shape[1], column)


def _header(names: list[str]) -> list[str] | None:
    """Columns that are merely numbered have no header."""
    return None if all(name.isdigit() for name in names) else names


def _matrix_table(matrix: Table) -> Table:
    """Coat's form: a row per user, a column per item, 0 for missing. Ids count from 0."""
    values = np.column_stack([numbers(matrix, place, "value") for place in range(matrix.width)])
    user, item = np.nonzero(values)
    columns = [pa.chunked_array([cells]) for cells in (user, item, values[user, item])]
    return Table(matrix.name, None, 3, columns.__getitem__, lambda row: matrix.place(user[row]))

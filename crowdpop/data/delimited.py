"""Delimited text. Arrow reads the rows, and the csv module tells which line each is on."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crowdpop.data.layout import (
    HEAD_BYTES,
    HEAD_ROWS,
    Row,
    are_item_lists,
    find_header,
    find_separator,
)
from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError


def delimited_table(name: str, data: pa.Buffer) -> Table:
    separator = find_separator(name, data[:HEAD_BYTES].to_pybytes().decode("utf-8-sig", "replace"))
    if separator == "::":
        data, separator = arrow_copy(data.to_pybytes().replace(b"::", b"\t")), "\t"
    head = list(islice(_rows(name, data, separator), HEAD_ROWS))
    rows = [row for _, row in head]
    if not rows:
        raise CrowdpopError(f"{name} is empty.")
    if separator == " " and are_item_lists(rows):
        return _item_lists(name, data)
    header, first = find_header(rows)
    if first == len(rows):
        raise CrowdpopError(f"{name} has a header and no rows.")
    width = len(header) if header else mode(map(len, rows[first:]))

    def body() -> Iterator[tuple[int, Row]]:
        return islice(_rows(name, data, separator), first, None)

    def locate(row: int) -> str:
        for line, _ in islice(body(), row, None):
            return f"line {line}"
        return "a row that looks blank"

    data_rows = data[_start_of_line(data, head[first][0]) :]
    has_quotes = ord('"') in np.frombuffer(data_rows, np.uint8)
    cells = _parse_even(data_rows, separator, width, has_quotes)
    if cells is None:
        cells = _parse(_evened(name, body(), width), ",", width, has_quotes)
    if has_quotes and _any_cell(cells, b"\r\n", "[\r\n]"):
        # A stray quote swallows the rows up to the next one, unless quotes must be well formed.
        deque(_rows(name, data, separator, strict=True), maxlen=0)
    # Spreadsheets leave empty columns around the data.
    used = [place for place in range(width) if cells[place].null_count < len(cells)]
    used += [place for place, title in enumerate(header or ()) if title]
    kept = range(min(used, default=0), max(used, default=0) + 1)
    if header:
        header = header[kept.start : kept.stop]
    return Table(name, header, len(kept), cells.select(kept).column, locate)


def _start_of_line(data: pa.Buffer, line: int) -> int:
    start = 0
    for end in islice(re.finditer(rb"\r\n?|\n", data), line - 1):
        start = end.end()
    return start


def _rows(
    name: str, data: pa.Buffer, separator: str, *, strict: bool = False
) -> Iterator[tuple[int, Row]]:
    """The rows that are not blank, without their padding, each with the line that it starts on."""
    csv.field_size_limit(2**31 - 1)
    text = io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", "backslashreplace", newline="")
    lines: Iterator[str] = text
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            row = list(map(str.strip, cells))
            if any(row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise CrowdpopError(
            f"{name}, line {line}: a quote seems to be left open. Put quotes around a value "
            "that holds one, and double the quotes inside it."
        ) from error


def _parse(data: pa.Buffer, separator: str, width: int, has_quotes: bool) -> pa.Table:
    """Every cell as text, and an empty one as null."""
    names = list(map(str, range(width)))
    return pyarrow.csv.read_csv(
        data,
        pyarrow.csv.ReadOptions(column_names=names),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=["", " ", "  "],
            strings_can_be_null=True,
        ),
    )


def _parse_even(data: pa.Buffer, separator: str, width: int, has_quotes: bool) -> pa.Table | None:
    """None for what Arrow has no option for: ragged or blank rows, and padding outside quotes."""
    try:
        cells = _parse(data, separator, width, has_quotes)
    except pa.ArrowInvalid:
        return None
    if all(column.null_count for column in cells.columns):
        return None
    if has_quotes and _any_cell(cells, b'"', '^ +"'):
        return None
    return cells


def _evened(name: str, rows: Iterator[tuple[int, Row]], width: int) -> pa.Buffer:
    text = io.StringIO()
    writer = csv.writer(text)
    for line, row in rows:
        if any(row[width:]):
            raise CrowdpopError(
                f"{name}, line {line}: {len(row)} fields where {width} are expected. Put quotes "
                "around a value that holds the separator."
            )
        writer.writerow(row[:width] + [""] * (width - len(row)))
    return arrow_copy(text.getvalue().encode())


def _any_cell(cells: pa.Table, marks: bytes, pattern: str) -> bool:
    """Does a cell match? Looking first for a byte that the pattern needs is far faster."""
    for column in cells.columns:
        for chunk in filter(len, column.chunks):
            text = chunk.buffers()[2].to_pybytes()
            is_marked = any(mark in text for mark in marks)
            if is_marked and pc.any(pc.match_substring_regex(chunk, pattern)).as_py():
                return True
    return False


def arrow_copy(data: bytes) -> pa.Buffer:
    """Arrow's threads abort the process if they release a Python object while Python exits."""
    copy = pa.BufferOutputStream()
    copy.write(data)
    return copy.getvalue()


def _item_lists(name: str, data: pa.Buffer) -> Table:
    users, items = [], []
    for _, row in _rows(name, data, " "):
        users += row[:1] * (len(row) - 1)
        items += row[1:]
    return Table(name, None, 2, pa.table([users, items], ["user", "item"]).column)

"""Delimited text. Its first lines give the separator and the header, and Arrow reads the rows."""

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

from crowdpop.data.cells import WORDS_FOR_NOTHING, as_number
from crowdpop.data.names import role_of
from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError

# By priority: a comma may be a decimal mark, and a space may be padding.
SEPARATORS = ("\t", ";", "::", ",", "|", " ")
HEAD_ROWS = 200
HEAD_BYTES = 1 << 16
_QUOTED = re.compile(r'(?<![^\s,;|:"])"[^"]*"')
_DECIMAL_COMMA_AFTER_SPACES = re.compile(r"(?m)^( *[^\s,]+ +[^\s,]+ +\d+),(?=\d+( [^,\n]*)?$)")

Row = list[str]


def delimited_table(name: str, data: pa.Buffer) -> Table:
    separator = _separator(name, data[:HEAD_BYTES].to_pybytes().decode("utf-8-sig", "replace"))
    if separator == "::":
        data, separator = arrow_copy(data.to_pybytes().replace(b"::", b"\t")), "\t"
    head = list(islice(_rows(name, data, separator), HEAD_ROWS))
    rows = [row for _, row in head]
    if separator == " " and _are_item_lists(rows):
        return _item_lists(name, data)
    header, first = _header(rows)
    if first == len(rows):
        raise CrowdpopError(f"{name} has a header and no rows.")
    width = len(header) if header else mode(map(len, rows[first:]))

    def body() -> Iterator[tuple[int, Row]]:
        return islice(_rows(name, data, separator), first, None)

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
    kept = range(min(used), max(used) + 1)
    return Table(
        name,
        header and header[kept.start : kept.stop],
        len(kept),
        cells.select(kept).column,
        lambda row: f"line {next(islice(body(), row, None))[0]}",
    )


def _separator(name: str, head: str) -> str:
    """The first that stands between values on nearly every line, or else on the last."""
    text = _QUOTED.sub("q", "\n".join(head.splitlines()))
    text = _DECIMAL_COMMA_AFTER_SPACES.sub(r"\1.", text)
    lines = [line for line in text.split("\n") if line.strip("".join(SEPARATORS))][:HEAD_ROWS]
    if not lines:
        raise CrowdpopError(f"{name} is empty.")
    for sample, share in ((lines[len(lines) // 2 :], 0.9), (lines[-1:], 1), (lines, 0.4)):
        for separator in SEPARATORS:
            hits = sum(separator in line.strip(separator + " ") for line in sample)
            if hits >= share * len(sample):
                return separator
    raise CrowdpopError(
        f"{name} has one column. Separate user, item and rating by commas, tabs, semicolons, "
        "spaces or '::'."
    )


def _header(rows: list[Row]) -> tuple[Row | None, int]:
    """The header, if there is one, and the first row of data. Titles above them drop out."""
    roles = [len(set(map(role_of, row)) - {None}) * _is_wordy(row) for row in rows[:20]]
    if max(roles) > 1:
        first = roles.index(max(roles)) + 1
        return _aligned(rows[first - 1], rows[first:]), first
    first = 0
    while first < len(rows) - 1 and _is_title(rows[first], rows[-1]):
        first += 1
    top, below = rows[first], rows[first + 1 :]
    if below and below[0][0] and top == ["", *map(str, range(len(top) - 1))]:  # from pandas
        return top, first + 1
    has_numbers = any(None not in map(as_number, column) for column in zip(*below, strict=False))
    has_gaps = set(map(str.lower, _filled(top))) & set(WORDS_FOR_NOTHING)
    is_whole = len(_filled(top)) >= len(_filled(rows[-1])) - 1
    if has_numbers and _is_wordy(top) and is_whole and not has_gaps:
        return top, first + 1
    return None, first


def _start_of_line(data: pa.Buffer, line: int) -> int:
    start = 0
    for end in islice(re.finditer(rb"\r\n?|\n", data), line - 1):
        start = end.end()
    return start


def _filled(row: Row) -> Row:
    return list(filter(None, row))


def _is_wordy(row: Row) -> bool:
    return all(as_number(cell) is None for cell in row)


def _is_title(row: Row, data: Row) -> bool:
    filled = _filled(row)
    if filled[0] == "#" or (filled[0][0] == "#" and len(filled) != len(_filled(data))):
        return True
    return len(filled) == 1 and any(map(str.isalpha, filled[0]))


def _aligned(titles: Row, body: list[Row]) -> Row:
    """A header may start with a comment's "#", and R's has no title for the row numbers."""
    if body and titles[0] == "#" and len(body[-1]) < len(titles):
        return titles[1:]
    if len(body) > 1 and all(len(_filled(row)) == len(titles) + 1 for row in body):
        row_names = [row[0] for row in body]
        if row_names == [str(number + 1) for number in range(len(body))]:
            return ["", *titles]
    return titles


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
    """Does a cell match? Looking first for a byte that the pattern needs is 20 times faster."""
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


def _are_item_lists(rows: list[Row]) -> bool:
    """LightGCN's form: a line for each user, who is followed by any number of items."""
    users = {row[0] for row in rows}
    is_numeric = all("".join(row).isdigit() for row in rows)
    return is_numeric and len(users) == len(rows) and len(set(map(len, rows))) > 2


def _item_lists(name: str, data: pa.Buffer) -> Table:
    users, items = [], []
    for _, row in _rows(name, data, " "):
        users += row[:1] * (len(row) - 1)
        items += row[1:]
    return Table(name, None, 2, pa.table([users, items], ["user", "item"]).column)

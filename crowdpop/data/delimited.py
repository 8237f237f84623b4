"""Delimited text. Arrow parses the rows, and the csv module tells which line each is on."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crowdpop.data.files import arrow_copy
from crowdpop.data.layout import Row, find_header, find_separator
from crowdpop.data.table import RawTable
from crowdpop.errors import CrowdpopError

HEAD_ROWS = 500
HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class _Text:
    name: str
    data: pa.Buffer
    separator: str
    first: int = 0  # how many rows are titles or the header

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, Row]]:
        """The rows that are not blank, without padding, each with the line that it starts on."""
        return islice(self._all_rows(strict), self.first, None)

    def _all_rows(self, strict: bool) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(2**31 - 1)
        lines: Iterator[str] = io.TextIOWrapper(pa.BufferReader(self.data), "utf-8", newline="")
        if self.separator == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                row = list(map(str.strip, cells))
                if any(row):
                    yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise CrowdpopError(
                f"{self.name}, line {line}: a quote seems to be left open. Put quotes around a "
                "value that holds one, and double the quotes inside it."
            ) from error

    def locate(self, row: int) -> str:
        for line, _ in islice(self.rows(), row, None):
            return f"line {line}"
        return "a row that looks blank"

    def misfit(self, line: int, row: Row, width: int) -> CrowdpopError:
        return CrowdpopError(
            f"{self.name}, line {line}: {len(row)} fields where {width} are expected. Fill in or "
            "remove the row, or put quotes around a value that holds the separator."
        )


def delimited_table(name: str, data: pa.Buffer) -> RawTable:
    start = str(data[:HEAD_BYTES], "utf-8", "ignore")
    separator = find_separator(start)
    if separator == "::":
        data, separator = arrow_copy(data.to_pybytes().replace(b"::", b"\t")), "\t"
    text = _Text(name, data, separator)
    head = list(islice(text.rows(), HEAD_ROWS))
    rows = [row for _, row in head]
    if not rows:
        raise CrowdpopError(f"{name} is empty.")
    if separator == " " and _are_item_lists(rows):
        return _item_lists(text)
    header, first = find_header(rows)
    if first == len(rows):
        raise CrowdpopError(f"{name} has a header and no rows.")
    width = len(header) if header else mode(map(len, rows[first:]))
    if width == 1:
        raise CrowdpopError(
            f"{name} has one column. Separate user, item and rating by commas, tabs, semicolons, "
            "spaces or '::'."
        )
    text = replace(text, first=first)
    if set(map(len, rows[first:])) != {width} or _is_padded(start, separator):
        body = _evened(text, width)
    else:
        body = data[_start_of_line(data, head[first][0]) :]
    cells = _parse(text, body, width)
    # Spreadsheets leave empty columns around the data.
    used = [place for place in range(width) if cells[place].null_count < len(cells)]
    used += [place for place, title in enumerate(header or ()) if title]
    kept = range(min(used, default=0), max(used, default=0) + 1)
    if header:
        header = header[kept.start : kept.stop]
    return RawTable(name, header, len(kept), cells.select(kept).column, text.locate)


def _parse(text: _Text, body: pa.Buffer, width: int) -> pa.Table:
    """Every cell as text, and an empty one as null. Blank rows drop out."""

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(text.separator + ' \t"') else "skip"

    pieces = np.array_split(np.frombuffer(body, np.uint8), len(body) // 2**18 + 1)
    has_quotes = any(ord('"') in piece for piece in pieces)  # with no copy of the file's size
    names = list(map(str, range(width)))
    try:
        cells = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=text.separator,
                newlines_in_values=has_quotes,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=["", " ", "  "],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        for line, row in text.rows():
            if len(row) != width:
                raise text.misfit(line, row, width) from None
        raise
    if has_quotes and _holds_line_break(cells):
        # A stray quote swallows the rows up to the next one, unless quotes must be well formed.
        deque(text.rows(strict=True), maxlen=0)
    if all(column.null_count for column in cells.columns):
        is_filled = cells[0].is_valid()
        for column in cells.columns[1:]:
            is_filled = pc.or_(is_filled, column.is_valid())
        cells = cells.filter(is_filled)
    return cells


def _is_padded(start: str, separator: str) -> bool:
    """Arrow would take aligning spaces for empty cells, and a quote after padding for text."""
    if separator == " ":
        return bool(re.search(r"(?m)^ | \r?$|  |\t", start))
    return bool(re.search(rf'(?m)(^|[{separator}]) +"(?!")', start))


def _evened(text: _Text, width: int) -> pa.Buffer:
    """The rows written again, without padding and all of one width."""
    evened = io.StringIO()
    writer = csv.writer(evened, delimiter=text.separator)
    for line, row in text.rows():
        if any(row[width:]):
            raise text.misfit(line, row, width)
        writer.writerow(row[:width] + [""] * (width - len(row)))
    return arrow_copy(evened.getvalue().encode())


def _start_of_line(data: pa.Buffer, line: int) -> int:
    start = 0
    for end in islice(re.finditer(rb"\r\n?|\n", data), line - 1):
        start = end.end()
    return start


def _holds_line_break(cells: pa.Table) -> bool:
    for column in cells.columns:
        for chunk in filter(len, column.chunks):
            characters = chunk.buffers()[2].to_pybytes()
            if b"\n" in characters or b"\r" in characters:
                return True
    return False


def _are_item_lists(rows: list[Row]) -> bool:
    """LightGCN's form: a line for each user, who is followed by any number of items."""
    users = {row[0] for row in rows}
    is_numeric = all("".join(row).isdigit() for row in rows)
    return is_numeric and len(users) == len(rows) and len(set(map(len, rows))) > 2


def _item_lists(text: _Text) -> RawTable:
    users, items = [], []
    for _, row in text.rows():
        users += row[:1] * (len(row) - 1)
        items += row[1:]
    return RawTable(text.name, None, 2, pa.table([users, items], ["user", "item"]).column)

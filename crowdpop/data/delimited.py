"""Delimited text. Arrow parses the rows. The csv module shows the first ones, and finds a line."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crowdpop.data.files import arrow_copy
from crowdpop.data.layout import Row, find_header, find_separator
from crowdpop.data.table import RawTable
from crowdpop.errors import CrowdpopError

HEAD_ROWS = 100
HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 21  # what Arrow parses at a time, and so the longest row


@dataclass(frozen=True)
class _Text:
    name: str
    data: pa.Buffer
    separator: str
    first_line: int = 1  # titles and the header are above it

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, Row]]:
        """The rows that are not blank, without padding, each with the line that it starts on."""
        csv.field_size_limit(2**31 - 1)
        lines = io.TextIOWrapper(pa.BufferReader(self.data), "utf-8", newline="")
        below = islice(lines, self.first_line - 1, None)
        reader = csv.reader(below, delimiter=self.separator, skipinitialspace=True, strict=strict)
        line = self.first_line
        try:
            for cells in reader:
                row = [cell.strip() for cell in cells]
                if any(row):
                    yield line, row
                line = self.first_line + reader.line_num
        except csv.Error as error:
            raise CrowdpopError(
                f"{self.name}, line {line}: a quote seems to be left open. Put quotes around a "
                "value that holds one, and double the quotes inside it."
            ) from error

    def body(self) -> pa.Buffer:
        start = 0
        for line_end in islice(re.finditer(rb"\r\n?|\n", self.data), self.first_line - 1):
            start = line_end.end()
        return self.data[start:]

    def locate(self, row: int) -> str:
        for line, _ in islice(self.rows(), row, None):
            return f"line {line}"
        return "a row that looks blank"

    def refuse_bad_rows(self, width: int, *, strict: bool = False) -> None:
        """Name the first row of another width or, if strict, with a stray quote."""
        for line, row in self.rows(strict=strict):
            if len(row) != width:
                raise CrowdpopError(
                    f"{self.name}, line {line}: {len(row)} fields where {width} are expected. Fill "
                    "in or remove the row, or put quotes around a value that holds the separator."
                )


def delimited_table(name: str, data: pa.Buffer) -> RawTable:
    text = _with_plain_separator(name, data)
    head = list(islice(text.rows(), HEAD_ROWS))
    rows = [row for _, row in head]
    if not rows:
        raise CrowdpopError(f"{name} is empty.")
    if text.separator == " " and _are_item_lists(rows):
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
    text = replace(text, first_line=head[first][0])
    cells = _cells(text, width)
    # Spreadsheets leave empty columns around the data.
    used = []
    for place, column in enumerate(cells.columns):
        if column.null_count < len(column) or (header and header[place]):
            used.append(place)
    kept = range(min(used, default=0), max(used, default=0) + 1)
    if header:
        header = header[kept.start : kept.stop]
    return RawTable(name, header, len(kept), cells.select(kept).column, text.locate)


def _with_plain_separator(name: str, data: pa.Buffer) -> _Text:
    """Arrow splits at one character, so `::` and runs of spaces become one. No line moves."""
    start = str(data[:HEAD_BYTES], "utf-8", "ignore")
    separator = find_separator(name, start)
    if separator == "::":
        return _Text(name, arrow_copy(data.to_pybytes().replace(b"::", b"\t")), "\t")
    if separator == " " and re.search(r"(?m)^ | \r?$|  |\t", start):
        squeezed = io.BytesIO()
        for line in data.to_pybytes().splitlines():
            squeezed.write(b" ".join(line.split()) + b"\n")
        data = arrow_copy(squeezed.getvalue())
    return _Text(name, data, separator)


def _cells(text: _Text, width: int) -> pa.Table:
    """Filling up short rows is slow, so it is done only once Arrow has met a row that misfits."""
    with suppress(pa.ArrowInvalid):
        return _parse(text, width)
    text = _filled_up(text, width)
    try:
        return _parse(text, width)
    except pa.ArrowInvalid:
        text.refuse_bad_rows(width)
        raise


def _filled_up(text: _Text, width: int) -> _Text:
    """Editors strip the separators of empty last cells, which Arrow needs. No line moves."""
    separator = text.separator.encode()
    quoted = re.compile(rb'(?<![^%b \r\n])"[^"]*(?:""[^"]*)*"' % separator)
    filled = io.BytesIO()
    for found in re.finditer(rb'((?:[^\r\n"]+|%b|")*)([\r\n]*)' % quoted.pattern, text.data):
        row, line_ends = map(bytes, found.groups())
        unquoted = quoted.sub(b"", row) if b'"' in row else row
        missing = width - 1 - unquoted.count(separator) if row else 0
        filled.write(row + separator * missing + line_ends)
    return replace(text, data=arrow_copy(filled.getvalue()))


def _parse(text: _Text, width: int) -> pa.Table:
    """Every cell as text, and an empty one as null. Blank rows drop out."""

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(text.separator + ' \t"') else "skip"

    body = text.body()
    has_quotes = _holds(body, b'"')
    if has_quotes and _holds(body, b' "'):  # Arrow takes a quote after padding for text
        padded_quote = rf'(?m)(^|[{text.separator}]) +"(?!")'.encode()
        body = arrow_copy(re.sub(padded_quote, rb'\1"', body.to_pybytes()))
    names = [str(place) for place in range(width)]
    cells = pyarrow.csv.read_csv(
        body,
        pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES),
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
    if has_quotes and _holds_line_break(cells):
        # A stray quote swallows the rows up to the next one.
        text.refuse_bad_rows(width, strict=True)
    if all(column.null_count for column in cells.columns):
        cells = cells.filter(reduce(pc.or_, map(pc.is_valid, cells.columns)))
    return cells


def _holds(data: pa.Buffer, characters: bytes) -> bool:
    """Search a small piece at a time, so that the file is never copied whole."""
    for start in range(0, len(data), HEAD_BYTES):
        if characters in data[start : start + HEAD_BYTES + 1].to_pybytes():
            return True
    return False


def _holds_line_break(cells: pa.Table) -> bool:
    for column in cells.columns:
        for chunk in filter(len, column.chunks):
            characters = chunk.buffers()[2]
            if _holds(characters, b"\n") or _holds(characters, b"\r"):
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

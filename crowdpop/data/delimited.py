"""Delimited text. The csv module finds the layout in the first lines, and Arrow reads the rest."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crowdpop.data.cells import is_missing, number
from crowdpop.data.columns import role_of
from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError

# By priority: a comma may be a decimal mark, and a space may be padding.
DELIMITERS = ("\t", ";", ",", "|", "::", " ")
HEAD_ROWS = 200
# Two ids and a rating with a decimal comma, which separates nothing.
_DECIMAL_COMMA = re.compile(r"(([^ ,]+ +){2}|([^:,]+::){2})\d+,\d+([ :][^,]*)?$")
_LINE_END = re.compile(rb"\r\n?|\n")


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def delimited_table(name: str, data: bytes) -> Table:
    if b"\0" in data[:4096]:
        raise CrowdpopError(f"{name} is not text, gzip or Parquet. Save it as CSV.")
    if re.match(rb'[\s\[]*\{\s*"', data):
        raise CrowdpopError(f"{name} is JSON. Save it as CSV or Parquet.")
    delimiter = _delimiter(name, data)
    if delimiter == "::":
        data, delimiter = data.replace(b"::", b"\t"), "\t"
    head = list(islice(_records(name, data, delimiter), HEAD_ROWS))
    header, body = _split(head)
    if not body:
        raise CrowdpopError(f"{name} has a header and no ratings.")
    width = (
        len(header.cells) if header else Counter(len(r.cells) for r in body).most_common(1)[0][0]
    )

    def records() -> Iterator[Record]:
        return islice(_records(name, data, delimiter), len(head) - len(body), None)

    above = head[-len(body) - 1].line if len(body) < len(head) else 0
    start = max((end.end() for end in islice(_LINE_END.finditer(data), above)), default=0)
    table = _parse_tidy(data, delimiter, width, start)
    if table is None:
        table = _parse(_tidied(name, records(), width), ",", width)
    if data.find(b'"', start) >= 0 and any(map(_spans_lines, table.columns)):
        # A stray quote swallows the rows up to the next one, unless quotes must be well formed.
        deque(_records(name, data, delimiter, strict=True), maxlen=0)
    # Spreadsheets leave empty columns around the data.
    rows = [header, *body] if header else body
    filled = [place for row in rows for place, cell in enumerate(row.cells[:width]) if cell]
    used = list(range(min(filled), max(filled) + 1))
    return Table(
        name,
        [header.cells[place] for place in used] if header else None,
        len(used),
        table.select(used).column,
        lambda row: f"line {next(islice(records(), row, None)).line}",
    )


def _records(name: str, data: bytes, delimiter: str, *, strict: bool = False) -> Iterator[Record]:
    """The rows that are not blank, without their padding."""
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    elif delimiter == "::":
        lines, delimiter = (line.replace("::", "\t") for line in lines), "\t"
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    done = 0
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield Record(reader.line_num, cells)
            done = reader.line_num
    except csv.Error as error:
        raise CrowdpopError(
            f"{name}, line {done + 1}: a quote seems to be left open. Put quotes around a value "
            "that holds one, and double the quotes inside it."
        ) from error


def _delimiter(name: str, data: bytes) -> str:
    """The first one that splits nearly all rows; failing that the last row, or half of them."""
    heads = {d: list(islice(_records(name, data, d), HEAD_ROWS)) for d in DELIMITERS}
    splits = {d: [len(record.filled) > 1 for record in head] for d, head in heads.items()}
    if not all(splits.values()):
        raise CrowdpopError(f"{name} is empty.")
    if all(_DECIMAL_COMMA.match(",".join(record.cells)) for record in heads[","][-5:]):
        del splits[","]
    usual = [delimiter for delimiter, split in splits.items() if sum(split) > 0.9 * len(split)]
    last = [delimiter for delimiter, split in splits.items() if split[-1]]
    half = [delimiter for delimiter, split in splits.items() if sum(split) >= len(split) / 2]
    if not last and not half:
        raise CrowdpopError(
            f"{name} has one column. Separate user, item and rating by commas, tabs, semicolons, "
            "spaces or '::'."
        )
    return next(iter([d for d in usual if d != " "] + last + half))


def _split(head: list[Record]) -> tuple[Record | None, list[Record]]:
    """The header, if there is one, and the rows of data. Titles above them drop out."""

    def names(record: Record) -> int:
        wordy = len(record.filled) > 1 and all(number(cell) is None for cell in record.cells)
        return len({role_of(cell) for cell in record.cells} - {None}) if wordy else 0

    best = max(head[:20], key=names)
    if names(best) > 1:
        body = head[head.index(best) + 1 :]
        return Record(best.line, _aligned(best.cells, body)), body
    while len(head) > 1 and _is_title(head[0], head[-1]):
        head = head[1:]
    first, *rest = head
    has_numbers = any(
        all(number(cell) is not None for cell in column)
        for column in zip(*(record.cells for record in rest), strict=False)
    )
    is_wordy = not any(number(cell) is not None or is_missing(cell) for cell in first.filled)
    is_whole = len(first.filled) >= len(head[-1].filled) - 1
    return (first, rest) if has_numbers and is_wordy and is_whole else (None, head)


def _aligned(names: list[str], body: list[Record]) -> list[str]:
    """A header may start with a comment's "#", and R's has no name for the row numbers."""
    if names[0] == "#" and all(len(row.cells) < len(names) for row in body[-1:]):
        return names[1:]
    is_numbered = all(
        row.cells[0] == str(count) and len(row.filled) == len(names) + 1
        for count, row in enumerate(body, 1)
    )
    return ["", *names] if is_numbered and len(body) > 1 else names


def _is_title(record: Record, data: Record) -> bool:
    first = record.filled[0]
    is_comment = first == "#" or (first[0] == "#" and len(record.filled) != len(data.filled))
    return is_comment or (len(record.filled) == 1 and bool(re.search(r"[^\W\d]", first)))


def _parse(data: bytes, delimiter: str, width: int, start: int = 0) -> pa.Table:
    names = list(map(str, range(width)))
    types = dict.fromkeys(names, pa.string())
    # Arrow's threads abort the process if they release a Python object while Python exits.
    copy = pa.BufferOutputStream()
    copy.write(memoryview(data)[start:])
    return pyarrow.csv.read_csv(
        copy.getvalue(),
        pyarrow.csv.ReadOptions(column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=data.find(b'"', start) >= 0
        ),
        pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
    )


def _parse_tidy(data: bytes, delimiter: str, width: int, start: int) -> pa.Table | None:
    """None if there are ragged rows, rows of empty cells, or padding outside quotes."""
    if data.find(b'"', start) >= 0 and data.find(b' "', start) >= 0:
        return None
    try:
        table = _parse(data, delimiter, width, start)
    except pa.ArrowInvalid:
        return None
    return None if all(map(_has_blanks, table.columns)) else table


def _has_blanks(column: pa.ChunkedArray) -> bool:
    shortest = pc.min(pc.binary_length(column)).as_py()
    return not shortest or bool(pc.any(pc.ascii_is_space(column)).as_py())


def _spans_lines(column: pa.ChunkedArray) -> bool:
    return any(pc.any(pc.match_substring(column, end)).as_py() for end in "\n\r")


def _tidied(name: str, records: Iterator[Record], width: int) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    for line, cells in records:
        if any(cells[width:]):
            raise CrowdpopError(
                f"{name}, line {line}: {len(cells)} fields where {width} are expected. Put quotes "
                "around a value that holds the separator."
            )
        writer.writerow((cells + [""] * width)[:width])
    return text.getvalue().encode()

"""The separator and the header of delimited text, from its first lines."""

import re
from itertools import product

from crowdpop.data.cells import WORDS_FOR_NOTHING, as_number
from crowdpop.data.names import role_of

MARKS = ("\t", ";", "::", ",", "|")  # a tie goes to the earlier one
TITLE_ROWS = 20  # the header is among these
_QUOTED = re.compile(r'(?<![^\s,;|:"])"[^"]*("|$)')
_SPACES_AND_DECIMAL_COMMA = re.compile(r" *[^\s,;]+ +[^\s,;]+ +\d+,\d+( [^,]*)?")

Row = list[str]


def find_separator(head: str) -> str:
    """One of the marks that half of the rows hold: the header's, or else CleverCSV's choice.

    Spaces are in names and dates too, so they separate only where nothing else does.
    """
    lines = _QUOTED.sub("text", head).splitlines()[:100]
    lines = [line for line in lines if line.strip()]
    rows = lines[len(lines) // 2 :]  # below any titles
    marks = [mark for mark in MARKS if 2 * sum(mark in row for row in rows) >= len(rows)]
    if not marks or any(map(_SPACES_AND_DECIMAL_COMMA.fullmatch, rows)):
        marks.append(" ")
    if len(marks) == 1:
        return marks[0]
    for line, mark in product(lines[:TITLE_ROWS], marks):
        if _roles_named(line.split(mark)) > 1:
            return mark
    # This import takes as long as reading a million rows, so it waits until there is a choice.
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = {mark: SimpleDialect(mark.replace("::", "\x1f"), "", "") for mark in marks}
    sample = "\n".join(rows).replace("::", "\x1f")  # a dialect's separator is one character
    scores = ConsistencyDetector().compute_consistency_scores(sample, list(dialects.values()))
    return max(marks, key=lambda mark: scores[dialects[mark]].Q or 0)


def find_header(rows: list[Row]) -> tuple[Row | None, int]:
    """The header, if there is one, and the first row of data. Titles above them drop out.

    A header names two roles, or else is a full row of words above a column of numbers.
    """
    best = max(rows[:TITLE_ROWS], key=_roles_named)
    if _roles_named(best) > 1:
        first = rows.index(best) + 1
        return _aligned(best, rows[first:]), first
    first = 0
    while first < len(rows) - 1 and _is_title(rows[first], rows[-1]):
        first += 1
    top, below = rows[first], rows[first + 1 :]
    if below and below[0][0] and top == ["", *map(str, range(len(top) - 1))]:  # from pandas
        return top, first + 1
    words = [cell for cell in top if cell.lower() not in WORDS_FOR_NOTHING]
    is_full = words == _filled(top) and len(words) >= len(_filled(rows[-1])) - 1
    has_numbers = any(None not in map(as_number, column) for column in zip(*below, strict=False))
    if is_full and has_numbers and not any(map(_is_number, top)):
        return top, first + 1
    return None, first


def _filled(row: Row) -> Row:
    return list(filter(None, row))


def _is_number(cell: str) -> bool:
    return as_number(cell) is not None


def _roles_named(row: Row) -> int:
    if any(map(_is_number, row)):
        return 0
    return len(set(map(role_of, row)) - {None})


def _is_title(row: Row, data: Row) -> bool:
    filled = _filled(row)
    if filled[0] == "#" or (filled[0][0] == "#" and len(filled) != len(_filled(data))):
        return True
    return len(filled) == 1 and any(map(str.isalpha, filled[0]))


def _aligned(titles: Row, body: list[Row]) -> Row:
    """A header may start with a comment's "#", and R's has no title for the row names."""
    if body and titles[0] == "#" and len(body[-1]) < len(titles):
        return titles[1:]
    if len(body) > 1 and all(len(_filled(row)) == len(titles) + 1 for row in body):
        row_names = [row[0] for row in body]
        if row_names == [str(number + 1) for number in range(len(body))]:
            return ["", *titles]
    return titles

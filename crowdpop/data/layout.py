"""The separator and the header of delimited text, from its first lines."""

import re
from itertools import product
from statistics import mode

from crowdpop.data.cells import WORDS_FOR_NOTHING, as_number
from crowdpop.data.names import role_of
from crowdpop.errors import CrowdpopError

SEPARATORS = ("\t", "::", ";", ",", "|", " ")  # the later ones are more often part of a value
TITLE_ROWS = 20  # the header is among these
_QUOTED = re.compile(r'(?<![^\s,;|:"])"[^"]*("|$)')
_OPENS_WITH_SPACES = re.compile(
    r" *[^\s,;|]+ +[^\s,;|]+ +-?\d[\d.,]*( |$)"  # two ids and a number
    r"| *([^\W\d]*\d\w* +){2}[^\s,;|]"  # two ids with digits in them
    r"| *([^\s,;|]+ +){2}[^\s\d,;|]+(\|[^\s\d|]+)+$"  # two ids and a list such as Drama|War
)
# A value between two equal marks. It may hold a comma before a space or a digit.
_BETWEEN_MARKS = re.compile(r"(::|[,;|])(?:[^,;|]|,(?=[ \d]))*\1")

Row = list[str]


def find_separator(name: str, head: str) -> str:
    """The header's separator, or else the one that follows the user and the item on most rows."""
    lines = [line for line in _QUOTED.sub("text", head).splitlines()[:100] if line.strip()]
    for line, separator in product(lines[:TITLE_ROWS], SEPARATORS[:-1]):
        if _roles_named(line.split(separator)) > 1:
            return separator
    below_any_titles = lines[len(lines) // 2 :] or [""]
    separator, *rivals = mode(map(_separators_of, below_any_titles))
    if rivals:
        raise CrowdpopError(
            f"{name}: its rows could be split at {separator!r} or at {rivals[0]!r}. Add a first "
            f"line that names the columns, such as user{separator}item or user{rivals[0]}item."
        )
    return separator


def _separators_of(line: str) -> tuple[str, ...]:
    """The marks that could split it. What follows the ids may hold any mark, as genres do."""
    if _OPENS_WITH_SPACES.match(line):
        return (" ",)
    if "\t" in line:
        return ("\t",)
    first_value = _BETWEEN_MARKS.search(line)
    if first_value:
        return (first_value[1],)
    return tuple(mark for mark in SEPARATORS[:-1] if mark in line) or (" ",)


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
    has_numbers = any(all(map(_is_number, column)) for column in zip(*below, strict=False))
    if is_full and has_numbers and not any(map(_is_number, top)):
        return _aligned(top, below), first + 1
    return None, first


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def _is_number(cell: str) -> bool:
    return as_number(cell) is not None


def _roles_named(row: Row) -> int:
    if len(row) < 2 or any(map(_is_number, row)):
        return 0
    return len(set(map(role_of, row)) - {None})


def _is_title(row: Row, data: Row) -> bool:
    """A title is a comment, or a single cell of words."""
    filled = _filled(row)
    if filled[0] == "#" or (filled[0][0] == "#" and len(filled) != len(_filled(data))):
        return True
    return len(filled) == 1 and any(map(str.isalpha, filled[0]))


def _aligned(titles: Row, body: list[Row]) -> Row:
    """One title for each cell of the rows, where it is clear which title is missing or spare."""
    if not body:
        return titles
    width = mode(map(len, body))
    if width < len(titles) and titles[0] == "#":  # the header is a comment
        return titles[1:]
    if not any(titles[width:]) and not any(body[0][len(titles) :]):  # trailing separators
        return (titles + [""] * width)[:width]
    row_numbers = [str(number + 1) for number in range(len(body))]
    if len(body) > 1 and width == len(titles) + 1 and [row[0] for row in body] == row_numbers:
        return ["", *titles]  # R gives its row names no title
    return titles

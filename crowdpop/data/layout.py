"""The separator and the header of delimited text, from its first lines.

These are stated rules, not a library's sniffer: those take apostrophes for quotes, miss spaces
and "::", and fail on the one malformed row that should be named.
"""

import re
from itertools import product

from crowdpop.data.cells import WORDS_FOR_NOTHING, as_number
from crowdpop.data.names import role_of
from crowdpop.errors import CrowdpopError

# By priority: a comma may be a decimal mark, and a space may be padding.
SEPARATORS = ("\t", ";", "::", ",", "|", " ")
HEAD_ROWS = 200
TITLE_ROWS = 20  # the header is among these
HEAD_BYTES = 1 << 16
_QUOTED = re.compile(r'(?<![^\s,;|:"])"[^"]*("|$)')
_DECIMAL_COMMA_AFTER_SPACES = re.compile(r"(?m)^( *[^\s,]+ +[^\s,]+ +\d+),(?=\d+( [^,\n]*)?$)")

Row = list[str]


def find_separator(name: str, head: str) -> str:
    """The one in the header; else the first on nearly every line; else the first on many."""
    text = _QUOTED.sub("q", "\n".join(head.splitlines()))
    text = _DECIMAL_COMMA_AFTER_SPACES.sub(r"\1.", text)
    lines = [line for line in text.split("\n") if line.strip("".join(SEPARATORS))][:HEAD_ROWS]
    if not lines:
        raise CrowdpopError(f"{name} is empty.")
    marks = SEPARATORS[:-1]  # a space is in titles and dates too
    for line, mark in product(lines[:TITLE_ROWS], marks):
        if mark in lines[-1] and {"user", "item"} <= set(map(role_of, line.split(mark))):
            return mark
    below_titles = lines[len(lines) // 2 :]
    tests = [(marks, lines, 0.9), (SEPARATORS, below_titles, 0.5), (SEPARATORS, lines, 0.4)]
    for candidates, sample, share in tests:
        for separator in candidates:
            hits = sum(separator in line.strip(separator + " ") for line in sample)
            if hits >= share * len(sample):
                return separator
    raise CrowdpopError(
        f"{name} has one column. Separate user, item and rating by commas, tabs, semicolons, "
        "spaces or '::'."
    )


def find_header(rows: list[Row]) -> tuple[Row | None, int]:
    """The header, if there is one, and the first row of data. Titles above them drop out."""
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
    # Unusual titles are words above a column of numbers.
    has_numbers = any(None not in map(as_number, column) for column in zip(*below, strict=False))
    has_gaps = set(map(str.lower, _filled(top))) & set(WORDS_FOR_NOTHING)
    is_whole = len(_filled(top)) >= len(_filled(rows[-1])) - 1
    if has_numbers and _is_wordy(top) and is_whole and not has_gaps:
        return top, first + 1
    return None, first


def are_item_lists(rows: list[Row]) -> bool:
    """LightGCN's form: a line for each user, who is followed by any number of items."""
    users = {row[0] for row in rows}
    is_numeric = all("".join(row).isdigit() for row in rows)
    return is_numeric and len(users) == len(rows) and len(set(map(len, rows))) > 2


def _filled(row: Row) -> Row:
    return list(filter(None, row))


def _roles_named(row: Row) -> int:
    if not _is_wordy(row):
        return 0
    return len(set(map(role_of, row)) - {None})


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

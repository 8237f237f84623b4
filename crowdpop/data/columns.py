"""Which column holds what."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from crowdpop.data.cells import as_text, holds_numbers, holds_only_flags
from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError

Columns: TypeAlias = str | Sequence[str] | Mapping[str, str] | None

# Without case, punctuation or a final "id". Of two names for one role, the earlier wins.
USUAL_NAMES = {
    "user": "user u uid userno customer member reviewer visitor person",
    "item": "item i iid itemno movie product track song book asin isbn artist business anime game",
    "rating": "rating ratings r bookrating stars score overall rate label relevance rel liked",
    "timestamp": "timestamp ts t time datetime date unixreviewtime ratedat createdat",
    "known": "known seen",
    "propensity": "propensity propensities",
}
_NAMES = [(name, role) for role, names in USUAL_NAMES.items() for name in names.split()]
_ROLES = dict(_NAMES)
_SKIPPED = ("-", "_", "", "skip", "ignore")


def role_of(title: str) -> str | None:
    """
    >>> role_of("movieId"), role_of("User ID"), role_of("rating:float"), role_of("genre")
    ('item', 'user', 'rating', None)
    """
    return _ROLES.get(_plain(title))


def find_columns(table: Table, columns: Columns, *, value: str = "rating") -> dict[str, int]:
    """The place of each role. `value` is the role of the third column where nothing names it."""
    if columns is not None:
        places = _as_given(table, _entries(columns))
    elif table.header:
        places = _by_header(table, table.header, value)
    else:
        places = _by_position(table, value)
    for role in ("user", "item"):
        if role not in places:
            raise _unclear(table, f"no column holds the {role}")
    return places


def with_named_header(table: Table, columns: Columns) -> Table:
    """Unusual names above text ids look like one more row, until `columns` uses them."""
    titles = {entry.rpartition("=")[2].strip().lower() for entry in _entries(columns or ())}
    if table.header or all(role_of(title) or title in _SKIPPED for title in titles):
        return table
    first = list(map(as_text, _first_row(table)))
    if not titles <= set(map(str.lower, first)):
        return table
    return replace(
        table,
        header=first,
        column=lambda place: table.column(place)[1:],
        place=lambda row: table.place(row + 1),
    )


def names_its_columns(table: Table) -> bool:
    return {"user", "item"} <= set(map(role_of, table.header or ()))


def _first_row(table: Table) -> Iterator[object]:
    """A cell at a time, since each may cost reading its column. None if there are no rows."""
    for place in range(table.width):
        yield next(iter(table.column(place)[:1].to_pylist()), None)


def _plain(title: str) -> str:
    name = re.sub(r":(token|float)(_seq)?$|[\W_]", "", title.lower())
    return name if name in _ROLES else re.sub("(id|idx)$", "", name)


def _by_header(table: Table, header: Sequence[str], value: str) -> dict[str, int]:
    names = list(map(_plain, header))
    places: dict[str, int] = {}
    for name, role in _NAMES:
        if name in names and role not in places:
            twins = [place for place, other in enumerate(names) if other == name]
            marked = [place for place in twins if header[place].lower().endswith("id")] or twins
            if len(marked) > 1:
                raise _unclear(table, f"two columns could hold the {role}")
            places[role] = marked[0]
    if value not in places and names_its_columns(table):
        for place, name in enumerate(names):
            is_index = re.fullmatch(r"|index|unnamed\d+|indexlevel\d+", name)
            if place not in places.values() and not is_index and holds_numbers(table, place):
                raise _unclear(table, f"{header[place]!r} may or may not be the {value}")
    return places


def _by_position(table: Table, value: str) -> dict[str, int]:
    if table.width > 4:
        raise _unclear(table, f"it has {table.width} columns and no header")
    if table.width > 2 and all(cell == str(place) for place, cell in enumerate(_first_row(table))):
        raise CrowdpopError(
            f"{table.name}, {table.place(0)} may be a rating, or the column numbers that pandas "
            "writes. If it is a rating, put a header such as user,item,rating above it; if not, "
            "in its place."
        )
    fourth = "known" if table.width == 4 and holds_only_flags(table, 3) else "timestamp"
    return dict(zip(("user", "item", value, fourth), range(table.width), strict=False))


def _entries(columns: str | Sequence[str] | Mapping[str, str]) -> list[str]:
    if isinstance(columns, Mapping):
        columns = [f"{role}={title}" for role, title in columns.items()]
    return [str(e).strip() for e in (columns.split(",") if isinstance(columns, str) else columns)]


def _as_given(table: Table, entries: list[str]) -> dict[str, int]:
    titles = [title.lower() for title in table.header or ()]
    if all(e.lower() in titles for e in entries) and not all(map(role_of, entries)):
        roles = ("user", "item", "rating", "timestamp")  # the header's own names, in this order
        entries = [f"{role_of(e) or role}={e}" for role, e in zip(roles, entries, strict=False)]
    places: dict[str, int] = {}
    for place, entry in enumerate(entries):
        name, is_named, title = (part.strip() for part in entry.partition("="))
        if name.lower() in _SKIPPED:
            continue
        if (role := role_of(name)) is None:
            raise _unclear(table, f"{name!r} is not one of {', '.join(USUAL_NAMES)}")
        if is_named and title.lower() not in titles:
            raise _unclear(table, f"no column is named {title!r}")
        place = titles.index(title.lower()) if is_named else place
        if role in places or place in places.values():
            raise _unclear(table, f"--columns gives {entry!r} twice")
        if place >= table.width:
            raise _unclear(table, f"it has {table.width} columns, so none is left for the {role}")
        places[role] = place
    return places


def _unclear(table: Table, problem: str) -> CrowdpopError:
    header = f" Its header is {', '.join(table.header)[:200]}." if table.header else ""
    return CrowdpopError(
        f"{table.name}: {problem}.{header} Say what each column holds, in order, as in "
        "--columns user,item,rating,timestamp, with - for one to leave out."
    )

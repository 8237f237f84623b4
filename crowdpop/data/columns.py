"""Which column plays which role."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from crowdpop.data import cells
from crowdpop.data.names import EVENT_NAMES, USUAL_NAMES, fit, is_row_number, plain, role_of
from crowdpop.data.options import Columns
from crowdpop.data.ratings import ROW_FIELDS
from crowdpop.data.table import MATRIX_TITLES, RawTable
from crowdpop.errors import CrowdpopError

SKIPPED = ("-", "_", "", "skip", "ignore")
USUAL_ORDER = ("user", "item", "rating", "timestamp")
MOST_KINDS = 20  # a column with more distinct words is text, not a kind of event
_STARS = re.compile(r"[\d.,]+ ?(/ ?\d+|(out )?of .*|stars?)|[★☆⭐*]+", re.IGNORECASE)


def find_columns(table: RawTable, columns: Columns) -> dict[str, int]:
    """The place of each role in a table of ratings."""
    entries = _entries(columns)
    if any("=" in entry for entry in entries):
        places = _by_title(table, _as_given(table, entries))
    elif entries:
        places = _as_given(table, entries)
    elif has_titles(table):
        places = _by_title(table, {})
    else:
        places = _by_position(table)
    found = {}
    for role in ROW_FIELDS:
        place = places.get(role)
        if place is not None and not (role == "known" and _is_constant_flag(table, place)):
            found[role] = place
        elif role in ("user", "item"):
            raise _unclear(table, f"no column holds the {role}")
    return found


def columns_titled(
    table: RawTable,
    roles: Mapping[str, Sequence[str]],
    optional: Collection[str] = (),
    remedy: str = "",
) -> dict[str, int]:
    """The place of each role, by its title, in a table that takes no --columns."""
    places = {}
    for role, groups in roles.items():
        place = _best_fitting(table, role, groups, advice="Keep one of them.")
        if place is not None:
            places[role] = place
        elif role not in optional:
            titles = ", ".join(map(table.title, data_columns(table)))
            problem = f"{table.name} has no column named {role}. It has {titles[:200]}."
            raise CrowdpopError(f"{problem} {remedy}".strip())
    return places


def has_titles(table: RawTable) -> bool:
    """Columns that are merely numbered have none, and nor have the entries of a matrix."""
    if not table.header or table.header == MATRIX_TITLES:
        return False
    return not all(table.header[place].isdigit() for place in data_columns(table))


def data_columns(table: RawTable) -> list[int]:
    """All but the row numbers that pandas and R write."""
    if not table.header:
        return list(range(table.width))
    return [place for place, title in enumerate(table.header) if not is_row_number(title, place)]


def columns_beside(table: RawTable, columns: Columns) -> Columns:
    """What of the log's `columns` holds for a second file, whose own header comes first."""
    titles = [title.lower() for title in table.header or ()]
    roles = set(map(role_of, titles))
    if not {"user", "item"} <= roles:
        return columns
    kept = []
    for entry in _entries(columns):
        role, _, title = map(str.strip, entry.lower().partition("="))
        if (title and title in titles) or (title == "-" and role not in roles):
            kept.append(entry)
    return kept


def with_named_header(table: RawTable, columns: Columns) -> RawTable:
    """Unusual titles above text ids look like one more row, until `columns` uses them."""
    titles = {entry.rpartition("=")[2].strip().lower() for entry in _entries(columns)}
    titles -= set(SKIPPED)
    if table.header or all(map(role_of, titles)):
        return table
    first = _first_row(table)
    if not titles <= set(map(str.lower, first)):
        return table
    return replace(
        table,
        header=first,
        column=lambda place: table.column(place)[1:],
        locate=lambda row: table.locate(row + 1),
    )


def _entries(columns: Columns) -> list[str]:
    if isinstance(columns, Mapping):
        columns = [f"{role}={title}" for role, title in columns.items()]
    if isinstance(columns, str):
        columns = columns.split(",")
    return [str(entry).strip() for entry in columns or ()]


def _as_given(table: RawTable, entries: list[str]) -> dict[str, int | None]:
    """None for a role that is left out on purpose, as by "rating=-"."""
    titles = [title.lower() for title in table.header or ()]
    if set(map(str.lower, entries)) <= set(titles) and not all(map(role_of, entries)):
        entries = _with_roles(entries)
    places: dict[str, int | None] = {}
    for place, entry in enumerate(entries):
        name, is_named, title = map(str.strip, entry.partition("="))
        if name.lower() in SKIPPED:
            continue
        role = role_of(name)
        if role not in ROW_FIELDS:
            raise _unclear(table, f"{name!r} is not one of {', '.join(ROW_FIELDS)}")
        if title == "-":
            places[role] = None
            continue
        if is_named:
            if titles.count(title.lower()) != 1:
                raise _unclear(table, f"{titles.count(title.lower())} columns are named {title!r}")
            place = titles.index(title.lower())
        if role in places or place in places.values():
            raise _unclear(table, f"--columns gives {entry!r} twice")
        if place >= table.width:
            raise _unclear(table, f"it has {table.width} columns, so none is left for the {role}")
        places[role] = place
    return places


def _with_roles(titles: list[str]) -> list[str]:
    """A bare list of the header's titles, such as "who,what", gives the roles in their order."""
    entries = []
    for role, title in zip(USUAL_ORDER, titles, strict=False):
        entries.append(f"{role_of(title) or role}={title}")
    return entries


def _by_title(table: RawTable, given: dict[str, int | None]) -> dict[str, int | None]:
    places = dict(given)
    # Whoever names both ids names all that they want, but a rating is never passed over unasked.
    roles = ["rating"] if "user" in given and "item" in given else ROW_FIELDS
    for role in roles:
        if role in given:
            continue
        advice = f"Say which, with --columns {role}=TITLE."
        place = _best_fitting(table, role, USUAL_NAMES[role], advice, taken=given.values())
        if place is not None:
            places[role] = place
    user, item = places.get("user"), places.get("item")
    if "rating" in places or user is None or item is None:
        return places
    for place in data_columns(table):
        if place not in places.values() and _may_be_rating(table, place, [user, item]):
            raise CrowdpopError(
                f"{table.name}: {table.title(place)!r} may or may not be the rating. If it is, "
                f"give --columns 'rating={table.title(place)}', with numbers or yes and no in that "
                "column. If every row is a like, give --columns rating=-."
            )
    return places


def _best_fitting(
    table: RawTable,
    role: str,
    groups: Sequence[str],
    advice: str,
    taken: Collection[int | None] = (),
) -> int | None:
    fits = []
    for place, title in enumerate(table.header or ()):
        rank = fit(title, role, groups)
        if rank is not None and place not in taken:
            fits.append((rank, place, title))
    fits.sort()
    if len(fits) > 1 and fits[0][0] == fits[1][0]:
        rivals = f"{fits[0][2]!r} and {fits[1][2]!r}"
        raise CrowdpopError(f"{table.name}: two columns could hold the {role}, {rivals}. {advice}")
    return fits[0][1] if fits else None


def _by_position(table: RawTable) -> dict[str, int | None]:
    places = data_columns(table)
    if len(places) > 4:
        raise _unclear(table, f"it has {len(places)} columns and no header")
    numbered = [str(place) for place in places]
    if not table.header and table.width > 2 and _first_row(table) == numbered:
        raise CrowdpopError(
            f"{table.name}, {table.locate(0)} may be a rating, or the column numbers that pandas "
            "writes. If it is a rating, put a header such as user,item,rating above it; if not, "
            "in its place."
        )
    if not table.header and table.width == 4 and _holds_only(table, 1, {"0", "Q0"}):  # TREC qrels
        return {"user": 0, "item": 2, "rating": 3}
    roles = list(USUAL_ORDER)
    if len(places) == 4 and _holds_only(table, places[3], {0, 1, ""}):
        roles[3] = "known"
    return dict(zip(roles, places, strict=False))


def _may_be_rating(table: RawTable, place: int, id_places: list[int]) -> bool:
    """Numbers may. So may a few words, unless they describe the user or the item, as genres do."""
    if plain(table.title(place)) == "id":  # a database's number for the row
        return False
    codes, values = cells.distinct(table.column(place))
    for text in cells.texts_of(values[:MOST_KINDS]):
        if cells.as_number(text) is not None or _STARS.fullmatch(text):
            return True
        if cells.as_value(text) is not None and len(values) <= MOST_KINDS:  # not the film "Up"
            return True
    if not 1 < len(values) <= MOST_KINDS:
        return False
    if EVENT_NAMES.search(table.title(place)):
        return True
    for id_place in id_places:
        owners, ids = cells.distinct(table.column(id_place))
        code_of_owner = np.empty(len(ids), np.int32)
        code_of_owner[owners] = codes
        if len(ids) < len(owners) and (code_of_owner[owners] == codes).all():
            return False
    return len(values) < len(codes)


def _is_constant_flag(table: RawTable, place: int) -> bool:
    """A constant column is a placeholder, never a record of what users knew."""
    return _holds_only(table, place, {0, ""}) or _holds_only(table, place, {1, ""})


def _holds_only(table: RawTable, place: int, allowed: set[int | str]) -> bool:
    column = table.column(place)
    for part in (column[:100], column):  # the first rows usually settle it
        for text in cells.texts_of(cells.distinct(part)[1]):
            if text not in allowed and cells.as_value(text) not in allowed:
                return False
    return True


def _first_row(table: RawTable) -> list[str]:
    return [cells.texts_of(table.column(place)[:1])[0] for place in range(table.width)]


def _unclear(table: RawTable, problem: str) -> CrowdpopError:
    header = f" Its header is {', '.join(table.header)[:200]}." if table.header else ""
    return CrowdpopError(
        f"{table.name}: {problem}.{header} Say what each column holds, in order, as in "
        "--columns user,item,rating,timestamp, with - for one to leave out."
    )

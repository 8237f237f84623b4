"""The one reader of ratings, for every command."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, Unpack

import numpy as np
import pyarrow as pa

from crowdpop.data import cells, repeats
from crowdpop.data.columns import (
    columns_beside,
    data_columns,
    find_columns,
    has_titles,
    with_named_header,
)
from crowdpop.data.formats import open_table
from crowdpop.data.options import ReadOptions, require_known
from crowdpop.data.ratings import ColumnRole, Ratings, Reading, codes_among
from crowdpop.data.repeats import Arrays
from crowdpop.data.table import RawTable, TableSource
from crowdpop.data.threshold import choose_threshold
from crowdpop.errors import CrowdpopError

RatingsSource: TypeAlias = "TableSource | Ratings"

CM100K_NAME = "CM100k"
CM100K_ROWS = 103_584
CM100K_FINGERPRINT = "b9f70732c300e06d769cd1e353cf3eb3387f63ae91f20232562bfd0421bbb0b3"
LEAST_SHARED_IDS = 0.1  # between a log and its sample
_READERS: dict[str, Callable[[RawTable, int, str], Any]] = {
    "user": cells.ids,
    "item": cells.ids,
    "rating": partial(cells.numbers, dtype=np.float32),
    "known": cells.flags,
    "timestamp": cells.times,
}


def read_ratings(source: RatingsSource, **options: Unpack[ReadOptions]) -> Ratings:
    """Read a file, standard input ("-") or a DataFrame.

    `columns` says what each column holds ("user,item,-,rating") or names them ({"user": "reader"}).
    `threshold` is the lowest relevant rating. `repeated` keeps the "latest" or the "max" rating of
    a repeated pair. By default all three follow from the data. `drop_zeros` leaves out zeros.

    >>> import pandas as pd
    >>> read_ratings(pd.DataFrame({"user": [1, 1, 2], "item": [7, 8, 7], "rating": [5, 2, 4]}))
    <Ratings DataFrame: 3 ratings, 2 users, 2 items, relevant from 4>
    """
    return read_together(source, **options)[0]


def read_together(
    source: RatingsSource,
    test: "RatingsSource | None" = None,
    sample: "RatingsSource | None" = None,
    **options: Unpack[ReadOptions],
) -> tuple[Ratings, Ratings | None, Ratings | None]:
    """A log, its test ratings and a random sample of judgments, with one threshold and one coding.

    `columns` describes them all, but for a test or a sample whose own header does.
    """
    require_known(options)
    is_changed = options.get("threshold") is not None or options.get("drop_zeros")
    if isinstance(source, Ratings) and test is None and sample is None and not is_changed:
        return source, None, None
    tables = {"log": _read(source, options, is_log=True)}
    for part, given in (("test", test), ("sample", sample)):
        if given is not None:
            tables[part] = _read(given, options, is_log=False)
    threshold = options.get("threshold")
    for given in (source, test, sample):
        if threshold is None and isinstance(given, Ratings) and not given.reading.implicit:
            threshold = given.threshold
    threshold = choose_threshold(list(tables.values()), threshold)
    for part, ratings in tables.items():
        tables[part] = _with_threshold(ratings, threshold)
    if len(tables) > 1:
        _share_ids(tables, "user")
        _share_ids(tables, "item")
    return tables["log"], tables.get("test"), tables.get("sample")


def read_columns(table: RawTable, places: dict[str, int]) -> tuple[Arrays, Arrays]:
    """Each role's values, which are codes for the user and the item, and the ids of those codes."""
    jobs = {}
    # Arrow converts a column without the GIL. More than two at once would raise peak memory.
    with ThreadPoolExecutor(2) as pool:
        for role, place in places.items():
            jobs[role] = pool.submit(_READERS.get(role, cells.numbers), table, place, role)
    columns, ids = {}, {}
    for role, job in jobs.items():
        if role in ("user", "item"):
            columns[role], ids[role] = job.result()
        elif job.result() is not None:
            columns[role] = job.result()
    return columns, ids


def describe(table: RawTable, places: dict[str, int], columns: Arrays, ids: Arrays) -> Reading:
    """The role of each column that was read, with its first value as the example."""
    roles = []
    for role, values in columns.items():
        example = ids[role][values[0]] if role in ids else _shown(role, values[0])
        roles.append(ColumnRole(role, table.title(places[role]), example))
    used = {places[role] for role in columns}
    ignored = [table.title(place) for place in data_columns(table) if place not in used]
    return Reading(tuple(roles), tuple(ignored))


def _shown(role: str, value: Any) -> str:
    if role == "timestamp" and 1e8 < value < 4e9:  # seconds since 1970, from 1973 to 2096
        return str(np.datetime64(int(value), "s")).replace("T", " ")
    return np.format_float_positional(value + np.float32(0), trim="-")


def _read(source: Any, options: ReadOptions, *, is_log: bool) -> Ratings:
    """Any source as ratings, whose threshold the caller has yet to set."""
    if isinstance(source, Ratings):
        ratings = source
    else:
        ratings = _from_table(open_table(source), options, is_log=is_log)
    if not options.get("drop_zeros") or not ratings.zeros:
        return ratings
    if ratings.zeros == len(ratings):
        raise CrowdpopError(f"Every rating in {ratings.name} is 0, so --drop-zeros leaves none.")
    rest = ratings.only(ratings.rating != 0)
    reading = replace(ratings.reading, zeros_dropped=ratings.zeros)
    return replace(rest.within(*rest.present()), reading=reading)


def _from_table(table: RawTable, options: ReadOptions, *, is_log: bool) -> Ratings:
    given = options.get("columns")
    if not is_log:
        given = columns_beside(table, given)
    table = with_named_header(table, given)
    places = find_columns(table, given)
    columns, ids = read_columns(table, places)
    _refuse_repeated_header(table, places, columns, ids)
    pa.default_memory_pool().release_unused()

    rule, highest = "max", None
    if "rating" in columns:
        rule = repeats.default_rule(columns["rating"], table.title(places["rating"]))
        highest = float(columns["rating"].max())
    rule = options.get("repeated") or rule
    if rule == "latest" and options.get("drop_zeros"):
        rule = repeats.LATEST_ABOVE_0
    repeated_pairs = repeats.one_row_per_pair(columns, len(ids["user"]), len(ids["item"]), rule)

    reading = describe(table, places, columns, ids)
    implicit = "rating" not in columns
    if implicit:
        columns["rating"] = np.ones(len(columns["user"]), np.float32)
    return Ratings(
        user=columns["user"],
        item=columns["item"],
        rating=columns["rating"],
        known=columns.get("known"),
        timestamp=columns.get("timestamp"),
        user_ids=ids["user"],
        item_ids=ids["item"],
        threshold=np.nan,
        name=_name(table.name, columns),
        repeated_pairs=repeated_pairs,
        reading=replace(reading, implicit=implicit, highest=highest, repeated=rule),
    )


def _refuse_repeated_header(
    table: RawTable, places: dict[str, int], columns: Arrays, ids: Arrays
) -> None:
    """Joined files repeat their header, which passes for a row if ids are the only columns."""
    if len(columns) > 2 or not has_titles(table):
        return
    is_header = (ids["user"] == table.title(places["user"]))[columns["user"]]
    is_header &= (ids["item"] == table.title(places["item"]))[columns["item"]]
    if is_header.any():
        problem = "the header is repeated here. Remove that row."
        raise table.mistake(is_header.argmax(), places["user"], problem)


def _with_threshold(ratings: Ratings, threshold: float) -> Ratings:
    if ratings.threshold == threshold:
        return ratings
    if ratings.reading.implicit:
        ratings = replace(ratings, rating=np.full_like(ratings.rating, threshold))
    return replace(ratings, threshold=threshold)


def _share_ids(tables: dict[str, Ratings], side: str) -> None:
    """Code the users or the items by the union of their ids. That keeps the rows in order."""
    ids = {part: getattr(ratings, f"{side}_ids") for part, ratings in tables.items()}
    everyone = dict.fromkeys(np.concatenate(list(ids.values())))
    union = np.array(sorted(sorted(everyone), key=len), object)  # the order of `cells.ids`
    codes = {part: codes_among(union, ids[part]) for part in tables}
    for part, ratings in tables.items():
        shared = np.count_nonzero(np.isin(codes[part], codes["log"]))
        # A test that follows the log in time may be mostly of newcomers.
        enough = 1 if part == "test" else LEAST_SHARED_IDS * min(len(ids["log"]), len(ids[part]))
        if shared < enough:
            raise CrowdpopError(
                f"{tables['log'].name} and {ratings.name} share only {shared:,} {side} ids: one "
                f"has {ids['log'][0]!r}, the other {ids[part][0]!r}. Ids are compared as text, so "
                "spell them the same way in both, and check that the columns are in the same order."
            )
        recoded = {side: codes[part][getattr(ratings, side)], f"{side}_ids": union}
        tables[part] = replace(ratings, **recoded)


def _name(name: str, columns: Arrays) -> str:
    """CM100k is known by the sums of its users' and items' ratings, which ids do not change."""
    if len(columns["user"]) == CM100K_ROWS and "known" in columns:
        digest = hashlib.sha256()
        for side in ("user", "item"):
            for weights in (columns["rating"], columns["rating"] * columns["known"]):
                digest.update(np.sort(np.bincount(columns[side], weights)).astype("<f8").tobytes())
        if digest.hexdigest() == CM100K_FINGERPRINT:
            return CM100K_NAME
    if name == CM100K_NAME:
        return f"{CM100K_NAME} (another file of that name)"
    return name

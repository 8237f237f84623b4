"""The one reader of ratings, for every command."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from crowdpop.data import cells
from crowdpop.data.canonical import SIDES, canonicalize
from crowdpop.data.columns import Columns, find_columns, names_its_columns, with_named_header
from crowdpop.data.formats import open_table
from crowdpop.data.ratings import Ratings
from crowdpop.data.rows import Rows
from crowdpop.data.table import Table
from crowdpop.data.threshold import choose_threshold, finite_threshold
from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | os.PathLike[str] | DataFrame | Ratings"

CM100K = "CM100k"
CM100K_ROWS = 103_584
CM100K_FINGERPRINT = "35b88501def61bb285843a1de673886b33ed00e2f2122971de37022aae3a8525"
LEAST_SHARED_IDS = 0.1
_READERS: dict[str, Callable[[Table, int, str], Any]] = {
    "user": cells.ids,
    "item": cells.ids,
    "rating": partial(cells.numbers, dtype=np.float32),
    "known": cells.flags,
    "timestamp": cells.times,
}


def read_ratings(
    source: Source, *, columns: Columns = None, threshold: float | None = None
) -> Ratings:
    """Read a file, standard input ("-") or a DataFrame.

    `columns` says what each column holds ("user,item,-,rating") or names them ({"user": "reader",
    ...}). `threshold` is the lowest relevant rating; by default it follows from the scale.

    >>> import pandas as pd
    >>> read_ratings(pd.DataFrame({"user": [1, 1, 2], "item": [7, 8, 7], "rating": [5, 2, 4]}))
    <Ratings DataFrame: 3 ratings, 2 users, 2 items, relevant from 4>
    """
    if isinstance(source, Ratings):
        if threshold is None:
            return source
        return replace(source, threshold=finite_threshold(threshold))
    rows = _rows(open_table(source), columns)
    return finish(rows, threshold=choose_threshold([rows], threshold))[0]


def read_with_sample(
    source: Source, sample: Source, *, columns: Columns = None, threshold: float | None = None
) -> tuple[Ratings, Ratings]:
    """A log and a random sample of judgments, with the same codes and the same threshold.

    `columns` also describes the sample, unless the sample's own header does.
    """
    if threshold is None:
        threshold = next((s.threshold for s in (source, sample) if isinstance(s, Ratings)), None)
    log = _copy(source) if isinstance(source, Ratings) else _rows(open_table(source), columns)
    if isinstance(sample, Ratings):
        judged = _copy(sample)
    else:
        table = open_table(sample)
        judged = _rows(table, None if names_its_columns(table) else columns)
    for side in SIDES:
        _share_ids(log, judged, side)
    first, second = finish(log, judged, threshold=choose_threshold([log, judged], threshold))
    return first, second


def read_propensities(
    source: "str | os.PathLike[str] | DataFrame", ratings: Ratings
) -> NDArray[Any]:
    """The chance that each row of `ratings` was observed.

    The source is a user, item, propensity table, or a matrix in a `.ascii` file.
    """
    table = open_table(source)
    places = find_columns(table, None, value="propensity")
    if "propensity" not in places:
        raise CrowdpopError(f"{table.name} needs the columns user, item and propensity.")
    values = cells.numbers(table, places["propensity"], "propensity")
    if len(wrong := np.flatnonzero((values < 0) | (values > 1))):
        problem = f"the propensity {values[wrong[0]]:g} is not between 0 and 1."
        raise table.mistake(int(wrong[0]), places["propensity"], problem)
    user, item = (_codes_in(ratings, table, places[side], side) for side in SIDES)
    wanted = ratings.user.astype(np.int64) * ratings.n_items + ratings.item
    given = np.where((user < 0) | (item < 0), -1, user * ratings.n_items + item)
    rows = wanted.searchsorted(given)
    used = np.flatnonzero(wanted.take(rows, mode="clip") == given)
    propensities = np.zeros(len(ratings))
    propensities[rows[used]] = values[used]
    if len(clashes := used[propensities[rows[used]] != values[used]]):
        raise table.mistake(
            int(clashes[0]), places["propensity"], "this pair has two propensities."
        )
    if len(lacking := np.flatnonzero(propensities == 0)):
        row = lacking[0]
        raise CrowdpopError(
            f"{table.name} has no propensity above 0 for {len(lacking):,} of the {len(ratings):,} "
            f"ratings in {ratings.name}, such as user {ratings.user_ids[ratings.user[row]]!r}, "
            f"item {ratings.item_ids[ratings.item[row]]!r}."
        )
    return propensities


def finish(*tables: Rows, threshold: float) -> list[Ratings]:
    """Turn rows that share their ids into Ratings."""
    for rows in tables:
        rows.drop_repeats()
        if rows.implicit:
            rows.rating[:] = threshold
    canonicalize(tables)
    user_ids, item_ids = (np.array(ids, object) for ids in (tables[0].user_ids, tables[0].item_ids))
    return [
        Ratings(
            user=rows.user,
            item=rows.item,
            rating=rows.rating,
            user_ids=user_ids,
            item_ids=item_ids,
            threshold=threshold,
            name=_name(rows),
            known=rows.known,
            timestamp=rows.timestamp,
            repeated_pairs=rows.repeated_pairs,
            simulated=rows.simulated,
        )
        for rows in tables
    ]


def _rows(table: Table, columns: Columns) -> Rows:
    table = with_named_header(table, columns)
    places = find_columns(table, columns)
    # Arrow converts a column without the GIL. More than two at once would raise peak memory.
    with ThreadPoolExecutor(2) as pool:
        jobs = {
            role: pool.submit(reader, table, places[role], role)
            for role, reader in _READERS.items()
            if role in places
        }
    read = {role: job.result() for role, job in jobs.items()}
    pa.default_memory_pool().release_unused()
    (user, user_ids), (item, item_ids) = read.pop("user"), read.pop("item")
    implicit = "rating" not in read
    rating = np.ones(len(user), np.float32) if implicit else read.pop("rating")
    rows = Rows(table.name, user, item, rating, user_ids, item_ids, implicit=implicit, **read)
    _refuse_repeated_header(table, places, rows)
    return rows


def _refuse_repeated_header(table: Table, places: dict[str, int], rows: Rows) -> None:
    """Joined files have one, and where ids are the only columns it would pass for a row."""
    if not table.header:
        return
    user, item = (table.header[places[side]] for side in SIDES)
    # Under numbered columns, user 0 and item 1 are an ordinary pair.
    if user in rows.user_ids and item in rows.item_ids and not user.isdigit():
        both = (rows.user == rows.user_ids.index(user)) & (rows.item == rows.item_ids.index(item))
        if both.any():
            problem = "the header is repeated here. Remove that row."
            raise table.mistake(int(both.argmax()), places["user"], problem)


def _copy(ratings: Ratings) -> Rows:
    rows = Rows(**{field: value for field, value in vars(ratings).items() if field != "threshold"})
    rows.user_ids, rows.item_ids = list(rows.user_ids), list(rows.item_ids)
    return rows


def _codes_in(ratings: Ratings, table: Table, place: int, side: str) -> NDArray[np.int64]:
    """Each row's user or item in the codes of `ratings`, or -1."""
    codes, ids = cells.ids(table, place, side)
    theirs = {name: code for code, name in enumerate(getattr(ratings, f"{side}_ids"))}
    return np.array([theirs.get(name, -1) for name in ids], np.int64)[codes]


def _share_ids(log: Rows, sample: Rows, side: str) -> None:
    ours, theirs = (getattr(rows, f"{side}_ids") for rows in (log, sample))
    codes = {name: code for code, name in enumerate(dict.fromkeys(ours + theirs))}
    shared = len(ours) + len(theirs) - len(codes)
    if shared < LEAST_SHARED_IDS * min(len(ours), len(theirs)):
        raise CrowdpopError(
            f"{log.name} and {sample.name} share only {shared:,} {side} ids: one has "
            f"{min(ours)!r}, the other {min(theirs)!r}. Ids are compared as text, so spell them "
            "the same way in both, and check that the columns are in the same order."
        )
    sample.recode(side, np.array([codes[name] for name in theirs], np.int32), list(codes))
    setattr(log, f"{side}_ids", list(codes))


def _name(rows: Rows) -> str:
    if len(rows.user) == CM100K_ROWS and rows.known is not None:
        content = b"".join(c.tobytes() for c in (rows.user, rows.item, rows.rating, rows.known))
        if hashlib.sha256(content).hexdigest() == CM100K_FINGERPRINT:
            return CM100K
    return f"{CM100K} (another file of that name)" if rows.name == CM100K else rows.name

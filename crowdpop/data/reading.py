"""The one reader of ratings, for every command."""

import hashlib
import math
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from crowdpop.data import cells
from crowdpop.data.canonical import SIDES, canonicalize
from crowdpop.data.columns import Columns, find_columns, names_its_columns
from crowdpop.data.formats import open_table
from crowdpop.data.ratings import Ratings
from crowdpop.data.rows import Rows
from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | os.PathLike[str] | DataFrame | Ratings"

CM100K = "CM100k"
CM100K_ROWS = 103_584
CM100K_FINGERPRINT = "35b88501def61bb285843a1de673886b33ed00e2f2122971de37022aae3a8525"
LEAST_SHARED_IDS = 0.1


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
        return source if threshold is None else replace(source, threshold=_finite(threshold))
    rows = _rows(open_table(source), columns)
    return finish(rows, threshold=_threshold([rows], threshold))[0]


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
    first, second = finish(log, judged, threshold=_threshold([log, judged], threshold))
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
    places = find_columns(table, columns)
    user, user_ids = cells.ids(table, places["user"], "user")
    item, item_ids = cells.ids(table, places["item"], "item")
    rows = Rows(table.name, user, item, np.ones(len(user), np.float32), user_ids, item_ids)
    rows.implicit = "rating" not in places
    if "rating" in places:
        rows.rating = cells.numbers(table, places["rating"], "rating", np.float32)
    if "known" in places:
        rows.known = cells.flags(table, places["known"])
    if "timestamp" in places:
        rows.timestamp = cells.times(table, places["timestamp"])
    pa.default_memory_pool().release_unused()
    return rows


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


def _finite(threshold: float) -> float:
    if not math.isfinite(threshold):
        raise CrowdpopError(f"The threshold must be a finite number, not {threshold}.")
    return float(threshold)


def _threshold(tables: list[Rows], given: float | None) -> float:
    rated = [rows for rows in tables if not rows.implicit]
    if not rated and given not in (None, 1):
        raise CrowdpopError(
            f"{tables[0].name} has no rating column, so every row is relevant. Leave out "
            "--threshold, or name the ratings with --columns."
        )
    if given is not None:
        return _finite(given)
    scales = [{value for b in rows.blocks() for value in _steps(rows.rating[b])} for rows in rated]
    values = set().union(*scales)
    if values <= {0, 1}:
        return 1.0
    if any(scale <= {0, 1} for scale in scales):
        raise CrowdpopError(
            f"Of {tables[0].name} and {tables[1].name}, one has ratings of only 0 or 1 and the "
            "other has not. Put both on one scale."
        )
    if values <= {1, 2, 3, 4} and 4 in values:
        return 3.0
    if min(values) >= 0 and 4 < max(values) <= 5:
        return 4.0
    raise CrowdpopError(
        f"The ratings in {' and '.join(rows.name for rows in rated)} run from {min(values):g} to "
        f"{max(values):g}, which is not a five-star, 1-4 or 0/1 scale. Give the lowest relevant "
        "rating with --threshold."
    )


def _steps(ratings: NDArray[np.float32]) -> list[float]:
    """Enough to tell the scale: the extremes, and one rating that is not whole, if any is."""
    fractional = ratings[np.argmax(ratings != np.rint(ratings))]
    return [float(rating) for rating in (ratings.min(), ratings.max(), fractional)]


def _name(rows: Rows) -> str:
    if len(rows.user) == CM100K_ROWS and rows.known is not None:
        content = b"".join(c.tobytes() for c in (rows.user, rows.item, rows.rating, rows.known))
        if hashlib.sha256(content).hexdigest() == CM100K_FINGERPRINT:
            return CM100K
    return f"{CM100K} (another file of that name)" if rows.name == CM100K else rows.name

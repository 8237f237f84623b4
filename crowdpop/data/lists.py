"""The recommendation lists that a model has saved."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdpop.data import cells
from crowdpop.data.columns import columns_titled, data_columns, has_titles
from crowdpop.data.formats import open_table
from crowdpop.data.indices import Side, indexed_sides
from crowdpop.data.names import USUAL_NAMES
from crowdpop.data.ratings import Ratings, Reading, codes_among
from crowdpop.data.reading import describe, read_columns
from crowdpop.data.table import RawTable, TableSource
from crowdpop.errors import CrowdpopError

NAMES = {
    "user": USUAL_NAMES["user"],
    "item": USUAL_NAMES["item"],
    "rank": ["rank ranking position pos"],
    "score": ["score scores prediction pred predictedrating est probability prob", "rating"],
}
TREC_PLACES = {"user": 0, "item": 2, "rank": 3, "score": 4}  # user Q0 item rank score name
WHOLE_FLOAT = re.compile(r"^(-?\d{1,15})[.,]0+$")  # a longer one may have lost digits
ONE_ROW_EACH = (
    "Saved lists have one row for each user and item, under the header user,item,rank or "
    "user,item,score. If a cell holds a whole list, spread it over rows, as pandas' explode does."
)


@dataclass(frozen=True, eq=False)
class SavedLists:
    """Rows in the file's order, with its ties and repeats, in the codes of some ratings."""

    name: str
    user: NDArray[np.int32] = field(repr=False)
    item: NDArray[np.int32] = field(repr=False)  # -1 for an item that the ratings lack
    score: NDArray[np.float64] = field(repr=False)  # higher is better; a rank comes negated
    unknown_users: int  # how many users the ratings lack; their rows are dropped
    unknown_items: int
    unknown_ids: NDArray[Any] = field(repr=False)  # the item of each row whose code is -1
    reading: Reading = field(repr=False)


def read_lists(
    source: TableSource, ratings: Ratings, test: NDArray[np.bool_] | None = None
) -> SavedLists:
    """Read a table of user, item, and rank or score, or a TREC run.

    Ranks come before scores, unless they are all equal. With neither, the first row is the best.
    `test` marks the held-out ratings, which help to tell ids from matrix indices.
    """
    table = open_table(source)
    places = _places(table)
    if "rank" in places and "score" in places:
        ranks = cells.distinct(table.column(places["rank"])[:10_000])[1]
        del places["rank" if len(ranks) == 1 else "score"]
    columns, ids = read_columns(table, places)
    user, item = columns["user"], columns["item"]
    is_untitled = not has_titles(table) and len(data_columns(table)) == 3
    if is_untitled and _are_ranks(table, user, columns["score"]):
        columns["rank"], places["rank"] = columns.pop("score"), places.pop("score")
    reading = describe(table, places, columns, ids)
    if "rank" in columns:
        score = np.negative(columns["rank"], out=columns["rank"])
    elif "score" in columns:
        score = columns["score"]
    else:
        score = -np.arange(len(user), dtype=np.float64)

    users = _side(table, ratings, "user", user, ids["user"])
    items = _side(table, ratings, "item", item, ids["item"])
    indexed = indexed_sides(users, items, ratings, test)
    if indexed:
        raise CrowdpopError(
            f"The {' and '.join(indexed)} ids in {table.name} are evidently matrix indices, "
            f"counted from 0, and not the ids of {ratings.name}. Map them back to those ids, and "
            "save the lists again."
        )
    user = users.codes[user]
    if (users.codes < 0).any():
        kept = user >= 0
        user, item, score = user[kept], item[kept], score[kept]
    item_codes = items.codes[item]
    return SavedLists(
        table.name,
        user,
        item_codes,
        score,
        unknown_users=int(np.count_nonzero(users.codes < 0)),
        unknown_items=int(np.count_nonzero(items.codes < 0)),
        unknown_ids=items.ids[item[item_codes < 0]],
        reading=reading,
    )


def _places(table: RawTable) -> dict[str, int]:
    places = data_columns(table)
    if not has_titles(table):
        if len(places) == 6 and len(cells.distinct(table.column(1)[:1000])[1]) == 1:
            return dict(TREC_PLACES)
        if len(places) in (2, 3):
            return dict(zip(("user", "item", "score"), places, strict=False))
    found = columns_titled(table, NAMES, optional=["rank", "score"], remedy=ONE_ROW_EACH)
    if len(found) == 2 and len(places) > 2:
        raise CrowdpopError(f"{table.name} has no column named rank or score. {ONE_ROW_EACH}")
    return found


def _are_ranks(table: RawTable, user: NDArray[np.int32], values: NDArray[Any]) -> bool:
    """Is a third column with no title ranks, which count each user's rows, or scores?"""
    if (values % 1 != 0).any():
        return False
    lengths = np.bincount(user)
    sums_of_ranks = lengths * (lengths - 1) / 2 + lengths * values.min()
    is_counting = values.min() in (0, 1) and (np.bincount(user, values) == sums_of_ranks).all()
    # Scores such as k, ..., 1 count too, but then each list starts at its highest.
    steps = np.diff(values)[user[1:] == user[:-1]]
    is_falling = len(steps) > 0 and (steps < 0).all()
    if is_counting and not is_falling:
        return True
    if values.min() not in (0, 1) and (steps <= 0).all():
        return False
    raise CrowdpopError(
        f"{table.name}: the third column may hold ranks or scores. Put the header "
        "user,item,rank or user,item,score above it."
    )


def _side(
    table: RawTable, ratings: Ratings, role: str, rows: NDArray[np.int32], ids: NDArray[Any]
) -> Side:
    rated_ids = getattr(ratings, f"{role}_ids")
    codes = codes_among(rated_ids, ids)
    unknown = codes < 0
    if unknown.any():
        codes[unknown] = codes_among(_as_whole(rated_ids), _as_whole(ids[unknown]))
    if (codes < 0).all():
        raise CrowdpopError(
            f"{table.name} and {ratings.name} share no {role} ids: one has {ids[0]!r}, the other "
            f"{rated_ids[0]!r}. Save the lists with the ids of the ratings, not with a model's "
            "inner numbers."
        )
    return Side(rows, ids, codes, rated_ids)


def _as_whole(ids: NDArray[Any]) -> list[str]:
    """A column of floats is saved as 7.0, which stands for the id 7."""
    return [WHOLE_FLOAT.sub(r"\1", text) for text in ids]

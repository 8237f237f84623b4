"""The recommendation lists that a model has saved."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdpop.data import cells
from crowdpop.data.columns import columns_titled, data_columns, has_titles
from crowdpop.data.formats import open_table
from crowdpop.data.names import USUAL_NAMES
from crowdpop.data.ratings import Ratings, Reading
from crowdpop.data.reading import describe, read_columns
from crowdpop.data.table import Table, TableSource
from crowdpop.errors import CrowdpopError

NAMES = {
    "user": USUAL_NAMES["user"],
    "item": USUAL_NAMES["item"],
    "rank": ["rank ranking position pos"],
    "score": ["score scores prediction pred predictedrating est probability prob", "rating"],
}
TREC_PLACES = {"user": 0, "item": 2, "rank": 3, "score": 4}  # user Q0 item rank score name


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


def read_lists(source: TableSource, ratings: Ratings) -> SavedLists:
    """Read a table of user, item, and rank or score, or a TREC run.

    Ranks come before scores, unless they are all equal. With neither, the first row is the best.
    """
    table = open_table(source)
    places = _places(table)
    if "rank" in places and "score" in places:
        ranks = cells.distinct(table.column(places["rank"])[:10_000])[1]
        del places["rank" if len(ranks) == 1 else "score"]
    columns = read_columns(table, places)
    user, user_ids = columns.pop("user")
    item, item_ids = columns.pop("item")
    if not has_titles(table) and len(data_columns(table)) == 3:
        role = _rank_or_score(table, user, columns["score"])
        columns[role] = columns.pop("score")
        places[role] = places.pop("score")
    examples = {role: values[0] for role, values in columns.items()}
    examples.update(user=user_ids[user[0]], item=item_ids[item[0]])
    if "rank" in columns:
        score = -columns["rank"]
    elif "score" in columns:
        score = columns["score"]
    else:
        score = -np.arange(len(user), dtype=np.float64)

    user_codes, item_codes = ratings.user_codes(user_ids), ratings.item_codes(item_ids)
    _require_shared(table, ratings, "user", user_ids, user_codes)
    _require_shared(table, ratings, "item", item_ids, item_codes)
    user = user_codes[user]
    unknown_users = int(np.count_nonzero(user_codes < 0))
    if unknown_users:
        kept = user >= 0
        user, item, score = user[kept], item[kept], score[kept]
    unknown_items = int(np.count_nonzero(item_codes < 0))
    codes = item_codes[item]
    unknown_ids = item_ids[item[codes < 0]]
    reading = describe(table, places, examples)
    return SavedLists(
        table.name, user, codes, score, unknown_users, unknown_items, unknown_ids, reading
    )


def _places(table: Table) -> dict[str, int]:
    places = data_columns(table)
    if not has_titles(table):
        if len(places) == 6 and len(cells.distinct(table.column(1)[:1000])[1]) == 1:
            return dict(TREC_PLACES)
        if len(places) in (2, 3):
            return dict(zip(("user", "item", "score"), places, strict=False))
    found = columns_titled(table, NAMES)
    is_ordered = "rank" in found or "score" in found or len(places) == 2
    if "user" not in found or "item" not in found or not is_ordered:
        raise CrowdpopError(
            f"{table.name} must be a TREC run, or have columns named user, item, and rank or "
            f"score. It has {', '.join(map(table.title, places))[:200]}."
        )
    return found


def _rank_or_score(table: Table, user: NDArray[np.int32], values: NDArray[Any]) -> str:
    """What a third column with no title holds. Ranks count each user's rows from 0 or 1."""
    if (values % 1 != 0).any():
        return "score"
    lengths = np.bincount(user)
    sums_of_ranks = lengths * (lengths - 1) / 2 + lengths * values.min()
    is_counting = values.min() in (0, 1) and (np.bincount(user, values) == sums_of_ranks).all()
    # Scores such as k, ..., 1 count too, but then each list starts at its highest.
    steps = np.diff(values)[user[1:] == user[:-1]]
    if is_counting and not (len(steps) and (steps < 0).all()):
        return "rank"
    if values.min() not in (0, 1) and (steps <= 0).all():
        return "score"
    raise CrowdpopError(
        f"{table.name}: the third column may hold ranks or scores. Put the header "
        "user,item,rank or user,item,score above it."
    )


def _require_shared(
    table: Table, ratings: Ratings, side: str, ids: NDArray[Any], codes: NDArray[np.int32]
) -> None:
    if (codes < 0).all():
        raise CrowdpopError(
            f"{table.name} and {ratings.name} share no {side} ids: one has {ids[0]!r}, the other "
            f"{getattr(ratings, f'{side}_ids')[0]!r}. Save the lists with the ids of the ratings, "
            "not with a model's inner numbers."
        )

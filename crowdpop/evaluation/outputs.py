"""Reading what a user's recommender returns, which may be:

- for all users alike: a list of items, best first, or a Series or dict of item -> score;
- for each user: a dict or Series of user -> either of those; a DataFrame with the columns user,
  item and score or rank (with neither, row order ranks); a Series of scores indexed by user and
  item; or a DataFrame of scores with users as its index and items as its columns.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from crowdpop.data.lists import NAMES
from crowdpop.data.names import fit
from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, Codes, Floats
from crowdpop.evaluation.ranking import ItemScores, MatrixScores, OwnScores, PairScores

WIDEST_TABLE = 30  # columns; a wider DataFrame is a matrix


def read_output(output: Any, ratings: Ratings) -> OwnScores:
    """Raises TypeError or ValueError, with the reason, if the output has none of the forms."""
    if isinstance(output, pd.DataFrame):
        return _from_frame(output, ratings)
    if isinstance(output, pd.Series) and output.index.nlevels == 2:
        users, items = output.index.get_level_values(0), output.index.get_level_values(1)
        return _scores(users, items, output.array, ratings)
    if isinstance(output, Mapping | pd.Series) and any(is_list_like(v) for _, v in output.items()):
        return _from_rankings(output, ratings)
    items_in_order, scores = _ranking(output)
    return _scores(None, items_in_order, scores, ratings)


def _from_rankings(by_user: Any, ratings: Ratings) -> OwnScores:
    users, items, scores = [], [], []
    for user, ranking in by_user.items():
        if ranking is not None:
            its_items, its_scores = _ranking(ranking)
            users += [user] * len(its_items)
            items += its_items
            scores += its_scores
    return _scores(users, items, scores, ratings)


def _ranking(ranking: Any) -> tuple[list[Any], list[Any]]:
    """The items and scores of one ranking."""
    if isinstance(ranking, Mapping | pd.Series):
        ranking = list(ranking.items())
    if not is_list_like(ranking, allow_sets=False):
        raise TypeError(f"{type(ranking).__name__} is not an ordered list")
    items = list(ranking)
    if items and all(isinstance(entry, tuple) and len(entry) == 2 for entry in items):
        return [item for item, _ in items], [score for _, score in items]
    if any(map(is_list_like, items)):
        raise TypeError("nothing says which user each row is for")
    if any(isinstance(entry, float | np.floating) and 0 < entry % 1 < 1 for entry in items):
        raise TypeError("nothing says which item each score is for")
    return items, list(range(len(items), 0, -1))


def _from_frame(frame: pd.DataFrame, ratings: Ratings) -> OwnScores:
    """A column that has no role might hold the users or the scores, so it is never passed over."""
    if frame.empty:
        return _scores(None, [], [], ratings)
    table = frame
    if len(frame.columns) <= WIDEST_TABLE and any(frame.index.names):
        table = frame.reset_index(allow_duplicates=True)
    columns = _columns(table)
    if "item" not in columns:
        user = _codes(frame.index, ratings.user_ids, "user")
        item = _codes(frame.columns, ratings.item_ids, "item")
        return MatrixScores(user, item, frame.to_numpy(float, na_value=np.nan))
    others = table.columns.drop([column.name for column in columns.values()])
    if "user" not in columns and len(others) and columns["item"].duplicated().any():
        raise ValueError(f"it lists items again but has no user column; is that {others[0]!r}?")
    if "score" in columns:
        scores = _numbers(columns["score"])
    elif "rank" in columns:
        scores = -_numbers(columns["rank"])
    elif len(others):
        raise ValueError(f"it has no score or rank column; rename {others[0]!r} if it is one")
    else:
        scores = -np.arange(len(table), dtype=float)
    return _scores(columns.get("user"), columns["item"], scores, ratings)


def _columns(table: pd.DataFrame) -> dict[str, Any]:
    """The column whose title fits each role best.

    Only the plainest titles count: a matrix may have an item named "i", and a rating is no score.
    """
    columns = {}
    for role, names in NAMES.items():
        fits = {}
        for place, title in enumerate(table.columns[:WIDEST_TABLE]):
            fits[fit(str(title), role, names[:1])] = place
        ranks = [rank for rank in fits if rank is not None]
        if ranks:
            columns[role] = table.iloc[:, fits[min(ranks)]]
    return columns


def _scores(users: Any, items: Any, scores: Any, ratings: Ratings) -> OwnScores:
    item = _codes(items, ratings.item_ids, "item")
    if users is None:
        return ItemScores(item, _numbers(scores))
    return PairScores(_codes(users, ratings.user_ids, "user"), item, _numbers(scores))


def _numbers(values: Any) -> Floats:
    numbers: Floats = pd.array(values, dtype="Float64").to_numpy(float, na_value=np.nan)
    return numbers


def _codes(values: Any, ids: Any, side: str) -> Codes:
    """The code of each id, or NONE. The number 7, or 7.0, stands for the id "7"."""
    dtype = object if isinstance(values, list) else None
    positions, distinct = pd.Series(values, dtype=dtype).factorize()
    as_text = []
    for value in distinct:
        is_whole = isinstance(value, float) and value.is_integer()
        as_text.append(str(int(value) if is_whole else value))
    codes = pd.Index(ids).get_indexer(pd.Index(as_text))
    if len(positions) and (codes == NONE).all():
        raise ValueError(f"none of its {side} ids is in the data")
    return np.append(codes, NONE).take(positions)

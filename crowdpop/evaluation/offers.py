"""Reading what a user's recommender returns.

- For all users alike: a list of items, best first, or a Series or dict of item -> score.
- Per user: a dict or Series of user -> either of those; a DataFrame with the columns user, item
  and score or rank (with neither, row order ranks); a Series of scores indexed by user and item;
  or a DataFrame of scores with users as its index and items as its columns.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import NONE, Codes, Floats


class Offer(NamedTuple):
    """Scored pairs, or a matrix of users × items if `scores` has two axes. Unknown ids are NONE."""

    user: Codes | None  # None: the same for everyone
    item: Codes
    scores: Floats


def read_offer(output: Any, ratings: Ratings) -> Offer:
    """Raises TypeError or ValueError, with the reason, if the output has none of the forms."""
    users, items, scores = _columns(output)
    table = scores if isinstance(scores, pd.DataFrame) else pd.array(scores, dtype="Float64")
    numbers = table.to_numpy(float, na_value=np.nan)
    user = None if users is None else _codes(users, ratings.user_ids)
    item = _codes(items, ratings.item_ids)
    for kind, codes in {"user": user, "item": item}.items():
        if codes is not None and numbers.size and (codes == NONE).all():
            raise ValueError(f"none of its {kind} ids is in the data")
    return Offer(user, item, numbers)


def _columns(output: Any) -> tuple[Any, Any, Any]:
    """User ids (or None), item ids and scores."""
    if isinstance(output, pd.DataFrame):
        return _from_frame(output)
    if isinstance(output, pd.Series) and output.index.nlevels == 2:
        return output.index.get_level_values(0), output.index.get_level_values(1), output.array
    if isinstance(output, Mapping | pd.Series) and any(is_list_like(v) for _, v in output.items()):
        rankings = [
            (user, *_ranking(ranking)) for user, ranking in output.items() if ranking is not None
        ]
        return (
            [user for user, items, _ in rankings for _ in items],
            [item for _, items, _ in rankings for item in items],
            [score for _, _, scores in rankings for score in scores],
        )
    return None, *_ranking(output)


def _ranking(ranking: Any) -> tuple[list[Any], list[Any]]:
    """The items and scores of one ranking."""
    if isinstance(ranking, Mapping | pd.Series):
        return [item for item, _ in ranking.items()], [score for _, score in ranking.items()]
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


def _from_frame(frame: pd.DataFrame) -> tuple[Any, Any, Any]:
    columns = {str(name).lower().removesuffix("_id"): name for name in frame.columns}
    if "item" not in columns:
        return frame.index, frame.columns, frame
    if "score" in columns:
        scores = frame[columns["score"]].to_numpy()
    elif "rank" in columns:
        scores = -frame[columns["rank"]].astype("Float64").to_numpy()
    elif others := sorted(set(columns) - {"user", "item"}):
        raise ValueError(f"it has no score or rank column; rename {others[0]!r} if it is one")
    else:
        scores = -np.arange(len(frame))
    return frame[columns["user"]] if "user" in columns else None, frame[columns["item"]], scores


def _codes(values: Any, ids: Any) -> Codes:
    """The code of each id, or NONE. The number 7, or 7.0, stands for the id "7"."""
    positions, distinct = pd.Series(
        values, dtype=object if isinstance(values, list) else None
    ).factorize()
    as_text = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in distinct]
    return np.append(pd.Index(ids).get_indexer(pd.Index(as_text)), NONE).take(positions)

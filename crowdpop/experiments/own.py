"""The user's own recommender: any callable from a training DataFrame to scores or ranked lists.

It is given the columns user, item and rating (and timestamp, if the data has one), with ids as
text. It may return:

- for all users alike: a list of items, best first, or a Series or dict of item -> score;
- per user: a dict or Series of user -> either of those; a DataFrame with the columns user, item
  and score or rank (with neither, row order ranks); a Series of scores indexed by user and item;
  or a DataFrame of scores with users as its index and items as its columns.

Entries that cannot be recommended are counted and left out, and later ones move up.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.arrays import NONE, Codes, Floats
from crowdpop.experiments.lists import Lists, best_of_pairs
from crowdpop.experiments.splits import Split
from crowdpop.experiments.training import Training

Offer = tuple[Any, Any, Any]  # user ids (None: for everyone), item ids, scores


def own_lists(
    name: str, recommender: Any, split: Split, length: int, tiebreak: Codes
) -> tuple[list[Lists], dict[str, int]]:
    """The lists for each of the split's targets, and how many entries of each kind were invalid."""
    training, ratings = split.training, split.training.table.ratings
    output = recommender(training_frame(training))
    try:
        users, items, scores = _offer(output)
        score: Floats = pd.array(scores, dtype="Float64").to_numpy(float, na_value=np.nan)
        item = _codes(items, ratings.item_ids)
        user = np.zeros_like(item) if users is None else _codes(users, ratings.user_ids)
    except (TypeError, ValueError) as error:
        raise CrowdpopError(
            f"The system {name!r} returned a {type(output).__name__} that cannot be used: "
            f"{error}. Return a list of items, a Series of item -> score, a dict of user -> list "
            "of items, or a DataFrame with the columns user, item and score."
        ) from error

    known = (user != NONE) & (item != NONE)
    if len(known) and not known.any():
        raise CrowdpopError(
            f"The system {name!r} returned no id that is in the data. Return the ids of the "
            "training DataFrame's user and item columns, not positions in a matrix."
        )
    valid = np.flatnonzero(known & ~np.isnan(score))
    ranked = valid[np.lexsort((tiebreak[item[valid]], -score[valid]))]
    once = ranked[~pd.Index(user[ranked] * ratings.n_items + item[ranked]).duplicated()]
    user, item, score = user[once], item[once], score[once]

    if users is None:
        lists = [targets.follow(item, length) for targets in split.targets]
        rated = training.votes[item[:length]].sum()
    else:
        shape = (ratings.n_users, length)
        allowed = (targets.allows(user, item) for targets in split.targets)
        lists = [best_of_pairs(user[ok], item[ok], score[ok], shape, tiebreak) for ok in allowed]
        as_given = best_of_pairs(user, item, score, shape, tiebreak)
        listed_for, slot = np.nonzero(as_given != NONE)
        rated = training.contains(listed_for, as_given[listed_for, slot]).sum()
    return lists, {
        "unknown ids": int((~known).sum()),
        "NaN scores": int(known.sum()) - len(valid),
        "repeats": len(valid) - len(once),
        "training items": int(rated),
    }


def training_frame(training: Training) -> pd.DataFrame:
    ratings = training.table.ratings
    user, item, rating = training.entries()
    frame = pd.DataFrame(
        {
            "user": pd.Index(ratings.user_ids).take(user),
            "item": pd.Index(ratings.item_ids).take(item),
            "rating": rating.astype(float),
        }
    )
    if ratings.timestamp is not None and training.unjudged is None:
        frame["timestamp"] = ratings.timestamp[training.rows]
    return frame


def _offer(output: Any) -> Offer:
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


def _from_frame(frame: pd.DataFrame) -> Offer:
    columns = {str(name).lower().removesuffix("_id"): name for name in frame.columns}
    if "item" not in columns:
        users, items = frame.index.repeat(frame.shape[1]), np.tile(frame.columns, len(frame))
        return users, items, frame.to_numpy().ravel()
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

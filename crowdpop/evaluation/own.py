"""The user's own recommender: any callable from a training DataFrame to scores or ranked lists.

It is given the columns user, item and rating (and timestamp, if the data has one), with ids as
text; `offers` has the forms that it may return. Entries that cannot be recommended are counted
and left out, and later ones move up. A score of -inf means "do not recommend".
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Codes, blocks
from crowdpop.evaluation.lists import Lists, best_of_rows, first_of_pairs
from crowdpop.evaluation.offers import Offer, read_offer
from crowdpop.evaluation.splits import Split
from crowdpop.evaluation.training import Training


def own_lists(
    name: str,
    recommender: Callable[[pd.DataFrame], Any],
    split: Split,
    length: int,
    tiebreak: Codes,
) -> tuple[Sequence[Lists], Counter[str]]:
    """The lists for each of the split's targets, and how many entries of each kind were invalid."""
    output = recommender(training_frame(split.training))
    try:
        offer = read_offer(output, split.training.table.ratings)
    except (TypeError, ValueError) as error:
        raise CrowdpopError(
            f"The system {name!r} returned a {type(output).__name__} that cannot be used: "
            f"{error}. With the training DataFrame's ids, return a list of items, a Series of "
            "item -> score, a dict of user -> list of items, or a DataFrame with the columns "
            "user, item and score."
        ) from error
    invalid: Counter[str] = Counter()
    rank = _rank_matrix if offer.scores.ndim == 2 else _rank_pairs
    as_given, *lists = rank(offer, split, length, tiebreak, invalid)
    user, slot = np.nonzero(as_given != NONE)
    invalid["training items"] = int(split.training.contains(user, as_given[user, slot]).sum())
    return lists, invalid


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


def _rank_pairs(
    offer: Offer, split: Split, length: int, tiebreak: Codes, invalid: Counter[str]
) -> list[Lists]:
    """The lists as they were given, then those for each of the targets."""
    ratings, item, scores = split.training.table.ratings, offer.item, offer.scores
    user = np.zeros_like(item) if offer.user is None else offer.user
    known = (user != NONE) & (item != NONE)
    valid = np.flatnonzero(known & (scores > -np.inf))
    ranked = valid[np.lexsort((tiebreak[item[valid]], -scores[valid], user[valid]))]
    once = ranked[~pd.Index(user[ranked] * ratings.n_items + item[ranked]).duplicated()]
    invalid["unknown ids"] = int((~known).sum())
    invalid["NaN scores"] = int((known & np.isnan(scores)).sum())
    invalid["repeats"] = len(ranked) - len(once)

    user, item = user[once], item[once]
    if offer.user is None:
        as_given = np.tile(item[:length], (ratings.n_users, 1))
        return [as_given, *(targets.follow(item, length) for targets in split.targets)]
    kept = [np.ones(len(item), bool), *(targets.allows(user, item) for targets in split.targets)]
    return [first_of_pairs(user[k], item[k], (ratings.n_users, length)) for k in kept]


def _rank_matrix(
    offer: Offer, split: Split, length: int, tiebreak: Codes, invalid: Counter[str]
) -> list[Lists]:
    """Likewise, a block of users at a time and with no sort."""
    assert offer.user is not None
    ratings = split.training.table.ratings
    row, column = _positions(offer.user, ratings.n_users), _positions(offer.item, ratings.n_items)
    known = int((offer.user != NONE).sum() * (offer.item != NONE).sum())
    invalid["unknown ids"] = offer.scores.size - known
    invalid["repeats"] = known - int((row != NONE).sum() * (column != NONE).sum())

    parts = []
    for users in blocks(ratings.n_users, ratings.n_items):
        given = (row[users, None] != NONE) & (column != NONE)
        scores = np.full(given.shape, -np.inf)
        if offer.scores.size:
            np.copyto(scores, offer.scores[row[users]].take(column, axis=1), where=given)
        missing = np.isnan(scores)
        invalid["NaN scores"] += int(missing.sum())
        scores[missing] = -np.inf
        best = [best_of_rows(t.among(scores, users), length, tiebreak) for t in split.targets]
        parts.append([best_of_rows(scores, length, tiebreak), *best])
    return [np.vstack(lists) for lists in zip(*parts, strict=True)]


def _positions(codes: Codes, size: int) -> Codes:
    """Where each code first occurs, or NONE."""
    distinct, first = np.unique(codes, return_index=True)
    positions = np.full(size, NONE)
    positions[distinct[distinct != NONE]] = first[distinct != NONE]
    return positions

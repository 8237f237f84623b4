"""The user's own recommender: any callable from a training DataFrame to scores or ranked lists.

It is given the columns user, item and rating (and timestamp, if the data has one), with ids as
text. `outputs` has the forms that it may return.
"""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation import leaks
from crowdpop.evaluation.arrays import NONE, generator
from crowdpop.evaluation.outputs import read_output
from crowdpop.evaluation.ranking import ItemScores, Ranked, Scores
from crowdpop.evaluation.request import Request
from crowdpop.evaluation.training import Training


def ranked_by(name: str, recommender: Callable[[pd.DataFrame], Any], request: Request) -> Ranked:
    """Train the recommender and rank what it returns. Refuses one that has seen the test."""
    part, rng = request.part, generator(*request.seed, "leaks")
    user_ids = part.training.data.ratings.user_ids
    scores = _call(name, recommender, part.training, user_ids)
    ranked = request.rank(scores)
    if not request.is_ordinary:
        return ranked
    if isinstance(scores, ItemScores):
        order = scores.item[np.argsort(-scores.score)]
        if leaks.counts_test_ratings(order[order != NONE], part):
            _refuse(name, "orders the items by all their ratings, the held-out ones included")
        return ranked
    if leaks.avoids_test(ranked.lists[0], part, rng):
        _refuse(
            name, "never lists a held-out item, like lists that were saved from all the ratings"
        )
    # A model that is kept between calls has seen the most by the last part.
    if request.is_last and leaks.is_personal(ranked.lists[0], part, rng):
        swapped = _call(name, recommender, part.training, rng.permutation(user_ids))
        lists = request.rank(swapped).lists[0]
        if leaks.is_personal(lists, part, rng):
            if leaks.singles_out_test(lists, part, rng):
                _refuse(name, "finds users' held-out items even when trained on others' ratings")
            ranked.faults[leaks.UNTRAINED] = 1
    return ranked


def _refuse(name: str, sign: str) -> NoReturn:
    raise CrowdpopError(
        f"The system {name!r} ignores its training data and has evidently seen the test, so it "
        f"cannot be ranked: it {sign}. Fit it on the DataFrame that it is given, anew in every "
        "call. A model that is already trained goes in as saved lists: --run (runs= in Python), "
        "with --test or --random."
    )


def _call(
    name: str, recommender: Callable[[pd.DataFrame], Any], training: Training, user_ids: Any
) -> Scores:
    output = recommender(_frame(training, user_ids))
    try:
        return read_output(output, training.data.ratings)
    except (TypeError, ValueError) as error:
        raise CrowdpopError(
            f"The system {name!r} returned a {type(output).__name__} that cannot be used: "
            f"{error}. With the training DataFrame's ids, return a list of items, a Series of "
            "item -> score, a dict of user -> list of items, or a DataFrame with the columns "
            "user, item and score."
        ) from error


def _frame(training: Training, user_ids: Any) -> pd.DataFrame:
    ratings = training.data.ratings
    user, item, rating = training.entries()
    frame = pd.DataFrame(
        {
            "user": pd.Index(user_ids).take(user),
            "item": pd.Index(ratings.item_ids).take(item),
            "rating": rating.astype(float),
        }
    )
    if ratings.timestamp is not None and training.unjudged is None:
        frame["timestamp"] = ratings.timestamp[training.rows]
    return frame

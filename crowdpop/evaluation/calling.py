"""The user's own recommender: any callable from a training DataFrame to scores or ranked lists.

It is given the columns user, item and rating (and timestamp, if the data has one), with ids as
text. `outputs` has the forms that it may return.
"""

from collections import Counter
from typing import NoReturn

import numpy as np
import pandas as pd

from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation import leaks
from crowdpop.evaluation.arrays import NONE, generator
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.outputs import read_output
from crowdpop.evaluation.ranking import Faults, ItemScores, OwnScores, rank
from crowdpop.evaluation.request import Recommender, Request
from crowdpop.evaluation.training import Training


def called_lists(
    name: str, recommender: Recommender, request: Request, faults: Faults
) -> list[Lists]:
    """Train the recommender and rank what it returns. Refuses one that has seen the test."""
    part, rng = request.part, generator(*request.seed, "leaks")
    scores = _scores(name, recommender(_frame(part.training)), part.training.data.ratings)
    lists = rank(scores, request, faults)
    if request.ordinary is None:
        return lists
    ordinary = lists[request.ordinary]
    if isinstance(scores, ItemScores):
        order = scores.item[np.argsort(-scores.score)]
        if leaks.counts_test_ratings(order[order != NONE], part):
            _refuse(name, "orders the items by all their ratings, the held-out ones included")
        return lists
    if leaks.avoids_test(ordinary, part, rng):
        _refuse(name, "never lists a held-out item, like lists saved from all the ratings")
    # A model that is kept between calls has seen the most by the last part.
    if not request.is_last or not leaks.is_personal(ordinary, part, rng):
        return lists
    untrained = _lists_from_swapped_users(recommender, request, request.ordinary, rng)
    if untrained is not None and leaks.is_personal(untrained, part, rng):
        is_pretrained = part.is_given and leaks.fits_training_only(ordinary, part, rng)
        if not is_pretrained and leaks.singles_out_test(untrained, part, rng):
            _refuse(name, "finds users' held-out items even when trained on others' ratings")
        faults[leaks.DOUBTED] = 1
    return lists


def _lists_from_swapped_users(
    recommender: Recommender, request: Request, trial: int, rng: np.random.Generator
) -> Lists | None:
    """Give each user another's ratings. A recommender that learns from them then misses."""
    training = request.part.training
    ratings = training.data.ratings
    user, item, _ = training.entries()
    other = rng.permutation(ratings.n_users)[user]
    frame = _frame(training).assign(user=pd.Index(ratings.user_ids).take(other))
    frame = frame[training.data.index.find(other, item) == NONE].reset_index(drop=True)
    try:
        return rank(read_output(recommender(frame), ratings), request, Counter())[trial]
    except Exception:  # it cannot do without the real ratings, so it does read them
        return None


def _refuse(name: str, sign: str) -> NoReturn:
    raise CrowdpopError(
        f"The system {name!r} ignores its training data and behaves as if it had seen the test, so "
        f"it cannot be ranked: it {sign}. Fit it on the DataFrame that it is given, anew in every "
        "call. A model that is already trained, on other ratings than the test, goes in as saved "
        "lists: --run (runs= in Python), with --test or --random."
    )


def _scores(name: str, output: object, ratings: Ratings) -> OwnScores:
    try:
        return read_output(output, ratings)
    except (TypeError, ValueError) as error:
        raise CrowdpopError(
            f"The system {name!r} returned a {type(output).__name__} that cannot be used: "
            f"{error}. With the training DataFrame's ids, return a list of items, a Series of "
            "item -> score, a dict of user -> list of items, or a DataFrame with the columns "
            "user, item and score."
        ) from error


def _frame(training: Training) -> pd.DataFrame:
    ratings = training.data.ratings
    user, item, rating = training.entries()
    frame = pd.DataFrame(
        {
            "user": pd.Index(ratings.user_ids).take(user),
            "item": pd.Index(ratings.item_ids).take(item),
            "rating": rating.astype(float),
        }
    )
    if ratings.timestamp is not None and training.discoveries is None:
        frame["timestamp"] = ratings.timestamp[training.rows]
    return frame

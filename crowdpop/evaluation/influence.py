"""How much a user's held-out likes shape that user's list, against the latest training likes.

A model that was fitted on both weighs them about alike, however the test was split off. To an
honest model the held-out likes are only a hint of the taste that the training likes show.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask, places
from crowdpop.evaluation.lists import Lists, best_of_rows
from crowdpop.evaluation.parts import Part

FACTORS = 30  # about how many directions of taste the reference model keeps
MOST_ITEMS = 2000  # the most liked, which the reference model recommends from
OTHER_LISTS = 5  # whose items stand for those that a user's list passed over
HONEST_SHARE = 0.35  # of a training like's weight, which a held-out like may have as a hint
FEWEST_USERS_TO_FIT = 100


class Reference:
    """A plain honest model of some users: ridge regression of each item on all the others."""

    def __init__(self, users: Codes, part: Part) -> None:
        self.users, self.part = users, part
        self.held_out, self.latest, self.earlier = _likes(users, part)
        self.trained = self.latest + self.earlier
        overlap = (self.trained @ self.trained.T).toarray()  # the dual form is users × users
        ridge = max(np.linalg.eigvalsh(overlap)[-FACTORS:][0], 1)
        self.inverse = np.linalg.inv(overlap + ridge * np.eye(len(users), dtype=np.float32))

    def scores(self, likes: Any, items: Codes) -> Floats:
        """Users × these items, from some of each user's likes."""
        scores: Floats = (likes @ self.trained.T).toarray() @ self.inverse @ self.trained[:, items]
        return scores

    def lists(self, length: int) -> Lists:
        items = np.argsort(-self.part.training.likes, kind="stable")[:MOST_ITEMS]
        scores = self.scores(self.trained, items)
        scores[self.part.training.contains(self.users[:, None], items)] = -np.inf
        best = best_of_rows(scores, length, np.arange(len(items)))
        return np.where(best == NONE, NONE, items[best])


def excess_influence(lists: Lists, reference: Reference, rng: np.random.Generator) -> float:
    """By how many standard errors a held-out like weighs more than HONEST_SHARE of a training one.

    The reference scores items from each of three sets of a user's likes. The weights come from
    regressing "is in the user's list" on those scores and on popularity. Items that the user
    rated are left out, so hits play no part. Too few users give 0.
    """
    if len(lists) < FEWEST_USERS_TO_FIT:
        return 0.0
    part = reference.part
    items, is_listed, usable = _candidates(reference.users, lists, part, rng)
    distinct, column = np.unique(items, return_inverse=True)
    column = column.reshape(items.shape)
    scores = []
    for likes in (reference.held_out, reference.latest, reference.earlier):
        by_item = reference.scores(likes, distinct)
        scores.append(_centred(np.take_along_axis(by_item, column, axis=1), usable))
    scale = np.linalg.norm(np.sum(scores, axis=0), axis=1, keepdims=True)
    features: list[Any] = [score / np.where(scale > 0, scale, 1) for score in scores]
    times_listed = np.bincount(items[is_listed], minlength=len(part.training.likes))
    for popularity in (part.training.likes, times_listed):
        features.append(_centred(np.log1p(popularity[items]), usable))

    weights, errors = _regression(np.stack(features, axis=2), _centred(is_listed, usable))
    error = np.linalg.norm(errors[:, 0] - HONEST_SHARE * errors[:, 1])
    excess = weights[0] - HONEST_SHARE * max(weights[1], weights[2], 0)
    return float(excess / error) if error else 0.0


def _likes(users: Codes, part: Part) -> list[Any]:
    """Users × items: the held-out likes, as many of the latest training likes, and the rest.

    An honest model may follow the latest likes. Without times, any will do.
    """
    ratings = part.training.data.ratings
    line = np.full(ratings.n_users, NONE)
    line[users] = np.arange(len(users))
    is_like = part.training.data.relevant & (line[ratings.user] != NONE)

    def matrix(rows: Codes) -> Any:
        cells = line[ratings.user[rows]], ratings.item[rows]
        return csr_array((np.ones(len(rows), np.float32), cells), (len(users), ratings.n_items))

    held_out = matrix(np.flatnonzero(is_like & part.test))
    rows = np.flatnonzero(is_like & part.training.rows)
    user = line[ratings.user[rows]]
    lateness = rows if ratings.timestamp is None else ratings.timestamp[rows]
    order = np.lexsort((lateness, -user))[::-1]
    is_latest = places(user[order]) < held_out.sum(axis=1)[user[order]]
    return [held_out, matrix(rows[order][is_latest]), matrix(rows[order][~is_latest])]


def _candidates(
    users: Codes, lists: Lists, part: Part, rng: np.random.Generator
) -> tuple[Codes, Mask, Mask]:
    """For each user: the items of the own and some other lists, the own ones, and the unrated."""
    others = [rng.permutation(lists) for _ in range(OTHER_LISTS)]
    items = np.hstack([lists, *others])
    is_listed = np.zeros(items.shape, bool)
    is_listed[:, : lists.shape[1]] = True
    is_repeat = ~is_listed & (items[:, :, None] == lists[:, None, :]).any(axis=2)
    usable = (items >= 0) & ~is_repeat
    items = np.maximum(items, 0)
    usable &= ~part.training.data.holds(part.training.rows | part.test, users[:, None], items)
    return items, is_listed, usable


def _centred(values: Any, usable: Mask) -> Floats:
    """Less each user's mean, and 0 where not usable."""
    counts = np.maximum(usable.sum(axis=1, keepdims=True), 1)
    means = (values * usable).sum(axis=1, keepdims=True) / counts
    centred: Floats = (values - means) * usable
    return centred


def _regression(features: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    """Least squares over users × items: the weights, and each user's part in their error."""
    inverse = np.linalg.pinv(np.einsum("uia,uib->ab", features, features))
    weights = inverse @ np.einsum("uia,ui->a", features, outcome)
    errors = np.einsum("uia,ui->ua", features, outcome - features @ weights) @ inverse
    return weights, errors

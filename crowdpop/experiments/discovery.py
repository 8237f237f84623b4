"""Scenarios a to d: four ways in which users might have come across what they rated."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Floats, Mask
from crowdpop.evaluation.discoveries import discover
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments, Part, weight
from crowdpop.evaluation.splits import FIVE_FOLDS, Split, cross_validate
from crowdpop.experiments.shape import self_selection

FOLDS = FIVE_FOLDS.parts
TRAINING_SHARE = 1 - 1 / FOLDS


def everything(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """a: every rating counts as discovered."""
    weights = _weights(data, np.ones(len(data), bool), TRAINING_SHARE)
    return _views(data, cross_validate(data, rng, FOLDS), weights)


def as_declared(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """b: users have discovered what they said they knew."""
    known = known_pairs(data)
    weights = _weights(data, known, TRAINING_SHARE)
    return _views(data, cross_validate(data, rng, FOLDS, known), weights)


def by_item(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """c: the items' shares of known pairs are permuted, so discovery ignores relevance."""
    item, n_items = data.ratings.item, data.ratings.n_items
    judged = np.bincount(item, minlength=n_items)
    share = rng.permutation(np.bincount(item, known_pairs(data), n_items) / np.maximum(judged, 1))
    discovered = rng.random(len(data)) < share.take(item)
    parts = cross_validate(data, rng, FOLDS, discovered, discover(data, share, FOLDS, rng))
    return _views(data, parts, _weights(data, discovered))


def by_relevance(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """d: relevant pairs are discovered at one rate and all others at another, for every item."""
    ratings, known, relevant = data.ratings, known_pairs(data), data.relevant
    n_relevant = int(np.count_nonzero(relevant))
    s_1 = known_share_of_likes(data)
    s_0 = np.count_nonzero(known & ~relevant) / max(_pairs(data) - n_relevant, 1)
    draw = rng.random(len(data))
    discovered = (relevant & (draw < s_1)) | (~relevant & (draw < s_0))
    discoveries = discover(data, np.full(ratings.n_items, s_0), FOLDS, rng)
    parts = cross_validate(data, rng, FOLDS, discovered, discoveries)
    weights = _weights(data, relevant, TRAINING_SHARE * s_1, TRAINING_SHARE * s_0)
    return _views(data, parts, weights)


SCENARIOS: dict[str, Split] = {
    "a": replace(FIVE_FOLDS, name="a", draw=everything),
    "b": replace(FIVE_FOLDS, name="b", draw=as_declared),
    "c": replace(FIVE_FOLDS, name="c", draw=by_item, redrawn=True),
    "d": replace(FIVE_FOLDS, name="d", draw=by_relevance, redrawn=True),
}


def known_pairs(data: IndexedRatings) -> Mask:
    ratings = data.ratings
    if ratings.known is None:
        raise CrowdpopError(
            f"{ratings.name} has no `known` column that holds both 1 (the user already knew the "
            "item) and 0. Scenarios need it, on items assigned at random; for ordinary ratings use "
            "`evaluate`."
        )
    return ratings.known


def known_share_of_likes(data: IndexedRatings) -> float:
    likes = int(np.count_nonzero(data.relevant))
    return int(np.count_nonzero(known_pairs(data) & data.relevant)) / max(likes, 1)


def _pairs(data: IndexedRatings) -> int:
    return data.ratings.n_users * data.ratings.n_items


def _weights(data: IndexedRatings, depleted: Mask, tau_1: float = 0, tau_0: float = 0) -> Floats:
    """The weights when judging the `depleted` rows changes their chance of going to training."""
    judged = len(data) / _pairs(data)
    return np.array([weight(judged), weight(judged, tau_1, tau_0)]).take(depleted.view(np.uint8))


def _views(data: IndexedRatings, parts: Iterator[Part], weights: Floats) -> Iterator[Part]:
    """Observed and judged; and true, unless users evidently chose what to judge."""
    is_assigned = not self_selection(data.ratings)
    for part in parts:
        judged = Judgments(data, ~part.training.rows)
        if is_assigned:
            yield part.with_views(judged=judged, true=replace(judged, weights=weights))
        else:
            yield part.with_views(judged=judged)

"""Scenarios a to d: four ways in which users might have come across what they rated."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Floats, Mask
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments, Part, weight
from crowdpop.evaluation.splits import FIVE_FOLDS, Split, cross_validate
from crowdpop.evaluation.unjudged_discoveries import discover
from crowdpop.experiments.shape import self_selection

FOLDS = FIVE_FOLDS.parts
TRAINING_SHARE = 1 - 1 / FOLDS


def everything(table: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """a: every rating counts as discovered."""
    return _views(
        table,
        cross_validate(table, rng, FOLDS),
        _weights(table, np.ones(len(table), bool), TRAINING_SHARE),
    )


def as_declared(table: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """b: users have discovered what they said they knew."""
    known = known_pairs(table)
    return _views(
        table, cross_validate(table, rng, FOLDS, known), _weights(table, known, TRAINING_SHARE)
    )


def by_item(table: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """c: the items' shares of known pairs are permuted, so discovery ignores relevance."""
    item, n_items = table.ratings.item, table.ratings.n_items
    judged = np.bincount(item, minlength=n_items)
    share = rng.permutation(np.bincount(item, known_pairs(table), n_items) / np.maximum(judged, 1))
    discovered = rng.random(len(table)) < share.take(item)
    parts = cross_validate(table, rng, FOLDS, discovered, discover(table, share, FOLDS, rng))
    return _views(table, parts, _weights(table, discovered))


def by_relevance(table: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
    """d: relevant pairs are discovered at one rate and all others at another, for every item."""
    ratings, known, relevant = table.ratings, known_pairs(table), table.relevant
    n_relevant = int(np.count_nonzero(relevant))
    s_1 = np.count_nonzero(known & relevant) / max(n_relevant, 1)
    s_0 = np.count_nonzero(known & ~relevant) / max(_pairs(table) - n_relevant, 1)
    draw = rng.random(len(table))
    discovered = (relevant & (draw < s_1)) | (~relevant & (draw < s_0))
    unjudged = discover(table, np.full(ratings.n_items, s_0), FOLDS, rng)
    parts = cross_validate(table, rng, FOLDS, discovered, unjudged)
    return _views(
        table, parts, _weights(table, relevant, TRAINING_SHARE * s_1, TRAINING_SHARE * s_0)
    )


SCENARIOS: dict[str, Split] = {
    "a": replace(FIVE_FOLDS, name="a", draw=everything),
    "b": replace(FIVE_FOLDS, name="b", draw=as_declared),
    "c": replace(FIVE_FOLDS, name="c", draw=by_item, redrawn=True),
    "d": replace(FIVE_FOLDS, name="d", draw=by_relevance, redrawn=True),
}


def known_pairs(table: IndexedRatings) -> Mask:
    ratings = table.ratings
    if ratings.known is None:
        raise CrowdpopError(
            f"{ratings.name} has no `known` column (1 if the user already knew the item, else 0). "
            "Scenarios need it, on items assigned at random; for ordinary ratings use `evaluate`."
        )
    return ratings.known


def _pairs(table: IndexedRatings) -> int:
    return table.ratings.n_users * table.ratings.n_items


def _weights(table: IndexedRatings, depleted: Mask, tau_1: float = 0, tau_0: float = 0) -> Floats:
    """The weights when judging the `depleted` rows changes their chance of going to training."""
    judged = len(table) / _pairs(table)
    return np.array([weight(judged), weight(judged, tau_1, tau_0)]).take(depleted.view(np.uint8))


def _views(table: IndexedRatings, parts: Iterator[Part], weights: Floats) -> Iterator[Part]:
    """Observed and judged; and true, unless users evidently chose what to judge."""
    is_assigned = not self_selection(table.ratings)
    for part in parts:
        judged = Judgments(table, ~part.training.rows)
        true = {"true": replace(judged, weights=weights)} if is_assigned else {}
        yield replace(part, views={**part.views, "judged": judged, **true})

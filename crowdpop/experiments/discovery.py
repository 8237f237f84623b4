"""Scenarios a to d: four ways in which users might have come across what they rated."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Floats, Mask
from crowdpop.evaluation.splits import (
    FOLDS,
    RHO,
    Design,
    Judgments,
    Split,
    cross_validate,
    weight,
)
from crowdpop.evaluation.table import Table
from crowdpop.evaluation.unjudged import discover
from crowdpop.experiments.shape import self_selection


def everything(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """a: every rating counts as discovered."""
    return _views(
        table, cross_validate(table, rng), _weights(table, np.ones(len(table), bool), RHO)
    )


def as_declared(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """b: users have discovered what they said they knew."""
    known = known_pairs(table)
    return _views(table, cross_validate(table, rng, known), _weights(table, known, RHO))


def by_item(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """c: the items' shares of known pairs are permuted, so discovery ignores relevance."""
    item, n_items = table.ratings.item, table.ratings.n_items
    judged = np.bincount(item, minlength=n_items)
    share = rng.permutation(np.bincount(item, known_pairs(table), n_items) / np.maximum(judged, 1))
    discovered = rng.random(len(table)) < share.take(item)
    splits = cross_validate(table, rng, discovered, discover(table, share, FOLDS, rng))
    return _views(table, splits, _weights(table, discovered))


def by_relevance(table: Table, rng: np.random.Generator) -> Iterator[Split]:
    """d: relevant pairs are discovered at one rate and all others at another, for every item."""
    ratings, known, relevant = table.ratings, known_pairs(table), table.relevant
    n_relevant = int(np.count_nonzero(relevant))
    s_1 = np.count_nonzero(known & relevant) / max(n_relevant, 1)
    s_0 = np.count_nonzero(known & ~relevant) / max(_pairs(table) - n_relevant, 1)
    draw = rng.random(len(table))
    discovered = (relevant & (draw < s_1)) | (~relevant & (draw < s_0))
    unjudged = discover(table, np.full(ratings.n_items, s_0), FOLDS, rng)
    splits = cross_validate(table, rng, discovered, unjudged)
    return _views(table, splits, _weights(table, relevant, RHO * s_1, RHO * s_0))


SCENARIOS: dict[str, Design] = {
    "a": everything,
    "b": as_declared,
    "c": by_item,
    "d": by_relevance,
}
REDRAWN = ("c", "d")  # each repeat draws a discovery of its own, over all user-item pairs


def known_pairs(table: Table) -> Mask:
    ratings = table.ratings
    if ratings.known is None:
        raise CrowdpopError(
            f"{ratings.name} has no `known` column (1 if the user already knew the item, else 0). "
            "Scenarios need it, on items assigned at random; for ordinary ratings use `evaluate`."
        )
    return ratings.known


def _pairs(table: Table) -> int:
    return table.ratings.n_users * table.ratings.n_items


def _weights(table: Table, depleted: Mask, tau_1: float = 0, tau_0: float = 0) -> Floats:
    """The weights when judging the `depleted` rows changes their chance of going to training."""
    judged = len(table) / _pairs(table)
    return np.array([weight(judged), weight(judged, tau_1, tau_0)]).take(depleted.view(np.uint8))


def _views(table: Table, splits: Iterator[Split], weights: Floats) -> Iterator[Split]:
    """Observed and judged; and true, unless users evidently chose what to judge."""
    is_assigned = not self_selection(table.ratings)
    for split in splits:
        judged = Judgments(table, ~split.training.rows)
        true = {"true": replace(judged, weights=weights)} if is_assigned else {}
        yield replace(split, views={**split.views, "judged": judged, **true})

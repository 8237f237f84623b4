"""Two ways to a true view of ordinary ratings: a separate random sample, or propensities."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.data.reading import read_ratings, read_with_sample
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Floats
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments, Part, weight
from crowdpop.evaluation.splits import Split
from crowdpop.experiments.shape import self_selection


def read_log(
    source: Any, sample: Any, columns: str | None, threshold: float | None
) -> tuple[Ratings, Ratings | None]:
    """The ratings and, if there is one, the part of the sample on their users and items."""
    if sample is None:
        return read_ratings(source, columns=columns, threshold=threshold), None
    log, random = read_with_sample(source, sample, columns=columns, threshold=threshold)
    users = np.bincount(log.user, minlength=log.n_users) > 0
    items = np.bincount(log.item, minlength=log.n_items) > 0
    if spread := self_selection(random):
        raise CrowdpopError(
            f"{random.name} is not a random sample: the chance that an item is judged varies by "
            f"{spread:.0%} of its mean. --random takes ratings of items that were assigned at "
            "random, not a part of the log. Check the order of the files, or leave it out."
        )
    return log.within(users, items), random.within(users, items)


def require_both_kinds(judgments: Ratings) -> None:
    """A list of likes alone would make every system's true precision 1."""
    likes = np.count_nonzero(judgments.relevant)
    if not 0 < likes < len(judgments):
        raise CrowdpopError(
            f"True precision needs both likes and dislikes, but of the {len(judgments):,} usable "
            f"ratings in {judgments.name}, {likes:,} reach the threshold of "
            f"{judgments.threshold:g}. Leave out --random or --propensities to use the log alone."
        )


def sample_judgments(sample: Ratings) -> Judgments:
    """A sample is independent of training, so its weights are equal. Only its users count."""
    users = np.bincount(sample.user, minlength=sample.n_users) > 0
    weights = np.full(len(sample), users.sum() * sample.n_items / len(sample))
    return Judgments(IndexedRatings.of(sample), np.ones(len(sample), bool), weights, users)


def with_sample(split: Split, sample: Ratings) -> Split:
    """The same split, with a true view from ratings of items that were assigned at random."""
    judgments = sample_judgments(sample)

    def draw(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
        for part in split.draw(data, rng):
            untrained = ~part.training.contains(sample.user, sample.item)
            yield replace(part, views={**part.views, "true": replace(judgments, rows=untrained)})

    return replace(split, draw=draw)


def with_propensities(split: Split, rated: Floats) -> Split:
    """The same split, with a true view from the test, given each pair's chance of being rated."""
    assert split.training_share is not None
    weights = np.asarray(weight(rated, tau_1=split.training_share))

    def draw(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
        for part in split.draw(data, rng):
            yield replace(part, views={**part.views, "true": Judgments(data, part.test, weights)})

    return replace(split, draw=draw)

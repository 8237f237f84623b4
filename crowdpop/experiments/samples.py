"""Two ways to a true view of ordinary ratings: a separate random sample, or propensities."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings
from crowdpop.data.reading import read_together
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments, Part, weight
from crowdpop.evaluation.splits import Split
from crowdpop.experiments.shape import FALSE_ALARMS, self_selection

POWERS = (0.1, 0.3, 1.0)  # a test split follows the power 1; none below 0.1, to spare real surveys


def read_log(
    source: Any, test: Any, random: Any, **reading: Unpack[ReadOptions]
) -> tuple[Ratings, Ratings | None, Ratings | None]:
    """The log, the test, and the part of the random sample on their users and items."""
    log, held_out, sample = read_together(source, test, random, **reading)
    if sample is None:
        return log, held_out, None
    require_random(sample, log)
    users, items = log.present()
    if held_out is not None:
        test_users, test_items = held_out.present()
        users, items = users | test_users, items | test_items
        held_out = held_out.within(users, items)
    return log.within(users, items), held_out, sample.within(users, items)


def require_random(sample: Ratings, log: Ratings) -> None:
    """Refuse a sample whose items were evidently not assigned at random. Both share their codes."""
    advice = (
        "--random takes ratings of items that were assigned at random, from all the items of "
        f"{log.name}. A held-out part of the log goes to --test."
    )
    spread = self_selection(sample)
    if spread:
        raise CrowdpopError(
            f"{sample.name} is not a random sample: the chance that an item is judged varies by "
            f"{spread:.0%} of its mean. {advice} Check the order of the files too."
        )
    votes = np.bincount(log.item, minlength=log.n_items)
    of_sampled = votes[sample.item]
    catalogue, of_sampled = votes[votes > 0], of_sampled[of_sampled > 0]
    if _follows_popularity(of_sampled, catalogue):
        raise CrowdpopError(
            f"{sample.name} is not a random sample: its items have {of_sampled.mean():,.1f} "
            f"ratings in {log.name} on average, against {catalogue.mean():,.1f} for all items. "
            + advice
        )


def _follows_popularity(of_sampled: Codes, catalogue: Codes) -> bool:
    """Are draws in proportion to a power of popularity far likelier than uniform draws?

    Under uniform draws a likelihood ratio has mean 1, so by Markov's inequality this errs at most
    FALSE_ALARMS of the time, however small the sample.
    """
    for power in POWERS:
        ratios = of_sampled**power / np.mean(catalogue**power)
        if np.log(ratios).sum() > np.log(len(POWERS) / FALSE_ALARMS):
            return True
    return False


def require_both_kinds(judgments: Ratings) -> None:
    """A list of likes alone would make every system's true precision 1."""
    likes = np.count_nonzero(judgments.relevant)
    if not 0 < likes < len(judgments):
        raise CrowdpopError(
            f"True precision needs both likes and dislikes, but of the {len(judgments):,} usable "
            f"ratings in {judgments.name}, {likes:,} reach the threshold of "
            f"{judgments.threshold:g}. Leave out --random or --propensities to use the log alone."
        )


def with_sample(split: Split, sample: Ratings, users: Mask) -> Split:
    """The same split, with a true view of those of the users who are in a random sample.

    A sample is independent of training, so its weights are equal.
    """
    asked, _ = sample.present()
    weights = np.full(len(sample), asked.sum() * sample.n_items / len(sample))
    judge = IndexedRatings.of(sample)

    def draw(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
        for part in split.draw(data, rng):
            untrained = ~part.training.contains(sample.user, sample.item)
            judgments = Judgments(judge, untrained, weights, asked & users)
            yield part.with_views(true=judgments)

    return replace(split, draw=draw)


def with_propensities(split: Split, rated: Floats) -> Split:
    """The same split, with a true view from the test, given each pair's chance of being rated."""
    assert split.training_share is not None
    weights = np.asarray(weight(rated, tau_1=split.training_share))

    def draw(data: IndexedRatings, rng: np.random.Generator) -> Iterator[Part]:
        for part in split.draw(data, rng):
            yield part.with_views(true=Judgments(data, part.test, weights))

    return replace(split, draw=draw)

"""A split that the user made, as a training file and a test file with the same codes."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Codes, Mask
from crowdpop.experiments.shape import FALSE_ALARMS

NEARLY_ALL = 0.95
FEWEST_SHARED_USERS = 10  # in both files, for their order in time to be no accident


def one_table(log: Ratings, test: Ratings | None) -> tuple[Ratings, Mask, int]:
    """One table of both, its test rows, and the number of pairs that are in both.

    A training item is never recommended, so such a pair cannot stay in the test.
    """
    if test is None:
        return log, np.zeros(len(log), bool), 0
    keys = np.concatenate([_keys(log), _keys(test)])
    order = np.argsort(keys, kind="stable")
    order = order[np.diff(keys[order], prepend=-1) > 0]
    in_both = len(keys) - len(order)
    if 2 * in_both > len(test):
        raise CrowdpopError(
            f"{in_both:,} of the {len(test):,} pairs in {test.name} are also in {log.name}. With "
            "--test, the first file must hold the training ratings alone."
        )
    if len(test) > len(log) and _comes_first(test, log):
        raise CrowdpopError(
            f"The files look swapped: the test, {test.name}, has {len(test):,} ratings against "
            f"{len(log):,} in {log.name}, and its users gave them earlier. Name the training "
            "ratings first, and the held-out ones after --test."
        )
    timestamp = None
    if log.timestamp is not None:  # only those of training are ever read
        timestamp = log.timestamp.take(order, mode="clip")
    ratings = replace(
        log,
        user=np.concatenate([log.user, test.user])[order],
        item=np.concatenate([log.item, test.item])[order],
        rating=np.concatenate([log.rating, test.rating])[order],
        known=None,
        timestamp=timestamp,
    )
    return ratings, order >= len(log), in_both


def _comes_first(test: Ratings, log: Ratings) -> bool:
    """Does nearly every user's test end before the training ratings begin?"""
    if test.timestamp is None or log.timestamp is None:
        return False
    end, start = np.full(log.n_users, np.nan), np.full(log.n_users, np.nan)
    np.fmax.at(end, test.user, test.timestamp)
    np.fmin.at(start, log.user, log.timestamp)
    earlier, later = np.count_nonzero(end < start), np.count_nonzero(end > start)
    return bool(earlier >= max(FEWEST_SHARED_USERS, NEARLY_ALL * (earlier + later)))


def _keys(ratings: Ratings) -> Codes:
    return ratings.user.astype(np.int64) * ratings.n_items + ratings.item


def training_share(ratings: Ratings, test: Mask) -> float | None:
    """A rating's chance of training, unless it clearly depends on the user, item or relevance."""
    share = float(test.mean())
    if not 0 < share < 1:
        return None
    for group in (ratings.user, ratings.item, ratings.relevant):
        sizes = np.bincount(group)
        held_out, sizes = np.bincount(group, test)[sizes > 0], sizes[sizes > 0]
        chi_square = np.sum((held_out - share * sizes) ** 2 / (share * (1 - share) * sizes))
        if chdtrc(len(sizes), chi_square) < FALSE_ALARMS:
            return None
    return 1 - share

"""Lists that were saved with a model's row or column numbers in place of the ratings' ids.

Where the ids are numbers too, such lists would be scored without complaint, and score near 0.
"""

from dataclasses import dataclass
from itertools import compress, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.ratings import Ratings

MOST_ROWS = 50_000  # of the lists, which are enough to tell
CLEAR_ERRORS = 4  # standard errors
MANY = 0.1  # of the ids
FEWEST_IDS = 20


@dataclass(frozen=True)
class Side:
    """The users or the items of some lists."""

    rows: NDArray[np.int32]  # each row's place in `ids`
    ids: NDArray[Any]
    codes: NDArray[np.int32]  # each id's code in the ratings, or -1
    rated_ids: NDArray[Any]  # the ids of the ratings

    def may_be_indices(self) -> bool:
        return bool(_are_below(self.ids, len(self.rated_ids)).all())

    def fills_gaps(self) -> bool:
        """Do the ratings lack 0 and many more of these ids, and have many ids far beyond them?"""
        unknown = self.ids[self.codes < 0]
        if len(self.ids) < FEWEST_IDS or "0" not in unknown or len(unknown) < MANY * len(self.ids):
            return False
        is_near = _are_below(self.rated_ids, 2 * len(self.rated_ids))
        return self.may_be_indices() and bool(is_near.mean() < 1 - MANY)

    def readings(self, training: NDArray[np.int32]) -> list[NDArray[Any]]:
        """The codes that the ids may stand for: their own, and then those of usual numberings.

        A model numbers all ids or those in training, sorted as numbers or as text.
        """
        readings: list[NDArray[Any]] = [self.codes]
        if self.may_be_indices():
            for codes in (np.arange(len(self.rated_ids)), np.flatnonzero(np.bincount(training))):
                as_text = codes[np.argsort(self.rated_ids[codes])]
                for order in filter(len, (codes, as_text)):
                    readings.append(order.take(self.ids.astype(int), mode="clip"))
        return readings


def indexed_sides(
    user: Side, item: Side, ratings: Ratings, test: NDArray[np.bool_] | None
) -> list[str]:
    """Which of "user" and "item" evidently hold indices. `test` marks the held-out ratings."""
    # Honest lists may be for the first users only, with those who have rated nothing.
    is_for_most = len(user.ids) >= (1 - MANY) * ratings.n_users
    are_indices = [is_for_most and user.fills_gaps(), item.fills_gaps()]
    may_be_indices = user.may_be_indices() or item.may_be_indices()
    if not any(are_indices) and may_be_indices and test is not None and test.any():
        are_indices = _hit_more_as_indices(user, item, ratings, test)
    return list(compress(["user", "item"], are_indices))


def _hit_more_as_indices(
    user: Side, item: Side, ratings: Ratings, test: NDArray[np.bool_]
) -> list[bool]:
    held_out = ratings.user[test].astype(np.int64) * ratings.n_items + ratings.item[test]
    user_rows, item_rows = user.rows[:MOST_ROWS], item.rows[:MOST_ROWS]

    def hits_by_item(user_codes: NDArray[Any], item_codes: NDArray[Any]) -> NDArray[Any]:
        items = item_codes[item_rows]
        pairs = user_codes[user_rows].astype(np.int64) * ratings.n_items + items
        nearest = held_out.take(held_out.searchsorted(pairs), mode="clip")
        return np.bincount(item_rows[(nearest == pairs) & (items >= 0)], minlength=len(item.ids))

    readings = product(user.readings(ratings.user[~test]), item.readings(ratings.item[~test]))
    users, items = max(readings, key=lambda reading: hits_by_item(*reading).sum())
    # A wrong reading also beats lists that do worse than chance, so it must beat chance as well.
    if items is item.codes:
        by_chance = hits_by_item(np.roll(users, 1), items)
    else:
        by_chance = hits_by_item(users, (items + 1) % ratings.n_items)
    for rival in (hits_by_item(user.codes, item.codes), by_chance):
        lead = hits_by_item(users, items) - rival
        if lead.sum() <= CLEAR_ERRORS * np.linalg.norm(lead):
            return [False, False]
    return [users is not user.codes, items is not item.codes]


def _are_below(ids: NDArray[Any], count: int) -> NDArray[np.bool_]:
    indices = set(map(str, range(count)))
    return np.array([text in indices for text in ids], bool)

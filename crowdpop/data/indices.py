"""Lists that were saved with a model's row or column numbers in place of the ratings' ids."""

from itertools import product
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.ratings import Ratings

MOST_ROWS = 50_000  # of a run, which are enough to tell
CLEAR_ERRORS = 4
MANY = 0.1  # of the ids
FEWEST_IDS = 20


def indexed_sides(
    columns: dict[str, NDArray[Any]],
    ids: dict[str, NDArray[Any]],
    codes: dict[str, NDArray[np.int32]],
    ratings: Ratings,
    test: NDArray[np.bool_],
) -> list[str]:
    """Which of "user" and "item" evidently hold indices.

    By side, `columns` has each row's place in `ids`, and `codes` each id's code in the ratings, or
    -1. A side is suspect only if all its ids could be indices.
    """
    known = {"user": ratings.user_ids, "item": ratings.item_ids}
    numbers = {}
    for side, own in ids.items():
        if _could_be_indices(own, len(known[side])).all():
            numbers[side] = own.astype(np.int64)
    evident = []
    for side, own in numbers.items():
        # Honest lists may be for the first users only, with those who have rated nothing.
        is_part = side == "user" and len(own) < (1 - MANY) * ratings.n_users
        if not is_part and _fill_the_gaps(own, codes[side], known[side]):
            evident.append(side)
    if evident or not numbers or not test.any():
        return evident

    keys = ratings.user[test].astype(np.int64) * ratings.n_items + ratings.item[test]
    keys.sort()
    user, item = columns["user"][:MOST_ROWS], columns["item"][:MOST_ROWS]

    def hits(user_codes: NDArray[Any], item_codes: NDArray[Any]) -> NDArray[Any]:
        """By item of the run."""
        wanted = user_codes[user].astype(np.int64) * ratings.n_items + item_codes[item]
        is_hit = (keys.take(np.searchsorted(keys, wanted), mode="clip") == wanted) & (
            item_codes[item] >= 0
        )
        return np.bincount(item[is_hit], minlength=len(item_codes))

    readings = {}
    for side, rated in (("user", ratings.user), ("item", ratings.item)):
        readings[side] = [codes[side]]
        if side in numbers:
            for order in _usual_orders(known[side], np.flatnonzero(np.bincount(rated[~test]))):
                readings[side].append(order.take(numbers[side], mode="clip"))
    users, items = max(product(*readings.values()), key=lambda both: hits(*both).sum())
    sides = []
    for side, chosen in (("user", users), ("item", items)):
        if chosen is not codes[side]:
            sides.append(side)
    # A wrong reading also beats lists that do worse than chance, so it must beat chance as well.
    by_chance = hits(np.roll(users, 1), items)
    if "item" in sides:
        by_chance = hits(users, (items + 1) % ratings.n_items)
    for rival in (hits(codes["user"], codes["item"]), by_chance):
        lead = hits(users, items) - rival
        if lead.sum() <= CLEAR_ERRORS * sqrt(lead @ lead):
            return []
    return sides


def _could_be_indices(ids: NDArray[Any], count: int) -> NDArray[np.bool_]:
    indices = set(map(str, range(count)))
    return np.array([text in indices for text in ids], bool)


def _fill_the_gaps(numbers: NDArray[Any], codes: NDArray[np.int32], known: NDArray[Any]) -> bool:
    """Do the ratings lack 0 and many more of these numbers, and have many ids far beyond them?"""
    is_unknown = codes < 0
    if len(numbers) < FEWEST_IDS or 0 not in numbers[is_unknown] or is_unknown.mean() < MANY:
        return False
    return bool(_could_be_indices(known, 2 * len(known)).mean() < 1 - MANY)


def _usual_orders(ids: NDArray[Any], trained: NDArray[Any]) -> list[NDArray[Any]]:
    """The codes of all ids or of those in training, sorted as numbers, as they are, or as text."""
    orders = []
    for codes in (np.arange(len(ids)), trained):
        if len(codes):
            orders += [codes, codes[np.argsort(ids[codes])]]
    return orders

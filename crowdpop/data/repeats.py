"""Sorting the rows, and keeping one for each user-item pair.

The columns are replaced one at a time, so that 100M rows are never held twice.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.names import EVENT_NAMES

Arrays: TypeAlias = dict[str, NDArray[Any]]

LATEST_ABOVE_0 = "latest above 0"


def default_rule(rating: NDArray[np.float32], title: str) -> str:
    """A second rating in stars is a change of mind, but a later non-click undoes no click.

    Among stars, a 0 is usually a visit without a rating, so it replaces nothing.
    """
    if rating.max() < 4 or EVENT_NAMES.search(title):
        return "max"
    return "latest" if rating.min() > 0 else LATEST_ABOVE_0


def sort_by_pair(columns: Arrays, n_users: int, n_items: int) -> None:
    """By user, then item. The rows of one pair keep their order."""
    keys = columns["user"].astype(np.int64)
    keys *= n_items
    keys += columns["item"]
    if (keys[:-1] <= keys[1:]).all():
        return
    row_bits = len(keys).bit_length()
    if (n_users * n_items).bit_length() + row_bits > 63:
        keys = np.argsort(keys, kind="stable")
    else:
        # Sorting values is several times faster than argsort, so each key carries its row.
        keys <<= row_bits
        keys |= np.arange(len(keys), dtype=np.uint32)
        keys.sort()
        keys &= (1 << row_bits) - 1
    _keep(columns, keys)


def drop_repeats(columns: Arrays, rule: str) -> int:
    """Keep the row that the rule prefers for each pair of sorted rows. Returns how many went.

    Equal timestamps go to the higher rating. Without timestamps the last row is the latest.
    """
    user, item = columns["user"], columns["item"]
    is_repeat = np.zeros(len(user), bool)
    is_repeat[1:] = (user[1:] == user[:-1]) & (item[1:] == item[:-1])
    if not is_repeat.any():
        return 0
    rivals = np.flatnonzero(is_repeat | np.roll(is_repeat, -1))
    pair = np.cumsum(~is_repeat[rivals])
    # `pair` stands in for a missing column, since it is equal among rivals.
    rating = columns["rating"][rivals] if "rating" in columns else pair
    time = columns["timestamp"][rivals] if "timestamp" in columns else rivals
    known = columns["known"][rivals] if "known" in columns else pair
    preferences = {
        "latest": [time, rating, known],
        "max": [rating, known, time],
        LATEST_ABOVE_0: [rating > 0, time, rating, known],
    }
    best_last = rivals[np.lexsort([*reversed(preferences[rule]), pair])]
    del user, item
    kept = np.ones(len(is_repeat), bool)
    kept[best_last[:-1][pair[:-1] == pair[1:]]] = False
    _keep(columns, kept)
    return int(np.count_nonzero(is_repeat))


def _keep(columns: Arrays, rows: NDArray[Any]) -> None:
    for role in columns:
        columns[role] = columns[role][rows]

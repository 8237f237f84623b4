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


def one_row_per_pair(columns: Arrays, n_users: int, n_items: int, rule: str) -> int:
    """Sort the rows, keep the one that the rule prefers for each pair, and count the others."""
    keys = np.multiply(columns["user"], n_items, dtype=np.int64)
    keys += columns["item"]
    if (keys[:-1] < keys[1:]).all():
        return 0
    _keep(columns, stable_order(keys, n_users * n_items))
    del keys
    return _drop_repeats(columns, rule)


def stable_order(keys: NDArray[np.int64], bound: int) -> NDArray[np.int64]:
    """As a stable argsort of keys below the bound, which it may overwrite."""
    row_bits = len(keys).bit_length()
    if bound.bit_length() + row_bits > 63:
        return np.argsort(keys, kind="stable")
    # Sorting values is several times faster than argsort, so each key carries its row.
    keys <<= row_bits
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    keys &= (1 << row_bits) - 1
    return keys


def _drop_repeats(columns: Arrays, rule: str) -> int:
    """Equal timestamps go to the higher rating. Without timestamps the last row is the latest."""
    is_repeat = np.zeros(len(columns["user"]), bool)
    is_repeat[1:] = (np.diff(columns["user"]) == 0) & (np.diff(columns["item"]) == 0)
    if not is_repeat.any():
        return 0
    rivals = np.flatnonzero(is_repeat | np.roll(is_repeat, -1))
    pair = np.cumsum(~is_repeat[rivals])
    # `pair` stands in for a missing column, since it is equal among rivals.
    values = {"rating": pair, "known": pair, "timestamp": rivals}
    for role in values.keys() & columns.keys():
        values[role] = columns[role][rivals]
    rating, known, time = values.values()
    preferences = {
        "latest": [time, rating, known],
        "max": [rating, known, time],
        LATEST_ABOVE_0: [rating > 0, time, rating, known],
    }
    best_last = rivals[np.lexsort([*reversed(preferences[rule]), pair])]
    is_beaten = pair[:-1] == pair[1:]
    kept = np.ones(len(is_repeat), bool)
    kept[best_last[:-1][is_beaten]] = False
    _keep(columns, kept)
    return int(np.count_nonzero(is_repeat))


def _keep(columns: Arrays, rows: NDArray[Any]) -> None:
    for role in columns:
        columns[role] = columns[role][rows]

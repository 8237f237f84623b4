"""From orders and scores to lists: a users × length array of items, padded with NONE."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from crowdpop.evaluation.arrays import (
    CACHED_CELLS,
    NONE,
    Codes,
    Floats,
    Mask,
    blocks,
    levels,
    run_starts,
    taken,
)

Lists: TypeAlias = Codes
UNKNOWN_ITEM = -2  # in a saved list: an item that the data lacks


class UserLists(NamedTuple):
    """The lists of some users, in the same order."""

    users: Codes
    lists: Lists

    @classmethod
    def of_pairs(cls, users: Codes, items: Codes, length: int) -> Self:
        """Each user's first items, from pairs in which each user's stand together."""
        starts = run_starts(users)
        slots = np.arange(length)[:, None]
        lists = items.take(starts + slots, mode="clip").astype(np.int32, copy=False)
        lists[slots >= np.diff(starts, append=len(users))] = NONE
        return cls(users.take(starts), lists.T)

    def of_everyone(self, n_users: int) -> Lists:
        """By user. The others' lists are empty."""
        lists = np.full((n_users, self.lists.shape[1]), NONE, np.int32)
        lists[self.users] = self.lists
        return lists


def first_allowed(
    users: Codes,
    order: Codes,
    allows: Callable[[Codes, Codes], Mask],
    length: int,
    starts: Codes | None = None,
) -> Lists:
    """For each user, the first items of `order` that `allows(users, items)` lets through.

    With `starts`, each user begins at a place of their own and wraps round. The order is read in
    widening steps and only as deep as each user needs, so the cost is linear in the ratings.

    >>> first_allowed(np.array([0, 1]), np.array([2, 1, 0]), np.not_equal, 3)
    array([[ 2,  1, -1],
           [ 2,  0, -1]], dtype=int32)
    """
    # Users run along the last axis here, since NumPy is quick only along a long one.
    slots = np.full((length + 1, len(users)), NONE, np.int32)  # slot 0 takes what is not kept
    filled = np.zeros(len(users), np.int32)
    order = order.astype(np.int32, copy=False)
    for block in blocks(len(users), length, CACHED_CELLS):
        waiting, depth, width = np.arange(block.start, block.stop), 0, length + length // 5
        while len(waiting) and depth < len(order):
            steps = np.arange(depth, min(depth + width, len(order)))[:, None]
            items = order.take(steps if starts is None else starts[waiting] + steps, mode="wrap")
            allowed = allows(users[waiting], items)
            count = np.cumsum(allowed, axis=0, dtype=np.int32) + filled[waiting]
            slot = count * (allowed & (count <= length))
            cells = slot * np.intp(len(users)) + waiting
            if starts is None:  # all users read the same items
                items = items.repeat(len(waiting))
            slots.reshape(-1)[cells.ravel()] = items.ravel()
            filled[waiting] = count[-1]
            waiting, depth, width = waiting[count[-1] < length], depth + width, 2 * width
    return slots[1:].T


def first_of_pairs(users: Codes, items: Codes, shape: tuple[int, int]) -> Lists:
    """The lists of all users, from pairs in which each user's stand together."""
    n_users, length = shape
    return UserLists.of_pairs(users, items, length).of_everyone(n_users)


class Scored(NamedTuple):
    """Some cells of a matrix of scores."""

    row: Codes
    column: Codes
    score: Floats

    @classmethod
    def at_least(cls, scores: Floats, floor: Floats) -> Self:
        """Those that reach their row's floor."""
        layout: Literal["C", "F"] = "F" if np.isfortran(scores) else "C"
        cells = np.flatnonzero((scores >= floor[:, None]).ravel(layout))
        row, column = np.unravel_index(cells, scores.shape, layout)
        return cls(row, column, scores[row, column])

    def best_first(self, tiebreak: Codes) -> Self:
        """Row by row. Among equal scores the lowest `tiebreak[column]` comes first."""
        level = levels(self.score)
        n_levels = int(level.max(initial=0)) + 1
        # One integer key sorts many times faster than three keys.
        key = (self.row - self.row[:1]) * n_levels + level
        return taken(self, np.argsort(key * len(tiebreak) + tiebreak.take(self.column)))


def floor_under(scores: Floats, k: int, above: float) -> Floats:
    """By row: at most the k-th best score, but above the bound.

    It is the k-th best of some groups' maxima, which is quick to find.
    """
    n_rows, n_columns = scores.shape
    lowest = np.full(n_rows, np.nextafter(above, np.inf, dtype=scores.dtype))
    if n_columns < k:
        return lowest
    groups = min(max(8 * k, 128), n_columns)
    maxima = scores[:, : n_columns // groups * groups].reshape(n_rows, -1, groups).max(axis=1)
    floor: Floats = np.maximum(np.sort(maxima, axis=1)[:, groups - k], lowest)
    return floor


def best_of_rows(scores: Floats, length: int, tiebreak: Codes, above: float = -np.inf) -> Lists:
    """The highest-scored columns of each row, among those that score above the bound."""
    best = Scored.at_least(scores, floor_under(scores, length, above)).best_first(tiebreak)
    return first_of_pairs(best.row, best.column, (len(scores), length))


def completed(lists: Lists, spares: Lists) -> Lists:
    """Fill the empty slots with those of each user's spare items that are not listed yet.

    >>> completed(np.array([[7, -1, -1]]), np.array([[3, 7, 5]]))
    array([[7, 3, 5]], dtype=int32)
    """
    both = np.hstack([lists, spares])
    user, item = np.nonzero(both != NONE)[0], both[both != NONE]
    first = np.sort(np.unique(user * (int(both.max()) + 1) + item, return_index=True)[1])
    return first_of_pairs(user[first], item[first], (len(lists), lists.shape[1]))

"""Codes that follow from who rated what, so that ids and row order cannot change a result.

Each user and item gets a colour: a hash of its ratings and of the colours at their other ends,
refined until no more can be told apart. Codes follow the colours, so they look random and carry
no sign of popularity. Ids only order those that remain alike.
"""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.rows import Rows

Hashes: TypeAlias = NDArray[np.uint64]
Ranks: TypeAlias = NDArray[np.int32]
Label: TypeAlias = Callable[[Rows, slice], Hashes]

SIDES = ("user", "item")
MOST_ROUNDS = 100
MOST_WORK = 3_000_000  # rows visited to break symmetries; ids settle what is left


def canonicalize(tables: Sequence[Rows]) -> None:
    """Recode and sort tables that share their ids. The first one's ratings decide most."""
    ids = [tables[0].user_ids, tables[0].item_ids]
    colours = [np.zeros(len(side), np.uint64) for side in ids]
    _refine(colours, tables[:1], _rating)
    by_rating = [colour.copy() for colour in colours]
    _refine(colours, tables, _whole_row)
    ranks = list(map(_ranks_by_id, ids, colours))
    _break_symmetries(colours, tables, ranks)
    for side in (0, 1):
        order = np.lexsort((ranks[side], colours[side], by_rating[side]))
        codes = order.argsort().astype(np.int32)
        ordered = [ids[side][code] for code in order.tolist()]
        for table in tables:
            table.recode(SIDES[side], codes, ordered)
    for table in tables:
        table.sort()


def _mix(values: Hashes) -> Hashes:
    """The SplitMix64 generator's output function."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values ^ (values >> np.uint64(31))


def _rating(rows: Rows, block: slice) -> Hashes:
    return (rows.rating[block] + np.float32(0)).view(np.uint32).astype(np.uint64)  # -0 is 0


def _whole_row(rows: Rows, block: slice) -> Hashes:
    label = _rating(rows, block)
    if rows.known is not None:
        label |= rows.known[block].astype(np.uint64) << np.uint64(32)
    if rows.timestamp is not None:
        label ^= rows.timestamp[block].view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return label


def _tied(colour: Hashes) -> NDArray[np.bool_]:
    _, kind, counts = np.unique(colour, return_inverse=True, return_counts=True)
    return counts[kind] > 1


def _refine(colours: list[Hashes], tables: Sequence[Rows], label: Label) -> None:
    """Only those that share a colour get a new one, so later rounds touch fewer rows."""
    tied, kinds = list(map(_tied, colours)), 0
    for _ in range(MOST_ROUNDS):
        for side in (0, 1):
            if tied[side].any():
                _recolour(colours, side, tied[side], tables, label)
                tied[side][tied[side].copy()] = _tied(colours[side][tied[side]])
        before, kinds = kinds, sum(int(np.count_nonzero(np.diff(np.sort(c)))) for c in colours)
        if kinds == before:
            return


def _recolour(
    colours: list[Hashes], side: int, tied: NDArray[np.bool_], tables: Sequence[Rows], label: Label
) -> None:
    sums, everyone = _mix(colours[side]), tied.all()
    for number, rows in enumerate(tables):
        theirs = _mix(colours[1 - side] + np.uint64(number))
        mine, other = (rows.user, rows.item)[:: 1 - 2 * side]
        for block in rows.blocks():
            chosen = slice(None) if everyone else np.flatnonzero(tied.take(mine[block]))
            edges = theirs.take(other[block][chosen]) ^ label(rows, block)[chosen]
            np.add.at(sums, mine[block][chosen], _mix(edges))
    colours[side][tied] = _mix(sums[tied])


def _break_symmetries(colours: list[Hashes], tables: Sequence[Rows], ranks: list[Ranks]) -> None:
    """Tell apart alike users and items that are linked, such as those of two equal islands.

    Ordering each side by id would pair them up differently under other ids. So one member of each
    island gets a colour of its own, and refinement carries that choice to the others.
    """
    work = 0
    for _ in range(MOST_ROUNDS):
        users, items = map(_tied, colours)
        if not (users.any() and items.any()):
            return
        tables = [copy(rows) for rows in tables]
        for rows in tables:
            rows.keep(users[rows.user] & items[rows.item])
        user, item = (np.concatenate([getattr(rows, side) for rows in tables]) for side in SIDES)
        work += len(user)
        if not len(user) or work > MOST_WORK:
            return
        island = _islands(user, item, len(users), len(items))
        members = np.flatnonzero(np.bincount(user))
        members = members[np.lexsort((ranks[0][members], colours[0][members]))]
        leaders = members[np.unique(island[members], return_index=True)[1]]
        looks = np.zeros(island.max() + 1, np.uint64)
        np.add.at(looks, island, np.concatenate(colours))
        leaders = leaders[np.lexsort((ranks[0][leaders], looks[island[leaders]]))]
        colours[0][leaders] ^= _mix(np.arange(len(leaders), dtype=np.uint64))
        _refine(colours, tables, _whole_row)


def _islands(user: NDArray[np.int32], item: NDArray[np.int32], users: int, items: int) -> Ranks:
    """The connected component of each user, then of each item."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(user), bool), (user, users + item)), shape=(users + items,) * 2)
    return connected_components(links, directed=False)[1]


def _ranks_by_id(ids: list[str], colour: Hashes) -> Ranks:
    """Only those that share a colour need one."""
    ranks = np.zeros(len(ids), np.int32)
    alike = sorted(np.flatnonzero(_tied(colour)).tolist(), key=ids.__getitem__)
    ranks[alike] = np.arange(len(alike))
    return ranks

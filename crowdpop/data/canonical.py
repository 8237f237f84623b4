"""Codes that follow from who rated what, so that ids and row order cannot change a result.

Each user and item gets a colour: a hash of its ratings and of the colours at their other ends,
refined until no more can be told apart. Codes follow the colours, so they look random and carry
no sign of popularity. Ids only order those that remain alike.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.rows import Rows

Hashes: TypeAlias = NDArray[np.uint64]
Label: TypeAlias = Callable[[Rows, slice], Hashes]

SIDES = ("user", "item")
MOST_ROUNDS = 12


def canonicalize(tables: Sequence[Rows]) -> None:
    """Recode and sort tables that share their ids. The first one's ratings decide most."""
    ids = [tables[0].user_ids, tables[0].item_ids]
    colours = [np.zeros(len(side), np.uint64) for side in ids]
    _refine(colours, tables[:1], _rating)
    by_rating = [colour.copy() for colour in colours]
    _refine(colours, tables, _whole_row)
    for side, order in enumerate(_orders(tables, ids, by_rating, colours)):
        ordered = [ids[side][code] for code in order.tolist()]
        for table in tables:
            table.recode(SIDES[side], _inverse(order), ordered)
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
    kinds = 0
    for _ in range(MOST_ROUNDS):
        for side in (0, 1):
            _recolour(colours, side, tables, label)
        before, kinds = kinds, sum(len(np.unique(colour)) for colour in colours)
        if kinds == before:
            return


def _recolour(colours: list[Hashes], side: int, tables: Sequence[Rows], label: Label) -> None:
    """Only those that share a colour get a new one, so later rounds touch few rows."""
    tied = _tied(colours[side])
    if not tied.any():
        return
    sums, everyone = _mix(colours[side]), tied.all()
    for number, rows in enumerate(tables):
        theirs = _mix(colours[1 - side] + np.uint64(number))
        mine, other = (rows.user, rows.item)[:: 1 - 2 * side]
        for block in rows.blocks():
            chosen = slice(None) if everyone else np.flatnonzero(tied.take(mine[block]))
            edges = theirs.take(other[block][chosen]) ^ label(rows, block)[chosen]
            np.add.at(sums, mine[block][chosen], _mix(edges))
    colours[side][tied] = _mix(sums[tied])


def _orders(
    tables: Sequence[Rows], ids: list[list[str]], coarse: list[Hashes], fine: list[Hashes]
) -> list[NDArray[np.intp]]:
    """Order by colour. Among alike ones, keep those together that are linked to each other."""
    tied = [_tied(colour) for colour in fine]
    orders = []
    for side in (0, 1):
        by_id = np.zeros(len(ids[side]), np.intp)
        alike = sorted(np.flatnonzero(tied[side]).tolist(), key=ids[side].__getitem__)
        by_id[alike] = np.arange(len(alike))
        orders.append(np.lexsort((by_id, fine[side], coarse[side])))
    if not (tied[0].any() and tied[1].any()):
        return orders
    linked = [(rows, tied[0][rows.user] & tied[1][rows.item]) for rows in tables]
    ends = [np.concatenate([getattr(rows, s)[links] for rows, links in linked]) for s in SIDES]
    for side in (1, 0, 1, 0) if len(ends[0]) else ():
        first_link = np.full(len(ids[side]), len(ids[1 - side]), np.int32)
        np.minimum.at(first_link, ends[side], _inverse(orders[1 - side])[ends[1 - side]])
        orders[side] = np.lexsort((_inverse(orders[side]), first_link, fine[side], coarse[side]))
    return orders


def _inverse(order: NDArray[np.intp]) -> NDArray[np.int32]:
    codes = np.empty(len(order), np.int32)
    codes[order] = np.arange(len(order))
    return codes

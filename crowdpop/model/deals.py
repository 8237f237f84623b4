"""The ways to deal a catalogue's values of p(rel|i) to its items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import comb
from typing import TypeAlias

from flint import fmpq

from crowdpop.model.world import Item, World

_Table: TypeAlias = Counter[tuple[int, int]]  # how many copies of an item get an item's value


def distinct_deals(world: World) -> Iterator[tuple[World, fmpq]]:
    """Each distinct catalogue that a deal can give, with its chance."""
    for table, chance in _tables(world.copies, world.copies):
        items = []
        for receiver, giver in table:
            items.append(_with_relevance(world, world.items[receiver], world.items[giver]))
        yield replace(world, items=tuple(items), copies=tuple(table.values())), chance


def _with_relevance(world: World, receiver: Item, giver: Item) -> Item:
    known = receiver.to_dict() | {"rel": giver.rel, "rho": world.rho}
    values = dict(receiver.others)
    for parameter in world.network.parameters:
        values[parameter.name] = known[parameter.name]
    return Item.of(world.network, values)


def _tables(wanted: Sequence[int], left: Sequence[int]) -> Iterator[tuple[_Table, fmpq]]:
    """The last item draws first, a value for each of its copies."""
    if not wanted:
        yield Counter(), fmpq(1)
        return
    receiver = len(wanted) - 1
    for drawn in _draws(wanted[receiver], left):
        row: _Table = Counter()
        chance = fmpq(1, comb(sum(left), wanted[receiver]))
        rest = []
        for giver, count in enumerate(drawn):
            row[receiver, giver] = count
            chance *= comb(left[giver], count)
            rest.append(left[giver] - count)
        for table, chance_of_rest in _tables(wanted[:receiver], rest):
            yield table + row, chance * chance_of_rest


def _draws(count: int, left: Sequence[int]) -> Iterator[list[int]]:
    """Each way to take so many values from those left."""
    if not left:
        if count == 0:
            yield []
        return
    for first in range(min(count, left[0]) + 1):
        for rest in _draws(count - first, left[1:]):
            yield [first, *rest]

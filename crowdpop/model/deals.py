"""The ways to deal a catalogue's values of p(rel|i) to its items."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement
from math import comb, prod
from typing import TypeAlias

from flint import fmpq

from crowdpop.model.world import World

_Hands: TypeAlias = dict[int, Counter[int]]  # for each item, how many values it gets from each item


def distinct_deals(world: World) -> Iterator[tuple[World, fmpq]]:
    """Each distinct catalogue that a deal can give, with its chance."""
    values = Counter(dict(enumerate(world.copies)))
    fewest_first = values.most_common()[::-1]
    for hands, chance in _hands(fewest_first, values):
        items, copies = [], []
        for receiver, hand in hands.items():
            for giver, count in hand.items():
                items.append(replace(world.items[receiver], rel=world.items[giver].rel))
                copies.append(count)
        yield replace(world, items=tuple(items), copies=tuple(copies)), chance


def _hands(receivers: list[tuple[int, int]], left: Counter[int]) -> Iterator[tuple[_Hands, fmpq]]:
    """Each receiver draws a value for each of its copies, and the last takes what is left."""
    receiver, copies = receivers[0]
    if len(receivers) == 1:
        yield {receiver: left}, fmpq(1)
        return
    for givers in combinations_with_replacement(left, copies):
        hand = Counter(givers)
        if hand <= left:
            ways = prod(comb(left[giver], count) for giver, count in hand.items())
            chance = fmpq(ways, comb(left.total(), copies))
            for others, chance_of_others in _hands(receivers[1:], left - hand):
                yield others | {receiver: hand}, chance * chance_of_others

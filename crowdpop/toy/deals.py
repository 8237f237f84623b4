"""Dealing relevance to the items, copy by copy. It shares no code with the prover's deals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import factorial
from typing import TypeAlias

from crowdpop.model.world import World

_Hand: TypeAlias = tuple[tuple[int, int], ...]  # pairs of a receiver and a giver


def weighted_worlds(world: World, *, is_dealt: bool) -> list[tuple[World, Fraction]]:
    """The worlds that a goal's sides are means over, with their chances."""
    if is_dealt:
        return deals(world)
    return [(world, Fraction(1))]


def deals(world: World) -> list[tuple[World, Fraction]]:
    """Each distinct way to deal the values of p(rel|i) to the items, with its chance."""
    hands = Counter[_Hand]({(): 1})
    for receiver, copies in enumerate(world.copies):
        for _ in range(copies):
            hands = _dealt_once_more(hands, receiver, world.copies)
    dealt = []
    for hand, ways in hands.items():
        pairs = Counter(hand)
        items = []
        for receiver, giver in pairs:
            items.append(replace(world.items[receiver], rel=world.items[giver].rel))
        deal = replace(world, items=tuple(items), copies=tuple(pairs.values()))
        dealt.append((deal, Fraction(ways, factorial(len(hand)))))
    return dealt


def _dealt_once_more(hands: Counter[_Hand], receiver: int, copies: Sequence[int]) -> Counter[_Hand]:
    """The ways to reach each hand, once one more copy has received a value that was left."""
    longer = Counter[_Hand]()
    for hand, ways in hands.items():
        unused = list(copies)
        for _, giver in hand:
            unused[giver] -= 1
        for giver, left in enumerate(unused):
            if left:
                extended = tuple(sorted([*hand, (receiver, giver)]))
                longer[extended] += ways * left
    return longer

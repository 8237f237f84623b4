"""The exact check of a counterexample. A goal is refuted only by what passes it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, cmp_to_key
from itertools import groupby, pairwise, permutations
from math import comb
from typing import Any, TypeAlias

from flint import fmpq

from crowdpop.language.tree import (
    Comparison,
    Event,
    Expression,
    Operation,
    Ranker,
    Statement,
    Term,
    parts,
    spelt,
)
from crowdpop.model.meaning import Condition, Value, item_conditions, score_for
from crowdpop.model.numbers import holds, sign, spelt_number, tidy
from crowdpop.model.setting import Setting
from crowdpop.model.world import Item, World

Blocks: TypeAlias = list[list[int]]  # items in order; those of one block are shuffled
Orders: TypeAlias = dict[tuple[Ranker, Event], Blocks]  # for each ranker and group of users


@dataclass(frozen=True)
class Counterexample:
    """A catalogue that meets the givens and breaks the goal.

    For a comparison, `left` and `right` are the sides of the link that fails, which is `link`.
    `orders` lists each ranker's items, best first, with an item's copies together.
    """

    world: World
    sides: tuple[Value, ...] = ()
    link: int = 0
    orders: Mapping[str, list[int]] = field(default_factory=dict)

    @cached_property
    def left(self) -> Value:
        return tidy(self.sides[0]) if self.sides else None

    @cached_property
    def right(self) -> Value:
        return tidy(self.sides[1]) if self.sides else None

    def to_dict(self) -> dict[str, Any]:
        fields = self.world.to_dict() | {"orders": dict(self.orders)}
        return fields | dict(zip(("left", "right"), map(spelt_number, self.sides), strict=False))


def refute(setting: Setting, goal: Statement, world: World) -> Counterexample | None:
    """The world as a counterexample, if it is one, with ties and `any` falling against the goal."""
    try:
        if not all(deal.belongs_to(setting) for deal, _ in _deals(setting, world)):
            return None
        if isinstance(goal, Comparison) and parts(goal, Term):
            return _against_terms(setting, goal, world)
        return _against_statement(goal, world)
    except ArithmeticError:
        return None


def _against_statement(goal: Statement, world: World) -> Counterexample | None:
    if not isinstance(goal, Comparison):
        return None if world.meets(goal) else Counterexample(world)
    for link, condition in enumerate(item_conditions(goal, world.valuations[0])):
        if not holds(condition):
            return Counterexample(world, (condition.left, condition.right), link)
    return None


def _against_terms(setting: Setting, goal: Comparison, world: World) -> Counterexample | None:
    for link, (left, relation, right) in enumerate(goal.links()):
        gaps = [Operation("-", left, right)] if relation not in ("<", "<=") else []
        if relation not in (">", ">="):
            gaps.append(Operation("-", right, left))
        for gap in gaps:
            sides = [0, 0]
            for deal, chance in _deals(setting, world):
                orders = _dealt_orders(deal, gap) if setting.is_dealt else _worst_orders(deal, gap)
                sides[0] += chance * _value(deal, left, orders)
                sides[1] += chance * _value(deal, right, orders)
            if not holds(Condition(sides[0], relation, sides[1])):
                listed = _listed(_worst_orders(world, gap), goal)
                return Counterexample(world, tuple(sides), link, listed)
    return None


def _value(world: World, expression: Expression, orders: Orders) -> Value:
    """The expression's value. Rankers and groups that have no order count as 0."""

    def term(node: Term) -> Value:
        total = 0
        for (ranker, group), blocks in orders.items():
            if ranker == node.ranker:
                total += world.part_of_mean(node.metric, blocks, group)
        return total

    return world.valuations[0].with_terms(expression, term)


def _worst_orders(world: World, gap: Expression) -> Orders:
    """The gap is a sum over orders, so each can be chosen on its own."""
    orders: Orders = {}
    for ranker in dict.fromkeys(term.ranker for term in parts(gap, Term)):
        served: dict[Expression | None, list[Event]] = {}
        for group in world.groups:
            served.setdefault(score_for(ranker, group), []).append(group)
        for score, groups in served.items():
            choices = []
            for blocks in _allowed(world, ranker, score):
                choices.append({(ranker, group): blocks for group in groups})
            if len(choices) > 1:
                choices.sort(key=lambda choice: _exactly(_value(world, gap, choice)))
            orders |= choices[0]
    return orders


def _allowed(world: World, ranker: Ranker, score: Expression | None) -> Iterator[Blocks]:
    places = range(len(world.items))
    if ranker.is_random:
        yield [list(places)]
        return
    scores = [0] * len(places) if score is None else world.values(score)
    for order in permutations(places):
        if all(sign(scores[first] - scores[second]) >= 0 for first, second in pairwise(order)):
            yield [[place] for place in order]


def _dealt_orders(world: World, gap: Expression) -> Orders:
    """Within a deal, ties fall at random, and `any` puts first what harms the goal most."""
    orders: Orders = {}
    for ranker in dict.fromkeys(term.ranker for term in parts(gap, Term)):
        if ranker.score is not None:
            scores = world.values(ranker.score)
        elif ranker.is_random:
            scores = [0] * len(world.items)
        else:
            scores = [-_gap_at(item, gap, ranker) for item in world.valuations]
        keys = [_exactly(-score) for score in scores]
        in_order = sorted(range(len(keys)), key=keys.__getitem__)
        orders[ranker, ()] = [list(tied) for _, tied in groupby(in_order, keys.__getitem__)]
    return orders


def _gap_at(item: Any, gap: Expression, ranker: Ranker) -> Value:
    return item.with_terms(
        gap, lambda term: item.value(term.metric) if term.ranker == ranker else 0
    )


def _deals(setting: Setting, world: World) -> Iterator[tuple[World, fmpq]]:
    """Each distinct way to deal the values of p(rel|i) to the items, with its chance."""
    if not setting.is_dealt:
        yield world, fmpq(1)
        return
    for table, chance in _tables(world.copies, world.copies):
        items = []
        for receiver, giver in table:
            values = world.items[receiver].to_dict() | {"rel": world.items[giver].rel}
            own = {name: values[name] for name in _own_names(world, receiver)}
            items.append(Item.of(world.network, own | {"rho": world.rho}))
        yield replace(world, items=tuple(items), copies=tuple(table.values())), chance


def _own_names(world: World, place: int) -> list[str]:
    parameters = [p.name for p in world.network.parameters if p.name != "rho"]
    return [*parameters, *world.items[place].others]


def _tables(
    wanted: Sequence[int], left: Sequence[int]
) -> Iterator[tuple[Counter[tuple[int, int]], fmpq]]:
    """How many copies of each item get each item's value. The last item draws first."""
    if not wanted:
        yield Counter(), fmpq(1)
        return
    for drawn in _draws(wanted[-1], left):
        ways, row = 1, Counter[tuple[int, int]]()
        for giver, count in enumerate(drawn):
            ways *= comb(left[giver], count)
            row[len(wanted) - 1, giver] = count
        rest = [before - count for before, count in zip(left, drawn, strict=True)]
        for table, chance in _tables(wanted[:-1], rest):
            yield table + row, chance * fmpq(ways, comb(sum(left), wanted[-1]))


def _draws(count: int, left: Sequence[int]) -> Iterator[list[int]]:
    if not left:
        yield from [[]] if count == 0 else []
        return
    for first in range(min(count, left[0]) + 1):
        for rest in _draws(count - first, left[1:]):
            yield [first, *rest]


def _listed(orders: Orders, goal: Statement) -> dict[str, list[int]]:
    terms = parts(goal, Term)
    listed = {}
    for (ranker, group), blocks in orders.items():
        if ranker.is_random:
            continue
        label = ranker.name
        if len({term.ranker for term in terms if term.ranker.name == label}) > 1:
            label = next(f"{term.name}({label})" for term in terms if term.ranker == ranker)
        if score_for(ranker, group) != ranker.score:
            label += f" for {spelt(group)}"
        listed[label] = [block[0] for block in blocks]
    return listed


@cmp_to_key
def _exactly(first: Value, second: Value) -> int:
    """A sort key under which numbers compare exactly."""
    return sign(first - second)

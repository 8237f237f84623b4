"""The exact check of a counterexample. A goal is refuted only by what passes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise, permutations
from typing import Any, TypeAlias

from flint import fmpq

from crowdpop.language import tree
from crowdpop.language.tree import Comparison, Event, Expression, Ranker, Statement, Term, parts
from crowdpop.model import meaning
from crowdpop.model.deals import distinct_deals
from crowdpop.model.meaning import Condition, Valuation, Value, item_conditions, score_for
from crowdpop.model.numbers import by_size, holds, sign, spelt_number, tidy
from crowdpop.model.setting import Setting
from crowdpop.model.world import Blocks, World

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
    is_dealt: bool = False  # then the sides are means over all deals, and `orders` is of one

    @cached_property
    def left(self) -> Value:
        return tidy(self.sides[0]) if self.sides else None

    @cached_property
    def right(self) -> Value:
        return tidy(self.sides[1]) if self.sides else None

    def to_dict(self) -> dict[str, Any]:
        fields = self.world.to_dict() | {"orders": dict(self.orders)}
        if self.sides:
            fields["left"], fields["right"] = map(spelt_number, self.sides)
        return fields


def refute(setting: Setting, goal: Statement, world: World) -> Counterexample | None:
    """The world as a counterexample, if it is one, with ties and `any` falling against the goal."""
    try:
        deals = [(world, fmpq(1))]
        if setting.is_dealt:
            deals = list(distinct_deals(world))
        if not all(deal.belongs_to(setting) for deal, _ in deals):
            return None
        if tree.compares_rankings(goal):
            return _against_terms(goal, world, deals, is_dealt=setting.is_dealt)
        return _against_statement(goal, world)
    except ArithmeticError:
        return None


def _against_statement(goal: Statement, world: World) -> Counterexample | None:
    if isinstance(goal, Comparison):
        for link, condition in enumerate(item_conditions(goal, world.valuations[0])):
            if not holds(condition):
                return Counterexample(world, (condition.left, condition.right), link)
    elif world.breaks(goal):
        return Counterexample(world)
    return None


def _against_terms(
    goal: Comparison, world: World, deals: list[tuple[World, fmpq]], *, is_dealt: bool
) -> Counterexample | None:
    """For each gap of the goal, the rankers take the orders that make that gap smallest."""
    choose_orders = _dealt_orders if is_dealt else _worst_orders
    for link, (left, relation, right) in enumerate(goal.links()):
        for gap in meaning.gaps_between(left, relation, right):
            sides = [0, 0]
            for deal, chance in deals:
                orders = choose_orders(deal, gap)
                sides[0] += chance * _value(deal, left, orders)
                sides[1] += chance * _value(deal, right, orders)
            if not holds(Condition(sides[0], relation, sides[1])):
                listed = _listed(_worst_orders(world, gap), goal)
                return Counterexample(world, tuple(sides), link, listed, is_dealt)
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
    for ranker in parts(gap, Ranker):
        served: dict[Expression | None, list[tuple[Ranker, Event]]] = {}
        for group in world.groups:
            served.setdefault(score_for(ranker, group), []).append((ranker, group))
        for score, keys in served.items():
            choices = [dict.fromkeys(keys, blocks) for blocks in _allowed(world, ranker, score)]
            if len(choices) > 1:
                choices.sort(key=lambda choice: by_size(_value(world, gap, choice)))
            orders |= choices[0]
    return orders


def _allowed(world: World, ranker: Ranker, score: Expression | None) -> Iterator[Blocks]:
    """Each order that the scores allow, however ties fall."""
    places = range(len(world.items))
    if ranker.is_random:
        yield [list(places)]
        return
    scores = world.values(score or tree.ZERO)
    for order in permutations(places):
        if all(sign(scores[first] - scores[second]) >= 0 for first, second in pairwise(order)):
            yield [[place] for place in order]


def _dealt_orders(world: World, gap: Expression) -> Orders:
    """Within a deal, ties fall at random, and `any` puts first what harms the goal most."""
    orders: Orders = {}
    for ranker in parts(gap, Ranker):
        if ranker.is_arbitrary:
            scores = [-_gap_at(item, gap, ranker) for item in world.valuations]
        else:
            scores = world.values(ranker.score or tree.ZERO)
        orders[ranker, ()] = _by_falling_score(scores)
    return orders


def _by_falling_score(scores: list[Value]) -> Blocks:
    """The items, with those that tie in one block."""

    def key(place: int) -> Any:
        return by_size(-scores[place])

    in_order = sorted(range(len(scores)), key=key)
    return [list(tied) for _, tied in groupby(in_order, key)]


def _gap_at(item: Valuation, gap: Expression, ranker: Ranker) -> Value:
    """The gap if this ranker shows the item, and the others show nothing."""

    def term(node: Term) -> Value:
        if node.ranker != ranker:
            return 0
        return item.value(node.metric)

    return item.with_terms(gap, term)


def _listed(orders: Orders, goal: Statement) -> dict[str, list[int]]:
    """The orders as a counterexample shows them, each under a label that tells it apart."""
    names = [ranker.name for ranker in parts(goal, Ranker)]
    metrics: dict[Ranker, str] = {}
    for term in parts(goal, Term):
        metrics.setdefault(term.ranker, term.name)
    listed = {}
    for (ranker, group), blocks in orders.items():
        if ranker.is_random:
            continue
        label = ranker.name
        if names.count(label) > 1:  # `best` is another order for each metric
            label = f"{metrics[ranker]}({label})"
        if score_for(ranker, group) != ranker.score:
            label += f" for {tree.spelt(group)}"
        listed[label] = [block[0] for block in blocks]
    return listed

"""The terms METRIC(RANKER) of a goal, as Coq's `expected` on a catalogue C."""

from functools import reduce
from operator import add
from typing import NamedTuple

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.text import Formula
from crowdpop.coq.written import Written
from crowdpop.language.tree import Event, Expression, Node, Ranker, Term, parts
from crowdpop.model.meaning import TRAINING, score_for, within


class Order(NamedTuple):
    """One order of the catalogue. A personalised ranker has one for each of its scores."""

    ranker: Ranker
    score: Expression | None


def orders_of(node: Node, groups: list[Event]) -> list[Order]:
    """In the kernel's order, in which they get their top items."""
    orders: dict[Order, None] = {}
    for term in parts(node, Term):
        for group in groups:
            orders[order_of(term, group)] = None
    return list(orders)


def order_of(term: Term, group: Event) -> Order:
    return Order(term.ranker, score_for(term.ranker, group))


class Terms:
    """`orders` names those orders of a goal for all of which its theorem holds.

    With `at_k` a term is summed over the positions of a list, under any falling `discount`.
    """

    def __init__(self, definitions: Definitions, goal: Node, *, at_k: bool) -> None:
        self.definitions = definitions
        self.at_k = at_k
        self.is_dealt = definitions.setting.is_dealt
        # What all items share, such as a group's share of the users, is read from the first.
        self.shared = definitions.item("(C O)")
        self.orders: dict[Order, str] = {}
        for order in orders_of(goal, definitions.setting.groups):
            ranker = order.ranker
            if ranker.is_arbitrary or not (ranker.is_random or self.is_dealt):
                self.orders[order] = definitions.names.of(order, f"order_{ranker.name}")

    def premise(self, order: Order) -> str:
        name = self.orders[order]
        if self.is_dealt:
            return f"(forall deal, Permutation (ids C) ({name} deal))"
        if order.score is None:
            return f"Permutation (ids C) {name}"
        return f"sorts C {self.score(order)} {name}"

    def score(self, order: Order) -> str:
        return self.definitions.function(order.score, f"score_{order.ranker.name}")

    def metric(self, term: Term, group: Event) -> str:
        return self.definitions.function(within(term.metric, group), f"metric_{term.name}")

    def training(self, group: Event) -> str:
        return self.definitions.function(within(TRAINING, group), "training")

    def ranker(self, order: Order) -> str:
        """A ranker that only the proof brings in may break its ties at random."""
        if self.at_k:
            return self.orders[order]
        if order in self.orders:
            follows = "in_orders" if self.is_dealt else "in_order"
            return f"({follows} {self.orders[order]})"
        if order.ranker.is_random:
            return "at_random" if self.is_dealt else "random"
        by_score = "by_score" if self.is_dealt else "ties_at_random C"
        return f"({by_score} {self.score(order)})"

    def value(self, expression: Expression, groups: list[Event]) -> Formula:
        """Each term is the mean over these groups of users."""
        expected = "dealt_expected mix C" if self.is_dealt else "expected C"
        if self.at_k:
            expected = "expected_at discount C"

        def mean(term: Term) -> Formula:
            values = {}
            for group in groups:
                ranker = self.ranker(order_of(term, group))
                arguments = f"{self.training(group)} {self.metric(term, group)} {ranker}"
                values[group] = Formula(f"{expected} {arguments}")
            return over_groups(values, self.shared)

        value: Formula = self.shared.with_terms(expression, mean)
        return value


def over_groups(values: dict[Event, Formula], item: Written) -> Formula:
    """Several groups are weighted by their shares of the users."""
    if len(values) == 1:
        return next(iter(values.values()))
    return reduce(add, [item.mass(group) * value for group, value in values.items()])

"""The terms METRIC(RANKER) of a goal, as Coq's `expected` on a catalogue C."""

from functools import reduce
from operator import add

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.text import Formula, conjunction, stacked
from crowdpop.language.tree import Comparison, Event, Expression, Term
from crowdpop.model.meaning import TRAINING, Order, order_of, orders_in, within


class Terms:
    """`orders` names those orders of a goal for all of which its theorem holds.

    With `at_k` a term is summed over the positions of a list, under any falling `discount`.
    """

    def __init__(self, definitions: Definitions, goal: Comparison, *, at_k: bool) -> None:
        self.definitions = definitions
        self.goal = goal
        self.at_k = at_k
        self.is_dealt = definitions.setting.is_dealt
        # What all items share, such as a group's share of the users, is read from the first.
        self.shared = definitions.item("(C O)")
        self.orders: dict[Order, str] = {}
        for order in orders_in(goal, definitions.setting.groups):
            ranker = order.ranker
            if ranker.is_arbitrary or not (ranker.is_random or self.is_dealt):
                self.orders[order] = definitions.names.of(order, f"order_{ranker.name}")

    def statement(self) -> str:
        """The goal, for all the orders that its rankers allow."""
        lines = []
        for order, name in self.orders.items():
            if self.is_dealt:
                lines.append(f"forall {name}, (forall deal, Permutation (ids C) ({name} deal)) ->")
            elif order.score is None:
                lines.append(f"forall {name}, Permutation (ids C) {name} ->")
            else:
                lines.append(f"forall {name}, sorts C {self.score(order)} {name} ->")
        if self.at_k:
            lines.append("forall discount, falling discount ->")
        links, groups = [], self.definitions.setting.groups
        for left, relation, right in self.goal.links():
            links.append(f"{self.value(left, groups)}\n  {relation} {self.value(right, groups)}")
        return stacked(lines, conjunction(links))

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
        """Each term is the mean over these groups, weighted by their shares of the users."""
        expected = "dealt_expected mix C" if self.is_dealt else "expected C"
        if self.at_k:
            expected = "expected_at discount C"

        def mean(term: Term) -> Formula:
            values = []
            for group in groups:
                ranker = self.ranker(order_of(term.ranker, group))
                value = Formula(
                    f"{expected} {self.training(group)} {self.metric(term, group)} {ranker}"
                )
                if len(groups) > 1:
                    value = self.shared.mass(group) * value
                values.append(value)
            return reduce(add, values)

        value: Formula = self.shared.with_terms(expression, mean)
        return value

"""What expressions and statements mean, in any arithmetic.

The kernel reads them as polynomials, a counterexample as exact numbers, and a sampler as arrays.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from crowdpop.language import tree
from crowdpop.language.tree import Average, Event, Expression, Probability, Statement
from crowdpop.model.network import RHO, Network, Parameter

Value: TypeAlias = Any  # a number of some arithmetic
Named: TypeAlias = Parameter | tree.Constant | tree.Quantity | Average

COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
TRAINING = Probability((("train", True),))


class Valuation(ABC):
    """The value of every expression for one item. A subclass supplies the arithmetic."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._known: dict[Expression | Event, Value] = {}

    @abstractmethod
    def named(self, name: Named) -> Value:
        """The value of a parameter, a constant, a quantity or an average."""

    @abstractmethod
    def root(self, base: Value, node: tree.Power) -> Value:
        """The root whose order is the exponent's denominator."""

    @abstractmethod
    def apply(self, node: tree.Function, arguments: list[Value]) -> Value: ...

    def number(self, value: Fraction) -> Value:
        return value

    def divide(self, numerator: Value, divisor: Value, node: Expression) -> Value:
        """`node` is the divisor as typed."""
        return numerator / divisor

    def conditional(self, joint: Value, condition: Value, node: Probability) -> Value:
        return self.divide(joint, condition, node)

    def mass(self, *events: Event) -> Value:
        """The chance of all the events together, for this item."""
        event = sum(events, ())
        if event not in self._known:
            self._known[event] = self.number(Fraction(0)) + self.network.mass(event, self.named)
        return self._known[event]

    def value(self, expression: Expression) -> Value:
        if expression not in self._known:
            self._known[expression] = self._value(expression)
        return self._known[expression]

    def _value(self, expression: Expression) -> Value:
        match expression:
            case tree.Number(value):
                return self.number(value)
            case tree.Rho():
                return self.named(RHO)
            case tree.Constant() | tree.Quantity() | Average():
                return self.named(expression)
            case Probability(event, ()):
                return self.mass(event)
            case Probability(event, given):
                return self.conditional(self.mass(event, given), self.mass(given), expression)
            case tree.Operation("/", left, right):
                return self.divide(self.value(left), self.value(right), right)
            case tree.Operation(symbol, left, right):
                return tree.OPERATORS[symbol](self.value(left), self.value(right))
            case tree.Power(base, exponent) if exponent.denominator == 1:
                return self.value(base) ** exponent.numerator
            case tree.Power(base, exponent):
                return self.root(self.value(base), expression) ** exponent.numerator
            case tree.Function(_, arguments):
                return self.apply(expression, list(map(self.value, arguments)))
        raise TypeError(f"{expression} has no value for one item")

    def with_terms(self, expression: Expression, term: Callable[[tree.Term], Value]) -> Value:
        """The value of an expression that is linear in terms, given the value of each term."""
        if isinstance(expression, tree.Term):
            return term(expression)
        if not isinstance(expression, tree.Operation):
            return self.value(expression)
        left = self.with_terms(expression.left, term)
        if expression.operator == "/":
            return self.divide(left, self.value(expression.right), expression.right)
        return tree.OPERATORS[expression.operator](left, self.with_terms(expression.right, term))

    def without_terms(self, expression: Expression) -> Value:
        """The same for a user with no item left, for whom every term is 0."""
        return self.with_terms(expression, lambda term: self.number(Fraction(0)))


class Condition(NamedTuple):
    left: Value
    relation: str
    right: Value

    def negated(self) -> "Condition":
        return self._replace(relation=OPPOSITE[self.relation])


Clause: TypeAlias = tuple[Condition, ...]  # at least one of them holds


def item_conditions(statement: Statement, item: Valuation) -> Iterator[Condition]:
    """What a statement asks of each item.

    X ⊥ Y | Z, i means p(x,y,z) p(z) = p(x,z) p(y,z) for all values x, y and z.
    """
    if isinstance(statement, tree.Comparison):
        for left, relation, right in statement.links():
            yield Condition(item.value(left), relation, item.value(right))
    elif isinstance(statement, tree.Independence):
        for z in outcomes(statement.given):
            for x, y in product(_but_last(statement.left), _but_last(statement.right)):
                together = item.mass(x, y, z) * item.mass(z)
                yield Condition(together, "=", item.mass(x, z) * item.mass(y, z))


def shared_probabilities(statement: Statement) -> Iterator[Average]:
    """X ⊥ i | Z also means that p(x | z, i) is the same for all items, wherever z can occur."""
    if isinstance(statement, tree.Independence) and statement.across_items:
        for z, x in product(outcomes(statement.given), _but_last(statement.left)):
            yield Average(x, z)


def pair_clauses(statement: Statement, x: Valuation, y: Valuation) -> Iterator[Clause]:
    """What a statement asks of each ordered pair of distinct items."""
    if isinstance(statement, tree.Trend):
        behind = Condition(x.value(statement.driver), "<", y.value(statement.driver))
        relation = ">=" if statement.increases else "<="
        yield behind, Condition(x.value(statement.follower), relation, y.value(statement.follower))
    if isinstance(statement, tree.Spacing):
        first, second = x.value(statement.expression), y.value(statement.expression)
        factor = x.value(statement.factor)
        yield Condition(first, ">", factor * second), Condition(second, ">", factor * first)
    for shared in shared_probabilities(statement):
        yield (same_for_both(shared, x, y),)


def same_for_both(average: Average, x: Valuation, y: Valuation) -> Condition:
    """p(event | given, x) = p(event | given, y), multiplied out."""
    event, given = average.event, average.given
    return Condition(
        x.mass(event, given) * y.mass(given), "=", y.mass(event, given) * x.mass(given)
    )


def outcomes(event: Event) -> list[Event]:
    """Each way to give values to the bare variables."""
    choices = []
    for name, value in event:
        if value is None:
            choices.append([(name, True), (name, False)])
        else:
            choices.append([(name, value)])
    return list(product(*choices))


def _but_last(event: Event) -> list[Event]:
    """Chances add up to 1, so where every variable is bare the last outcome follows."""
    every = outcomes(event)
    if all(value is None for _, value in event):
        return every[:-1]
    return every


def gaps_between(left: Expression, relation: str, right: Expression) -> list[Expression]:
    """The differences that the relation says are not negative. An equation has two."""
    gaps: list[Expression] = []
    if relation in ("=", ">", ">="):
        gaps.append(tree.Operation("-", left, right))
    if relation in ("=", "<", "<="):
        gaps.append(tree.Operation("-", right, left))
    return gaps


def within(expression: Expression, group: Event) -> Expression:
    """The expression as computed among one group of users, as a metric is."""
    return _for_group(expression, group, is_metric=True)


def score_for(ranker: tree.Ranker, group: Event) -> Expression | None:
    """The score that a group of users is ranked by: pooled, but where it names a bare trait."""
    if ranker.score is None:
        return None
    return _for_group(ranker.score, group, is_metric=ranker.is_best)


class Order(NamedTuple):
    """One order of the catalogue. A personalised ranker has one for each of its scores."""

    ranker: tree.Ranker
    score: Expression | None


def order_of(ranker: tree.Ranker, group: Event) -> Order:
    return Order(ranker, score_for(ranker, group))


def orders_in(node: tree.Node, groups: list[Event]) -> list[Order]:
    """The distinct orders that the node's rankers show to these groups of users."""
    orders = []
    for ranker, group in product(tree.parts(node, tree.Ranker), groups):
        orders.append(order_of(ranker, group))
    return list(dict.fromkeys(orders))


def _for_group(expression: Expression, group: Event, *, is_metric: bool) -> Expression:
    """Give each bare trait the group's value. A metric is also conditioned on the whole group."""

    def filled(event: Event) -> dict[str, bool | None]:
        values = dict(event)
        for trait, value in group:
            if (trait, None) in event:
                values[trait] = value
        return values

    def change(node: tree.Node) -> tree.Node:
        if not isinstance(node, tree.Chance):
            return node
        event, given = filled(node.event), filled(node.given)
        if is_metric:
            for trait, value in group:
                given.setdefault(trait, value)
        return replace(node, event=tuple(event.items()), given=tuple(given.items()))

    if not group:
        return expression
    changed: Expression = tree.rewritten(expression, change)
    return changed

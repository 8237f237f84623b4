"""Questions: polynomial facts about a few items, built straight from the joint distribution.

The answer that a proof needs is always that no numbers meet all the facts.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, permutations
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from crowdpop.language.tree import (
    Average,
    Event,
    Expression,
    Function,
    Node,
    Power,
    Probability,
    Quantity,
    Spacing,
    Statement,
    Trend,
)
from crowdpop.model.meaning import (
    Clause,
    Condition,
    Named,
    Valuation,
    item_conditions,
    pair_clauses,
    shared_probabilities,
)
from crowdpop.model.network import Parameter
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.functions import Application, monotony
from crowdpop.prover.kernel.polynomials import Polynomial, Ratio
from crowdpop.prover.room import room_for

LABELS = ("x", "y", "z", "w", *(f"x{number}" for number in range(5, 33)))


class Sign(NamedTuple):
    """polynomial > 0, ≥ 0 or = 0. The denominators are those that were cleared to get it."""

    polynomial: Polynomial
    relation: str
    denominators: tuple[Polynomial, ...] = ()


class Source(NamedTuple):
    """Why a fact is there."""

    kind: str  # range, given, average, defined, root, function, ranker, goal or step
    node: Node | None = None  # the statement, ranker or expression
    items: tuple[str, ...] = ()


class Fact(NamedTuple):
    """At least one of the options holds."""

    options: tuple[Sign, ...]
    source: Source


class Unknown(NamedTuple):
    meaning: Named | Application | Probability  # a probability only in a proof's own `Let`
    item: str | None  # None if all items share it


@dataclass(frozen=True, eq=False)
class Question:
    """The k-th of `unknowns` is the ring's k-th generator. Further generators are spare."""

    about: str
    ring: fmpq_mpoly_ctx
    unknowns: tuple[Unknown, ...]
    facts: tuple[Fact, ...]
    items: Mapping[str, "Symbolic"]


class Builder:
    """Collects facts. With `is_closed`, the setting's certainties are unknowns from 0 to 1."""

    def __init__(
        self, setting: Setting, items: int, about: object = (), *, is_closed: bool = False
    ) -> None:
        self.setting = setting
        self.is_closed = is_closed
        self.ring = fmpq_mpoly_ctx.get(("v", room_for(setting, items, about)), "lex")
        self.unknowns: list[Unknown] = []
        self.facts: list[Fact] = []
        self.items: dict[str, Symbolic] = {}
        self.applications: list[Application] = []
        # What an expression needs in order to have a value is assumed. With `asks_for_values` it
        # is first asked, and those questions are collected in `needs`.
        self.asks_for_values = False
        self.needs: list[Question] = []
        self._generators: dict[Unknown, Polynomial] = {}

    def item(self, label: str, borrowed: Mapping[Named, str] | None = None) -> "Symbolic":
        """A new item. It shares each `borrowed` value with the item of that label."""
        item = Symbolic(self, label, borrowed or {})
        self.items[label] = item
        for parameter in self.setting.network.parameters:
            item.named(parameter)
        return item

    def assume_givens(self, items: list["Symbolic"]) -> None:
        """Add what the givens say of each of these items, and of each pair of them."""
        for item in items:
            for statement in self.setting.statements:
                self._assume(statement, item)
            for average in self.setting.averages:
                self.add([item.equals(average)], Source("average", average, (item.label,)))
        for statement in self.setting.statements:
            if isinstance(statement, Trend):
                for x, y in permutations(items, 2):
                    (ordered,) = pair_clauses(statement, x, y)
                    self.add(ordered, Source("given", statement, (x.label, y.label)))
            if isinstance(statement, Spacing):
                for x, y in combinations(items, 2):
                    self._assume_spaced(statement, x, y)

    def _assume_spaced(self, statement: Spacing, x: "Symbolic", y: "Symbolic") -> None:
        """Two labels may name one item. Then all its values are the same."""
        (spaced,) = pair_clauses(statement, x, y)
        for parameter in self.setting.network.parameters:
            same = Condition(x.named(parameter), "=", y.named(parameter))
            self.add((*spaced, same), Source("given", statement, (x.label, y.label)))

    def _assume(self, statement: Statement, item: "Symbolic") -> None:
        source = Source("given", statement, (item.label,))
        for condition in item_conditions(statement, item):
            self.add([condition], source)
        for average in shared_probabilities(statement):
            self.add([item.equals(average)], source)
        if isinstance(statement, Trend | Spacing):
            list(pair_clauses(statement, item, item))  # its expressions have values

    def add(self, clause: Iterable[Condition], source: Source) -> None:
        """Add the fact that one of the conditions holds, unless that says nothing new."""
        options: tuple[Sign, ...] = ()
        for condition in clause:
            options += _signs(condition)
        is_known = any(fact.options == options for fact in self.facts)
        if not is_known and not any(map(_is_plainly_true, options)):
            self.facts.append(Fact(options, source))

    def require(self, condition: Condition, node: Expression, label: str) -> None:
        """The condition under which an expression has a value."""
        source = Source("defined", node, (label,))
        if self.asks_for_values:
            self.needs.append(self.question("an expression has a value", (condition,), source))
        self.add([condition], source)

    def question(self, about: str, denied: Clause = (), source: Source | None = None) -> Question:
        """Can the facts so far hold, with the clause `denied` false?"""
        known = list(self.facts)
        for clause, node in monotony(self.applications, self.number):
            self.add(clause, Source("function", node))
        for condition in denied:
            self.facts.append(Fact(_signs(condition.negated()), source or Source("goal")))
        asked, self.facts = tuple(self.facts), known
        return Question(about, self.ring, tuple(self.unknowns), asked, dict(self.items))

    def number(self, value: Fraction | int) -> Ratio:
        return Ratio(self.ring.constant(fmpq(value.numerator, value.denominator)))

    def unknown(self, unknown: Unknown) -> Ratio:
        if unknown not in self._generators:
            self._generators[unknown] = self.ring.gen(len(self.unknowns))
            self.unknowns.append(unknown)
            self._bound(unknown)
        return Ratio(self._generators[unknown])

    def _bound(self, unknown: Unknown) -> None:
        """Add a new unknown's range: a name is positive, and a probability is also below 1."""
        if isinstance(unknown.meaning, Application):
            return
        is_certain = unknown.meaning in dict(self.setting.certainties)
        relation = ">=" if is_certain or isinstance(unknown.meaning, Average) else ">"
        source = Source("range", items=(unknown.item,) if unknown.item else ())
        generator = self._generators[unknown]
        self.facts.append(Fact((Sign(generator, relation),), source))
        if isinstance(unknown.meaning, Parameter | Average):
            self.facts.append(Fact((Sign(1 - generator, relation),), source))


class Symbolic(Valuation):
    """One item of a question. Its values are ratios of polynomials in the unknowns."""

    def __init__(self, builder: Builder, label: str, borrowed: Mapping[Named, str]) -> None:
        super().__init__(builder.setting.network)
        self.builder = builder
        self.label = label
        self.borrowed = borrowed
        self.certainties = {} if builder.is_closed else dict(builder.setting.certainties)
        self.zero = builder.number(0)
        self._names: dict[Named, Ratio] = {}  # those that the question has used
        self.masses: dict[Event, Ratio] = {}
        self.roots: dict[Power, Ratio] = {}  # the unknown that stands for each

    def named(self, name: Named) -> Ratio:
        if name not in self._names:
            if isinstance(name, Parameter) and name in self.certainties:
                self._names[name] = self.builder.number(self.certainties[name])
            else:
                self._names[name] = self.builder.unknown(self._unknown(name))
        return self._names[name]

    def peek(self, name: Named) -> Polynomial:
        """The same without adding an unknown: a name that the question never uses is 1."""
        if name in self.certainties or self._unknown(name) in self.builder.unknowns:
            return self.named(name).numerator
        return self.builder.number(1).numerator

    def _unknown(self, name: Named) -> Unknown:
        if isinstance(name, Quantity) or (isinstance(name, Parameter) and name.variable.by_item):
            return Unknown(name, self.borrowed.get(name, self.label))
        return Unknown(name, None)

    def number(self, value: Fraction) -> Ratio:
        return self.builder.number(value)

    def mass(self, *events: Event) -> Ratio:
        event = sum(events, ())
        if event not in self.masses:
            total = self.network.mass(event, lambda parameter: self.named(parameter).numerator)
            self.masses[event] = Ratio(self.zero.numerator + total)
        return self.masses[event]

    def equals(self, average: Average) -> Condition:
        """The item's own probability is the catalogue's average."""
        joint = self.mass(average.event, average.given)
        return Condition(joint, "=", self.named(average) * self.mass(average.given))

    def conditional(self, joint: Ratio, condition: Ratio, node: Probability) -> Ratio:
        self.builder.require(Condition(condition, ">", self.zero), node, self.label)
        return joint.over(condition, is_positive=True)

    def divide(self, numerator: Ratio, divisor: Ratio, node: Expression) -> Ratio:
        self.builder.require(Condition(divisor, "!=", self.zero), node, self.label)
        return numerator.over(divisor, is_positive=False)

    def root(self, base: Ratio, node: Power) -> Ratio:
        self.builder.require(Condition(base, ">=", self.zero), node, self.label)
        root = self.roots[node] = self._applied(node, [base])
        source = Source("root", node, (self.label,))
        self.builder.add([Condition(root, ">=", self.zero)], source)
        self.builder.add([Condition(root**node.exponent.denominator, "=", base)], source)
        return root

    def apply(self, node: Function, arguments: list[Ratio]) -> Ratio:
        if node.name != "exp":
            self.builder.require(Condition(arguments[0], ">", self.zero), node, self.label)
        return self._applied(node, arguments)

    def _applied(self, node: Function | Power, arguments: list[Ratio]) -> Ratio:
        """The unknown that stands for a root or a function of these arguments."""
        name = node.name if isinstance(node, Function) else f"root{node.exponent.denominator}"
        for known in self.builder.applications:
            if known.name == name and known.arguments == arguments:
                return known.value
        application = Application(name, arguments, node)
        application.value = self.builder.unknown(Unknown(application, self.label))
        self.builder.applications.append(application)
        return application.value


def _signs(condition: Condition) -> tuple[Sign, ...]:
    """The condition holds just if one of these does."""
    left, relation, right = condition
    if relation in ("<", "<="):
        left, right = right, left
        relation = relation.replace("<", ">")
    gap = left - right
    if relation == "!=":
        above = Sign(gap.numerator, ">", gap.denominators)
        return above, above._replace(polynomial=-gap.numerator)
    return (Sign(gap.numerator, relation, gap.denominators),)


def _is_plainly_true(sign: Sign) -> bool:
    if sign.polynomial.is_zero():
        return sign.relation != ">"
    is_positive = sign.polynomial.is_constant() and sign.polynomial.leading_coefficient() > 0
    return is_positive and sign.relation != "="

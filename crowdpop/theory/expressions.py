"""From the tree of an expression to a SymPy formula. No text is ever evaluated."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from typing import NamedTuple

from sympy import Expr, Rational, S

from crowdpop.theory.algebra import Positive, factored, remembered, size
from crowdpop.theory.model import (
    DEFINITIONS,
    RHO,
    AnyItem,
    Event,
    derive,
    mass,
    probability,
    probability_name,
)
from crowdpop.theory.syntax import Node, mistake, parse, suggestion

HIGHEST_POWER = 20
HIGHEST_DEGREE = 40
MOST_TERMS = 300
MOST_DIGITS = 40

VARIABLES = ["rel", "seen", "rated", "i", "item"]
_VALUES = {"1": True, "true": True, "0": False, "false": False}
# Read as constants, slips like these would prove something that was never meant.
_EASILY_MISSPELT = {
    **{name: name for name in ("pop", "avg", "votes", "f_hat")},
    **{"popularity": "pop", "average": "avg", "relevance": "p(rel|i)", "relevant": "p(rel|i)"},
}
_MODEL_NAMES = re.compile(r"([rabq]|[sd][01]|theta\d+)(_([xy]|\d+))?")


def constant(name: str) -> Positive:
    """A user's constant. It gets a prime where its name is also one of the model's."""
    return Positive(f"{name}'" if _MODEL_NAMES.fullmatch(name) else name)


def constant_name(symbol: Positive) -> str:
    return str(symbol.name).removesuffix("'")


class Listed(NamedTuple):
    """A list of variables. The value None marks a bare one."""

    values: dict[str, bool | None]
    has_item: bool

    def as_event(self) -> Event:
        return {name: value is not False for name, value in self.values.items()}


class Shared(NamedTuple):
    """A probability that is the same for all items, where its condition can occur at all."""

    name: str
    value: Expr
    condition: Expr

    @classmethod
    def of(cls, item: AnyItem, event: Event, given: Event) -> "Shared":
        name = probability_name(event, given)
        return cls(name, probability(item, event, given), mass(item, given))


class Divisor(NamedTuple):
    value: Expr
    place: Node


@dataclass
class Reader:
    """Reads one text. It keeps each divisor as typed, since SymPy cancels x/x on sight."""

    text: str
    item: AnyItem
    scores: tuple[str, ...] = tuple(DEFINITIONS)
    divisors: list[Divisor] = field(default_factory=list)
    shared: list[Shared] = field(default_factory=list)
    constants: list[Positive] = field(default_factory=list)

    def read(self, node: Node) -> Expr:
        value = getattr(self, f"_{node.data}")(node, *node.children)
        for part in value.as_numer_denom():
            terms, degree = size(part)
            if terms > MOST_TERMS or degree > HIGHEST_DEGREE:
                limits = f"{MOST_TERMS} terms and degree {HIGHEST_DEGREE}"
                raise mistake(self.text, node, f"This expands past {limits}. Simplify it.")
        if any(max(abs(n.p), n.q) > 10**MOST_DIGITS for n in value.atoms(Rational)):
            raise self._too_many_digits(node)
        return value

    def read_varying(self, node: Node) -> Expr:
        """An expression that is there to compare items."""
        value = self.read(node)
        if not any(leaf.data == "probability" or _is_score(leaf) for leaf in node.iter_subtrees()):
            message = "This is one constant for all items. Use probabilities, such as p(rel|i)."
            raise mistake(self.text, node, message)
        return value

    def variables(self, *lists: Node) -> list[Listed]:
        """The lists of one independence, in which a variable may stand only once."""
        named: set[str] = set()
        return [self._listed(events, named) for events in lists]

    def _listed(self, events: Node, named: set[str]) -> Listed:
        values: dict[str, bool | None] = {}
        for event in events.children if events else []:
            negation, word, digit = event.children
            name = "i" if word.lower() == "item" else word.lower()
            if name not in VARIABLES:
                advice = suggestion(name, VARIABLES)
                if name in ("train", "test"):
                    advice = "Use 'rated': p(train|i) is rho * p(rated|i)."
                raise mistake(self.text, word, f"Unknown variable '{word}'. {advice}")
            if name in named:
                raise mistake(self.text, word, f"'{word}' stands twice. Remove one.")
            if name == "i" and (negation or digit):
                raise mistake(self.text, event, "The item takes no value. Write plain 'i'.")
            if digit and digit.lower() not in _VALUES:
                raise mistake(self.text, digit, f"'{word}' can only be 0 or 1.")
            named.add(name)
            value = _VALUES[digit.lower()] if digit else True
            values[name] = value != bool(negation) if negation or digit else None
        return Listed({n: value for n, value in values.items() if n != "i"}, "i" in values)

    def _probability(self, node: Node, left: Node, right: Node) -> Expr:
        (outcome,), (condition,) = self.variables(left), self.variables(right)
        if outcome.has_item:
            raise mistake(self.text, left, "'i' belongs after the bar, as in p(rel|i).")
        event, given = outcome.as_event(), condition.as_event()
        if mass(self.item, given) == 0:
            message = "This condition cannot occur, since nobody rates an unseen item. Remove it."
            raise mistake(self.text, right, message)
        if not condition.has_item:
            self.shared.append(Shared.of(self.item, event, given))
        return self._with_own_divisor(probability(self.item, event, given), node)

    def _name(self, node: Node, word: Node) -> Expr:
        name = word.lower()
        if name in ("rho", "ρ"):
            return RHO
        if name in self.scores:
            return self._with_own_divisor(derive(name, self.item), node)
        if name in VARIABLES and word != "I":
            example = "p(rel|i)" if name in ("i", "item") else f"p({name}|i)"
            raise mistake(self.text, word, f"'{word}' is a variable. Did you mean {example}?")
        if name in DEFINITIONS:
            message = f"'{word}' is a score for rankers only. For a constant, use another name."
            raise mistake(self.text, word, message)
        if close := get_close_matches(name, _EASILY_MISSPELT, n=1, cutoff=0.8):
            advice = (
                f"Did you mean '{_EASILY_MISSPELT[close[0]]}'? For a constant, use another name."
            )
            raise mistake(self.text, word, f"Unknown name '{word}'. {advice}")
        self.constants.append(constant(str(word)))
        return self.constants[-1]

    def _number(self, node: Node, digits: Node) -> Expr:
        if abs(int(digits.lower().partition("e")[2] or 0)) > MOST_DIGITS:
            raise self._too_many_digits(node)
        return Rational(Fraction(str(digits)))

    def _group(self, node: Node, inner: Node) -> Expr:
        return self.read(inner)

    def _signed(self, node: Node, sign: Node, operand: Node) -> Expr:
        return self.read(operand) * (1 if sign.type == "PLUS" else -1)

    def _sum(self, node: Node, first: Node, *rest: Node) -> Expr:
        terms = zip(rest[::2], rest[1::2], strict=True)
        return sum((self._signed(node, sign, term) for sign, term in terms), self.read(first))

    def _product(self, node: Node, first: Node, *rest: Node) -> Expr:
        value = self.read(first)
        for operation, operand in zip(rest[::2], rest[1::2], strict=True):
            value *= self.read(operand) if operation.type == "TIMES" else self._inverse(operand)
        return value

    def _power(self, node: Node, base: Node, exponent: Node) -> Expr:
        power = S.One if exponent is None else self.read(exponent)
        if not power.is_Integer or abs(power) > HIGHEST_POWER:
            limits = f"from -{HIGHEST_POWER} to {HIGHEST_POWER}"
            raise mistake(self.text, exponent, f"A power must be a whole number {limits}.")
        return (self.read(base) if power >= 0 else self._inverse(base)) ** abs(power)

    def _inverse(self, node: Node) -> Expr:
        value = self.read(node)
        if factored(value).coefficient == 0:
            raise mistake(self.text, node, "Division by zero: this is always 0. Change it.")
        self.divisors.append(Divisor(value, node))
        return 1 / value

    def _with_own_divisor(self, value: Expr, node: Node) -> Expr:
        self.divisors.append(Divisor(value.as_numer_denom()[1], node))
        return value

    def _too_many_digits(self, node: Node) -> Exception:
        return mistake(self.text, node, f"This has more than {MOST_DIGITS} digits. Round it.")


def _is_score(node: Node) -> bool:
    return bool(node.data == "name" and node.children[0].lower() in DEFINITIONS)


@remembered
def read_expression(text: str, parameters: AnyItem) -> tuple[Expr, Reader]:
    reader = Reader(text, parameters)
    tree = parse(text, "sum")
    value = reader.read(tree)
    if any(constant_name(symbol) != symbol.name for symbol in reader.constants):
        reader.read_varying(tree)  # as in "r * a", which means the model's own symbols
    return value, reader

"""From a parsed expression to its syntax tree, with every name resolved."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from lark import Token

from crowdpop.errors import CrowdpopError
from crowdpop.language import names, tree
from crowdpop.language.grammar import Parsed, parse
from crowdpop.language.names import METRICS, SCORES, SPECIAL_RANKERS
from crowdpop.language.slips import slip_in_name
from crowdpop.language.tree import Event, Expression, Number, Place, Ranker

# Past these limits, the algebra would not end.
MOST_DEFINITIONS = 20
MOST_DIGITS = 40
HIGHEST_POWER = 20
HIGHEST_DEGREE = 40
HIGHEST_ROOT = 10  # a finer power, such as 0.37, is known only by its monotony

_TOO_MANY_DIGITS = f"This has more than {MOST_DIGITS} digits. Round it."
_OPERATOR_TOKENS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "OVER": "/"}
_TRUTH_VALUES = {"1": True, "true": True, "0": False, "false": False}
_BUILT_IN_VALUES: dict[str, Expression] = {"rho": tree.Rho(), **SCORES}
_ALIASES = {"item": "i", "ρ": "rho", "ϱ": "rho", "f̂": "f_hat"}


@dataclass(frozen=True)
class Vocabulary:
    """The names that a text may use, beyond constants. Rankers and metrics map to their texts."""

    variables: tuple[str, ...] = names.PAPERS_VARIABLES
    traits: tuple[str, ...] = ()
    rankers: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, str] = field(default_factory=dict)

    def with_definitions(self, rankers: object, metrics: object) -> "Vocabulary":
        """Add the rankers and the metrics that a user passed, each a mapping or None."""
        rankers, metrics = _definitions(rankers, "ranker"), _definitions(metrics, "metric")
        for name in rankers:
            if name in names.REPORTED_SCORES or name in metrics:
                raise CrowdpopError(f"The name {name!r} is taken. Give your ranker another.")
        for name in metrics:
            if name.lower() in names.BUILT_IN or not name.isidentifier():
                raise CrowdpopError(f"The name {name!r} cannot be a metric's. Give yours another.")
        return replace(self, rankers=rankers, metrics=metrics)

    def expression(self, text: str) -> Expression:
        return Reader(text, self).read(parse(text, "sum"))

    def ranker(self, name: str) -> Ranker:
        """A ranker of the user's, a built-in score, `any` or `random`."""
        if name in SPECIAL_RANKERS and name not in self.rankers:
            return Ranker(name)
        return Ranker(name, self.expression(self.rankers.get(name, name)))

    def metric(self, name: str) -> Expression:
        text = self.metrics[name] if name in self.metrics else METRICS[name]
        metric: Expression = tree.rewritten(self.expression(text), _with_true_outcomes)
        return metric


def _definitions(passed: object, kind: str) -> dict[str, str]:
    if passed is None:
        return {}
    wrong_type = f"{kind}s maps names to texts, as in {{'mine': 'pop'}}, not {passed!r}."
    if not isinstance(passed, Mapping):
        raise CrowdpopError(wrong_type)
    if len(passed) > MOST_DEFINITIONS:
        raise CrowdpopError(f"These are {len(passed)} {kind}s; the limit is {MOST_DEFINITIONS}.")
    for name, text in passed.items():
        if not isinstance(name, str) or not isinstance(text, str):
            raise CrowdpopError(wrong_type)
        if not re.fullmatch(r"\w[\w.-]{0,39}", name):
            raise CrowdpopError(
                f"A {kind}'s name is up to 40 letters, digits, '_', '.' or '-', not {name!r}."
            )
    return {name: text.strip() for name, text in passed.items()}


def _with_true_outcomes(node: tree.Node) -> tree.Node:
    """A metric that counts `active` users counts those who are, not each user's own group."""
    if isinstance(node, tree.Probability):
        return replace(node, event=tree.valued(node.event))
    return node


class Listed(NamedTuple):
    """A list of variables, and whether `i` is among them."""

    event: Event
    has_item: bool


@dataclass
class Reader:
    """Reads the nodes of one text. Each rule of the grammar has a method of its name."""

    text: str
    vocabulary: Vocabulary
    is_goal: bool = False  # only a goal may have terms, or use a ranker or a metric by its name
    orders: dict[tuple[str, Expression], Ranker] = field(default_factory=dict)

    def read(self, node: Parsed) -> Expression:
        expression: Expression = getattr(self, f"_{node.data}")(node, *node.children)
        place = self.place(node)
        if isinstance(expression, Number):
            longest = max(abs(expression.value.numerator), expression.value.denominator)
            if longest > 10**MOST_DIGITS:
                raise place.mistake(_TOO_MANY_DIGITS)
        if _degree(expression) > HIGHEST_DEGREE:
            raise place.mistake(f"This goes past degree {HIGHEST_DEGREE}. Simplify it.")
        return replace(expression, place=place)

    def place(self, node: Parsed) -> Place:
        span = node if isinstance(node, Token) else node.meta
        return Place(self.text, span.start_pos or 0, span.end_pos or 0)

    def listed(self, events: Parsed, named: set[str]) -> Listed:
        """Read a list of variables, none of which may be among those `named` so far."""
        if events is None:
            return Listed((), has_item=False)
        values: dict[str, bool | None] = {}
        for event in events.children:
            negation, word, digit = event.children
            name = _plain(word)
            if name != "i" and name not in self.vocabulary.variables:
                raise self.place(word).mistake(_no_variable(word, self.vocabulary))
            if name in named:
                raise self.place(word).mistake(f"'{word}' stands twice. Remove one.")
            if name == "i" and (negation or digit):
                raise self.place(event).mistake("The item takes no value. Write plain 'i'.")
            if digit and digit.lower() not in _TRUTH_VALUES:
                raise self.place(digit).mistake(f"'{word}' can only be 0 or 1.")
            named.add(name)
            values[name] = _TRUTH_VALUES[digit.lower()] if digit else None
            if negation:
                values[name] = values[name] is False
        in_order = [(name, values[name]) for name in self.vocabulary.variables if name in values]
        return Listed(tuple(in_order), "i" in values)

    def _probability(self, node: Parsed, left: Parsed, right: Parsed) -> Expression:
        outcome, condition = self.listed(left, set()), self.listed(right, set())
        if outcome.has_item:
            raise self.place(left).mistake("'i' belongs after the bar, as in p(rel|i).")
        kind = tree.Probability if condition.has_item else tree.Average
        return kind(self._with_values(outcome.event), self._with_values(condition.event))

    def _with_values(self, event: Event) -> Event:
        """A bare variable is true. A bare trait stays bare, since a ranker reads it otherwise."""
        values = dict(event)
        for name, value in event:
            if value is None and name not in self.vocabulary.traits:
                values[name] = True
        return tuple(values.items())

    def _name(self, node: Parsed, word: Parsed) -> Expression:
        name, place = _plain(word), self.place(word)
        definitions = dict(self.vocabulary.metrics) | dict(self.vocabulary.rankers)
        own = definitions.pop(str(word), None)
        # A name that its own definition uses, as in m=(pop + m)/2, does not mean that definition.
        if own is not None and word not in re.findall(r"\w+", own):
            return self._defined(word, own)
        if name in _BUILT_IN_VALUES:
            return _BUILT_IN_VALUES[name]
        others = [defined for defined, text in definitions.items() if text != self.text]
        for defined in others:
            if re.search("[-.]", defined) and self.text.startswith(defined, place.start):
                advice = f"Within an expression, '{defined}' is no name. Write its expression out."
                raise place.mistake(advice)
        if slip := slip_in_name(str(word), self.vocabulary.variables, others):
            raise place.mistake(slip)
        if name.endswith("_i"):
            return tree.Quantity(f"{word[:-2]}_i")
        return tree.Constant(str(word))

    def _defined(self, word: Parsed, definition: str) -> Expression:
        """A ranker or a metric by its name. Outside a goal, that could be meant otherwise."""
        if self.is_goal:
            return self.vocabulary.expression(definition)
        other = "a constant"
        if built_in := _BUILT_IN_VALUES.get(_plain(word)):
            if built_in == replace(self.vocabulary, rankers={}, metrics={}).expression(definition):
                return built_in  # as with votes=p(rated|i)
            other = f"the built-in {_plain(word)}"
        raise self.place(word).mistake(
            f"'{word}' could be {other}, or your {word}={definition}. Rename one of them, or "
            "write the expression out."
        )

    def _call(self, node: Parsed, word: Parsed, argument: Parsed) -> Expression:
        name = str(word) if word in self.vocabulary.metrics else _plain(word)
        metrics = list(METRICS) + list(self.vocabulary.metrics)
        if name in SCORES and self.place(argument).text == "i":
            return self._name(node, word)  # pop(i), as the paper writes it
        if name == "sqrt":
            return tree.Power(self.read(argument), Fraction(1, 2))
        if name in names.FUNCTION_NAMES:
            return tree.Function(name.replace("ln", "log"), (self.read(argument),))
        if name not in metrics:
            raise self.place(word).mistake(
                f"'{word}' is no function. There are p, sqrt, log and exp, and in a goal the "
                f"metrics {', '.join(metrics)}. For a product write '*'; a name that varies by "
                "item ends in '_i'."
            )
        if not self.is_goal:
            raise self.place(node).mistake(
                "This is about a whole ranking, so it cannot be assumed or stand in a definition. "
                "Ask it as the goal of `crowdpop prove`."
            )
        metric = self.vocabulary.metric(name)
        return tree.Term(name, metric, self._ranker(argument, metric))

    def _ranker(self, argument: Parsed, metric: Expression) -> Ranker:
        place = self.place(argument)
        typed = " ".join(place.text.split())
        own, built_in = list(self.vocabulary.rankers), list(SCORES) + list(SPECIAL_RANKERS)
        if typed not in own and _plain(typed) in built_in:
            typed = _plain(typed)
        if typed == "best":
            return Ranker(typed, metric, is_best=True)
        if typed in own or typed in SPECIAL_RANKERS:
            return self.vocabulary.ranker(typed)
        score = self.read(argument)
        if tree.parts(score, tree.Term):
            raise place.mistake("A ranker is an expression for one item, so it has no terms.")
        if not tree.varies(score):
            raise place.mistake(
                f"Unknown ranker '{typed}'. {names.suggestion(typed, own + built_in)} "
                "Declare your own with --ranker NAME=EXPR."
            )
        # Spaces and brackets make no other ranker, which could break ties otherwise.
        spelling = re.sub(r"[\s()]", "", typed)
        return self.orders.setdefault((spelling, score), Ranker(typed, score))

    def _number(self, node: Parsed, digits: Parsed) -> Expression:
        _, _, exponent = digits.lower().partition("e")
        if abs(int(exponent or 0)) > MOST_DIGITS:
            raise self.place(node).mistake(_TOO_MANY_DIGITS)
        return Number(Fraction(str(digits)))

    def _group(self, node: Parsed, inner: Parsed) -> Expression:
        return self.read(inner)

    def _signed(self, node: Parsed, sign: Parsed, operand: Parsed) -> Expression:
        if sign.type == "PLUS":
            return self.read(operand)
        return _operation("*", Number(Fraction(-1)), self.read(operand))

    def _sum(self, node: Parsed, first: Parsed, *rest: Parsed) -> Expression:
        total = self.read(first)
        for token, operand in zip(rest[::2], rest[1::2], strict=True):
            total = _operation(_OPERATOR_TOKENS[token.type], total, self.read(operand))
            total = replace(total, place=self.place(node)._replace(end=operand.meta.end_pos))
        return total

    _product = _sum

    def _power(self, node: Parsed, base: Parsed, exponent: Parsed) -> Expression:
        value = self.read(base)
        if exponent is None:
            return value
        power = self.read(exponent)
        if not isinstance(power, Number):
            if value == tree.Constant("e"):
                raise value.place.mistake("'e' would be any positive constant. Write exp(...).")
            return tree.Function("power", (value, power))
        if abs(power.value) > HIGHEST_POWER:
            raise power.place.mistake(f"A power lies from -{HIGHEST_POWER} to {HIGHEST_POWER}.")
        if power.value.denominator > HIGHEST_ROOT:
            return tree.Function("power", (value, power))
        if power.value < 0:
            value = _operation("/", tree.ONE, value)
        if isinstance(value, Number) and power.value.denominator == 1:
            return Number(value.value ** abs(power.value.numerator))
        return tree.Power(value, abs(power.value))


def _no_variable(word: str, vocabulary: Vocabulary) -> str:
    name, known = _plain(word), (*vocabulary.variables, "i")
    if name in ("u", "user"):
        return "Users differ by traits: declare one with 'u -> active', and name it here."
    if name in SCORES:
        return f"'{word}' is a score. Its precision is true({name}), or observed({name})."
    advice = names.suggestion(name, known)
    if not names.closest(name, known):
        advice += " A new variable comes from an arrow, as in 'i -> rel -> clicked'."
    return f"Unknown variable '{word}'. {advice}"


def _operation(symbol: str, left: Expression, right: Expression) -> Expression:
    """Numbers are worked out at once, so that an exponent such as (1/2) is a number."""
    if symbol == "/" and right == tree.ZERO:
        raise right.place.mistake("Division by zero: this is always 0. Change it.")
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(tree.OPERATORS[symbol](left.value, right.value))
    return tree.Operation(symbol, left, right)


def _degree(expression: Expression) -> Fraction | int:
    """Each name, probability and function counts 1."""
    match expression:
        case Number():
            return 0
        case tree.Operation("+" | "-", left, right):
            return max(_degree(left), _degree(right))
        case tree.Operation(_, left, right):
            return _degree(left) + _degree(right)
        case tree.Power(base, exponent):
            return max(_degree(base), 1) * exponent
    return 1


def _plain(word: str) -> str:
    """The usual spelling of a built-in name."""
    return _ALIASES.get(word.lower(), word.lower())

"""From a parsed expression to its syntax tree, with every name resolved."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from crowdpop.language.grammar import Parsed, parse, place_of
from crowdpop.language.limits import (
    HIGHEST_POWER,
    HIGHEST_ROOT,
    MOST_DIGITS,
    TOO_MANY_DIGITS,
    require_within_limits,
)
from crowdpop.language.names import (
    FUNCTION_NAMES,
    METRICS,
    PAPERS_VARIABLES,
    SCORES,
    SPECIAL_RANKERS,
    closest,
    suggestion,
)
from crowdpop.language.slips import slip_in_name
from crowdpop.language.tree import (
    ONE,
    OPERATORS,
    ZERO,
    Average,
    Constant,
    Event,
    Expression,
    Function,
    Node,
    Number,
    Operation,
    Place,
    Power,
    Probability,
    Quantity,
    Ranker,
    Rho,
    Term,
    parts,
    rewritten,
    varies,
)

_OPERATOR_TOKENS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "OVER": "/"}
_TRUTH_VALUES = {"1": True, "true": True, "0": False, "false": False}
_ALIASES = {"item": "i", "ρ": "rho", "ϱ": "rho", "f̂": "f_hat"}


@dataclass(frozen=True)
class Vocabulary:
    """The names that a text may use, beyond constants. Rankers and metrics map to their texts."""

    variables: tuple[str, ...] = PAPERS_VARIABLES
    traits: tuple[str, ...] = ()
    rankers: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, str] = field(default_factory=dict)

    def expression(self, text: str) -> Expression:
        return Reader(text, self).read(parse(text, "sum"))

    def ranker(self, name: str) -> Ranker:
        """A ranker of the user's, a built-in score, `any` or `random`."""
        if name in self.rankers:
            return Ranker(name, Reader(name, self).definition(name, self.rankers[name]))
        if name in SPECIAL_RANKERS:
            return Ranker(name)
        return Ranker(name, self.expression(name))

    def metric(self, name: str) -> Expression:
        if name in self.metrics:
            typed = Reader(name, self).definition(name, self.metrics[name])
            metric: Expression = rewritten(typed, _with_true_outcomes)
            return metric
        return Vocabulary(self.variables, self.traits).expression(METRICS[name])


class Listed(NamedTuple):
    """A list of variables, and whether `i` is among them."""

    event: Event
    has_item: bool


@dataclass
class Reader:
    """Reads the nodes of one text."""

    text: str
    vocabulary: Vocabulary
    defining: tuple[str, ...] = ()  # the rankers and metrics whose texts are being read
    orders: dict[tuple[str, Expression], Ranker] = field(default_factory=dict)

    def read(self, node: Parsed) -> Expression:
        expression = getattr(self, f"_{node.data}")(node, *node.children)
        place = self.place(node)
        require_within_limits(expression, place)
        located: Expression = replace(expression, place=place)
        return located

    def place(self, node: Parsed) -> Place:
        return place_of(node, self.text)

    def definition(self, name: str, text: str) -> Expression:
        expression = Reader(text, self.vocabulary, (*self.defining, name)).read(parse(text, "sum"))
        for term in parts(expression, Term):
            raise term.place.mistake(f"{name} is an expression for one item, so it has no terms.")
        return expression

    def listed(self, events: Parsed, named: set[str]) -> Listed:
        """A list of variables, none of which may be among those `named` so far."""
        values: dict[str, bool | None] = {}
        if events is None:
            return Listed((), has_item=False)
        for event in events.children:
            negation, word, digit = event.children
            name = self._variable(word)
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

    def _variable(self, word: Parsed) -> str:
        name = _plain(word)
        known = (*self.vocabulary.variables, "i")
        if name in ("u", "user"):
            advice = "Users differ by traits: declare one with 'u -> active', and name it here."
            raise self.place(word).mistake(advice)
        if name in SCORES:
            advice = f"'{word}' is a score. Its precision is true({name}), or observed({name})."
            raise self.place(word).mistake(advice)
        if name not in known:
            advice = suggestion(name, known)
            if not closest(name, known):
                advice += " A new variable comes from an arrow, as in 'i -> rel -> clicked'."
            raise self.place(word).mistake(f"Unknown variable '{word}'. {advice}")
        return name

    def _probability(self, node: Parsed, left: Parsed, right: Parsed) -> Expression:
        outcome, condition = self.listed(left, set()), self.listed(right, set())
        if outcome.has_item:
            raise self.place(left).mistake("'i' belongs after the bar, as in p(rel|i).")
        kind = Probability if condition.has_item else Average
        return kind(self._with_values(outcome.event), self._with_values(condition.event))

    def _with_values(self, event: Event) -> Event:
        """A bare variable is true. A bare trait stays bare, since a ranker reads it otherwise."""
        values = []
        for name, value in event:
            is_plain = value is None and name not in self.vocabulary.traits
            values.append((name, True if is_plain else value))
        return tuple(values)

    def _name(self, node: Parsed, word: Parsed) -> Expression:
        name, place = _plain(word), self.place(word)
        definitions = {**self.vocabulary.metrics, **self.vocabulary.rankers}
        if name == "rho":
            return Rho()
        if name in SCORES:
            return SCORES[name]
        # A name that its own definition uses, as in m=(pop + m)/2, is a constant.
        if word in definitions and word not in re.findall(r"\w+", definitions[word]):
            if word in self.defining:
                raise place.mistake(f"'{word}' is defined in terms of itself.")
            return self.definition(str(word), definitions[word])
        others = [defined for defined in definitions if defined not in (word, *self.defining)]
        for defined in others:
            if re.search("[-.]", defined) and self.text.startswith(defined, place.start):
                advice = f"Within an expression, '{defined}' is no name. Spell it with '_'."
                raise place.mistake(advice)
        if slip := slip_in_name(str(word), self.vocabulary.variables, others):
            raise place.mistake(slip)
        if name.endswith("_i"):
            return Quantity(f"{word[:-2]}_i")
        return Constant(str(word))

    def _call(self, node: Parsed, word: Parsed, argument: Parsed) -> Expression:
        name = _plain(word)
        if name in SCORES and self.text[argument.meta.start_pos : argument.meta.end_pos] == "i":
            return SCORES[name]  # pop(i), as the paper writes it
        if name == "sqrt":
            return Power(self.read(argument), Fraction(1, 2))
        if name in FUNCTION_NAMES:
            return Function("exp" if name == "exp" else "log", (self.read(argument),))
        if word in self.vocabulary.metrics or name in METRICS:
            metric = str(word) if word in self.vocabulary.metrics else name
            return self._term(metric, argument)
        metrics = ", ".join([*METRICS, *self.vocabulary.metrics])
        raise self.place(word).mistake(
            f"'{word}' is no function. There are p, sqrt, log and exp, and in a goal the metrics "
            f"{metrics}. For a product write '*'; a name that varies by item ends in '_i'."
        )

    def _term(self, name: str, argument: Parsed) -> Term:
        metric = self.vocabulary.metric(name)
        place = self.place(argument)
        typed = " ".join(self.text[place.start : place.end].split())
        if typed not in self.vocabulary.rankers and _plain(typed) in (*SPECIAL_RANKERS, *SCORES):
            typed = _plain(typed)
        if typed == "best":
            return Term(name, metric, Ranker(typed, metric, is_best=True))
        if typed in self.vocabulary.rankers or typed in SPECIAL_RANKERS:
            return Term(name, metric, self.vocabulary.ranker(typed))
        score = self.read(argument)
        for term in parts(score, Term):
            raise term.place.mistake("A ranker is an expression for one item, so it has no terms.")
        if not varies(score):
            known = [*self.vocabulary.rankers, *SCORES, *SPECIAL_RANKERS]
            advice = f"{suggestion(typed, known)} Declare your own with --ranker NAME=EXPR."
            raise place.mistake(f"Unknown ranker '{typed}'. {advice}")
        # Spaces and brackets make no other ranker, which could break ties otherwise.
        spelling = re.sub(r"[\s()]", "", typed)
        return Term(name, metric, self.orders.setdefault((spelling, score), Ranker(typed, score)))

    def _number(self, node: Parsed, digits: Parsed) -> Expression:
        if abs(int(digits.lower().partition("e")[2] or 0)) > MOST_DIGITS:
            raise self.place(node).mistake(TOO_MANY_DIGITS)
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
            if value == Constant("e"):
                raise value.place.mistake("'e' would be any positive constant. Write exp(...).")
            return Function("power", (value, power))
        if abs(power.value) > HIGHEST_POWER:
            raise power.place.mistake(f"A power lies from -{HIGHEST_POWER} to {HIGHEST_POWER}.")
        if power.value.denominator > HIGHEST_ROOT:
            return Function("power", (value, power))
        if power.value < 0:
            value = _operation("/", ONE, value)
        if isinstance(value, Number) and power.value.denominator == 1:
            return Number(value.value ** abs(power.value.numerator))
        return Power(value, abs(power.value))


def _operation(symbol: str, left: Expression, right: Expression) -> Expression:
    """Numbers are worked out at once, so that an exponent such as (1/2) is a number."""
    if symbol == "/" and right == ZERO:
        raise right.place.mistake("Division by zero: this is always 0. Change it.")
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(OPERATORS[symbol](left.value, right.value))
    return Operation(symbol, left, right)


def _plain(word: str) -> str:
    """The usual spelling of a built-in name."""
    return _ALIASES.get(word.lower(), word.lower())


def _with_true_outcomes(node: Node) -> Node:
    """A metric that counts `active` users counts those who are, not each user's own group."""
    if not isinstance(node, Probability):
        return node
    return replace(node, event=tuple((name, value is not False) for name, value in node.event))

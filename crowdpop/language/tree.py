"""The syntax tree of expressions, statements and goals."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeGuard, TypeVar

from crowdpop.errors import CrowdpopError

# Variables with their values. None marks a bare variable: in a probability it means "true", in an
# independence "each value", and for a trait in a ranker "the user's own value".
Event: TypeAlias = tuple[tuple[str, bool | None], ...]
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Place(NamedTuple):
    """Where a node was typed."""

    line: str = ""
    start: int = 0
    end: int = 0

    @classmethod
    def whole(cls, line: str) -> "Place":
        return cls(line, 0, len(line))

    @property
    def text(self) -> str:
        return self.line[self.start : self.end]

    def mistake(self, message: str) -> CrowdpopError:
        """An error that shows the line, with a mark under this place."""
        if not self.line:
            return CrowdpopError(message)
        shown = "".join(letter if letter.isprintable() else " " for letter in self.line)
        marks = " " * self.start + "^" * max(self.end - self.start, 1)
        return CrowdpopError(f"{message}\n  {shown}\n  {marks}")


@dataclass(frozen=True)
class Node:
    place: Place = field(default=Place(), compare=False, repr=False, kw_only=True)

    @property
    def text(self) -> str:
        """The node as it was typed."""
        return self.place.text

    @cached_property
    def _descendants(self) -> tuple["Node", ...]:
        """Innermost first. They are kept, since the prover asks for them constantly."""
        return tuple(walk(tuple(_children(self).values())))


class Expression(Node):
    """A number that may depend on one item or, through terms, on the whole catalogue."""


@dataclass(frozen=True)
class Number(Expression):
    value: Fraction


ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))


@dataclass(frozen=True)
class Rho(Expression):
    """The training share of an even split."""


@dataclass(frozen=True)
class Name(Expression):
    """A positive number that the user named."""

    name: str


class Constant(Name):
    """A name whose value all items share."""


class Quantity(Name):
    """A name whose value varies by item. It ends in `_i`."""


@dataclass(frozen=True)
class Chance(Expression):
    """The chance of an event, given another."""

    event: Event
    given: Event = ()


class Probability(Chance):
    """p(event | given, i), the chance for one item."""

    def __str__(self) -> str:
        condition = f"{spelt(self.given)},i".removeprefix(",")
        return f"p({spelt(self.event)}|{condition})"


class Average(Chance):
    """p(event | given), with no `i`: the chance over the whole catalogue."""

    @property
    def own(self) -> Probability:
        """The same probability for one item."""
        return Probability(self.event, self.given, place=self.place)

    def __str__(self) -> str:
        if not self.given:
            return f"p({spelt(self.event)})"
        return f"p({spelt(self.event)}|{spelt(self.given)})"


@dataclass(frozen=True)
class Operation(Expression):
    operator: str  # + - * /
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Power(Expression):
    """A whole power, or a root of one. The exponent is not negative."""

    base: Expression
    exponent: Fraction


@dataclass(frozen=True)
class Function(Expression):
    """`log(x)`, `exp(x)`, or `power(x, exponent)` for a positive x."""

    name: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Ranker(Node):
    """One order of the items. `any` and `random` have no score; `best` has its metric's."""

    name: str
    score: Expression | None = None
    is_best: bool = False

    @property
    def is_random(self) -> bool:
        return self.score is None and self.name == "random"

    @property
    def is_arbitrary(self) -> bool:
        return self.score is None and not self.is_random


@dataclass(frozen=True)
class Term(Expression):
    """METRIC(RANKER): the metric's mean at the first item shown to a user, or 0 if none is left."""

    name: str
    metric: Expression
    ranker: Ranker


class Statement(Node):
    """A given or a goal."""


@dataclass(frozen=True)
class Comparison(Statement):
    """A chain such as `a <= b < c`. It holds for every item or, with terms, for the catalogue."""

    sides: tuple[Expression, ...]
    relations: tuple[str, ...]  # = != < <= > >=

    def links(self) -> Iterator[tuple[Expression, str, Expression]]:
        return zip(self.sides, self.relations, self.sides[1:], strict=False)


@dataclass(frozen=True)
class Trend(Statement):
    """Where the driver is at least as large, the follower is at least (or at most) as large."""

    follower: Expression
    increases: bool
    driver: Expression


@dataclass(frozen=True)
class Spacing(Statement):
    """Of any two items, one's value is more than `factor` times the other's."""

    expression: Expression
    factor: Expression


@dataclass(frozen=True)
class Independence(Statement):
    """left ⊥ right | given. The item is on the right if `across_items`, and given otherwise."""

    left: Event
    right: Event
    given: Event
    across_items: bool


@dataclass(frozen=True)
class Dealt(Statement):
    """A goal speaks of the mean over all ways to deal the values of p(rel|i) to the items."""


class Arrow(NamedTuple):
    cause: str
    effect: str
    is_gate: bool = False  # the effect cannot happen without the cause


@dataclass(frozen=True)
class Diagram(Statement):
    """Some arrows of the one causal diagram."""

    arrows: tuple[Arrow, ...]


def valued(event: Event) -> tuple[tuple[str, bool], ...]:
    """The event with each bare variable taken as true."""
    return tuple((name, value is not False) for name, value in event)


def spelt(event: Event) -> str:
    return ",".join(name if value else f"¬{name}" for name, value in valued(event))


N = TypeVar("N", bound=Node)


def parts(root: Any, kind: type[N] | tuple[type[N], ...]) -> list[N]:
    """The distinct nodes of a kind within a node or a tuple of nodes, innermost first."""
    return list(dict.fromkeys(node for node in walk(root) if isinstance(node, kind)))


def varies(node: Node) -> bool:
    """Does it name anything that can differ between items?"""
    return bool(parts(node, (Probability, Quantity)))


def compares_rankings(goal: Node) -> TypeGuard[Comparison]:
    """Is it a goal with terms? Any other statement speaks of single items, or of pairs."""
    return isinstance(goal, Comparison) and bool(parts(goal, Term))


def variables_in(root: Any) -> set[str]:
    named: Event = ()
    for chance in parts(root, Chance):
        named += chance.event + chance.given
    for independence in parts(root, Independence):
        named += independence.left + independence.right + independence.given
    return set(dict(named))


def walk(part: Any) -> Iterator[Node]:
    """Every node within a node or a tuple of nodes, innermost first and with repetitions."""
    if isinstance(part, tuple):
        for member in part:
            yield from walk(member)
    elif isinstance(part, Node):
        yield from part._descendants
        yield part


def rewritten(part: Any, change: Callable[[Node], Node]) -> Any:
    """A copy in which `change` has been applied to every node, innermost first."""
    if isinstance(part, Node):
        children = {name: rewritten(child, change) for name, child in _children(part).items()}
        return change(replace(part, **children))
    if type(part) is tuple:
        return tuple(rewritten(member, change) for member in part)
    return part


def _children(node: Node) -> dict[str, Any]:
    """A node's fields by name, but for its place."""
    return {each.name: getattr(node, each.name) for each in fields(node) if each.compare}

"""A set of statements, read, solved and shown to be possible."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from sympy import Expr

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import Positive, evaluate
from crowdpop.theory.conditions import Point
from crowdpop.theory.expressions import constant_name
from crowdpop.theory.model import DISCOVERED_ITEM, ITEM, RHO, AnyItem
from crowdpop.theory.pins import edges, spelt
from crowdpop.theory.recipe import Impossible, Recipe, make_recipe
from crowdpop.theory.sampling import USUAL_RHO
from crowdpop.theory.search import any_point
from crowdpop.theory.solver import TIME_LIMIT, OutOfTime
from crowdpop.theory.syntax import mistake, parse_statement
from crowdpop.theory.translation import Statement, mentions_seen, translate
from crowdpop.theory.worlds import World

MOST_STATEMENTS = 20


@dataclass(frozen=True, eq=False)
class Assumption:
    statements: tuple[Statement, ...]
    parameters: AnyItem  # the model's symbols: three, or five with discovery
    recipe: Recipe
    shown_possible: bool  # false only when the solver ran out of time

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(statement.text for statement in self.statements)

    def world(
        self, point: Point, labels: Iterable[object], constants: Iterable[Positive] = ()
    ) -> World:
        """Follow the recipe from a point. A symbol that the point leaves open takes any value."""
        recipe = self.recipe
        named = [*(c for statement in self.statements for c in statement.constants), *constants]
        shared = {symbol: point.get(symbol, Fraction(1, 2)) for symbol in [*recipe.shared, *named]}
        shared[RHO] = point.get(RHO, USUAL_RHO)

        def value(expr: Expr, label: object = None) -> Fraction:
            own = {s: point.get(mine, Fraction(1, 2)) for s, mine in recipe.of_item(label).items()}
            exact: Fraction = evaluate(recipe.apply(expr), shared | own)
            return exact

        kind = type(self.parameters)
        return World(
            rho=value(RHO),
            items=tuple(kind(*(value(s, label) for s in self.parameters)) for label in labels),
            constants={constant_name(symbol): value(symbol) for symbol in named},
        )

    def admits(self, world: World) -> bool:
        """Check a world exactly against the statements as given, and the parameters' ranges."""
        ranges = [
            0 < value < 1 or value == self.recipe.solved.get(symbol) in (0, 1)
            for symbol in (RHO, *self.parameters)
            for value in world.values(symbol)
        ]
        positive = all(value > 0 for value in world.constants.values())
        return all(ranges) and positive and all(map(world.meets, self.statements))

    def __repr__(self) -> str:
        return f"assume({', '.join(map(repr, self.texts))})"


def assume(*statements: str, discovery: bool = False, time_limit: float = TIME_LIMIT) -> Assumption:
    """Read statements of the assumption language. `discovery` forces the five-parameter model.

    >>> assume("rated _||_ rel | i").recipe.item
    Item(rel=r, rated_rel=a, rated_not_rel=a)
    """
    texts = _texts(statements)
    discovery |= any(mentions_seen(parse_statement(text)[1]) for text in texts)
    parameters = DISCOVERED_ITEM if discovery else ITEM
    assumption = possible(texts, parameters, time_limit)
    if assumption is None:

        def conflicts(some: tuple[str, ...]) -> bool:
            with suppress(CrowdpopError):  # without the others, a pin can be ambiguous
                return possible(some, parameters, time_limit) is None
            return False

        raise _contradiction(irreducible(texts, conflicts), parameters)
    return assumption


def _texts(statements: Sequence[str]) -> tuple[str, ...]:
    for statement in statements:
        if not isinstance(statement, str):
            raise CrowdpopError(
                f"A statement is text, not {statement!r}. Pass each as an argument of its own."
            )
        if not statement.strip():
            raise CrowdpopError("A statement is empty. To assume nothing, give none.")
    parts = (part.strip() for statement in statements for part in re.split("[;\n]", statement))
    texts = tuple(dict.fromkeys(filter(None, parts)))
    if len(texts) > MOST_STATEMENTS:
        raise CrowdpopError(f"These are {len(texts)} statements; the limit is {MOST_STATEMENTS}.")
    return texts


@lru_cache(maxsize=512)
def possible(texts: tuple[str, ...], parameters: AnyItem, time_limit: float) -> Assumption | None:
    """The assumption, or None if nothing meets it."""
    statements = tuple(translate(text, parameters) for text in texts)
    try:
        recipe = make_recipe(statements, parameters)
        if any_point(recipe.premises("x"), time_limit) is None:
            return None
    except Impossible:
        return None
    except OutOfTime:
        return Assumption(statements, parameters, recipe, shown_possible=False)
    return Assumption(statements, parameters, recipe, shown_possible=True)


def irreducible(
    texts: tuple[str, ...], suffices: Callable[[tuple[str, ...]], bool]
) -> tuple[str, ...]:
    """Drop statements while the rest suffice, until no single one can go."""
    for text in reversed(texts):
        if suffices(rest := tuple(other for other in texts if other != text)):
            return irreducible(rest, suffices)
    return texts


def _contradiction(texts: tuple[str, ...], parameters: AnyItem) -> CrowdpopError:
    for text in texts:
        rest = possible(tuple(other for other in texts if other != text), parameters, TIME_LIMIT)
        for divisor in translate(text, parameters).divisors:
            if rest and rest.recipe.apply(divisor.value) == 0:
                message = f"Division by zero: this is 0 given {'; '.join(rest.texts)}."
                return mistake(text, divisor.place, message)
    subject = "this statement" if len(texts) == 1 else "these statements together"
    equations = [c for text in texts for c in translate(text, parameters).conditions]
    ways = [way for c in equations if c.relation == "=" for way in edges(c.left - c.right, {})]
    pin = spelt(ways[0]) if ways else "'p(rated|seen) = 1'"
    return CrowdpopError(
        f"Contradiction: nothing satisfies {subject}:\n"
        + "".join(f"  {text}\n" for text in texts)
        + "Drop or weaken one. Constants are positive, and every probability lies strictly "
        f"between 0 and 1 unless it is pinned, as in {pin}."
    )

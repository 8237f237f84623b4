"""How to build every world that meets some statements, by solving their equations.

Choose the `shared` symbols once and the `own` symbols for each item. `solved` then gives all
other parameters. The world meets the statements exactly if each item meets the `conditions`
and each pair of items meets the `trends`. `algebra.evaluate` runs all of these on fractions or
on NumPy arrays.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count, permutations

from sympy import Expr, Symbol, count_ops

from crowdpop.theory.algebra import (
    Chance,
    Positive,
    factored,
    simplified,
    symbols_of,
)
from crowdpop.theory.conditions import Clause, Condition, Either, Quotient
from crowdpop.theory.model import RHO, AnyItem
from crowdpop.theory.pins import pinned
from crowdpop.theory.translation import Statement, Trend


class Impossible(Exception):
    """The statements evidently contradict each other."""


@dataclass(frozen=True, eq=False)
class Recipe:
    shared: tuple[Symbol, ...]  # each is a Chance or, for a user's constant, a Positive
    own: tuple[Symbol, ...]
    solved: Mapping[Symbol, Expr]
    conditions: tuple[Condition, ...]  # inequalities, and equations that have no rational solution
    trends: tuple[Trend, ...]
    item: AnyItem  # the parameters, in terms of `shared` and `own`
    rho: Expr
    introduced: Mapping[Symbol, str]  # new symbols, and the shared probability that each names

    def apply(self, expr: Expr) -> Expr:
        return simplified(expr.xreplace(self.solved))

    def of_item(self, label: object) -> dict[Symbol, Symbol]:
        """The renaming that gives one item symbols of its own, such as r -> r_x."""
        return {symbol: Chance(f"{symbol}_{label}") for symbol in self.own}

    def premises(self, labels: Iterable[object]) -> tuple[Clause, ...]:
        """What items with these labels must meet, in polynomials."""
        items = [self.of_item(label) for label in labels]
        clauses: list[Clause] = [each.replaced(x) for x in items for each in self.conditions]
        for trend in self.trends:
            follower, driver = map(Quotient.of, trend)
            for x, y in permutations(items, 2):
                behind = driver.replaced(x).compared("<", driver.replaced(y))
                follows = follower.replaced(x).compared(">=", follower.replaced(y))
                clauses.append(Either((behind, follows)))
        return tuple(dict.fromkeys(clauses))


def make_recipe(statements: tuple[Statement, ...], item: AnyItem) -> Recipe:
    constants = [constant for statement in statements for constant in statement.constants]
    work = _Elimination(item, [RHO, *symbols_of(*constants)], pinned(statements))
    try:
        for statement in statements:
            work.require(Condition(divisor.value, "!=") for divisor in statement.divisors)
            work.require(statement.conditions)
        shared = [shared for statement in statements for shared in statement.shared]
        for name, value, condition in sorted(shared, key=lambda s: len(s.value.free_symbols)):
            if work.apply(condition) != 0:
                work.share(name, value)
        trends = [Trend(*map(work.apply, trend)) for s in statements for trend in s.trends]
    except ZeroDivisionError:
        raise Impossible from None
    return Recipe(
        shared=tuple(work.shared),
        own=tuple(work.own),
        solved=work.solved,
        conditions=tuple(work.conditions),
        trends=tuple(trends),
        item=type(item)(*map(work.apply, item)),
        rho=work.apply(RHO),
        introduced=work.introduced,
    )


class _Elimination:
    """Solves an equation only where that loses no solution: for a symbol in which it is linear,
    with a coefficient that cannot vanish. The symbol's range becomes a condition."""

    def __init__(self, item: AnyItem, shared: list[Symbol], pins: dict[Symbol, Expr]) -> None:
        self.own = [symbol for symbol in item if symbol not in pins]
        self.shared = [symbol for symbol in shared if symbol not in pins]
        self.solved = pins
        self.conditions: list[Condition] = []
        self.introduced: dict[Symbol, str] = {}

    def apply(self, expr: Expr) -> Expr:
        return simplified(expr.xreplace(self.solved))

    def require(self, conditions: Iterable[Condition]) -> None:
        outcomes = [c.replaced(self.solved).reduced() for c in [*self.conditions, *conditions]]
        if any(outcome is False for outcome in outcomes):
            raise Impossible
        self.conditions = list(dict.fromkeys(c for c in outcomes if isinstance(c, Condition)))
        for condition in self.conditions:
            if condition.relation == "=" and (solution := self._solution(condition.left)):
                return self._eliminate(*solution)
        return None

    def share(self, name: str, value: Expr) -> None:
        value = self.apply(value)
        if value in self.own:
            self.own.remove(value)
            self.shared.append(value)
            self.require([])
        elif value.has(*self.own):
            fresh = (Chance(f"theta{number}") for number in count(1))
            theta = next(symbol for symbol in fresh if symbol not in self.introduced)
            self.introduced[theta] = name
            self.shared.append(theta)
            self.require([Condition(value, "=", theta)])

    def _solution(self, polynomial: Expr) -> tuple[Symbol, Expr] | None:
        # A shared symbol must never be solved in terms of one item's symbols.
        pool = self.own if polynomial.has(*self.own) else self.shared
        strict = [c.left for c in self.conditions if c.relation in ("<", ">", "!=")]
        never_zero = {factor for left in strict for factor in factored(left).powers}
        solutions = []
        for symbol in reversed(pool):
            slope = simplified(polynomial.diff(symbol))
            if slope != 0 and not slope.has(symbol) and set(factored(slope).zeros()) <= never_zero:
                solutions.append((symbol, simplified(-polynomial.xreplace({symbol: 0}) / slope)))
        # Relevance and the split stay free where they can: formulas read best in them.
        return min(
            solutions, key=lambda s: (s[0].name in ("r", "rho"), count_ops(s[1])), default=None
        )

    def _eliminate(self, symbol: Symbol, value: Expr) -> None:
        (self.own if symbol in self.own else self.shared).remove(symbol)
        self.solved = {
            other: simplified(expr.xreplace({symbol: value})) for other, expr in self.solved.items()
        } | {symbol: value}
        below_one = [] if isinstance(symbol, Positive) else [Condition(1 - value, ">")]
        defined = Condition(value.as_numer_denom()[1], "!=")
        self.require([Condition(value, ">"), *below_one, defined])

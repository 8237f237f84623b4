"""A catalogue of items with exact probabilities."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from sympy import Expr

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import evaluate
from crowdpop.theory.conditions import Point, compare
from crowdpop.theory.expressions import constant, read_expression
from crowdpop.theory.formulas import SCORES, Item, Number, precision
from crowdpop.theory.model import DISCOVERED_ITEM, ITEM, RHO, AnyItem
from crowdpop.theory.translation import Statement


@dataclass(frozen=True)
class World:
    rho: Number
    items: tuple[AnyItem, ...]
    constants: Mapping[str, Number] = field(default_factory=dict)

    def scores(self, ranker: str) -> list[Number]:
        """Each item's score. The ranker is an expression, such as "f_hat" or "pop * avg"."""
        if ranker in SCORES:
            return [SCORES[ranker](item, self.rho) for item in self.items]
        expr = read_expression(ranker, self._parameters)[0]
        if missing := expr.free_symbols - self.point(self.items[0]).keys():
            raise CrowdpopError(
                f"This world has no value for {min(map(str, missing))}. Give `worlds` the ranker."
            )
        return self.values(expr)

    def precision(self, order: Iterable[int], target: str) -> Number:
        """Expected P@1 with the items in this order, for the target "true" or "observed"."""
        return precision([self.items[place] for place in order], self.rho, target)

    @property
    def _parameters(self) -> AnyItem:
        return ITEM if isinstance(self.items[0], Item) else DISCOVERED_ITEM

    def point(self, item: AnyItem) -> Point:
        """The value of each symbol for one of the items."""
        constants = {constant(name): value for name, value in self.constants.items()}
        return {RHO: self.rho, **constants, **dict(zip(self._parameters, item, strict=True))}

    def values(self, expr: Expr) -> list[Number]:
        return [evaluate(expr, self.point(item)) for item in self.items]

    def meets(self, statement: Statement) -> bool:
        """Evaluate the statement as it was translated, before any equation was solved."""
        divisors = [value for divisor in statement.divisors for value in self.values(divisor.value)]
        if any(compare(value, "=", 0) for value in divisors):
            return False
        checks = [c.holds(self.point(item)) for c in statement.conditions for item in self.items]
        for shared in statement.shared:
            if all(compare(chance, ">", 0) for chance in self.values(shared.condition)):
                first, *others = self.values(shared.value)
                checks += [compare(first, "=", other) for other in others]
        for trend in statement.trends:
            pairs = zip(self.values(trend.driver), self.values(trend.follower), strict=True)
            for x, y in permutations(pairs, 2):
                checks.append(compare(x[0], "<", y[0]) or compare(x[1], ">=", y[1]))
        return all(checks)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rho": str(self.rho),
            "items": [
                {name: str(getattr(item, name)) for name in (*Item._fields, *item._fields)}
                for item in self.items
            ],
            "constants": {name: str(value) for name, value in self.constants.items()},
        }

    def __repr__(self) -> str:
        items = [", ".join(f"{k}={v}" for k, v in item._asdict().items()) for item in self.items]
        constants = "".join(f", {name}={value}" for name, value in self.constants.items())
        return f"World(rho={self.rho}{constants}, items=[{', '.join(f'({i})' for i in items)}])"

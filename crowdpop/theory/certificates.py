"""A proof that a person can read: a difference, factored, with the sign of each factor."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from sympy import Expr, Mul

from crowdpop.theory.algebra import TooLarge, evident_sign, factored, size
from crowdpop.theory.conditions import Clause, Condition
from crowdpop.theory.recipe import Recipe
from crowdpop.theory.search import any_point
from crowdpop.theory.solver import OutOfTime

_MOST_READABLE_TERMS = 40
_TIME_LIMIT = 0.5


class SignedFactor(NamedTuple):
    factor: Expr
    power: int
    relation: str  # to zero: ">" or ">=", or "any" under an even power
    reason: str  # "ranges", "statements" or "ranker": the least that it takes to know the sign


@dataclass(frozen=True)
class Certificate:
    """Whenever ranker_gap ≥ 0, target_gap = coefficient × Π factor^power is at least 0 too."""

    ranker_gap: Expr
    target_gap: Expr
    factors: tuple[SignedFactor, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "ranker_difference": str(self.ranker_gap),
            "target_difference": str(self.target_gap),
            "factors": [f._asdict() | {"factor": str(f.factor)} for f in self.factors],
        }


def certify(
    recipe: Recipe, ranker: Expr, target: Expr, preference: Condition
) -> Certificate | None:
    """None where the factors are too long to read, or have no sign of their own."""
    x, y = recipe.of_item("x"), recipe.of_item("y")
    try:
        ranker_gap, target_gap = (factored(s.xreplace(x) - s.xreplace(y)) for s in (ranker, target))
    except TooLarge:
        return None
    if any(size(b).terms > _MOST_READABLE_TERMS for b in [*ranker_gap.powers, *target_gap.powers]):
        return None
    premises = recipe.premises("xy")
    coefficient, factors = target_gap.coefficient, []
    for base, power in sorted(target_gap.powers.items(), key=lambda f: (size(f[0]), str(f[0]))):
        if (signed := _signed(base, power, premises, preference)) is None:
            return None
        coefficient *= 1 if signed.factor == base else (-1) ** (power % 2)
        factors.append(signed)
    if coefficient < 0:
        return None
    product = coefficient * Mul(*(signed.factor**signed.power for signed in factors))
    return Certificate(ranker_gap.as_expr(), product, tuple(factors))


def _signed(
    base: Expr, power: int, premises: tuple[Clause, ...], preference: Condition
) -> SignedFactor | None:
    if evident_sign(base):
        return SignedFactor(base, power, ">", "ranges")
    if power % 2 == 0:
        return SignedFactor(base, power, "any", "ranges")
    for reason, given in [("statements", premises), ("ranker", (*premises, preference))]:
        for relation in (">", ">="):
            for factor in (base, -base):
                otherwise = (*given, Condition(factor, relation).negated())
                with suppress(OutOfTime):
                    if any_point(otherwise, _TIME_LIMIT) is None:
                        return SignedFactor(factor, power, relation, reason)
    return None

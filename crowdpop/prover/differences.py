"""Why a ranker is optimal, at a glance: the difference between two items' targets, factored."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import sympy

from crowdpop.language.tree import Expression
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.formulas import Algebra, rational
from crowdpop.prover.kernel.polynomials import Polynomial, Ratio, TooLarge
from crowdpop.prover.kernel.questions import Fact, Sign, Source
from crowdpop.prover.kernel.solver import ask
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.derivation import Quotient

_MOST_READABLE_TERMS = 40


class SignedFactor(NamedTuple):
    factor: sympy.Expr
    power: int
    relation: str  # to zero: ">" or ">=", or "any" under an even power
    reason: str  # "ranges", "statements" or "ranker": the least that it takes to know the sign


@dataclass(frozen=True)
class Differences:
    """Whenever ranker_gap ≥ 0, target_gap = a positive number × Π factor^power is at least 0."""

    ranker_gap: sympy.Expr
    target_gap: sympy.Expr
    factors: tuple[SignedFactor, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "ranker_difference": str(self.ranker_gap),
            "target_difference": str(self.target_gap),
            "factors": [each._asdict() | {"factor": str(each.factor)} for each in self.factors],
        }


def factored_differences(
    assumption: Assumption, score: Expression, target: Expression
) -> Differences | None:
    """None where the factors are too long to read, or have no sign of their own."""
    with suppress(OutOfTime, TooLarge), assumption.search.briefly():
        algebra = Algebra(assumption, [score, target], count=2)
        ranker_gap = _gap(algebra, score)
        number, powers = algebra.factored(_gap(algebra, target))
        factors = []
        for factor, power in sorted(powers, key=_shortest_first):
            found = _signed(algebra, factor, power, ranker_gap)
            if found is None:
                return None
            turn, relation, reason = found
            number *= turn ** abs(power)
            factors.append(SignedFactor(algebra.polynomial(turn * factor), power, relation, reason))
        if number >= 0:
            raised = [each.factor**each.power for each in factors]
            target_gap = rational(number) * sympy.Mul(*raised)
            return Differences(algebra.expression(ranker_gap), target_gap, tuple(factors))
    return None


def _shortest_first(raised: tuple[Polynomial, int]) -> tuple[int, str]:
    factor, _ = raised
    return len(factor), str(factor)


def _gap(algebra: Algebra, expression: Expression) -> Quotient:
    """The first item's value less the second's. Cancelling in each one first keeps it short."""
    values = []
    for item in algebra.items:
        numerator, denominator = algebra.with_solutions(item.value(expression))
        values.append(Ratio(numerator, (denominator,)))
    return algebra.quotient(values[0] - values[1])


def _signed(
    algebra: Algebra, factor: Polynomial, power: int, ranker_gap: Quotient
) -> tuple[int, str, str] | None:
    """The factor's sign, as 1 or -1, with the `relation` and the `reason` of a SignedFactor."""
    work = algebra.work
    if len(factor) > _MOST_READABLE_TERMS:
        return None
    for turn in (1, -1):
        known = work.positive(turn * factor)
        if known is not None:
            if known in work.live and not work.is_bound(known):
                return turn, ">", "statements"
            return turn, ">", "ranges"
    if power % 2 == 0:
        return 1, "any", "ranges"
    preferred = ranker_gap[0] * ranker_gap[1]
    signed = work.signed(preferred)
    rankers_own = signed.rest if signed.number > 0 else -signed.rest
    for turn in (1, -1):  # this is the usual case, and needs no solver
        if turn * factor == rankers_own:
            return turn, ">=", "ranker"
    givens = work.live_facts()
    preference = Fact((Sign(preferred, ">="),), Source("ranker"))
    for reason, facts in [("statements", givens), ("ranker", [*givens, preference])]:
        for (relation, denial), turn in product([(">", ">="), (">=", ">")], (1, -1)):
            denied = Fact((Sign(-turn * factor, denial),), Source("goal"))
            if ask([*facts, denied], 0, work.clock.left)[0] == "unsat":
                return turn, relation, reason
    return None

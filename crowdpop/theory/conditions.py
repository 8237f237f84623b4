"""Comparisons between rational functions: what statements mean, and what the solver is asked."""

import operator
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from sympy import Dummy, Expr, Mul, S, Symbol, minimal_polynomial, sign

from crowdpop.theory.algebra import evaluate, evident_sign, factored, symbols_of
from crowdpop.theory.formulas import Number

COMPARE: dict[str, Callable[[Number, Number], Number]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

Point: TypeAlias = Mapping[Symbol, Number]


def compare(left: Number, relation: str, right: Number) -> bool:
    """Compare exactly: fractions, or the algebraic numbers that an equation like k^2 = 2 forces."""
    difference = left - right
    if isinstance(difference, Expr) and not difference.is_Rational:
        estimate = difference.evalf(60)
        is_zero = abs(estimate) < 1e-40 and minimal_polynomial(difference, Dummy()).is_Symbol
        difference = 0 if is_zero else sign(estimate)
    return bool(COMPARE[relation](difference, 0))


class Condition(NamedTuple):
    left: Expr
    relation: str
    right: Expr = S.Zero

    @property
    def options(self) -> tuple["Condition", ...]:
        return (self,)

    def negated(self) -> "Condition":
        return self._replace(relation=OPPOSITE[self.relation])

    def replaced(self, values: Point) -> "Condition":
        return Condition(self.left.xreplace(values), self.relation, self.right.xreplace(values))

    def holds(self, point: Point) -> bool:
        try:
            return compare(evaluate(self.left, point), self.relation, evaluate(self.right, point))
        except ZeroDivisionError:
            return False

    def reduced(self) -> "Condition | bool":
        """The same condition as `polynomial ~ 0`, wherever it is defined; a bool if it is evident.

        Factors that are evidently positive drop out. A denominator has the sign of its inverse.
        """
        coefficient, powers = factored(self.left - self.right)
        is_equality = self.relation in ("=", "!=")
        kept = [
            base ** (1 if is_equality else 2 - abs(power) % 2)
            for base, power in powers.items()
            if not evident_sign(base) and (power > 0 or not is_equality)
        ]
        if not kept:
            return bool(COMPARE[self.relation](coefficient, 0))
        return Condition(Mul(*kept) * (1 if is_equality else sign(coefficient)), self.relation)


class Either(NamedTuple):
    """At least one of the options holds."""

    options: tuple[Condition, ...]

    def holds(self, point: Point) -> bool:
        return any(option.holds(point) for option in self.options)


Clause: TypeAlias = Condition | Either


def unknowns(clauses: tuple[Clause, ...]) -> tuple[Symbol, ...]:
    options = [option for clause in clauses for option in clause.options]
    return symbols_of(*(side for option in options for side in (option.left, option.right)))


class Quotient(NamedTuple):
    """A rational function whose denominator is positive, so that comparisons multiply out."""

    numerator: Expr
    denominator: Expr

    @classmethod
    def of(cls, expr: Expr, sign_of: Callable[[Expr], int] = evident_sign) -> "Quotient":
        """The caller has shown that `expr` is defined. `sign_of` gives 0 for "either sign"."""
        coefficient, powers = factored(expr)
        numerator, denominator = coefficient, S.One
        for base, power in powers.items():
            if power > 0:
                numerator *= base**power
            else:
                positive_maker = (sign_of(base) or base) ** (power % 2)
                numerator *= positive_maker
                denominator *= positive_maker * base**-power
        return cls(numerator, denominator)

    def replaced(self, values: Point) -> "Quotient":
        return Quotient(self.numerator.xreplace(values), self.denominator.xreplace(values))

    def compared(self, relation: str, other: "Quotient") -> Condition:
        if self.denominator == other.denominator:
            return Condition(self.numerator, relation, other.numerator)
        return Condition(
            self.numerator * other.denominator, relation, other.numerator * self.denominator
        )

"""Polynomials with rational coefficients, and their ratios. Nothing is factored or cancelled."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq_mpoly

from crowdpop.errors import CrowdpopError

Polynomial: TypeAlias = Any  # python-flint's fmpq_mpoly

MOST_TERMS = 200_000
_MOST_PRODUCTS = 20_000_000


class TooLarge(CrowdpopError):
    def __init__(self) -> None:
        super().__init__(
            f"Put together, these formulas expand to more than {MOST_TERMS:,} terms. "
            "Use lower powers, fewer constants or fewer arrows."
        )


def product(first: Polynomial, factors: Iterable[Polynomial]) -> Polynomial:
    """The product, refused before it grows too large: a multiplication cannot be interrupted."""
    total = first
    for factor in factors:
        if len(total) * len(factor) > _MOST_PRODUCTS:
            raise TooLarge
        total = total * factor
        if len(total) > MOST_TERMS:
            raise TooLarge
    return total


@dataclass(frozen=True)
class Ratio:
    """A numerator over a product of positive polynomials, so it has the numerator's sign."""

    numerator: Polynomial
    denominators: tuple[Polynomial, ...] = ()

    def __add__(self, other: "Ratio") -> "Ratio":
        mine, theirs = list(self.denominators), []
        for denominator in other.denominators:
            if denominator in mine:
                mine.remove(denominator)
            else:
                theirs.append(denominator)
        numerator = product(self.numerator, theirs) + product(other.numerator, mine)
        return Ratio(numerator, self.denominators + tuple(theirs))

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + Ratio(-other.numerator, other.denominators)

    def __mul__(self, other: "Ratio") -> "Ratio":
        numerator = product(self.numerator, [other.numerator])
        return Ratio(numerator, self.denominators + other.denominators)

    def __pow__(self, exponent: int) -> "Ratio":
        one = self.numerator.context().constant(1)
        return Ratio(product(one, [self.numerator] * exponent), self.denominators * exponent)

    def over(self, divisor: "Ratio", *, is_positive: bool) -> "Ratio":
        """The quotient by a divisor that is not zero: x / d is x d / d² if d may be negative."""
        numerator = product(self.numerator, divisor.denominators)
        if divisor.numerator.is_constant() and not divisor.numerator.is_zero():
            return Ratio(numerator / divisor.numerator.leading_coefficient(), self.denominators)
        if is_positive:
            return Ratio(numerator, (*self.denominators, divisor.numerator))
        square = product(divisor.numerator, [divisor.numerator])
        return Ratio(product(numerator, [divisor.numerator]), (*self.denominators, square))


def is_polynomial(candidate: object) -> bool:
    return type(candidate) is fmpq_mpoly

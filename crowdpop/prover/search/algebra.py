"""Taking polynomials apart."""

from typing import Any

from flint import fmpq

from crowdpop.model.meaning import Value
from crowdpop.model.numbers import exact
from crowdpop.prover.kernel.polynomials import Polynomial, TooLarge, product

# Factoring cannot be interrupted, and can take minutes beyond these.
_MOST_TERMS_FACTORED, _HIGHEST_DEGREE_FACTORED = 30_000, 80
_factorisations: dict[tuple[int, str], tuple[Any, list[tuple[Polynomial, int]]]] = {}
_MOST_REMEMBERED = 50_000
_MOST_TERMS_BY_ODDS = 500
_MOST_TERMS_SPELT = 2000


def generators(polynomial: Polynomial) -> list[int]:
    """The numbers of the ring's variables that occur in the polynomial."""
    return [number for number, degree in enumerate(polynomial.degrees()) if degree > 0]


def key_of(polynomial: Polynomial) -> str:
    """A key for looking up, since FLINT's polynomials have no hash.

    That of a long one could be another's, which can only cost a proof.
    """
    if len(polynomial) <= _MOST_TERMS_SPELT:
        return str(polynomial)
    places = range(0, len(polynomial), len(polynomial) // 200)
    some = [(polynomial.monomial(place), polynomial.coefficient(place)) for place in places]
    return f"{len(polynomial)} {some}"


def factors(polynomial: Polynomial) -> tuple[Any, list[tuple[Polynomial, int]]]:
    """A number, and the irreducible factors with their powers."""
    key = polynomial.context().nvars(), key_of(polynomial)
    if key not in _factorisations:
        if len(_factorisations) > _MOST_REMEMBERED:
            _factorisations.clear()
        is_small = len(polynomial) <= _MOST_TERMS_FACTORED
        if is_small and polynomial.total_degree() <= _HIGHEST_DEGREE_FACTORED:
            _factorisations[key] = polynomial.factor()
        else:
            _factorisations[key] = fmpq(1), [(polynomial, 1)]
    return _factorisations[key]


def coefficients(polynomial: Polynomial, generator: int) -> list[Polynomial]:
    """The polynomial as one in a single generator, from degree 0 up."""
    variable = polynomial.context().gen(generator)
    found = []
    while not polynomial.is_zero():
        polynomial, coefficient = divmod(polynomial, variable)
        found.append(coefficient)
    return found


def bernstein_coefficients(by_degree: list[Polynomial]) -> list[Polynomial]:
    """The coefficients of xᵏ (1 - x)ⁿ⁻ᵏ, from those of xᵏ."""
    found = list(by_degree)
    for last in range(len(found), 1, -1):  # as in Pascal's triangle
        for k in range(1, last):
            found[k] = found[k] + found[k - 1]
    return found


def by_odds(polynomial: Polynomial, chances: list[int]) -> Polynomial:
    """A positive multiple of the polynomial, where these generators now stand for x / (1 - x)."""
    for generator in set(chances) & set(generators(polynomial)):
        if len(polynomial) > _MOST_TERMS_BY_ODDS:
            raise TooLarge
        variable = polynomial.context().gen(generator)
        by_degree = bernstein_coefficients(coefficients(polynomial, generator))
        polynomial = sum(each * variable**degree for degree, each in enumerate(by_degree))
    return polynomial


def substituted(
    polynomial: Polynomial, generator: int, numerator: Polynomial, denominator: Polynomial
) -> tuple[Polynomial, int]:
    """denominatorⁿ × the polynomial at numerator / denominator, and n, the generator's degree."""
    *lower, total = coefficients(polynomial, generator) or [polynomial]
    scale = polynomial.context().constant(1)
    for coefficient in reversed(lower):
        scale = product(scale, [denominator])
        total = product(total, [numerator]) + product(coefficient, [scale])
    return total, len(lower)


def divided(
    polynomial: Polynomial, divisor: Polynomial, generator: int
) -> tuple[Polynomial, Polynomial, Polynomial]:
    """Long division in one generator: scale × polynomial = quotient × divisor + remainder."""
    variable = polynomial.context().gen(generator)
    degree, leading = divisor.degrees()[generator], coefficients(divisor, generator)[-1]
    scale, quotient, remainder = variable**0, variable * 0, polynomial
    while remainder.degrees()[generator] >= degree:
        excess = remainder.degrees()[generator] - degree
        top = coefficients(remainder, generator)[-1]
        common = top.gcd(leading)
        stretch, term = leading / common, top / common * variable**excess
        scale, quotient = product(scale, [stretch]), product(quotient, [stretch]) + term
        remainder = product(remainder, [stretch]) - product(term, [divisor])
    return scale, quotient, remainder


def evaluate(polynomial: Polynomial, values: dict[int, Value]) -> Value:
    """The polynomial's exact value, given one for each of its generators."""
    used = {number: exact(values[number]) for number in generators(polynomial)}
    if all(isinstance(value, fmpq) for value in used.values()):
        return polynomial.subs(used).leading_coefficient()
    total = 0
    for powers, coefficient in polynomial.terms():
        term = coefficient
        for number, value in used.items():
            if powers[number]:
                term *= value ** int(powers[number])
        total += term
    return total

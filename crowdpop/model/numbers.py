"""Exact numbers: fractions and, where an equation or a function forces them, irrational ones.

An irrational number's sign is read from an interval that must contain it. That it is zero is
shown by algebra on the roots, logarithms and exponentials that it is made of.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key
from typing import Any

from flint import arb, ctx, fmpq, fmpq_mpoly_ctx, fmpq_poly

from crowdpop.language.tree import OPERATORS
from crowdpop.model.meaning import COMPARE, Condition, Value

_BITS = 400
_LARGEST_EXPONENT = 1000
_MOST_TERMS = 2000
_LONGEST_SPELLING = 200
_ARITHMETIC = ("+", "-", "*", "/", "^")
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "/": 1}


class Undecided(ArithmeticError):
    """An irrational number is too near zero, or too large, for its sign to be told."""


@dataclass(frozen=True, eq=False, repr=False)
class Irrational:
    """An operation on other numbers: + - * / ^, "log", "exp", "root", or a polynomial's "zero"."""

    operation: str
    operands: tuple[Any, ...]
    interval: arb

    def __add__(self, other: Value) -> Value:
        return _combined("+", self, other)

    def __sub__(self, other: Value) -> Value:
        return _combined("-", self, other)

    def __rsub__(self, other: Value) -> Value:
        return _combined("-", other, self)

    def __mul__(self, other: Value) -> Value:
        return _combined("*", self, other)

    def __truediv__(self, other: Value) -> Value:
        return _combined("/", self, other)

    def __rtruediv__(self, other: Value) -> Value:
        return _combined("/", other, self)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return _combined("-", 0, self)

    def __pow__(self, exponent: int) -> Value:
        if exponent == 1:
            return self
        with ctx.workprec(_BITS):
            return Irrational("^", (self, exponent), self.interval**exponent)

    def __float__(self) -> float:
        return float(self.interval)

    def __repr__(self) -> str:
        return spelt_number(self)


def exact(value: Value) -> Value:
    """The number for computing with: python-flint's fractions stay quick at any length."""
    if isinstance(value, Fraction | int):
        return fmpq(value.numerator, value.denominator)
    return value


def tidy(value: Value) -> Value:
    """The number for users: a `Fraction`, unless it is irrational."""
    value = exact(value)
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    return value


def sign(value: Value) -> int:
    """-1, 0 or 1. Raises Undecided rather than guess."""
    interval = value
    if isinstance(value, Irrational):
        interval = value.interval
    if interval > 0:
        return 1
    if interval < 0:
        return -1
    if isinstance(value, Irrational) and not _is_zero(value):
        raise Undecided
    return 0


@cmp_to_key
def by_size(first: Value, second: Value) -> int:
    """A sort key under which numbers compare exactly, since irrational ones have no `<`."""
    return sign(first - second)


def holds(condition: Condition) -> bool:
    gap = exact(condition.left) - exact(condition.right)
    return bool(COMPARE[condition.relation](sign(gap), 0))


def power(base: Value, exponent: Value) -> Value:
    """base^exponent, for a base that is positive, or zero under a positive fraction."""
    base, exponent = exact(base), exact(exponent)
    if isinstance(exponent, Irrational) or exponent.height_bits() > _LARGEST_EXPONENT.bit_length():
        return elementary("exp", exponent * elementary("log", base))
    raised = _root(base, int(exponent.q)) ** abs(int(exponent.p))
    if exponent < 0:
        return 1 / raised
    return raised


def _root(base: Value, order: int) -> Value:
    if order == 1 or sign(base) == 0:
        return base
    if isinstance(base, fmpq):
        root = fmpq(base.p.root(order), base.q.root(order))
        if root**order == base:
            return root
    with ctx.workprec(_BITS):
        return Irrational("root", (base, order), _interval(base).root(order))


def applied(name: str, arguments: list[Value]) -> Value:
    """The value of one of the language's functions: "log", "exp" or "power"."""
    if name == "power":
        return power(arguments[0], arguments[1])
    return elementary(name, arguments[0])


def elementary(name: str, argument: Value) -> Value:
    """The function "log" or "exp"."""
    argument = exact(argument)
    if name == "log" and argument == 1:
        return exact(0)
    if name == "exp" and argument == 0:
        return exact(1)
    with ctx.workprec(_BITS):
        interval = _interval(argument)
        image = interval.log() if name == "log" else interval.exp()
        return Irrational(name, (argument,), image)


def zero_near(coefficients: list[Value], near: Fraction) -> Value:
    """The real zero of a polynomial that is nearest to a number. Coefficients start at degree 0."""
    zeros: list[Value] = []
    with ctx.workprec(_BITS):
        for factor, _ in fmpq_poly(list(map(exact, coefficients))).factor()[1]:
            if factor.degree() == 1:
                zeros.append(-factor[0] / factor[1])
                continue
            if factor.degree() == 2 and factor[1] == 0 and factor[0] < 0:
                root = _root(-factor[0] / factor[2], 2)
                zeros += [root, -root]
                continue
            with_multiplicities: Any = factor.complex_roots()
            for zero, _ in with_multiplicities:
                if zero.imag.is_zero():
                    zeros.append(Irrational("zero", (factor,), zero.real))
        if not zeros:
            raise Undecided
        distances = [abs(_interval(zero) - exact(near)).mid() for zero in zeros]
        return tidy(zeros[distances.index(min(distances))])


def _interval(value: Value) -> arb:
    return value.interval if isinstance(value, Irrational) else arb(value)


def _combined(symbol: str, left: Value, right: Value) -> Value:
    left, right = exact(left), exact(right)
    if symbol == "*" and 0 in (left, right):
        return fmpq(0)
    if symbol == "/" and sign(right) == 0:
        raise ZeroDivisionError
    if right == _NEUTRAL[symbol]:
        return left
    with ctx.workprec(_BITS):
        interval = OPERATORS[symbol](_interval(left), _interval(right))
        return Irrational(symbol, (left, right), interval)


def _is_zero(value: Irrational) -> bool:
    """Write it as a ratio of polynomials in its atoms, and reduce that by their equations.

    An atom is a root, a logarithm, an exponential or a polynomial's zero.
    """
    numbers = _innermost_first(value)
    atoms: list[Irrational] = []
    places = {}
    for number in numbers:
        if number.operation not in _ARITHMETIC:
            places[number] = _place_among(atoms, number)
    ring = fmpq_mpoly_ctx.get(("a", len(atoms)), "lex")
    ratios: dict[Irrational, tuple[Any, Any]] = {}

    def ratio(number: Value) -> tuple[Any, Any]:
        if isinstance(number, Irrational):
            return ratios[number]
        return ring.constant(number), ring.constant(1)

    for number in numbers:
        if number in places:
            ratios[number] = ring.gen(places[number]), ring.constant(1)
        else:
            ratios[number] = _operated(number, ratio)
    remainder = ratio(value)[0]
    for place, atom in reversed(list(enumerate(atoms))):
        generator = ring.gen(place)
        if atom.operation == "zero":
            equation = 0
            for degree, coefficient in enumerate(atom.operands[0].coeffs()):
                equation += coefficient * generator**degree
            remainder = remainder % equation
        elif atom.operation == "root":
            (numerator, denominator), order = ratio(atom.operands[0]), atom.operands[1]
            while remainder.degrees()[place] >= order:
                high, low = divmod(remainder, generator**order)
                remainder = high * numerator + low * denominator
    return bool(remainder.is_zero())


def _innermost_first(value: Irrational) -> list[Irrational]:
    """The numbers that it is made of by arithmetic and roots. A long sum is too deep to recurse."""
    finished: dict[Irrational, None] = {}
    pending = [value]
    while pending:
        number, waiting = pending[-1], []
        if number.operation in _ARITHMETIC or number.operation == "root":
            for operand in number.operands:
                if isinstance(operand, Irrational) and operand not in finished:
                    waiting.append(operand)
        if waiting:
            pending += reversed(waiting)
        else:
            finished[pending.pop()] = None
    return list(finished)


def _place_among(atoms: list[Irrational], number: Irrational) -> int:
    """The place of the atom that equals the number, which is added if there is none."""
    for place, atom in enumerate(atoms):
        if _is_same_atom(atom, number):
            return place
    atoms.append(number)
    return len(atoms) - 1


def _is_same_atom(first: Irrational, second: Irrational) -> bool:
    if first.operation != second.operation or not first.interval.overlaps(second.interval):
        return False
    if first.operation == "zero":  # the intervals of one polynomial's zeros are disjoint
        return bool(first.operands == second.operands)
    is_same_order = first.operands[1:] == second.operands[1:]
    return is_same_order and sign(first.operands[0] - second.operands[0]) == 0


def _operated(number: Irrational, ratio: Any) -> tuple[Any, Any]:
    """The numerator and the denominator of an operation on the ratios a/b and c/d."""
    (a, b), (c, d) = map(ratio, number.operands)
    if max(map(len, (a, b, c, d))) > _MOST_TERMS:
        raise Undecided
    if number.operation == "^":
        if (len(a) + len(b)) * number.operands[1] > _MOST_TERMS // 4:
            raise Undecided
        return a ** number.operands[1], b ** number.operands[1]
    if number.operation in "+-":
        top, bottom = OPERATORS[number.operation](a * d, c * b), b * d
    elif number.operation == "*":
        top, bottom = a * c, b * d
    else:
        top, bottom = a * d, b * c
    common = top.gcd(bottom)
    return top / common, bottom / common


def spelt_number(value: Value) -> str:
    """As in JSON: "4/5", "sqrt(1/2)", or "≈" and 15 digits where the exact form is too long."""
    return _spelling(exact(value), _LONGEST_SPELLING) or f"≈{float(value):.15g}"


def _spelling(value: Value, room: int) -> str | None:
    if not isinstance(value, Irrational):
        return str(value)
    if value.operation == "zero":
        text = f"(the zero of {value.operands[0]} near {float(value):.6g})"
        return text if len(text) <= room else None
    if room <= 8:
        return None
    operands = [_spelling(each, room // 2) for each in value.operands]
    if None in operands:
        return None
    if value.operation in ("log", "exp"):
        return f"{value.operation}({operands[0]})"
    if value.operation == "root" and operands[1] == "2":
        return f"sqrt({operands[0]})"
    if value.operation == "root":
        return f"({operands[0]})^(1/{operands[1]})"
    return f"({operands[0]}) {value.operation} ({operands[1]})"

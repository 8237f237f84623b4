"""Showing that a polynomial is not negative, as one would by hand.

Factor it, and show each factor. To show a factor, divide it by a hypothesis, and show the quotient
and the remainder. Sample points that meet the hypotheses rule out nearly all the wrong moves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from crowdpop.prover.kernel.certificates import Deduce, Identity, Product, Square
from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.search.algebra import coefficients, divided, factors, generators
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.space import Draws, Space

_TOLERANCE = 1e-8
_MOST_TERMS = 400
_MOVES_TRIED = 4


class OutOfEffort(Exception):
    """The search for a certificate has done all that it may."""


@dataclass
class Effort:
    """Work is counted, not timed, so that the same certificate is found everywhere."""

    left: int

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise OutOfEffort


class Move(NamedTuple):
    """scale × the polynomial = quotient × divisor + remainder."""

    scale: Polynomial
    quotient: Polynomial
    remainder: Polynomial
    divisor: Polynomial
    fact: int | None = None  # the hypothesis on the divisor's sign, unless that has to be shown


class Signs:
    """The `draws` meet the `hypotheses`, which are facts of the derivation with one option each."""

    def __init__(
        self, work: Derivation, hypotheses: list[int], space: Space, draws: Draws, effort: Effort
    ) -> None:
        self.work = work
        self.space = space
        self.draws = draws
        self.effort = effort
        self.obstacles: list[Polynomial] = []  # each barred a move by changing sign
        self._seen: dict[str, tuple[bool, bool]] = {}
        self._moves: dict[str, list[Move]] = {}
        self._failed: dict[tuple[str, bool], int] = {}  # with the depth that was not enough
        self._equations = set(work.equations())
        self._divisors: list[tuple[Polynomial, int | None]] = []  # each with its fact, if any
        for number in hypotheses:
            self._divisors.append((work.sign(number).polynomial, number))
        self._orders = []  # such as votes_x - votes_y, where the draws agree on which is larger
        for first, second in work.twins():
            difference = work.variable(first) - work.variable(second)
            side = self.side(difference)
            if side:
                self._orders.append(side * difference)
                if not self._is_divisor(side * difference):
                    self._divisors.append((side * difference, None))

    def _is_divisor(self, polynomial: Polynomial) -> bool:
        return any(polynomial == divisor for divisor, _ in self._divisors)

    def seen(self, polynomial: Polynomial) -> tuple[bool, bool]:
        """Is it at least 0 at all the draws? Is it at most 0?"""
        key = str(polynomial)
        if key not in self._seen:
            value, size = self.space.floats(polynomial, self.draws)
            slack = _TOLERANCE * size
            self._seen[key] = bool((value >= -slack).all()), bool((value <= slack).all())
        return self._seen[key]

    def side(self, polynomial: Polynomial) -> int:
        """1 or -1 if the draws agree on its sign. 0 if they do not, or if it vanishes at all."""
        is_above, is_below = self.seen(polynomial)
        return is_above - is_below

    def shown(self, polynomial: Polynomial, is_strict: bool, depth: int) -> Product | None:
        """A polynomial that is not zero, as a positive number times facts."""
        number, pieces = self._pieces(polynomial)
        if number <= 0:
            return None
        facts: list[int] = []
        for piece, power in pieces:
            fact = self._fact(piece, is_strict, depth)
            if fact is None and power % 2 == 0 and not is_strict:
                facts += [self.work.take(Square(piece))] * (power // 2)
            elif fact is None:
                return None
            else:
                facts += [fact] * power
        return Product(self.work.one * number, tuple(facts))

    def combine_hypotheses(self) -> None:
        """Add what follows by eliminating a generator between two, where that comes apart."""
        work = self.work
        known = []
        for divisor, number in self._divisors:
            if number is not None and not work.is_bound(number):
                known.append((divisor, number))
        for (first, fact), (second, other) in permutations(known, 2):
            for generator in generators(second):
                if first.degrees()[generator] < second.degrees()[generator]:
                    continue
                scale, quotient, result = divided(first, second, generator)
                self.effort.spend(_price(result))
                side = self.side(scale)
                longest = max((len(piece) for piece, _ in factors(result)[1]), default=0)
                is_useful = side and 1 < longest <= len(first) + len(second)
                if is_useful and not self._is_divisor(side * result):
                    self._add_sum(side * result, [(side * scale, fact), (-side * quotient, other)])

    def _add_sum(self, result: Polynomial, multiples: list[tuple[Polynomial, int]]) -> None:
        """Add a sum of multiples of hypotheses, if the multipliers have the right signs."""
        products = []
        for multiplier, fact in multiples:
            move = Move(self.work.one, multiplier, result, self.work.sign(fact).polynomial, fact)
            term = self._multiple(move, True, 1) or self._multiple(move, False, 1)
            if term is None:
                return
            products.append(term)
        number = self.work.deduce(result, products)
        self.work.remember(number)
        self._divisors.append((result, number))
        if self.work.sign(number).relation == "=":
            self._equations.add(number)
        self._moves.clear()
        self._failed.clear()

    def _pieces(self, polynomial: Polynomial) -> tuple[int, list[tuple[Polynomial, int]]]:
        """Its factors, each turned to its positive side. Those that change sign stay together."""
        number, found = factors(polynomial)
        pieces, rest = [], self.work.one
        for factor, power in found:
            side = self.side(factor)
            if side or power % 2 == 0:
                pieces.append(((side or 1) * factor, power))
                number = number * (side or 1) ** power
            else:
                rest = rest * factor**power
        if not rest.is_constant():
            side = 1 if number > 0 else -1
            pieces.append((side * rest, 1))
            number = number * side
        return number, pieces

    def _fact(self, polynomial: Polynomial, is_strict: bool, depth: int) -> int | None:
        """A fact that a factor is positive, or not negative, by `depth` nested moves at most."""
        work, key = self.work, (str(polynomial), is_strict)
        if not self.seen(polynomial)[0]:
            return None
        known = work.known(polynomial, is_strict=is_strict)
        if known is not None or self._failed.get(key, 0) >= depth:
            return known
        self._failed[key] = depth  # at once, so that it is never used to show itself
        for move in self._best_moves(polynomial)[: _MOVES_TRIED + depth]:
            identity = self._identity(polynomial, move, is_strict, depth - 1)
            if identity is not None:
                number = work.take(Deduce((identity,)))
                work.remember(number)
                return number
        return None

    def _identity(
        self, polynomial: Polynomial, move: Move, is_strict: bool, depth: int
    ) -> Identity | None:
        scale = self.shown(move.scale, True, depth)
        if scale is None:
            return None
        # One strict term makes the sum strict: the remainder, or else the multiple.
        ways = [(False, False)]
        if is_strict:
            ways = [(True, False), (False, True)]
        for is_remainder_strict, is_multiple_strict in ways:
            terms = []
            if not move.remainder.is_zero():
                remainder = self.shown(move.remainder, is_remainder_strict, depth)
                if remainder is None:
                    continue
                terms.append(remainder)
            elif is_remainder_strict:
                continue
            multiple = self._multiple(move, is_multiple_strict, depth)
            if multiple is not None:
                terms.insert(0, multiple)
                scaled = [Product(each.multiplier / scale.multiplier, each.facts) for each in terms]
                return Identity(polynomial, scale.facts, tuple(scaled))
        return None

    def _multiple(self, move: Move, is_strict: bool, depth: int) -> Product | None:
        """The move's quotient × divisor, as a product of facts."""
        if move.fact is None:
            return self.shown(move.quotient * move.divisor, is_strict, depth)
        if is_strict and self.work.sign(move.fact).relation != ">":
            return None
        if move.fact in self._equations:
            return Product(move.quotient, (move.fact,))
        quotient = self.shown(move.quotient, is_strict, depth)
        if quotient is None:
            return None
        return Product(quotient.multiplier, (move.fact, *quotient.facts))

    def _best_moves(self, polynomial: Polynomial) -> list[Move]:
        """The moves that the draws allow, those that leave least to show first."""
        if len(polynomial) > _MOST_TERMS:
            return []
        key = str(polynomial)
        if key not in self._moves:
            allowed = []
            for move in self._all_moves(polynomial):
                self.effort.spend(_price(move.remainder))
                self.work.clock.check()
                turned = self._allowed(move)
                if turned is not None and turned not in allowed:
                    allowed.append(turned)
            self._moves[key] = sorted(allowed, key=self._cost)
        return self._moves[key]

    def _allowed(self, move: Move) -> Move | None:
        """The move with a positive scale, if the draws show no negative term in it."""
        side = self.side(move.scale)
        is_by_equation = move.fact in self._equations
        if not side:
            self.obstacles.append(move.scale)
            return None
        if not is_by_equation and not self.side(move.quotient):
            self.obstacles.append(move.quotient)
            return None
        scale, quotient, remainder = side * move.scale, side * move.quotient, side * move.remainder
        if (is_by_equation or self.side(quotient) > 0) and self.seen(remainder)[0]:
            return Move(scale, quotient, remainder, move.divisor, move.fact)
        return None

    def _all_moves(self, polynomial: Polynomial) -> Iterator[Move]:
        one, degrees = self.work.one, polynomial.degrees()
        for divisor, fact in self._divisors:
            if len(divisor) == 1 or (divisor == polynomial and fact not in self._equations):
                continue
            for generator in generators(divisor):
                degree = divisor.degrees()[generator]
                if degree <= degrees[generator]:
                    scale, quotient, remainder = divided(polynomial, divisor, generator)
                    yield Move(scale, quotient, remainder, divisor, fact)
                elif degrees[generator] == 1:
                    # As with a conjugate: the polynomial is a factor of the divisor plus a rest.
                    scale, quotient, remainder = divided(divisor, polynomial, generator)
                    yield Move(quotient, scale, -remainder, divisor, fact)
        for generator in generators(polynomial):
            variable = self.work.variable(generator)
            quotient, constant = divmod(polynomial, variable)
            if not constant.is_zero():  # split off the value at 0, by itself or fading out at 1
                yield Move(one, quotient, constant, variable)
                if generator in self.work.upper:
                    fading = constant * (1 - variable) ** (degrees[generator] - 1)
                    yield Move(one, fading, polynomial - fading * (1 - variable), 1 - variable)
            if degrees[generator] == 2:  # complete the square
                scale = 4 * coefficients(polynomial, generator)[2]
                square = polynomial.derivative(generator) ** 2
                yield Move(scale, one, scale * polynomial - square, square)

    def _cost(self, move: Move) -> tuple[int, bool, int]:
        """The terms still to show. Among equals, arguing from an order of the items reads best."""
        parts = [move.scale, move.remainder]
        if move.fact not in self._equations:
            parts.append(move.quotient)
        if move.fact is None:
            parts.append(move.divisor)
        unknown = length = 0
        for part in parts:
            for piece, _ in self._pieces(part)[1]:
                length += len(piece)
                if piece not in self._orders and self.work.not_negative(piece) is None:
                    unknown += len(piece) + len(generators(piece))
        return unknown, move.divisor not in self._orders, length


def _price(polynomial: Polynomial) -> int:
    """Roughly what it takes to find, evaluate and factor it."""
    return 10 + len(polynomial) + len(polynomial) ** 2 // 100

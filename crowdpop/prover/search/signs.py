"""Showing that a polynomial is not negative, as one would by hand.

Factor it, and show each factor. To show a factor, divide it by a hypothesis, and show the quotient
and the remainder. Sample points that meet the hypotheses rule out nearly all the wrong moves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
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
    equation: int | None = None  # the fact that the divisor is 0, which frees the quotient's sign


class Signs:
    """The `draws` meet the `hypotheses`, which are facts of the derivation with one option each."""

    def __init__(
        self, work: Derivation, hypotheses: list[int], space: Space, draws: Draws, effort: Effort
    ) -> None:
        self.work = work
        self.space = space
        self.draws = draws
        self.effort = effort
        self._seen: dict[str, int] = {}
        self._moves: dict[str, list[Move]] = {}
        self._failed: dict[tuple[str, bool], int] = {}  # with the depth that was not enough
        self._divisors: list[tuple[Polynomial, int | None]] = []
        for number in hypotheses:
            polynomial, relation, _ = work.facts[number].options[0]
            self._divisors.append((polynomial, number if relation == "=" else None))
        self._orders = []
        for difference in differences(work):
            if side := self.seen(difference):
                self._orders.append(side * difference)
                if (side * difference, None) not in self._divisors:
                    self._divisors.append((side * difference, None))

    def seen(self, polynomial: Polynomial) -> int:
        """1 if it is at least 0 at all the draws, -1 if it is at most 0, and otherwise 0."""
        key = str(polynomial)
        if key not in self._seen:
            value, size = self.space.floats(polynomial, self.draws)
            self._seen[key] = 0
            if (value >= -_TOLERANCE * size).all():
                self._seen[key] = 1
            elif (value <= _TOLERANCE * size).all():
                self._seen[key] = -1
        return self._seen[key]

    def shown(self, polynomial: Polynomial, is_strict: bool, depth: int) -> Product | None:
        """A polynomial that is not zero, as a positive number times facts."""
        number, pieces = self._pieces(polynomial)
        facts: list[int] = []
        for piece, power in pieces if number > 0 else ():
            fact = self._fact(piece, is_strict, depth)
            if fact is None and power % 2 == 0 and not is_strict:
                facts += [self.work.take(Square(piece))] * (power // 2)
            elif fact is None:
                return None
            else:
                facts += [fact] * power
        return Product(self.work.one * number, tuple(facts)) if number > 0 else None

    def _pieces(self, polynomial: Polynomial) -> tuple[int, list[tuple[Polynomial, int]]]:
        """Its factors, each turned to its positive side. Those that change sign stay together."""
        number, found = factors(polynomial)
        pieces, rest = [], self.work.one
        for factor, power in found:
            side = self.seen(factor)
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
        work, key = self.work, (str(polynomial), is_strict)
        if self.seen(polynomial) != 1:
            return None
        known = work.positive(polynomial) if is_strict else work.not_negative(polynomial)
        if known is not None or self._failed.get(key, 0) >= depth:
            return known
        self._failed[key] = depth  # at once, so that it is never used to show itself
        for move in self.moves(polynomial)[: _MOVES_TRIED + depth]:
            if identity := self._identity(polynomial, move, is_strict, depth - 1):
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
        # One strict term makes the sum strict.
        for is_first_strict in (False, True) if is_strict else (False,):
            products = []
            if not move.remainder.is_zero():
                products.append(self.shown(move.remainder, is_strict > is_first_strict, depth))
            elif is_strict and not is_first_strict:
                continue
            if None not in products:
                products.insert(0, self._multiple(move, is_first_strict, depth))
            scaled = [Product(p.multiplier / scale.multiplier, p.facts) for p in products if p]
            if len(scaled) == len(products):
                return Identity(polynomial, scale.facts, tuple(scaled))
        return None

    def _multiple(self, move: Move, is_strict: bool, depth: int) -> Product | None:
        if move.equation is not None:
            return None if is_strict else Product(move.quotient, (move.equation,))
        return self.shown(move.quotient * move.divisor, is_strict, depth)

    def moves(self, polynomial: Polynomial) -> list[Move]:
        """The moves that the draws allow, those that leave least to show first."""
        key = str(polynomial)
        if key not in self._moves:
            allowed = []
            for move in self._all_moves(polynomial) if len(polynomial) <= _MOST_TERMS else ():
                self.effort.spend(10 + len(move.remainder))
                self.work.clock.check()
                if self.seen(move.remainder) and (side := self.seen(move.scale)):
                    scale, quotient, remainder = (side * part for part in move[:3])
                    is_fine = move.equation is not None or self.seen(quotient) == 1
                    move = Move(scale, quotient, remainder, move.divisor, move.equation)
                    if is_fine and self.seen(remainder) == 1 and move not in allowed:
                        allowed.append(move)
            self._moves[key] = sorted(allowed, key=self._cost)
        return self._moves[key]

    def _all_moves(self, polynomial: Polynomial) -> Iterator[Move]:
        one, degrees = self.work.one, polynomial.degrees()
        for divisor, equation in self._divisors:
            if divisor == polynomial or len(divisor) == 1:
                continue
            cofactor, left_over = divmod(divisor, polynomial)
            if left_over.is_zero():
                yield Move(cofactor, one, left_over, divisor, equation)
            for generator in generators(divisor):
                degree = divisor.degrees()[generator]
                if degree <= degrees[generator]:
                    yield Move(*divided(polynomial, divisor, generator), divisor, equation)
                elif degrees[generator] == 1:
                    # As with a conjugate: the polynomial is a factor of the divisor plus a rest.
                    scale, quotient, remainder = divided(divisor, polynomial, generator)
                    yield Move(quotient, scale, -remainder, divisor, equation)
        for generator in generators(polynomial):
            constant, *higher = coefficients(polynomial, generator)
            variable = self.work.question.ring.gen(generator)
            if not constant.is_zero():
                yield Move(one, (polynomial - constant) / variable, constant, variable)
            if len(higher) == 1 and generator in self.work.upper:
                yield Move(one, constant, variable * (constant + higher[0]), 1 - variable)
            if len(higher) == 2:
                square = polynomial.derivative(generator) ** 2
                yield Move(4 * higher[1], one, 4 * higher[1] * polynomial - square, square)

    def _cost(self, move: Move) -> tuple[int, bool, int]:
        """The terms still to show. Among equals, arguing from an order of the items reads best."""
        parts = [move.scale, move.remainder]
        if move.equation is None:
            parts += [move.quotient, move.divisor]
        unknown = length = 0
        for part in parts:
            for piece, _ in self._pieces(part)[1]:
                length += len(piece)
                if piece not in self._orders and self.work.not_negative(piece) is None:
                    unknown += len(piece) + len(generators(piece))
        return unknown, move.divisor not in self._orders, length


def differences(work: Derivation) -> Iterator[Polynomial]:
    """Each unknown of one item, minus the same unknown of another."""
    solved = {solution.generator for solution in work.solutions}
    meanings = [getattr(each.meaning, "node", each.meaning) for each in work.unknowns]
    for first, second in combinations(range(len(meanings)), 2):
        if meanings[first] == meanings[second] and not {first, second} & solved:
            yield work.question.ring.gen(first) - work.question.ring.gen(second)

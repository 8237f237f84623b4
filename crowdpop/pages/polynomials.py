"""Polynomials as a page shows them: factored and grouped."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from flint import fmpq

from crowdpop.documents.tree import Math
from crowdpop.pages.symbols import chained, related, symbol
from crowdpop.prover.kernel.polynomials import Polynomial, TooLarge
from crowdpop.prover.kernel.questions import Sign
from crowdpop.prover.search.algebra import factors, generators

_MOST_TERMS = 80  # of one factor
_MOST_TERMS_SEARCHED = 8  # for the shortest way to group them at every depth
_LONGEST_OVER_A_BAR = 36  # characters; a line cannot break inside a fraction, but can at a slash
ZERO = Math("0", "0")


def added(terms: Iterable[Math]) -> Math:
    """The sum, with the terms that are subtracted last."""
    ordered = sorted(terms, key=lambda term: term.text.startswith("-"))
    total = chained(" + ", " + ", ordered or [ZERO])
    return Math(total.latex.replace("+ -", "- "), total.text.replace("+ -", "- "))


class Printer:
    """`positive` lists the factors to show as they are, and not with the opposite sign."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = dict(enumerate(names))
        self.positive: list[Polynomial] = []
        self.shown: set[int] = set()
        self._ways: dict[str, tuple[int, list[Polynomial]]] = {}

    def name(self, generator: int) -> Math:
        self.shown.add(generator)
        return symbol(self.names[generator])

    def sign(self, sign: Sign) -> Math:
        """An inequality between the terms that are added and those that are subtracted."""
        polynomial, relation, _ = sign
        if len(polynomial) > _MOST_TERMS or not _is_irreducible(polynomial):
            return related(self.factored(polynomial), relation, ZERO)
        above: list[Math] = []
        below: list[Math] = []
        for term in self._terms(polynomial)[1]:
            number, pieces = self._pieces(term, may_turn=False)
            side = above if number > 0 else below
            side.append(self.product(abs(number), pieces))
        is_upper_bound = _has_constant(polynomial) and polynomial.coeffs()[-1] > 0
        if is_upper_bound and len(above) == 1 and below:
            return related(added(below), relation.replace(">", "<"), added(above))
        return related(added(above), relation, added(below))

    def quotient(self, numerator: Polynomial, denominator: Polynomial) -> Math:
        if numerator.is_zero():
            return ZERO
        common = numerator.gcd(denominator)
        divisor, below = self._pieces(denominator / common, may_turn=False)
        ratio, above = self._pieces(numerator / common / divisor)
        if not below:
            return self.product(ratio, above)
        top, bottom = self.product(fmpq(ratio.p), above), self.product(fmpq(ratio.q), below)
        is_sum = len(above) == 1 and len(above[0]) > 1 and ratio.p == 1
        is_one_symbol = len(below) == 1 and len(below[0]) == 1 and ratio.q == 1
        upper = _in_brackets(top) if is_sum else top
        lower = bottom if is_one_symbol else _in_brackets(bottom)
        text = f"{upper.text}/{lower.text}"
        if max(len(top.text), len(bottom.text)) > _LONGEST_OVER_A_BAR:
            return Math(rf"{upper.latex} \,/\, {lower.latex}", text)
        return Math(rf"\frac{{{top.latex}}}{{{bottom.latex}}}", text)

    def factored(self, polynomial: Polynomial) -> Math:
        if polynomial.is_zero():
            return ZERO
        number, pieces = self._pieces(polynomial)
        return self.product(number, pieces)

    def product(self, number: Any, pieces: Sequence[Polynomial], *, is_term: bool = False) -> Math:
        """A number times polynomials as they are. A term keeps even its only factor in brackets."""
        if number == 1 and len(pieces) == 1 and not is_term:
            return self._grouped(pieces[0])
        parts = []
        if abs(number) != 1 or not pieces:
            size = abs(number)
            latex = str(size) if size.q == 1 else rf"\tfrac{{{size.p}}}{{{size.q}}}"
            parts.append(Math(latex, str(size)))
        by_text = {str(piece): piece for piece in sorted(pieces, key=self._place)}
        powers = Counter(map(str, pieces))
        for key, piece in by_text.items():
            part, power = self._grouped(piece), powers[key]
            if len(piece) > 1 or (power > 1 and piece.total_degree() > 1):
                part = _in_brackets(part)
            if power > 1:
                part = Math(f"{part.latex}^{{{power}}}", f"{part.text}^{power}")
            parts.append(part)
        minus = "-" if number < 0 else ""
        latex = parts[0].latex
        for before, part in pairwise(parts):
            has_word = before.latex.startswith(r"\mathrm") or part.latex.startswith(r"\mathrm")
            latex += (r" \cdot " if has_word else r"\, ") + part.latex
        return Math(minus + latex, minus + "*".join(part.text for part in parts))

    def _place(self, piece: Polynomial) -> tuple[int, list[tuple[bool, str, bool, str]]]:
        """Short factors first; then the split, shared unknowns, and each item's in turn."""
        keys = []
        for generator in generators(piece):
            stem, _, label = self.names[generator].partition("_")
            keys.append((stem != "rho", label, stem != "r", stem))
        return len(piece), sorted(keys)

    def _pieces(self, polynomial: Polynomial, *, may_turn: bool = True) -> tuple[Any, list[Any]]:
        """A number and the factors, each turned to the side on which it seems positive."""
        number, found = factors(polynomial)
        pieces = []
        for factor, power in found:
            if factor not in self.positive and (-factor in self.positive or _lowest(factor) < 0):
                factor, number = -factor, number * (-1) ** power
            pieces += [factor] * int(power)
        if number > 0 or not may_turn:
            return number, pieces
        for place, piece in enumerate(pieces):
            if piece not in self.positive and min(piece.coeffs()) < 0 and not _has_constant(piece):
                pieces[place] = -piece
                return -number, pieces
        return number, pieces

    def _grouped(self, polynomial: Polynomial) -> Math:
        if len(polynomial) > _MOST_TERMS:
            raise TooLarge
        if polynomial in polynomial.context().gens():
            return self.name(generators(polynomial)[0])
        terms = self._terms(polynomial)[1]
        return added(self.product(*self._pieces(term, may_turn=False)) for term in terms)

    def _terms(self, polynomial: Polynomial) -> tuple[int, list[Polynomial]]:
        """The shortest way to write a sum, such as v A + B or v A + (1 - v) B, with its length."""
        key = str(polynomial)
        if key not in self._ways:
            ways = self._splits(polynomial)
            is_deep = len(polynomial) <= _MOST_TERMS_SEARCHED
            lengths = [self._length(way, is_deep=is_deep) for way in ways]
            self._ways[key] = min(lengths), ways[lengths.index(min(lengths))]
        return self._ways[key]

    def _splits(self, polynomial: Polynomial) -> list[list[Polynomial]]:
        """Ways to write it as a sum: of its monomials, or of two parts."""
        ring = polynomial.context()
        monomials = [ring.from_dict({powers: number}) for powers, number in polynomial.terms()]
        ways = [sorted(monomials, key=self._place)]
        if len(polynomial) <= 2:
            return ways
        if _has_constant(polynomial):
            ways.append([monomials[-1], polynomial - monomials[-1]])
        for variable in sorted(map(ring.gen, generators(polynomial)), key=self._place):
            without = polynomial % variable
            for part in (without * (1 - variable), without):
                if not part.is_zero() and len(polynomial - part) < len(polynomial):
                    ways.append([polynomial - part, part])
        return ways

    def _length(self, terms: list[Polynomial], *, is_deep: bool) -> int:
        """In symbols. A difference counts for more, unless it is a number minus the rest."""
        length = 0
        for term in terms:
            number, found = factors(term)
            for factor, power in found:
                is_sum = is_deep and len(factor) > 1
                length += self._terms(factor)[0] if is_sum else _symbols(factor)
                number = number * _lowest(factor) ** power
            length += number < 0 and not any(each.is_constant() for each in terms)
            length += len(found) == 1 and len(term) > 1  # a bracket for nothing
        return length


def _in_brackets(formula: Math) -> Math:
    return Math(f"({formula.latex})", f"({formula.text})")


def _is_irreducible(polynomial: Polynomial) -> bool:
    return sum(power for _, power in factors(polynomial)[1]) == 1


def _lowest(polynomial: Polynomial) -> Any:
    """The coefficient of a term of lowest degree, which has its sign where chances are small."""
    return min(polynomial.terms(), key=lambda term: sum(term[0]))[1]


def _has_constant(polynomial: Polynomial) -> bool:
    return not any(polynomial.monoms()[-1])


def _symbols(polynomial: Polynomial) -> int:
    return sum(sum(map(bool, powers)) for powers in polynomial.monoms())

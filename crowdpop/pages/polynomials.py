"""Polynomials as a proof shows them: factored, and grouped as one would with a pencil.

SymPy's printers cannot group a sum, and importing SymPy takes longer than most proofs.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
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
    """It writes the generators by their `names`, and notes in `shown` which it has written."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = dict(enumerate(names))
        self.shown: set[int] = set()
        self._groupings: dict[str, tuple[int, list[Polynomial]]] = {}

    def name(self, generator: int) -> Math:
        self.shown.add(generator)
        return symbol(self.names[generator])

    def sign(self, sign: Sign) -> Math:
        """An inequality between the terms that are added and those that are subtracted."""
        polynomial, relation, _ = sign
        if len(polynomial) > _MOST_TERMS or len(_factored(polynomial)[1]) != 1:
            return related(self.quotient(polynomial, polynomial**0), relation, ZERO)
        above, below = [], []
        for term in self._shortest(polynomial)[1]:
            number, pieces = _factored(term)
            if number > 0:
                above.append(self.product(number, pieces))
            else:
                below.append(self.product(-number, pieces))
        if _constant(polynomial) > 0 and len(above) == 1 and below:  # x < 1 reads better than 1 > x
            return related(added(below), relation.replace(">", "<"), added(above))
        return related(added(above), relation, added(below))

    def quotient(self, numerator: Polynomial, denominator: Polynomial) -> Math:
        if numerator.is_zero():
            return ZERO
        common = numerator.gcd(denominator)
        divisor, below = _factored(denominator / common)
        ratio, above = _factored(numerator / common / divisor)
        for place, piece in enumerate(above):  # x - y reads better than -(y - x)
            if ratio < 0 and min(piece.coeffs()) < 0 and not _constant(piece):
                ratio, above[place] = -ratio, -piece
        if not below:
            return self.product(ratio, above)
        upper = top = self.product(fmpq(ratio.p), above)
        lower = bottom = self.product(fmpq(ratio.q), below)
        if len(above) == 1 and len(above[0]) > 1 and ratio.p == 1:
            upper = _in_brackets(top)
        if len(below) > 1 or len(below[0]) > 1 or ratio.q != 1:
            lower = _in_brackets(bottom)
        slashed = chained(r" \,/\, ", "/", [upper, lower])
        if max(len(top.text), len(bottom.text)) > _LONGEST_OVER_A_BAR:
            return slashed
        return Math(rf"\frac{{{top.latex}}}{{{bottom.latex}}}", slashed.text)

    def product(self, number: Any, pieces: Sequence[Polynomial], *, is_term: bool = False) -> Math:
        """A number times polynomials as they are. A term keeps even its only factor in brackets."""
        if number < 0:
            size = self.product(-number, pieces, is_term=True)
            return Math(f"-{size.latex}", f"-{size.text}")
        if number == 1 and len(pieces) == 1 and not is_term:
            return self._grouped(pieces[0])
        parts = []
        if number.q != 1:
            parts.append(Math(rf"\tfrac{{{number.p}}}{{{number.q}}}", str(number)))
        elif number != 1 or not pieces:
            parts.append(Math(str(number), str(number)))
        for piece, copies in groupby(sorted(pieces, key=self._place)):
            part, power = self._grouped(piece), len(list(copies))
            if len(piece) > 1 or (power > 1 and piece.total_degree() > 1):
                part = _in_brackets(part)
            if power > 1:
                part = Math(f"{part.latex}^{{{power}}}", f"{part.text}^{power}")
            parts.append(part)
        latex = parts[0].latex
        for before, part in pairwise(parts):
            has_word = before.latex.startswith(r"\mathrm") or part.latex.startswith(r"\mathrm")
            latex += (r" \cdot " if has_word else r"\, ") + part.latex
        return Math(latex, "*".join(part.text for part in parts))

    def _place(self, piece: Polynomial) -> tuple[int, list[tuple[bool, str, bool, str]]]:
        """Short factors first; then the split, shared unknowns, and each item's in turn."""
        keys = []
        for generator in generators(piece):
            stem, _, label = self.names[generator].partition("_")
            keys.append((stem != "rho", label, stem != "r", stem))
        return len(piece), sorted(keys)

    def _grouped(self, polynomial: Polynomial) -> Math:
        if len(polynomial) > _MOST_TERMS:
            raise TooLarge
        if polynomial in polynomial.context().gens():
            return self.name(generators(polynomial)[0])
        _, terms = self._shortest(polynomial)
        return added(self.product(*_factored(term)) for term in terms)

    def _shortest(self, polynomial: Polynomial) -> tuple[int, list[Polynomial]]:
        """The length and terms of its shortest form: its monomials, vA + B, or vA + (1 - v)B."""
        key = str(polynomial)
        if key in self._groupings:
            return self._groupings[key]
        ring = polynomial.context()
        monomials = [ring.from_dict({powers: number}) for powers, number in polynomial.terms()]
        ways = [sorted(monomials, key=self._place)]
        for variable in sorted(map(ring.gen, generators(polynomial)), key=self._place):
            without = polynomial % variable
            for part in (without * (1 - variable), without):
                if len(polynomial) > 2 and part and len(polynomial - part) < len(polynomial):
                    ways.append([polynomial - part, part])
        is_deep = len(polynomial) <= _MOST_TERMS_SEARCHED
        lengths = [self._length(way, is_deep=is_deep) for way in ways]
        self._groupings[key] = min(lengths), ways[lengths.index(min(lengths))]
        return self._groupings[key]

    def _length(self, terms: list[Polynomial], *, is_deep: bool) -> int:
        """In symbols. A difference counts for more, unless it is a number minus the rest."""
        has_number = any(term.is_constant() for term in terms)
        length = 0
        for term in terms:
            number, pieces = _factored(term)
            for factor, _ in groupby(pieces):
                if is_deep and len(factor) > 1:
                    length += self._shortest(factor)[0]
                else:
                    length += sum(len(powers) - powers.count(0) for powers in factor.monoms())
            length += number < 0 and not has_number
            length += len(pieces) == 1 and len(term) > 1  # a bracket for nothing
        return length


def _factored(polynomial: Polynomial) -> tuple[Any, list[Polynomial]]:
    """A number and the factors, each turned so that it is positive where chances are small."""
    number, found = factors(polynomial)
    pieces = []
    for factor, power in found:
        _, lowest = min(factor.terms(), key=lambda term: sum(term[0]))
        if lowest < 0:
            factor, number = -factor, number * (-1) ** power
        pieces += [factor] * int(power)
    return number, pieces


def _constant(polynomial: Polynomial) -> Any:
    return polynomial[(0,) * polynomial.context().nvars()]


def _in_brackets(formula: Math) -> Math:
    return Math(f"({formula.latex})", f"({formula.text})")

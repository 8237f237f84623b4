"""Forgetting a diagram's inner variables, where a goal needs only each item's pop and votes.

`observed(pop) >= observed(avg)` holds in any diagram for the same short reason, which is lost
once pop and votes are multiplied out.
"""

import itertools
from math import prod
from operator import mul
from random import Random

from flint import fmpq_mat

from crowdpop.language.names import SCORES
from crowdpop.prover.kernel.certificates import Identity, Product
from crowdpop.prover.kernel.polynomials import Polynomial, product
from crowdpop.prover.kernel.questions import Source, Unknown
from crowdpop.prover.search.algebra import generators, substituted
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.simplify import with_unknown

_MOST_ITEMS = 3


def in_scores(work: Derivation) -> Derivation | None:
    """For a fresh derivation: a weaker one, of the facts that can be said in pop and votes."""
    if len(work.question.items) > _MOST_ITEMS:
        return None
    definitions: dict[int, int] = {}  # for each new generator, the fact that defines it
    pieces = []  # for each item, what a fact may be linear in: as it will be said, and as it is
    for label, item in work.question.items.items():
        relevance = item.mass((("rel", True),)).numerator
        own = [(work.one, work.one), (relevance, relevance)]
        for name in ("pop", "votes"):
            mass, generator = item.mass(SCORES[name].event).numerator, len(work.unknowns)
            found = with_unknown(work, Unknown(SCORES[name], label), mass)
            if found is None:
                return None
            work, definitions[generator] = found
            own.append((work.variable(generator), mass))
        pieces.append(own)
        (_, pop), (_, votes) = own[2:]
        disliked = votes - pop
        for evident in (disliked, relevance - pop, 1 - relevance - disliked):
            number = work.positive(evident)
            if number is not None:
                work.live[number] = Source("range")
    for number in definitions.values():
        del work.live[number]
    try:
        rewriter = _Rewriter(work, pieces, definitions)
    except ZeroDivisionError:  # the scores depend on each other
        return None
    # The goal comes first, since without it the other facts are of no use.
    for number in sorted(work.live, key=lambda number: work.live[number].kind != "goal"):
        if not rewriter.rewrite(number) and work.live.pop(number).kind == "goal":
            return None
    return work


class _Rewriter:
    """Writes a polynomial as a sum of products of one piece of each item.

    The coefficients solve a linear system, with one equation for each of some random points.
    """

    def __init__(
        self,
        work: Derivation,
        pieces: list[list[tuple[Polynomial, Polynomial]]],
        definitions: dict[int, int],
    ) -> None:
        self.work = work
        self.definitions = definitions
        self.named, expanded = [], []
        replaced, kept = set(), set()
        for choice in itertools.product(*pieces):
            news, olds = zip(*choice, strict=True)
            self.named.append(product(work.one, news))
            expanded.append(olds)
            for new, old in choice:
                kept.update(generators(new))
                replaced.update(generators(old))
        self.inner = replaced - kept
        random = Random(0)
        self.points, rows = [], []
        for _ in expanded:
            point = {number: random.randint(2, 99) for number in sorted(replaced)}
            row = []
            for olds in expanded:
                row.append(prod(old.subs(point).leading_coefficient() for old in olds))
            rows.append(row)
            self.points.append(point)
        self.inverse = fmpq_mat(rows).inv().tolist()

    def rewrite(self, number: int) -> bool:
        """Restate a live fact without the inner generators, if it can be said so."""
        options = self.work.facts[number].options
        if all(self.inner.isdisjoint(generators(option.polynomial)) for option in options):
            return True
        if self.work.is_bound(number):
            return False
        identities = []
        for option in options:
            identity = self._identity(number, option.polynomial)
            if identity is None:
                return False
            identities.append(identity)
        self.work.restate(number, identities)
        return True

    def _identity(self, number: int, polynomial: Polynomial) -> Identity | None:
        work = self.work
        work.clock.check()
        values = [polynomial.subs(point) for point in self.points]
        result = work.zero
        for named, row in zip(self.named, self.inverse, strict=True):
            result += named * sum(map(mul, row, values))
        products, rest = [work.cite(number)], result
        for generator, fact in self.definitions.items():
            equation = work.sign(fact).polynomial
            mass = work.variable(generator) - equation
            expanded, _ = substituted(rest, generator, mass, work.one)
            if expanded != rest:
                products.append(Product((rest - expanded) / equation, (fact,)))
            rest = expanded
        if rest != polynomial:
            return None
        return Identity(result, (), tuple(products))

"""A proof under construction: the facts so far, and the signs that plainly follow from them."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq
from flint.utils.flint_exceptions import DomainError

from crowdpop.model.network import Parameter
from crowdpop.prover.kernel.certificates import (
    Cases,
    Deduce,
    Identity,
    Product,
    Proof,
    Solver,
    Step,
    consequence,
)
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial, Ratio, product
from crowdpop.prover.kernel.questions import Fact, Question, Sign, Source
from crowdpop.prover.search.algebra import (
    bernstein_coefficients,
    coefficients,
    factors,
    generators,
    key_of,
)
from crowdpop.prover.search.clock import Clock

Quotient: TypeAlias = tuple[Polynomial, Polynomial]  # numerator and denominator

_MOST_PRODUCTS = 5000
_LONGEST_QUICKLY_FACTORED = 2000


class Solution(NamedTuple):
    """generator = numerator / denominator, by an equation. The denominator is Π `positive`."""

    generator: int
    numerator: Polynomial
    denominator: Polynomial
    equation: int
    positive: tuple[int, ...]


class Signed(NamedTuple):
    """A polynomial, as number × Π the positive facts × rest."""

    number: Any
    positive: tuple[int, ...]
    rest: Polynomial


class Derivation:
    """The steps taken so far on a question. Facts and unknowns are known by their numbers.

    An unknown's number is that of its generator in the ring. The `live` facts say all that the
    question does, and are what is left to refute.
    """

    def __init__(self, question: Question, clock: Clock) -> None:
        self.question = question
        self.clock = clock
        self.zero, self.one = question.ring.constant(0), question.ring.constant(1)
        self.unknowns = list(question.unknowns)
        self.facts = list(question.facts)
        self.steps: list[Step] = []
        self.live: dict[int, Source] = {n: fact.source for n, fact in enumerate(self.facts)}
        self.solutions: list[Solution] = []
        self.contradiction: int | None = None
        self.lower: dict[int, int] = {}  # for a generator, the fact that it is above 0
        self.upper: dict[int, int] = {}  # and that it is below 1
        self.arguments: dict[int, list[Quotient]] = {}  # of each root and function, as they now are
        self._known: dict[str, int] = {}  # polynomials that are not negative, with their facts
        self._not_evident: set[str] = set()
        self._depths = _depths(question)
        for number, fact in enumerate(self.facts):
            if fact.source.kind == "range":
                self.remember(number)
        for generator, unknown in enumerate(self.unknowns):
            if isinstance(unknown.meaning, Application):
                self.arguments[generator] = list(map(self._quotient, unknown.meaning.arguments))

    def _quotient(self, ratio: Ratio) -> Quotient:
        return ratio.numerator, product(self.one, ratio.denominators)

    def copy(self) -> "Derivation":
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(twin, name, value.copy())
        return twin

    def take(self, step: Step) -> int:
        """Add a step, and return the number of its fact."""
        self.clock.check()
        self.facts.append(consequence(self.facts, step))
        self.steps.append(step)
        if not self.facts[-1].options:
            self.contradiction = len(self.facts) - 1
        return len(self.facts) - 1

    def deduce(self, result: Polynomial, products: Sequence[Product]) -> int:
        """Add the step that the result is the sum of the products."""
        return self.take(Deduce((Identity(result, (), tuple(products)),)))

    def restate(self, number: int, identities: Sequence[Identity]) -> int:
        """Replace a live fact by what follows from it, with one identity for each option."""
        cases = None if self.is_single(number) else number
        new = self.take(Deduce(tuple(identities), cases))
        self.live[new] = self.live.pop(number)
        return new

    def cite(self, number: int) -> Product:
        """One fact by itself, as a term of an identity."""
        return Product(self.one, (number,))

    def proof(self) -> Proof:
        """The steps so far, ending with the contradiction or else with the solver."""
        if self.contradiction is None:
            return Proof(tuple(self.steps), Solver(tuple(self.live)))
        return Proof(tuple(self.steps), Cases(self.contradiction, ()))

    def case(self, number: int, option: Sign) -> "Derivation":
        """A copy that assumes one option of a fact. Its steps are those of that branch alone."""
        branch = self.copy()
        branch.steps = []
        branch.facts.append(Fact((option,), self.facts[number].source))
        branch.live[len(self.facts)] = branch.live.pop(number, Source("step"))
        return branch

    def variable(self, generator: int) -> Polynomial:
        return self.question.ring.gen(generator)

    def is_single(self, number: int) -> bool:
        """Has the fact just one option?"""
        return len(self.facts[number].options) == 1

    def sign(self, number: int) -> Sign:
        """What a fact with one option says."""
        return self.facts[number].options[0]

    def length(self, number: int) -> int:
        """How many terms a fact has."""
        terms = 0
        for option in self.facts[number].options:
            terms += len(option.polynomial)
        return terms

    @property
    def size(self) -> int:
        """How many terms the live facts have."""
        return sum(map(self.length, self.live))

    def live_facts(self) -> list[Fact]:
        return [self.facts[number] for number in self.live]

    def equations(self) -> list[int]:
        """The live equations, shortest first."""
        found = []
        for number in self.live:
            if self.is_single(number) and self.sign(number).relation == "=":
                found.append(number)
        return sorted(found, key=self.length)

    def unsolved(self) -> list[int]:
        """The generators that no equation has been solved for."""
        solved = {solution.generator for solution in self.solutions}
        return sorted(set(range(len(self.unknowns))) - solved)

    def twins(self) -> list[tuple[int, int]]:
        """The pairs of unsolved generators that mean the same, for two items."""
        meanings = [getattr(each.meaning, "node", each.meaning) for each in self.unknowns]
        pairs = []
        for first, second in combinations(self.unsolved(), 2):
            if meanings[first] == meanings[second]:
                pairs.append((first, second))
        return pairs

    def is_bound(self, number: int) -> bool:
        return number in self.lower.values() or number in self.upper.values()

    def is_remembered(self, number: int) -> bool:
        if not self.is_single(number):
            return False
        return self._known.get(key_of(self.sign(number).polynomial)) == number

    def remember(self, number: int) -> None:
        """Keep an inequality for looking up, and as a generator's bound if it is one."""
        polynomial, relation, _ = self.sign(number)
        key = key_of(polynomial)
        if relation == "=" or (key in self._known and relation == ">="):
            return
        self._known[key] = number
        if len(polynomial) <= 2 and polynomial.total_degree() == 1:
            generator = generators(polynomial)[0]
            variable = self.variable(generator)
            for bounds, bound in [(self.lower, variable), (self.upper, 1 - variable)]:
                if polynomial == bound:
                    bounds[generator] = number
                    self._not_evident.clear()

    def not_negative(self, polynomial: Polynomial) -> int | None:
        """A fact that the polynomial is at least 0, if that is known or evident from the bounds."""
        key = key_of(polynomial)
        if key not in self._known and key not in self._not_evident:
            products: list[Product] = []
            if self._may_be_positive(polynomial) and self._expand(polynomial, (), products):
                self._known[key] = self.deduce(polynomial, products)
            else:
                self._not_evident.add(key)
        return self._known.get(key)

    def positive(self, polynomial: Polynomial) -> int | None:
        """The same for a fact that it is above 0."""
        number = self.not_negative(polynomial)
        if number is None or self.sign(number).relation != ">":
            return None
        return number

    def known(self, polynomial: Polynomial, *, is_strict: bool) -> int | None:
        if is_strict:
            return self.positive(polynomial)
        return self.not_negative(polynomial)

    def signed(self, polynomial: Polynomial) -> Signed:
        """Take out the factors whose sign is known."""
        if len(polynomial) > _LONGEST_QUICKLY_FACTORED:
            for factor in self._likely_factors():
                if not 1 < len(factor) < len(polynomial):
                    continue
                with suppress(DomainError):  # it does not divide
                    cofactor = polynomial / factor
                    fact = self.positive(factor)
                    if fact is not None:
                        number, others, rest = self.signed(cofactor)
                        return Signed(number, (fact, *others), rest)
        number, found = factors(polynomial)
        positive: list[int] = []
        rest = self.one
        for factor, power in found:
            for side in (1, -1):
                fact = self.positive(side * factor)
                if fact is not None:
                    positive += [fact] * power
                    number = number * side**power
                    break
            else:
                rest = rest * factor**power
        return Signed(number, tuple(positive), rest)

    def _likely_factors(self) -> Iterator[Polynomial]:
        """The denominators that were cleared, for an item that nobody likes or everybody does."""
        relevance = []
        for generator, (meaning, _) in enumerate(self.unknowns):
            if isinstance(meaning, Parameter) and meaning.variable.name == "rel":
                relevance.append(generator)
        for fact in self.question.facts:
            if fact.options and fact.options[0].denominators:
                for end in (0, 1):
                    yield fact.options[0].denominators[0].subs(dict.fromkeys(relevance, end))

    def _may_be_positive(self, polynomial: Polynomial) -> bool:
        """Two points within all the bounds quickly rule out most of those that are not."""
        return all(polynomial(*point) > 0 for point in _probes(self.question.ring.nvars()))

    def _expand(self, polynomial: Polynomial, cited: tuple[int, ...], found: list[Product]) -> bool:
        """Write the polynomial as a positive sum of products of x and 1 - x, a generator at a time.

        In the network's order, a probability comes apart into the outcomes that it adds up.
        """
        if polynomial.is_constant():
            if polynomial.leading_coefficient() > 0:
                found.append(Product(polynomial, cited))
            return bool(polynomial.leading_coefficient() >= 0) and len(found) < _MOST_PRODUCTS
        self.clock.check()
        generator = min(generators(polynomial), key=self._depths.__getitem__)
        if generator not in self.lower:
            return False
        pieces = coefficients(polynomial, generator)
        if generator in self.upper:
            pieces = bernstein_coefficients(pieces)
        for degree, piece in enumerate(pieces):
            bounds = (self.lower[generator],) * degree
            if generator in self.upper:
                bounds += (self.upper[generator],) * (len(pieces) - 1 - degree)
            if not self._expand(piece, cited + bounds, found):
                return False
        return True


def _depths(question: Question) -> list[int]:
    """How late each generator comes in the network. Those that are no parameter come last."""
    network = next(iter(question.items.values())).network
    count = question.ring.nvars()
    depths = list(range(count, 2 * count))
    for generator, (meaning, _) in enumerate(question.unknowns):
        if isinstance(meaning, Parameter):
            depths[generator] = network.depths[meaning.variable.name]
    return depths


@cache
def _probes(count: int) -> tuple[list[fmpq], list[fmpq]]:
    """Two points between 0 and 1 that put any two coordinates in opposite orders."""
    rising = [fmpq(place + 1, count + 1) for place in range(count)]
    return rising, rising[::-1]

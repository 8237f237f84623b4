"""A proof under construction: the facts so far, and the signs that plainly follow from them."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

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
from crowdpop.prover.kernel.polynomials import Polynomial, product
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
_LONGEST_WORTH_FACTORING = 50  # if the whole is evidently positive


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
    """The `live` facts say all that the question does, and are what is left to refute."""

    def __init__(self, question: Question, clock: Clock) -> None:
        self.question = question
        self.clock = clock
        self.one = question.ring.constant(1)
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
        self._weakly_evident: set[str] = set()
        for number, fact in enumerate(self.facts):
            if fact.source.kind == "range":
                self.remember(number)
        for generator, unknown in enumerate(self.unknowns):
            if isinstance(unknown.meaning, Application):
                self.arguments[generator] = [
                    (ratio.numerator, product(self.one, ratio.denominators))
                    for ratio in unknown.meaning.arguments
                ]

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

    def only(self, number: int) -> Sign | None:
        """A fact's sign, unless it has several options."""
        options = self.facts[number].options
        return options[0] if len(options) == 1 else None

    def length(self, number: int) -> int:
        """How many terms a fact has."""
        return sum(len(option.polynomial) for option in self.facts[number].options)

    def equations(self) -> list[int]:
        """The live equations, shortest first."""
        found = []
        for number in self.live:
            sign = self.only(number)
            if sign is not None and sign.relation == "=":
                found.append(number)
        return sorted(found, key=self.length)

    def twins(self) -> list[tuple[int, int]]:
        """The pairs of unsolved generators that mean the same, for two items."""
        solved = {solution.generator for solution in self.solutions}
        meanings = [getattr(each.meaning, "node", each.meaning) for each in self.unknowns]
        pairs = combinations(sorted(set(range(len(meanings))) - solved), 2)
        return [(first, second) for first, second in pairs if meanings[first] == meanings[second]]

    def is_bound(self, number: int) -> bool:
        return number in self.lower.values() or number in self.upper.values()

    def is_remembered(self, number: int) -> bool:
        sign = self.only(number)
        return sign is not None and self._known.get(key_of(sign.polynomial)) == number

    def remember(self, number: int) -> None:
        """Keep an inequality for looking up, and as a generator's bound if it is one."""
        polynomial, relation, _ = self.facts[number].options[0]
        key = key_of(polynomial)
        if relation == "=" or (key in self._known and relation == ">="):
            return
        self._known[key] = number
        self._weakly_evident.discard(key)
        used = generators(polynomial) if len(polynomial) <= 2 else []
        if len(used) == 1:
            variable = self.question.ring.gen(used[0])
            for bounds, bound in [(self.lower, variable), (self.upper, 1 - variable)]:
                if polynomial == bound:
                    bounds[used[0]] = number
                    self._not_evident.clear()
                    while self._weakly_evident:  # with a strict bound, they may be strict too
                        self._known.pop(self._weakly_evident.pop(), None)

    def not_negative(self, polynomial: Polynomial) -> int | None:
        """A fact that the polynomial is at least 0, if that is known or evident from the bounds."""
        key = key_of(polynomial)
        if key not in self._known and key not in self._not_evident:
            products: list[Product] = []
            if self._expand(polynomial, (), products) and products:
                identity = Identity(polynomial, (), tuple(products))
                self._known[key] = self.take(Deduce((identity,)))
                if self.facts[-1].options[0].relation != ">":
                    self._weakly_evident.add(key)
            else:
                self._not_evident.add(key)
        return self._known.get(key)

    def positive(self, polynomial: Polynomial) -> int | None:
        number = self.not_negative(polynomial)
        is_strict = number is not None and self.facts[number].options[0].relation == ">"
        return number if is_strict else None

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
        if len(polynomial) > _LONGEST_WORTH_FACTORING:
            for side in (1, -1):
                fact = self.positive(side * polynomial)
                if fact is not None:
                    return Signed(side, (fact,), self.one)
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
        relevance = [n for n, each in enumerate(self.unknowns) if _is_relevance(each.meaning)]
        for fact in self.question.facts:
            if fact.options and fact.options[0].denominators:
                for end in (0, 1):
                    yield fact.options[0].denominators[0].subs(dict.fromkeys(relevance, end))

    def _expand(self, polynomial: Polynomial, cited: tuple[int, ...], found: list[Product]) -> bool:
        """Write the polynomial as a positive sum of products of x and 1 - x, a generator at a time.

        In the network's order, a probability comes apart into the outcomes that it adds up.
        """
        if polynomial.is_constant():
            if polynomial.leading_coefficient() > 0:
                found.append(Product(polynomial, cited))
            return bool(polynomial.leading_coefficient() >= 0) and len(found) < _MOST_PRODUCTS
        self.clock.check()
        generator = min(generators(polynomial), key=self._depth)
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

    def _depth(self, generator: int) -> int:
        meaning = self.unknowns[generator].meaning
        if not isinstance(meaning, Parameter):
            return len(self.unknowns) + generator
        return next(iter(self.question.items.values())).network.depths[meaning.variable.name]


def _is_relevance(meaning: object) -> bool:
    return isinstance(meaning, Parameter) and meaning.variable.name == "rel"

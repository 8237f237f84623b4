"""The points that meet a simplified question's facts, in floats and in exact numbers."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdpop.language.tree import Constant, Quantity
from crowdpop.model import numbers
from crowdpop.model.arrays import FUNCTIONS
from crowdpop.model.meaning import Condition, Value
from crowdpop.model.network import RHO, Parameter
from crowdpop.model.world import Item, World
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial, TooLarge
from crowdpop.prover.kernel.questions import Sign
from crowdpop.prover.search.algebra import by_odds, coefficients, evaluate, generators
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.simplify import arguments_of

Point: TypeAlias = dict[int, Value]  # an exact value for each generator that is not solved
Draws: TypeAlias = NDArray[np.float64]  # a row for each generator, a column for each draw

ROUNDING = 1e-12
_TERMS_AT_ONCE = 32  # with more, BLAS starts threads that cost more than they save


class Space:
    """The generators that are not solved, by how each gets its value.

    The `free` ones are chosen, the `computed` ones are roots and functions of others, and each
    `fitted` one is moved until an equation holds. `facts` are those that a point can still break.
    """

    def __init__(self, work: Derivation) -> None:
        self.work = work
        self.computed = self._computed()
        self.facts = [number for number in work.live if not self._is_definition(number)]
        self.facts.sort(key=lambda number: work.live[number].kind == "goal")
        self.free = sorted(set(work.unsolved()) - set(self.computed))
        self.fitted: dict[int, Polynomial] = {}
        self._choose_fitted()
        self._tables: dict[int, tuple[Polynomial, list[int], Draws, Draws]] = {}

    def _computed(self) -> dict[int, Application]:
        """Each comes after those that it depends on."""
        applications, depths = {}, {}
        for number in self.work.arguments:
            application = self.work.unknowns[number].meaning
            assert isinstance(application, Application)
            inputs = arguments_of(self.work, [number], with_roots=True)
            # A root is free if its equation has been solved for something else.
            if not application.is_root or number not in inputs:
                applications[number], depths[number] = application, len(inputs)
        return {number: applications[number] for number in sorted(depths, key=depths.__getitem__)}

    def _choose_fitted(self) -> None:
        """For each equation, a generator that no earlier one has: an item's own, of low degree."""
        work = self.work
        taken: set[int] = set()
        for equation in work.equations():
            polynomial = work.sign(equation).polynomial
            used, degrees = set(generators(polynomial)), polynomial.degrees()
            choices = used.intersection(self.free) - taken
            if equation in self.facts and choices:
                chosen = min(choices, key=lambda n: (work.unknowns[n].item is None, degrees[n], -n))
                self.fitted[chosen] = polynomial
                self.free.remove(chosen)
                taken |= used

    def _is_definition(self, number: int) -> bool:
        """Facts that hold by themselves once the functions are computed."""
        source = self.work.live[number]
        if source.kind == "function":
            return True
        if self.work.is_bound(number):  # the draws keep to it, unless its generator is computed
            (generator,) = generators(self.work.sign(number).polynomial)
            return generator not in self.computed or source.kind == "root"
        if source.kind != "root" or not self.work.is_single(number):
            return False
        return not set(self.computed).isdisjoint(generators(self.work.sign(number).polynomial))

    @property
    def has_functions(self) -> bool:
        """Is any generator a logarithm, an exponential or a power, which is not algebraic?"""
        return not all(application.is_root for application in self.computed.values())

    def is_chance(self, generator: int) -> bool:
        return generator in self.work.upper

    def is_rho(self, generator: int) -> bool:
        return self.work.unknowns[generator].meaning == RHO

    def blank(self, count: int) -> Draws:
        return np.ones((self.work.question.ring.nvars(), count))

    def margins(self, draws: Draws, *, in_odds: bool = False) -> Draws:
        """Fill in the other generators. For each fact: above 0 where it holds with room to spare.

        A margin is a share of the sizes of the terms. In odds these do not cancel near a chance
        of 1, so that margins there can be compared with those elsewhere. A last row is above 0
        where every function has a value.
        """
        with np.errstate(all="ignore"):
            for generator, equation in self.fitted.items():
                self._fit(draws, generator, equation)
            self._compute(draws)
            rows = np.ones((len(self.facts) + 1, draws.shape[1]))
            odds = draws.copy()
            odds[self._chances] /= 1 - odds[self._chances]
            for row, number in zip(rows, self.facts, strict=False):
                self.work.clock.check()
                options, values = self.work.facts[number].options, draws
                if in_odds and number in self._in_odds:
                    options, values = self._in_odds[number], odds
                row[:] = self.margin(options, values)
        rows[-1, ~np.isfinite(draws).all(axis=0)] = -1
        return np.nan_to_num(rows, nan=-1)

    @cached_property
    def _chances(self) -> list[int]:
        return list(filter(self.is_chance, self.free))

    @cached_property
    def _in_odds(self) -> dict[int, tuple[Sign, ...]]:
        """The facts that stay short when each free chance is written by its odds."""
        written = {}
        for number in self.facts:
            with suppress(TooLarge):
                options = []
                for polynomial, relation, _ in self.work.facts[number].options:
                    options.append(Sign(by_odds(polynomial, self._chances), relation))
                written[number] = tuple(options)
        return written

    def margin(self, options: Iterable[Sign], draws: Draws) -> Draws:
        """For each draw, the margin of the option that holds best."""
        best = np.full(draws.shape[1], -np.inf)
        for polynomial, relation, _ in options:
            value, size = self.floats(polynomial, draws)
            share = value / size
            if relation == "=":
                margin = np.where(abs(share) <= 1e3 * ROUNDING, 1, -abs(share))
            elif relation == ">=":
                margin = share + ROUNDING
            else:
                margin = share - ROUNDING
            best = np.maximum(best, margin)
        return best

    def floats(self, polynomial: Polynomial, draws: Draws) -> tuple[Draws, Draws]:
        """The polynomial's values, and the sum of its terms' sizes, which bounds the rounding."""
        key = id(polynomial)  # the table holds the polynomial, so no other can take its id
        if key not in self._tables:
            used = generators(polynomial)
            shape = len(polynomial), polynomial.context().nvars()
            powers = np.fromiter(chain.from_iterable(polynomial.monoms()), np.int64).reshape(shape)
            weights = np.fromiter(map(float, polynomial.coeffs()), float)
            self._tables[key] = polynomial, used, powers[:, used].astype(float), weights
        _, used, powers, weights = self._tables[key]
        draws = draws[used]
        logarithms = np.log(np.maximum(abs(draws), 1e-300))
        value, size = np.zeros(draws.shape[1]), np.full(draws.shape[1], 1e-300)
        for start in range(0, len(weights), _TERMS_AT_ONCE):
            rows = slice(start, start + _TERMS_AT_ONCE)
            monomials = np.exp(powers[rows] @ logarithms)
            size += abs(weights[rows]) @ monomials
            if self.computed:  # only a logarithm can be negative
                monomials *= 1 - 2 * (powers[rows] @ (draws < 0) % 2)
            value += weights[rows] @ monomials
        return value, size

    def _fit(self, draws: Draws, generator: int, equation: Polynomial) -> None:
        """Bisect between two neighbouring trial values at which the equation's sign differs."""

        def is_above(log_odds: Value) -> NDArray[np.bool_]:
            self.work.clock.check()
            odds = np.exp(log_odds)
            draws[generator] = odds / (1 + odds) if self.is_chance(generator) else odds
            self._compute(draws)
            return self.floats(equation, draws)[0] > 0

        trials = np.array([-14, -7, -4, -2, -1, 0.01, 1, 2, 4, 7, 14])
        signs = np.array([is_above(trial) for trial in trials])
        cell = np.argmax(signs[1:] != signs[:-1], axis=0)
        low, high = trials[cell], trials[cell + 1]
        starts_above = signs[cell, np.arange(len(cell))]
        for _ in range(36):
            middle = (low + high) / 2
            is_before = is_above(middle) == starts_above
            low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)

    def _compute(self, draws: Draws) -> None:
        for number, application in self.computed.items():
            arguments = []
            for numerator, denominator in self.work.arguments[number]:
                arguments.append(self._quotient(numerator, denominator, draws))
            if application.is_root:
                draws[number] = np.power(arguments[0], 1 / application.order)
            else:
                draws[number] = FUNCTIONS[application.name](*arguments)

    def _quotient(self, numerator: Polynomial, denominator: Polynomial, draws: Draws) -> Draws:
        return self.floats(numerator, draws)[0] / self.floats(denominator, draws)[0]

    def completed(self, draws: Draws) -> Draws:
        """Draws that have passed through `margins`, with the solved generators too."""
        with np.errstate(all="ignore"):
            for generator, numerator, denominator, _, _ in reversed(self.work.solutions):
                draws[generator] = self._quotient(numerator, denominator, draws)
        return draws

    def accepted(self, chosen: Point) -> Point | None:
        """The point with these values of the free generators, if it meets the facts."""
        point = {generator: chosen[generator] for generator in self.free}
        draws = self.blank(1)
        if self.computed or self.fitted:  # floats are quicker to rule it out, and find the roots
            draws[self.free, 0] = list(map(float, point.values()))
            if self.margins(draws).min() <= 0:
                return None
        for generator, equation in self.fitted.items():
            point[generator] = _root_near(equation, generator, point, draws[generator, 0])
            if point[generator] is None:
                return None
        if not self.is_met(point):
            return None
        return point

    def is_met(self, point: Point) -> bool:
        """Does the point meet every live fact, in exact arithmetic?"""
        value_of = self._exact_values(point)

        def holds(sign: Sign) -> bool:
            return numbers.holds(Condition(value_of(sign.polynomial), sign.relation, 0))

        with suppress(ArithmeticError):
            for number, source in self.work.live.items():
                if source.kind in ("function", "root") and number not in self.facts:
                    continue
                options = self.work.facts[number].options
                if not any(map(holds, options)):
                    return False
            return True
        return False

    def world(self, point: Point, labels: Iterable[str] | None = None) -> World:
        """The items of a point, by default all. It may raise an ArithmeticError."""
        items = self.work.question.items
        value_of = self._exact_values(point)
        first = next(iter(items.values()))
        own: list[Parameter | Quantity] = list(first.network.parameters)
        constants = {}
        for name, _ in self.work.unknowns:
            if isinstance(name, Constant):
                constants[name.name] = value_of(first.peek(name))
            if isinstance(name, Quantity) and name not in own:
                own.append(name)
        built = []
        for label in labels or items:
            values = {name.name: value_of(items[label].peek(name)) for name in own}
            built.append(Item.of(first.network, values))
        return World(values.get("rho"), tuple(built), constants, first.network)

    def _exact_values(self, point: Point) -> Callable[[Polynomial], Value]:
        """A function that evaluates polynomials, and works out the other generators as needed."""
        values = dict(point)
        for number in self.computed:
            values.pop(number, None)
        solutions = {solution.generator: solution for solution in self.work.solutions}

        def value_of(polynomial: Polynomial) -> Value:
            for number in generators(polynomial):
                if number not in values:
                    values[number] = derived(number)
            return numbers.tidy(evaluate(polynomial, values))

        def derived(number: int) -> Value:
            if number in solutions:
                solution = solutions[number]
                return value_of(solution.numerator) / value_of(solution.denominator)
            application = self.computed[number]
            arguments = []
            for numerator, denominator in self.work.arguments[number]:
                arguments.append(value_of(numerator) / value_of(denominator))
            if application.is_root:
                return numbers.power(arguments[0], Fraction(1, application.order))
            return numbers.applied(application.name, arguments)

        return value_of


def _root_near(equation: Polynomial, generator: int, point: Point, near: float) -> Value:
    """The exact root next to a float, or None unless all the other values are fractions."""
    others = {}
    for number in set(generators(equation)) - {generator}:
        if not isinstance(point.get(number), Fraction):
            return None
        others[number] = numbers.exact(point[number])
    alone = equation.subs(others)
    by_degree = [each.leading_coefficient() for each in coefficients(alone, generator)]
    if by_degree:
        with suppress(ArithmeticError):
            return numbers.zero_near(by_degree, Fraction(near))
    return None

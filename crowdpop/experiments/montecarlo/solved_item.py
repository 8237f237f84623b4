"""One item under some statements: what is left to draw, and what the draws must meet."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.montecarlo.paper_prior import USUAL_SHARE
from crowdpop.experiments.montecarlo.tracing import Drawn
from crowdpop.language.tree import (
    Average,
    Constant,
    Function,
    Node,
    Number,
    Power,
    Probability,
    Quantity,
    Ranker,
    Rho,
    parts,
    rewritten,
)
from crowdpop.model.arrays import FUNCTIONS, FloatValuation
from crowdpop.model.meaning import COMPARE, Named, Value
from crowdpop.model.network import RHO, Parameter
from crowdpop.prover.assumptions import Assumption, assume
from crowdpop.prover.decisions import require_defined
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial, TooLarge
from crowdpop.prover.kernel.questions import Sign, Unknown
from crowdpop.prover.naming import parameter_of
from crowdpop.prover.search.algebra import coefficients, generators
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.derivation import Quotient
from crowdpop.prover.search.refutation import Catalogues
from crowdpop.prover.search.space import Space


class SolvedItem:
    """The prover's solved form, as arithmetic on the values in `drawn`.

    Each of `equations` must be 0, and each of `conditions` true.
    """

    @np.errstate(all="ignore")
    def __init__(self, assumption: Assumption) -> None:
        self.assumption = assumption
        statements = rewritten(assumption.setting.statements, _root_as_function)
        catalogues = Catalogues(
            replace(assumption.setting, statements=statements), assumption.search
        )
        space = catalogues.space(1, assumption.others)
        self._network, self._work = assumption.network, space.work
        self._solutions = {solution.generator: solution for solution in space.work.solutions}
        self._values: dict[int, Value] = {}

        facts = [space.work.facts[number].options for number in _unmet_facts(space)]
        in_use = _generators_in_use(space, facts)
        self.states_split = True
        for number in sorted(space.free + list(space.fitted)):
            if space.is_rho(number) and number not in in_use and not parts(statements, Rho):
                self._values[number], self.states_split = USUAL_SHARE, False
            else:
                self._values[number] = self._drawn(space.work.unknowns[number])
        self.drawn = [value for value in self._values.values() if isinstance(value, Drawn)]

        self.equations: list[Value] = []
        self.conditions: list[Value] = []
        for options in facts:
            if options[0].relation == "=":
                self.equations.append(self._value(options[0].polynomial))
                continue
            holds = [COMPARE[sign.relation](self._value(sign.polynomial), 0) for sign in options]
            self.conditions.append(reduce(np.logical_or, holds))
        self.floats = FloatValuation(self._network, self._named)

    @property
    def solved(self) -> tuple[str, ...]:
        """The names of the values that follow from those drawn. The prover's own are left out."""
        names, drawn = [], {each.name for each in self.drawn}
        for number in sorted(self._solutions):
            meaning = self._work.unknowns[number].meaning
            if isinstance(meaning, Parameter | Constant | Quantity) and _name(meaning) not in drawn:
                names.append(_name(meaning))
        return tuple(names)

    def _named(self, name: Named) -> Value:
        if isinstance(name, Average):  # allowed only where every item has that value
            return self.floats.value(name.own)
        return self._value(self._work.question.items["x"].peek(name))

    def _drawn(self, unknown: Unknown) -> Drawn:
        """A rating with no gate before it is discovery times decision, as in Figure 3."""
        is_chance = not isinstance(unknown.meaning, Constant | Quantity)
        parameter = parameter_of(unknown.meaning, self._network) or unknown.meaning
        is_rating = isinstance(parameter, Parameter) and parameter.variable.name == "rated"
        uniforms = 2 if is_rating and not self._network["rated"].gates else 1
        return Drawn(_name(parameter), unknown.item is None, is_chance, uniforms)

    def _value(self, polynomial: Polynomial) -> Value:
        """By Horner's rule, with the shared values innermost, where they cost least."""
        used = generators(polynomial)
        if not used:
            return np.float64(float(polynomial.leading_coefficient()))
        outermost = max(used, key=lambda number: self._work.unknowns[number].item is not None)
        total = 0.0
        for coefficient in reversed(coefficients(polynomial, outermost)):
            total = total * self._generator(outermost) + self._value(coefficient)
        return total

    def _generator(self, number: int) -> Value:
        if number in self._values:
            return self._values[number]
        meaning = self._work.unknowns[number].meaning
        if isinstance(meaning, Application):
            arguments = map(self._quotient, self._work.arguments[number])
            self._values[number] = FUNCTIONS[meaning.name](*arguments)
        else:
            solution = self._solutions[number]
            self._values[number] = self._quotient((solution.numerator, solution.denominator))
        return self._values[number]

    def _quotient(self, quotient: Quotient) -> Value:
        numerator, denominator = quotient
        return self._value(numerator) / self._value(denominator)


def solved_item(statements: Iterable[str], rankers: Mapping[str, str] | None = None) -> SolvedItem:
    """Reads and refuses as `check` does."""
    assumption = assume(statements, rankers=rankers)
    for ranker in parts(assumption.others, Ranker):
        if ranker.name == "random":
            raise CrowdpopError("The name 'random' is taken. Give your ranker another.")
        assert ranker.score is not None
        with assumption.search.briefly(), suppress(OutOfTime, TooLarge):
            require_defined(assumption, ranker.score)
    with assumption.search.clock.share(), suppress(OutOfTime, TooLarge):
        return SolvedItem(assumption)
    raise CrowdpopError("These statements are too large to solve in time. Simplify them.")


def _generators_in_use(space: Space, facts: Iterable[Sequence[Sign]]) -> set[int]:
    """Those that the facts, the solutions or the arguments of functions mention."""
    polynomials = [sign.polynomial for sign in chain.from_iterable(facts)]
    for solution in space.work.solutions:
        polynomials += [solution.numerator, solution.denominator]
    for arguments in space.work.arguments.values():
        for numerator, denominator in arguments:
            polynomials += [numerator, denominator]
    in_use: set[int] = set()
    for polynomial in polynomials:
        in_use.update(generators(polynomial))
    return in_use


def _unmet_facts(space: Space) -> list[int]:
    """With the bounds that a draw does not meet by itself, as on c where p(rel|i) = c."""
    work, facts = space.work, set(space.facts)
    for number, unknown in enumerate(work.unknowns):
        if isinstance(unknown.meaning, Constant | Quantity | Application):
            facts.add(work.upper.get(number, -1))
        if isinstance(unknown.meaning, Application):
            facts.add(work.lower.get(number, -1))
    return [number for number in work.live if number in facts]


def _root_as_function(node: Node) -> Node:
    """The prover would draw the root and square it, which leaves p(rel|i) far from uniform."""
    if isinstance(node, Power) and node.exponent.denominator > 1:
        return Function("power", (node.base, Number(node.exponent)), place=node.place)
    return node


def _name(meaning: object) -> str:
    if isinstance(meaning, Parameter) and meaning != RHO:
        return str(meaning.probability)
    if isinstance(meaning, Probability):
        return str(meaning)
    return str(getattr(meaning, "name", meaning))

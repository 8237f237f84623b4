"""The probabilities that the givens make certain or impossible, as `p(rated|seen) = 1` does.

Such a parameter, with its value of 0 or 1, is called a certainty. Every other one lies strictly
between 0 and 1. This module proposes the certainties, and the kernel proves that they are forced.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from crowdpop.errors import CrowdpopError
from crowdpop.language.names import SCORES
from crowdpop.language.tree import (
    ONE,
    ZERO,
    Average,
    Comparison,
    Node,
    Operation,
    Probability,
    Rho,
    Statement,
    parts,
    rewritten,
)
from crowdpop.model.meaning import item_conditions, shared_probabilities
from crowdpop.model.network import RHO, Network, Parameter
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.kernel.questions import Builder
from crowdpop.prover.search.algebra import factors, generators
from crowdpop.prover.search.clock import Clock
from crowdpop.prover.search.derivation import Derivation

Certainties: TypeAlias = dict[Parameter, int]


def certainties_of(
    network: Network, statements: Sequence[Statement], others: object, clock: Clock
) -> Certainties:
    """Raises an error if the statements can be met in two ways that matter to `others`.

    Certainties come only from an equation that sets a probability to 0 or 1, and from the
    equations that carry such a value on.
    """
    own = rewritten(tuple(statements), _as_own)
    for statement in own:
        if _certain_links(statement):
            return _Equations(network, own, others, clock).certainties()
    return {}


class _Equations:
    """The statements as polynomials of one item, to try certainties on."""

    def __init__(
        self, network: Network, statements: tuple[Statement, ...], others: object, clock: Clock
    ) -> None:
        self.statements = statements
        self.network = network
        self.others = others
        builder = Builder(Setting(network, statements), 1, others)
        self.item = builder.item("x")
        self.direct: list[Polynomial] = []  # each is 0 because a probability is 0 or 1
        self.equations: list[Polynomial] = []  # all the others that are 0
        for statement in statements:
            for link, (left, relation, right) in enumerate(item_conditions(statement, self.item)):
                if link in _certain_links(statement):
                    self.direct.append((left - right).numerator)
                elif relation == "=":
                    self.equations.append((left - right).numerator)
        self.work = Derivation(builder.question("the statements hold"), clock)
        self.parameters: dict[Parameter, int] = {}  # the number of each one's generator
        for number, unknown in enumerate(self.work.unknowns):
            if isinstance(unknown.meaning, Parameter):
                self.parameters[unknown.meaning] = number

    def certainties(self) -> Certainties:
        # Simple equations go first, since they may already settle the compound ones.
        pending = sorted(self.direct, key=lambda polynomial: len(generators(polynomial)))
        for equation in self.equations:
            if not equation.is_zero():
                pending.append(self.work.signed(equation).rest)
        certainties: Certainties = {}
        while True:
            for equation in pending:
                ways = self._ways(equation, certainties)
                if ways:
                    self._require_one_meaning(certainties, ways)
                    certainties |= ways[0]
                    break
            else:
                return certainties

    def _require_one_meaning(self, certainties: Certainties, ways: list[Certainties]) -> None:
        """Refuse a choice between ways, unless the statements and scores come out the same."""
        at_stake: set[Parameter] = set()
        for way in ways:
            at_stake.update(way)
        meaning = self._remains(certainties | ways[0], at_stake)
        for way in ways[1:]:
            if self._remains(certainties | way, at_stake) != meaning:
                raise CrowdpopError(
                    f"The statements can mean {' or '.join(map(_spelt, ways))}, and the answer "
                    "may depend on which. Add the one that you mean."
                )

    def _ways(self, polynomial: Polynomial, certainties: Certainties) -> list[Certainties]:
        """The further certainties that make it 0, latest variable first, if nothing else can."""
        rest = self._put(polynomial, certainties)
        if rest.is_constant() or not self.work.signed(rest).rest.is_constant():
            return []
        variables = {parameter.variable.name for parameter in self._used(polynomial)}
        ways = []
        for factor, _ in factors(rest)[1]:
            for way in self._vanishing(factor):
                # Only a statement about relevance or a trait alone makes all users alike in it.
                variable = next(iter(way)).variable
                is_cause = variable.name == "rel" or variable.is_trait
                if way not in ways and (not is_cause or variables == {variable.name}):
                    ways.append(way)
        ways.sort(key=self._stage, reverse=True)
        possible = [way for way in ways if self._keeps_conditions(certainties | way)]
        return possible or ways[:1]

    def _stage(self, way: Certainties) -> int:
        """How late the way's one variable comes in the network."""
        return self.network.depths[next(iter(way)).variable.name]

    def _vanishing(self, factor: Polynomial) -> Iterator[Certainties]:
        """The ways to make a factor 0 by setting all its parameters of one variable alike."""
        used = self._used(factor)
        for variable in dict.fromkeys(parameter.variable for parameter in used):
            for end in (0, 1):
                way = {parameter: end for parameter in used if parameter.variable == variable}
                if self._put(factor, way).is_zero():
                    yield way

    def _keeps_conditions(self, certainties: Certainties) -> bool:
        """Can every condition still occur? p(rated|seen) = 1 does not say that nothing is seen."""
        setting = Setting(self.network, (), tuple(certainties.items()))
        needed = parts((self.statements, SCORES["avg"]), Probability)
        return all(setting.can_occur(probability.given) for probability in needed)

    def _remains(self, certainties: Certainties, at_stake: set[Parameter]) -> list[Polynomial]:
        """All that the statements, scores and goals still say under some certainties."""
        stakes = [self.item.named(parameter).numerator for parameter in at_stake]
        others = rewritten(self.others, _as_own)
        typed = parts((self.statements, others, *SCORES.values()), Probability)
        for statement in self.statements:
            typed += [average.own for average in shared_probabilities(statement)]
        remains = [self._put(equation, certainties) for equation in self.equations]
        for probability in typed:
            joint = self.item.mass(probability.event, probability.given).numerator
            condition = self.item.mass(probability.given).numerator
            # That a parameter at stake is shared says nothing by itself.
            is_stake = any(joint == stake * condition for stake in stakes)
            is_typed = bool(probability.place.line)
            if is_typed or not is_stake:
                remains += [self._put(joint, certainties), self._put(condition, certainties)]
        return remains

    def _put(self, polynomial: Polynomial, certainties: Certainties) -> Polynomial:
        return polynomial.subs({self.parameters[each]: end for each, end in certainties.items()})

    def _used(self, polynomial: Polynomial) -> list[Parameter]:
        used = set(generators(polynomial))
        return [parameter for parameter, number in self.parameters.items() if number in used]


def _spelt(certainties: Certainties) -> str:
    """As statements that can be typed."""
    statements = []
    for parameter, end in certainties.items():
        name = "rho" if parameter == RHO else parameter.probability
        statements.append(f"{name} = {end}")
    return repr("; ".join(statements))


def _as_own(node: Node) -> Node:
    if isinstance(node, Average):
        return node.own
    return node


def _certain_links(statement: Statement) -> list[int]:
    """The places in a chain that set a probability, or one minus it, equal to 0 or 1."""
    if not isinstance(statement, Comparison):
        return []
    places = []
    for place, (left, relation, right) in enumerate(statement.links()):
        for side, other in [(left, right), (right, left)]:
            if isinstance(side, Operation) and (side.operator, side.left) == ("-", ONE):
                side = side.right
            if relation == "=" and isinstance(side, Probability | Rho) and other in (ZERO, ONE):
                places.append(place)
    return places

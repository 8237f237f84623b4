"""Which steps of a proof a reader needs to see.

A certificate has a step for each substitution and each cancelled factor. On paper those are part
of the fact that they change, so each fact here remembers the one that it is a rewriting of.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crowdpop.language.tree import Average, Probability
from crowdpop.model.network import Parameter
from crowdpop.prover.kernel.certificates import Deduce, Identity, Let, Square, Step, consequence
from crowdpop.prover.kernel.questions import Fact, Question, Sign, Unknown
from crowdpop.prover.search.algebra import coefficients, generators
from crowdpop.prover.search.derivation import Solution
from crowdpop.prover.search.pruning import cited
from crowdpop.prover.search.shorthand import NAMELESS


class Entry(NamedTuple):
    """A fact, which is its `origin` after substituting and cancelling by the facts in `uses`."""

    fact: Fact
    origin: int
    uses: frozenset[int] = frozenset()
    is_plain: bool = False  # it follows from the ranges alone, so no step cites it
    step: Step | None = None


class Outline:
    """The facts of one branch of a proof, with the equations that it solves."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.entries: list[Entry] = []
        self.unknowns = dict(enumerate(question.unknowns))
        self.solutions: dict[int, Solution] = {}  # by the number of the equation
        for number, fact in enumerate(question.facts):
            self.entries.append(Entry(fact, number, is_plain=fact.source.kind == "range"))

    def case(self, option: Sign) -> "Outline":
        """The outline of the branch in which this option is assumed."""
        branch = Outline(self.question)
        fact = Fact((option,), self.entries[0].fact.source._replace(kind="case", items=()))
        branch.entries = [*self.entries, Entry(fact, len(self.entries))]
        branch.unknowns, branch.solutions = dict(self.unknowns), dict(self.solutions)
        return branch

    def sign(self, number: int) -> Sign:
        return self.entries[number].fact.options[0]

    def origin(self, number: int) -> Entry:
        return self.entries[self.entries[number].origin]

    def grounds(self, numbers: Iterable[int]) -> set[int]:
        """The facts, with all that they rest on."""
        found: set[int] = set()
        pending = list(numbers)
        while pending:
            number = pending.pop()
            if number not in found:
                found.add(number)
                pending.append(self.entries[number].origin)
                pending += self.entries[number].uses
        return found

    def is_supposed(self, number: int) -> bool:
        """Does a fact rest on supposing that the claim fails?"""
        return any(self.entries[each].fact.source.kind == "goal" for each in self.grounds([number]))

    def sole_item(self, number: int) -> str | None:
        """The one item that a fact and its origin speak of, if there is just one."""
        labels = set()
        for sign in self.entries[number].fact.options + self.origin(number).fact.options:
            for generator in generators(sign.polynomial):
                labels.add(self.unknowns[generator].item)
        labels.discard(None)
        if len(labels) != 1:
            return None
        return labels.pop()

    def take(self, steps: Sequence[Step]) -> None:
        """Add an entry for each step, and note which equations the steps substitute."""
        substitutions: dict[int, list[Identity]] = {}
        for step in steps:
            if isinstance(step, Let):
                self.unknowns[step.generator] = self._named(step)
            self.entries.append(self._entry(step))
            if isinstance(step, Deduce) and not self._is_about_a_name(step):
                for identity in filter(self._is_substitution, step.identities):
                    substitutions.setdefault(identity.products[1].facts[0], []).append(identity)
        for equation, identities in substitutions.items():
            self._solve(equation, identities)

    def _entry(self, step: Step) -> Entry:
        """A step that splits, cancels in or substitutes into one fact is a rewriting of it."""
        fact = consequence([entry.fact for entry in self.entries], step)
        uses = frozenset(n for n in cited(step) if not self.entries[n].is_plain)
        if not isinstance(step, Deduce):
            return Entry(fact, len(self.entries), uses, isinstance(step, Square), step)
        is_plain = len(fact.options) == 1 and (not uses or self._is_range(fact.options[0]))
        subject, identity = step.cases, step.identities[0]
        is_cancelling = len(identity.products) == 1 and len(identity.products[0].facts) == 1
        if subject is None and (is_cancelling or self._is_substitution(identity)):
            subject = identity.products[0].facts[0]
        if subject is None:
            if not uses:  # a sum with a square is not plain
                is_plain &= all(map(self._is_given_or_range, cited(step)))
            return Entry(fact, len(self.entries), uses, is_plain, step)
        before = self.entries[subject]
        uses -= {subject}
        if before.origin != subject:
            uses |= before.uses
        return Entry(fact, before.origin, uses, is_plain, step)

    def _is_given_or_range(self, number: int) -> bool:
        return self.entries[number].step is None or self._is_range(self.sign(number))

    def _is_substitution(self, identity: Identity) -> bool:
        """Is it one fact plus a multiple of an equation?"""
        if identity.times or len(identity.products) != 2 or len(identity.products[1].facts) != 1:
            return False
        options = self.entries[identity.products[1].facts[0]].fact.options
        return len(options) == 1 and options[0].relation == "="

    def _is_about_a_name(self, step: Deduce) -> bool:
        """Does the step only give a new name the range of what it names?"""
        identity = step.identities[0]
        if not self._is_substitution(identity):
            return False
        definition = self.entries[identity.products[1].facts[0]].step
        return isinstance(definition, Let) and generators(identity.result) == [definition.generator]

    def _is_range(self, sign: Sign) -> bool:
        """Is this only that one probability is above 0, or below 1?"""
        for generator in generators(sign.polynomial)[:1]:
            variable = self.question.ring.gen(generator)
            if isinstance(self.unknowns[generator].meaning, Parameter | Average | Probability):
                return sign.relation != "=" and sign.polynomial in (variable, 1 - variable)
        return False

    def _solve(self, equation: int, identities: list[Identity]) -> None:
        """Record which generator the equation was solved for: one that its substitutions removed.

        The solution divides by that generator's coefficient, the slope. So it also uses the facts
        which show that the slope is not 0.
        """
        polynomial = self.sign(equation).polynomial
        left: set[int] = set()
        for identity in identities:
            left.update(generators(identity.result))
        cleared, signs = self.question.ring.constant(1), set()
        for number in set(identities[0].products[0].facts[1:]):
            cleared *= self.sign(number).polynomial
            if not self.entries[number].is_plain:
                signs.add(number)
        if equation in self.grounds(signs):  # so it has to be stated before it can be solved
            return
        for generator in sorted(generators(polynomial), key=self._reluctance):
            rest, slope, *higher = coefficients(polynomial, generator)
            if higher or generator in left:
                continue
            if (cleared ** int(slope.total_degree()) % slope).is_zero():  # so the slope is not 0
                self.solutions[equation] = Solution(generator, -rest, slope, equation, ())
                entry = self.entries[equation]
                self.entries[equation] = entry._replace(uses=entry.uses | signs)
                return

    def _reluctance(self, generator: int) -> tuple[bool, int]:
        """It reads best to solve for an item's own unknown, and for the latest of those."""
        return self.unknowns[generator].item is None, -generator

    def _named(self, step: Let) -> Unknown:
        """What a proof's new generator stands for: an item's probability, or else nothing known."""
        for label, item in self.question.items.items():
            for event, mass in item.masses.items():
                unknown = Unknown(Probability(event), label)
                if mass.numerator == step.polynomial and unknown not in self.unknowns.values():
                    return unknown
        owner = self.unknowns[generators(step.polynomial)[-1]].item
        meaning = NAMELESS
        while Unknown(meaning, owner) in self.unknowns.values():
            meaning = Probability(meaning.event + NAMELESS.event)
        return Unknown(meaning, owner)

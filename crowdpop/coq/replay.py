"""A certificate as a Coq proof.

The proof denies whatever Coq's goal is at that point. From the denial and the givens it derives
those of the question's polynomial facts that the certificate cites, and then follows its steps.
Fact n is the hypothesis `Fn`.
"""

import re
from collections.abc import Mapping, Sequence

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.text import braced, indented, stacked
from crowdpop.coq.written import NotExportable, Written
from crowdpop.language.tree import Average, Expression, Power, Probability, Statement
from crowdpop.prover.kernel.certificates import (
    Cases,
    Compare,
    Deduce,
    Identity,
    Proof,
    Square,
    Step,
    consequence,
)
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.kernel.questions import Fact, Sign, Source
from crowdpop.prover.kernel.theorems import Closed

MOST_COQ_TERMS = 5000  # Coq takes minutes to read longer polynomials
_SIGNS = {">": "Positive", ">=": "NonNegative", "=": "Zero"}


def need(item: Written, source: Source, *, is_divisor: bool) -> str:
    """The condition on a divisor, a root or a conditional probability, for it to have a value."""
    assert isinstance(source.node, Expression)
    value = item.value(source.node)  # a logarithm is refused here
    if is_divisor:
        return f"{value} <> 0"
    if isinstance(source.node, Power):
        return f"{item.value(source.node.base)} >= 0"
    assert isinstance(source.node, Probability)
    return f"{item.mass(source.node.given)} > 0"


class Replay:
    """The proof of one question. `terms` says which item in Coq each of its labels stands for.

    Unless it `may_pair` them, the givens about two items are not known to hold of these.
    """

    def __init__(
        self,
        definitions: Definitions,
        closed: Closed,
        terms: Mapping[str, str],
        *,
        may_pair: bool = True,
    ) -> None:
        self.definitions = definitions
        self.question = closed.question
        self.items = {label: definitions.item(terms[label]) for label in self.question.items}
        self.may_pair = may_pair
        self._derived: dict[int, str] = {}
        recalled = []
        for label, item in self.question.items.items():
            recalled += definitions.recall(
                label, terms[label], with_certainties=bool(item.certainties)
            )
        steps = self._proof(list(self.question.facts), closed.proof)
        self.proof = stacked(recalled, "deny Denied.", self._derived.values(), steps)

    def _cite(self, number: int) -> str:
        """A fact's name. One of the question's own is derived when it is first cited."""
        if number < len(self.question.facts) and number not in self._derived:
            claim = self._options(self.question.facts[number])
            self._derived[number] = f"assert (F{number} : {claim}) by ({self._reason(number)})."
        return f"F{number}"

    def _reason(self, number: int) -> str:
        """The tactic that derives one of the question's facts from its source."""
        options, source = self.question.facts[number]
        labels = source.items or ("x",)
        x, y = labels[0], labels[-1]
        item, factors = self.items[x], self._denominators(options)
        if source.kind == "goal" or number == len(self.question.facts) - 1:
            return f"from Denied {factors}"
        if source.kind == "range":
            return f"from_range (in_range _ Given_{x})"
        if source.kind == "defined":
            return f"from_defined ({need(item, source, is_divisor=len(options) == 2)}) {factors}"
        if source.kind == "root" and isinstance(source.node, Power):
            return f"from (root_of ({item.value(source.node.base)}) ltac:(has_value)) {factors}"
        if source.kind == "ranker":
            if item.term == self.items[y].term:
                return "by_outcomes"
            return f"from (Top_{x} {y} Target_{y}) {factors}"
        assert isinstance(source.node, Statement | Average)
        field = self.definitions.field(source.node)
        if len(labels) == 1:
            return f"from ({field} _ Given_{x}) {factors}"
        if not self.may_pair:
            raise NotExportable("its proof compares two deals to one of the spaced items")
        return f"from ({field} {item.term} {self.items[y].term} ltac:(meets)) {factors}"

    def _denominators(self, options: Sequence[Sign]) -> str:
        """For each option, why the product of the denominators that were cleared is positive."""
        first = " [*] ".join(map(self._positive, options[0].denominators)) or "one"
        if len(options) == 1:
            return f"({first})"
        return f"({first}, {self._denominators(options[1:])})"

    def _positive(self, denominator: Polynomial) -> str:
        for number, fact in enumerate(self.question.facts):
            signs = [(option.polynomial, option.relation) for option in fact.options]
            if signs == [(denominator, ">")]:
                return self._cite(number)
            divisor = fact.options[0].polynomial
            if signs == [(divisor, ">"), (-divisor, ">")] and divisor**2 == denominator:
                return f"square_of_nonzero {self._cite(number)} ltac:(same_polynomial)"
        raise NotExportable("no fact gives the sign of a denominator")

    def _proof(self, facts: list[Fact], proof: Proof) -> list[str]:
        if not isinstance(proof.ending, Cases):
            raise NotExportable("its proof rests on Z3, with no certificate")
        lines = []
        for step in proof.steps:
            lines.append(self._step(facts, step))
            facts.append(consequence(facts, step))
        options, source = facts[proof.ending.fact]
        lines.append(f"cases {self._cite(proof.ending.fact)} F{len(facts)}.")
        for option, branch in zip(options, proof.ending.proofs, strict=True):
            assumed = Fact((option,), source)
            lines.append(braced(self._proof([*facts, assumed], branch)))
        return lines

    def _step(self, facts: Sequence[Fact], step: Step) -> str:
        fact = consequence(facts, step)
        claim = f"assert (F{len(facts)} : {self._options(fact)})"
        if isinstance(step, Deduce):
            if step.cases is not None:
                options = [self._option(identity, step.cases) for identity in step.identities]
                split = f"cases {self._cite(step.cases)} Case."
                return stacked(f"{claim}.", braced(split, indented(options)))
            if fact.options:
                return f"{claim} by identity {self._sides(step.identities[0])}."
            return f"{claim} by {self._option(step.identities[0])}"
        if isinstance(step, Compare):
            return f"{claim} by (cbn [signed]; same_polynomial)."
        polynomial = self._polynomial(step.polynomial)
        if isinstance(step, Square):
            return f"{claim} by identity one (square ({polynomial}))."
        name = f"v{step.generator}"
        proved = f"{claim} by (unfold {name}; cbn [signed]; same_polynomial)."
        return stacked(f"pose ({name} := {polynomial}).", proved, f"clearbody {name}.")

    def _option(self, identity: Identity, case: int | None = None) -> str:
        """The identity gives one option of the new fact, unless its result is a false number."""
        result = self._polynomial(identity.result)
        return f"option_or_absurd ({result}) {self._sides(identity, case)}."

    def _sides(self, identity: Identity, case: int | None = None) -> str:
        """The positive factor on the left, and the sum on the right."""
        summands = []
        for multiplier, numbers in identity.products:
            product = self._product(numbers, case)
            weight = multiplier.leading_coefficient()
            if multiplier.is_one():
                summands.append(product)
            elif multiplier.is_constant() and weight > 0:
                summands.append(f"fraction {weight.p} {weight.q} [*] {product}")
            else:
                summands.append(f"multiple ({self._polynomial(multiplier)}) ({product})")
        return f"({self._product(identity.times, case)}) ({' [+] '.join(summands) or 'zero'})"

    def _product(self, numbers: Sequence[int], case: int | None) -> str:
        names = []
        for number in numbers:
            if number == case:
                names.append("Case")
            else:
                names.append(self._cite(number))
        return " [*] ".join(names) or "one"

    def _options(self, fact: Fact) -> str:
        signs = []
        for option in fact.options:
            signs.append(f"{_SIGNS[option.relation]} ({self._polynomial(option.polynomial)})")
        return " \\/ ".join(signs) or "False"

    def _polynomial(self, polynomial: Polynomial) -> str:
        """FLINT writes polynomials as Coq does, with v0, v1, ... for the generators."""
        if len(polynomial) > MOST_COQ_TERMS:
            raise NotExportable(
                f"its certificate has a polynomial of over {MOST_COQ_TERMS:,} terms"
            )
        return re.sub(r"v(\d+)", self._generator, str(polynomial))

    def _generator(self, name: re.Match[str]) -> str:
        number = int(name[1])
        if number >= len(self.question.unknowns):
            return name[0]
        meaning, owner = self.question.unknowns[number]
        if isinstance(meaning, Application | Probability):
            return self._root(self.question.ring.gen(number))
        return str(self.items[owner or "x"].named(meaning))

    def _root(self, generator: Polynomial) -> str:
        """No other function can be written, so the generator stands for a square root."""
        spellings = set()
        for label, item in self.items.items():
            for node, root in self.question.items[label].roots.items():
                if root.numerator == generator:
                    spellings.add(str(item.root(item.value(node.base), node)))
        if len(spellings) != 1:
            raise NotExportable("it writes one square root in two ways")
        return spellings.pop()

"""A certificate as a Coq proof.

The proof starts from a lemma's hypotheses, which speak of items and their probabilities. It derives
those of the question's polynomial facts that the certificate cites, and then follows its steps.
Fact n is the hypothesis `Fn`.
"""

from collections.abc import Sequence
from fractions import Fraction

from crowdpop.coq import text
from crowdpop.coq.definitions import Definitions
from crowdpop.coq.text import ZERO, braced, indented, proposition
from crowdpop.coq.written import NotExportable, Written
from crowdpop.language.tree import Average, Expression, Power, Probability, Statement
from crowdpop.model.meaning import Condition
from crowdpop.model.network import Parameter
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
from crowdpop.prover.kernel.questions import Fact, Question, Sign, Source, Symbolic
from crowdpop.prover.kernel.theorems import Closed

MOST_COQ_TERMS = 5000  # Coq takes minutes to read longer polynomials
_SIGNS = {">": "Positive", ">=": "NonNegative", "=": "Zero"}


def items_of(definitions: Definitions, question: Question) -> dict[str, Written]:
    return {label: definitions.item(_term(item)) for label, item in question.items.items()}


def _term(item: Symbolic) -> str:
    """An item that borrows from others is the mix of a giver of p(rel|i) and its receiver."""
    giver = receiver = item.label
    for name, owner in item.borrowed.items():
        if isinstance(name, Parameter) and name.variable.name == "rel":
            giver = owner
        else:
            receiver = owner
    return giver if giver == receiver else f"(mix {giver} {receiver})"


def need(item: Written, source: Source, *, is_divisor: bool) -> Condition:
    """The condition on a divisor, a root or a conditional probability, for it to have a value."""
    assert isinstance(source.node, Expression)
    if is_divisor:
        return Condition(item.value(source.node), "!=", ZERO)
    if isinstance(source.node, Power):
        return Condition(item.value(source.node.base), ">=", ZERO)
    assert isinstance(source.node, Probability)
    return Condition(item.mass(source.node.given), ">", ZERO)


class Replay:
    """The question's last facts, `denials` in number, deny the lemma's conclusion."""

    def __init__(self, definitions: Definitions, closed: Closed, denials: int) -> None:
        self.definitions = definitions
        self.question = closed.question
        self.items = items_of(definitions, self.question)
        self._first_denial = len(self.question.facts) - denials
        self._derived: dict[int, str] = {}
        steps = self._proof(list(self.question.facts), closed.proof)
        self.lines = ["deny Denied.", *self._derived.values(), *steps]

    def pairs(self, kind: str) -> list[tuple[str, ...]]:
        """The pairs of items of which the proof cites a fact of this kind."""
        pairs: list[tuple[str, ...]] = []
        for number in sorted(self._derived):
            source = self.question.facts[number].source
            if source.kind == kind and len(source.items) == 2 and source.items not in pairs:
                pairs.append(source.items)
        return pairs

    def _cite(self, number: int) -> str:
        if number < len(self.question.facts) and number not in self._derived:
            fact = self.question.facts[number]
            reason = self._reason(fact, is_denial=number >= self._first_denial)
            self._derived[number] = f"assert (F{number} : {self._options(fact)}) by ({reason})."
        return f"F{number}"

    def _reason(self, fact: Fact, *, is_denial: bool) -> str:
        """The tactic that derives one of the question's facts from its source."""
        kind, node, labels = fact.source
        owner = "_".join(labels) or "x"
        factors = self._denominators(fact.options)
        if is_denial:
            return f"from Denied {factors}"
        if kind == "range":
            return f"from_range (in_range _ Given_{owner})"
        if kind == "defined":
            condition = need(self.items[owner], fact.source, is_divisor=len(fact.options) == 2)
            return f"from_defined ({proposition((condition,))}) {factors}"
        if kind == "root" and isinstance(node, Power):
            base = self.items[owner].value(node.base)
            return f"from (root_of ({base}) ltac:(has_value)) {factors}"
        if kind == "ranker":
            return f"from Top_{owner} {factors}"
        assert isinstance(node, Statement | Average)
        premise = f"_ _ Pair_{owner}" if len(labels) == 2 else f"_ Given_{owner}"
        return f"from ({self.definitions.field(node)} {premise}) {factors}"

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
            fact = consequence(facts, step)
            lines += self._step(facts, step, f"assert (F{len(facts)} : {self._options(fact)})")
            facts.append(fact)
        options, source = facts[proof.ending.fact]
        lines.append(_split(self._cite(proof.ending.fact), len(options), f"F{len(facts)}"))
        for option, branch in zip(options, proof.ending.proofs, strict=True):
            lines += braced(self._proof([*facts, Fact((option,), source)], branch))
        return lines

    def _step(self, facts: Sequence[Fact], step: Step, claim: str) -> list[str]:
        if isinstance(step, Deduce):
            return self._deduction(facts, step, claim)
        if isinstance(step, Compare):
            return [f"{claim} by (cbn [signed]; same_polynomial)."]
        polynomial = self._polynomial(step.polynomial)
        if isinstance(step, Square):
            return [f"{claim} by identity one (square ({polynomial}))."]
        name = f"v{step.generator}"
        reason = f"unfold {name}; cbn [signed]; same_polynomial"
        return [f"pose ({name} := {polynomial}).", f"{claim} by ({reason}).", f"clearbody {name}."]

    def _deduction(self, facts: Sequence[Fact], step: Deduce, claim: str) -> list[str]:
        """Each identity gives one option of the new fact, unless its result is a false number."""
        last = len(consequence(facts, step).options) - 1
        tactics, option = [], 0
        for case, identity in enumerate(step.identities):
            assumed = list(facts)
            if step.cases is not None:
                options, source = facts[step.cases]
                assumed[step.cases] = Fact((options[case],), source)
            arguments = self._identity(assumed, identity, step.cases)
            if consequence(assumed, Deduce((identity,))).options:
                choice = "right; " * option
                if option < last:
                    choice += "left; "
                tactics.append(f"{choice}identity {arguments}.")
                option += 1
            else:
                result = self._polynomial(identity.result)
                tactics.append(f"absurd_identity ({result}) {arguments}.")
        if step.cases is None:
            return [f"{claim} by {tactics[0]}"]
        split = _split(self._cite(step.cases), len(tactics), "Case")
        return [f"{claim}.", *braced([split, *indented(tactics)])]

    def _identity(self, facts: Sequence[Fact], identity: Identity, case: int | None) -> str:
        """The positive factor on the left, and the sum on the right."""

        def product(numbers: tuple[int, ...]) -> str:
            names = ["Case" if number == case else self._cite(number) for number in numbers]
            return " [*] ".join(names) or "one"

        summands = []
        for multiplier, numbers in identity.products:
            if any(facts[number].options[0].relation == "=" for number in numbers):
                summands.append(f"multiple ({self._polynomial(multiplier)}) ({product(numbers)})")
            elif multiplier.is_one():
                summands.append(product(numbers))
            else:
                weight = multiplier.leading_coefficient()
                summands.append(f"fraction {weight.p} {weight.q} [*] {product(numbers)}")
        return f"({product(identity.times)}) ({' [+] '.join(summands) or 'zero'})"

    def _options(self, fact: Fact) -> str:
        signs = []
        for polynomial, relation, _ in fact.options:
            signs.append(f"{_SIGNS[relation]} ({self._polynomial(polynomial)})")
        return " \\/ ".join(signs) or "False"

    def _polynomial(self, polynomial: Polynomial) -> str:
        if len(polynomial) > MOST_COQ_TERMS:
            reason = f"its certificate has a polynomial of over {MOST_COQ_TERMS:,} terms"
            raise NotExportable(reason)
        written = ""
        for powers, coefficient in polynomial.terms():
            size = Fraction(abs(int(coefficient.p)), int(coefficient.q))
            factors = []
            if size != 1:
                factors.append(str(text.number(size)))
            for number, power in enumerate(powers):
                if power == 1:
                    factors.append(self._generator(number))
                elif power > 1:
                    factors.append(f"{self._generator(number)} ^ {power}")
            written += " - " if coefficient < 0 else " + "
            written += " * ".join(factors) or "1"
        return written.removeprefix(" + ").strip() or "0"

    def _generator(self, number: int) -> str:
        if number >= len(self.question.unknowns):
            return f"v{number}"
        meaning, owner = self.question.unknowns[number]
        if isinstance(meaning, Application | Probability):
            return self._root(self.question.ring.gen(number))
        return str(self.definitions.item(owner or "x").named(meaning))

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


def _split(fact: str, options: int, name: str) -> str:
    """One subgoal for each option of a fact, in which the option has this name."""
    pattern = name if options else "[]"
    for _ in range(options - 1):
        pattern = f"[{name}|{pattern}]"
    return f"pose proof {fact} as {pattern}."

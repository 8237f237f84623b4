"""One question's certificate, as numbered steps that name what they use."""

import re
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, field

from crowdpop.documents.tree import Code, Math, Text, joined
from crowdpop.language.english import listed
from crowdpop.language.tree import Ranker
from crowdpop.model.network import Network
from crowdpop.pages.polynomials import ZERO, Printer, added
from crowdpop.pages.symbols import related
from crowdpop.prover.kernel.certificates import (
    Cases,
    Compare,
    Deduce,
    Identity,
    Let,
    Proof,
    Solver,
    Square,
)
from crowdpop.prover.kernel.polynomials import Polynomial, Ratio, TooLarge, product
from crowdpop.prover.kernel.questions import Question
from crowdpop.prover.naming import names_of
from crowdpop.prover.outline import Entry, Outline
from crowdpop.prover.search.simplify import substituted_quotient

_LONGEST_FORMULA = 420  # characters in the terminal


@dataclass
class Line:
    """One numbered step: its reason, what it states, and the numbers of the steps that it uses."""

    opening: Text
    statements: list[Text]
    cites: list[int] = field(default_factory=list)
    closing: str = ""
    is_general: bool = False  # it holds for any item

    @property
    def text(self) -> Text:
        cites = ""
        if self.cites:
            cites = f" (by {listed(list(map(str, self.cites)))})"
        return [self.opening, joined(" and ", self.statements), self.closing, cites, "."]


class Steps:
    """A fact gets its line when a later line first needs it."""

    def __init__(self, question: Question, proof: Proof, network: Network) -> None:
        self.network = network
        self._one = question.ring.constant(1)
        self.printer = Printer(names_of(question.unknowns, network))
        self.lines: list[Line] = []
        self.outline = Outline(question)
        self._places: dict[object, int] = {}  # of the facts that this branch has shown
        self._branch(proof, "")

    def _branch(self, proof: Proof, case: str) -> None:
        outline = self.outline
        outline.take(proof.steps)
        names = names_of(list(outline.unknowns.values()), self.network)
        self.printer.names.update(zip(outline.unknowns, names, strict=True))
        for equation in outline.solutions:
            if outline.sole_item(equation) and not outline.is_supposed(equation):
                self._cites([equation])
        ending = proof.ending
        if isinstance(ending, Solver):
            opening = "Z3 finds that no numbers in range meet all of this, but no identity shows it"
            self._add(Line(opening, [], self._cites(ending.facts)))
        elif not ending.proofs:
            self._conclude(ending.fact)
        else:
            self._cases(ending, case)

    def _cases(self, split: Cases, case: str) -> None:
        outline, entry = self.outline, self.outline.entries[split.fact]
        source = ""
        if not isinstance(entry.step, Compare):
            source = f", of step {self._cites([split.fact])[0]}"
        places = self._places
        branches = zip(entry.fact.options, split.proofs, strict=True)
        for count, (option, branch) in enumerate(branches, 1):
            self.outline, self._places = outline.case(option), dict(places)
            line = Line(f"Case {case}{count}{source}: ", [_short(self.printer.sign, option)])
            self._places[len(outline.entries)] = self._add(line)
            self._branch(branch, f"{case}{count}.")

    def _add(self, line: Line) -> int:
        self.lines.append(line)
        return len(self.lines)

    def _cites(self, facts: Iterable[int]) -> list[int]:
        """The numbers of the facts' lines. Those that are missing are written first."""
        needed = [fact for fact in sorted(facts) if not self.outline.entries[fact].is_plain]
        for fact in needed:
            if fact not in self._places:
                self._places[fact] = self._write(fact)
        return sorted({self._places[fact] for fact in needed})

    def _write(self, fact: int) -> int:
        entry, origin = self.outline.entries[fact], self.outline.origin(fact)
        if isinstance(origin.step, Let):
            name = self.printer.name(origin.step.generator)
            definition = _short(self._equation, name, origin.step.polynomial, self._one)
            return self._merged(Line("Write ", [definition]), self.outline.sole_item(entry.origin))
        is_deduced = isinstance(origin.step, Deduce) or origin.fact.source.kind == "case"
        if is_deduced and origin is entry:
            cites = self._cites(entry.uses)
            return self._add(Line("", self._identity(entry), cites))
        cites = self._cites(entry.uses | {entry.origin} if is_deduced else entry.uses)
        line = Line(self._reason(origin), [self._statement(fact)], cites)
        if isinstance(origin.fact.source.node, Ranker):
            line.opening = [line.opening, self._scores(origin, entry.uses, line.statements[0])]
        if origin.fact.source.kind in ("goal", "ranker", "step", "case"):
            return self._add(line)
        return self._merged(line, self.outline.sole_item(fact))

    def _merged(self, line: Line, label: str | None) -> int:
        """What one hypothesis says of single items goes on one line, and once for all of them."""
        if label is None or not all(self.lines[place - 1].is_general for place in line.cites):
            return self._add(line)
        line.is_general = True
        key, statement = repr((line.opening, line.cites)), line.statements[0]
        unlabelled = key, re.sub(rf"[_,]\{{?{label}\b", "", repr(statement))
        if key not in self._places:
            self._places[key] = self._add(line)
        elif unlabelled in self._places:
            self.lines[self._places[key] - 1].closing = ", and likewise for each item"
        else:
            self.lines[self._places[key] - 1].statements.append(statement)
        self._places[unlabelled] = self._places[key]
        return self._places[key]

    def _reason(self, origin: Entry) -> Text:
        kind, node, items = origin.fact.source
        typed = Code(node.text or str(node)) if node else ""
        if isinstance(node, Ranker):
            return [Code(node.name), f" puts {items[0]} before {items[1]}: "]
        reasons: dict[str, Text] = {
            "given": [typed, " gives "],
            "average": ["All items have the same ", typed, ": "],
            "defined": [typed, " has a value, so "],
            "root": ["The root in ", typed, " has "],
            "function": ["By the monotony and bounds of ", typed, ", "],
            "goal": "Suppose that the claim fails: ",
        }
        if kind == "range":
            return ["Since ", self.printer.sign(origin.fact.options[0]), ", we have "]
        return reasons.get(kind, "So ")

    def _scores(self, origin: Entry, uses: Set[int], statement: Text) -> Text:
        """The two scores that a ranker compares, unless the statement is just that."""
        _, ranker, labels = origin.fact.source
        if not isinstance(ranker, Ranker) or ranker.score is None or self.network.traits:
            return ""
        scores = [self.outline.question.items[label].value(ranker.score) for label in labels]
        with suppress(TooLarge):
            compared = related(self._solved(scores[0], uses), ">=", self._solved(scores[1], uses))
            if [compared] != statement and len(compared.text) < _LONGEST_FORMULA / 2:
                return [compared, ", so "]
        return ""

    def _solved(self, ratio: Ratio, uses: Set[int]) -> Math:
        """A ratio with the solutions put in that a step rests on."""
        quotient = ratio.numerator, product(self._one, ratio.denominators)
        grounds = self.outline.grounds(uses)
        for equation, solution in self.outline.solutions.items():
            if equation in grounds:
                quotient = substituted_quotient(quotient, solution)
        return self.printer.quotient(*quotient)

    def _statement(self, fact: int) -> Text:
        solution = self.outline.solutions.get(fact)
        if solution is not None:
            name = self.printer.name(solution.generator)
            return _short(self._equation, name, solution.numerator, solution.denominator)
        options = self.outline.entries[fact].fact.options
        return joined(" or ", [_short(self.printer.sign, option) for option in options])

    def _equation(self, name: Math, top: Polynomial, bottom: Polynomial) -> Math:
        return related(name, "=", self.printer.quotient(top, bottom))

    def _identity(self, entry: Entry) -> list[Text]:
        assert isinstance(entry.step, Deduce)
        identity, sign = entry.step.identities[0], entry.fact.options[0]
        text = _short(self._sum, identity, sign.relation)
        if not isinstance(text, Math):
            return [["An identity too long to show gives ", _short(self.printer.sign, sign)]]
        if identity.times:
            return [[text, ", so ", _short(self.printer.sign, sign)]]
        return [text]

    def _sum(self, identity: Identity, relation: str) -> Math:
        """Each factor on the right is a fact, as its own line has it."""
        sign, terms = self.outline.sign, []
        for multiplier, facts in identity.products:
            pieces = []
            for fact in facts:
                step = self.outline.entries[fact].step
                if isinstance(step, Square):
                    pieces += [step.polynomial, step.polynomial]
                else:
                    pieces.append(sign(fact).polynomial)
            if not multiplier.is_constant():
                pieces.insert(0, multiplier)
                multiplier = self._one
            terms.append(self.printer.product(multiplier.coeffs()[0], pieces, is_term=True))
        pieces = [identity.result] + [sign(fact).polynomial for fact in identity.times]
        left = self.printer.product(self._one.coeffs()[0], pieces)
        if sorted(left.text) != sorted(added(terms).text):
            left = related(left, "=", added(terms))
        return related(left, relation, ZERO)

    def _conclude(self, last: int) -> None:
        """If the claim was denied only to be contradicted at once, say that it holds instead."""
        outline = self.outline
        entry = outline.entries[last]
        is_new = entry.origin == last  # and not an earlier fact with solutions put in
        opposed = entry.uses if is_new else {last}
        is_only = sum(each.source.kind == "goal" for each in outline.question.facts) == 1
        for fact in opposed:
            denial, uses = outline.origin(fact), outline.entries[fact].uses | (opposed - {fact})
            is_direct = not any(map(outline.is_supposed, uses))
            if denial.fact.source.kind == "goal" and is_direct and is_only:
                cites = self._cites(uses)
                gap = _short(self._gap, denial, uses)
                if not isinstance(gap, Math):
                    gap = "a long product of factors whose signs are now known, and the claim holds"
                self._add(Line("So the gap is ", [gap], cites))
                return
        if not is_new:
            opposed = entry.uses | {entry.origin}
        self._add(Line("That is a contradiction", [], self._cites(opposed)))

    def _gap(self, denial: Entry, uses: Set[int]) -> Math:
        polynomial, relation, denominators = denial.fact.options[0]
        gap = self._solved(Ratio(-polynomial, denominators), uses)
        if gap == ZERO:
            return gap
        if len(denial.fact.options) > 1:
            return related(gap, "=", ZERO)
        return related(gap, {"=": "!=", ">": ">=", ">=": ">"}[relation], ZERO)


def _short(write: Callable[..., Math], *arguments: object) -> Text:
    """The formula that `write` gives, unless it is too long to be of use."""
    with suppress(TooLarge):
        formula = write(*arguments)
        if len(formula.text) <= _LONGEST_FORMULA:
            return formula
    return "[a formula too long to show]"

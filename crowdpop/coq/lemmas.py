"""The kernel's questions as lemmas about a few items, and their use on a catalogue's items."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.replay import Replay, items_of, need
from crowdpop.coq.text import comment, indented, proposition
from crowdpop.coq.written import NotExportable, Written
from crowdpop.language.tree import Expression, Spacing, parts
from crowdpop.model.meaning import Clause, Condition
from crowdpop.prover.kernel.questions import LABELS
from crowdpop.prover.kernel.theorems import Closed, Theorem

Scores: TypeAlias = Mapping[str, Expression | None]  # of the ranker that shows each top item


class Held(NamedTuple):
    """An item of the catalogue C in a proof, where `In_x` says that x is one of C's ids.

    A dealt item has the p(rel|i) of another, its giver.
    """

    id: str
    giver: str | None = None
    giver_is_id: str = ""

    @property
    def term(self) -> str:
        return f"(mix (C {self.giver}) (C {self.id}))" if self.giver else f"(C {self.id})"

    @property
    def witness(self) -> str:
        """The arguments that take a statement about every item to this one."""
        own = f"{self.id} In_{self.id}"
        return f"{self.giver} {self.giver_is_id} {own}" if self.giver else own

    @property
    def given(self) -> str:
        """The proof that it meets the givens."""
        return f"(Given {self.witness})"


class Lemma(NamedTuple):
    name: str
    replay: Replay

    def about(self, held: Mapping[str, Held]) -> str:
        """The lemma for these items of the catalogue, by their labels in its question."""
        labels = list(self.replay.items)
        arguments = [held[label].term for label in _variables(labels)]
        arguments += [held[label].given for label in labels]
        for x, y in self.replay.pairs("given"):
            arguments.append(self._pair(held[x], held[y]))
        for x, y in self.replay.pairs("ranker"):
            if held[x] == held[y]:
                arguments.append("(Rle_refl _)")
            else:
                arguments.append(f"(Top_{x} {y} Target_{y})")
        return f"({self.name} {' '.join(arguments)})"

    def _pair(self, x: Held, y: Held) -> str:
        if not x.giver or not parts(self.replay.definitions.setting.statements, Spacing):
            return f"(Pair {x.witness} {y.witness})"
        if x.id == y.id and x != y:
            raise NotExportable("its proof compares two deals to one of the spaced items")
        return f"(Pair {x.witness} {y.witness} ltac:(congruence))"


class Lemmas:
    """The lemmas of one file, each stated once."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.lines: list[str] = []
        self._names: dict[str, str] = {}  # by statement

    def items(self, closed: Closed) -> dict[str, Written]:
        return items_of(self.definitions, closed.question)

    def add(self, closed: Closed, conclusion: Clause, scores: Scores | None = None) -> Lemma:
        """`conclusion` is what the question denies. Coq checks that it is."""
        replay = Replay(self.definitions, closed, denials=len(conclusion))
        premises = _premises(replay, scores or {})
        statement = "\n".join(indented([*premises, f": {proposition(conclusion)}."]))
        if statement not in self._names:
            self._names[statement] = f"lemma_{len(self._names) + 1}"
            about = closed.question.about
            proof = replay.lines
            if closed.question.items["x"].pins:
                proof = self._pins(replay.items) + proof
            self.lines += ["", comment(f"{about[0].upper()}{about[1:]}.")]
            self.lines += [f"Lemma {self._names[statement]}", statement]
            self.lines += ["Proof.", *indented(proof), "Qed."]
        return Lemma(self._names[statement], replay)

    def recall(self, item: Held) -> list[str]:
        """Steps that name the givens of one item `Given_x`, and bring in its pins."""
        return [f"pose proof {item.given} as Given_x.", *self._pins(["x"])]

    def _pins(self, labels: Iterable[str]) -> list[str]:
        """Steps that bring in the pinned probabilities, for which questions have numbers."""
        lines = []
        for label in labels:
            for parameter, _ in self.definitions.setting.pins:
                name = self.definitions.names.unknown(parameter)
                lines.append(f"pose proof (pinned_{name} _ Given_{label}).")
        return lines

    def add_premises(self, theorem: Theorem) -> None:
        """What every question takes for granted: the pins, and that no divisor is zero."""
        first = len(theorem.setting.averages)  # the kernel asks about averages, then about pins
        about_pins = theorem.premises[first:]
        for (parameter, end), closed in zip(theorem.setting.pins, about_pins, strict=False):
            value = self.items(closed)["x"].named(parameter)
            lemma = self.add(closed, (Condition(value, "=", end),))
            name = f"pinned_{self.definitions.names.unknown(parameter)}"
            claim = f"item_givens x -> pinned ({value}) {end}"
            self._add_once(f"Definition {name} x : {claim} := {lemma.name} x.")
        self.add_definedness(theorem.definedness)

    def add_definedness(self, questions: Iterable[Closed]) -> None:
        for closed in questions:
            (denial,), source = closed.question.facts[-1]
            condition = need(self.items(closed)["x"], source, is_divisor=denial.relation == "=")
            self._add_once(f"Hint Resolve {self.add(closed, (condition,)).name} : defined.")

    def _add_once(self, line: str) -> None:
        if line not in self.lines:
            self.lines.append(line)


def _premises(replay: Replay, scores: Scores) -> list[str]:
    items = replay.items
    lines = [f"({' '.join(_variables(items))} : item)"]
    for label, item in items.items():
        lines.append(f"(Given_{label} : item_givens {item.term})")
    for x, y in replay.pairs("given"):
        lines.append(f"(Pair_{x}_{y} : pair_givens {items[x].term} {items[y].term})")
    for x, y in replay.pairs("ranker"):
        score = scores[x]
        assert score is not None
        lines.append(f"(Top_{x}_{y} : {items[y].value(score)} <= {items[x].value(score)})")
    return lines


def _variables(labels: Iterable[str]) -> list[str]:
    """An item with a label such as `xy` is made of x and y."""
    return [label for label in labels if label in LABELS]

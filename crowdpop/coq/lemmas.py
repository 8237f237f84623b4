"""The lemmas of one file, each stated once."""

from collections.abc import Iterable

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.replay import Replay, need
from crowdpop.coq.text import declaration, stacked
from crowdpop.prover.kernel.theorems import Closed, Theorem


class Lemmas:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.lines: list[str] = []
        self._names: dict[str, str] = {}  # by statement

    def add(self, statement: str, proof: str, name: str = "") -> str:
        """State the lemma if it is new, and return its name."""
        if statement not in self._names:
            self._names[statement] = name or f"lemma_{len(self._names) + 1}"
            self.lines += ["", declaration(f"Lemma {self._names[statement]}", statement, proof)]
        return self._names[statement]

    def add_premises(self, theorem: Theorem) -> None:
        """What every question takes for granted: the certainties, and that no divisor is zero."""
        setting, item = theorem.setting, self.definitions.item("x")
        about_certainties = theorem.premises[len(setting.averages) :]  # the kernel asks those first
        for (parameter, end), closed in zip(setting.certainties, about_certainties, strict=False):
            name = f"certainty_{self.definitions.names.unknown(parameter)}"
            self.add_about_item(f"is_exactly ({item.named(parameter)}) {end}", closed, name)
        self.add_definedness(theorem.definedness)

    def add_definedness(self, questions: Iterable[Closed]) -> None:
        for closed in questions:
            (denial,), source = closed.question.facts[-1]
            condition = need(self.definitions.item("x"), source, is_divisor=denial.relation == "=")
            hint = f"Hint Resolve {self.add_about_item(condition, closed)} : defined."
            if hint not in self.lines:
                self.lines.append(hint)

    def add_about_item(self, claim: str, closed: Closed, name: str = "") -> str:
        proof = stacked("intros x Given.", Replay(self.definitions, closed, {"x": "x"}).proof)
        return self.add(f"forall x, item_givens x -> {claim}", proof, name)

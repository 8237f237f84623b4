"""Table 1 for every combination of independence assumptions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from crowdpop.prover.assumptions import Known, assume
from crowdpop.prover.check import Check, check_under
from crowdpop.prover.decisions import Decision
from crowdpop.prover.search.clock import TIME_LIMIT, Clock
from crowdpop.prover.search.search import Search


class State(NamedTuple):
    """What is assumed of one stage. Where its `effects` include another state's, it implies it."""

    name: str
    statements: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()


def _states(variable: str, given: str) -> tuple[State, ...]:
    by_item, by_relevance = f"{variable} ⊥ i | {given}", f"{variable} ⊥ rel | {given}i"
    shared = f"{by_item}rel"
    return (
        State("free"),
        State("shared if liked", (f"{by_item}rel=1",), ("liked",)),
        State("shared if disliked", (f"{by_item}rel=0",), ("disliked",)),
        State("shared", (shared,), ("liked", "disliked")),
        State("independent of relevance", (by_relevance,), ("blind",)),
        State("constant", (shared, by_relevance), ("liked", "disliked", "blind")),
    )


STAGES = {
    "relevance": (State("free"), State("shared", ("rel ⊥ i",), ("shared",))),
    "discovery": _states("seen", ""),
    "decision": _states("rated", "seen, "),
}


@dataclass(frozen=True)
class Model:
    states: tuple[State, ...]  # one for each of STAGES
    check: Check

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(state.name for state in self.states)

    def implies(self, other: "Model") -> bool:
        pairs = zip(self.states, other.states, strict=True)
        return all(set(mine.effects) >= set(theirs.effects) for mine, theirs in pairs)


@dataclass(frozen=True, repr=False)
class Atlas:
    models: tuple[Model, ...]

    def weakest(self, ranker: str, target: str) -> list[Model]:
        """The models where the guarantee holds, but in no model that assumes less."""
        good = [model for model in self.models if model.check.verdict(ranker, target)]
        weakest = []
        for model in good:
            if not any(model is not other and model.implies(other) for other in good):
                weakest.append(model)
        return weakest

    @property
    def decisions(self) -> dict[str, Decision]:
        """Every verdict's decision, by a name that a file can have."""
        named = {}
        for number, model in enumerate(self.models, 1):
            for verdict in model.check.verdicts:
                named[f"model-{number}-{verdict.ranker}-{verdict.target}"] = verdict.decision
        return named

    def to_dict(self) -> dict[str, Any]:
        models = []
        for model in self.models:
            fields: dict[str, Any] = dict(zip(STAGES, model.names, strict=True))
            fields["statements"] = list(model.check.assumption.texts)
            fields["verdicts"] = [each.to_dict(with_advice=False) for each in model.check.verdicts]
            models.append(fields)
        return {"models": models}

    def __repr__(self) -> str:
        return f"<Atlas of {len(self.models)} models>"


def atlas(*, progress: Callable[[int, int], None] | None = None) -> Atlas:
    """Decide the five standard questions in each of the 72 models."""
    combinations = list(product(*STAGES.values()))
    search = Search(Clock(TIME_LIMIT * len(combinations)))
    known: Known = {}  # a model with a statement dropped is another model
    models = []
    for done, states in enumerate(combinations):
        if progress:
            progress(done, len(combinations))
        texts: list[str] = []
        for state in states:
            texts += state.statements
        models.append(Model(states, check_under(assume(texts, search=search, known=known))))
    return Atlas(tuple(models))

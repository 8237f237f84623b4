"""`prove`: any goal under any givens."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from crowdpop.errors import CrowdpopError
from crowdpop.language.names import SPECIAL_RANKERS
from crowdpop.language.tree import Ranker, Statement, Term, parts
from crowdpop.model.counterexamples import Counterexample
from crowdpop.prover.assumptions import Assumption, Known, assume
from crowdpop.prover.bounds import Bound, sharpest
from crowdpop.prover.decisions import Decision, Status, decide, require_defined
from crowdpop.prover.misreadings import question_hints
from crowdpop.prover.notes import idle_givens, vacuity_notes
from crowdpop.prover.search.clock import TIME_LIMIT, Clock
from crowdpop.prover.search.search import Search
from crowdpop.prover.summaries import bound_sentence, failure_of, reading_of


@dataclass(frozen=True, repr=False)
class Answer:
    """With a `bound`, the decision is the one at its proved end, if it has one."""

    assumption: Assumption
    goal: Statement
    decision: Decision
    bound: Bound | None = None

    @property
    def status(self) -> Status:
        return self.decision.status

    @property
    def decisions(self) -> dict[str, Decision]:
        """The decision, by a name that a file can have."""
        return {"goal": self.decision}

    @property
    def counterexample(self) -> Counterexample | None:
        """With a bound, the one at its refuted end."""
        if self.bound is None or self.bound.refutation is None:
            return self.decision.counterexample
        example = self.bound.refutation.counterexample
        assert example is not None
        constants = {**example.world.constants, self.bound.name: self.bound.refuted}
        return replace(example, world=replace(example.world, constants=constants))

    @property
    def reading(self) -> str:
        """The goal in plain words, with its scope."""
        return reading_of(self.goal, self.decision)

    @property
    def sentence(self) -> str:
        if self.bound is not None:
            return bound_sentence(self.bound, self.reading)
        if self.status == Status.PROVED:
            return f"Proved: {self.reading}."
        if self.counterexample is not None:
            return f"Refuted: {failure_of(self.goal, self.counterexample, self.assumption)}."
        return f"Unknown: neither a proof nor a counterexample was found that {self.reading}."

    @property
    def notes(self) -> list[str]:
        """What a reader should know before relying on the answer."""
        found = list(question_hints([self.goal]))
        found += idle_givens(self.assumption)
        if self.status == Status.PROVED:
            metrics = {}
            if len(parts(self.goal, Ranker)) > 1:  # with nothing to compare, a tie is no surprise
                metrics = {term.name: term.metric for term in parts(self.goal, Term)}
            found += vacuity_notes(self.decision.assumption, metrics)
        return found

    def to_dict(self) -> dict[str, Any]:
        vocabulary = self.assumption.vocabulary
        fields: dict[str, Any] = {
            "goal": self.goal.text,
            "given": list(self.assumption.texts),
            "rankers": dict(vocabulary.rankers),
            "metrics": dict(vocabulary.metrics),
            "status": self.status.value,
        }
        if self.status == Status.PROVED:
            fields["certified"] = self.decision.is_certified
            fields["carries_to_cut_offs"] = self.decision.carries_to_cut_offs
        if self.bound is not None:
            fields["bound"] = self.bound.to_dict()
        if self.counterexample is not None:
            fields["counterexample"] = self.counterexample.to_dict()
        return fields | {"summary": self.sentence, "notes": self.notes}

    def __bool__(self) -> bool:
        """True only if it is proved, so that `assert prove(...)` can fail."""
        return self.status == Status.PROVED

    def __repr__(self) -> str:
        if self.bound is None:
            return f"<{self.goal.text}: {self.status}>"
        ends = f"proved at {self.bound.proved}, refuted at {self.bound.refuted}"
        return f"<{self.goal.text}: for {self.bound.name}, {ends}>"


def prove(
    goal: str,
    given: Iterable[str] | str = (),
    *,
    rankers: Mapping[str, str] | None = None,
    metrics: Mapping[str, str] | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    time_limit: float = TIME_LIMIT,
) -> Answer:
    """Prove a goal for every catalogue that meets the givens, or find one that breaks it.

    `rankers` and `metrics` map names to expressions for one item. `maximize` or `minimize` names
    a constant whose sharp value is sought. `time_limit` bounds all the work, in seconds.

    >>> prove("true(pop) >= true(votes)", given=["relevance-independent"])
    <true(pop) >= true(votes): proved>
    """
    if maximize is not None and minimize is not None:
        raise CrowdpopError("Maximize or minimize one constant, not both.")
    search = Search(Clock(time_limit))
    assumption, statement = pose(goal, given, rankers=rankers, metrics=metrics, search=search)
    name = maximize if minimize is None else minimize
    if name is None:
        return Answer(assumption, statement, decide(assumption, statement))
    with search.clock.share():
        for term in parts(statement, Term):
            require_defined(assumption, term)
        bound = sharpest(assumption, statement, name, is_maximum=minimize is None)
    decision = bound.proof or bound.refutation or Decision(assumption, statement)
    return Answer(assumption, statement, decision, bound)


def pose(
    goal: str,
    given: Iterable[str] | str = (),
    *,
    rankers: Mapping[str, str] | None = None,
    metrics: Mapping[str, str] | None = None,
    search: Search | None = None,
    known: Known | None = None,
) -> tuple[Assumption, Statement]:
    """Read a goal and its givens, without deciding it."""
    if not isinstance(goal, str) or not goal.strip():
        raise CrowdpopError(f"A goal is text, such as 'true(pop) >= true(avg)', not {goal!r}.")
    text = " ".join(goal.split()).rstrip("; ")
    if ";" in text:
        raise CrowdpopError("Ask one goal at a time, and pass each assumption as a given.")
    if isinstance(given, str):
        given = [given]
    assumption = assume(
        given, rankers=rankers, metrics=metrics, goal=text, search=search, known=known
    )
    for name in SPECIAL_RANKERS:
        if name in assumption.vocabulary.rankers:
            raise CrowdpopError(f"The name {name!r} is taken. Give your ranker another.")
    statement = assumption.others[-1]
    assert isinstance(statement, Statement)
    return assumption, statement

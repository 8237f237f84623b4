"""A claim's status, computed from the prover's answers to its goals."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from crowdpop.claims.declaration import Claim, Goal
from crowdpop.claims.facts import ComputedFact, Example, Measurement
from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Comparison, Term
from crowdpop.model.meaning import OPPOSITE
from crowdpop.prover.assumptions import Known
from crowdpop.prover.decisions import Decision, Status, decide, theorem_of
from crowdpop.prover.prove import Answer, pose
from crowdpop.prover.search.clock import TIME_LIMIT, Clock
from crowdpop.prover.search.search import Search
from crowdpop.prover.verdicts import Verdict

_STANDING = (Status.PROVED, Status.ARGUED)
_KNOWN: Known = WeakValueDictionary()  # many claims have the same givens


@dataclass(frozen=True)
class GoalOutcome:
    """The prover's answer to one goal of a claim."""

    goal: Goal
    answer: Answer
    is_said_to_fail: bool

    @property
    def status(self) -> Status:
        is_short = self.goal.at_every_cut_off and not self.answer.decision.carries_to_cut_offs
        if self.answer.status == Status.PROVED and is_short:
            return Status.UNKNOWN
        return self.answer.status

    @property
    def supports(self) -> bool:
        if self.is_said_to_fail:
            return self.status == Status.REFUTED
        return self.status == Status.PROVED

    @property
    def contradicts(self) -> bool:
        return self.status != Status.UNKNOWN and not self.supports

    @property
    def reading(self) -> str:
        """The goal in words, generated from its syntax tree."""
        if self.goal.at_every_cut_off:
            return f"{self.answer.reading}, for P@k at every k and for DCG"
        return self.answer.reading

    def to_dict(self) -> dict[str, Any]:
        fields = self.goal.to_dict() | {"status": self.status.value, "reading": self.reading}
        if self.goal.at_every_cut_off:
            fields["at_every_cut_off"] = True
        if self.status == Status.PROVED:
            fields["certified"] = self.answer.decision.is_certified
        if self.answer.counterexample is not None:
            fields["counterexample"] = self.answer.counterexample.to_dict()
        return fields


@dataclass(frozen=True, repr=False)
class Finding:
    claim: Claim
    outcomes: tuple[GoalOutcome, ...]  # of its goals, then of those said to fail
    examples: tuple[Example, ...]
    premises: tuple["Finding", ...]  # on the claims that it uses
    instead: "Finding | None" = field(default=None, kw_only=True)

    @property
    def status(self) -> Status:
        """Each goal is proved on its own, so the claims in `uses` matter only to an `argument`."""
        if not all(example.holds for example in self.examples):
            return Status.UNKNOWN
        is_contradicted = any(outcome.contradicts for outcome in self.outcomes)
        if is_contradicted or any(example.refutes for example in self.examples):
            return Status.REFUTED
        if not self.outcomes or not all(outcome.supports for outcome in self.outcomes):
            return Status.UNKNOWN
        if not self.claim.argument:
            return Status.PROVED
        if all(premise.status in _STANDING for premise in self.premises):
            return Status.ARGUED
        return Status.UNKNOWN

    @property
    def is_surprise(self) -> bool:
        return self.status not in (self.claim.expect, Status.SKIPPED)

    @property
    def says(self) -> str:
        """The claim's own paraphrase, or else the readings of its goals."""
        if self.claim.says:
            return self.claim.says
        sentences = []
        for outcome in self.outcomes:
            reading = outcome.reading
            if outcome.is_said_to_fail:
                reading = f"it is false that, {reading}"
            sentences.append(f"{reading[0].upper()}{reading[1:]}.")
        return " ".join(sentences)

    def to_dict(self) -> dict[str, Any]:
        claim = self.claim
        fields: dict[str, Any] = {
            "id": claim.id,
            "status": self.status.value,
            "expected": claim.expect,
            "claim": self.says,
            "source": claim.source or None,
            "uses": [used.id for used in claim.uses],
            "instead": self.instead.claim.id if self.instead else None,
            "goals": [],
            "fails": [],
        }
        for outcome in self.outcomes:
            fields["fails" if outcome.is_said_to_fail else "goals"].append(outcome.to_dict())
            if outcome.contradicts and outcome.answer.counterexample is not None:
                fields.setdefault("counterexample", _refutation(outcome.answer))
        if self.examples:
            fields["examples"] = [example.to_dict() for example in self.examples]
        if self.examples and self.status == Status.REFUTED:
            fields.setdefault("counterexample", self.examples[0].to_dict())
        if claim.argument:
            fields["argument"] = claim.argument
        return fields

    def __repr__(self) -> str:
        return f"<{self.claim.id}: {self.status}>"


@dataclass(frozen=True, repr=False)
class EmpiricalFinding(Finding):
    measurements: tuple[Measurement, ...]  # none if the data is absent

    @property
    def status(self) -> Status:
        if not self.measurements:
            return Status.SKIPPED
        if all(measurement.holds for measurement in self.measurements):
            return Status.REPRODUCED
        return Status.NOT_REPRODUCED

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        if self.measurements:
            fields["measurements"] = [measurement.to_dict() for measurement in self.measurements]
        return fields


def _refutation(answer: Answer) -> dict[str, Any]:
    """With the fields of a counted example, and those of `check` if the goal is one of its kind."""
    example, goal = answer.counterexample, answer.goal
    assert example is not None
    fields, facts = example.to_dict(), []
    if isinstance(goal, Comparison):
        failing = OPPOSITE[goal.relations[example.link]]
        facts.append(ComputedFact("the two sides", example.left, failing, example.right))
    if _asks_if_optimal(answer):
        fields = (Verdict(answer.decision).counterexample or example).to_dict()
    return fields | Example(answer.sentence, tuple(facts), (example.world,)).to_dict()


def _asks_if_optimal(answer: Answer) -> bool:
    setting = answer.assumption.setting
    match answer.goal:
        case Comparison((Term() as ranked, Term() as other), (">=",)):
            is_plain = not setting.is_dealt and not setting.network.traits
            return is_plain and other.ranker.is_arbitrary and ranked.metric == other.metric
    return False


@lru_cache(maxsize=1000)
def examine(claim: Claim) -> Finding:
    """Decide a claim, and those that it names. A claim is decided once, however often it is used.

    >>> examine(Claim("true(f) >= true(any)", fails="true(pop) >= true(any)")).status
    'proved'
    """
    outcomes = [_outcome(claim, goal, is_said_to_fail=False) for goal in claim.goals]
    outcomes += [_outcome(claim, goal, is_said_to_fail=True) for goal in claim.fails]
    examples = tuple(claim.examples()) if claim.examples else ()
    instead = None if claim.instead is None else examine(claim.instead)
    premises = tuple(map(examine, claim.uses))
    return Finding(claim, tuple(outcomes), examples, premises, instead=instead)


def _outcome(claim: Claim, goal: Goal, *, is_said_to_fail: bool) -> GoalOutcome:
    clock = Clock(TIME_LIMIT if claim.time_limit is None else claim.time_limit)
    try:
        assumption, statement = pose(**goal.to_dict(), search=Search(clock), known=_KNOWN)
        decision = Decision(assumption, statement)
        if claim.expect != Status.REFUTED and not is_said_to_fail:
            # `decide` samples for a counterexample first, which a true goal only waits for.
            with clock.share(1 / 4):
                decision = Decision(assumption, statement, theorem_of(assumption, statement))
        if decision.status == Status.UNKNOWN:
            decision = decide(assumption, statement)
    except CrowdpopError as error:
        raise CrowdpopError(f"In the claim {claim.id}: {error}") from None
    return GoalOutcome(goal, Answer(assumption, statement, decision), is_said_to_fail)

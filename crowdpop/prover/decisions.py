"""Deciding one goal: the kernel's theorem, an exactly checked counterexample, or neither."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from crowdpop.language.tree import Expression, Statement, compares_rankings
from crowdpop.model.counterexamples import Counterexample
from crowdpop.prover import misreadings
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.kernel.rules import gaps_of, top_item_questions
from crowdpop.prover.kernel.theorems import Open, Theorem
from crowdpop.prover.search.attempts import Attempt
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.copies import from_point
from crowdpop.prover.search.points import simplest
from crowdpop.prover.search.search import Found


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    ARGUED = "argued"
    UNKNOWN = "unknown"
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not-reproduced"
    SKIPPED = "skipped"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Decision:
    """The status is read from the evidence, so nothing is proved without the kernel's theorem."""

    assumption: Assumption
    goal: Statement
    theorem: Theorem | None = None
    counterexample: Counterexample | None = None

    @property
    def status(self) -> Status:
        theorem = self.theorem
        if theorem and theorem.goal == self.goal and theorem.setting is self.assumption.setting:
            return Status.PROVED
        if theorem is None and self.counterexample is not None:
            return Status.REFUTED
        return Status.UNKNOWN

    @property
    def is_certified(self) -> bool:
        """Proved by exact identities alone, with no trust in Z3."""
        if self.theorem is None:
            return False
        return all(each.proof.is_certificate for each in self.theorem.all_closed())

    @property
    def carries_to_cut_offs(self) -> bool:
        """Is it also proved for P@k and DCG?"""
        return self.theorem is not None and self.theorem.carries_to_cut_offs


def decide(assumption: Assumption, goal: Statement) -> Decision:
    """Raises a CrowdpopError if the goal has no value for some item that meets the givens."""
    with assumption.search.clock.share(), suppress(OutOfTime, TooLarge):
        require_defined(assumption, goal)
        if example := sampled(assumption, goal, (2,)):
            return Decision(assumption, goal, counterexample=example)
        attempt = Attempt(assumption.search)
        if theorem := _theorem(assumption, goal, attempt):
            return Decision(assumption, goal, theorem)
        example = _counterexample(assumption, goal, attempt)
        return Decision(assumption, goal, counterexample=example)
    return Decision(assumption, goal)


def theorem_of(
    assumption: Assumption, goal: Statement, *, wants_certificates: bool = True
) -> Theorem | None:
    """The kernel's theorem, with no search for a counterexample."""
    attempt = Attempt(assumption.search, wants_certificates=wants_certificates)
    return _theorem(assumption, goal, attempt)


def _theorem(assumption: Assumption, goal: Statement, attempt: Attempt) -> Theorem | None:
    with suppress(Open, OutOfTime, TooLarge):
        if assumption.witness is not None:
            return assumption.kernel.prove(goal, assumption.witness, attempt)
    return None


def require_defined(assumption: Assumption, about: Statement | Expression) -> None:
    """Refuse an expression if some item that meets the givens is found to leave it no value."""
    attempt = Attempt(assumption.search)
    try:
        assumption.kernel.definedness(about, attempt)
    except Open as failure:
        node = failure.question.facts[-1].source.node if failure.question else None
        if node is not None and attempt.found:
            with suppress(ArithmeticError):
                space, point = attempt.found[-1]
                world = space.world(simplest(space, point), ["x"])
                raise misreadings.undefined(node, world) from None


def sampled(
    assumption: Assumption, goal: Statement, sizes: tuple[int, ...], *, is_thorough: bool = False
) -> Counterexample | None:
    """A counterexample among small random catalogues of these sizes, for a goal with terms."""
    if not compares_rankings(goal):
        return None
    for size in sizes:
        if example := assumption.catalogues.against(goal, size, is_thorough=is_thorough):
            return example
    return None


def _counterexample(
    assumption: Assumption, goal: Statement, attempt: Attempt
) -> Counterexample | None:
    """From the points at which the kernel's questions failed, or else from a longer sampling."""
    setting, search = assumption.setting, assumption.search
    gaps = []
    if compares_rankings(goal):
        gaps = list(gaps_of(goal))
    about_the_goal = [goal] + [gap.expression for gap in gaps]
    if setting.network.traits:
        # With many copies all groups are shown the same items, however they rate.
        for gap in gaps:
            question = next(top_item_questions(setting, gap, setting.groups, {}))
            with search.briefly():
                answer = search.answer(question)
            if isinstance(answer, Found):
                attempt.found.append(answer)
    # The last rule that was tried knows most, so its points come first.
    for found in attempt.found[::-1]:
        if found.space.work.question.facts[-1].source.node in about_the_goal:
            example = from_point(setting, goal, found, search)
            if example is not None:
                return example
    return sampled(assumption, goal, (1, 2, 3), is_thorough=True)

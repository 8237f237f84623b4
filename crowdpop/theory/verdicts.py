"""Is a ranker optimal for a target, under an assumption?

It is when, for any two items and any constants that meet the statements, ranker(x) ≥ ranker(y)
implies target(x) ≥ target(y). By Lemma 1 that makes it optimal for any number of items, however
its ties are broken.
"""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from crowdpop.errors import CrowdpopError
from crowdpop.theory.assumption import Assumption, irreducible, possible
from crowdpop.theory.certificates import Certificate, certify
from crowdpop.theory.conditions import Clause, Condition, Point, compare
from crowdpop.theory.formulas import OPTIMAL, Number
from crowdpop.theory.rankers import Ranker, Score, score
from crowdpop.theory.search import any_point, simple_point
from crowdpop.theory.solver import TIME_LIMIT, Obligation, OutOfTime
from crowdpop.theory.worlds import World

_SIDE_QUESTION_TIME_LIMIT = 0.5


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not-reproduced"
    SKIPPED = "skipped"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Counterexample:
    """Two items: the ranker weakly prefers the first, the target strictly prefers the second."""

    world: World
    ranker_scores: tuple[Number, ...]
    target_scores: tuple[Number, ...]
    precisions: tuple[Number, Number]  # in the ranker's order, then in the other

    @property
    def is_tie(self) -> bool:
        return compare(self.ranker_scores[0], "=", self.ranker_scores[1])

    def to_dict(self) -> dict[str, Any]:
        return self.world.to_dict() | {
            "ranker_scores": list(map(str, self.ranker_scores)),
            "target_scores": list(map(str, self.target_scores)),
            "precision": {"ranked": str(self.precisions[0]), "swapped": str(self.precisions[1])},
            "tie": self.is_tie,
        }


@dataclass(frozen=True)
class Question:
    assumption: Assumption
    ranker: Ranker
    target: str
    time_limit: float

    @cached_property
    def scores(self) -> tuple[Score, Score]:
        target = Ranker.built_in(OPTIMAL[self.target])
        return (
            score(self.ranker, self.assumption, self.time_limit),
            score(target, self.assumption, self.time_limit),
        )

    def ordered(self, of: Score, relation: str) -> Condition:
        x, y = map(self.assumption.recipe.of_item, "xy")
        return of.quotient.replaced(x).compared(relation, of.quotient.replaced(y))

    def failure(self, preference: str) -> tuple[Clause, ...]:
        """The ranker prefers x, weakly (">=") or strictly (">"), but y is better."""
        ranker, target = self.scores
        premises = self.assumption.recipe.premises("xy")
        return (*premises, self.ordered(ranker, preference), self.ordered(target, "<"))

    def is_proved(self) -> bool:
        if any_point(self.failure(">="), self.time_limit) is not None:
            return False
        if not self.assumption.shown_possible:
            raise OutOfTime  # statements that nothing meets would "prove" anything
        return True

    def counterexample(self) -> Counterexample:
        """For a ranker that is not optimal: a strict reversal if there is one, else a tie."""
        strict = None
        with suppress(OutOfTime):
            strict = simple_point(
                self.failure(">"), min(self.time_limit, _SIDE_QUESTION_TIME_LIMIT)
            )
        return self._checked(strict or simple_point(self.failure(">="), self.time_limit) or {})

    def _checked(self, point: Point) -> Counterexample:
        """Start again from the statements and formulas as given, in exact arithmetic."""
        ranker = self.scores[0]
        world = self.assumption.world(point, "xy", ranker.constants)
        ranks = world.values(ranker.original)
        worth = world.scores(OPTIMAL[self.target])
        ranked, swapped = (world.precision(order, self.target) for order in [(0, 1), (1, 0)])
        is_failure = compare(ranks[0], ">=", ranks[1]) and compare(ranked, "<", swapped)
        if not (is_failure and self.assumption.admits(world)):
            raise AssertionError(f"{world} fails the exact check for {self}")
        return Counterexample(world, tuple(ranks), tuple(worth), (ranked, swapped))


@dataclass(frozen=True, repr=False)
class Verdict:
    question: Question
    status: Status
    counterexample: Counterexample | None = None

    @property
    def ranker(self) -> str:
        return self.question.ranker.name

    @property
    def target(self) -> str:
        return self.question.target

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        """What another solver has to find unsatisfiable to confirm a proof."""
        if self.status != Status.PROVED:
            return ()
        about = f"{self.ranker} is optimal for {self.target} precision"
        denominators = [each for score in self.question.scores for each in score.obligations]
        return (Obligation(about, self.question.failure(">=")), *dict.fromkeys(denominators))

    @cached_property
    def certificate(self) -> Certificate | None:
        if self.status != Status.PROVED:
            return None
        ranker, target = self.question.scores
        preference = self.question.ordered(ranker, ">=")
        recipe = self.question.assumption.recipe
        return certify(recipe, ranker.simplified, target.simplified, preference)

    @cached_property
    def needed(self) -> tuple[str, ...] | None:
        """Statements that prove it on their own, and of which no single one could be dropped."""
        if self.status != Status.PROVED:
            return None
        assumption = self.question.assumption
        limit = min(self.question.time_limit, _SIDE_QUESTION_TIME_LIMIT)

        def suffices(texts: tuple[str, ...]) -> bool:
            with suppress(OutOfTime, CrowdpopError):  # then the dropped statement stays
                if weaker := possible(texts, assumption.parameters, limit):
                    return Question(weaker, self.question.ranker, self.target, limit).is_proved()
            return False

        return irreducible(assumption.texts, suffices)

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"ranker": self.ranker, "target": self.target}
        fields["status"] = self.status.value
        if self.counterexample:
            fields["counterexample"] = self.counterexample.to_dict()
        if self.needed is not None:
            fields["needed"] = list(self.needed)
            fields["certificate"] = self.certificate and self.certificate.to_dict()
        return fields

    def __repr__(self) -> str:
        return f"<{self.ranker} optimal for {self.target} precision: {self.status}>"


def decide(
    assumption: Assumption, ranker: Ranker | str, target: str, *, time_limit: float = TIME_LIMIT
) -> Verdict:
    """
    >>> from crowdpop.theory.assumption import assume
    >>> decide(assume("relevance-independent"), "avg", "true")
    <avg optimal for true precision: proved>
    """
    ranker = Ranker.built_in(ranker) if isinstance(ranker, str) else ranker
    question = Question(assumption, ranker, target, time_limit)
    try:
        is_proved = question.is_proved()
    except OutOfTime:
        return Verdict(question, Status.UNKNOWN)
    if is_proved:
        return Verdict(question, Status.PROVED)
    return Verdict(question, Status.REFUTED, question.counterexample())

"""Is a ranker optimal? That is the goal `true(pop) >= true(any)`, and its kin."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Comparison, Statement, Term, parts
from crowdpop.model.counterexamples import Counterexample, refute
from crowdpop.model.meaning import Value
from crowdpop.model.numbers import sign, spelt_number
from crowdpop.model.world import World
from crowdpop.prover.advice import is_proved, remedy, sure_share
from crowdpop.prover.assumptions import irreducible
from crowdpop.prover.decisions import Decision, Status

if TYPE_CHECKING:
    from crowdpop.prover.differences import Differences


@dataclass(frozen=True)
class Reversal:
    """A counterexample with its items in the ranker's order, and their scores."""

    example: Counterexample
    ranker_scores: tuple[Value, ...]
    target_scores: tuple[Value, ...]

    @property
    def world(self) -> World:
        return self.example.world

    @property
    def precisions(self) -> tuple[Value, Value]:
        """In the ranker's order, then in a better one."""
        return self.example.left, self.example.right

    @property
    def is_tie(self) -> bool:
        return sign(self.ranker_scores[0] - self.ranker_scores[1]) == 0

    def to_dict(self) -> dict[str, Any]:
        ranked, swapped = map(spelt_number, self.example.sides)
        return self.example.to_dict() | {
            "ranker_scores": list(map(spelt_number, self.ranker_scores)),
            "target_scores": list(map(spelt_number, self.target_scores)),
            "precision": {"ranked": ranked, "swapped": swapped},
            "tie": self.is_tie,
        }


@dataclass(frozen=True, repr=False)
class Verdict:
    """All but the decision is worked out when it is first asked for, within the time limit."""

    decision: Decision

    @property
    def goal(self) -> Comparison:
        assert isinstance(self.decision.goal, Comparison)
        return self.decision.goal

    @property
    def term(self) -> Term:
        return parts(self.goal, Term)[0]

    @property
    def ranker(self) -> str:
        return self.term.ranker.name

    @property
    def target(self) -> str:
        return self.term.name

    @property
    def status(self) -> Status:
        return self.decision.status

    @cached_property
    def counterexample(self) -> Reversal | None:
        example, score = self.decision.counterexample, self.term.ranker.score
        if example is None or score is None:
            return None
        order = next(iter(example.orders.values()))
        items = tuple(example.world.items[place] for place in order)
        copies = tuple(example.world.copies[place] for place in order)
        world = replace(example.world, items=items, copies=copies)
        example = refute(self.decision.assumption.setting, self.goal, world) or example
        values = example.world.values
        return Reversal(example, tuple(values(score)), tuple(values(self.term.metric)))

    @cached_property
    def certificate(self) -> "Differences | None":
        from crowdpop.prover.differences import factored_differences  # SymPy is slow to import

        assumption, score = self.decision.assumption, self.term.ranker.score
        if self.status != Status.PROVED or score is None or assumption.network.traits:
            return None
        return factored_differences(assumption, score, self.term.metric)

    @cached_property
    def needed(self) -> tuple[str, ...] | None:
        """Statements that prove it on their own, and of which no single one could be dropped."""
        if self.status != Status.PROVED:
            return None
        assumption = self.decision.assumption

        def suffices(statements: list[Statement]) -> bool:
            with suppress(CrowdpopError), assumption.search.briefly():  # else the dropped one stays
                return is_proved(assumption.with_statements(statements), self.goal)
            return False

        return tuple(each.text for each in irreducible(assumption.statements, suffices))

    @cached_property
    def share(self) -> str | None:
        """If it is not optimal: the share of the best that it is sure to reach."""
        if self.status != Status.REFUTED:
            return None
        return sure_share(self.decision.assumption, self.goal)

    @cached_property
    def remedy(self) -> str | None:
        """If it is not optimal: a smallest added independence that would make it so."""
        if self.status != Status.REFUTED:
            return None
        return remedy(self.decision.assumption, self.goal)

    def to_dict(self, *, with_advice: bool = True) -> dict[str, Any]:
        fields: dict[str, Any] = {"ranker": self.ranker, "target": self.target}
        fields["status"] = self.status.value
        if self.counterexample:
            fields["counterexample"] = self.counterexample.to_dict()
        if self.counterexample and with_advice:
            fields |= {"share": self.share, "remedy": self.remedy}
        if self.needed is not None:
            fields["needed"] = list(self.needed)
            fields["certificate"] = self.certificate and self.certificate.to_dict()
            fields["certified"] = self.decision.is_certified
        return fields

    def __bool__(self) -> bool:
        """True only if it is proved."""
        return self.status == Status.PROVED

    def __repr__(self) -> str:
        return f"<{self.ranker} optimal for {self.target} precision: {self.status}>"

"""Everything that follows from an assumption."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Expr, Symbol

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import symbols_of
from crowdpop.theory.assumption import Assumption
from crowdpop.theory.conditions import Condition, Either, Quotient
from crowdpop.theory.formulas import OPTIMAL, Item
from crowdpop.theory.rankers import BUILT_IN, Ranker, assume_for, formula
from crowdpop.theory.search import any_point
from crowdpop.theory.solver import TIME_LIMIT, OutOfTime
from crowdpop.theory.verdicts import Status, Verdict, decide

QUESTIONS = (
    ("pop", "true"),
    ("pop", "observed"),
    ("avg", "true"),
    ("avg", "observed"),
    ("f_hat", "true"),
)


@dataclass(frozen=True, repr=False)
class Check:
    assumption: Assumption
    rankers: tuple[Ranker, ...]  # the user's own
    verdicts: tuple[Verdict, ...]

    def verdict(self, ranker: str, target: str) -> Verdict:
        for verdict in self.verdicts:
            if (verdict.ranker, verdict.target) == (ranker, target):
                return verdict
        asked = ", ".join(f"({v.ranker!r}, {v.target!r})" for v in self.verdicts)
        raise CrowdpopError(f"There is no verdict on {(ranker, target)}. There are: {asked}.")

    @cached_property
    def formulas(self) -> dict[str, Expr]:
        """f, f_hat, pop, avg and the user's rankers under the assumption, as SymPy expressions."""
        rankers = [*map(Ranker.built_in, BUILT_IN), *self.rankers]
        return {ranker.name: formula(ranker, self.assumption) for ranker in rankers}

    @property
    def symbols(self) -> dict[str, Symbol]:
        """The symbols in `formulas`, by name: they differ from SymPy's plain ones."""
        return {str(symbol): symbol for symbol in symbols_of(*self.formulas.values())}

    @cached_property
    def items_are_identical(self) -> bool:
        recipe = self.assumption.recipe
        x, y = map(recipe.of_item, "xy")
        fields = [Quotient.of(getattr(recipe.item, name)) for name in Item._fields]
        differences: list[Condition] = [q.replaced(x).compared("!=", q.replaced(y)) for q in fields]
        differ = (*recipe.premises("xy"), Either(tuple(differences)))
        with suppress(OutOfTime):
            time_limit = self.verdicts[0].question.time_limit
            return any_point(differ, time_limit) is None
        return False

    @property
    def sentence(self) -> str:
        """The five standard verdicts in plain words."""
        statuses = [self.verdict(*question).status for question in QUESTIONS]
        if undecided := statuses.count(Status.UNKNOWN):
            return f"The solver ran out of time on {undecided} of the 5 main questions."
        if self.items_are_identical:
            return "These statements leave all items identical, so every order is optimal."
        pop, pop_offline, avg, avg_offline, agree = (s == Status.PROVED for s in statuses)
        truth = {
            (True, True): "Popularity and the average rating are both truly optimal",
            (True, False): "Popularity is truly optimal and the average rating need not be",
            (False, True): "The average rating is truly optimal",
            (False, False): "Neither popularity nor the average rating is always truly optimal",
        }[pop, avg]
        if self.formulas["f_hat"] == 0:
            return f"{truth}, and an offline test scores 0 for every order."
        if agree:
            return f"{truth}, and the order that wins an offline test is truly the best."
        if avg and not pop and not avg_offline:
            return f"{truth}, but an offline test can prefer popularity."
        if pop_offline and not pop:
            return f"{truth}, yet popularity always wins an offline test."
        return (
            f"{truth}, {'but' if pop or avg else 'and'} an offline test can favour a worse order."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "statements": list(self.assumption.texts),
            "equations": [
                line for statement in self.assumption.statements for line in statement.equations()
            ],
            "formulas": {name: str(expr) for name, expr in self.formulas.items()},
            "verdicts": [verdict.to_dict() for verdict in self.verdicts],
            "items_identical": self.items_are_identical,
            "summary": self.sentence,
        }

    def __repr__(self) -> str:
        return f"<Check: {self.sentence}>"


def check(
    *statements: str, rankers: Mapping[str, str] | None = None, time_limit: float = TIME_LIMIT
) -> Check:
    """Decide when popularity, the average rating and your own rankers are optimal.

    `rankers` maps names to expressions. `time_limit` is in seconds, for each question put to the
    solver; past it the verdict is "unknown".

    >>> check("rated _||_ rel | i")
    <Check: The average rating is truly optimal, but an offline test can prefer popularity.>
    """
    if not time_limit > 0:
        raise CrowdpopError(f"The time limit must be above 0 seconds, not {time_limit}.")
    assumption, own = assume_for(statements, rankers, time_limit)
    # The user's rankers go first, so that a mistake in one is reported at once.
    extra = [
        decide(assumption, r, target, time_limit=time_limit) for r in own for target in OPTIMAL
    ]
    usual = [decide(assumption, *question, time_limit=time_limit) for question in QUESTIONS]
    return Check(assumption, own, (*usual, *extra))

"""`check`: the standard questions about an assumption."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import TYPE_CHECKING, Any

from crowdpop.errors import CrowdpopError
from crowdpop.language.names import METRICS, REPORTED_SCORES, SCORES
from crowdpop.language.tree import Comparison, Expression, Place, Ranker, Term
from crowdpop.prover.assumptions import Assumption, assume
from crowdpop.prover.decisions import Decision, Status, decide, require_defined
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.misreadings import question_hints
from crowdpop.prover.notes import are_items_identical, idle_givens, vacuity_notes
from crowdpop.prover.search.clock import TIME_LIMIT, Clock
from crowdpop.prover.search.search import Search
from crowdpop.prover.summaries import positive_names, ranker_clause, standard_clause
from crowdpop.prover.verdicts import Verdict

if TYPE_CHECKING:
    from sympy import Expr, Symbol

    from crowdpop.prover.formulas import Algebra

_SHARE_FOR_VERDICTS = 0.85  # of the time; the rest is kept for the notes and the advice
_SECONDS_FOR_A_SECOND_TRY = 0.5  # with full effort, where a brief one decides no comparison
TARGETS = ("true", "observed")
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
    verdicts: tuple[Verdict, ...]  # on QUESTIONS, then on the user's rankers

    def verdict(self, ranker: str, target: str) -> Verdict:
        for verdict in self.verdicts:
            if (verdict.ranker, verdict.target) == (ranker, target):
                return verdict
        asked = [(verdict.ranker, verdict.target) for verdict in self.verdicts]
        raise CrowdpopError(f"There is no verdict on {(ranker, target)}. There are: {asked}.")

    @property
    def decisions(self) -> dict[str, Decision]:
        """Every verdict's decision, by a name that a file can have."""
        return {f"{each.ranker}-{each.target}": each.decision for each in self.verdicts}

    @cached_property
    def comparisons(self) -> tuple[Decision, ...]:
        """Is popularity never worse than the average rating, or the other way, in each target?"""
        decisions = []
        for target, names in product(TARGETS, [("pop", "avg"), ("avg", "pop")]):
            first, second = map(self.assumption.vocabulary.ranker, names)
            goal = _at_least_as_good(self.assumption, target, first, second)
            with self.assumption.search.briefly():
                decision = decide(self.assumption, goal)
            if decision.status == Status.UNKNOWN:
                with self.assumption.search.clock.share(most=_SECONDS_FOR_A_SECOND_TRY):
                    decision = decide(self.assumption, goal)
            decisions.append(decision)
        return tuple(decisions)

    @cached_property
    def scores(self) -> dict[str, Expression]:
        """f, f_hat, pop, avg and the user's rankers."""
        vocabulary = self.assumption.vocabulary
        scores: dict[str, Expression] = {name: SCORES[name] for name in REPORTED_SCORES}
        for name, text in vocabulary.rankers.items():
            scores[name] = vocabulary.expression(text)
        return scores

    @cached_property
    def algebra(self) -> "Algebra":
        from crowdpop.prover.formulas import Algebra  # SymPy is slow to import

        return Algebra(self.assumption, list(self.scores.values()))

    @cached_property
    def formulas(self) -> dict[str, "Expr"]:
        """The scores under the assumption, as SymPy expressions, but for any too long to use."""
        formulas = {}
        for name, score in self.scores.items():
            with suppress(TooLarge):
                formulas[name] = self.algebra.solved(score)
        return formulas

    @property
    def symbols(self) -> dict[str, "Symbol"]:
        """The symbols in `formulas`, by name."""
        symbols = {}
        for formula in self.formulas.values():
            for symbol in formula.free_symbols:
                symbols[str(symbol)] = symbol
        return dict(sorted(symbols.items()))

    @cached_property
    def items_are_identical(self) -> bool:
        return all(self.verdicts) and are_items_identical(self.assumption)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader should know before relying on the verdicts."""
        maybe_tied = {}
        for target in TARGETS:
            if all(verdict for verdict in self.verdicts if verdict.target == target):
                maybe_tied[target] = SCORES[METRICS[target]]
        notes = list(question_hints(self.assumption.statements))
        notes += idle_givens(self.assumption)
        notes += vacuity_notes(self.assumption, maybe_tied)
        return notes

    @property
    def headline(self) -> str:
        """The five standard verdicts in plain words."""
        statuses = [verdict.status for verdict in self.verdicts[: len(QUESTIONS)]]
        clause = standard_clause(statuses, self.assumption.setting)
        if self.items_are_identical:
            clause = "These statements leave all items identical, so every order is optimal"
        return f"{clause}{positive_names(self.assumption.statements)}."

    @property
    def on_own_rankers(self) -> str:
        """The verdicts on the user's rankers in plain words, or nothing if there are none."""
        clauses = []
        for name in self.assumption.vocabulary.rankers:
            statuses = {target: self.verdict(name, target).status for target in TARGETS}
            clauses.append(ranker_clause(name, statuses) + positive_names((self.scores[name],)))
        if not clauses:
            return ""
        return f"Of your rankers, {'; '.join(clauses)}."

    @property
    def sentence(self) -> str:
        return f"{self.headline} {self.on_own_rankers}".strip()

    def to_dict(self) -> dict[str, Any]:
        equations: list[str] = []
        for statement in self.assumption.statements:
            with suppress(TooLarge):
                equations += map(str, self.algebra.meaning(statement))
        comparisons = []
        for decision in self.comparisons:
            comparisons.append({"goal": decision.goal.text, "status": decision.status})
        return {
            "statements": list(self.assumption.texts),
            "equations": equations,
            "formulas": {name: str(formula) for name, formula in self.formulas.items()},
            "verdicts": [verdict.to_dict() for verdict in self.verdicts],
            "comparisons": comparisons,
            "items_identical": self.items_are_identical,
            "notes": self.notes,
            "summary": self.sentence,
        }

    def __repr__(self) -> str:
        return f"<Check: {self.sentence}>"


def check(
    *statements: str,
    rankers: Mapping[str, str] | None = None,
    time_limit: float = TIME_LIMIT,
    progress: Callable[[int, int], None] | None = None,
) -> Check:
    """Decide when popularity, the average rating and your own rankers are optimal.

    `rankers` maps names to expressions. `time_limit` bounds all the work, in seconds; a verdict
    that is not reached by then is "unknown".

    >>> check("rated _||_ rel | i")
    <Check: The average rating is truly optimal, but an offline test can prefer popularity.>
    """
    if len(statements) == 1 and isinstance(statements[0], list | tuple):  # as `prove` takes them
        statements = tuple(statements[0])
    assumption = assume(statements, rankers=rankers, search=Search(Clock(time_limit)))
    return check_under(assumption, progress)


def check_under(
    assumption: Assumption, progress: Callable[[int, int], None] | None = None
) -> Check:
    vocabulary = assumption.vocabulary
    goals = []
    for name, target in chain(QUESTIONS, product(vocabulary.rankers, TARGETS)):
        goals.append(_at_least_as_good(assumption, target, vocabulary.ranker(name), Ranker("any")))
    with assumption.search.clock.share(_SHARE_FOR_VERDICTS):
        decisions = _decided(assumption, goals, progress)
    return Check(assumption, tuple(map(Verdict, decisions)))


def _at_least_as_good(
    assumption: Assumption, target: str, first: Ranker, second: Ranker
) -> Comparison:
    """The goal is built and not parsed, since a ranker of `check` may have a name like `v1.2`."""
    metric = assumption.vocabulary.metric(target)
    sides = Term(target, metric, first), Term(target, metric, second)
    text = f"{target}({first.name}) >= {target}({second.name})"
    return Comparison(sides, (">=",), place=Place.whole(text))


def _decided(
    assumption: Assumption, goals: Sequence[Comparison], progress: Callable[[int, int], None] | None
) -> list[Decision]:
    """Each goal gets an equal share of the time, and one that runs out then gets a second try."""
    clock = assumption.search.clock
    with suppress(TooLarge), clock.share(1 / 2):
        for goal in goals:  # a mistake in a ranker is reported at once
            require_defined(assumption, goal)
    decisions = {}
    pending = list(range(len(goals)))
    for _ in range(2):
        ran_out = []
        for done, place in enumerate(pending):
            if progress:
                progress(len(goals) - len(pending) + done, len(goals))
            with clock.share(1 / (len(pending) - done)):
                decisions[place] = decide(assumption, goals[place])
                if decisions[place].status == Status.UNKNOWN and clock.left <= 0:
                    ran_out.append(place)
        pending = ran_out
    return list(decisions.values())

"""The steps that an argument is made of. Each one works out for itself whether it holds.

A step's text is plain prose, with mathematics between dollar signs.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from sympy import Expr, Pow, S

from crowdpop.theory.algebra import factored
from crowdpop.theory.assumption import Assumption
from crowdpop.theory.conditions import Condition, Either, Quotient, compare
from crowdpop.theory.formulas import Number
from crowdpop.theory.model import derive
from crowdpop.theory.search import any_point
from crowdpop.theory.solver import TIME_LIMIT, Obligation, OutOfTime
from crowdpop.theory.verdicts import Status, Verdict
from crowdpop.theory.worlds import World


@dataclass(frozen=True)
class Step:
    text: str

    @property
    def holds(self) -> bool:
        raise NotImplementedError

    @property
    def refutes(self) -> bool:
        """If it holds, is the claim false?"""
        return False

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        return ()


@dataclass(frozen=True)
class Assuming(Step):
    """Statements of the assumption language, with the equations that they mean."""

    assumption: Assumption

    @property
    def holds(self) -> bool:
        return self.assumption.shown_possible


@dataclass(frozen=True)
class Simplified(Assuming):
    """A score, derived from the joint distribution, then put under the assumption."""

    score: str

    @property
    def forms(self) -> tuple[Expr, Expr]:
        general = derive(self.score, self.assumption.parameters)
        return general, self.assumption.recipe.apply(general)


@dataclass(frozen=True)
class Identity(Step):
    """All the forms are the same function. SymPy expands their differences to zero."""

    name: str  # LaTeX for the quantity, or empty
    forms: tuple[Expr, ...]

    @cached_property
    def holds(self) -> bool:
        differences = [factored(first - second) for first, second in pairwise(self.forms)]
        return all(map(_is_defined, self.forms)) and {d.coefficient for d in differences} == {0}

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        # SymPy's plain common denominator, so that the solver sees the forms before any factoring.
        forms = [Quotient(*form.as_numer_denom()) for form in self.forms]
        unequal = Either(tuple(first.compared("!=", second) for first, second in pairwise(forms)))
        return (Obligation(self.text, (unequal,)),)


@dataclass(frozen=True)
class Implication(Step):
    """Z3 finds that the givens can be met, and never without the conclusions."""

    given: tuple[Condition, ...]
    then: tuple[Condition, ...]

    @cached_property
    def holds(self) -> bool:
        if not all(_is_defined(c.left) and _is_defined(c.right) for c in (*self.given, *self.then)):
            return False
        given = tuple(map(_cleared, self.given))
        with suppress(OutOfTime):
            is_vacuous = any_point(given, TIME_LIMIT) is None
            return not is_vacuous and any_point(self.obligations[0].clauses, TIME_LIMIT) is None
        return False

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        failure = Either(tuple(_cleared(conclusion).negated() for conclusion in self.then))
        return (Obligation(self.text, (*map(_cleared, self.given), failure)),)


@dataclass(frozen=True)
class Decision(Step):
    """The claim says that a ranker is optimal, so it shares that verdict."""

    verdict: Verdict

    @property
    def holds(self) -> bool:
        return self.verdict.status != Status.UNKNOWN

    @property
    def refutes(self) -> bool:
        return self.verdict.status == Status.REFUTED

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        return self.verdict.obligations


@dataclass(frozen=True)
class NotOptimal(Step):
    """A ranker can fail to be optimal: a limit of the claim, or the claim itself."""

    verdict: Verdict

    @property
    def holds(self) -> bool:
        return self.verdict.status == Status.REFUTED


class Fact(NamedTuple):
    """A comparison of two numbers that were computed."""

    about: str
    left: Number
    relation: str
    right: Number

    @property
    def holds(self) -> bool:
        return compare(self.left, self.relation, self.right)

    def to_dict(self) -> dict[str, Any]:
        plain = {k: v if isinstance(v, float) else str(v) for k, v in self._asdict().items()}
        return plain | {"holds": self.holds}


@dataclass(frozen=True)
class Example(Step):
    """Facts in exact arithmetic, about worlds that meet the assumption if there is one."""

    facts: tuple[Fact, ...]
    worlds: tuple[World, ...] = ()
    assumption: Assumption | None = None

    @property
    def holds(self) -> bool:
        is_admitted = not self.assumption or all(map(self.assumption.admits, self.worlds))
        return bool(self.facts) and is_admitted and all(fact.holds for fact in self.facts)

    def to_dict(self) -> dict[str, Any]:
        worlds = [world.to_dict() for world in self.worlds]
        return {"about": self.text, "worlds": worlds, "facts": [f.to_dict() for f in self.facts]}


class Refutation(Example):
    """An example in which the claim's premises hold and its conclusion does not."""

    @property
    def refutes(self) -> bool:
        return True


@dataclass(frozen=True)
class Measurement(Step):
    """Comparisons of measured numbers, with where they come from."""

    facts: tuple[Fact, ...]
    source: str  # the data set and the seed

    @property
    def holds(self) -> bool:
        return bool(self.facts) and all(fact.holds for fact in self.facts)

    def to_dict(self) -> dict[str, Any]:
        facts = [fact.to_dict() for fact in self.facts]
        return {"about": self.text, "source": self.source, "facts": facts}


def equal(text: str, *forms: Number, name: str = "") -> Identity:
    return Identity(text, name, tuple(S.Zero + form for form in forms))


def implies(
    text: str, given: list[tuple[Number, str, Number]], then: list[tuple[Number, str, Number]]
) -> Implication:
    def conditions(triples: list[tuple[Number, str, Number]]) -> tuple[Condition, ...]:
        return tuple(
            Condition(S.Zero + left, sign, S.Zero + right) for left, sign, right in triples
        )

    return Implication(text, conditions(given), conditions(then))


def _is_defined(expr: Expr) -> bool:
    """Is each denominator, as written, evidently never zero?"""
    divisors = [power.base for power in expr.atoms(Pow) if power.exp < 0]
    return all(factored(each).coefficient and not factored(each).zeros() for each in divisors)


def _cleared(condition: Condition) -> Condition:
    return Quotient.of(condition.left).compared(condition.relation, Quotient.of(condition.right))

"""The sharp value of a constant: a proof at one end of a bracket, a counterexample at the other."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor
from typing import Any

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import (
    Comparison,
    Constant,
    Node,
    Number,
    Operation,
    Spacing,
    Statement,
    compares_rankings,
    parts,
    rewritten,
)
from crowdpop.prover.assumptions import Assumption, Contradiction
from crowdpop.prover.decisions import Decision, Status, decide, theorem_of
from crowdpop.prover.kernel.rules import gaps_of, top_item_questions
from crowdpop.prover.kernel.theorems import Kernel
from crowdpop.prover.search.sharpness import fails_throughout

WIDTH = Fraction(1, 1000)
LARGEST = Fraction(10**6)
_SIMPLE_DENOMINATOR = 100
_SMALL = [Fraction(1, 2), Fraction(1, 10), WIDTH, Fraction(0)]
_LARGE = [Fraction(2), Fraction(10), Fraction(1000), LARGEST]


@dataclass(frozen=True)
class Bound:
    """The goal is proved at one value and refuted at the other. An end may be missing."""

    name: str
    is_maximum: bool
    proved: Fraction | None
    refuted: Fraction | None
    proof: Decision | None
    refutation: Decision | None
    is_exact: bool = False  # the goal fails at every value between the two
    is_interval: bool = False  # it cannot hold again beyond the refuted value

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": self.name}
        for end, value in [("proved", self.proved), ("refuted", self.refuted)]:
            fields[end] = None if value is None else str(value)
        return fields | {"exact": self.is_exact}


def sharpest(assumption: Assumption, goal: Statement, name: str, *, is_maximum: bool) -> Bound:
    """The largest or the smallest value of a constant for which the goal is proved."""
    if name == "rho":
        raise CrowdpopError("To vary rho, add the given 'rho <= c' or 'rho >= c', and name c.")
    if Constant(name) not in parts((assumption.statements, goal), Constant):
        raise CrowdpopError(f"Neither the goal nor a given has a constant named {name!r}.")
    trials = _Trials(assumption, goal, Constant(name))
    proved = bracket(trials.holds, is_maximum=is_maximum)
    proof = None if proved is None else trials.certified(proved)
    refuted, refutation = trials.nearest_refutation(proved, is_maximum=is_maximum)
    is_exact = proved is not None and refuted is not None and trials.is_exact(proved, refuted)
    is_interval = _holds_on_an_interval(assumption, goal, Constant(name))
    return Bound(name, is_maximum, proved, refuted, proof, refutation, is_exact, is_interval)


def _holds_on_an_interval(assumption: Assumption, goal: Statement, constant: Constant) -> bool:
    """Where the constant is in no given and the goal is linear in it, it holds on one interval."""
    if constant in parts(assumption.statements, Constant):
        return False
    if not isinstance(goal, Comparison) or "!=" in goal.relations:
        return False
    return all(_is_linear(side, constant) for side in goal.sides)


def _is_linear(node: Node, constant: Constant) -> bool:
    if node == constant or constant not in parts(node, Constant):
        return True
    if not isinstance(node, Operation):
        return False
    if node.operator not in "+-" and constant in parts(node.right, Constant):
        is_factor = node.operator == "*" and constant not in parts(node.left, Constant)
        return is_factor and _is_linear(node.right, constant)
    return _is_linear(node.left, constant) and _is_linear(node.right, constant)


class _Trials:
    """The goal at one value of the constant after another."""

    def __init__(self, assumption: Assumption, goal: Statement, constant: Constant) -> None:
        self.assumption = assumption
        self.goal = goal
        self.constant = constant
        self.clock = assumption.search.clock
        self.proofs: dict[Fraction, Decision | None] = {}

    def holds(self, value: Fraction) -> bool:
        """Nobody reads most of these proofs, so they get no certificates."""
        if value not in self.proofs:
            self.proofs[value] = None
            with suppress(Contradiction), self.clock.share(1 / 8):
                assumption, goal = self._at(value)
                if theorem := theorem_of(assumption, goal, wants_certificates=False):
                    self.proofs[value] = Decision(assumption, goal, theorem)
        return self.proofs[value] is not None

    def certified(self, value: Fraction) -> Decision | None:
        """The proof at a value that holds, with certificates if there is time for them."""
        with self.clock.share(1 / 2):
            assumption, goal = self._at(value)
            # A new kernel remembers no uncertified proof.
            assumption = replace(assumption, kernel=Kernel(assumption.setting))
            if theorem := theorem_of(assumption, goal):
                return Decision(assumption, goal, theorem)
        return self.proofs[value]

    def nearest_refutation(
        self, proved: Fraction | None, *, is_maximum: bool
    ) -> tuple[Fraction | None, Decision | None]:
        """Of the values beyond `proved` that were tried, the nearest with a counterexample."""
        values = sorted(self.proofs, reverse=not is_maximum)
        if proved is not None:
            values = values[values.index(proved) + 1 :]
        for value in values:
            with suppress(CrowdpopError), self.clock.share(1 / 2):
                decision = decide(*self._at(value))
                if decision.status == Status.REFUTED:
                    return value, decision
        return None, None

    def is_exact(self, proved: Fraction, refuted: Fraction) -> bool:
        """Where the top items decide a goal, a value at which they fail has a counterexample."""
        setting, goal = self.assumption.setting, self.goal
        if setting.is_dealt or setting.network.traits or parts(setting.statements, Spacing):
            return False
        if not compares_rankings(goal):
            return False
        if proved.denominator > _SIMPLE_DENOMINATOR:
            return False
        low, high = sorted([proved, refuted])
        for gap in gaps_of(goal):
            question = next(top_item_questions(setting, gap, setting.groups, {}))
            if fails_throughout(self.assumption.search, question, self.constant, low, high):
                return True
        return False

    def _at(self, value: Fraction) -> tuple[Assumption, Statement]:
        """The givens and the goal, with a number in place of the constant."""

        def change(node: Node) -> Node:
            return Number(value, place=node.place) if node == self.constant else node

        assumption = self.assumption
        if self.constant in parts(assumption.statements, Constant):
            assumption = assumption.with_statements(rewritten(assumption.statements, change))
        return assumption, rewritten(self.goal, change)


def bracket(holds: Callable[[Fraction], bool], *, is_maximum: bool) -> Fraction | None:
    """A value that holds, with one that does not within WIDTH beyond it, if there is one."""
    # Most goals get easier away from the end that is sought, so that side is tried first.
    starts = _SMALL + _LARGE if is_maximum else _LARGE + _SMALL
    good = next(filter(holds, [Fraction(1), *starts]), None)
    if good is None:
        return None
    bad = good
    while holds(bad):
        good = bad
        bad = Fraction(0)
        if is_maximum:
            bad = min(max(4 * good, Fraction(1)), LARGEST)
        if bad == good:  # the end of the range
            return good
    while True:
        trial = _next_trial(good, bad)
        if trial is None:
            return good
        if holds(trial):
            good = trial
        else:
            bad = trial


def _next_trial(good: Fraction, bad: Fraction) -> Fraction | None:
    """A value between the two, until they are close and have no simpler fraction between them."""
    if abs(bad - good) <= WIDTH:
        trial = simplest_between(good, bad)
        is_simple = trial.denominator <= _SIMPLE_DENOMINATOR or trial.denominator < good.denominator
        return trial if is_simple else None
    if good.denominator <= _SIMPLE_DENOMINATOR:
        # A simple fraction is often the answer, which one step beyond it shows.
        step = WIDTH if bad > good else -WIDTH
        return floor(good / step + 1) * step
    quarter = (bad - good) / 4
    return simplest_between(good + quarter, bad - quarter)


def simplest_between(first: Fraction, second: Fraction) -> Fraction:
    """The fraction with the smallest denominator that lies strictly between two others.

    >>> simplest_between(Fraction(833, 1000), Fraction(834, 1000))
    Fraction(5, 6)
    """
    low, high = sorted([first, second])
    denominator = 1
    while Fraction(floor(low * denominator) + 1, denominator) >= high:
        denominator += 1
    return Fraction(floor(low * denominator) + 1, denominator)

"""The sharp value of a constant: a proof at one end of a bracket, a counterexample at the other."""

from collections.abc import Callable, Iterator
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
    Spacing,
    Statement,
    Term,
    parts,
    rewritten,
)
from crowdpop.prover.assumptions import Assumption, Contradiction
from crowdpop.prover.decisions import Decision, Status, decide, theorem_of
from crowdpop.prover.kernel.rules import gaps_of, top_item_questions
from crowdpop.prover.search.sharpness import fails_throughout

WIDTH = Fraction(1, 1000)
LARGEST = Fraction(10**6)
_SIMPLE_DENOMINATOR = 100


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

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "proved": None if self.proved is None else str(self.proved),
            "refuted": None if self.refuted is None else str(self.refuted),
            "exact": self.is_exact,
        }


def with_value(node: Any, name: str, value: Fraction) -> Any:
    """The node with a number in place of a constant."""

    def change(part: Node) -> Node:
        return Number(value, place=part.place) if part == Constant(name) else part

    return rewritten(node, change)


def sharpest(assumption: Assumption, goal: Statement, name: str, *, is_maximum: bool) -> Bound:
    if name == "rho":
        raise CrowdpopError("To vary rho, add the given 'rho <= c' or 'rho >= c', and name c.")
    is_given = Constant(name) in parts(assumption.statements, Constant)
    if not is_given and Constant(name) not in parts(goal, Constant):
        raise CrowdpopError(f"Neither the goal nor a given has a constant named {name!r}.")
    proofs: dict[Fraction, Decision | None] = {}

    def at(value: Fraction) -> tuple[Assumption, Statement]:
        statements = with_value(assumption.statements, name, value)
        placed = assumption.with_statements(statements) if is_given else assumption
        return placed, with_value(goal, name, value)

    def holds(value: Fraction) -> bool:
        if value not in proofs:
            proofs[value] = None
            with suppress(Contradiction), assumption.search.clock.share(1 / 8):
                placed, fixed = at(value)
                proofs[value] = _proof(placed, fixed)
        return proofs[value] is not None

    with assumption.search.probing():
        proved = bracket(holds, is_maximum=is_maximum)
    if proved is not None:
        with assumption.search.clock.share(1 / 2):
            placed, fixed = at(proved)
            placed = replace(placed)  # with a new kernel, which remembers no uncertified proof
            proofs[proved] = _proof(placed, fixed) or proofs[proved]
    bound = Bound(name, is_maximum, proved, None, None, None)
    beyond = [value for value, proof in proofs.items() if proof is None]
    if proved is not None:
        bound = replace(bound, proof=proofs[proved])
        direction = 1 if is_maximum else -1
        beyond = [value for value in beyond if direction * (value - proved) > 0]
    for value in sorted(beyond, reverse=not is_maximum):
        with suppress(CrowdpopError), assumption.search.clock.share(1 / 2):
            decision = decide(*at(value))
            if decision.status == Status.REFUTED:
                bound = replace(bound, refuted=value, refutation=decision)
                break
    return replace(bound, is_exact=_is_exact(assumption, goal, bound))


def _proof(assumption: Assumption, goal: Statement) -> Decision | None:
    theorem = theorem_of(assumption, goal)
    if not theorem:
        return None
    return Decision(assumption, goal, theorem)


def bracket(holds: Callable[[Fraction], bool], *, is_maximum: bool) -> Fraction | None:
    """A value that holds, with one that does not within WIDTH beyond it, if there is one."""
    good = next(filter(holds, _starts(is_maximum)), None)
    if good is None:
        return None
    bad = good
    while holds(bad):
        if bad == (LARGEST if is_maximum else 0):
            return bad
        good = bad
        larger = min(max(4 * bad, Fraction(1)), LARGEST)
        bad = larger if is_maximum else Fraction(0)
    step = WIDTH if is_maximum else -WIDTH
    while abs(bad - good) > WIDTH:
        if good.denominator <= _SIMPLE_DENOMINATOR:
            # A simple fraction is often the answer, which one step beyond it shows.
            trial = floor(good / step + 1) * step
        else:
            quarter = (bad - good) / 4
            trial = simplest_between(good + quarter, bad - quarter)
        if holds(trial):
            good = trial
        else:
            bad = trial
    while True:
        trial = simplest_between(good, bad)
        if trial.denominator > max(_SIMPLE_DENOMINATOR, good.denominator - 1):
            return good
        if holds(trial):
            good = trial
        else:
            bad = trial


def _starts(is_maximum: bool) -> Iterator[Fraction]:
    """Most goals get easier away from the end that is sought, so that side is tried first."""
    below = [Fraction(1, 2), Fraction(1, 10), WIDTH, Fraction(0)]
    above = [Fraction(2), Fraction(10), Fraction(1000), LARGEST]
    yield Fraction(1)
    if is_maximum:
        yield from below + above
    else:
        yield from above + below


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


def _is_exact(assumption: Assumption, goal: Statement, bound: Bound) -> bool:
    """Where the top items decide a goal, a value at which they fail has a counterexample."""
    if bound.proof is None or bound.proved is None or bound.refuted is None:
        return False
    setting = assumption.setting
    is_decided_by_top_items = not (
        setting.is_dealt or setting.network.traits or parts(setting.statements, Spacing)
    )
    if not isinstance(goal, Comparison) or not parts(goal, Term) or not is_decided_by_top_items:
        return False
    low, high = sorted([bound.proved, bound.refuted])
    if bound.proved.denominator > _SIMPLE_DENOMINATOR:
        return False
    for gap in gaps_of(goal):
        question = next(top_item_questions(setting, gap, setting.groups, {}))
        if fails_throughout(assumption.search, question, Constant(bound.name), low, high):
            return True
    return False

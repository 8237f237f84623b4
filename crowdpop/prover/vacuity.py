"""Notes on proofs that say less than they seem to: the givens leave out items, or tie them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import (
    ZERO,
    Constant,
    Expression,
    Function,
    Power,
    Probability,
    Ranker,
    Rho,
    Statement,
    Term,
    Trend,
    parts,
    probabilities_in,
    varies,
)
from crowdpop.model.meaning import Condition, within
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.decisions import Decision, Status
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.rules import with_givens
from crowdpop.prover.kernel.theorems import Open
from crowdpop.prover.misreadings import lower_bounds
from crowdpop.prover.search.attempts import Attempt

_OUTCOMES = (
    Probability((("rel", True),)),
    Probability((("rel", True), ("rated", True))),
    Probability((("rel", False), ("rated", True))),
    Probability((("rel", True), ("train", True))),
    Probability((("rel", False), ("train", True))),
)


def is_shared(assumption: Assumption, expression: Expression) -> bool:
    """Is it shown to be the same for all items, within each group of users?"""
    for group in assumption.setting.groups:
        measured = within(expression, group)
        builder, (x, y) = with_givens(assumption.setting, 2, measured)
        same = Condition(x.value(measured), "=", y.value(measured))
        with assumption.search.briefly():
            answer = assumption.search.answer(builder.question("items tie", (same,)))
        if not isinstance(answer, Proof):
            return False
    return True


def are_items_identical(assumption: Assumption) -> bool:
    """Are all items liked, rated and split alike?"""
    return all(is_shared(assumption, outcome) for outcome in _OUTCOMES)


def idle_givens(assumption: Assumption) -> list[str]:
    """A given such as `density < 0.01` constrains a constant that nothing else uses."""
    notes = []
    nodes = assumption.statements + assumption.others
    for statement in assumption.statements:
        rest = [node for node in nodes if node is not statement]
        constants = set(parts(statement, Constant))
        if varies(statement) or probabilities_in(statement) or Rho() in parts(statement, Rho):
            continue
        if constants and constants.isdisjoint(parts(tuple(rest), Constant)):
            notes.append(
                f"{statement.text!r} has no effect: it is about a constant that nothing else uses. "
                "To constrain items, use their probabilities, as in 'p(rated|i) < 0.01'."
            )
    return notes


def goal_notes(decision: Decision) -> list[str]:
    terms = parts(decision.goal, Term)
    if decision.status != Status.PROVED:
        return []
    metrics = {term.name: term.metric for term in terms}
    if len(parts(decision.goal, Ranker)) < 2:  # with nothing to compare, ties are no surprise
        metrics = {}
    return list(vacuity_notes(decision.assumption, metrics))


def vacuity_notes(assumption: Assumption, metrics: Mapping[str, Expression]) -> Iterator[str]:
    with suppress(CrowdpopError):
        yield from _left_out(assumption)
        yield from _forced_by_trends(assumption)
        tied = [name for name, metric in metrics.items() if is_shared(assumption, metric)]
        if tied and are_items_identical(assumption):
            note = "These statements leave all items identical, so all orders tie."
            if not any(each.by_item for each in assumption.network.variables):
                note += " No arrow starts at i: did you mean to add 'i -> rel'?"
            yield note
            return
        for name in tied:
            measure = f"{name} precision" if name in ("true", "observed") else name
            yield f"All orders tie in {measure} under these statements, so no ranker can lose."


def _left_out(assumption: Assumption) -> Iterator[str]:
    """Values that a given seems to allow, but that no item or constant can have."""
    for name, relation, bound in lower_bounds(assumption.statements):
        if relation == ">=" and bound == ZERO:
            yield f"Names are positive, so the case {name.text} = 0 is not covered."
    for given in assumption.statements:
        partial: list[Expression] = [*parts(given, Function)]
        partial += [power for power in parts(given, Power) if power.exponent.denominator > 1]
        for expression in partial:
            if _can_lack_a_value(assumption, given, expression):
                yield f"Items for which {expression.text} has no value are not covered."
                break


def _can_lack_a_value(assumption: Assumption, given: Statement, expression: Expression) -> bool:
    """Does an item that meets the other givens leave the expression's domain?"""
    attempt = Attempt(assumption.search)
    with assumption.search.briefly(), suppress(Open, CrowdpopError):
        _without(assumption, given).kernel.definedness(expression, attempt)
    return bool(attempt.found)


def _without(assumption: Assumption, given: Statement) -> Assumption:
    return assumption.with_statements([each for each in assumption.statements if each is not given])


def _forced_by_trends(assumption: Assumption) -> Iterator[str]:
    """A trend makes items that tie in its driver tie in its follower, which may be all of them."""
    for trend in assumption.statements:
        if not isinstance(trend, Trend):
            continue
        for side in (trend.follower, trend.driver):
            if assumption.network.traits or not is_shared(assumption, side):
                continue
            with assumption.search.briefly():
                rest = _without(assumption, trend)
            if not is_shared(rest, side):
                yield (
                    f"With the other statements, {trend.text!r} forces any two items to be equal "
                    f"in {side.text}, which is more than a trend seems to say."
                )
                break

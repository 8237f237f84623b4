"""Notes on proofs that say less than they seem to: the givens leave out items, or tie them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from crowdpop.errors import CrowdpopError
from crowdpop.language import tree
from crowdpop.language.tree import Expression, Statement, parts
from crowdpop.model.meaning import Condition, within
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.rules import with_givens
from crowdpop.prover.kernel.theorems import Open
from crowdpop.prover.search.attempts import Attempt

# These tell all about how an item is liked, rated and split.
_OUTCOMES = ("p(rel|i)", "pop", "p(~rel,rated|i)", "p(rel,train|i)", "p(~rel,train|i)")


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
    outcomes = map(assumption.vocabulary.expression, _OUTCOMES)
    return all(is_shared(assumption, outcome) for outcome in outcomes)


def idle_givens(assumption: Assumption) -> Iterator[str]:
    """A given such as `density < 0.01` constrains a constant that nothing else uses."""
    for given in assumption.statements:
        constants = set(parts(given, tree.Constant))
        if not constants or parts(given, (tree.Chance, tree.Quantity, tree.Rho)):
            continue
        rest = tuple(_without(assumption, given)) + assumption.others
        if constants.isdisjoint(parts(rest, tree.Constant)):
            yield (
                f"{given.text!r} has no effect: it is about a constant that nothing else uses. "
                "To constrain items, use their probabilities, as in 'p(rated|i) < 0.01'."
            )


def vacuity_notes(assumption: Assumption, metrics: Mapping[str, Expression]) -> Iterator[str]:
    """What the givens leave out or force, and in which of the metrics all orders tie."""
    for given in assumption.statements:
        with suppress(CrowdpopError):  # the other givens may be unusable on their own
            yield from _left_out(assumption, given)
            if isinstance(given, tree.Trend) and not assumption.network.traits:
                yield from _forced_equal(assumption, given)
    with suppress(CrowdpopError):
        yield from _ties(assumption, metrics)


def _without(assumption: Assumption, given: Statement) -> list[Statement]:
    return [other for other in assumption.statements if other is not given]


def _left_out(assumption: Assumption, given: Statement) -> Iterator[str]:
    """A given with a root or a function leaves out the items that are outside its domain."""
    for expression in parts(given, (tree.Function, tree.Power)):
        if isinstance(expression, tree.Power) and expression.exponent.denominator == 1:
            continue
        attempt = Attempt(assumption.search)
        with assumption.search.briefly(), suppress(Open):
            rest = assumption.with_statements(_without(assumption, given))
            rest.kernel.definedness(expression, attempt)
        if attempt.found:
            yield f"Items for which {expression.text} has no value are not covered."
            return


def _forced_equal(assumption: Assumption, trend: tree.Trend) -> Iterator[str]:
    """A trend makes items that tie in its driver tie in its follower, which may be all of them."""
    for side in (trend.follower, trend.driver):
        if not is_shared(assumption, side):
            continue
        with assumption.search.briefly():
            rest = assumption.with_statements(_without(assumption, trend))
        if not is_shared(rest, side):
            yield (
                f"With the other statements, {trend.text!r} forces any two items to be equal "
                f"in {side.text}, which is more than a trend seems to say."
            )
            return


def _ties(assumption: Assumption, metrics: Mapping[str, Expression]) -> Iterator[str]:
    tied = [name for name, metric in metrics.items() if is_shared(assumption, metric)]
    if tied and are_items_identical(assumption):
        note = "These statements leave all items identical, so all orders tie."
        if not any(variable.by_item for variable in assumption.network.variables):
            note += " No arrow starts at i: did you mean to add 'i -> rel'?"
        yield note
        return
    for name in tied:
        measure = f"{name} precision" if name in ("true", "observed") else name
        yield f"All orders tie in {measure} under these statements, so no ranker can lose."

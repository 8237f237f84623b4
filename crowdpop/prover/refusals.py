"""The messages that refuse givens and goals, once the search has found what is wrong."""

from collections.abc import Sequence
from contextlib import suppress

from crowdpop.errors import CrowdpopError
from crowdpop.language.names import SCORES
from crowdpop.language.tree import (
    Average,
    Comparison,
    Diagram,
    Node,
    Probability,
    Statement,
    spelt,
)
from crowdpop.model.network import Network
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.rules import with_givens
from crowdpop.prover.search.certainties import Pinning, spelt_pins
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.pruning import used
from crowdpop.prover.search.search import Search


def unequal_average(average: Average) -> CrowdpopError:
    own = str(average.own).replace("¬", "~")
    independence = f"{spelt(average.event)} ⊥ i"
    if average.given:
        valued = [f"{name}={int(value is not False)}" for name, value in average.given]
        independence += f" | {', '.join(valued)}"
    forms = []
    line, start, end = average.place
    if line:
        forms.append(f"{line[:start] + own + line[end:]!r}, which speaks of each item")
    forms.append(f"'c <= {own} <= 2*c', if items differ only so much")
    forms.append(f"the added given '{independence}', if all items are alike in it")
    return average.place.mistake(
        f"{average} without 'i' is the catalogue's average, which says nothing of any one item, "
        f"and the statements let items differ in it. You may mean {'; or '.join(forms)}. "
        "For a number that all items share, use a constant such as m."
    )


def require_plain_relevance(network: Network) -> None:
    if network.relevance is None:
        raise CrowdpopError(
            "Relevance can be dealt only where p(rel|i) is one number for each item: with no "
            "traits, and no arrow into 'rel' but from 'i'."
        )


def broken_by_dealing(statement: Node | None) -> CrowdpopError:
    named = repr(statement.text) if statement else "A given"
    return CrowdpopError(
        f"{named} ties p(rel|i) to the rest of an item, so dealing relevance at random would "
        "break it. Drop one of the two."
    )


def undefined(node: Node, world: World) -> CrowdpopError:
    """A ranker, metric or goal has no value for some item that meets the givens."""
    if isinstance(node, Probability) and not node.event:
        problem = "An item is in every user's training data, so it is never shown,"
    elif isinstance(node, Probability):
        name = next((name for name, score in SCORES.items() if score == node), str(node))
        problem = f"A denominator of {name} is 0, since {spelt(node.given)} cannot occur"
    else:
        problem = "A denominator is 0, or a root or logarithm has no value,"
    advice = "Rule that out with a statement, or change the expression."
    if isinstance(node, Probability):
        advice = "Pin fewer probabilities to 0 or 1, or condition on something else."
    return node.place.mistake(f"{problem} in {world}. {advice}")


def contradiction(
    network: Network, statements: Sequence[Statement], search: Search
) -> CrowdpopError:
    givens = tuple(statement for statement in statements if not isinstance(statement, Diagram))
    pin = "'p(rated|seen) = 1'"
    with suppress(OutOfTime, CrowdpopError), search.briefly():
        pinning = Pinning(network, givens, (), search.clock)
        for equation in pinning.equations:
            if ways := pinning.ways(equation, {}):
                pin = spelt_pins(ways[0])
                break
        pinned = Setting(network, givens, tuple(pinning.pins().items()))
        if error := _division_by_zero(pinned, search):
            return error
    subject = "this statement" if len(statements) == 1 else "these statements together"
    listed = "".join(f"  {statement.text}\n" for statement in statements)
    advice = (
        "Drop or weaken one. Constants are positive, and every probability lies strictly "
        f"between 0 and 1 unless it is pinned, as in {pin}."
    )
    hints = filter(None, map(question_hint, statements))
    return CrowdpopError(
        f"Contradiction: nothing satisfies {subject}:\n{listed}{' '.join([*hints, advice])}"
    )


def _division_by_zero(setting: Setting, search: Search) -> CrowdpopError | None:
    """The error, if the contradiction rests on a divisor that has to be zero."""
    builder, _ = with_givens(setting, 1)
    question = builder.question("the givens hold")
    proof = search.answer(question)
    if not isinstance(proof, Proof) or not proof.is_certificate:
        return None
    needed = used(proof, len(question.facts))
    for number, (options, (kind, node, _)) in enumerate(question.facts):
        if number not in needed or kind != "defined" or node is None:
            continue
        others = [each.text for each in setting.statements if each.place.line != node.place.line]
        reason = f"given {'; '.join(others)}" if others else "always"
        if len(options) == 2:  # it is above zero, or below
            return node.place.mistake(f"Division by zero: this is 0 {reason}.")
        if options[0].polynomial.is_zero():
            return node.place.mistake(f"This has a condition that cannot occur, {reason}.")
    return None


def question_hint(statement: Statement) -> str | None:
    """`pop >= avg` compares two numbers of one item. It may be meant of the two rankings."""
    if not isinstance(statement, Comparison) or len(statement.sides) != 2:
        return None
    left, right = (side.text for side in statement.sides)
    if not {left, right} <= set(SCORES):
        return None
    relation = {">": ">=", "<": "<="}.get(statement.relations[0], statement.relations[0])
    return (
        f"{statement.text!r} compares two numbers of each item. To ask which ranks better, run "
        f"`crowdpop prove 'true({left}) {relation} true({right})'`."
    )

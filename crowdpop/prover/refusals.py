"""Input that would prove what its writer did not mean, and the messages that refuse it."""

from collections.abc import Sequence
from contextlib import suppress

from crowdpop.errors import CrowdpopError
from crowdpop.language.expressions import Vocabulary, varies
from crowdpop.language.names import FUNCTIONS, METRICS, SCORES, is_model_symbol
from crowdpop.language.tree import (
    Average,
    Comparison,
    Constant,
    Diagram,
    Node,
    Probability,
    Ranker,
    Rho,
    Statement,
    Term,
    parts,
    probabilities,
    spelt,
)
from crowdpop.model.network import RHO, Network
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.questions import Builder
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.pins import Pinning, spelt_pins
from crowdpop.prover.search.pruning import used
from crowdpop.prover.search.search import Search

_TAKEN_BY_SCORES = ("f", "f_hat", "pop", "avg")


def require_free_names(vocabulary: Vocabulary) -> None:
    for name in vocabulary.rankers:
        if name in _TAKEN_BY_SCORES or name in vocabulary.metrics:
            raise CrowdpopError(f"The name {name!r} is taken. Give your ranker another.")
    for name in vocabulary.metrics:
        if name.lower() in (*METRICS, *SCORES, *FUNCTIONS, "p", "pr") or not name.isidentifier():
            raise CrowdpopError(f"The name {name!r} cannot be a metric's. Give yours another.")


def require_meaningful(
    network: Network, statements: Sequence[Statement], others: tuple[Node, ...]
) -> None:
    nodes = (*statements, *others)
    for rho in parts(nodes, Rho) if RHO not in network.parameters else ():
        raise rho.place.mistake(
            "This split has no single training share. Write it out, as in p(train|rated,i)."
        )
    for probability in probabilities(nodes):
        if not Setting(network, ()).can_occur(probability.given):
            raise probability.place.mistake(
                f"The condition {spelt(probability.given)} cannot occur in this model. Change it."
            )
    for ranker in parts(others, Ranker):
        _require_one_reading_of_traits(network, ranker)
    _require_no_stray_symbols(statements, others)


def _require_one_reading_of_traits(network: Network, ranker: Ranker) -> None:
    named = [pair for each in parts(ranker, Probability) for pair in (*each.event, *each.given)]
    for trait in network.traits:
        if (trait, None) in named and (trait, False) in named:
            raise CrowdpopError(
                f"In the ranker {ranker.name}, a bare '{trait}' is each user's own value. Beside "
                f"'~{trait}' that is ambiguous: write '{trait}=1' for the group that has it."
            )


def _require_no_stray_symbols(statements: Sequence[Statement], others: tuple[Node, ...]) -> None:
    """`a = b` looks like a statement about items, but would only relate two idle constants."""
    of_items = [node for node in (*statements, *others) if _is_about_the_model(node)]
    in_use = set(parts(tuple(of_items), Constant))
    for node in (*statements, *others):
        constants = parts(node, Constant)
        is_idle = in_use.isdisjoint(constants) or not isinstance(node, Statement)
        if is_idle and node not in of_items and any(is_model_symbol(c.name) for c in constants):
            text = node.score.text if isinstance(node, Ranker) and node.score else node.text
            raise CrowdpopError(
                f"{text!r} says nothing about items: its letters are read as constants, each one "
                "constant for all items. Write the probabilities out, such as p(rated|rel,i)."
            )


def _is_about_the_model(node: Node) -> bool:
    return varies(node) or bool(parts(node, Average) or parts(node, Term))


def unequal_average(average: Average) -> CrowdpopError:
    own = str(average.own).replace("¬", "~")
    condition = f" | {spelt(average.given)}".replace("¬", "~") if average.given else ""
    valued = ", ".join(f"{name}={int(value is not False)}" for name, value in average.given)
    independence = f"{spelt(average.event)} ⊥ i" + (f" | {valued}" if condition else "")
    line, start, end = average.place
    forms = [repr(line[:start] + own + line[end:]) + ", which speaks of each item"] if line else []
    forms.append(f"'c <= {own} <= 2*c', if items differ only so much")
    forms.append(f"the added given '{independence}', if all items are alike in it")
    return average.place.mistake(
        f"{average} without 'i' is the catalogue's average, which says nothing of any one item, "
        f"and the statements let items differ in it. You may mean {'; or '.join(forms)}. "
        "For a number that all items share, use a constant such as m."
    )


def require_plain_relevance(network: Network) -> None:
    relevance = network["rel"]
    if network.traits or relevance.parents or relevance.gates:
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
        ways = [way for equation in pinning.equations for way in pinning.ways(equation, {})]
        pin = spelt_pins(ways[0]) if ways else pin
        if error := _division_by_zero(
            Setting(network, givens, tuple(pinning.pins().items())), search
        ):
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
    builder = Builder(setting, 1)
    builder.assume_givens([builder.item("x")])
    question = builder.question("the givens hold")
    proof = search.answer(question)
    if not isinstance(proof, Proof) or not proof.is_certificate:
        return None
    needed = used(proof, len(question.facts))
    for number, (options, (kind, node, _)) in enumerate(question.facts):
        is_divisor = kind == "defined" and (len(options) == 2 or options[0].polynomial.is_zero())
        if number in needed and is_divisor and node is not None:
            others = [
                each.text for each in setting.statements if each.place.line != node.place.line
            ]
            reason = f"given {'; '.join(others)}" if others else "always"
            if options[0].polynomial.is_zero() and len(options) == 1:
                return node.place.mistake(f"This has a condition that cannot occur, {reason}.")
            return node.place.mistake(f"Division by zero: this is 0 {reason}.")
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

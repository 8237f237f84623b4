"""Statements that can each be read, but together would prove what their writer did not mean."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from crowdpop.errors import CrowdpopError
from crowdpop.language.expressions import Vocabulary
from crowdpop.language.names import FUNCTION_NAMES, METRICS, SCORES, is_model_symbol
from crowdpop.language.tree import (
    ZERO,
    Comparison,
    Constant,
    Expression,
    Node,
    Number,
    Operation,
    Probability,
    Quantity,
    Ranker,
    Rho,
    Statement,
    Term,
    Trend,
    parts,
    probabilities_in,
    spelt,
    varies,
)
from crowdpop.model.network import RHO, Network
from crowdpop.model.setting import Setting

_TAKEN_BY_SCORES = ("f", "f_hat", "pop", "avg")
_BUILT_IN = (*METRICS, *SCORES, *FUNCTION_NAMES, "p", "pr")


def require_free_names(vocabulary: Vocabulary) -> None:
    for name in vocabulary.rankers:
        if name in _TAKEN_BY_SCORES or name in vocabulary.metrics:
            raise CrowdpopError(f"The name {name!r} is taken. Give your ranker another.")
    for name in vocabulary.metrics:
        if name.lower() in _BUILT_IN or not name.isidentifier():
            raise CrowdpopError(f"The name {name!r} cannot be a metric's. Give yours another.")


def require_meaningful(
    network: Network, givens: tuple[Statement, ...], others: tuple[Node, ...]
) -> None:
    """`others` are the goals, rankers and metrics."""
    nodes = givens + others
    for rho in parts(nodes, Rho):
        if RHO not in network.parameters:
            raise rho.place.mistake(
                "This split has no single training share. Write it out, as in p(train|rated,i)."
            )
    for probability in probabilities_in(nodes):
        if not Setting(network, ()).can_occur(probability.given):
            raise probability.place.mistake(
                f"The condition {spelt(probability.given)} cannot occur in this model. Change it."
            )
    for given in givens:
        _require_room_to_vary(network, given)
    for ranker in parts(others, Ranker):
        _require_one_reading_of_traits(network, ranker, f"the ranker {ranker.name}")
    for term in parts(others, Term):
        _require_one_reading_of_traits(network, term.metric, f"the metric {term.name}")
    _require_positive_names(givens, others)
    _require_no_stray_symbols(nodes)
    for definition in others:
        is_constant = not varies(definition) and not _is_about_the_model(definition)
        if is_constant and not isinstance(definition, Statement) and _names(definition):
            raise parts(definition, Constant)[0].place.mistake(
                "This names nothing of an item, so it is one constant for all items. Use "
                f"{', '.join(SCORES)}, a probability such as p(rel|i), or a name that ends in '_i'."
            )


def _require_one_reading_of_traits(network: Network, node: Node, title: str) -> None:
    named: set[tuple[str, bool | None]] = set()
    for probability in parts(node, Probability):
        named.update(probability.event + probability.given)
    for trait in network.traits:
        if (trait, None) in named and (trait, False) in named:
            raise CrowdpopError(
                f"In {title}, a bare '{trait}' is each user's own value. Beside "
                f"'~{trait}' that is ambiguous: write '{trait}=1' for the group that has it."
            )


def _require_room_to_vary(network: Network, given: Statement) -> None:
    """`p(train|rated,i) = t_i` is meant to free the split, but would tie t_i to an even one."""
    pairs = []
    if isinstance(given, Trend):
        pairs.append((given.follower, given.driver))
    if isinstance(given, Comparison):
        pairs += [(left, right) for left, relation, right in given.links() if relation == "="]
    for left, right in pairs:
        _require_free_to_follow(network, left, right)
        _require_free_to_follow(network, right, left)


def _require_free_to_follow(network: Network, side: Expression, other: Expression) -> None:
    if not isinstance(side, Probability):
        return
    variable = side.event[-1][0]
    if variable == "test":
        variable = "train"
    is_meant_to_vary = bool(parts(other, Quantity))
    if variable == "train" and RHO in network.parameters:  # nobody has said that the split is even
        for probability in parts(other, Probability):
            is_meant_to_vary |= _differs_by_item(network, probability)
    if is_meant_to_vary and not _differs_by_item(network, side):
        raise side.place.mistake(
            f"All items share this probability, so it cannot follow {other.text}. "
            f"To let it vary by item, add 'i -> {variable}'."
        )


def _differs_by_item(network: Network, probability: Probability) -> bool:
    """Does it differ between two items whose parameters are unrelated numbers?"""
    values = []
    for item in (0, 1):
        chances = {}
        for number, parameter in enumerate(network.parameters):
            shift = item * parameter.variable.by_item
            chances[parameter] = Fraction(1 + shift, 3 + number**2 + shift)
        joint = network.mass(probability.event + probability.given, chances.__getitem__)
        values.append(Fraction(joint, network.mass(probability.given, chances.__getitem__)))
    return values[0] != values[1]


def _require_positive_names(givens: Sequence[Statement], others: tuple[Node, ...]) -> None:
    """`-0.1 <= d <= 0.1` is meant to let d be negative, and `d >= 0` to let it be 0."""
    is_strict = False
    for goal in parts(others, Comparison):
        is_strict |= not set(goal.relations) <= {"=", "<=", ">="}
    for name, relation, bound in lower_bounds(givens):
        if _is_negative(bound) or (relation == "!=" and bound == ZERO):
            raise name.place.mistake(
                f"Names are positive, so {name.text} cannot be negative as this allows. Bound the "
                "probabilities themselves, or write a difference of two names, such as c - d."
            )
        if is_strict and relation == ">=" and bound == ZERO:
            raise name.place.mistake(
                f"Names are positive, so {name.text} cannot be 0 as this allows, and a strict goal "
                f"may fail just there. Write '{name.text} > 0'."
            )


def lower_bounds(givens: Sequence[Statement]) -> Iterator[tuple[Expression, str, Expression]]:
    """Each link that sets a constant or a quantity >, >= or != something, with the name first."""
    for comparison in parts(tuple(givens), Comparison):
        for left, relation, right in comparison.links():
            if relation in (">", ">=", "!=") and isinstance(left, Constant | Quantity):
                yield left, relation, right
            if relation in ("<", "<=", "!=") and isinstance(right, Constant | Quantity):
                yield right, relation.replace("<", ">"), left


def _is_negative(bound: Expression) -> bool:
    """Is it a negative number, or one times names and probabilities, as in -c/2?"""
    if isinstance(bound, Operation) and bound.operator in "*/":
        is_scaled = isinstance(bound.right, Constant | Quantity | Probability | Rho)
        if isinstance(bound.right, Number):
            is_scaled = bound.right.value > 0
        return is_scaled and _is_negative(bound.left)
    return isinstance(bound, Number) and bound.value < 0


def _require_no_stray_symbols(nodes: tuple[Node, ...]) -> None:
    """`a = b` and `a_i = b_i` look like a derivation's symbols, but only relate idle names."""
    for node in nodes:
        if _is_about_the_model(node):
            continue
        names = _names(node)
        if isinstance(node, Statement):
            rest = [other for other in nodes if other is not node]
            rest = [other for other in rest if varies(other) or _is_about_the_model(other)]
            is_idle = names.isdisjoint(_names(tuple(rest)))
        else:
            is_idle = not varies(node)
        if is_idle and any(is_model_symbol(name.removesuffix("_i")) for name in names):
            typed = node.score if isinstance(node, Ranker) and node.score else node
            raise CrowdpopError(
                f"{typed.text!r} says nothing about items: its letters are read as new names, each "
                "one constant for all items unless it ends in '_i'. Write the probabilities out, "
                "such as p(rated|rel,i)."
            )


def _names(nodes: object) -> set[str]:
    named: list[Constant | Quantity] = [*parts(nodes, Constant), *parts(nodes, Quantity)]
    return {each.name for each in named}


def _is_about_the_model(node: Node) -> bool:
    return bool(probabilities_in(node)) or bool(parts(node, Term))

"""From arrows to a network."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from crowdpop.errors import CrowdpopError
from crowdpop.language.names import BUILT_IN, PAPERS_VARIABLES, SCORES, closest
from crowdpop.language.slips import is_same_word
from crowdpop.language.tree import Arrow
from crowdpop.model.network import PAPER, PAPER_WITH_DISCOVERY, Network, Variable

MOST_VARIABLES = 10  # beside i, u and train
MOST_TRAITS = 3

_TAKEN = ("rho", "not", "copies", *BUILT_IN)
_CAUSES_OF_THE_SPLIT = ("i", "rel", "seen", "rated")
_SPLIT_GATE = Arrow("rated", "train", is_gate=True)
_FEEDBACK = "For feedback use an equation, such as 'p(seen|i) = k * pop^0.5'."


def declare(arrows: Sequence[Arrow], *, with_discovery: bool = False) -> Network:
    """The network that the arrows describe. Arrows into `train` alone keep the paper's model."""
    if all(map(_only_changes_the_split, arrows)):
        return _papers_network([*arrows, _SPLIT_GATE], with_discovery=with_discovery)
    _require_sensible_arrows(arrows)
    _require_sensible_variables(arrows)
    _require_no_slips(arrows)
    arrows = [*arrows, _SPLIT_GATE]
    if "seen" in _names(arrows):
        arrows.append(Arrow("seen", "rated", is_gate=True))
    order = _in_causal_order(arrows)
    network = Network(tuple(_variable(name, arrows, order) for name in order))
    _require_distinct_names(network)
    return network


def _only_changes_the_split(arrow: Arrow) -> bool:
    return arrow.effect == "train" and arrow.cause in _CAUSES_OF_THE_SPLIT


def _papers_network(arrows_into_train: Sequence[Arrow], *, with_discovery: bool) -> Network:
    paper = PAPER
    if with_discovery or "seen" in _names(arrows_into_train):
        paper = PAPER_WITH_DISCOVERY
    variables = list(paper.variables)
    variables[-1] = _variable("train", arrows_into_train, list(paper.depths))
    return Network(tuple(variables))


def _names(arrows: Sequence[Arrow]) -> list[str]:
    """The variables, in the order in which they were typed."""
    names: list[str] = []
    for cause, effect, _ in arrows:
        for name in (cause, effect):
            if name not in names and name not in ("i", "u"):
                names.append(name)
    return names


def _traits(arrows: Sequence[Arrow]) -> set[str]:
    return {arrow.effect for arrow in arrows if arrow.cause == "u"}


def _require_distinct_names(network: Network) -> None:
    taken: set[str] = set()
    for parameter in network.parameters:
        for name in {parameter.name, parameter.symbol}:
            if name in taken:
                raise CrowdpopError(f"Two probabilities would be '{name}'. Rename a variable.")
            taken.add(name)


def _require_sensible_arrows(arrows: Sequence[Arrow]) -> None:
    for cause, effect, is_gate in arrows:
        if effect in ("i", "u"):
            raise CrowdpopError(f"Nothing causes '{effect}'. Remove the arrow from '{cause}'.")
        if is_gate and cause in ("i", "u"):
            raise CrowdpopError(f"'{cause}' is no gate. Write '{cause} -> {effect}'.")
        if cause == "u" and effect in ("rel", "seen", "rated", "train"):
            raise CrowdpopError(
                f"An arrow from 'u' declares a trait of the user, which '{effect}' is not. "
                f"Name the trait, as in 'u -> active -> {effect}'. "
                "If 'u' is meant as a hidden cause, give it another name."
            )
    traits = _traits(arrows)
    for cause, effect, _ in arrows:
        if effect in traits and cause != "u" and cause not in traits:
            raise CrowdpopError(
                f"'{effect}' is a trait of the user, the same for all items, so it cannot "
                f"depend on '{cause}'."
            )


def _require_sensible_variables(arrows: Sequence[Arrow]) -> None:
    names, traits = _names(arrows), _traits(arrows)
    for name in names:
        if name in ("test", "split"):
            raise CrowdpopError(f"'{name}' follows from 'train'. Write arrows like 'i -> train'.")
        if name in SCORES:
            raise CrowdpopError(f"The name '{name}' is taken by a score. {_FEEDBACK}")
        if name in _TAKEN:
            raise CrowdpopError(f"The name '{name}' is taken. Give that variable another.")
    for needed, meaning in [("rel", "the user likes the item"), ("rated", "the log has a rating")]:
        if needed not in names:
            hint, close = "", closest(needed, names)
            if close:
                hint = f" Is that '{close}'?"
            raise CrowdpopError(
                f"The diagram has no '{needed}' ({meaning}).{hint} All the arrows together are "
                "the whole model, as in 'i -> rel -> rated'."
            )
    count = len(set(names) - {"train"})
    if count > MOST_VARIABLES:
        raise CrowdpopError(f"The diagram has {count} variables; the limit is {MOST_VARIABLES}.")
    if len(traits) > MOST_TRAITS:
        raise CrowdpopError(f"The diagram has {len(traits)} traits; the limit is {MOST_TRAITS}.")


def _require_no_slips(arrows: Sequence[Arrow]) -> None:
    """A mistyped name is a new variable with a loose end, and the arrow that was meant is lost."""
    names = _names(arrows)
    causes = {arrow.cause for arrow in arrows}
    effects = {arrow.effect for arrow in arrows}
    for name in names:
        if name in PAPERS_VARIABLES or name in causes & effects:
            continue
        for other in [*names, "train", "item", "user"]:
            if other != name and is_same_word(name, other):
                raise CrowdpopError(
                    f"The diagram would have '{name}' as a new variable beside '{other}'. Use one "
                    "spelling or, if they differ, names that are less alike."
                )
        if name not in effects and (name.endswith("_i") or name == "popularity"):
            raise CrowdpopError(
                f"With no arrow into it, '{name}' would be as likely for every item. "
                f"Add 'i -> {name}'. {_FEEDBACK}"
            )


def _in_causal_order(arrows: Sequence[Arrow]) -> list[str]:
    """Traits first, then `rel` and `rated` as early as they can be, however arrows were typed."""
    traits = _traits(arrows)
    causes: dict[str, set[str]] = {name: set() for name in _names(arrows)}
    for cause, effect, _ in arrows:
        if cause in causes:
            causes[effect].add(cause)
    try:
        TopologicalSorter(causes).prepare()
    except CycleError as error:
        raise CrowdpopError(
            f"The arrows form a cycle: {' -> '.join(error.args[1])}. Remove one. {_FEEDBACK}"
        ) from None
    order: list[str] = []
    pending = sorted(traits) + sorted(set(causes) & {"rel", "rated", "train"})
    pending += sorted(set(causes) - set(pending))
    while pending:
        for name in pending:
            if causes[name] <= set(order):
                pending.remove(name)
                order.append(name)
                break
    return order


def _variable(name: str, arrows: Sequence[Arrow], order: list[str]) -> Variable:
    causes = {arrow.cause for arrow in arrows if arrow.effect == name}
    is_trait = "u" in causes
    parents, gates = [], []
    for earlier in order[: order.index(name)]:
        if Arrow(earlier, name, is_gate=True) in arrows:
            gates.append(earlier)
        elif earlier in causes or is_trait:  # the user causes all traits, so they may go together
            parents.append(earlier)
    return Variable(name, tuple(parents), tuple(gates), by_item="i" in causes, is_trait=is_trait)

"""Short names for a question's unknowns, as formulas show them: r_x, a, rho, k."""

from collections import Counter
from collections.abc import Sequence

from crowdpop.language.names import SCORES, is_model_symbol
from crowdpop.language.tree import Average, Name, Probability, valued
from crowdpop.model.network import Network, Parameter
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.questions import Unknown

_LETTERS_OF_FUNCTIONS = {"log": "L", "exp": "E", "power": "P"}


def names_of(
    unknowns: Sequence[Unknown], network: Network, *, with_items: bool = True
) -> list[str]:
    """A name for each unknown. An item's own carry its label, as in `r_x`, if `with_items`.

    A shared probability that is one of the parameters takes that parameter's letter. A user's
    constant gets a prime where its name is one of the model's.
    """
    counts = Counter[str]()
    stems: dict[object, str] = {}
    names = []
    for meaning, item in unknowns:
        # One function has one stem for all items.
        key = meaning.node if isinstance(meaning, Application) else meaning
        if key not in stems:
            stem = _stem(meaning, network, counts)
            while _is_taken(stem, meaning, network, stems):
                stem += "'"
            stems[key] = stem
        name = stems[key]
        if item is not None and with_items:
            name = f"{name.removesuffix('_i')}_{item}"
        names.append(name)
    return names


def parameter_of(meaning: object, network: Network) -> Parameter | None:
    """The parameter that an average is the shared value of, if there is one."""
    if not isinstance(meaning, Average):
        return None
    event, given = set(valued(meaning.event)), set(valued(meaning.given))
    for parameter in network.parameters:
        probability = parameter.probability
        if set(probability.event) == event and set(probability.given) == given:
            return parameter
    return None


def _stem(meaning: object, network: Network, counts: Counter[str]) -> str:
    """The name without an item's label. What has no name of its own is numbered by its letter."""
    parameter = meaning if isinstance(meaning, Parameter) else parameter_of(meaning, network)
    if parameter is not None:
        return parameter.symbol
    if isinstance(meaning, Name):
        return meaning.name
    if isinstance(meaning, Probability):
        for name, score in SCORES.items():
            if not score.given and set(score.event) == set(meaning.event):
                return name
    letter = "w"
    if isinstance(meaning, Average):
        letter = "theta"
    elif isinstance(meaning, Application):
        letter = _LETTERS_OF_FUNCTIONS.get(meaning.name, "R")  # or else it is a root
    counts[letter] += 1
    return f"{letter}{counts[letter]}"


def _is_taken(stem: str, meaning: object, network: Network, stems: dict[object, str]) -> bool:
    if isinstance(meaning, Parameter) or parameter_of(meaning, network):
        return False
    bare = stem.removesuffix("_i")
    if isinstance(meaning, Name) and is_model_symbol(bare):
        return "'" not in stem
    in_use = [name.removesuffix("_i") for name in stems.values()]
    in_use += [parameter.symbol for parameter in network.parameters]
    return bare in in_use

"""What was assumed, and how it was read."""

from collections.abc import Iterator

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Paragraph,
    Text,
    joined,
)
from crowdpop.language.english import in_words, listed
from crowdpop.language.tree import Constant, Ranker, parts
from crowdpop.model.meaning import score_for
from crowdpop.model.network import RHO, Network
from crowdpop.pages.diagram import diagram_blocks
from crowdpop.pages.symbols import parameter_name, symbol
from crowdpop.prover.assumptions import Assumption

_MOST_NAMED_PARAMETERS = 24


def givens_blocks(assumption: Assumption) -> list[Block]:
    """The givens, the user's rankers and metrics, and how each was read."""
    lines: list[Text] = []
    for statement in assumption.setting.statements:
        lines.append(["Given ", Code(statement.text), f": {in_words(statement)}."])
    lines += pins_and_definitions(assumption)
    if not lines and not assumption.statements:
        return [Paragraph("Nothing is assumed.")]
    return [*diagram_blocks(assumption), Bullets(lines)]


def pins_and_definitions(assumption: Assumption) -> Iterator[Text]:
    pins: list[Text] = []
    for parameter, end in assumption.setting.pins:
        pins.append([parameter_name(parameter), f" = {end}"])
    if pins:
        yield ["That pins ", joined(", ", pins), "; the rest lie strictly between 0 and 1."]
    vocabulary = assumption.vocabulary
    for kind, definitions in [("Ranker", vocabulary.rankers), ("Metric", vocabulary.metrics)]:
        for name, text in definitions.items():
            yield [f"{kind} ", Code(f"{name} = {text}")]
    if constants := parts((assumption.statements, assumption.others), Constant):
        names = joined(", ", [Code(constant.name) for constant in constants])
        rule = "a positive number that all items share. A name that varies by item ends in "
        yield ["Constants: ", names, f". Each is {rule}", Code("_i"), "."]
    if assumption.network.traits:
        group = assumption.network.groups[0]
        rankers = parts(assumption.others, Ranker)
        personal = [ranker.name for ranker in rankers if score_for(ranker, group) != ranker.score]
        rule = "Rankers pool all users' ratings into one order"
        if personal:
            rule += f", but for {listed(list(dict.fromkeys(personal)))}: one order for each group"
        yield f"{rule}. A metric is computed within each group of users, and averaged."


def notation_blocks(network: Network) -> list[Block]:
    """What the symbols of a derivation stand for."""
    meanings: list[Text] = []
    for parameter in network.parameters[:_MOST_NAMED_PARAMETERS]:
        if parameter != RHO:
            meanings.append([symbol(parameter.symbol), " = ", parameter_name(parameter)])
    if len(network.parameters) > _MOST_NAMED_PARAMETERS:
        meanings.append("and so on, with a digit for each parent's value")
    if RHO in network.parameters:
        meanings.append([symbol("rho"), " is the training share"])
    return [Paragraph(["Notation: ", joined("; ", meanings), "."])]

"""What was assumed: each given in words, and what a diagram implies."""

from collections.abc import Iterator

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Edge,
    Formula,
    Graph,
    Node,
    PageOnly,
    Paragraph,
    Text,
    joined,
)
from crowdpop.language.english import in_words, listed
from crowdpop.language.tree import Constant, Diagram, Ranker, parts
from crowdpop.model.meaning import score_for
from crowdpop.model.network import RHO, Network, Variable
from crowdpop.pages.symbols import parameter_name, probability, symbol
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


def diagram_blocks(assumption: Assumption) -> list[Block]:
    if not parts(assumption.statements, Diagram):
        return []
    network = assumption.network
    factors = [probability(_factor(variable)) for variable in network.variables]
    whole = probability(f"p({','.join(variable.name for variable in network.variables)}|i)")
    factorisation = Formula(
        f"{whole.latex} = " + r"\, ".join(factor.latex for factor in factors),
        f"{whole.text} = " + " ".join(factor.text for factor in factors),
    )
    lines: list[Text] = []
    if implied := [Code(text) for text in _independences(network)]:
        lines.append(["It implies ", joined("; ", implied), "."])
    gates = [
        Code(f"{each.name} requires {gate}") for each in network.variables for gate in each.gates
    ]
    lines.append(["Its gates are ", joined("; ", gates), "."])
    if network.traits:
        traits = listed(list(network.traits))
        lines.append(f"Users differ in {traits}, and items are independent within each such group.")
    opening = Paragraph("The diagram factorises each item's joint distribution as")
    return [PageOnly([_graph(network)]), opening, factorisation, Bullets(lines)]


def _causes(variable: Variable) -> list[str]:
    return [*variable.gates, *variable.parents, *(["i"] if variable.by_item else [])]


def _factor(variable: Variable) -> str:
    causes = ",".join(_causes(variable))
    return f"p({variable.name}|{causes})" if causes else f"p({variable.name})"


def _independences(network: Network) -> Iterator[str]:
    """Given its causes, a variable is independent of all that comes before. The rest follows."""
    for depth, variable in enumerate(network.variables):
        causes = _causes(variable)
        earlier = [*(other.name for other in network.variables[:depth]), "i"]
        if others := [name for name in earlier if name not in causes]:
            condition = f" | {', '.join(causes)}" if causes else ""
            yield f"{variable.name} ⊥ {', '.join(others)}{condition}"


def _graph(network: Network) -> Graph:
    nodes, edges = [Node("i", "grey")], []
    if network.traits:
        nodes.append(Node("u", "grey"))
    for variable in network.variables:
        is_central = variable.name in ("rel", "rated")
        nodes.append(
            Node(
                variable.name, "green" if variable.is_trait else "orange" if is_central else "blue"
            )
        )
        for cause in ["u"] if variable.is_trait else _causes(variable):
            edges.append(Edge(cause, variable.name))
    return Graph("diagram", nodes, edges)

"""What a causal diagram says: its picture, its factorisation and its independences."""

from collections.abc import Iterator

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Edge,
    Equation,
    Graph,
    GraphNode,
    PageOnly,
    Paragraph,
    Text,
    joined,
)
from crowdpop.language.english import listed
from crowdpop.language.tree import Diagram, parts
from crowdpop.model.network import Network, Variable
from crowdpop.pages.symbols import probability
from crowdpop.prover.assumptions import Assumption


def diagram_blocks(assumption: Assumption) -> list[Block]:
    if not parts(assumption.statements, Diagram):
        return []
    network = assumption.network
    gates: list[Text] = []
    for variable in network.variables:
        for gate in variable.gates:
            gates.append(Code(f"{variable.name} requires {gate}"))
    lines: list[Text] = []
    if implied := list(_independences(network)):
        lines.append(["It implies ", joined("; ", implied), "."])
    lines.append(["Its gates are ", joined("; ", gates), "."])
    if network.traits:
        traits = listed(list(network.traits))
        lines.append(f"Users differ in {traits}, and items are independent within each such group.")
    opening = Paragraph("The diagram factorises each item's joint distribution as")
    return [PageOnly([_graph(network)]), opening, _factorisation(network), Bullets(lines)]


def _factorisation(network: Network) -> Equation:
    names = ",".join(variable.name for variable in network.variables)
    whole = probability(f"p({names}|i)")
    latex, text = f"{whole.latex} =", f"{whole.text} ="
    for variable in network.variables:
        causes = ",".join(_causes(variable))
        factor = probability(f"p({variable.name}|{causes})".replace("|)", ")"))
        latex += rf" {factor.latex}\,"
        text += f" {factor.text}"
    return Equation(latex.removesuffix(r"\,"), text)


def _causes(variable: Variable) -> list[str]:
    causes = list(variable.gates + variable.parents)
    if variable.by_item:
        causes.append("i")
    return causes


def _independences(network: Network) -> Iterator[Code]:
    """Given its causes, a variable is independent of all that comes before. The rest follows."""
    earlier: list[str] = []
    for variable in network.variables:
        causes = _causes(variable)
        others = [name for name in [*earlier, "i"] if name not in causes]
        if others:
            statement = f"{variable.name} ⊥ {', '.join(others)} | {', '.join(causes)}"
            yield Code(statement.removesuffix(" | "))
        earlier.append(variable.name)


def _graph(network: Network) -> Graph:
    nodes, edges = [GraphNode("i", "grey")], []
    if network.traits:
        nodes.append(GraphNode("u", "grey"))
    for variable in network.variables:
        causes = _causes(variable)
        if variable.is_trait:
            nodes.append(GraphNode(variable.name, "green"))
            causes = ["u"]
        elif variable.name in ("rel", "rated"):
            nodes.append(GraphNode(variable.name, "orange"))
        else:
            nodes.append(GraphNode(variable.name))
        for cause in causes:
            edges.append(Edge(cause, variable.name))
    return Graph("diagram", nodes, edges)

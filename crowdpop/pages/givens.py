"""What was assumed, and how it was read: the statements, the definitions and any diagram."""

from crowdpop.documents.tree import Block, Bullets, Code, Equation, Graph, Text, joined
from crowdpop.language.english import in_words, listed
from crowdpop.language.tree import Constant, Diagram, Ranker, parts
from crowdpop.model.meaning import score_for
from crowdpop.model.network import Network, Variable
from crowdpop.pages.figures import FILLS
from crowdpop.pages.symbols import parameter_name, probability
from crowdpop.prover.assumptions import Assumption


def givens_blocks(assumption: Assumption) -> list[Block]:
    """The givens, the user's own names, and how each was read."""
    return [diagram_blocks(assumption), Bullets(given_lines(assumption) + name_lines(assumption))]


def given_lines(assumption: Assumption) -> list[Text]:
    lines: list[Text] = []
    if not assumption.statements:
        lines.append("Nothing is assumed.")
    for statement in assumption.setting.statements:
        lines.append(["Given ", Code(statement.text), f": {in_words(statement)}."])
    return lines + implied_lines(assumption)


def implied_lines(assumption: Assumption) -> list[Text]:
    """What the givens set to 0 or 1, and what rankers and metrics mean where users differ."""
    lines: list[Text] = []
    certainties: list[Text] = []
    for parameter, end in assumption.setting.certainties:
        certainties.append([parameter_name(parameter), f" = {end}"])
    if certainties:
        values = joined(", ", certainties)
        lines.append(["That sets ", values, "; the rest lie strictly between 0 and 1."])
    if assumption.network.traits:
        group = assumption.network.groups[0]
        personal = set()
        for ranker in parts(assumption.others, Ranker):
            if score_for(ranker, group) != ranker.score:
                personal.add(ranker.name)
        rule = "Rankers pool all users' ratings into one order"
        if personal:
            rule += f", but for {listed(sorted(personal))}: one order for each group"
        lines.append(f"{rule}. A metric is computed within each group of users, and averaged.")
    return lines


def name_lines(assumption: Assumption) -> list[Text]:
    """What the user's own rankers, metrics and constants stand for."""
    lines: list[Text] = []
    vocabulary = assumption.vocabulary
    for kind, definitions in [("Ranker", vocabulary.rankers), ("Metric", vocabulary.metrics)]:
        for name, text in definitions.items():
            lines.append([f"{kind} ", Code(f"{name} = {text}")])
    constants = parts((assumption.statements, assumption.others), Constant)
    if constants:
        names = joined(", ", [Code(constant.name) for constant in constants])
        rule = "a positive number that all items share. A name that varies by item ends in "
        lines.append(["Constants: ", names, f". Each is {rule}", Code("_i"), "."])
    return lines


def diagram_blocks(assumption: Assumption) -> Block:
    """A causal diagram's picture, factorisation and independences, if one was given."""
    if not parts(assumption.statements, Diagram):
        return []
    network = assumption.network
    earlier: list[str] = []
    factors, independences, gates = [], [], []
    for variable in network.variables:
        causes = _causes(variable)
        factors.append(f"p({variable.name}|{','.join(causes)})".replace("|)", ")"))
        # Given its causes, a variable is independent of all that comes before. The rest follows.
        others = [name for name in [*earlier, "i"] if name not in causes]
        if others:
            statement = f"{variable.name} ⊥ {', '.join(others)} | {', '.join(causes)}"
            independences.append(Code(statement.removesuffix(" | ")))
        for gate in variable.gates:
            gates.append(Code(f"{variable.name} requires {gate}"))
        earlier.append(variable.name)
    joint = probability(f"p({','.join(earlier)}|i) = {' '.join(factors)}")
    lines: list[Text] = [["Its gates are ", joined("; ", gates), "."]]
    if independences:
        lines.insert(0, ["It implies ", joined("; ", independences), "."])
    if network.traits:
        traits = listed(list(network.traits))
        lines.append(f"Users differ in {traits}, and items are independent within each such group.")
    return [
        _graph(network),
        "The diagram factorises each item's joint distribution as",
        Equation(joint.latex.replace(") p(", r") \cdot p("), joint.text),
        Bullets(lines),
    ]


def _causes(variable: Variable) -> list[str]:
    causes = list(variable.gates + variable.parents)
    if variable.by_item:
        causes.append("i")
    return causes


def _graph(network: Network) -> Graph:
    fills = {"i": FILLS["grey"]}
    arrows = []
    for variable in network.variables:
        if variable.is_trait:
            fills |= {"u": FILLS["grey"], variable.name: FILLS["green"]}
            arrows.append(("u", variable.name))
        else:
            fills[variable.name] = FILLS["blue"]
            for cause in _causes(variable):
                arrows.append((cause, variable.name))
    fills["rel"] = fills["rated"] = FILLS["orange"]
    return Graph("diagram", "The causal diagram.", fills, arrows)

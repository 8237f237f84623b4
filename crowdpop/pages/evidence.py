"""The evidence for a decision: its proof, or its counterexample as a table."""

from math import floor, log10

from crowdpop.documents.tree import Block, Bullets, Code, Paragraph, Table, Text, joined
from crowdpop.language.english import side_in_words
from crowdpop.language.names import METRICS
from crowdpop.language.tree import (
    Comparison,
    Expression,
    Independence,
    Number,
    Probability,
    Statement,
    Term,
    Trend,
    parts,
    spelt,
)
from crowdpop.model.counterexamples import Counterexample
from crowdpop.model.meaning import outcomes, score_for, shared_probabilities, within
from crowdpop.model.numbers import sign
from crowdpop.model.world import World
from crowdpop.pages.proof import proof_blocks
from crowdpop.pages.symbols import number, parameter_name
from crowdpop.prover.decisions import Decision
from crowdpop.prover.kernel.questions import LABELS

_UNKNOWN = (
    "The search found neither a proof nor a counterexample. A longer time limit can help only if "
    "it used up this one; otherwise the goal is beyond what the rules can show."
)
_MOST_COLUMNS = 8  # beyond them, the items become the columns


def evidence_blocks(decision: Decision) -> list[Block]:
    if decision.theorem is not None:
        return list(proof_blocks(decision.theorem))
    if decision.counterexample is not None:
        return counterexample_blocks(decision.goal, decision.counterexample)
    return [Paragraph(_UNKNOWN)]


def counterexample_blocks(goal: Statement, example: Counterexample) -> list[Block]:
    world = example.world
    shared = shared_values(world)
    opening = ["Counterexample", *([", with ", joined(", ", shared)] if shared else []), ":"]
    blocks: list[Block] = [Paragraph(opening), world_table(world, _columns(goal, example))]
    if isinstance(goal, Comparison) and example.is_dealt:
        deals = "Each term is the mean over all ways to deal these values of p(rel|i) to the items."
        blocks.append(Bullets([deals, *_sides(goal, example)]))
    elif isinstance(goal, Comparison):
        blocks.append(Bullets([*_orders(goal, example), *_sides(goal, example)]))
    return blocks


def shared_values(world: World) -> list[Text]:
    values: list[Text] = []
    for parameter in world.network.parameters:
        if not parameter.variable.by_item:
            value = number(world.valuations[0].named(parameter))
            values.append([parameter_name(parameter), f" = {value}"])
    for constant, value in world.constants.items():
        values.append([Code(constant), f" = {number(value)}"])
    return values


def world_table(world: World, expressions: dict[str, Expression] | None = None) -> Table:
    """A row for each item: its own probabilities, then the values of some named expressions."""
    columns: list[tuple[Text, list[str]]] = []
    if max(world.copies) > 1:
        columns.append(("copies", [f"{count:,}" for count in world.copies]))
    own = {p.name: parameter_name(p) for p in world.network.parameters if p.variable.by_item}
    quantities = {name: Code(name) for name in world.items[0].others if name.endswith("_i")}
    for name, title in (own | quantities).items():
        columns.append((title, [number(getattr(item, name)) for item in world.items]))
    for name, expression in (expressions or {}).items():
        if name not in quantities and all(name != title.text for title in own.values()):
            columns.append((Code(name), [number(value) for value in world.values(expression)]))
    labels = LABELS[: len(world.items)]
    if len(columns) > _MOST_COLUMNS:
        return Table(["", *labels], [[title, *cells] for title, cells in columns])
    rows = [[label, *(cells[place] for _, cells in columns)] for place, label in enumerate(labels)]
    return Table(["item", *(title for title, _ in columns)], rows)


def _columns(goal: Statement, example: Counterexample) -> dict[str, Expression]:
    """What a reader needs in order to see the goal fail."""
    columns: dict[str, Expression] = {}
    terms = parts(goal, Term)
    for term in terms:
        for group in example.world.groups:
            if (score := score_for(term.ranker, group)) and not term.ranker.is_best:
                is_personal = score != term.ranker.score
                columns[term.ranker.name + (f" for {spelt(group)}" if is_personal else "")] = score
    for term in terms:
        for group in example.world.groups:
            name = METRICS.get(term.name, term.name) + (f" for {spelt(group)}" if group else "")
            columns[name] = within(term.metric, group)
    if isinstance(goal, Trend):
        columns = {side.text: side for side in (goal.driver, goal.follower)}
    if isinstance(goal, Independence):
        shown = [average.own for average in shared_probabilities(goal)]
        for given in outcomes(goal.given) if goal.right else ():
            for other in [(), *outcomes(goal.right)]:
                shown += [Probability(event, other + given) for event in outcomes(goal.left)[:1]]
        mass = example.world.valuations[0].mass
        columns = {str(each): each for each in shown if sign(mass(each.given))}
    return columns


def _orders(goal: Comparison, example: Counterexample) -> list[Text]:
    scores = {term.ranker.name: term.ranker.score for term in parts(goal, Term)}
    lines: list[Text] = []
    for name, order in example.orders.items() if len(example.world.items) > 1 else ():
        listing = ", then ".join(LABELS[place] for place in order)
        values = example.world.values(score) if (score := scores.get(name)) else []
        has_tie = any(sign(a - b) == 0 for n, a in enumerate(values) for b in values[:n])
        verb = "may show" if name in scores and not values else "shows"
        lines.append(
            [Code(name), " has a tie, so it may show " if has_tie else f" {verb} ", f"{listing}."]
        )
    return [joined(" ", lines)] if lines else []


def _sides(goal: Comparison, example: Counterexample) -> list[Text]:
    stated = []
    for side, value in zip(goal.sides[example.link :], told_apart(example), strict=False):
        if not isinstance(side, Number):
            stated.append(f"{side_in_words(side)} is {value}")
    return [f"So {', and '.join(stated)}."] if stated else []


def told_apart(example: Counterexample) -> list[str]:
    """The two sides, in enough digits to show that they differ."""
    left, right = example.sides
    size = max(abs(float(left)), abs(float(right)))
    gap = abs(float(left - right)) / size if size else 0
    digits = min(max(6, 2 - floor(log10(gap))), 17) if gap else 6
    return [number(side, digits).replace("≈", "about") for side in example.sides]

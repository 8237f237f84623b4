"""The evidence for a decision: its proof, or its counterexample as a table."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from math import floor, log10

from crowdpop.documents import terminal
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
_MOST_COLUMNS = 9  # beyond them, the items become the columns


def evidence_blocks(decision: Decision) -> list[Block]:
    if decision.theorem is not None:
        return list(proof_blocks(decision.theorem))
    if decision.counterexample is not None:
        return counterexample_blocks(decision.goal, decision.counterexample)
    return [Paragraph(_UNKNOWN)]


def counterexample_blocks(goal: Statement, example: Counterexample) -> list[Block]:
    world = example.world
    opening: Text = "Counterexample:"
    if shared := shared_values(world):
        opening = ["Counterexample, with ", joined(", ", shared), ":"]
    blocks: list[Block] = [Paragraph(opening), world_table(world, _shown(goal, world))]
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


def world_table(world: World, expressions: Mapping[str, Expression] = {}) -> Table:
    """A row for each item: its own probabilities and quantities, then the named expressions."""
    titles: dict[str, Text] = {}  # by the item's attribute
    for parameter in world.network.parameters:
        if parameter.variable.by_item:
            titles[parameter.name] = parameter_name(parameter)
    for name in world.items[0].others:
        if name.endswith("_i"):
            titles[name] = Code(name)
    columns: list[list[Text]] = [["item", *LABELS[: len(world.items)]]]
    if max(world.copies) > 1:
        columns.append(["copies", *(f"{count:,}" for count in world.copies)])
    for name, title in titles.items():
        columns.append([title, *(number(getattr(item, name)) for item in world.items)])
    for name, expression in expressions.items():
        if name not in map(terminal.plain, titles.values()):
            columns.append([Code(name), *map(number, world.values(expression))])
    lines = columns if len(columns) > _MOST_COLUMNS else list(zip(*columns, strict=True))
    return Table(lines[0], lines[1:])


def _shown(goal: Statement, world: World) -> dict[str, Expression]:
    """What a reader needs in order to see the goal fail, by the title of its column."""
    if isinstance(goal, Trend):
        return {goal.driver.text: goal.driver, goal.follower.text: goal.follower}
    if isinstance(goal, Independence):
        mass = world.valuations[0].mass
        return {str(each): each for each in _told_equal(goal) if sign(mass(each.given))}
    scores: dict[str, Expression] = {}
    metrics: dict[str, Expression] = {}
    for term, group in product(parts(goal, Term), world.groups):
        among = f" for {spelt(group)}" if group else ""
        metrics[METRICS.get(term.name, term.name) + among] = within(term.metric, group)
        score = score_for(term.ranker, group)
        if score is not None and not term.ranker.is_best:
            is_pooled = score == term.ranker.score
            scores[term.ranker.name + ("" if is_pooled else among)] = score
    return scores | metrics


def _told_equal(independence: Independence) -> Iterator[Probability]:
    """The probabilities that an independence says are equal, across items or within one."""
    for average in shared_probabilities(independence):
        yield average.own
    if independence.right:
        event = outcomes(independence.left)[0]
        for given, other in product(outcomes(independence.given), outcomes(independence.right)):
            yield Probability(event, other + given)


def _orders(goal: Comparison, example: Counterexample) -> list[Text]:
    if len(example.world.items) == 1 or not example.orders:
        return []
    verbs = {}
    for term in parts(goal, Term):
        if term.ranker.score is None:
            verbs[term.ranker.name] = "may show"
            continue
        for first, second in combinations(example.world.values(term.ranker.score), 2):
            if sign(first - second) == 0:
                verbs[term.ranker.name] = "has a tie, so it may show"
    sentences: list[Text] = []
    for name, order in example.orders.items():
        listing = ", then ".join(LABELS[place] for place in order)
        sentences.append([Code(name), f" {verbs.get(name, 'shows')} {listing}."])
    return [joined(" ", sentences)]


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

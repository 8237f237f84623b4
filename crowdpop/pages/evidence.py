"""The evidence for a decision: its proof, or its counterexample as a table."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product

from crowdpop.documents import terminal
from crowdpop.documents.tree import Block, Bullets, Code, Paragraph, Table, Text, joined
from crowdpop.language import tree as syntax
from crowdpop.language.english import side_in_words
from crowdpop.language.names import METRICS
from crowdpop.language.tree import Comparison, Expression, Probability, Term, parts, spelt
from crowdpop.model.counterexamples import Counterexample
from crowdpop.model.meaning import outcomes, score_for, shared_probabilities, within
from crowdpop.model.numbers import sign
from crowdpop.model.world import World
from crowdpop.pages.proof import proof_blocks
from crowdpop.pages.symbols import number, parameter_name
from crowdpop.prover.decisions import Decision
from crowdpop.prover.kernel.questions import LABELS
from crowdpop.prover.summaries import told_apart

_UNKNOWN = (
    "The search found neither a proof nor a counterexample. A longer time limit can help only if "
    "it used up this one; otherwise the goal is beyond what the rules can show."
)
_DEALS = "Each term is the mean over all ways to deal these values of p(rel|i) to the items."
_MOST_COLUMNS = 9  # beyond them, the items become the columns


def evidence_blocks(decision: Decision) -> Block:
    if decision.theorem is not None:
        return proof_blocks(decision.theorem)
    if decision.counterexample is not None:
        return counterexample_blocks(decision.goal, decision.counterexample)
    return _UNKNOWN


def counterexample_blocks(goal: syntax.Statement, example: Counterexample) -> list[Block]:
    blocks = world_blocks("Counterexample", example.world, _shown(goal, example.world))
    if isinstance(goal, Comparison):
        lines = [_DEALS if example.is_dealt else _orders(goal, example), _sides(goal, example)]
        blocks.append(Bullets(list(filter(None, lines))))
    return blocks


def world_blocks(title: str, world: World, more: Mapping[str, Expression]) -> list[Block]:
    """What all items share, then a row for each: its own values, and those of `more`."""
    shared: list[Text] = []
    columns: dict[Text, list[str]] = {"item": list(LABELS[: len(world.items)])}
    if max(world.copies) > 1:
        columns["copies"] = [f"{count:,}" for count in world.copies]
    for parameter in world.network.parameters:
        values = [number(valuation.named(parameter)) for valuation in world.valuations]
        if parameter.variable.by_item:
            columns[parameter_name(parameter)] = values
        else:
            shared.append([parameter_name(parameter), f" = {values[0]}"])
    for name, value in world.constants.items():
        shared.append([Code(name), f" = {number(value)}"])
    for name in world.items[0].others:
        if name.endswith("_i"):
            columns[Code(name)] = [number(getattr(item, name)) for item in world.items]
    for name, expression in more.items():
        if name not in map(terminal.plain, columns):
            columns[Code(name)] = list(map(number, world.values(expression)))

    lines: list[Sequence[Text]] = [list(columns), *zip(*columns.values(), strict=True)]
    if len(columns) > _MOST_COLUMNS:
        lines = list(zip(*lines, strict=True))
    opening: Text = [title, ", with ", joined(", ", shared)] if shared else title
    return [Paragraph([opening, ":"]), Table(lines[0], lines[1:])]


def _shown(goal: syntax.Statement, world: World) -> dict[str, Expression]:
    """What a reader needs in order to see the goal fail, by the title of its column."""
    if isinstance(goal, syntax.Trend):
        return {goal.driver.text: goal.driver, goal.follower.text: goal.follower}
    if isinstance(goal, syntax.Independence):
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


def _told_equal(independence: syntax.Independence) -> list[Probability]:
    """The probabilities that an independence says are equal, across items or within one."""
    found = [average.own for average in shared_probabilities(independence)]
    if independence.right:
        event = outcomes(independence.left)[0]
        for given, other in product(outcomes(independence.given), outcomes(independence.right)):
            found.append(Probability(event, other + given))
    return found


def _orders(goal: Comparison, example: Counterexample) -> Text:
    if len(example.world.items) == 1:
        return ""
    scores = {term.ranker.name: term.ranker.score for term in parts(goal, Term)}
    sentences: list[Text] = []
    for name, order in example.orders.items():
        score, verb = scores.get(name), "shows"
        if score is None:
            verb = "may show" if name in scores else verb
        elif any(sign(x - y) == 0 for x, y in combinations(example.world.values(score), 2)):
            verb = "has a tie, so it may show"
        listing = ", then ".join(LABELS[place] for place in order)
        sentences.append([Code(name), f" {verb} {listing}."])
    return joined(" ", sentences)


def _sides(goal: Comparison, example: Counterexample) -> str:
    stated = []
    for side, value in zip(goal.sides[example.link :], told_apart(example), strict=False):
        if not isinstance(side, syntax.Number):
            stated.append(f"{side_in_words(side)} is {value}")
    return f"So {', and '.join(stated)}." if stated else ""

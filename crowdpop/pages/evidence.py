"""The evidence for a decision: its proof, or its counterexample as a table."""

from collections.abc import Mapping
from itertools import combinations, product

from crowdpop.documents import terminal
from crowdpop.documents.tree import Block, Code, Paragraph, Table, Text, joined
from crowdpop.language import tree as syntax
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
from crowdpop.prover.summaries import what_fails

_UNKNOWN = (
    "The search found neither a proof nor a counterexample. A longer time limit can help only if "
    "it used up this one; otherwise the goal is beyond what the rules can show."
)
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
        blocks.append(Paragraph([_orders(goal, example), f"So {what_fails(goal, example)}."]))
    return blocks


def world_blocks(title: str, world: World, more: Mapping[str, Expression]) -> list[Block]:
    """What all items share, then a row for each: its own values, and those of `more`."""
    rows = []
    for place, (item, valuation) in enumerate(zip(world.items, world.valuations, strict=True)):
        row: dict[Text, str] = {"item": LABELS[place]}
        if max(world.copies) > 1:
            row["copies"] = f"{world.copies[place]:,}"
        for parameter in world.network.parameters:
            if parameter.variable.by_item:
                row[parameter_name(parameter)] = number(valuation.named(parameter))
        for name in item.others:
            if name.endswith("_i"):
                row[Code(name)] = number(getattr(item, name))
        for name, expression in more.items():
            if name not in map(terminal.plain, row):
                row[Code(name)] = number(valuation.value(expression))
        rows.append(row)
    table = Table.of(rows)
    if len(table.header) > _MOST_COLUMNS:
        header, *lines = zip(table.header, *table.rows, strict=True)
        table = Table(header, lines)

    shared: list[Text] = []
    for parameter in world.network.parameters:
        if not parameter.variable.by_item:
            value = world.valuations[0].named(parameter)
            shared.append([parameter_name(parameter), f" = {number(value)}"])
    for name, value in world.constants.items():
        shared.append([Code(name), f" = {number(value)}"])
    if shared:
        title += ", with "
    return [Paragraph([title, joined(", ", shared), ":"]), table]


def _shown(goal: syntax.Statement, world: World) -> dict[str, Expression]:
    """What a reader needs in order to see the goal fail, by the title of its column."""
    if isinstance(goal, syntax.Trend):
        return {goal.driver.text: goal.driver, goal.follower.text: goal.follower}
    if isinstance(goal, syntax.Independence):
        return _told_equal(goal, world)
    scores: dict[str, Expression] = {}
    metrics: dict[str, Expression] = {}
    for term, group in product(parts(goal, Term), world.groups):
        among = f" for {spelt(group)}" if group else ""
        metrics[METRICS.get(term.name, term.name) + among] = within(term.metric, group)
        score = score_for(term.ranker, group)
        if score is not None and not term.ranker.is_best:
            if score == term.ranker.score:  # all groups get one order
                among = ""
            scores[term.ranker.name + among] = score
    return scores | metrics


def _told_equal(independence: syntax.Independence, world: World) -> dict[str, Expression]:
    """The probabilities that an independence says are equal, across items or within one."""
    found = [average.own for average in shared_probabilities(independence)]
    if independence.right:
        event = outcomes(independence.left)[0]
        for given, other in product(outcomes(independence.given), outcomes(independence.right)):
            found.append(Probability(event, other + given))
    defined: dict[str, Expression] = {}
    for probability in found:
        if sign(world.valuations[0].mass(probability.given)):
            defined[str(probability)] = probability
    return defined


def _orders(goal: Comparison, example: Counterexample) -> Text:
    """The sentences that lead from the table to the values of the goal's sides."""
    if example.is_dealt:
        return "Each term is the mean over all ways to deal these values of p(rel|i) to the items. "
    if len(example.world.items) == 1:
        return ""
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
        sentences.append([Code(name), f" {verbs.get(name, 'shows')} {listing}. "])
    return sentences

"""Scenarios a to d: the tables, and Figures 4, 5 and 6."""

from collections.abc import Mapping
from functools import partial

from crowdpop.documents.tree import Block, Bullets, Document, Figure, Heading, PageOnly, Table
from crowdpop.evaluation.systems import KNN, SKYLINES
from crowdpop.experiments.discovery import SCENARIOS
from crowdpop.experiments.scenarios import Scenarios
from crowdpop.pages import measurements as shared
from crowdpop.pages.figures import Drawing, legend, panels
from crowdpop.pages.reading import reading_blocks

SCENARIO_TITLES = {
    "a": "every rating is discovered",
    "b": "discovery as users declared it",
    "c": "discovery ignores relevance",
    "d": "discovery ignores the item",
}


def document(result: Scenarios, predictions: Mapping[str, Block] = {}) -> Document:
    """`predictions` gives, by scenario, what the theory leads one to expect there."""
    compared = set(result.systems) - {"random"}
    number = 6 if compared and compared <= set(KNN) else 5
    bars = partial(_bars, result, f"Figure {number}")
    spread = "How relevance, discovery and ratings are spread over the items."
    blocks: list[Block] = [
        _answer(result),
        shared.simulated_notice(result.ratings),
        Figure(f"figure-{number}", "Each system in each view, with 95% intervals.", bars),
        PageOnly(Heading("Data and views")),
        reading_blocks(result.ratings),
        f"Five folds; repeats: {result.repeats}; seed: {result.seed}.",
        Figure("figure-4", spread, partial(shared.shape_figure, result.ratings)),
        PageOnly([shared.view_legend(result), _intervals(result)]),
        Bullets(shared.remarks(result)),
    ]
    for scenario in result.scenarios:
        title = shared.titled(f"Scenario {scenario}: {SCENARIO_TITLES[scenario]}", result.ratings)
        blocks += [Heading(title), predictions.get(scenario, ""), _section(result, scenario)]
    return Document("Popularity under four kinds of discovery", blocks)


def _answer(result: Scenarios) -> str:
    """Where what is observed misleads about what is true."""
    if not any(test.view == "true" for test in result.comparisons):
        return "No two systems could be compared in true precision."
    where = "In simulated data" if result.ratings.simulated else f"On {result.ratings.name}"
    metrics: dict[str, list[str]] = {}
    for win in result.reversals():
        order = f"it prefers {win.second}, though {win.first} is truly better"
        metrics.setdefault(f"in scenario {win.scenario} {order}", []).append(win.metric)
    found = [f"{reversal} in {', '.join(names)}" for reversal, names in metrics.items()]
    if not found:
        return f"{where}, no order that an ordinary test finds is significantly reversed in truth."
    return f"{where}, an ordinary test can mislead: {'; '.join(found)}."


def _intervals(result: Scenarios) -> str:
    redrawn = [scenario for scenario in result.scenarios if SCENARIOS[scenario].redrawn]
    if not redrawn or result.repeats == 1:
        return shared.INTERVALS
    return (
        f"{shared.INTERVALS} Each repeat of {' and '.join(redrawn)} draws a new discovery, and the "
        "intervals and tests there include the variation between the draws."
    )


def _section(result: Scenarios, scenario: str) -> Block:
    blocks = shared.metric_blocks(result, scenario=scenario)
    blocks += shared.reversal_lines(result, scenario=scenario)
    rows = []
    for win in result.overturned(scenario):
        judged, true = f"{win.second} above {win.first}", f"{win.first} above {win.second}"
        difference = f"{win.difference:.3f} [{win.low:.3f}, {win.high:.3f}]"
        rows.append([win.metric, judged, true, difference])
    if rows:
        blocks.append(
            "These orders in the paper's judged view, significant there or not, do not survive "
            "the weighting."
        )
        blocks.append(Table(["metric", "judged view", "true view", "true difference"], rows))
    return blocks


def _bars(result: Scenarios, title: str) -> Drawing:
    """A column per scenario. True precision is far larger than the rest, so it has its own row."""
    first, last = result.metrics[0], result.metrics[-1]
    rows = [(first, ["observed", "judged"], result.systems)]
    if last != first:
        rows.append((last, ["observed", "judged"], result.systems))
    honest = [system for system in result.systems if system not in SKYLINES]
    if honest and "true" in shared.views_of(result, metric=first):
        rows.insert(0, (first, ["true"], honest))
    title = shared.titled(f"{title} on {result.ratings.name}", result.ratings)
    if honest != result.systems:
        title += "; * sees the test data"

    if len(result.scenarios) == 1:  # one column would be tall and thin, so it lies on its side
        drawn, columns = panels(1, len(rows), width=2.9, height=2.4, title=title)
    else:
        drawn, grid = panels(len(rows), len(result.scenarios), width=2.9, height=2.4, title=title)
        columns = grid.T
    for column, scenario in zip(columns, result.scenarios, strict=True):
        column[0].set_title(f"{scenario}: {SCENARIO_TITLES[scenario]}", fontsize=9)
        for axes, (metric, views, shown) in zip(column, rows, strict=True):
            shared.view_bars(axes, result, shown, metric, views, scenario=scenario)
    legend(drawn)
    return drawn

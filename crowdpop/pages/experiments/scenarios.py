"""Scenarios a to d: the tables, and Figures 4, 5 and 6."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from crowdpop.claims.published import FIGURE_5, FIGURE_6
from crowdpop.evaluation.systems import KNN, SKYLINES
from crowdpop.experiments.discovery import SCENARIOS as SPLITS
from crowdpop.experiments.scenarios import Scenarios
from crowdpop.pages.experiments import measurements as shared
from crowdpop.pages.figures import legend, panels
from crowdpop.pages.markdown import Page, blocks, bullets, table, text
from crowdpop.pages.terminal import columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLES = {
    "a": "every rating is discovered",
    "b": "discovery as users declared it",
    "c": "discovery ignores relevance",
    "d": "discovery ignores the item",
}


def summary(result: Scenarios) -> str:
    parts = [shared.simulated_notice(result.ratings), shared.setting(result, result.repeats)]
    for scenario in result.scenarios:
        parts.append(shared.titled(f"Scenario {scenario}: {TITLES[scenario]}", result.ratings))
        parts += [
            columns(*shared.metric_table(result, m, scenario=scenario)) for m in result.metrics
        ]
        findings = shared.wins_by_view(result, result.metrics[0], scenario=scenario)
        findings += [
            f"{win.second} above {win.first} in judged {win.metric} does not survive the weighting."
            for win in result.overturned(scenario)
            if win.metric == result.metrics[0]
        ]
        parts.append("\n".join(findings + shared.reversal_lines(result, scenario=scenario)))
    parts.append("\n".join(shared.remarks(result)))
    return "\n\n".join(filter(None, parts))


def page(
    result: Scenarios, predictions: Mapping[str, str] | None = None, *, stem: str = "scenarios"
) -> Page:
    """`predictions` gives a Markdown paragraph per scenario; `stem` begins the figures' names."""
    knns = [system for system in result.systems if system in KNN]
    others = [system for system in result.systems if system not in KNN]
    drawn = {4: shared.shape_figure(result.ratings)}
    if others:
        drawn[5] = _bars(result, others, "Figure 5")
    if knns:
        drawn[6] = _bars(result, knns, "Figure 6")
    names = {number: f"{stem}-figure-{number}.png" for number in drawn}
    images = {number: shared.image(f"Figure {number}", name) for number, name in names.items()}
    notice = shared.simulated_notice(result.ratings)
    redrawn = [scenario for scenario in result.scenarios if SPLITS[scenario].redrawn]
    markdown = blocks(
        "# Popularity under four kinds of discovery",
        text(_answer(result)),
        notice and f"> {notice}",
        images.get(5),
        images.get(6),
        "## Data and views",
        text(shared.setting(result, result.repeats)),
        "Figure 4 shows how relevance, discovery and ratings are spread over the items.",
        images[4],
        bullets(f"**{view}**: {meaning}." for view, meaning in shared.VIEWS.items()),
        shared.INTERVALS,
        f"Each repeat of {' and '.join(redrawn)} draws a new discovery, and the intervals and "
        "tests there include the variation between the draws."
        if redrawn and result.repeats > 1
        else None,
        bullets(map(text, shared.remarks(result))),
        *(_section(result, s, (predictions or {}).get(s)) for s in result.scenarios),
    )
    return Page(markdown, {names[number]: drawn[number] for number in drawn})


def figure(result: Scenarios) -> "Figure":
    return _bars(result, result.systems, "Scenarios")


def _answer(result: Scenarios) -> str:
    """The page's first sentence: where what is observed misleads about what is true."""
    if not any(test.view == "true" for test in result.comparisons):
        return "No two systems could be compared in true precision."
    where = "In simulated data" if result.ratings.simulated else f"On {result.ratings.name}"
    found = dict.fromkeys(
        f"in scenario {win.scenario} it prefers {win.second}, though {win.first} is truly better"
        for win in result.reversals()
    )
    if not found:
        return f"{where}, no order that an ordinary test finds is significantly reversed in truth."
    return f"{where}, an ordinary test can mislead: {'; '.join(found)}."


def _section(result: Scenarios, scenario: str, prediction: str | None) -> str:
    published = (FIGURE_5 | FIGURE_6) if result.ratings.name == "CM100k" else {}
    parts = [
        "## " + shared.titled(f"Scenario {scenario}: {TITLES[scenario]}", result.ratings),
        prediction,
        *map(text, shared.reversal_lines(result, scenario=scenario)),
        _not_surviving(result, scenario),
    ]
    for metric in result.metrics:
        theirs = {
            (system, view): value
            for (s, system, m, view), value in published.items()
            if (s, m) == (scenario, metric)
        }
        parts += [
            shared.text_table(*shared.metric_table(result, metric, theirs, scenario=scenario)),
            bullets(map(text, shared.wins_by_view(result, metric, scenario=scenario))),
        ]
    return blocks(*parts)


def _not_surviving(result: Scenarios, scenario: str) -> str | None:
    rows = [
        [
            win.metric,
            text(f"{win.second} above {win.first}"),
            text(f"{win.first} above {win.second}"),
            f"{win.difference:.3f} [{win.low:.3f}, {win.high:.3f}]",
        ]
        for win in result.overturned(scenario)
    ]
    if not rows:
        return None
    return blocks(
        "These orders in the judged view, which is the paper's, do not survive the weighting. "
        "Every other significant order in the true view agrees with it.",
        table(["metric", "judged view", "true view", "true difference"], rows),
    )


def _bars(result: Scenarios, systems: list[str], title: str) -> "Figure":
    """A column per scenario. True precision is far larger than the rest, so it has its own row."""
    ends = list(dict.fromkeys([result.metrics[0], result.metrics[-1]]))
    rows = [(metric, ["observed", "judged"], systems) for metric in ends]
    honest = [system for system in systems if system not in SKYLINES]
    if honest and "true" in shared.views_of(result, metric=ends[0]):
        rows.insert(0, (ends[0], ["true"], honest))
    footnote = "; * sees the test data" if honest != systems else ""
    heading = shared.titled(f"{title} on {result.ratings.name}", result.ratings) + footnote
    shape = (len(rows), len(result.scenarios))
    side_by_side = shape[1] == 1
    drawn, grid = panels(
        *(shape[::-1] if side_by_side else shape), width=2.9, height=2.4, title=heading
    )
    for column, scenario in zip(grid if side_by_side else grid.T, result.scenarios, strict=True):
        column[0].set_title(f"{scenario}: {TITLES[scenario]}", fontsize=9)
        for axes, (metric, views, shown) in zip(column, rows, strict=True):
            shared.view_bars(axes, result, shown, metric, views, scenario=scenario)
    legend(drawn)
    return drawn

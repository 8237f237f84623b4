"""The tables, sentences and figures that the pages of all experiments on ratings share.

`where` picks a scenario or a protocol, as in `scenario="b"`.
"""

from math import floor, log10

from crowdpop.claims.published import FIGURE_5, FIGURE_6
from crowdpop.data.ratings import Ratings
from crowdpop.documents.tree import Block, Bullets, Quotation, Strong, Table
from crowdpop.evaluation.estimates import Estimate
from crowdpop.evaluation.leaks import DOUBTED
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.results import Measurements, select
from crowdpop.evaluation.systems import SKYLINES
from crowdpop.experiments.shape import item_shares
from crowdpop.pages.figures import COLOURS, Drawing, Panel, grouped_bars, panels

SIMULATED_WARNING = (
    "Simulated data: these numbers are not the paper's. For its data run: crowdpop fetch cm100k"
)
VIEW_MEANINGS = {
    "true": "estimates the metric as if users had judged every item. The judged share is the "
    "part of the recommendations that has a judgment to estimate it from",
    "judged": "counts every relevant judgment outside training, and unjudged pairs as misses "
    '(the paper calls this "true")',
    "observed": "counts the relevant ratings in the test, as an ordinary experiment does",
}
PREMISES = {
    "propensities": ", if the propensities are right",
    "known column": ", if the items were assigned at random",
}
VIEW_COLOURS = {"true": COLOURS[0], "judged": COLOURS[2], "observed": COLOURS[1]}
# By the side of a metric that is better: the verb for a significant gap, and a closing remark.
_WINNING = {
    1: ("beats", ""),
    -1: ("beats", " (lower is better)"),
    0: ("is above", " (neither way is better in itself)"),
}
INTERVALS = (
    "Brackets are 95% intervals with users as the sampling unit. A system beats another when a "
    "paired test, Holm-corrected over all pairs and metrics in that view, gives p < 0.05."
)


def views_of(result: Measurements, **where: str) -> list[str]:
    """The views that have estimates, the true one first."""
    return [view for view in VIEW_MEANINGS if select(result.estimates, view=view, **where)]


def view_legend(result: Measurements) -> Bullets:
    return Bullets([[Strong(view), f" {VIEW_MEANINGS[view]}."] for view in views_of(result)])


def simulated_notice(ratings: Ratings) -> list[Block]:
    if not ratings.simulated:
        return []
    return [Quotation(SIMULATED_WARNING)]


def titled(title: str, ratings: Ratings) -> str:
    return f"{title} (simulated data)" if ratings.simulated else title


def remarks(result: Measurements) -> list[str]:
    """Caveats on the data and on the systems."""
    lines = list(result.notes)
    skylines = [system for system in result.systems if system in SKYLINES]
    if skylines:
        lines.append(
            f"A skyline ({', '.join(skylines)}) sees the test data, so it has no true view."
        )
    faults: dict[str, list[str]] = {}
    for fault in result.faults:
        if fault.kind == DOUBTED:
            lines.append(
                f"{fault.system} behaves like a model that was trained on the test, or else on "
                "other data. Its observed scores hold only if it was built without the test."
            )
        else:
            faults.setdefault(fault.system, []).append(f"{fault.kind}: {fault.count:,}")
    for system, kinds in faults.items():
        lines.append(
            f"Left out of the lists of {system}, with later entries moved up: {', '.join(kinds)}."
        )
    return lines


def without_list(system: str, view: str, users: int) -> str:
    return f"Users in the {view} view with no list from {system}, who score 0: {users:,}."


def with_interval(estimate: Estimate | None) -> str:
    """A value, with its interval if it has one."""
    if estimate is None:
        return "-"
    if estimate.value is None and estimate.judged_share is None:
        return "nobody scored"
    if estimate.value is None:
        return "too few judged"
    digits = 3 if estimate.view == "true" else 4
    if not Metric.parse(estimate.metric).kind.is_share:
        digits = 1
    if estimate.value:  # a large catalogue gives small values: keep two significant digits
        digits = max(digits, 1 - floor(log10(estimate.value)))
    value = f"{estimate.value:.{digits}f}"
    if estimate.low is None:
        return value
    return f"{value} [{estimate.low:.{digits}f}, {estimate.high:.{digits}f}]"


def metric_table(result: Measurements, metric: str, **where: str) -> Table:
    """A row for each system and a column for each view, beside any that the paper published."""
    published = FIGURE_5 | FIGURE_6 if result.ratings.name == "CM100k" else {}
    views = views_of(result, metric=metric, **where)
    rows = []
    for system in result.systems:
        row = {metric: _label(system, " (skyline)")}
        for view in views:
            estimate = result.find(system=system, metric=metric, view=view, **where)
            row[view] = with_interval(estimate)
            if estimate and estimate.judged_share is not None:
                row["judged share"] = f"{estimate.judged_share:.1%}"
            theirs = published.get((where.get("scenario", ""), system, metric, view))
            if theirs:
                row[f"published {view}"] = f"{theirs:.4f}"
        rows.append(row)
    return Table.of(rows)


def scope(result: Measurements, view: str, winner: str = "") -> str:
    """The condition that ends a verdict in this view, such as ", if the propensities are right"."""
    if view == "true":
        return PREMISES.get(result.true_from or "", "")
    if winner in result.doubted:
        return f", if {winner} did not see the test, which is in doubt"
    if winner in getattr(result, "runs", ()):  # no sign catches every leak of a saved run
        return f", if {winner} did not see the test"
    return ""


def _label(system: str, mark: str) -> str:
    """A skyline's name has the mark after it."""
    return system + mark if system in SKYLINES else system


def wins(result: Measurements, metric: str, view: str, **where: str) -> str:
    """Such as "pop beats avg, random; avg beats random", with what that rests on."""
    better = Metric.parse(metric).kind.better
    if not select(result.comparisons, metric=metric, view=view, **where):
        for estimate in select(result.estimates, metric=metric, view=view, **where):
            if estimate.value is not None and estimate.low is None:
                return "not tested, since it is no mean over users"
        return "no two systems could be compared"
    losers: dict[str, list[str]] = {}
    for row in result.differences(metric=metric, view=view, **where):
        losers.setdefault(row.first, []).append(row.second)
    if not losers:
        return "no significant difference"
    verb, remark = _WINNING[better]
    clauses = []
    for system in sorted(losers, key=lambda system: -len(losers[system])):
        clause = f"{system} {verb} {', '.join(losers[system])}"
        if better and view != "true":
            clause += scope(result, view, system)
        clauses.append(clause)
    if better:
        remark += scope(result, view)
    return "; ".join(clauses) + remark


def metric_blocks(result: Measurements, **where: str) -> list[Block]:
    """Each metric's table, and who wins in each view of it."""
    blocks: list[Block] = []
    for metric in result.metrics:
        lines = []
        for view in views_of(result, metric=metric, **where):
            lines.append(f"{view} {metric}: {wins(result, metric, view, **where)}")
        blocks += [metric_table(result, metric, **where), Bullets(lines)]
    return blocks


def reversal_lines(result: Measurements, **where: str) -> list[str]:
    """A sentence for each pair of systems that the test and the truth put in opposite orders."""
    metrics: dict[tuple[str, str], list[str]] = {}
    for win in result.reversals(**where):
        metrics.setdefault((win.first, win.second), []).append(win.metric)
    lines = []
    for (first, second), names in metrics.items():
        lines.append(
            f"The test prefers {second} to {first}, but {first} is truly better "
            f"({', '.join(names)}){scope(result, 'true')}."
        )
    return lines


def view_bars(
    axes: Panel,
    result: Measurements,
    systems: list[str],
    metric: str,
    views: list[str],
    **where: str,
) -> None:
    """A group of bars for each system, with a bar for each view. A star marks a skyline."""
    series, colours = {}, []
    for view in views:
        colours.append(VIEW_COLOURS[view])
        series[view] = [result.find(system=s, metric=metric, view=view, **where) for s in systems]
    names = [_label(system, "*") for system in systems]
    ylabel = f"{views[0]} {metric}" if len(views) == 1 else metric
    grouped_bars(axes, names, series, ylabel=ylabel, colours=colours)


def shape_figure(ratings: Ratings) -> Drawing:
    """Figure 4."""
    figure, grid = panels(1, 1, height=3, title=titled(f"Distributions in {ratings.name}", ratings))
    axes = grid[0, 0]
    for (name, shares), colour in zip(item_shares(ratings).items(), COLOURS, strict=False):
        axes.plot(range(1, len(shares) + 1), shares, color=colour, label=name)
    axes.set(xlabel="items, sorted for each curve on its own", ylabel="share", ylim=(0, None))
    axes.legend(frameon=False)
    return figure

"""What the presentations of `scenarios`, `evaluate` and `fairness` have in common."""

from collections.abc import Mapping
from math import floor, log10
from typing import TYPE_CHECKING
from urllib.parse import quote

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.estimates import Estimate
from crowdpop.evaluation.results import Measurements, select
from crowdpop.evaluation.systems import SKYLINES
from crowdpop.experiments.shape import item_shares
from crowdpop.pages import markdown
from crowdpop.pages.figures import COLOURS, grouped_bars, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIMULATED = "Simulated data"
VIEWS = {
    "true": "the estimated share of recommended items that users like, beside the share of "
    "recommendations that have a judgment to estimate it from",
    "judged": "counts every relevant judgment outside training, and unjudged pairs as misses "
    '(the paper calls this "true")',
    "observed": "counts the relevant ratings in the test fold, as an ordinary experiment does",
}
VIEW_COLOURS = dict(zip(VIEWS, (COLOURS[0], COLOURS[2], COLOURS[1]), strict=True))
INTERVALS = (
    "Brackets are 95% intervals with users as the sampling unit. A system beats another when a "
    "paired test, Holm-corrected over all pairs in that metric and view, gives p < 0.05."
)


def views_of(result: Measurements, **where: str) -> list[str]:
    """The views that have estimates, the true one first."""
    return [view for view in VIEWS if select(result.estimates, view=view, **where)]


def data_line(ratings: Ratings) -> str:
    repeated = ratings.repeated_pairs
    return (
        f"{ratings.name}: {len(ratings):,} ratings, {ratings.n_users:,} users, "
        f"{ratings.n_items:,} items; relevant means a rating of {ratings.threshold:g} or more."
        + (f" {repeated:,} earlier ratings of repeated pairs were dropped." if repeated else "")
    )


def setting(result: Measurements, repeats: int) -> str:
    return f"{data_line(result.ratings)}\nFive folds; repeats: {repeats}; seed: {result.seed}."


def simulated_notice(ratings: Ratings) -> str | None:
    if not ratings.simulated:
        return None
    return (
        f"{SIMULATED}: these numbers are not the paper's. For its data run `crowdpop fetch cm100k`."
    )


def titled(title: str, ratings: Ratings) -> str:
    return f"{title} ({SIMULATED.lower()})" if ratings.simulated else title


def remarks(result: Measurements) -> list[str]:
    """Caveats on the data and on the systems, as plain sentences."""
    lines = list(result.notes)
    if skylines := [system for system in result.systems if system in SKYLINES]:
        lines.append(
            f"A skyline ({', '.join(skylines)}) sees the test data, so it has no true view."
        )
    for system in dict.fromkeys(fault.system for fault in result.faults):
        kinds = ", ".join(f"{f.kind}: {f.count:,}" for f in result.faults if f.system == system)
        lines.append(f"Left out of what {system} returned, over all its runs: {kinds}.")
    return lines


def label(system: str) -> str:
    return f"{system} (skyline)" if system in SKYLINES else system


def number(estimate: Estimate | None) -> str:
    """A value with its interval."""
    if estimate is None:
        return "-"
    if estimate.value is None:
        return "too few judged"
    digits = 3 if estimate.view == "true" else 4
    if estimate.value:  # a large catalogue gives small values: keep two significant digits
        digits = max(digits, 1 - floor(log10(estimate.value)))
    return "{1:.{0}f} [{2:.{0}f}, {3:.{0}f}]".format(
        digits, estimate.value, estimate.low, estimate.high
    )


def find(result: Measurements, **wanted: str) -> Estimate | None:
    return next(iter(select(result.estimates, **wanted)), None)


def metric_table(
    result: Measurements,
    metric: str,
    published: Mapping[tuple[str, str], float] | None = None,
    **where: str,
) -> tuple[list[str], list[list[str]]]:
    """Header and rows: the systems in each view. `published` is by (system, view)."""
    table = {metric: [label(system) for system in result.systems]}
    for view in views_of(result, metric=metric, **where):
        cells = [find(result, system=s, metric=metric, view=view, **where) for s in result.systems]
        table[view] = [number(cell) for cell in cells]
        if view == "true":
            table["judged share"] = [f"{cell.judged_share:.1%}" if cell else "-" for cell in cells]
        values = [(published or {}).get((system, view)) for system in result.systems]
        if any(values):
            table[f"published {view}"] = [f"{value:.4f}" if value else "-" for value in values]
    return list(table), [list(row) for row in zip(*table.values(), strict=True)]


def text_table(header: list[str], rows: list[list[str]]) -> str:
    """A Markdown table whose first column may hold users' text."""
    return markdown.table(header, ([markdown.text(first), *rest] for first, *rest in rows))


def wins(result: Measurements, **where: str) -> str:
    """Such as "pop beats avg, random; avg beats random"."""
    beaten: dict[str, list[str]] = {}
    for win in result.wins(**where):
        beaten.setdefault(win.first, []).append(win.second)
    ranked = sorted(beaten.items(), key=lambda entry: -len(entry[1]))
    found = "; ".join(f"{system} beats {', '.join(others)}" for system, others in ranked)
    if found:
        return found
    compared = select(result.comparisons, **where)
    return "no significant difference" if compared else "no two systems could be compared"


def wins_by_view(result: Measurements, metric: str, **where: str) -> list[str]:
    return [
        f"{view} {metric}: {wins(result, metric=metric, view=view, **where)}"
        for view in views_of(result, metric=metric, **where)
    ]


def reversal_lines(result: Measurements, **where: str) -> list[str]:
    metrics: dict[tuple[str, str], list[str]] = {}
    for win in result.reversals(**where):
        metrics.setdefault((win.first, win.second), []).append(win.metric)
    return [
        f"The test prefers {second} to {first}, but {first} is truly better ({', '.join(names)})."
        for (first, second), names in metrics.items()
    ]


def image(description: str, file_name: str) -> str:
    return f"![{description}]({quote(file_name)})"


def view_bars(
    axes: "Axes",
    result: Measurements,
    systems: list[str],
    metric: str,
    views: list[str],
    **where: str,
) -> None:
    series = {
        view: [find(result, system=s, metric=metric, view=view, **where) for s in systems]
        for view in views
    }
    names = [f"{system}*" if system in SKYLINES else system for system in systems]
    ylabel = f"{views[0]} {metric}" if len(views) == 1 else metric
    grouped_bars(axes, names, series, ylabel=ylabel, colours=[VIEW_COLOURS[v] for v in views])


def shape_figure(ratings: Ratings) -> "Figure":
    """Figure 4."""
    figure, grid = panels(1, 1, height=3, title=titled(f"Distributions in {ratings.name}", ratings))
    axes = grid[0, 0]
    for (name, shares), colour in zip(item_shares(ratings).items(), COLOURS, strict=False):
        axes.plot(range(1, len(shares) + 1), shares, color=colour, label=name)
    axes.set(xlabel="items, sorted for each curve on its own", ylabel="share", ylim=(0, None))
    axes.legend(frameon=False)
    return figure

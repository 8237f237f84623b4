"""Cross-validation on ordinary ratings: the tables and Figure 1."""

from typing import TYPE_CHECKING

from crowdpop.experiments.evaluate import Evaluation
from crowdpop.pages.experiments import measurements as shared
from crowdpop.pages.figures import panels
from crowdpop.pages.markdown import Page, blocks, bullets, text
from crowdpop.pages.terminal import columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def summary(result: Evaluation) -> str:
    findings = [line for metric in result.metrics for line in shared.wins_by_view(result, metric)]
    parts = [
        shared.simulated_notice(result.ratings),
        shared.setting(result, result.repeats),
        *(columns(*shared.metric_table(result, metric)) for metric in result.metrics),
        "\n".join(findings + shared.reversal_lines(result)),
        "\n".join([_truth(result), *shared.remarks(result)]),
    ]
    return "\n\n".join(filter(None, parts))


def page(result: Evaluation, *, stem: str = "evaluate") -> Page:
    """`stem` begins the figures' file names."""
    bars, shape = f"{stem}-figure-1.png", f"{stem}-figure-4.png"
    notice = shared.simulated_notice(result.ratings)
    view = shared.views_of(result)[0]
    metrics = [m for m in result.metrics if m.startswith("P@") or "true" not in result.views]
    found = shared.wins(result, metric=metrics[-1], view=view)
    markdown = blocks(
        "# " + text(shared.titled(f"Evaluation on {result.ratings.name}", result.ratings)),
        text(f"In {view} {metrics[-1]}: {found}."),
        *map(text, shared.reversal_lines(result)),
        notice and f"> {notice}",
        shared.image("Figure 1", bars),
        "## Results",
        *(
            blocks(
                shared.text_table(*shared.metric_table(result, metric)),
                bullets(map(text, shared.wins_by_view(result, metric))),
            )
            for metric in result.metrics
        ),
        "## Data and views",
        text(shared.setting(result, result.repeats)),
        shared.image("Figure 4", shape),
        bullets(f"**{view}**: {shared.VIEWS[view]}." for view in shared.views_of(result)),
        _truth(result),
        shared.INTERVALS,
        bullets(map(text, shared.remarks(result))),
    )
    return Page(markdown, {bars: figure(result), shape: shared.shape_figure(result.ratings)})


def figure(result: Evaluation) -> "Figure":
    views = shared.views_of(result)
    title = shared.titled(f"Evaluation on {result.ratings.name}", result.ratings)
    drawn, grid = panels(len(views), len(result.metrics), title=title)
    for row, view in zip(grid, views, strict=True):
        for axes, metric in zip(row, result.metrics, strict=True):
            if view in shared.views_of(result, metric=metric):
                shared.view_bars(axes, result, result.systems, metric, [view])
            else:
                axes.remove()
    return drawn


def _truth(result: Evaluation) -> str:
    if result.true_from is None:
        return (
            "Ordinary ratings cannot show true precision: "
            "that takes `--random` (a random sample) or `--propensities`."
        )
    caveat = ", and is only as right as they are" if result.true_from == "propensities" else ""
    return f"True precision is estimated from the {result.true_from}{caveat}."

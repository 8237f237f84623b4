"""The audit's own figures."""

from typing import TYPE_CHECKING

import numpy as np

from crowdpop.experiments.auditing.result import Audit
from crowdpop.pages import measurements as shared
from crowdpop.pages.figures import COLOURS, grouped_bars, legend, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def precision_figure(result: Audit, title: str) -> "Figure":
    """What users like, and beside it the offline score with what a shuffle leaves of it."""
    views = shared.views_of(result)
    drawn, grid = panels(1, len(views), width=4, title=title)
    for axes, view in zip(grid[0], views, strict=True):
        bars = []
        for system in result.systems:
            bars.append(result.find(system=system, metric=result.metric, view=view))
        series = {view: bars}
        if view == "observed" and result.shuffled:
            series["held-out ratings shuffled"] = list(map(result.shuffled.get, result.systems))
        colours = [shared.VIEW_COLOURS[view], COLOURS[-1]]
        grouped_bars(
            axes, result.systems, series, ylabel=f"{view} {result.metric}", colours=colours
        )
        axes.set_title("what users like" if view == "true" else "the offline test", fontsize=9)
    if result.shuffled:
        legend(drawn)
    return drawn


def line_figure(result: Audit, a: float, b: float) -> "Figure":
    log = result.log
    counts = [np.bincount(log.item, log.relevant), np.bincount(log.item)]
    # Most items of a long tail share their point with another, and each is drawn once.
    points = np.unique(counts[0] + 1j * counts[1]) / log.n_users
    pop, votes = points.real, points.imag
    drawn, grid = panels(1, 1, height=3, title=shared.titled("Votes against pop", result.ratings))
    axes = grid[0, 0]
    axes.plot(pop, votes, ".", color=COLOURS[0], markersize=4, alpha=0.5, label="an item")
    axes.set(xlabel="pop: share of users with a like", ylabel="votes: share with any rating")
    axes.set(xlim=(0, 1.05 * pop.max()), ylim=(0, 1.05 * votes.max()))
    axes.plot([0, a], [b, a], color=COLOURS[5], label="closest line with a slope of at most 1")
    axes.legend(frameon=False, fontsize=9)
    return drawn

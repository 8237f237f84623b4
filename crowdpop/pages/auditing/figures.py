"""The audit's own figures."""

from typing import TYPE_CHECKING

import numpy as np

from crowdpop.experiments.auditing.audit import METRIC, Audit
from crowdpop.pages.auditing import words
from crowdpop.pages.experiments import measurements as shared
from crowdpop.pages.figures import COLOURS, grouped_bars, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def precision_figure(result: Audit) -> "Figure":
    views = shared.views_of(result)
    drawn, grid = panels(1, len(views) + bool(result.null_test), title=words.title(result))
    for axes, view in zip(grid[0], views, strict=False):
        shared.view_bars(axes, result, result.systems, METRIC, [view])
        axes.set_title("what users like" if view == "true" else "the offline test", fontsize=9)
    if result.null_test is None:
        return drawn
    observed, null = grid[0, -2:]
    where = {"view": "observed", "data": "shuffled"}
    bars = [shared.find(result.null_test, system=system, **where) for system in result.systems]
    grouped_bars(
        null, result.systems, {"": bars}, ylabel=f"observed {METRIC}", colours=COLOURS[-1:]
    )
    null.set_title("the same test, ratings shuffled", fontsize=9)
    top = max(observed.get_ylim()[1], null.get_ylim()[1])
    for axes in (observed, null):
        axes.set_ylim(0, top)
    return drawn


def line_figure(result: Audit, a: float, b: float) -> "Figure":
    log = result.log
    pop, votes = (np.bincount(log.item, w, log.n_items) / log.n_users for w in (log.relevant, None))
    drawn, grid = panels(1, 1, height=3, title=shared.titled("Votes against pop", result.ratings))
    axes = grid[0, 0]
    axes.plot(pop, votes, ".", color=COLOURS[0], markersize=4, alpha=0.5, label="an item")
    axes.set(xlabel="pop: share of users with a like", ylabel="votes: share with any rating")
    axes.set(xlim=(0, 1.05 * pop.max()), ylim=(0, 1.05 * votes.max()))
    axes.plot([0, a], [b, a], color=COLOURS[5], label="closest line with a slope of at most 1")
    axes.legend(frameon=False, fontsize=9)
    return drawn

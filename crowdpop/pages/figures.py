"""What all figures share: size, colours, and grouped bars with intervals."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from crowdpop.documents.tree import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawing: TypeAlias = "Figure"  # these two name Matplotlib's types without importing it
Panel: TypeAlias = "Axes"

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#999999")
FILLS = {"blue": "#cfe6f5", "orange": "#f8d9bd", "green": "#cdebdc", "grey": "#dddddd"}


class Bar(Protocol):
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def panels(
    rows: int, columns: int, *, width: float = 3.4, height: float = 2.8, title: str = ""
) -> tuple[Drawing, Any]:
    """A figure and its rows × columns array of axes, each `width` by `height` inches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(max(width * columns, 6), height * rows + 0.5), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#DDDDDD", linewidth=0.6)
        axes.set_axisbelow(True)
        axes.tick_params(labelsize=8)
        axes.locator_params(axis="y", nbins=5)  # much of the time of drawing goes into ticks
    if title:
        figure.suptitle(_literal(title), fontsize=11)
    return figure, grid


def grouped_bars(
    axes: Panel,
    groups: Sequence[str],
    series: Mapping[str, Sequence[Bar | None]],
    *,
    ylabel: str,
    colours: Sequence[str] = COLOURS,
) -> None:
    """One bar per series in each group, with its interval. A bar with no value reads "n/a"."""
    width = 0.8 / len(series)
    intervals = []
    for number, (label, bars) in enumerate(series.items()):
        colour = colours[number % len(colours)]
        for group, bar in enumerate(bars):
            x = group - 0.4 + width * (number + 0.5)
            if bar is None or bar.value is None:
                axes.annotate("n/a", (x, 0), ha="center", va="bottom", fontsize=7, color="#666666")
                continue
            axes.bar(x, bar.value, width * 0.92, color=colour, label=_literal(label))
            if bar.low is not None and bar.high is not None:
                intervals.append((x, bar.low, bar.high))
    if intervals:
        places, lows, highs = zip(*intervals, strict=True)
        axes.vlines(places, lows, highs, color="black", linewidth=1)
    is_crowded = max(map(len, groups)) * len(groups) > 32
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
    axes.set_xticks(range(len(groups)), list(map(_literal, groups)), **slant)
    axes.set_xlim(-0.6, len(groups) - 0.4)
    axes.set_ylim(bottom=0)
    axes.set_ylabel(ylabel, fontsize=9)


def legend(figure: Drawing) -> None:
    """One legend under the figure, with each label of its panels once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=4, frameon=False)


def _literal(name: str) -> str:
    """Matplotlib would read what stands between two dollars as a formula."""
    return printable(name).replace("$", r"\$")

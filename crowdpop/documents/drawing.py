"""Figures as bytes, and graphs as figures. Matplotlib is imported only when one is drawn."""

import io
import warnings
from functools import partial
from graphlib import TopologicalSorter
from math import dist
from statistics import fmean
from typing import TYPE_CHECKING

from crowdpop.documents import tree

if TYPE_CHECKING:
    import matplotlib.figure

# Without these, Matplotlib records its version and the date, and no two files are the same.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
}
_LETTER, _GAP, _ROW = 0.075, 0.7, 0.45  # in inches
_INK = "#444444"


def image(figure: "matplotlib.figure.Figure", kind: str) -> bytes:
    """The figure as a "png", "pdf" or "svg" file."""
    import matplotlib

    file = io.BytesIO()
    # Publishers refuse the Type 3 fonts that are Matplotlib's default.
    settings = matplotlib.rc_context({"svg.hashsalt": "crowdpop", "pdf.fonttype": 42})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=kind, dpi=110, metadata=_METADATA[kind])
    return file.getvalue()


def as_figure(graph: tree.Graph) -> tree.Figure:
    """For the formats that have no Mermaid."""
    return tree.Figure(graph.name, graph.caption, partial(_draw, graph))


def _draw(graph: tree.Graph) -> "matplotlib.figure.Figure":
    from matplotlib.figure import Figure

    columns = _columns(graph)
    step = max(map(len, graph.fills)) * _LETTER + _GAP
    width, height = step * len(columns), _ROW * (max(map(len, columns)) + 2)
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    boxes = {}
    for depth, column in enumerate(columns):
        for row, label in enumerate(column):
            x, y = step * (depth + 0.5), _ROW * ((len(column) - 1) / 2 - row)
            box = axes.text(x, y, tree.printable(label), size=9, parse_math=False)
            box.set(ha="center", va="center", bbox={"fc": graph.fills[label], "ec": _INK})
            boxes[label] = box
    for edges, head, line in [(graph.arrows, "-|>", "-"), (graph.links, "-", ":")]:
        for start, end in edges:
            tail, tip = boxes[start].get_position(), boxes[end].get_position()
            # An edge bends, to pass the boxes between its ends, unless it joins the next column.
            bend = 0 if round(abs(tip[0] - tail[0]) / step) == 1 else _ROW / dist(tail, tip)
            style = {"arrowstyle": head, "ls": line, "lw": 0.8, "color": _INK}
            style["connectionstyle"] = f"arc3,rad={1.2 * bend}"
            axes.annotate("", (0, 0.5), (1, 0.5), boxes[end], boxes[start], style, zorder=1)
    return figure


def _columns(graph: tree.Graph) -> list[list[str]]:
    """Each box stands right of its parents, and near their mean height, so few arrows cross."""
    parents: dict[str, list[str]] = {label: [] for label in graph.fills}
    for start, end in graph.arrows:
        parents[end].append(start)
    sorter = TopologicalSorter(parents)
    sorter.prepare()
    columns = []
    heights: dict[str, float] = {}
    while sorter.is_active():
        wanted = {}
        for label in sorter.get_ready():
            wanted[label] = fmean([heights[parent] for parent in parents[label]] or [0])
        column = sorted(wanted, key=wanted.__getitem__)
        for row, label in enumerate(column):
            heights[label] = row - len(column) / 2
            sorter.done(label)
        columns.append(column)
    return columns

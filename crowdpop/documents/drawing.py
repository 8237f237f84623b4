"""Figures as bytes, and graphs as figures. Matplotlib is imported only when one is drawn."""

import io
import warnings
from functools import partial
from graphlib import TopologicalSorter
from itertools import chain
from math import copysign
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
_LETTER, _GAP, _ROW = 0.075, 0.6, 0.4  # in inches
_BEND = 0.3  # of an arrow that passes a column
_INK = "#444444"


def image(figure: "matplotlib.figure.Figure", kind: str) -> bytes:
    """The figure as a "png", "pdf" or "svg" file."""
    import matplotlib

    file = io.BytesIO()
    # Publishers refuse the Type 3 fonts that are Matplotlib's default.
    settings = matplotlib.rc_context({"svg.hashsalt": "crowdpop", "pdf.fonttype": 42})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        layout = figure.get_layout_engine()
        if layout:  # left to `savefig`, this would draw everything twice
            layout.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(file, format=kind, dpi=110, metadata=_METADATA[kind])
    return file.getvalue()


def as_figure(graph: tree.Graph) -> tree.Figure:
    """For the formats that have no Mermaid."""
    return tree.Figure(graph.name, graph.caption, partial(_draw, graph))


def _draw(graph: tree.Graph) -> "matplotlib.figure.Figure":
    from matplotlib.figure import Figure

    columns = _columns(graph)
    longest = max(map(len, graph.fills))
    step = longest * _LETTER + _GAP
    width = step * len(columns)
    height = _ROW * max(map(len, columns)) + _BEND * width * 0.7
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    boxes = {}
    for depth, column in enumerate(columns):
        for row, label in enumerate(column):
            x, y = step * (depth + 0.5), _ROW * ((len(column) - 1) / 2 - row)
            text = tree.printable(label).center(longest)
            box = axes.text(x, y, text, size=9, family="monospace", parse_math=False)
            box.set(ha="center", va="center", bbox={"fc": graph.fills[label], "ec": _INK})
            boxes[label] = box
    for edges, head, line in [(graph.arrows, "-|>", "-"), (graph.links, "-", ":")]:
        for start, end in edges:
            (x, y), (next_x, next_y) = boxes[start].get_position(), boxes[end].get_position()
            is_short = round(abs(next_x - x) / step) == 1
            outwards = -copysign(_BEND, y + next_y)
            style = {"arrowstyle": head, "ls": line, "lw": 0.8, "color": _INK}
            style["connectionstyle"] = f"arc3,rad={0 if is_short else outwards}"
            axes.annotate("", (0, 0.5), (1, 0.5), boxes[end], boxes[start], style)
    return figure


def _columns(graph: tree.Graph) -> list[list[str]]:
    """Each box stands right of its parents, and near their mean height, so few arrows cross."""
    parents: dict[str, list[str]] = {label: [] for label in graph.fills}
    for start, end in chain(graph.arrows, graph.links):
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

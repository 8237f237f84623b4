"""Figures as bytes, and graphs as figures. Matplotlib is imported only when one is drawn."""

import io
import warnings
from functools import partial
from graphlib import TopologicalSorter
from itertools import chain, pairwise
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from crowdpop.documents import tree

if TYPE_CHECKING:
    import matplotlib.figure

# Without these, Matplotlib records its version and the date, and no two files are the same.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
}
_LETTER, _GAP, _ROW = 0.075, 0.9, 0.4  # in inches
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


class _Place(NamedTuple):
    """A row of a column. It holds a box, or is kept free for that box's arrows to pass through."""

    label: str
    column: int


def _draw(graph: tree.Graph) -> "matplotlib.figure.Figure":
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyArrowPatch, Rectangle
    from matplotlib.path import Path

    columns = _columns(graph)
    rows = _rows(graph, columns)
    box_width = _LETTER * (max(map(len, graph.fills)) + 2)
    step, top = box_width + _GAP, max(rows.values()) + 0.5
    width = step * (max(columns.values()) + 1)
    figure = Figure(figsize=(width, 2 * top * _ROW))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-_GAP / 2, width - _GAP / 2), ylim=(top, -top))
    axes.set_axis_off()
    for label, column in columns.items():
        left, row = step * column, rows[_Place(label, column)]
        axes.add_artist(
            Rectangle((left, row - 0.3), box_width, 0.6, fc=graph.fills[label], ec=_INK)
        )
        text = axes.text(left + box_width / 2, row, tree.printable(label), parse_math=False)
        text.set(size=9, family="monospace", ha="center", va="center")
    for edges, head, line in [(graph.arrows, "-|>", "-"), (graph.links, "-", ":")]:
        for start, end in edges:
            corners = []
            for place in _route(start, end, columns):
                left = step * place.column
                corners += [(left, rows[place]), (left + box_width, rows[place])]
            arrow = FancyArrowPatch(path=Path(corners[1:-1]), arrowstyle=head, mutation_scale=10)
            arrow.set(linestyle=line, linewidth=0.8, color=_INK)
            axes.add_artist(arrow)
    return figure


def _columns(graph: tree.Graph) -> dict[str, int]:
    """Each box stands in the first column that is right of all its parents."""
    parents: dict[str, list[str]] = {label: [] for label in graph.fills}
    for start, end in chain(graph.arrows, graph.links):
        parents[end].append(start)
    columns: dict[str, int] = {}
    for label in TopologicalSorter(parents).static_order():
        columns[label] = max((columns[parent] + 1 for parent in parents[label]), default=0)
    return columns


def _route(start: str, end: str, columns: dict[str, int]) -> list[_Place]:
    """An arrow's place in each column, from its first box to its last."""
    passed = [_Place(start, column) for column in range(columns[start], columns[end])]
    return [*passed, _Place(end, columns[end])]


def _rows(graph: tree.Graph, columns: dict[str, int]) -> dict[_Place, float]:
    """Rows count from the middle. A place is near those that lead to it, so few arrows cross."""
    sources: dict[_Place, list[_Place]] = {}
    for label, column in columns.items():
        sources[_Place(label, column)] = []
    for start, end in chain(graph.arrows, graph.links):
        for source, place in pairwise(_route(start, end, columns)):
            sources.setdefault(place, []).append(source)
    rows: dict[_Place, float] = {}
    for column in range(max(columns.values()) + 1):
        wanted = {}
        for place in sources:
            if place.column == column:
                wanted[place] = fmean([rows[source] for source in sources[place]] or [0])
        for row, place in enumerate(sorted(wanted, key=wanted.__getitem__)):
            rows[place] = row - (len(wanted) - 1) / 2
    return rows

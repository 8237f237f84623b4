"""A graph drawn in columns from left to right, for the formats that have no Mermaid."""

from collections import defaultdict
from functools import partial
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, TypeAlias

from crowdpop.documents import tree
from crowdpop.documents.drawing import FILLS

if TYPE_CHECKING:
    import matplotlib.figure

# A place in a column. It holds a node, or lets an edge pass on its way to a later column.
Slot: TypeAlias = str | tuple[tree.Edge, int]
_LETTER, _PADDING, _GAP, _ROW = 0.075, 0.2, 0.55, 0.36  # in inches
_INK = "#444444"


def as_figure(graph: tree.Graph) -> tree.Figure:
    return tree.Figure(graph.name, "", partial(draw, graph))


def draw(graph: tree.Graph) -> "matplotlib.figure.Figure":
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    columns, routes = _layout(graph)
    sides = {}  # the middle of each slot's left side, and of its right side
    left = 0.0
    for column in columns:
        longest = max(len(slot) for slot in column if isinstance(slot, str))
        right = left + longest * _LETTER + _PADDING
        for row, slot in enumerate(column):
            y = (len(column) / 2 - row - 0.5) * _ROW
            sides[slot] = (left, y), (right, y)
        left = right + _GAP
    height = max(map(len, columns)) * _ROW
    figure = Figure(figsize=(left, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.1, left - 0.1), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    for node in graph.nodes:
        (left, y), (right, _) = sides[node.label]
        fill = FILLS[node.colour]
        axes.add_patch(Rectangle((left, y - 0.12), right - left, 0.24, fc=fill, ec=_INK))
        label = tree.printable(node.label)
        axes.text((left + right) / 2, y, label, ha="center", va="center", size=9, parse_math=False)
    for edge, route in routes.items():
        points: list[tuple[float, float]] = []
        for slot in route:
            points += sides[slot]
        points = points[1:-1]
        (start_x, start_y), (end_x, end_y) = points[0], points[-1]
        if end_x < start_x:  # a dotted edge within one column bends round on its right
            points[1:] = [(start_x + _GAP / 2, (start_y + end_y) / 2), sides[route[-1]][1]]
        xs, ys = zip(*points, strict=True)
        axes.plot(xs, ys, ":" if edge.dotted else "-", color=_INK, linewidth=0.8)
        if not edge.dotted:
            head = {"arrowstyle": "-|>", "color": _INK, "linewidth": 0, "shrinkB": 0}
            axes.annotate("", points[-1], points[-2], arrowprops=head)
    return figure


def _layout(graph: tree.Graph) -> tuple[list[list[Slot]], dict[tree.Edge, list[Slot]]]:
    """The slots of each column from the top, and the slots that each edge visits."""
    depths = _depths(graph)
    columns: list[list[Slot]] = [[] for _ in range(max(depths.values()) + 1)]
    for node in graph.nodes:
        columns[depths[node.label]].append(node.label)
    routes = {}
    neighbours = defaultdict(list)
    for edge in dict.fromkeys(graph.edges):
        start, end = sorted([edge.start, edge.end], key=depths.__getitem__)
        route: list[Slot] = [start]
        for depth in range(depths[start] + 1, depths[end]):
            columns[depth].append((edge, depth))
            route.append((edge, depth))
        routes[edge] = [*route, end]
        for before, after in pairwise(routes[edge]):
            neighbours[before].append(after)
            neighbours[after].append(before)
    # Few edges cross when each slot is near the mean height of its neighbours.
    heights: dict[Slot, float] = defaultdict(float)
    for column in (columns + columns[::-1]) * 4:
        wanted = {}
        for slot in column:
            wanted[slot] = fmean(heights[other] for other in neighbours[slot] or [slot])
        column.sort(key=wanted.__getitem__)
        for row, slot in enumerate(column):
            heights[slot] = row - len(column) / 2
    return columns, routes


def _depths(graph: tree.Graph) -> dict[str, int]:
    """For each node, the number of arrows on the longest path to it."""
    parents: dict[str, list[str]] = {node.label: [] for node in graph.nodes}
    for edge in graph.edges:
        if not edge.dotted:
            parents[edge.end].append(edge.start)
    depths: dict[str, int] = {}
    for label in TopologicalSorter(parents).static_order():
        depths[label] = max((depths[parent] + 1 for parent in parents[label]), default=0)
    return depths

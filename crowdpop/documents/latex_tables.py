"""Cutting a table into parts that fit a page. Sizes are counted in characters and lines."""

from collections.abc import Iterator
from math import ceil

from crowdpop.documents.terminal import plain
from crowdpop.documents.tree import SHORT_CELL, Table

PAGE_WIDTH = 105
_WIDEST_PART = 130  # which shrinks to the page, and is still easier to read than two parts
_PART_LINES = 28  # half a page; longtable would fail in a paper of two columns
_MARGIN = 3  # between two columns


def parts(table: Table) -> Iterator[tuple[Table, list[int]]]:
    """Each part with its columns' widths. All parts repeat the header and the first column."""
    for narrow in _narrow_parts(table):
        widths = _widths(narrow)
        first = lines = 0
        for number, row in enumerate(narrow.rows):
            cells = zip(row, widths, strict=True)
            height = max(ceil(len(plain(cell)) / width) for cell, width in cells)
            if lines and lines + height > _PART_LINES:
                yield Table(narrow.header, narrow.rows[first:number]), widths
                first, lines = number, 0
            lines += max(height, 1)
        yield Table(narrow.header, narrow.rows[first:]), widths


def longest_cells(table: Table) -> list[int]:
    return [max(map(len, column)) or 1 for column in _columns(table)]


def _columns(table: Table) -> Iterator[list[str]]:
    """The words of each column's cells, with its title first."""
    for column in zip(table.header, *table.rows, strict=True):
        yield [plain(cell) for cell in column]


def _narrow_parts(table: Table) -> Iterator[Table]:
    needs = [width + _MARGIN for width in _least_widths(table)]
    groups = [[0]]
    for column in range(1, len(needs)):
        if sum(needs[other] for other in groups[-1]) + needs[column] > _WIDEST_PART:
            groups.append([0])
        groups[-1].append(column)
    for group in groups:
        lines = []
        for row in [table.header, *table.rows]:
            lines.append([row[column] for column in group])
        yield Table(lines[0], lines[1:])


def _least_widths(table: Table) -> list[int]:
    """Headers and long cells may wrap between words, and short cells may not."""
    widths = []
    for title, *cells in _columns(table):
        unbroken = title.split() + cells
        longest = max(map(len, unbroken), default=0)
        widths.append(min(longest, SHORT_CELL) or 1)
    return widths


def _widths(table: Table) -> list[int]:
    """Columns give way until all fit, first those that have the most room for their text."""
    widths = [min(length, PAGE_WIDTH) for length in longest_cells(table)]
    least = _least_widths(table)
    amounts = [sum(map(len, column)) for column in _columns(table)]
    while sum(widths) + _MARGIN * len(widths) > PAGE_WIDTH and widths != least:
        yielding = [number for number, width in enumerate(widths) if width > least[number]]
        roomiest = max(yielding, key=lambda number: widths[number] ** 2 / amounts[number])
        widths[roomiest] -= 1
    return widths

"""A document as plain text."""

import sys
import textwrap
import unicodedata
from typing import assert_never

from crowdpop.documents import tree


def write(document: tree.Document, width: int = sys.maxsize) -> str:
    """Prose is wrapped at `width`; tables, formulas and listings never are."""
    parts = [_block(block, width) for block in tree.shown(document.blocks, on_page=False)]
    return "\n\n".join(filter(None, parts))


def plain(text: tree.Text) -> str:
    """The words alone."""
    words = ""
    for piece in tree.pieces(text):
        match piece:
            case str():
                words += piece
            case tree.Code(source):
                words += source
            case _:
                words += piece.text
    return tree.printable(words)


def arrows(graph: tree.Graph) -> list[str]:
    """One line for each edge, then one for each node that has none."""
    lines = []
    connected = set()
    for edge in graph.edges:
        sign = "..." if edge.dotted else "->"
        lines.append(plain(f"{edge.start} {sign} {edge.end}"))
        connected |= {edge.start, edge.end}
    for node in graph.nodes:
        if node.label not in connected:
            lines.append(plain(node.label))
    return lines


def _block(block: tree.Shown, width: int) -> str:
    match block:
        case tree.Heading(text) | tree.Paragraph(text):
            return _wrapped("", text, width)
        case tree.Quotation(text):
            return _wrapped("> ", text, width)
        case tree.Equation(_, source) | tree.Listing(source):
            return "\n".join(f"  {line}" for line in tree.printable_lines(source))
        case tree.Bullets(items):
            return "\n".join(_wrapped("- ", item, width) for item in items)
        case tree.Numbered(items):
            numbered = enumerate(items, 1)
            return "\n".join(_wrapped(f"{number}. ", item, width) for number, item in numbered)
        case tree.Table():
            return _table(block)
        case tree.Graph():
            return "\n".join(f"  {line}" for line in arrows(block))
        case tree.Figure():
            return ""
        case _:
            assert_never(block)


def _wrapped(mark: str, text: tree.Text, width: int) -> str:
    return textwrap.fill(
        mark + plain(text),
        width,
        subsequent_indent=" " * len(mark),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(table: tree.Table) -> str:
    lines = [""] * (len(table.rows) + 1)
    for column in zip(table.header, *table.rows, strict=True):
        cells = [plain(cell) for cell in column]
        widest = max(map(_width, cells))
        for number, cell in enumerate(cells):
            lines[number] += cell + " " * (widest - _width(cell) + 2)
    return "\n".join(line.rstrip() for line in lines)


def _width(cell: str) -> int:
    """An accent takes no column of a terminal, and an East Asian character takes two."""
    accents = sum(unicodedata.combining(character) > 0 for character in cell)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in cell)
    return len(cell) - accents + wide

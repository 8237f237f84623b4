"""A document as plain text."""

import sys
import textwrap
import unicodedata
from typing import assert_never

from crowdpop.documents import tree


def write(document: tree.Document, width: int = sys.maxsize) -> str:
    """Prose is wrapped at `width`, and tables and formulas never are."""
    parts = [_block(block, width) for block in tree.shown(document.blocks, on_page=False)]
    return "\n\n".join(filter(None, parts))


def plain(text: tree.Text) -> str:
    """The words alone."""
    words = ""
    for piece in tree.pieces(text):
        words += piece if isinstance(piece, str) else piece.text
    return tree.printable(words)


def _block(block: tree.Shown, width: int) -> str:
    match block:
        case tree.Heading(text) | tree.Paragraph(text):
            return _wrapped("", text, width)
        case tree.Quotation(text):
            return _wrapped("> ", text, width)
        case tree.Equation(_, text):
            return textwrap.indent(text, "  ")
        case tree.Bullets(items):
            return "\n".join(_wrapped("- ", item, width) for item in items)
        case tree.Numbered(items):
            lines = []
            for number, item in enumerate(items, 1):
                lines.append(_wrapped(f"{number}. ", item, width))
            return "\n".join(lines)
        case tree.Table():
            return _table(block)
        case tree.Figure() | tree.Graph():
            return ""
        case _:
            assert_never(block)


def _wrapped(mark: str, text: tree.Text, width: int) -> str:
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    wrapper.subsequent_indent = " " * len(mark)
    return wrapper.fill(mark + plain(text))


def _table(table: tree.Table) -> str:
    lines = [""] * (len(table.rows) + 1)
    for column in zip(table.header, *table.rows, strict=True):
        cells = list(map(plain, column))
        widest = max(map(_width, cells))
        for number, cell in enumerate(cells):
            lines[number] += cell + " " * (widest - _width(cell) + 2)
    return "\n".join(map(str.rstrip, lines))


def _width(cell: str) -> int:
    """An accent takes no column of a terminal, and an East Asian character takes two."""
    width = 0
    for character in cell:
        if unicodedata.combining(character):
            continue
        width += 1
        if unicodedata.east_asian_width(character) in ("W", "F"):
            width += 1
    return width

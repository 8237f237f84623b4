"""Pages that link to each other, as one document."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace

from crowdpop.documents import tree


def join(pages: Mapping[str, tree.Document]) -> tree.Document:
    """The first page, then the others as sections. Pages are named by their paths."""
    first = next(iter(pages))
    blocks: list[tree.Block] = []
    for name, page in pages.items():
        if name != first:
            blocks.append(tree.Heading(page.title, 1, _anchor(name)))
        for block in tree.shown(page.blocks):
            blocks.append(_moved(block, name, pages))
    return tree.Document(pages[first].title, blocks)


def _moved(block: tree.Shown, page: str, pages: Mapping[str, tree.Document]) -> tree.Shown:
    def relinked(text: tree.Text) -> tree.Text:
        return [_relinked(piece, page, pages) for piece in tree.pieces(text)]

    match block:
        case tree.Heading(text) | tree.Paragraph(text) | tree.Quotation(text):
            return replace(block, text=relinked(text))
        case tree.Bullets(items) | tree.Numbered(items):
            return replace(block, items=list(map(relinked, items)))
        case tree.Table(header, rows):
            moved_rows = [list(map(relinked, row)) for row in rows]
            return tree.Table(list(map(relinked, header)), moved_rows)
        case tree.Figure(name) | tree.Graph(name):
            return replace(block, name=f"{_anchor(page)}-{name}".removesuffix("-"))
        case _:
            return block


def _relinked(piece: tree.Inline, page: str, pages: Mapping[str, tree.Document]) -> tree.Inline:
    """A link to another of the pages leads to its section; one to any other file becomes text."""
    if not isinstance(piece, tree.Link) or "://" in piece.target:
        return piece
    file = piece.target.partition("#")[0]
    target = posixpath.normpath(posixpath.join(posixpath.dirname(page), file))
    if target in list(pages)[1:]:
        return tree.Link(piece.text, f"#{_anchor(target)}")
    return piece.text


def _anchor(page: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", page.lower().removesuffix(".md"))

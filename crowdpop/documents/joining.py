"""Pages that link to each other, as one document."""

import posixpath
import re
from collections.abc import Collection, Mapping
from functools import partial

from crowdpop.documents import tree


def join(pages: Mapping[str, tree.Document], *, printed: tree.Block = ()) -> tree.Document:
    """The first page, then the others as sections. The terminal shows `printed` instead.

    Pages are named by their paths within a folder.
    """
    first, *sections = pages
    blocks: list[tree.Block] = []
    for name, page in pages.items():
        if name != first:
            blocks.append(tree.Heading(page.title, 1, _anchor(name)))
        relink = partial(_relinked, posixpath.dirname(name), sections)
        blocks += [tree.rewritten(block, relink) for block in tree.shown(page.blocks)]
    return tree.Document(pages[first].title, [tree.PageOnly(blocks), tree.TerminalOnly(printed)])


def _relinked(folder: str, sections: Collection[str], piece: tree.Inline) -> tree.Inline:
    """A link to another of the pages leads to its section; one to any other file becomes text."""
    if not isinstance(piece, tree.Link):
        return piece
    target = posixpath.normpath(posixpath.join(folder, piece.target))
    if target not in sections:
        return piece.text
    return tree.Link(piece.text, f"#{_anchor(target)}")


def _anchor(page: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", page.lower().removesuffix(".md"))

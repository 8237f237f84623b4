"""The formats of a page, and a page with its figures as files."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from crowdpop.documents import files, html, latex, markdown
from crowdpop.documents.drawing import image
from crowdpop.documents.tree import Document, Figure, PlaceFigure


@dataclass(frozen=True)
class Format:
    write: Callable[[Document, PlaceFigure], str]
    figures: str = ""  # the kind of file that its figures are, unless it holds them itself


FORMATS = {
    ".md": Format(markdown.write, figures="png"),
    ".tex": Format(latex.write, figures="pdf"),
    ".html": Format(html.write),
}


def source(document: Document, suffix: str) -> str:
    """The page alone, without the figures that would be files beside it."""
    return FORMATS[suffix].write(document, lambda figure: None)


def page_files(
    document: Document, path: Path, *, stem: str = "", adopted: Collection[str] = ()
) -> dict[str, str | bytes]:
    """The page at `path` and its figures, by file name.

    A figure's name begins with `stem`, by default the page's. It gains a number if it is the name
    of a file that is neither ours nor `adopted`.
    """
    page_format = FORMATS[path.suffix.lower()]
    found: dict[str, str | bytes] = {}

    def is_free(name: str) -> bool:
        return name not in found and (name in adopted or files.is_ours(path.parent / name))

    def place(figure: Figure) -> str:
        name = f"{stem or path.stem}-{figure.name or 'figure'}"
        if page_format.figures == "pdf":
            name = re.sub(r"[^A-Za-z0-9_-]", _code_point, name)  # LaTeX has to read this name
        file_name = f"{name}.{page_format.figures}"
        number = 1
        while not is_free(file_name):
            number += 1
            file_name = f"{name}-{number}.{page_format.figures}"
        found[file_name] = image(figure.draw(), page_format.figures)
        return file_name

    page = page_format.write(document, place)
    return found | {path.name: page}


def write_page(document: Document, path: Path) -> None:
    """Write the page that the user named."""
    figures = page_files(document, path)
    page = figures.pop(path.name)
    files.write_folder(path.parent, figures)
    files.write_named(path, page)


def _code_point(match: re.Match[str]) -> str:
    return f"_{ord(match[0]):x}"

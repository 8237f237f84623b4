"""The formats of a page, and a page with its figures as files."""

import re
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from crowdpop.documents import files
from crowdpop.documents.tree import Document, Figure, PlaceFigure

# For each suffix, the module here whose `write(document, place)` gives that format, and the kind of
# file that its figures are. Modules go by name, so that printing to the terminal imports none.
FORMATS = {".md": ("markdown", "png"), ".tex": ("latex", "pdf"), ".html": ("html", "svg")}


def source(document: Document, suffix: str, place: PlaceFigure = lambda figure: None) -> str:
    """The page's text. By default it leaves out the figures that would be files beside it."""
    writer, _ = FORMATS[suffix]
    text: str = import_module(f"crowdpop.documents.{writer}").write(document, place)
    return text


def page_files(
    document: Document, path: Path, *, stem: str = "", adopted: Collection[str] = ()
) -> dict[str, str | bytes]:
    """The page at `path` and its figures, by file name.

    A figure's name begins with `stem`, by default the page's. It gains a number if it is the name
    of a file that is neither ours nor `adopted`.
    """
    from crowdpop.documents.drawing import image

    _, kind = FORMATS[path.suffix.lower()]
    found: dict[str, str | bytes] = {}

    def is_free(name: str) -> bool:
        return name not in found and (name in adopted or files.is_ours(path.parent / name))

    def place(figure: Figure) -> str:
        name = f"{stem or path.stem}-{figure.name}"
        if kind == "pdf":  # LaTeX has to read this name
            name = re.sub(r"[^A-Za-z0-9_-]", lambda other: f"_{ord(other[0]):x}", name)
        file_name, number = f"{name}.{kind}", 1
        while not is_free(file_name):
            number += 1
            file_name = f"{name}-{number}.{kind}"
        found[file_name] = image(figure.draw(), kind)
        return file_name

    found[path.name] = source(document, path.suffix.lower(), place)
    return found


def write_page(document: Document, path: Path) -> None:
    """Write the page that the user named."""
    figures = page_files(document, path)
    page = figures.pop(path.name)
    files.write_folder(path.parent, figures)
    files.write_named(path, page)

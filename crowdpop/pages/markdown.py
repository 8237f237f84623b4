"""The building blocks of a page, in the Markdown that GitHub renders."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crowdpop.documents.drawing import image

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Markdown(str):
    """Markdown source that displays itself in a notebook."""

    def _repr_markdown_(self) -> str:
        # Notebooks want plain dollars where GitHub wants fences and backticks.
        display = re.sub(r"(?ms)^```math\n(.*?)\n```$", r"$$\1$$", self)
        return re.sub(r"\$`([^`]*)`\$", r"$\1$", display)


@dataclass(frozen=True)
class Page:
    """A page, and the figures that it links to, by file name."""

    markdown: Markdown
    figures: Mapping[str, "Figure"] = field(default_factory=dict)

    def files(self, name: str) -> dict[str, str | bytes]:
        images = {file: image(figure, "png") for file, figure in self.figures.items()}
        return {**images, name: self.markdown}


def blocks(*parts: str | None) -> Markdown:
    """Join paragraphs, tables and fences, leaving out the empty ones."""
    return Markdown("\n\n".join(part.strip("\n") for part in parts if part) + "\n")


def text(raw: object) -> str:
    r"""Escape users' text so that it reads as typed, in a paragraph or a table cell.

    >>> print(text("a|b *c* <d>"))
    a\|b \*c\* \<d\>
    """
    return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", " ".join(str(raw).split()))


def code(raw: str) -> str:
    """Inline code, whatever backticks it holds. In a table cell use `text`: bars split cells."""
    ticks = "`" * (_longest_backtick_run(raw) + 1)
    padding = " " if "`" in raw else ""
    return f"{ticks}{padding}{' '.join(raw.split())}{padding}{ticks}"


def fence(source: str, language: str = "") -> str:
    ticks = "`" * max(3, _longest_backtick_run(source) + 1)
    return f"{ticks}{language}\n{source}\n{ticks}"


def math(latex: str) -> str:
    return f"$`{latex}`$"


def bullets(entries: Iterable[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries)


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """A table of cells that are Markdown already."""
    titles = list(header)
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _longest_backtick_run(source: str) -> int:
    return max(map(len, re.findall("`+", source)), default=0)

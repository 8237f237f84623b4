"""What a page says, apart from any format. A plain `str` is always text, never markup."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import matplotlib.figure

SHORT_CELL = 26  # characters, enough for a value with its interval, which no format wraps
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Code:
    source: str


@dataclass(frozen=True)
class Emphasis:
    text: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Link:
    """`target` is a web address, or the relative path of another Markdown page."""

    text: str
    target: str


@dataclass(frozen=True)
class Math:
    """`latex` is markup, so users' text stays out of it. `text` is what the terminal shows."""

    latex: str
    text: str


Inline: TypeAlias = str | Code | Emphasis | Strong | Link | Math
Text: TypeAlias = Inline | Sequence["Text"]


@dataclass(frozen=True)
class Heading:
    """Level 1 is the title's. Links to the page `anchor` lead here if pages are joined."""

    text: Text
    level: int = 2
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Quotation:
    text: Text


@dataclass(frozen=True)
class Equation:
    """Mathematics on a line of its own, in the two forms that `Math` has."""

    latex: str
    text: str


@dataclass(frozen=True)
class Listing:
    source: str
    language: str = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Numbered:
    items: Sequence[Text]


@dataclass(frozen=True)
class Table:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Figure:
    """Drawn only for a page. Beside `notes.md`, the one named "line" is `notes-line.png`."""

    name: str
    caption: str
    draw: Callable[[], "matplotlib.figure.Figure"]


@dataclass(frozen=True)
class GraphNode:
    label: str
    colour: Literal["blue", "orange", "green", "grey"] = "blue"


@dataclass(frozen=True)
class Edge:
    """An arrow between two nodes, by their labels. A dotted edge has no direction."""

    start: str
    end: str
    dotted: bool = False


@dataclass(frozen=True)
class Graph:
    """Its arrows form no cycle. `name` serves as a figure's does."""

    name: str
    nodes: Sequence[GraphNode]
    edges: Sequence[Edge]


@dataclass(frozen=True)
class PageOnly:
    """Detail that the terminal leaves out."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class TerminalOnly:
    """What pages leave out, such as an answer that they open with and the terminal ends with."""

    blocks: Sequence["Block"]


Prose: TypeAlias = Heading | Paragraph | Quotation | Bullets | Numbered
Shown: TypeAlias = Prose | Equation | Listing | Table | Figure | Graph
Block: TypeAlias = Shown | PageOnly | TerminalOnly


@dataclass(frozen=True)
class Document:
    """The terminal shows neither the title nor the figures."""

    title: str
    blocks: Sequence[Block]


# Keeps a figure in a file beside the page and gives that file's name, or None to leave it out.
PlaceFigure: TypeAlias = Callable[[Figure], str | None]


def joined(separator: str, texts: Sequence[Text]) -> Text:
    """Like `str.join`, for any text."""
    parts: list[Text] = []
    for text in texts:
        parts += [separator, text]
    return parts[1:]


def shown(blocks: Sequence[Block], *, on_page: bool = True) -> Iterator[Shown]:
    """The blocks that a page, or else the terminal, shows. Empty ones are left out."""
    for block in blocks:
        match block:
            case PageOnly() | TerminalOnly():
                if isinstance(block, PageOnly) == on_page:
                    yield from shown(block.blocks, on_page=on_page)
            case Bullets([]) | Numbered([]) | Paragraph("" | []) | Graph(nodes=[]):
                pass
            case _:
                yield block


def pieces(text: Text) -> list[Inline]:
    """The text as a flat list. Neighbouring strings are merged, so none can form markup unseen."""
    if isinstance(text, Inline):
        return [text]
    merged: list[Inline] = []
    for part in text:
        for piece in pieces(part):
            if merged and isinstance(piece, str) and isinstance(merged[-1], str):
                merged[-1] += piece
            else:
                merged.append(piece)
    return merged


def printable(raw: str) -> str:
    r"""The text on one line, without characters that would steer a terminal or break a file.

    >>> printable("a\n b\x1b")
    'a b�'
    """
    return _UNPRINTABLE.sub("�", re.sub(r"\s+", " ", raw))


def printable_lines(source: str) -> list[str]:
    """The same for a listing, which keeps its lines and spaces."""
    return [_UNPRINTABLE.sub("�", line) for line in source.expandtabs().splitlines()]

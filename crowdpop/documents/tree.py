"""What a page says, apart from any format. A plain `str` is always text, never markup."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import matplotlib.figure

SHORT_CELL = 26  # characters, enough for a value with its interval, which no format wraps
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Link:
    """`target` is the relative path of another Markdown page, or `#` and a heading's anchor."""

    text: str
    target: str


@dataclass(frozen=True)
class Math:
    """`latex` is markup, so users' text stays out of it. `text` is what the terminal shows."""

    latex: str
    text: str

    def terms(self) -> list[str]:
        r"""The LaTeX, cut where a line may break: before each sign that is outside all braces.

        >>> Math(r"f = \frac{a + b}{2} - c", "").terms()
        ['f ', '{}= \\frac{a + b}{2} ', '{}- c']
        """
        first, *parts = re.split(r"(?<= )(?=[-+=] |\\cdot )", self.latex)
        terms = [first]
        for part in parts:
            if terms[-1].count("{") > terms[-1].count("}"):
                terms[-1] += part
            else:
                terms.append("{}" + part)  # the braces keep the space before the sign
        return terms


Inline: TypeAlias = str | Code | Strong | Link | Math
Text: TypeAlias = Inline | Sequence["Text"]


@dataclass(frozen=True)
class Heading:
    """Level 1 is the title's. Links to `#anchor` lead here."""

    text: Text
    level: int = 2
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Quotation:
    text: Text


class Equation(Math):
    """A formula on a line of its own."""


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

    @classmethod
    def of(cls, rows: Sequence[Mapping[Any, Text]]) -> "Table":
        """From rows that give each cell by its column's title. A missing cell is a dash."""
        titles: dict[Text, Text] = {}
        for row in sorted(rows, key=len, reverse=True):
            titles |= dict.fromkeys(row, "-")
        return cls(list(titles), [list({**titles, **row}.values()) for row in rows])


@dataclass(frozen=True)
class Figure:
    """Drawn only for a page. Beside `notes.md`, the one named "line" is `notes-line.png`."""

    name: str
    caption: str
    draw: Callable[[], "matplotlib.figure.Figure"]


@dataclass(frozen=True)
class Graph:
    """A figure of boxes and arrows. Links are dotted lines. No path along both is a cycle."""

    name: str
    caption: str
    fills: Mapping[str, str]  # the colour of each box, by its label
    arrows: Sequence[tuple[str, str]]
    links: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class PageOnly:
    """Detail that the terminal leaves out."""

    blocks: "Block"


@dataclass(frozen=True)
class TerminalOnly:
    """What pages leave out, such as an answer that they open with and the terminal ends with."""

    blocks: "Block"


Prose: TypeAlias = Heading | Paragraph | Quotation | Bullets | Numbered
Shown: TypeAlias = Prose | Equation | Table | Figure | Graph
# Blocks nest as text does. A string among them is a paragraph, and an empty one is left out.
Block: TypeAlias = str | Shown | PageOnly | TerminalOnly | Sequence["Block"]


@dataclass(frozen=True)
class Document:
    """The terminal shows neither the title nor the figures."""

    title: str
    blocks: Block


# Keeps a figure in a file beside the page and gives that file's name, or None to leave it out.
PlaceFigure: TypeAlias = Callable[[Figure], str | None]


def joined(separator: str, texts: Iterable[Text]) -> Text:
    """Like `str.join`, for any text."""
    parts: list[Text] = []
    for text in texts:
        parts += [separator, text]
    return parts[1:]


def shown(block: Block, *, on_page: bool = True) -> Iterator[Shown]:
    """The blocks that a page, or else the terminal, shows, one after another."""
    match block:
        case "" | Paragraph("" | []) | Bullets([]) | Numbered([]) | Table(rows=[]):
            pass
        case str():
            yield Paragraph(block)
        case PageOnly() | TerminalOnly():
            if isinstance(block, PageOnly) == on_page:
                yield from shown(block.blocks, on_page=on_page)
        case Sequence():
            for part in block:
                yield from shown(part, on_page=on_page)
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


def rewritten(block: Shown, change: Callable[[Inline], Inline]) -> Shown:
    """The block with `change` applied to each piece of its text."""

    def changed(text: Text) -> Text:
        return list(map(change, pieces(text)))

    match block:
        case Heading(text) | Paragraph(text) | Quotation(text):
            return replace(block, text=changed(text))
        case Bullets(items) | Numbered(items):
            return replace(block, items=list(map(changed, items)))
        case Table(header, rows):
            return Table(list(map(changed, header)), [list(map(changed, row)) for row in rows])
        case _:
            return block


def printable(raw: str) -> str:
    r"""The text on one line, without characters that would steer a terminal or break a file.

    >>> printable("a\n b\x1b")
    'a b�'
    """
    return _UNPRINTABLE.sub("�", re.sub(r"\s+", " ", raw))

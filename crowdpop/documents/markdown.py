"""A document as the Markdown that GitHub renders."""

import re
from collections.abc import Sequence
from typing import assert_never
from urllib.parse import quote

from crowdpop.documents import tree

_MARKUP = re.compile(
    r"""[\\`*<>|$&~\#]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore inside a word is harmless
    | (?<=\])[(:] | (?<=\[)[!^]     # so are brackets, until they begin a link, alert or footnote
    | :(?=//) | (?<=www)\. | !$""",
    re.VERBOSE,
)
_MOST_BRACES = 1200  # GitHub stops rendering a page at about 2,000 formulas and braces


class Markdown(str):
    """Markdown source that displays itself in a notebook."""

    def _repr_markdown_(self) -> str:
        # Notebooks want plain dollars where GitHub wants fences and backticks.
        display = re.sub(r"(?ms)^```math\n(.*?)\n```$", r"$$\1$$", self)
        return re.sub(r"(?<!\\)\$`([^`]*)`\$", r"$\1$", display)


def write(document: tree.Document, place: tree.PlaceFigure) -> Markdown:
    braces = 0

    def within_limit(piece: tree.Inline) -> tree.Inline:
        """A page's formulas become code once it has too many."""
        nonlocal braces
        if not isinstance(piece, tree.Math):
            return piece
        braces += 1 + piece.latex.count("{")
        if braces > _MOST_BRACES:
            return tree.Code(piece.text)
        return piece

    parts = []
    for block in tree.shown([tree.Heading(document.title, 1), document.blocks]):
        if isinstance(block, tree.Heading) and block.level == 1:
            braces = 0  # joined pages read as they do apart
        parts.append(_block(tree.rewritten(block, within_limit), place))
    return Markdown("\n\n".join(filter(None, parts)) + "\n")


def _block(block: tree.Shown, place: tree.PlaceFigure) -> str:
    match block:
        case tree.Heading(text, level, anchor):
            heading = f"{'#' * level} {_inline(text)}"
            if anchor:
                return f'<a id="{anchor}"></a>\n\n{heading}'
            return heading
        case tree.Paragraph(text):
            return _line(text)
        case tree.Quotation(text):
            return f"> {_line(text)}"
        case tree.Equation(latex):
            return f"```math\n{latex}\n```"
        case tree.Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case tree.Numbered(items):
            return "\n".join(f"{number}. {_line(item)}" for number, item in enumerate(items, 1))
        case tree.Table(header, rows):
            lines = [_row(header), _row(["---"] * len(header))]
            lines += map(_row, rows)
            return "\n".join(lines)
        case tree.Figure(_, caption):
            file_name = place(block)
            return f"!{_link(caption, file_name)}" if file_name else ""
        case tree.Graph():
            return f"```mermaid\n{_mermaid(block)}\n```"
        case _:
            assert_never(block)


def _row(cells: Sequence[tree.Text]) -> str:
    line = "|"
    for cell in cells:
        line += f" {_inline(cell, in_table=True)} |"
    return line


def _line(text: tree.Text) -> str:
    """Text at the start of a line, where it could begin a list or a rule."""
    line = _inline(text).strip()
    line = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", line)
    return re.sub(r"^([-+]|\[(?=[ xX]\] ))", r"\\\1", line)


def _inline(text: tree.Text, *, in_table: bool = False) -> str:
    line = ""
    for piece in tree.pieces(text):
        match piece:
            case str():
                line += _escape(piece)
            case tree.Strong(words):
                line += f"**{_escape(words.strip())}**"
            case tree.Link(words, target):
                line += _link(words, target)
            case tree.Code(source) if in_table and "|" in source:
                line += _escape(source)  # a bar splits the cell, even between backticks
            case tree.Code(source):
                line += _code(tree.printable(source))
            case tree.Math(latex):
                line += f"$`{latex}`$"
    return line


def _escape(raw: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", tree.printable(raw))


def _link(words: str, path: str) -> str:
    label = re.sub(r"[\[\]]", r"\\\g<0>", _escape(words))
    if not path.startswith("#"):
        path = quote(path)
    return f"[{label}]({path})"


def _code(source: str) -> str:
    longest_run = max(map(len, re.findall("`+", source)), default=0)
    ticks = "`" * (longest_run + 1)
    if longest_run or not source:
        source = f" {source} "  # or its ends would run into the backticks
    return f"{ticks}{source}{ticks}"


def _mermaid(graph: tree.Graph) -> str:
    lines = ["flowchart LR"]
    ids = {}
    for number, (label, fill) in enumerate(graph.fills.items()):
        ids[label] = f"n{number}"
        escaped = re.sub(r"[^\w ,.:()-]", lambda sign: f"#{ord(sign[0])};", tree.printable(label))
        lines += [f'  n{number}["{escaped}"]', f"  style n{number} fill:{fill},color:#000"]
    for edges, sign in [(graph.arrows, "-->"), (graph.links, "-.-")]:
        for start, end in edges:
            lines.append(f"  {ids[start]} {sign} {ids[end]}")
    return "\n".join(lines)

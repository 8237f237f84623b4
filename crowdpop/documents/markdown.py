"""A document as the Markdown that GitHub renders."""

import re
from typing import assert_never
from urllib.parse import quote

from crowdpop.documents import tree
from crowdpop.documents.drawing import FILLS

_MARKUP = re.compile(
    r"""[\\`*<>|$&~\#]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore inside a word is harmless
    | (?<=\])[(:] | (?<=\[)[!^]     # so are brackets, until they begin a link, alert or footnote
    | :(?=//) | (?<=www)\. | !$""",
    re.VERBOSE,
)


class Markdown(str):
    """Markdown source that displays itself in a notebook."""

    def _repr_markdown_(self) -> str:
        # Notebooks want plain dollars where GitHub wants fences and backticks.
        display = re.sub(r"(?ms)^```math\n(.*?)\n```$", r"$$\1$$", self)
        return re.sub(r"(?<!\\)\$`([^`]*)`\$", r"$\1$", display)


def write(document: tree.Document, place: tree.PlaceFigure) -> Markdown:
    parts = [f"# {_inline(document.title)}"]
    for block in tree.shown(document.blocks):
        parts.append(_block(block, place))
    return Markdown("\n\n".join(filter(None, parts)) + "\n")


def _block(block: tree.Shown, place: tree.PlaceFigure) -> str:
    match block:
        case tree.Heading(text, level, anchor):
            target = f'<a id="{quote(anchor)}"></a>\n\n' if anchor else ""
            return f"{target}{'#' * level} {_inline(text)}"
        case tree.Paragraph(text):
            return _line(text)
        case tree.Quotation(text):
            return f"> {_line(text)}"
        case tree.Equation(latex):
            return _fence(latex, "math")
        case tree.Listing(source, language):
            return _fence(source, language)
        case tree.Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case tree.Numbered(items):
            return "\n".join(f"{number}. {_line(item)}" for number, item in enumerate(items, 1))
        case tree.Table(header, rows):
            lines = []
            for row in [header, ["---"] * len(header), *rows]:
                cells = [_inline(cell, in_table=True) for cell in row]
                lines.append(f"| {' | '.join(cells)} |")
            return "\n".join(lines)
        case tree.Figure(_, caption):
            file_name = place(block)
            return f"!{_link(caption, quote(file_name))}" if file_name else ""
        case tree.Graph():
            return _fence(_mermaid(block), "mermaid")
        case _:
            assert_never(block)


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
            case tree.Emphasis(words):
                line += f"*{_escape(words.strip())}*"
            case tree.Strong(words):
                line += f"**{_escape(words.strip())}**"
            case tree.Link(words, target):
                line += _link(words, quote(target, safe="/:#?=&%"))
            case tree.Code(source) if in_table and "|" in source:
                line += _escape(source)  # a bar splits the cell, even between backticks
            case tree.Code(source):
                line += _code(tree.printable(source))
            case tree.Math(latex):
                barless = latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
                line += f"$`{tree.printable(barless).strip()}`$"
    return line


def _escape(raw: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", tree.printable(raw))


def _link(words: str, target: str) -> str:
    label = re.sub(r"[\[\]]", r"\\\g<0>", _escape(words))
    return f"[{label}]({target})"


def _code(source: str) -> str:
    ticks = "`" * (_longest_backtick_run(source) + 1)
    padding = " " if "`" in source or not source else ""
    return f"{ticks}{padding}{source}{padding}{ticks}"


def _fence(source: str, language: str) -> str:
    ticks = "`" * max(3, _longest_backtick_run(source) + 1)
    return "\n".join([ticks + language, *tree.printable_lines(source), ticks])


def _longest_backtick_run(source: str) -> int:
    return max(map(len, re.findall("`+", source)), default=0)


def _mermaid(graph: tree.Graph) -> str:
    lines = ["flowchart LR"]
    ids = {}
    for number, node in enumerate(graph.nodes):
        ids[node.label] = f"n{number}"
        label = re.sub(r"[^\w ,.:()-]", _entity, tree.printable(node.label))
        lines.append(f'  n{number}["{label}"]:::{node.colour}')
    for edge in graph.edges:
        sign = "-.-" if edge.dotted else "-->"
        lines.append(f"  {ids[edge.start]} {sign} {ids[edge.end]}")
    for colour in sorted({node.colour for node in graph.nodes}):
        lines.append(f"  classDef {colour} fill:{FILLS[colour]},color:#000")
    return "\n".join(lines)


def _entity(match: re.Match[str]) -> str:
    return f"#{ord(match[0])};"

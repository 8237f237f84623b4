"""A document as LaTeX that pdfLaTeX compiles alone, and whose body fits into another paper."""

from collections.abc import Iterator, Sequence
from math import ceil, sqrt
from typing import assert_never

from crowdpop.documents import terminal, tree
from crowdpop.documents.drawing import as_figure
from crowdpop.documents.latex_text import escape, mathematics

_OPENING = r"""\documentclass[a4paper]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx}
\usepackage[hidelinks]{hyperref}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1.2ex}
\renewcommand{\labelitemi}{$\bullet$}
\begin{document}
% From here to the end can be pasted into a paper with amsmath, amssymb, array, booktabs, graphicx.
\begingroup\sloppy
\providecommand{\hyperlink}[2]{#2}
\providecommand{\hypertarget}[2]{#2}
% \fitted shrinks what is too wide or too tall for the page.
\def\fitted#1{\leavevmode\begingroup\sbox0{#1}%
  \ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
  \ifdim\dimexpr\ht0+\dp0>.9\textheight\sbox0{\resizebox*{!}{.9\textheight}{\usebox0}}\fi
  \usebox0\endgroup}"""
_CLOSING = "\\par\\endgroup\n\\end{document}\n"
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
_PAGE_WIDTH = 105  # characters in a table
_COLUMN_MARGIN = 3
_LINES_IN_A_PART = 28  # of a table: half a page, since longtable fails in a paper of two columns


def write(document: tree.Document, place: tree.PlaceFigure) -> str:
    parts = [_OPENING]
    for block in tree.shown([tree.Heading(document.title, 1), document.blocks]):
        parts.append(_block(block, place))
    parts.append(_CLOSING)
    return "\n\n".join(filter(None, parts))


def _block(block: tree.Shown, place: tree.PlaceFigure) -> str:
    match block:
        case tree.Heading(text, level, anchor):
            heading = rf"\{_HEADINGS.get(level, 'paragraph')}*{{{_line(text)}}}"
            if anchor:
                return rf"\hypertarget{{{anchor}}}{{}}{heading}"
            return heading
        case tree.Paragraph(text):
            return _line(text)
        case tree.Quotation(text):
            return _environment("quote", [_line(text)])
        case tree.Equation():
            lines = [r"\lineskip=1ex\lineskiplimit=1ex"]
            for term in block.terms():
                lines.append(rf"\fitted{{$\displaystyle {mathematics(term)}$}}\allowbreak")
            return _environment("center", lines)
        case tree.Bullets(items):
            return _list("itemize", items)
        case tree.Numbered(items):
            return _list("enumerate", items)
        case tree.Table():
            return "\n\n".join(_table_parts(block))
        case tree.Figure():
            return _figure(place(block), block.caption)
        case tree.Graph():
            return _block(as_figure(block), place)
        case _:
            assert_never(block)


def _environment(name: str, lines: Sequence[str]) -> str:
    return "\n".join([rf"\begin{{{name}}}", *lines, rf"\end{{{name}}}"])


def _list(environment: str, items: Sequence[tree.Text]) -> str:
    return _environment(environment, [rf"\item {_line(item)}" for item in items])


def _line(text: tree.Text) -> str:
    """Braces keep the command before the text from taking a bracket or a star as its own."""
    line = "".join(map(_piece, tree.pieces(text))).strip()
    if line.startswith(("[", "*")):
        return "{}" + line
    return line


def _piece(piece: tree.Inline) -> str:
    match piece:
        case str():
            return escape(piece)
        case tree.Code(text):
            return rf"\texttt{{{escape(text, typewriter=True)}}}"
        case tree.Strong(text):
            return rf"\textbf{{{escape(text)}}}"
        case tree.Link(text, target) if target.startswith("#"):
            return rf"\hyperlink{{{target[1:]}}}{{{escape(text)}}}"
        case tree.Link(text):
            return escape(text)  # the other page is not part of this file
        case tree.Math(latex):
            return f"${mathematics(latex)}$"


def _table_parts(table: tree.Table) -> Iterator[str]:
    """A long table is cut into parts that repeat its header, and a wide one shrinks."""
    kinds, widths = _columns(table)
    parts: list[list[str]] = [[]]
    lines = 0
    for row in table.rows:
        if lines >= _LINES_IN_A_PART:
            parts.append([])
            lines = 0
        parts[-1].append(_row(row))
        cells = zip(map(terminal.plain, row), widths, strict=True)
        lines += max(ceil(len(cell) / width) for cell, width in cells)
    opening = rf"\small\fitted{{\begin{{tabular}}{{{kinds}}} \toprule {_row(table.header)} \midrule"
    for part in parts:
        yield _environment("center", [opening, *part, r"\bottomrule \end{tabular}}"])


def _row(cells: Sequence[tree.Text]) -> str:
    return " & ".join(map(_line, cells)) + r" \\"


def _columns(table: tree.Table) -> tuple[str, list[float]]:
    """The columns for `tabular`, and their widths. Long cells wrap in the room that is left."""
    lengths = []
    for column in zip(table.header, *table.rows, strict=True):
        lengths.append(max(map(len, map(terminal.plain, column))) or 1)
    long = [length for length in lengths if length > tree.SHORT_CELL]
    room = _PAGE_WIDTH - _COLUMN_MARGIN * len(lengths) - (sum(lengths) - sum(long))
    kinds, widths = "", []
    for length in lengths:
        width = float(length)
        if length in long:
            width = max(room * sqrt(length) / sum(map(sqrt, long)), tree.SHORT_CELL)
        if width < length:
            # 12em hold any word that cannot break, also in a paper of two columns.
            share = (width - tree.SHORT_CELL) / _PAGE_WIDTH
            kinds += rf">{{\raggedright\arraybackslash}}p{{\dimexpr12em+{share:.2f}\linewidth}}"
        else:
            kinds += "l"
        widths.append(width)
    return kinds, widths


def _figure(file_name: str | None, caption: str) -> str:
    """The page still compiles if it is moved without the figure's file."""
    if file_name is None:
        return ""
    picture = rf"\fitted{{\includegraphics{{{file_name}}}}}"
    choice = rf"\IfFileExists{{{file_name}}}{{{picture}}}{{({escape(file_name)} is missing.)}}"
    return _environment("center", [choice, rf"\par\nopagebreak\small {escape(caption)}"])

"""A document as LaTeX that pdfLaTeX compiles alone, and whose body fits into another paper."""

from collections.abc import Sequence
from typing import assert_never
from urllib.parse import quote

from crowdpop.documents import breaking, graphs, latex_tables, terminal, tree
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
\providecommand{\href}[2]{#2}
\providecommand{\hyperlink}[2]{#2}
\providecommand{\hypertarget}[2]{#2}
% \fitted shrinks what is too wide or too tall for the page.
\def\fitted#1{\leavevmode\begingroup\sbox0{#1}%
  \ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
  \ifdim\dimexpr\ht0+\dp0>.9\textheight\sbox0{\resizebox*{!}{.9\textheight}{\usebox0}}\fi
  \usebox0\endgroup}"""
_CLOSING = "\\par\\endgroup\n\\end{document}\n"
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
_SHORT_FORMULA = 60  # characters of LaTeX, which fit any line
_LONGEST_TERM = 1500  # TeX cannot measure a box much wider than five metres


def write(document: tree.Document, place: tree.PlaceFigure) -> str:
    parts = [_OPENING]
    for block in tree.shown([tree.Heading(document.title, 1), *document.blocks]):
        parts.append(_block(block, place))
    parts.append(_CLOSING)
    return "\n\n".join(filter(None, parts))


def _block(block: tree.Shown, place: tree.PlaceFigure) -> str:
    match block:
        case tree.Heading(text, level, anchor):
            target = f"\\hypertarget{{{_address(anchor)}}}{{}}" if anchor else ""
            return f"{target}\\{_HEADINGS.get(level, 'paragraph')}*{{{_inline(text)}}}"
        case tree.Paragraph(text):
            return _inline(text)
        case tree.Quotation(text):
            return _environment("quote", [_line(text)])
        case tree.Equation(latex, text):
            formula = _formula(latex, text, style=r"\displaystyle ")
            return _environment("center", [r"\lineskip=1ex\lineskiplimit=1ex", formula])
        case tree.Listing(source):
            lines = []
            for line in tree.printable_lines(source):
                words = [escape(word, typewriter=True) for word in line.split(" ")]
                lines.append(r"\mbox{}" + r"\ ".join(words) + r"\par")
            return _environment("flushleft", [r"\small\ttfamily\parskip=0pt", *lines])
        case tree.Bullets(items):
            return _environment("itemize", [rf"\item {_line(item)}" for item in items])
        case tree.Numbered(items):
            return _environment("enumerate", [rf"\item {_line(item)}" for item in items])
        case tree.Table():
            return "\n\n".join(_tabular(*part) for part in latex_tables.parts(block))
        case tree.Figure(_, caption):
            return _figure(place(block), caption, otherwise="")
        case tree.Graph():
            arrows = escape("; ".join(terminal.arrows(block)))
            return _figure(place(graphs.as_figure(block)), "", otherwise=arrows)
        case _:
            assert_never(block)


def _environment(name: str, lines: Sequence[str]) -> str:
    return "\n".join([rf"\begin{{{name}}}", *lines, rf"\end{{{name}}}"])


def _line(text: tree.Text) -> str:
    """Text after a command that would take a bracket or a star as its own."""
    line = _inline(text).strip()
    return "{}" + line if line.startswith(("[", "*")) else line


def _inline(text: tree.Text) -> str:
    line = ""
    for piece in tree.pieces(text):
        match piece:
            case str():
                line += escape(piece)
            case tree.Code(source):
                line += rf"\texttt{{{escape(source, typewriter=True)}}}"
            case tree.Emphasis(words):
                line += rf"\emph{{{escape(words)}}}"
            case tree.Strong(words):
                line += rf"\textbf{{{escape(words)}}}"
            case tree.Link(words, target) if target.startswith("#"):
                line += rf"\hyperlink{{{_address(target[1:])}}}{{{escape(words)}}}"
            case tree.Link(words, target) if target.startswith(("https://", "http://")):
                line += rf"\href{{{_address(target)}}}{{{escape(words)}}}"
            case tree.Link(words):
                line += escape(words)  # the other page is not part of this file
            case tree.Math(latex, words):
                line += _formula(latex, words)
    return line


def _address(target: str) -> str:
    address = quote(target, safe="/:#?=&%")
    for special in "#%&":
        address = address.replace(special, "\\" + special)
    return address


def _formula(latex: str, text: str, style: str = "") -> str:
    """A long formula breaks between its terms, and a term that is too wide shrinks."""
    if len(latex) <= _SHORT_FORMULA:
        return f"${style}{mathematics(latex) or '{}'}$"
    lines = []
    for row in breaking.rows(mathematics(latex)):
        terms = breaking.narrow_terms(row)
        if max(map(len, terms)) > _LONGEST_TERM and r"\\" not in row:
            return _inline(tree.Code(text))
        lines.append("\\allowbreak\n".join(rf"\fitted{{${style}{term}$}}" for term in terms))
    return "\\\\\n".join(lines)


def _tabular(table: tree.Table, widths: list[int]) -> str:
    columns = ""
    for width, longest in zip(widths, latex_tables.longest_cells(table), strict=True):
        if longest <= width:
            columns += "l"
        else:
            share = (width + 1) / latex_tables.PAGE_WIDTH
            columns += rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    lines = []
    for row in [table.header, *table.rows]:
        lines.append(" & ".join(map(_line, row)) + r" \\")
    lines[0] += r" \midrule"
    opening = rf"\small\fitted{{\begin{{tabular}}{{{columns}}} \toprule"
    return _environment("center", [opening, *lines, r"\bottomrule \end{tabular}}"])


def _figure(file_name: str | None, caption: str, *, otherwise: str) -> str:
    """The page still compiles if it is moved without the figure's file."""
    if file_name is None:
        return otherwise
    picture = rf"\fitted{{\includegraphics{{{file_name}}}}}"
    missing = otherwise or escape(f"({file_name} is missing.)")
    lines = [rf"\IfFileExists{{{file_name}}}{{{picture}}}{{{missing}}}"]
    if caption:
        lines.append(rf"\par\nopagebreak\small {escape(caption)}")
    return _environment("center", lines)

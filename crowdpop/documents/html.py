"""A document as one HTML file that holds its figures and formulas, and needs no network."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from typing import assert_never

from latex2mathml.converter import convert

from crowdpop.documents import terminal, tree
from crowdpop.documents.drawing import as_figure, image

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""
_STYLE = """
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif;
  color: #1c1c1c; background: #fff; overflow-wrap: break-word }
h1, h2, h3 { line-height: 1.2; margin-top: 1.6em }
a { color: #0064a0 }
code { background: #f3f3f3; border-radius: 3px; padding: 0.1em 0.3em }
blockquote { margin-left: 0; padding-left: 1em; border-left: 3px solid #ccc }
.wide { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-size: 0.9em; font-variant-numeric: tabular-nums }
th, td { padding: 0.3em 0.7em; border-bottom: 1px solid #ddd; text-align: left }
th { border-bottom-color: #444 }
math { font-size: 1.1em }
.formula { text-align: center; padding: 0.3em 0 }
.formula math { math-style: normal; margin: 0.2em 0 }
.short { white-space: nowrap }
figure { margin: 1.5em 0; text-align: center }
figcaption { font-size: 0.9em; color: #555 }
img { max-width: 100% }
"""


def write(document: tree.Document, place: tree.PlaceFigure) -> str:
    body = "\n".join(map(_block, tree.shown(document.blocks)))
    return _PAGE.format(title=_escape(document.title), style=_STYLE, body=body)


def _block(block: tree.Shown) -> str:
    match block:
        case tree.Heading(text, level, anchor):
            return _element(f"h{level}", text, f' id="{anchor}"' if anchor else "")
        case tree.Paragraph(text):
            return _element("p", text)
        case tree.Quotation(text):
            return _element("blockquote", text)
        case tree.Equation():
            return _element("div", block, ' class="wide formula"')
        case tree.Bullets(items):
            return f"<ul>{_elements('li', items)}</ul>"
        case tree.Numbered(items):
            return f"<ol>{_elements('li', items)}</ol>"
        case tree.Table(header, rows):
            lines = [f"<tr>{_elements('th', header)}</tr>"]
            for row in rows:
                lines.append("<tr>" + "".join(map(_cell, row)) + "</tr>")
            return '<div class="wide"><table>' + "\n".join(lines) + "</table></div>"
        case tree.Figure(_, caption, draw):
            encoded = b64encode(image(draw(), "svg")).decode()
            picture = f'<img alt="{_escape(caption)}" src="data:image/svg+xml;base64,{encoded}">'
            return f"<figure>{picture}{_element('figcaption', caption)}</figure>"
        case tree.Graph():
            return _block(as_figure(block))
        case _:
            assert_never(block)


def _element(tag: str, text: tree.Text, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{''.join(map(_piece, tree.pieces(text)))}</{tag}>"


def _elements(tag: str, texts: Sequence[tree.Text]) -> str:
    return "\n".join(_element(tag, text) for text in texts)


def _cell(text: tree.Text) -> str:
    is_short = len(terminal.plain(text)) <= tree.SHORT_CELL
    return _element("td", text, ' class="short"' if is_short else "")


def _piece(piece: tree.Inline) -> str:
    match piece:
        case str():
            return _escape(piece)
        case tree.Code(text):
            return _element("code", text)
        case tree.Strong(text):
            return _element("strong", text)
        case tree.Link(text, target) if target.startswith("#"):
            return _element("a", text, f' href="{_escape(target)}"')
        case tree.Link(text):
            return _escape(text)  # the other page is not part of this file
        case tree.Math():
            # Browsers break no line inside a formula, so each of its terms is one.
            formula = "".join(convert(term, xmlns="") for term in piece.terms())
            return formula.replace(' xmlns=""', "")


def _escape(raw: str) -> str:
    return escape(tree.printable(raw))

"""A document as one HTML file that holds its figures and formulas, and needs no network."""

from base64 import b64encode
from html import escape
from typing import assert_never

from crowdpop.documents import graphs, terminal, tree
from crowdpop.documents.breaking import terms
from crowdpop.documents.drawing import image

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
code, pre { background: #f3f3f3; border-radius: 3px; padding: 0.1em 0.3em }
blockquote { margin-left: 0; padding-left: 1em; border-left: 3px solid #ccc }
pre, .wide { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-size: 0.9em; font-variant-numeric: tabular-nums }
th, td { padding: 0.3em 0.7em; border-bottom: 1px solid #ddd; text-align: left }
th { border-bottom-color: #444 }
math { font-size: 1.1em }
.formula { text-align: center; padding: 0.3em 0 }
.formula math { math-style: normal; margin: 0.2em 0 }
mtd:first-child:not(:only-child) { text-align: -webkit-right; padding-right: 0 }
mtd:nth-child(2) { text-align: left; padding-left: 0 }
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
            target = f' id="{_escape(anchor)}"' if anchor else ""
            return f"<h{level}{target}>{_inline(text)}</h{level}>"
        case tree.Paragraph(text):
            return _element("p", text)
        case tree.Quotation(text):
            return _element("blockquote", text)
        case tree.Equation(latex):
            return f'<div class="wide formula">{_mathml(latex)}</div>'
        case tree.Listing(source):
            return "<pre>" + "\n".join(map(escape, tree.printable_lines(source))) + "</pre>"
        case tree.Bullets(items):
            return "<ul>" + "\n".join(_element("li", item) for item in items) + "</ul>"
        case tree.Numbered(items):
            return "<ol>" + "\n".join(_element("li", item) for item in items) + "</ol>"
        case tree.Table(header, rows):
            lines = ["<tr>" + "".join(_element("th", cell) for cell in header) + "</tr>"]
            for row in rows:
                lines.append("<tr>" + "".join(map(_cell, row)) + "</tr>")
            return '<div class="wide"><table>' + "\n".join(lines) + "</table></div>"
        case tree.Figure(_, caption):
            return f"<figure>{_image(block, caption)}{_element('figcaption', caption)}</figure>"
        case tree.Graph():
            description = "; ".join(terminal.arrows(block))
            return f"<figure>{_image(graphs.as_figure(block), description)}</figure>"
        case _:
            assert_never(block)


def _element(tag: str, text: tree.Text) -> str:
    return f"<{tag}>{_inline(text)}</{tag}>"


def _cell(text: tree.Text) -> str:
    if len(terminal.plain(text)) <= tree.SHORT_CELL:
        return f'<td class="short">{_inline(text)}</td>'
    return _element("td", text)


def _inline(text: tree.Text) -> str:
    line = ""
    for piece in tree.pieces(text):
        match piece:
            case str():
                line += _escape(piece)
            case tree.Code(source):
                line += _element("code", source)
            case tree.Emphasis(words):
                line += _element("em", words)
            case tree.Strong(words):
                line += _element("strong", words)
            case tree.Link(words, target) if target.startswith(("#", "https://", "http://")):
                line += f'<a href="{_escape(target)}">{_escape(words)}</a>'
            case tree.Link(words):
                line += _escape(words)  # the other page is not part of this file
            case tree.Math(latex):
                line += _mathml(latex)
    return line


def _escape(raw: str) -> str:
    return escape(tree.printable(raw))


def _mathml(latex: str) -> str:
    """Browsers break no line inside a formula, so each of its terms is one."""
    from latex2mathml.converter import convert

    # The converter knows this environment by another name.
    latex = latex.replace("{aligned}", "{align*}")
    return "".join(convert(term, xmlns="") for term in terms(latex)).replace(' xmlns=""', "")


def _image(figure: tree.Figure, description: str) -> str:
    encoded = b64encode(image(figure.draw(), "svg")).decode()
    return f'<img alt="{_escape(description)}" src="data:image/svg+xml;base64,{encoded}">'

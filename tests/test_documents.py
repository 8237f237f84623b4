"""Each writer keeps users' text as text, and gives a page that its reader accepts."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from types import SimpleNamespace

import matplotlib.path
import pytest
from flint import fmpq_mpoly_ctx
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sympy import cancel, expand, symbols, sympify

import crowdpop
from crowdpop.documents import formats, terminal, tree
from crowdpop.documents.drawing import as_figure, image
from crowdpop.documents.joining import join
from crowdpop.documents.latex_text import escape
from crowdpop.pages.figures import grouped_bars, legend, panels
from crowdpop.pages.polynomials import Printer
from crowdpop.pages.scores import math
from crowdpop.prover.kernel.questions import Sign

HOSTILE = [
    r"\input{secret} \end{document} %#$&^_~{}",
    "<script>alert(1)</script> &amp; <!-- ",
    "[x](y) ![a](b) *c* __d__ `e` $f$ ~~g~~ | h",
    "1. ρ ≤ f̂⁶ señor 中文 Привет 😀 \x1b[2J\x00\udc80\u202e",
    "[1]: * -- ''a''\n\n# b",
    "- " + "x" * 200,
]
FRAGMENTS = [*"\\`*_[]()<>|$&~#!:-+=.1 a", "http://", "&lt;", "<b>"]
names = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=8).map("".join).filter(str.strip)


def figure():
    drawn, grid = panels(1, 1)
    grid[0, 0].plot([1, 2])
    return drawn


def holding(name):
    """The name in nine places that hold text."""
    blocks = [
        tree.Heading(name),
        tree.Paragraph([name[:1], name[1:]]),
        tree.Quotation(name),
        tree.Bullets([name]),
        tree.Numbered([tree.Code(name)]),
        tree.Table([name], [[tree.Code(name)], [tree.Link(name, "#a")]]),
    ]
    return tree.Document(name, blocks)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data.strip())


def read(document, suffix):
    source = formats.source(document, suffix)
    if suffix == ".md":
        return Page(MarkdownIt().enable(["table", "strikethrough"]).render(source))
    return Page(source.partition("<body>")[2])


@pytest.mark.parametrize("suffix", [".md", ".html"])
@settings(max_examples=300)
@given(name=names | st.sampled_from(HOSTILE))
@example(name="[a]: b")
def test_a_name_reads_as_typed_and_adds_no_markup(suffix, name):
    page = read(holding(name), suffix)
    assert page.texts == [tree.printable(name).strip()] * 9
    usual = read(holding("a"), suffix).tags
    assert [tag for tag in page.tags if tag != "code"] == [tag for tag in usual if tag != "code"]


def test_the_terminal_gets_no_control_characters():
    for name in HOSTILE:
        assert terminal.write(holding(name)).replace("\n", "").isprintable()


def test_the_terminal_and_a_page_come_from_one_document():
    blocks = [
        tree.Paragraph(["Sort by ", tree.Math(r"\hat f", "f_hat")]),
        tree.Table(["名", "P@1"], [["pop", "0.84"]]),
        tree.Figure("never", "Drawn", lambda: pytest.fail("drawn for the terminal")),
        tree.Graph("g", "A graph", {"a": "red", "b": "red"}, [("a", "b")]),
        tree.PageOnly("Detail"),
        tree.TerminalOnly([tree.Bullets([]), ["", "Last"]]),
    ]
    document = tree.Document("Title", blocks)
    expected = "Sort by f_hat\n\n名   P@1\npop  0.84\n\nLast"
    assert terminal.write(document) == expected
    page = formats.source(document, ".md")
    assert page.startswith("# Title\n\nSort by $`\\hat f`$\n")
    assert page.endswith("```\n\nDetail\n")
    assert "n0 --> n1" in page


def test_a_narrow_terminal_wraps_prose_between_words():
    blocks = [tree.Bullets(["see conclusion-2-avg"]), tree.Equation("", "a + b + c + d")]
    text = terminal.write(tree.Document("", blocks), width=10)
    assert text == "- see\n  conclusion-2-avg\n\n  a + b + c + d"


def demanding():
    """Hostile names everywhere, and things too wide or too long for a page."""
    fractions = " + ".join(rf"\frac{{a_{{{n}}} (1 - \rho)}}{{b}}" for n in range(30))
    arrows = [(HOSTILE[0], name) for name in HOSTILE[1:3]]
    blocks = [
        tree.Equation(rf"\mathrm{{ß}} \lt {fractions}", ""),
        tree.Equation(rf"\frac{{{fractions}}}{{2}}", ""),
        tree.Table(["metric"] * 12, [["0.1234 [0.1111, 0.2222]"] * 12] * 70),
        tree.Table(["a", "b", "c"], [["many words " * 30, "*", "more words " * 9]] * 20),
        tree.Table(["a"] * 4, [["9901099/19010990 (0.520809)"] * 4]),
        tree.Graph("graph", "", dict.fromkeys(HOSTILE, "red"), arrows, [HOSTILE[1:3]]),
        tree.Figure("line", HOSTILE[0], figure),
    ]
    for name in HOSTILE:
        blocks += [*holding(name).blocks, tree.Paragraph(tree.Strong(name))]
    return tree.Document(HOSTILE[0], blocks)


def test_latex_compiles_and_fits_whatever_it_holds(tmp_path, pdflatex):
    path = tmp_path / "my page.tex"
    formats.write_page(demanding(), path)
    log, _ = pdflatex(path)
    assert "Overfull" not in log
    assert "my_20page-line.pdf" in log.replace("\n", "")


def test_the_body_compiles_in_a_paper_of_two_columns_without_its_figures(tmp_path, pdflatex):
    page = formats.page_files(demanding(), tmp_path / "page.tex")["page.tex"]
    body = page.split("\\begin{document}\n")[1].removesuffix("\\end{document}\n")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"\documentclass[twocolumn]{article}\usepackage{amsmath,amssymb,array,booktabs,graphicx}"
        rf"\begin{{document}}\appendix {body}{body}\end{{document}}"
    )
    assert "Overfull \\hbox" not in pdflatex(paper)[0]


def test_a_long_fraction_can_break_across_lines():
    r, *others = symbols("r a:20")
    assert math(r / (1 + others[0])).latex == r"\frac{r}{1 + a_0}"
    terms = math(r / (1 + sum(others))).terms()
    assert (terms[0], len(terms)) == (r"[r] \,/\, [1 ", 21)


RING = fmpq_mpoly_ctx.get(("rho", "r_x", "pop"))
sums = st.dictionaries(st.tuples(*[st.integers(0, 2)] * 3), st.integers(-3, 3), max_size=4)
polynomials = st.builds(lambda a, b: RING.from_dict(a) * RING.from_dict(b), sums, sums).filter(bool)


@settings(max_examples=60)
@given(top=polynomials, bottom=polynomials)
def test_a_printed_polynomial_has_the_value_of_the_polynomial(top, bottom):
    printer = Printer(RING.names())
    exact = sympify(str(top))
    assert cancel(sympify(printer.quotient(top, bottom).text) - exact / sympify(str(bottom))) == 0
    left, relation, right = re.split(" ([<>]) ", printer.sign(Sign(top, ">")).text)
    gap = sympify(left) - sympify(right)
    assert expand((gap if relation == ">" else -gap) - exact) == 0


def test_markdown_shows_formulas_as_code_once_github_would_stop_rendering_them():
    document = tree.Document("", tree.Bullets([tree.Math(r"\hat{f}", "f_hat")] * 1000))
    lines = formats.source(document, ".md").splitlines()
    assert (lines[2], lines[-1]) == (r"- $`\hat{f}`$", "- `f_hat`")
    assert "texttt" not in formats.source(document, ".tex")


def test_names_in_formulas_read_as_typed(tmp_path, pdflatex):
    result = crowdpop.check("i -> rel -> rated", "p(rated|rel) = ξ*größe", rankers={"é-1": "avg"})
    assert r"\mathrm{größe}" in crowdpop.render(result) and r"\xi" in crowdpop.render(result)
    assert "größe" in "".join(Page(crowdpop.render(result, "html").split("<math", 1)[1]).texts)
    assert "Overfull" not in pdflatex(crowdpop.save(result, tmp_path / "page.tex"))[0]
    for part in (result.verdicts[0], crowdpop.montecarlo(items=2, samples=2).gaps["true"]):
        assert "true" in crowdpop.render(part, "text")


def test_every_character_can_be_typeset(tmp_path, pdflatex):
    codes = [
        *range(0x500),
        *range(0x1D00, 0x2300),
        *range(0xFE00, 0xFFFF),
        *range(0x1D400, 0x1D800),
    ]
    text = " ".join(map(chr, codes))
    assert escape(text).isascii()
    blocks = [tree.Paragraph(text), tree.Paragraph(tree.Code(text))]
    formats.write_page(tree.Document("All", blocks), tmp_path / "all.tex")
    pdflatex(tmp_path / "all.tex")
    assert "Missing character" not in (tmp_path / "all.log").read_text(errors="replace")


@pytest.mark.parametrize("suffix", formats.FORMATS)
def test_the_same_document_gives_the_same_bytes(tmp_path, suffix, monkeypatch):
    document = tree.Document("Title", [tree.Figure("line", "A line", figure)])
    first = formats.page_files(document, tmp_path / f"page{suffix}")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    assert formats.page_files(document, tmp_path / f"page{suffix}") == first


def test_html_is_one_file_with_its_figures_and_formulas(tmp_path):
    formats.write_page(demanding(), tmp_path / "page.html")
    (path,) = tmp_path.iterdir()
    page = path.read_text("utf-8")
    assert {"math", "mfrac"} <= set(Page(page).tags)
    assert "script" not in Page(page).tags
    assert re.findall(r' src="(\w+):', page) == ["data", "data"]


def test_names_in_a_figure_stay_text():
    name = "$\\unknown$ 中 \udc80"
    drawn, grid = panels(1, 1, title=name)
    bar = SimpleNamespace(value=1, low=None, high=None)
    grouped_bars(grid[0, 0], [name], {name: [bar]}, ylabel="P@1")
    legend(drawn)
    assert image(drawn, "svg").count(rb"$\unknown$") == 3


def test_no_arrow_crosses_a_box():
    arrows = [("a", "b"), ("a", "x"), ("a", "y"), ("b", "c"), ("c", "d"), ("a", "c"), ("x", "d")]
    (axes,) = as_figure(tree.Graph("g", "", dict.fromkeys("abcdxy", "red"), arrows)).draw().axes
    boxes, lines = axes.patches[:6], axes.patches[6:]
    assert len(lines) == len(arrows)
    for line in lines:
        shaft = matplotlib.path.Path(line.get_path().vertices[:-4])  # the last four are its head
        for box in boxes:
            assert not shaft.intersects_bbox(box.get_bbox().padded(-0.02), filled=False)


def test_joined_pages_link_to_each_other():
    links = [tree.Link("b", "claims/b.md"), tree.Link("gone", "c.md")]
    pages = {
        "README.md": tree.Document("Front", [tree.Bullets(links)]),
        "claims/b.md": tree.Document("B", [tree.Paragraph(tree.Link("same", "../claims/b.md"))]),
    }
    page = formats.source(join(pages), ".html")
    assert page.count('<a href="#claims-b">') == page.count("<a ") == 2
    assert '<h1 id="claims-b">B</h1>' in page


def test_render_refuses_what_it_does_not_know():
    with pytest.raises(crowdpop.CrowdpopError, match="Unknown format 'pdf'"):
        crowdpop.render(crowdpop.check(), "pdf")
    assert json.loads(crowdpop.render(crowdpop.check(), "json"))["verdicts"]


def test_printing_imports_no_other_writer():
    code = "import sys, crowdpop.cli.output; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"matplotlib", "crowdpop.documents.html", "crowdpop.documents.latex"}.isdisjoint(
        imported
    )

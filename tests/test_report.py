"""The written report: up to date, safe to rerun, and fit for GitHub."""

import re
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import crowdpop
from crowdpop.claims import empirical
from crowdpop.claims.findings import EmpiricalFinding
from crowdpop.claims.ledger import Ledger
from crowdpop.claims.modules import claims_in
from crowdpop.documents import formats
from crowdpop.pages import index
from crowdpop.pages.report import symbolic_pages
from crowdpop.pages.report_folder import ReportFolder

ROOT = Path(__file__).parents[1]
COMMITTED = ROOT / "reports"
RELEASED = ROOT / "tests/version-0.1/report"
PAGES = sorted(page for page in COMMITTED.rglob("*.md") if "simulated" not in page.parts)


def github_faults(page):
    faults, formulas = [], []
    for token in MarkdownIt("commonmark").enable("table").parse(page):
        if token.type == "fence" and token.info == "math":
            formulas.append(token.content)
            faults += ["an indented fence"] * (token.level > 0)
        elif token.type == "fence" and token.info == "mermaid":
            faults += ["maths in a graph"] * ("$" in token.content)
        elif token.type == "html_block" and not token.content.startswith("<!--"):
            faults.append("HTML")
        inside = 0
        for before, child in zip(
            [None, *(token.children or [])], token.children or [], strict=False
        ):
            inside += child.nesting * child.type.startswith(("link", "em"))
            faults += ["HTML"] * (child.type == "html_inline")
            if child.type == "code_inline" and before and before.content.endswith("$"):
                formulas.append(child.content)
                faults += ["maths in a link or italics"] * inside
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1|\$`[^`]*`\$|`[^`]*`|\\.", "", page)
    faults += ["a plain dollar"] * ("$" in prose)
    source = "".join(formulas)
    faults += re.findall(r"\\(?:operatorname|tag|newcommand)", source)
    faults += ["unbalanced braces" for f in formulas if f.count("{") != f.count("}")]
    faults += ["too much maths"] * (len(formulas) + source.count("{") > 1500)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", page):
        widths = {len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}
        faults += ["a bar that splits a cell"] * (len(widths) > 1)
    return faults


def test_every_page_follows_the_github_rules_and_its_links_lead_somewhere():
    for path in [*PAGES, *ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        page = path.read_text(encoding="utf-8")
        assert github_faults(page) == [], path
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page):
            assert (path.parent / target).exists(), (path, target)


def test_users_text_stays_text():
    result = crowdpop.check(
        r"rated _||_ i \mid rel", "my_k_1 * a < 1", rankers={"_x_.y-z": "pop ** 2 * my_k_1 * ß"}
    )
    page = crowdpop.render(result)
    assert github_faults(page) == []
    assert r"<td>rated _||_ i \mid rel</td>" in MarkdownIt("commonmark").enable("table").render(
        page
    )
    assert re.search(r"\$\$.*f &?= ", page._repr_markdown_())


def test_the_committed_symbolic_pages_are_fresh():
    """The front page takes the experiments' statuses from the folder."""
    unmeasured = [EmpiricalFinding(claim, (), (), (), ()) for claim in claims_in(vars(empirical))]
    ledger = Ledger((*crowdpop.verify(empirical=False).findings, *unmeasured))
    fresh = {index.NAME: index.document(ledger, [], ReportFolder(COMMITTED))}
    fresh |= symbolic_pages(ledger)
    for name, page in fresh.items():
        committed = re.sub(r"!\[.*\n\n", "", (COMMITTED / name).read_text("utf-8"))
        is_fresh = committed.startswith(formats.source(page, ".md"))
        assert is_fresh, f"{name} is stale: run `crowdpop report`"
    ids = {finding.claim.id for finding in ledger.findings}
    assert {page.stem for page in COMMITTED.glob("claims/*")} == ids


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    """A run without real data, into a folder that version 0.1 wrote with it."""
    folder = shutil.copytree(RELEASED, tmp_path_factory.mktemp("refreshed") / "reports")
    return crowdpop.report(folder, jobs=1)


def test_without_real_data_its_pages_stay_as_they_are(refreshed):
    for name in ["fairness-b.md", "fairness-b.png", "claims/figure-1.md"]:
        assert (refreshed.out / name).read_bytes() == (RELEASED / name).read_bytes()
    front = (refreshed.out / index.NAME).read_text("utf-8")
    assert "(fairness-b.md)" in front
    assert "(claims/figure-1.md) | not run now" in front
    simulated = (refreshed.out / "simulated/scenarios.md").read_text("utf-8")
    assert "crowdpop fetch cm100k" in simulated
    assert "(../claims/conclusion-1.md), proved" in simulated
    assert refreshed.to_dict()["data"]["simulated"]


def test_fresh_pages_follow_the_github_rules(refreshed):
    for name in refreshed.pages:
        assert github_faults((refreshed.out / name).read_text("utf-8")) == [], name


def test_every_page_compiles_and_fits(refreshed, tmp_path, pdflatex):
    """As one file, since all pages have the same preamble."""
    log, _ = pdflatex(crowdpop.save(refreshed, tmp_path / "report.tex"))
    assert "Overfull" not in log


def test_one_html_file_holds_everything(refreshed):
    page = crowdpop.render(refreshed, "html")
    anchors = re.findall(r' id="([^"]*)"', page)
    for address in re.findall(r' (?:src|href)="([^"]*)"', page):
        assert address.startswith("data:") or address[1:] in anchors
    assert "<img" in page
    assert not re.search(r"<m[a-z]+[^<>]*>\\[A-Za-z]", page), "a LaTeX command is left in MathML"


@pytest.mark.parametrize("name", ["README.md", "atlas.md", "claims/swap.md", "montecarlo.md"])
def test_a_users_own_page_stops_the_run(cli, tmp_path, name):
    (tmp_path / "claims").mkdir()
    (tmp_path / name).write_text("# Mine")
    code, _, err = cli("report", "--out", tmp_path)
    assert (code, (tmp_path / name).read_text()) == (2, "# Mine")
    assert f"{tmp_path / name} was not written by crowdpop" in err


def test_a_report_is_not_written_in_an_unknown_format(cli, tmp_path):
    code, _, err = cli("report", "--out", tmp_path / "report.pdf")
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert ".tex" in err


def test_an_appendix_states_each_set_of_givens_once():
    shared = ["true(pop) >= true(any)", "true(avg) >= true(any)"]
    goals = [crowdpop.Goal(text, given=["rated ⊥ i | rel"]) for text in shared]
    claim = crowdpop.Claim([*goals, crowdpop.Goal("true(f) >= true(any)")])
    page = crowdpop.render(crowdpop.verify(claim))
    assert len(re.findall("[Gg]iven `rated ⊥ i", page)) == 1
    assert "For goals 1 to 2 only:\n\n- Given `rated" in page
    assert "For goal 3 only:\n\n- Nothing is assumed." in page


def test_render_and_plot():
    assert crowdpop.render(crowdpop.verify("swap")).startswith("# The ledger")
    result = crowdpop.montecarlo(items=5, samples=20)
    assert "![" not in crowdpop.render(result)
    assert crowdpop.plot(result).axes
    for function, wrong in [(crowdpop.plot, crowdpop.check()), (crowdpop.render, 3)]:
        with pytest.raises(crowdpop.CrowdpopError):
            function(wrong)

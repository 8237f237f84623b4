"""The written report: up to date, safe to rerun, and fit for GitHub."""

import json
import re
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import crowdpop
from crowdpop.pages import index
from crowdpop.pages.report import symbolic_pages

ROOT = Path(__file__).parents[1]
COMMITTED = ROOT / "reports"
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


@pytest.mark.parametrize(
    "page",
    [
        "$x_1$",
        r"$`\operatorname{f}`$",
        "[$`x`$](a.md)",
        "*$`x`$*",
        "- item\n  ```math\n  x\n  ```",
        "| a |\n| --- |\n| $`p(a|b)`$ |\n",
        "<details>x</details>",
    ],
)
def test_the_github_rules_can_fail(page):
    assert github_faults(page)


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
    assert "$$f = " in page._repr_markdown_()


def test_the_committed_symbolic_pages_are_fresh():
    ledger = crowdpop.verify(empirical=False)
    fresh = {name: page.markdown for name, page in symbolic_pages(ledger).items()}
    stale = [name for name, text in fresh.items() if (COMMITTED / name).read_text("utf-8") != text]
    assert stale == [], "run `crowdpop report`"
    assert (COMMITTED / index.NAME).read_text("utf-8").startswith(index.symbolic_part(ledger))
    assert {page.stem for page in COMMITTED.glob("claims/*")} == set(index.CLAIMS)


def test_without_real_data_the_committed_pages_stay_as_they_are(cli, tmp_path):
    out = shutil.copytree(
        COMMITTED, tmp_path / "reports", ignore=shutil.ignore_patterns("simulated")
    )
    code, printed, _ = cli("report", "--out", out, "--json")
    assert (code, json.loads(printed)["data"]["simulated"]) == (0, True)
    # Those of the Monte Carlo are made again, and a library's next version may draw them otherwise.
    for path in PAGES:
        if not path.stem.startswith(("montecarlo", "conclusion-4")):
            assert (out / path.relative_to(COMMITTED)).read_bytes() == path.read_bytes(), path
    simulated = (out / "simulated/scenarios.md").read_text(encoding="utf-8")
    assert "crowdpop fetch cm100k" in simulated
    assert "(../claims/conclusion-1.md), proved" in simulated
    assert github_faults(simulated) == []


def test_a_foreign_readme_is_kept(cli, tmp_path):
    (tmp_path / "README.md").write_text("# Mine")
    code, _, err = cli("report", "--out", tmp_path)
    assert (code, (tmp_path / "README.md").read_text()) == (2, "# Mine")
    assert "not a crowdpop report" in err


def test_render_and_plot():
    assert crowdpop.render(crowdpop.verify("swap")).startswith("# The ledger")
    result = crowdpop.montecarlo(items=5, samples=20)
    assert "![" not in crowdpop.render(result)
    assert crowdpop.plot(result).axes
    for function, wrong in [(crowdpop.plot, crowdpop.check()), (crowdpop.render, 3)]:
        with pytest.raises(crowdpop.CrowdpopError):
            function(wrong)

"""A status is computed from the goals, for the paper's claims and for a user's."""

import json
import re
import shutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import crowdpop
from crowdpop import Claim, CrowdpopError, Goal, verify
from crowdpop.claims import empirical
from crowdpop.claims.facts import ComputedFact, Example, Measurement
from crowdpop.claims.findings import EmpiricalFinding, examine
from crowdpop.documents import terminal
from crowdpop.documents.tree import Document
from crowdpop.pages.crowd_answer import answer_blocks

TRUE, FALSE = "true(f) >= true(any)", "true(pop) >= true(any)"
HOLDS, FAILS = ComputedFact("", 1, "<", 2), ComputedFact("", 1, ">", 2)
OPPOSITES = {">=": "<", "<=": ">", "=": ">", ">": "<"}
OPPOSITES |= {"increases": "decreases", "decreases": "increases"}
MODULE = """\
from crowdpop import Claim
from neighbour import base

print("a line of my own")
likes_only = Claim("observed(pop) >= observed(any)", given=["avg = 1"], uses=[base], says="$x_1$ *")
too_good = Claim("true(pop) >= true(any)", expect="refuted", source="My <b>paper</b>")
bounds = {"../half": Claim("observed(pop) >= observed(best)/2", given="rho = 1/2")}
"""


@pytest.fixture(scope="module")
def ledger():
    return verify(empirical=False)


@pytest.fixture
def module(tmp_path):
    (tmp_path / "neighbour.py").write_text(f"import crowdpop\nbase = crowdpop.Claim({TRUE!r})")
    (tmp_path / "test_mine.py").write_text(MODULE)
    return tmp_path / "test_mine.py"


def counted(*facts, refutes=False):
    return lambda: [Example("", facts, refutes=refutes)]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({"goals": TRUE, "fails": FALSE}, "proved"),
        ({"goals": [TRUE, FALSE]}, "refuted"),
        ({"goals": TRUE, "fails": TRUE}, "refuted"),
        ({"goals": Goal(FALSE, "item-independent")}, "proved"),
        ({"goals": FALSE, "expect": "proved", "says": "This is proved."}, "refuted"),
        ({"goals": TRUE, "time_limit": 1e-9}, "unknown"),
        ({"fails": TRUE, "time_limit": 1e-9}, "unknown"),
        ({"goals": Goal("true(any) <= 1", at_every_cut_off=True)}, "unknown"),
        ({"goals": TRUE, "argument": "Hence."}, "argued"),
        ({"goals": FALSE, "argument": "Hence."}, "refuted"),
        ({"goals": TRUE, "argument": "Hence.", "uses": Claim(FALSE)}, "unknown"),
        ({"examples": counted(HOLDS)}, "unknown"),
        ({"examples": counted(HOLDS, refutes=True)}, "refuted"),
        ({"examples": counted(HOLDS, FAILS, refutes=True)}, "unknown"),
        ({"examples": counted(refutes=True)}, "unknown"),
        ({"goals": TRUE, "examples": counted(FAILS)}, "unknown"),
    ],
)
def test_a_status_comes_from_the_evidence(arguments, status):
    assert examine(Claim(**arguments)).status == status


def falsified(goal):
    """The opposite relation or, for an independence, the same without its givens."""
    if "⊥" in goal.text:
        return replace(goal, given=())
    pattern = "|".join(OPPOSITES)
    return replace(goal, text=re.sub(pattern, lambda word: OPPOSITES[word[0]], goal.text, count=1))


def test_making_any_goal_false_turns_its_claim_red(ledger):
    standing = [finding for finding in ledger.findings if finding.status in ("proved", "argued")]
    for finding in standing:
        assert finding.claim.goals, finding
        for place, goal in enumerate(finding.claim.goals):
            outcomes = list(finding.outcomes)
            (outcomes[place],) = examine(Claim(falsified(goal))).outcomes
            broken = replace(finding, outcomes=tuple(outcomes))
            assert (broken.status, broken.is_surprise) == ("refuted", True), goal


def test_the_ledger_is_as_expected_and_little_of_it_is_in_words(ledger):
    assert ledger.surprises == []
    argued = [finding.claim.id for finding in ledger.findings if finding.status == "argued"]
    assert len(argued) <= 6


def test_the_ids_of_version_0_1_stay(ledger):
    front = (Path(__file__).parent / "version-0.1/report/README.md").read_text("utf-8")
    released = set(re.findall(r"\(claims/([\w-]+)\.md\)", front))
    measured = {name.replace("_", "-") for name in vars(empirical)}
    assert len(released) == 61
    assert released <= {finding.claim.id for finding in ledger.findings} | measured


def test_json_has_the_goals_and_the_evidence_of_every_refutation(ledger):
    claims = {claim["id"]: claim for claim in json.loads(crowdpop.render(ledger, "json"))["claims"]}
    for claim in claims.values():
        assert ("counterexample" in claim) == (claim["status"] == "refuted")
        if claim["status"] == "refuted":
            assert claims[claim["instead"]]["status"] == "proved"
    precision = claims["conclusion-2-pop"]["counterexample"]["precision"]
    assert Fraction(precision["ranked"]) < Fraction(precision["swapped"])
    assert claims["votes-never-better"]["counterexample"]["facts"][0]["holds"]
    (goal,) = claims["sandwich"]["goals"]
    arguments = {name: goal[name] for name in ("goal", "given", "rankers", "metrics")}
    assert crowdpop.prove(**arguments).reading == goal["reading"]


def test_an_irrational_counterexample_has_json():
    (claim,) = json.loads(crowdpop.render(verify(Claim("log(pop) >= log(avg)")), "json"))["claims"]
    assert claim["counterexample"]["facts"][0]["left"].startswith("log(")


def test_a_page_states_the_goal_before_the_paraphrase():
    claim = Claim("true(f) <= true(any)", says="Sorting by f is best.", quote="maximizes")
    page = crowdpop.render(examine(claim))
    parts = ["**Refuted.**", "> maximizes", "by f is at most", "not itself checked: Sorting"]
    assert sorted(parts, key=page.index) == parts


def test_the_claim_offered_instead_is_shown_with_its_own_status():
    page = crowdpop.render(examine(Claim(FALSE, instead=Claim(FALSE, says="No better."))))
    assert "refuted: No better." in page


def test_the_answer_says_only_what_the_statuses_bear_out(ledger):
    statuses = {finding.claim.id: finding.status for finding in ledger.findings}
    whole = terminal.write(Document("", answer_blocks(statuses)))
    less = terminal.write(Document("", answer_blocks(statuses | {"conclusion-1": "unknown"})))
    assert "follow the crowd" in whole
    assert "follow the crowd" not in less
    assert "music ratings" not in whole


@pytest.mark.parametrize(
    ("facts", "status"),
    [((HOLDS,), "reproduced"), ((HOLDS, FAILS), "not-reproduced"), ((), "not-reproduced")],
)
def test_a_measurement_needs_all_its_facts(facts, status):
    measurements = (Measurement("", facts, ""),)
    assert EmpiricalFinding(empirical.figure_5, (), (), (), measurements).status == status


def test_a_named_claim_is_examined_even_if_empirical():
    assert verify("swap", "figure-5", empirical=False).tally == "1 proved, 1 skipped"


def test_an_unknown_id_gets_a_suggestion(cli):
    code, _, err = cli("verify", "lemma1-true")
    assert code == 2
    assert "lemma-1-true" in err


def test_a_users_module_is_verified(cli, module, tmp_path):
    code, out, _ = cli("verify", module, "--json", "--smtlib", tmp_path / "smt")
    statuses = {claim["id"]: claim["status"] for claim in json.loads(out)["claims"]}
    proved = dict.fromkeys(["base", "likes-only", "bounds-half"], "proved")
    assert (code, statuses) == (0, proved | {"too-good": "refuted"})
    assert list((tmp_path / "smt").glob("likes-only-1-*.smt2"))
    assert verify(module, "too-good").tally == "1 refuted"


def test_an_unexpected_verdict_exits_1_with_its_counterexample(cli, module):
    module.write_text(MODULE.replace('expect="refuted", ', ""))
    code, out, _ = cli("verify", module)
    assert code == 1
    assert "Counterexample" in out
    assert "too-good is refuted, not proved" in out
    assert cli("report", "--claims", module, "--out", module.with_name("mine.md"))[0] == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "has no claims"),
        ("x = (", "SyntaxError"),
        ("from crowdpop import Claim\nx = Claim('f > 0')\nClaim('f < 0')", "line 3: this claim"),
        ("import crowdpop\nassert crowdpop.Claim('f < 0')", "has no truth value"),
        ("\nimport no_such_module", "line 2: ModuleNotFoundError"),
        ("import crowdpop\nx = crowdpop.Claim('f > 0', expect='yes')", "line 2: expect is one of"),
        ("import crowdpop\nmy_x = crowdpop.Claim('true(pop) >')", "In the claim my-x"),
    ],
)
def test_a_faulty_module_gets_a_message(cli, module, source, message):
    module.write_text(source)
    code, _, err = cli("verify", module)
    assert code == 2
    assert message in err


def test_a_users_module_gets_a_report(cli, module, tmp_path):
    assert cli("report", "--claims", module, "--out", tmp_path / "mine")[0] == 0
    front = (tmp_path / "mine/README.md").read_text("utf-8")
    assert "observed(pop) >= observed(any)" in front
    assert "Cañamares" not in front
    for target in re.findall(r"\]\(([^)]+)\)", front):
        assert (tmp_path / "mine" / target).exists()
    page = crowdpop.render(verify(module), "html")
    assert "$x_1$ *" in page
    assert "<b>" not in page


def test_a_renamed_claim_takes_its_page_along_unless_that_was_edited(module, tmp_path):
    pages = crowdpop.report(tmp_path / "mine", claims=module).out / "claims"
    shutil.copy(pages / "likes-only.md", pages / "my-copy.md")
    with (pages / "too-good.md").open("a") as page:
        page.write("My remark.")
    module.write_text(MODULE.replace("likes_only", "likes").replace("too_good", "wrong"))
    crowdpop.report(pages.parent, claims=module)
    names = {page.stem for page in pages.iterdir()}
    assert names == {"base", "bounds-half", "likes", "wrong", "my-copy", "too-good"}


def test_a_users_report_does_not_replace_the_papers(module, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "version-0.1/report", tmp_path / "reports")
    with pytest.raises(CrowdpopError, match="holds the report on the paper"):
        crowdpop.report(folder, claims=module)


def test_claims_with_equal_givens_share_a_kernel_but_keep_their_own_rankers():
    goal, given = "true(mine) >= true(any)", "rated _||_ rel | i"
    good = Claim(goal, given=given, rankers={"mine": "avg"})
    bad = Claim(goal, given=given, rankers={"mine": "pop"}, expect="refuted")
    unassumed = Claim(goal, rankers={"mine": "avg"})
    findings = [examine(claim) for claim in (good, bad, unassumed)]
    assert [finding.status for finding in findings] == ["proved", "refuted", "refuted"]
    first, second, third = (finding.outcomes[0].answer.assumption.kernel for finding in findings)
    assert first is second is not third


def test_an_id_may_be_spelt_as_pytest_names_it():
    assert verify("conclusion_2_avg").findings == verify("conclusion-2-avg").findings


def test_a_module_that_is_missing_is_said_to_be(tmp_path):
    with pytest.raises(CrowdpopError, match="There is no file"):
        verify(tmp_path / "missing.py")

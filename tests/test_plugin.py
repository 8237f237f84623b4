"""Claims under plain pytest, and the modules that `--emit-test` writes, now and in version 0.1."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from crowdpop import Claim
from crowdpop.claims.findings import examine
from crowdpop.prover.decisions import Decision
from crowdpop.prover.kernel import theorems
from crowdpop.testing.trial import faults

STORED = Path(__file__).parent / "version-0.1"
SETTINGS = """
from hypothesis import settings
settings.register_profile("few", max_examples=5)
settings.load_profile("few")
"""


def run_pytest(folder, files, *options):
    """The exit code and the output. The plugin is loaded through its entry point."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout


PROJECT = {
    "conftest.py": SETTINGS,
    "shared.py": "from crowdpop import Claim\nlemma = Claim('true(f) >= true(any)')",
    "test_a.py": """
from crowdpop import Claim
from shared import lemma
likes_only = Claim("observed(pop) >= observed(any)", given=["avg = 1"])
alias = likes_only
unfair = Claim("observed(avg) >= observed(any)", expect="refuted")
wrong = Claim("true(pop) >= true(any)", given="relevance-independent")
typo = Claim("true(popp) >= true(any)")
both = [likes_only, Claim("votes >= pop")]
""",
    "test_0.py": "from shared import lemma\nfrom test_a import unfair",
}


def test_each_claim_runs_once(tmp_path):
    code, out = run_pytest(tmp_path, PROJECT, "-n", "1")
    assert code == 1
    assert "2 failed, 4 passed" in out
    for node in ["test_0.py::lemma", "test_a.py::unfair", "test_a.py::both[1]"]:
        assert node in out
    assert "expected to be proved, but it is refuted" in out
    assert "item  p(rel|i)  p(rated|rel,i)" in out
    assert "Unknown name 'popp'" in out
    assert "Traceback" not in out


def test_a_project_without_claims_imports_nothing_heavy(tmp_path):
    test = """
import sys
def test_light(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("crowdpop")
    assert not {"numpy", "flint", "z3", "lark", "sympy", "crowdpop.claims"} & set(sys.modules)
"""
    code, out = run_pytest(tmp_path, {"test_other.py": test})
    assert code == 0, out


def test_the_attack_catches_a_false_proof(monkeypatch):
    monkeypatch.setattr(theorems, "_close", lambda questions, search: ())
    monkeypatch.setattr("crowdpop.prover.decisions.sampled", lambda *arguments: None)
    finding = examine(Claim("true(pop) >= true(any)", given="relevance-independent"))
    assert finding.status == "proved"
    headline, table = faults(finding)
    assert "was proved, yet counting breaks it" in headline
    assert "item  p(rel|i)" in table


def test_the_attack_settles_a_goal_that_the_prover_left_open(monkeypatch):
    monkeypatch.setattr("crowdpop.claims.findings.decide", Decision)
    finding = examine(Claim("true(pop) >= true(any)", expect="unknown"))
    assert not finding.is_surprise
    assert "counting breaks it" in faults(finding)[0]


def test_the_recount_catches_a_false_counterexample():
    finding = examine(Claim("true(pop) >= true(any)", expect="refuted"))
    assert faults(finding) == []
    (outcome,) = finding.outcomes
    true_goal = examine(Claim("true(f) >= true(any)")).outcomes[0].answer.goal
    answer = replace(outcome.answer, decision=replace(outcome.answer.decision, goal=true_goal))
    forged = replace(finding, outcomes=(replace(outcome, answer=answer),))
    assert "does not confirm" in faults(forged)[0]


COMMANDS = {
    "names": [
        "check",
        r"rated \perp rel | i",
        "--ranker",
        "v1.2=pop+k*avg",
        "--ranker",
        "random=1",
    ],
    "irrational": ["check", "k^2 = 2", "p(rated|rel,i) = k/2"],
    "undecided": ["check", "i -> rel -> rated", "--time-limit", "1e-9"],
    "function": ["prove", "mine(log(f)) >= mine(any)", "--metric", "mine=2*f"],
    "bound": ["prove", "true(best) <= c", "--given", "f <= 0.5", "--minimize", "c"],
}


def test_emitted_modules_pass(cli, tmp_path):
    for name, command in COMMANDS.items():
        assert cli(*command, "--emit-test", tmp_path / f"test_{name}.py")[0] == 0
    assert "'c = 1/2'" in (tmp_path / "test_bound.py").read_text(encoding="utf-8")
    code, out = run_pytest(tmp_path, {"conftest.py": SETTINGS}, "-W", "error::UserWarning")
    assert code == 0, out
    assert f"{9 + 5 + 1 + 2} passed, 5 skipped" in out


def test_modules_that_version_0_1_emitted_still_pass(tmp_path):
    modules = {}
    for path in STORED.glob("emitted_*.py.txt"):
        modules[f"test_{path.stem}"] = path.read_text(encoding="utf-8")
    code, out = run_pytest(tmp_path, modules)
    assert code == 0, out
    assert "22 passed" in out


def test_a_module_of_version_0_1_that_relied_on_an_average_names_its_one_line_upgrade(tmp_path):
    stored = (STORED / "averages.py.txt").read_text(encoding="utf-8")
    code, out = run_pytest(tmp_path, {"test_averages.py": stored})
    assert code != 0
    assert "catalogue's average" in out
    upgraded = stored.replace("STATEMENTS = [\n", "STATEMENTS = [\n    'item-independent',\n")
    code, out = run_pytest(tmp_path, {"test_averages.py": upgraded})
    assert (code, "6 passed" in out) == (0, True), out


def test_a_claim_without_a_name_fails_its_module(tmp_path):
    module = "from crowdpop import Claim\nClaim('true(pop) >= true(any)')"
    code, out = run_pytest(tmp_path, {"test_dropped.py": module})
    assert code == 2
    assert "line 2: this claim has no name" in out

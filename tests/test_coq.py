"""The Coq export. Tests that compile skip without Coq; the ledger and atlas need CROWDPOP_COQ=1."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from crowdpop import CrowdpopError, check, export_coq, prove
from crowdpop.coq.project import project_of

RI = "relevance-independent"
DEALT = "relevance is dealt at random"
ACTIVITY = ["i -> rel -> rated", "u -> active -> rated"]
TASTE = ["i -> rel", "i -> rated", "u -> active -> rel"]
AXIOMS_OF_THE_REALS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
}
WITH_ROOTS = {*AXIOMS_OF_THE_REALS, "ClassicalDedekindReals.sig_not_dec"}
# One goal for each way in which a statement or a proof is written.
KINDS = {
    "plain": ("observed(pop) >= observed(avg)", []),
    "equality": ("observed(any) = (1-rho)*k/(1-rho*k) * true(any)", ["p(rated|rel,i) = k"]),
    "chain": ("0 <= observed(random) <= true(random)", []),
    "constant": ("true(pop) >= m", ["p(rel|i) >= 2*m", "rho <= 0.5", "i -> rel -> rated"]),
    "no-constant": ("true(pop) >= (1-rho)*m + true(pop)/2", ["rho = 1"]),
    "strict": ("true(pop) > observed(pop)", []),
    "trend": ("true(pop) >= true(any)", [RI, "p(rated|i) increases with p(rel|i)"]),
    "certainty": ("true(avg) >= true(random)", ["p(rated|seen) = 1", "seen ⊥ rel | i"]),
    "average": ("true(pop) >= true(any)", ["p(rated|rel) > p(rated|~rel)", "item-independent"]),
    "quantity": ("true(1/w_i) <= true(w_i)", ["item-independent", "p(rel|i) = w_i^2"]),
    "independence": ("rated ⊥ i | rel", ["seen ⊥ i | rel", "rated ⊥ i | seen, rel"]),
    "statement": ("f increases with avg", [RI]),
    "unequal": ("p(rel|i) != 0.5", ["p(rel|i) < 0.2"]),
    "root": ("true(pop) >= true(any)", [RI, "votes = c*sqrt(p(rel|i))"]),
    "one-ranker": ("true(any) >= observed(any)", []),
    "each-deal": ("true(best) >= true(any)", [RI, DEALT]),
    "dealt-trend": ("true(w_i) >= true(random)", [RI, DEALT, "w_i increases with votes"]),
    "exchange": ("observed(avg) >= observed(random)", [RI, DEALT]),
    "bridge": ("true(pop) >= true(random)", [RI, DEALT]),
    "spaced": ("true(pop) = true(random)", [RI, DEALT, "m <= avg <= s*m", "votes is spaced by s"]),
    "groups": ("true(pop) >= true(any)", ACTIVITY),
    "strict-groups": ("true(pop) < 1", ACTIVITY),
    "pooled": ("true(avg) >= true(any)", TASTE),
    "personal": ("true(p(rel|rated,active,i)) >= true(any)", TASTE),
    "names": ("true(pop)/μ >= true(any)/μ - forall*(1)", ["i -> rel -> model -> rated"]),
}


def make(folder, *targets):
    subprocess.run(["coq_makefile", "-f", "_CoqProject", "-o", "Makefile"], cwd=folder, check=True)
    command = ["make", f"-j{os.cpu_count()}", "--keep-going", *targets]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def axioms_of(folder):
    """Compiles a project. An admitted proof would be listed as an axiom."""
    done = make(folder)
    assert done.returncode == 0, done.stderr[-3000:]
    listing = done.stdout.partition("Axioms:\n")[2]
    return set(re.findall(r"^([\w.']+)(?: :|\n +:)", listing, re.MULTILINE))


@pytest.fixture(scope="module")
def coq():
    if not all(map(shutil.which, ["coqc", "coq_makefile", "make"])):
        pytest.skip("needs Coq and make")


@pytest.fixture(scope="module")
def compiled(coq, tmp_path_factory):
    folder = tmp_path_factory.mktemp("coq")
    export_coq(prove("true(avg) >= true(any)", RI), folder)
    assert axioms_of(folder) == AXIOMS_OF_THE_REALS
    return folder


@pytest.fixture
def project(compiled, tmp_path):
    """A compiled project, whose one theorem is in theorems/about_goal.v."""
    return shutil.copytree(compiled, tmp_path / "project")


def edit(path, old, new):
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new), encoding="utf-8")


def test_every_kind_of_goal_compiles(project):
    exported = project_of({name: prove(*goal).decision for name, goal in KINDS.items()})
    assert exported.left_out == {}
    for name, source in exported.files.items():
        if not name.startswith("library/"):  # that is compiled already
            (project / name).write_text(source, encoding="utf-8")
    assert axioms_of(project) == WITH_ROOTS
    assert len(exported.theorems["plain"]) == len(exported.theorems["groups"]) == 2


@pytest.mark.skipif("CROWDPOP_COQ" not in os.environ, reason="takes minutes: set CROWDPOP_COQ=1")
@pytest.mark.parametrize("command", [["verify", "--no-empirical"], ["atlas"]], ids=" ".join)
def test_every_proved_goal_compiles(cli, tmp_path, command):
    code, _, err = cli(*command, "--coq", tmp_path)
    assert code == 0 and "not exported" not in err
    assert (tmp_path / "contents.txt").read_text(encoding="utf-8").count("  theorem ") > 40
    assert axioms_of(tmp_path) in (AXIOMS_OF_THE_REALS, WITH_ROOTS)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">= expected C p(train) f (in_order", "< expected C p(train) f (in_order"),
        ("p(train) f (", "p(train) f_hat ("),
        ("sorts C avg order_avg", "sorts C pop order_avg"),
        ("p(rated, rel) i * 1 = ", "p(rated, rel) i * 1 >= "),
    ],
    ids=["goal", "metric", "ranker", "given"],
)
def test_a_false_theorem_does_not_compile(project, old, new):
    edit(project / "theorems/about_goal.v", old, new)
    done = make(project, "theorems/about_goal.vo")
    assert done.returncode != 0 and "about_goal.v" in done.stderr
    assert "Syntax error" not in done.stderr and "not found" not in done.stderr


def test_an_admitted_lemma_is_noticed(project):
    edit(project / "theorems/about_goal.v", "coins Range. Qed.", "admit. Admitted.")
    assert axioms_of(project) - AXIOMS_OF_THE_REALS == {"about_goal.is_distribution"}


@pytest.mark.parametrize(
    ("kind", "example"),
    [
        ("certainty", "(4/5) 1 (Build_item (1/2) (1/3) (1/3) 1 1)"),
        ("personal", "(1/4) (4/5) (Build_item (1/2) (1/3) (1/5))"),
        ("average", "(4/5) (1/2) (1/3) (Build_item (1/5) (1/2) (1/3))"),
    ],
)
def test_some_item_meets_the_givens(project, kind, example):
    source = project_of({"goal": prove(*KINDS[kind]).decision}).files["theorems/about_goal.v"]
    source += f"Goal item_givens {example}. split; write_out; lra. Qed.\n"
    (project / "theorems/about_goal.v").write_text(source, encoding="utf-8")
    done = make(project, "theorems/about_goal.vo")
    assert done.returncode == 0, done.stderr


def test_the_definitions_mean_what_they_should(project):
    """Items (9/10, 1/2) and (2/5, 9/10) meet the givens, and have the precision counted by hand.

    The first is a hit with chance 9/100 and skipped with 2/5; the second with 9/125 and 18/25.
    """
    example = """
    Definition first := Build_item (9/10) (1/2) (1/2).
    Definition second := Build_item (2/5) (9/10) (9/10).
    Definition C := Build_catalogue item 2 (Nat.neq_succ_0 1) (fun x => nth x [first] second).
    Definition t := mass (model (4/5)) [train].
    Definition f_hat := conditional (model (4/5)) [rel; test] [no train].
    Ltac count := write_out; cbn; write_out; field.
    Goal item_givens (4/5) first. split; write_out; lra. Qed.
    Goal expected C t f_hat (in_order [0; 1]%nat) = 297/2500. count. Qed.
    Goal expected C t f_hat (in_order [1; 0]%nat) = 342/2500. count. Qed.
    Goal expected C t f_hat random = (297 + 342)/5000. count. Qed.
    Goal permutations (ids C) = [[0; 1]; [1; 0]]%nat. reflexivity. Qed.
    """
    edit(project / "theorems/about_goal.v", "End Setting.", f"End Setting.{example}")
    done = make(project, "theorems/about_goal.vo")
    assert done.returncode == 0, done.stderr


def test_the_theorem_reads_like_the_goal(tmp_path):
    answer = prove("true(half) >= true(any)", "rated _||_ i | rel", rankers={"half": "(pop + m)/2"})
    source = export_coq(answer, tmp_path).files["theorems/about_goal.v"]
    assert "Notation score_half := (fun i : item => (pop i + m') / 2)." in source
    assert "(* rated _||_ i | rel *)" in source
    statement = source.partition("Theorem")[2].partition("Proof.")[0]
    assert " ".join(statement.split()) == (
        "proved_goal : forall C : catalogue item, every_item C item_givens -> "
        "every_pair C pair_givens -> forall order_half, sorts C score_half order_half -> "
        "forall order_any, Permutation (ids C) order_any -> "
        "expected C p(train) f (in_order order_half) "
        ">= expected C p(train) f (in_order order_any)."
    )


def test_the_manual_shows_what_is_written(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/coq.md").read_text(encoding="utf-8")
    project = export_coq(prove("true(avg) >= true(any)", "rated _||_ rel | i"), tmp_path)
    shown = manual.partition("```coq\n")[2].partition("```")[0].splitlines()
    assert shown and set(shown) <= set(project.files["theorems/about_goal.v"].splitlines())


def test_goals_with_no_theorem_are_listed(cli, tmp_path):
    code, _, err = cli("check", RI, "--ranker", "logged=log(avg)", "--coq", tmp_path)
    contents = (tmp_path / "contents.txt").read_text(encoding="utf-8")
    assert code == 0 and "Goals with a Coq theorem: 1 of 7." in err
    assert "logged-true is proved, but not exported: it uses log" in err
    assert contents.count("not exported: it is refuted") == 5
    assert "not exported: it uses log" in contents
    assert "theorem about_goals.proved_avg_true" in contents


def test_a_sharp_constant_is_named(tmp_path):
    answer = prove("true(pop) >= c*true(best)", [RI, "m <= votes <= 1.2*m"], maximize="c")
    assert "c*true(best), with c = 5/6" in export_coq(answer, tmp_path).files["contents.txt"]


def test_an_edited_project_is_kept(tmp_path):
    result = check("item-independent")
    assert export_coq(result, tmp_path) == export_coq(result, tmp_path)
    edit(tmp_path / "library/Laws.v", "Finite probability", "My notes")
    with pytest.raises(CrowdpopError, match="was edited"):
        export_coq(result, tmp_path)
    assert "My notes" in (tmp_path / "library/Laws.v").read_text(encoding="utf-8")


def test_another_coq_project_is_refused_before_any_work(cli, tmp_path):
    (tmp_path / "_CoqProject").write_text("mine.v\n")
    code, out, err = cli("prove", "true(f) >= true(any)", "--coq", tmp_path)
    assert (code, out) == (2, "") and "was not written by crowdpop" in err


def test_only_goals_can_be_exported(tmp_path):
    with pytest.raises(CrowdpopError, match="prove, check, verify or atlas"):
        export_coq("true(f) >= true(any)", tmp_path)

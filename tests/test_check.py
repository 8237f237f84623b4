"""Verdicts, and the evidence that they carry."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

from crowdpop import CrowdpopError, check
from crowdpop.strategies import Dataset
from crowdpop.theory import assumption, search
from crowdpop.theory.conditions import Condition
from crowdpop.theory.rankers import Ranker
from crowdpop.theory.solver import OutOfTime, solve

SMOOTHED = {"smoothed": "(pop + mu*m)/(votes + mu)"}
RI = "relevance-independent"


def letters(result):
    """P or R for: pop true, pop observed, avg true, avg observed, agreement, then own rankers."""
    return "".join(verdict.status[0].upper() for verdict in result.verdicts)


@pytest.mark.parametrize(
    ("statements", "expected", "words"),
    [
        ([], "RRRRR", "Neither popularity nor the average rating is always truly optimal, and"),
        (["item-independent"], "PPPPP", "both truly optimal, and the order that wins"),
        ([RI], "RRPRR", "The average rating is truly optimal, but an offline test can prefer pop"),
        (["rated ⊥ i | rel=1"], "RRRRP", "the order that wins an offline test is truly the best"),
        (["rated ⊥ i"], "RPRPR", "yet popularity always wins an offline test"),
        (["item-independent", "p(rated|~rel) = 0"], "PPRRP", "the average rating need not be"),
        ([RI, "p(rated|i) increases with p(rel|i)"], "PPPPP", "both truly optimal"),
        ([RI, "p(rated|i) decreases with p(rel|i)"], "RRPRR", "can prefer popularity"),
        ([RI, "rel ⊥ i"], "PPPRP", "both truly optimal"),
        ([RI, "p(rated|i) = p(rel|i)^4"], "PPPPP", "both truly optimal"),
        (["rel ⊥ i", "item-independent"], "PPPPP", "leave all items identical"),
        # A trend may stay level.
        (["item-independent", "p(rated|rel,i) increases with p(rel|i)"], "PPPPP", "both truly"),
        (["rated ⊥ i | rel=1", "p(rated|rel,i) increases with p(rel|i)"], "RRRRP", "Neither"),
        (["rho = 1"], "RPRPR", "an offline test scores 0"),
        (["p(rated|seen) = 1", "seen ⊥ i | rel"], "PPPPP", "both truly optimal"),
        # q = 1 - r makes popularity r(1 - r), which rises up to exactly one half.
        ([RI, "p(rated|i) = 1 - p(rel|i)", "p(rel|i) <= 0.5"], "PRPRR", "can favour a worse"),
        ([RI, "p(rated|i) = 1 - p(rel|i)", "p(rel|i) < 0.5000001"], "RRPRR", "prefer popularity"),
        ([RI, "0.5 < p(rated|i) < 0.500001"], "RRPRR", "prefer popularity"),
        (["p(rated|rel,i)^2 + p(rated|~rel,i)^2 = 1/2"], "RRRRR", "Neither"),
        (["p(rated|seen,i) > 0.999", "p(rel|i) < 0.0001", "p(seen|i) > 0.99"], "RRRRR", "Neither"),
    ],
)
def test_verdicts_and_their_evidence(statements, expected, words):
    result = check(*statements)
    assert letters(result) == expected
    assert words in result.sentence
    for verdict in result.verdicts:
        if example := verdict.counterexample:
            dataset = Dataset.of(example.world)
            first, second = dataset.scores(verdict.ranker)
            assert first >= second
            assert example.is_tie == (first == second)
            ranked, swapped = (dataset.precision(o, verdict.target) for o in [(0, 1), (1, 0)])
            assert example.precisions == (ranked, swapped)
            assert ranked < swapped


def test_a_strict_reversal_in_small_fractions_is_preferred():
    for verdict in check().verdicts:
        assert not verdict.counterexample.is_tie
        assert all(p.denominator <= 5 for item in verdict.counterexample.world.items for p in item)


def test_a_sliver_gets_short_decimals():
    example = check(RI, "0.5 < p(rated|i) < 0.5001").verdict("pop", "true").counterexample
    assert all(p.denominator <= 10**7 for item in example.world.items for p in item)


def test_a_counterexample_that_has_to_be_irrational():
    example = check("p(rated|rel,i)^2 = 1/2").verdict("pop", "true").counterexample
    assert example.world.items[0].rated_rel == sympy.sqrt(2) / 2


def test_the_certificate_is_the_factored_difference():
    certificate = check("item-independent").verdict("pop", "true").certificate
    names = {str(symbol): symbol for symbol in certificate.target_gap.free_symbols}
    a, b, rho, r_x, r_y = (names[name] for name in ["a", "b", "rho", "r_x", "r_y"])
    t_x, t_y = (rho * (r * a + (1 - r) * b) for r in (r_x, r_y))
    by_hand = (r_x - r_y) * (1 - rho * a) * (1 - rho * b) / ((1 - t_x) * (1 - t_y))
    assert sympy.cancel(certificate.target_gap - by_hand) == 0
    signs = {signed.factor: (signed.relation, signed.reason) for signed in certificate.factors}
    assert signs.pop(r_x - r_y) == (">=", "ranker")
    assert set(signs.values()) == {(">", "ranges")}


def test_a_certificate_turns_factors_the_way_that_the_statements_do():
    statements = "rel ⊥ i", "rated ⊥ i | rel=0"
    verdict = check(*statements, rankers={"rare": "-pop"}).verdict("rare", "true")
    assert (
        str(next(s.factor for s in verdict.certificate.factors if s.reason == "ranker"))
        == "-a_x + a_y"
    )


@pytest.mark.parametrize(
    ("statements", "ranker"),
    [
        (["item-independent"], "pop"),
        (["rel ⊥ i", "rated ⊥ i | rel=0"], "-pop"),
        ([RI, "p(rated|i) = p(rel|i)^2"], "pop"),
        ([RI, "p(rel|i) = k * (1 - p(rated|i))^3"], "-votes"),
        ([RI, "p(rel|i) = (k - 1)^2 * p(rated|i)"], "votes"),
        ([RI, "p(rel|i) = (1 - k)^3 * (1/2 - p(rated|i))", "k < 1"], "-votes"),
    ],
)
def test_a_certificate_multiplies_out_and_its_signs_hold(statements, ranker):
    verdict = check(*statements, rankers={"mine": ranker}).verdict("mine", "true")
    question, certificate = verdict.question, verdict.certificate
    recipe, (ranked, target) = question.assumption.recipe, question.scores
    x, y = (target.simplified.xreplace(recipe.of_item(label)) for label in "xy")
    assert sympy.cancel(certificate.target_gap - (x - y)) == 0
    given = (*recipe.premises("xy"), question.ordered(ranked, ">="))
    for factor, power, relation, _ in certificate.factors:
        if relation == "any":
            assert power % 2 == 0
        else:
            assert solve((*given, Condition(factor, relation).negated()), 10) is None


def test_an_obligation_covers_ties():
    proved = check("item-independent").verdict("pop", "true")
    all_tie = replace(proved, question=replace(proved.question, ranker=Ranker("mine", "1")))
    assert solve(proved.obligations[0].clauses, 10) is None
    assert solve(all_tie.obligations[0].clauses, 10)


def test_a_statement_stays_needed_if_the_rest_cannot_be_decided():
    statements = ("p(rel|i) > 0.5", "item-independent")
    result = check(*statements, rankers={"mine": "-1 / (2*p(rel|i) - 1)"})
    assert result.verdict("mine", "true").needed == statements


def test_needed_statements():
    result = check("rho < 0.5", "rated ⊥ i | rel=1", "rated ⊥ i | rel=0", "m < 1", rankers=SMOOTHED)
    assert result.verdict("f_hat", "true").needed == ("rated ⊥ i | rel=1",)
    assert result.verdict("pop", "true").needed == ("rated ⊥ i | rel=1", "rated ⊥ i | rel=0")
    assert result.verdict("smoothed", "true").needed[-1] == "m < 1"


@pytest.mark.parametrize(
    ("statements", "ranker", "expected"),
    [
        (["item-independent"], SMOOTHED["smoothed"], "RR"),
        (["item-independent", "m <= 1"], SMOOTHED["smoothed"], "PP"),
        ([], "pop / (1 - rho * votes)", "RP"),
        ([], "p(rel|i) * (1 - rho * p(rated|rel,i)) / (1 - rho * votes)", "PR"),
        (["item-independent"], "p(rel|i) / (p(rel|i) - 2)", "RR"),
        (["item-independent"], "1 / (p(rel|i) - 2)^3 * -1", "PP"),
        (["item-independent", "k > 1"], "pop / (k - 1)", "PP"),
        (["item-independent", "k < 1"], "pop / (k - 1)", "RR"),
        (["item-independent", "(k - 1)^2 > 1/4"], "pop / (k - 1)", "RR"),
        (["item-independent", "(k - 1)^2 > 1/4"], "pop / (k - 1)^2", "PP"),
        (["seen ⊥ rel | i", "rated ⊥ rel | seen, i"], "p(rel|seen,i)", "PR"),
        ([RI], "p(rel|seen,i)", "RR"),
        (["item-independent"], "1", "RR"),
        (["item-independent"], "pop * (2 * p(rel|i) - 1)^0", "PP"),
        (["item-independent", "k > 1"], "pop^3 / (k - 1)^3", "PP"),
        (["item-independent", "a < b"], "(b - a) * pop", "PP"),
    ],
)
def test_a_ranker_of_ones_own(statements, ranker, expected):
    assert letters(check(*statements, rankers={"mine": ranker}))[5:] == expected


@pytest.mark.parametrize(
    ("rankers", "words"),
    [
        ({"mine": "pop / (votes - 0.5)"}, r"(?s)is 0 in World.*\n {8}\^{13}$"),
        ({"mine": "pop * (k - 1) / (k - 1)"}, "k=1"),
        ({"mine": "pop / (p(rel|i) - 0.1234567)^2"}, "rel=1234567/10000000"),
        ({"mine": "pop + p(rel)"}, "without 'i'"),
        ({"mine": "r * a"}, "one constant for all items"),
        (["pop"], "maps names to texts"),
        ({"pop": "avg"}, "is taken"),
        ({"a|b": "avg"}, "name is up to 40"),
        ({f"r{n}": "avg" for n in range(21)}, "limit is 20"),
    ],
)
def test_a_bad_ranker(rankers, words):
    with pytest.raises(CrowdpopError, match=words):
        check(rankers=rankers)


def test_formulas_are_sympy_expressions():
    result = check(RI)
    formulas = result.formulas
    assert {name: str(expr) for name, expr in formulas.items()} == {
        "f": "r",
        "f_hat": "a*r*(1 - rho)/(-a*rho + 1)",
        "pop": "a*r",
        "avg": "r",
    }
    assert formulas["pop"].diff(result.symbols["r"]) == result.symbols["a"]
    assert sympy.latex(formulas["pop"]) == "a r"


def test_out_of_time_is_unknown_and_never_proved():
    result = check(RI, time_limit=1e-9)
    assert letters(result) == "RRURR"
    assert "ran out of time on 1" in result.sentence
    assert result.verdict("avg", "true").to_dict().keys() == {"ranker", "target", "status"}


def test_nothing_is_proved_from_statements_not_shown_possible(monkeypatch):
    def never_answers(*arguments):
        raise OutOfTime

    monkeypatch.setattr(assumption, "any_point", never_answers)
    assert letters(check("p(rel|i) > 0.71", "p(rel|i) < 0.7")) == "UUUUU"


def test_a_wrong_point_from_the_solver_is_not_believed(monkeypatch):
    monkeypatch.setattr(search, "point_on_grid", lambda clauses: {})
    with pytest.raises(AssertionError, match="exact check"):
        check(RI, time_limit=7.25)


def test_a_counterexample_in_which_the_ranker_is_right_is_not_believed():
    refuted = check(RI).verdict("pop", "true")
    point = search.simple_point(refuted.question.failure(">"), 10)
    with pytest.raises(AssertionError, match="exact check"):
        replace(refuted.question, ranker=Ranker.built_in("avg"))._checked(point)


def test_a_question_that_exhausts_many_tries_does_not_crash_the_solver():
    statements = [
        "rated ⊥ i | rel",
        "p(rel|i)/p(rel|rated,i) increases with p(rel|~rated,i)*rho",
        "p(rated|i) - 3/4*p(rel,rated|i) = rho",
    ]
    command = [sys.executable, "-m", "crowdpop", "check", "--time-limit", "0.3", *statements]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_json(cli):
    code, out, _ = cli("check", RI, "--ranker", "mine = k * votes", "--json")
    verdicts = {(v["ranker"], v["target"]): v for v in json.loads(out)["verdicts"]}
    assert (code, len(verdicts)) == (0, 7)
    assert verdicts["avg", "true"]["needed"] == [RI]
    example = verdicts["pop", "observed"]["counterexample"]
    x, y = ({name: Fraction(value) for name, value in item.items()} for item in example["items"])
    assert example["rho"] == "4/5"
    assert Fraction(example["precision"]["ranked"]) < Fraction(example["precision"]["swapped"])
    assert x["rel"] * x["rated_rel"] > y["rel"] * y["rated_not_rel"]
    assert "k" in verdicts["mine", "true"]["counterexample"]["constants"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["rel ⊥"],
        ["--ranker", "pop"],
        ["--ranker", "x=pop", "--ranker", "x=avg"],
        ["--time-limit", 0],
    ],
)
def test_bad_input_exits_2_with_one_message(cli, arguments):
    code, out, err = cli("check", *arguments, "--json")
    assert (code, out) == (2, "")
    assert err.startswith("Error: ")


def test_an_emitted_test_passes_and_is_never_overwritten(cli, tmp_path):
    path = tmp_path / "test_mine.py"
    arguments = [r"rated \perp rel | i", "p(rated|i) increases with p(rel|i)", "--emit-test", path]
    assert cli("check", *arguments, "--ranker", "mine=pop + k * avg")[0] == 0
    written = path.read_text(encoding="utf-8")
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True)
    assert b"8 passed" in run.stdout
    code, _, err = cli("check", "--emit-test", path)
    assert (code, path.read_text(encoding="utf-8")) == (2, written)
    assert "exists" in err

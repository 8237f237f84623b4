"""Verdicts, and the evidence that they carry."""

import json
import re
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
import z3

from crowdpop import CrowdpopError, atlas, check, prove, render
from crowdpop.model.numbers import sign
from crowdpop.prover.decisions import Decision
from crowdpop.strategies import Dataset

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
            assert sign(first - second) == (0 if example.is_tie else 1)
            ranked, swapped = (dataset.precision(o, verdict.target) for o in [(0, 1), (1, 0)])
            assert sign(example.precisions[0] - ranked) == 0
            assert sign(example.precisions[1] - swapped) == 0
            assert sign(swapped - ranked) == 1


def test_a_strict_reversal_in_small_fractions_is_preferred():
    for verdict in check().verdicts:
        assert not verdict.counterexample.is_tie
        assert all(
            p.denominator <= 5
            for item in verdict.counterexample.world.items
            for p in item.to_dict().values()
        )


def test_a_sliver_gets_short_decimals():
    example = check(RI, "0.5 < p(rated|i) < 0.5001").verdict("pop", "true").counterexample
    assert all(
        p.denominator <= 10**7 for item in example.world.items for p in item.to_dict().values()
    )


def test_a_counterexample_that_has_to_be_irrational():
    example = check("p(rated|rel,i)^2 = 1/2").verdict("pop", "true").counterexample
    assert example.to_dict()["items"][0]["rated_rel"] == "sqrt(1/2)"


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
        ({"mine": "pop / (votes - 0.5)"}, r"(?s)is 0.* in World.*\n {8}\^{13}$"),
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
    assert letters(result) == "UUUUU"
    assert "5 of the 5 main questions could not be decided" in result.sentence
    assert result.verdict("avg", "true").to_dict().keys() == {"ranker", "target", "status"}


def test_verdicts_that_use_all_their_time_leave_some_for_the_notes(monkeypatch):
    def undecided(assumption, goal):
        while assumption.search.clock.left > 0:
            pass
        return Decision(assumption, goal)

    monkeypatch.setattr("crowdpop.prover.check.decide", undecided)
    assert check(RI, time_limit=2).assumption.search.clock.left > 0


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


@pytest.mark.parametrize(
    ("statements", "ranker", "target", "share"),
    [
        ([RI, "m <= votes <= 1.2*m"], "pop", "true", "5/6"),
        (["rho = 0.8"], "pop", "observed", "1/5"),
        ([], "pop", "observed", "1 - rho"),
        ([RI, "m <= votes <= s*m"], "pop", "true", "max(m, 1/s)"),
        ([], "pop", "true", None),
    ],
)
def test_the_share_that_a_ranker_is_sure_to_reach(statements, ranker, target, share):
    assert check(*statements).verdict(ranker, target).share == share


@pytest.mark.parametrize(
    ("statements", "ranker", "remedy"),
    [
        ([], "avg", "rated ⊥ rel | i"),
        ([], "f_hat", "rated ⊥ i | rel=1"),
        ([], "pop", "rated ⊥ i | rel"),
        (["rated ⊥ i | rel=1"], "pop", "rated ⊥ i | rel=0"),
        (["i -> rel -> seen -> rated", "i -> seen"], "pop", "rated ⊥ i | rel"),
        ([RI, "p(rated|i) = 1 - p(rel|i)"], "pop", None),  # all that would do makes items equal
    ],
)
def test_the_smallest_independence_that_would_make_a_ranker_truly_optimal(
    statements, ranker, remedy
):
    assert check(*statements).verdict(ranker, "true").remedy == remedy


def test_whether_pop_or_avg_is_never_worse():
    comparisons = check("p(rated|rel,i) = 2*p(rated|~rel,i)").to_dict()["comparisons"]
    assert [each["goal"] for each in comparisons if each["status"] == "proved"] == [
        "true(avg) >= true(pop)",
        "observed(pop) >= observed(avg)",
    ]


def test_the_closing_sentence_covers_the_users_rankers():
    sentence = check(RI, rankers={"mine": "2 * avg", "blend": "pop * avg"}).sentence
    assert "mine is optimal in true precision and not always optimal in observed" in sentence
    assert "blend is not always optimal in true or observed precision" in sentence


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ([RI, "rel ⊥ i"], "All orders tie in true precision"),
        (["rho = 1"], "All orders tie in observed precision"),
        (["rel -> rated"], "did you mean to add 'i -> rel'"),
        (["rel ⊥ i", "votes increases with p(rel|i)"], "forces any two items to be equal in votes"),
        (["avg >= pop"], "crowdpop prove 'true(avg) >= true(pop)'"),
    ],
)
def test_a_verdict_that_is_vacuous_says_so(statements, words):
    assert words in " ".join(check(*statements).notes)


def test_an_ordinary_assumption_gets_no_note():
    assert check(RI, "votes increases with p(rel|i)").notes == []


@pytest.mark.parametrize(
    ("statements", "ranker"),
    [
        ([], "p(rel|rated,~seen,i)"),
        (["avg = 1"], "p(seen|rated,~rel,i)"),
        (["rho = 1"], "p(rel|test,i)"),
    ],
)
def test_a_ranker_that_conditions_on_an_impossible_event_is_refused(statements, ranker):
    with pytest.raises(CrowdpopError, match=r"cannot occur|Add the one"):
        check(*statements, rankers={"mine": ranker})


@pytest.mark.parametrize("given", ["p(rated|rel,i)^3 + p(rated|rel,i) = 1", "votes = exp(-pop)"])
def test_irrational_counterexamples_read_as_numbers(given):
    answer = prove("true(pop) >= true(any)", given)
    for format in ("text", "md"):
        assert "≈ 0." in render(answer, format)
        assert not re.search("CRootOf|Dummy|operatorname", render(answer, format))


def test_smtlib_holds_the_kernels_unsimplified_questions(cli, tmp_path):
    assert cli("check", RI, "--smtlib", tmp_path / "out")[0] == 0
    scripts = [path.read_text(encoding="utf-8") for path in sorted((tmp_path / "out").iterdir())]
    assert "is b_y" in scripts[0]  # the search solves for b, and the kernel's question keeps it
    for script in scripts:
        solver = z3.SolverFor("QF_NRA")
        solver.from_string(script)
        assert solver.check() == z3.unsat


def test_the_atlas():
    result = atlas()
    assert len({model.check.assumption.texts for model in result.models}) == 72
    assert {v.status for m in result.models for v in m.check.verdicts} == {"proved", "refuted"}
    assert [model.names for model in result.weakest("avg", "true")] == [
        ("free", "shared", "shared"),
        ("free", "independent of relevance", "independent of relevance"),
    ]
    for strong in result.models:
        for weak in filter(strong.implies, result.models):
            for kept, had in zip(strong.check.verdicts, weak.check.verdicts, strict=True):
                assert kept.status == "proved" or had.status == "refuted"


def test_a_given_about_an_unused_constant_is_pointed_out():
    assert "'d < 0.01' has no effect" in check([RI, "d < 0.01"]).notes[0]
    assert check(RI, "d < 0.01", "votes < d").notes == []


def test_a_sum_too_long_to_walk_is_refused():
    with pytest.raises(CrowdpopError, match="over 150 operators"):
        check("relevance-independent", rankers={"long": "+".join(["f"] * 249)})


def test_the_comparison_that_always_holds_is_found_in_a_diagram():
    result = check("i -> rel -> rated", "i -> exposure -> rated")
    statuses = {decision.goal.text: decision.status for decision in result.comparisons}
    assert statuses["observed(pop) >= observed(avg)"] == "proved"


def test_the_advice_adds_i_to_every_average():
    with pytest.raises(CrowdpopError, match=r"'p\(rated\|rel,i\) > p\(rated\|~rel,i\)'"):
        check("p(rated|rel) > p(rated|not rel)")

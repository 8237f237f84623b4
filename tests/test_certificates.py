"""The search for certificates, and the derivations that pages make of them."""

import re
import subprocess
import sys
from fractions import Fraction

import pytest
import z3

from crowdpop import prove
from crowdpop.documents import terminal, tree
from crowdpop.pages.proof import proof_blocks
from crowdpop.prover.kernel.certificates import Cases, Proof
from crowdpop.prover.search import search

RI = "relevance-independent"
TREND = "p(rated|i) increases with p(rel|i)"
FLAT = [RI, "c <= votes <= s*c"]
READABLE = [
    ("p(rel|i)^2 + 1/3 > p(rel|i)", []),
    ("observed(pop) >= observed(avg)", []),
    ("true(pop) >= true(votes)", [RI]),
    ("true(pop) >= true(avg)", ["rated _||_ i | rel"]),
    ("true(pop) = true(avg)", ["i -> rel -> rated"]),
    ("true(avg) >= true(pop)", ["p(rated|rel,i) = 2*p(rated|~rel,i)"]),
    ("observed(pop) >= (1 - rho)*observed(best)", []),
    ("s*true(pop) >= true(best)", FLAT),
    ("true(pop) >= true(any)", [RI, TREND]),
    ("observed(pop) >= observed(any)", [RI, TREND]),
    ("observed(pop) >= observed(any)", ["avg increases with votes"]),
    ("observed(avg) >= observed(any)", [RI, "p(rated|i) = c*p(rel|i)^2"]),
    ("true(f_hat) <= true(any)", [RI, "pop decreases with p(rel|i)"]),
]
# Its derivation divides by a number whose sign is known only within a case.
IN_CASES = ("true(avg) >= true(any)", ["p(rated|rel,i) = votes/(votes + s)", "rated _||_ i | ~rel"])
HARDER = [
    ("true(avg) >= true(votes)", ["rated _||_ i | ~rel"]),
    ("observed(f_hat) >= 0.5*observed(any)", ["votes = c"]),
    ("true(avg*sqrt(votes)) >= true(any)", ["item-independent"]),
    ("observed(pop) >= observed(any)", [RI, "p(rated|i) = c*p(rel|i)^gamma"]),
    (
        "true(avg) >= 24/49*true(best)",
        [
            "p(rated|~rel,i) <= p(rated|rel,i) <= 2*p(rated|~rel,i)",
            "p(rated|rel,i) <= 0.05; rho = 0.8",
        ],
    ),
]


def derivations(goal, given):
    blocks = tree.shown(proof_blocks(prove(goal, given).decision.theorem))
    return [block.items for block in blocks if isinstance(block, tree.Numbered)]


def text_of(goal, given):
    blocks = proof_blocks(prove(goal, given).decision.theorem)
    return terminal.write(tree.Document("", blocks))


def value(text, names):
    """A printed formula, read as Python reads it."""
    source = re.sub(r"(?<![\w^])\d+", r"one*\g<0>", text).replace("^", "**")
    source = re.sub(r"/one\*(\d+)", r"/\1", source)
    return eval(source, dict(names))


def statement(text, names):
    """A printed chain of relations, for Z3."""
    parts = re.split(r" (=|>=|<=|>|<) ", text)
    links = []
    for left, relation, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        links.append(value(f"{left} {'==' if relation == '=' else relation} {right}", names))
    return z3.And(links)


@pytest.mark.parametrize(("goal", "given"), READABLE + HARDER)
def test_proofs_are_certified(goal, given):
    assert prove(goal, given, time_limit=300).decision.is_certified


@pytest.mark.parametrize(("goal", "given"), READABLE)
def test_each_printed_step_follows_from_the_steps_that_it_cites(goal, given):
    chances = [
        f"{stem}{item}" for stem in ("r", "a", "b", "pop", "votes") for item in ("_x", "_y", "")
    ]
    names = {name: z3.Real(name) for name in [*chances, "rho", "c", "s"]} | {"one": z3.RealVal(1)}
    ranges = [z3.And(names[name] > 0, names[name] < 1) for name in [*chances, "rho"]]
    ranges += [names["c"] > 0, names["s"] > 0]
    checked = 0
    for steps in derivations(goal, given):
        known = []  # for each step: what it says, and all that it rests on
        for step in steps:
            words = terminal.plain(step)
            formulas = [each.text for each in tree.pieces(step) if isinstance(each, tree.Math)]
            if "likewise" in words:
                formulas += [each.replace("_x", "_y") for each in formulas]
            said = [statement(formula, names) for formula in formulas] or [z3.BoolVal(False)]
            cited = re.findall(r"\d+", "".join(re.findall(r"\(by [^)]*\)", words)))
            premises = [each for number in cited for each in known[int(number) - 1]]
            known.append([*premises, z3.Or(said) if " or " in words else z3.And(said)])
            if re.search("Write|gives|Suppose|Case|puts|has a value|Since", words):
                premises, said = [*premises, said[0]], said[1:] if ", so " in words else []
            for conclusion in said:
                solver = z3.Solver()
                solver.add(*ranges, *premises, z3.Not(conclusion))
                assert solver.check() == z3.unsat, words
                checked += 1
    assert checked


def test_the_printed_gap_is_the_difference_of_the_metrics():
    last = tree.pieces(derivations("observed(pop) >= observed(avg)", [])[0][-1])
    gap = next(each.text for each in last if isinstance(each, tree.Math)).removesuffix(" >= 0")
    rho, pop_x, votes_x, pop_y, votes_y = (Fraction(n, 17) for n in (13, 5, 7, 2, 3))
    expected = (1 - rho) * (pop_x / (1 - rho * votes_x) - pop_y / (1 - rho * votes_y))
    assert value(gap, {**locals(), "one": Fraction(1)}) == expected


def test_popularity_beats_the_average_as_it_would_on_paper():
    text = text_of("observed(pop) >= observed(avg)", [])
    assert "pop_y/votes_y >= pop_x/votes_x" in text
    assert "so votes_x >= votes_y (by 2 and 3)" in text
    assert "Suppose" not in text


def test_a_solution_cites_the_case_that_lets_it_divide():
    steps = [terminal.plain(step) for step in derivations(*IN_CASES)[0]]
    solved = [number for number, step in enumerate(steps) if re.search(r"gives r_. = .*/", step)]
    assert solved
    for number in solved:
        cited = re.findall(r"\d+", steps[number].rpartition("(by")[2])
        assert any(steps[int(each) - 1].startswith("Case") for each in cited)


def test_a_long_quotient_can_break_across_lines():
    last = tree.pieces(derivations("observed(pop) >= observed(avg)", [])[0][-1])
    gap = next(each.latex for each in last if isinstance(each, tree.Math))
    assert "/" in gap and r"\frac" not in gap


def test_a_square_is_shown():
    assert ")^2" in text_of("p(rel|i)^2 + 1/3 > p(rel|i)", [])


def test_a_missing_certificate_leaves_the_verdict_and_is_owned_up_to(monkeypatch):
    monkeypatch.setattr(search, "certificate", lambda work: None)
    answer = prove("true(pop) >= true(votes)", [RI])
    assert (answer.status, answer.decision.is_certified) == ("proved", False)
    text = text_of("true(pop) >= true(votes)", [RI])
    assert "r_x*a_x >= r_y*a_y" in text
    assert "rests on Z3 alone" in text


def crash(work):
    work.live.clear()
    raise KeyError(3)


def test_a_certificate_that_does_not_check_leaves_the_verdict(monkeypatch):
    monkeypatch.setattr(search, "certificate", lambda work: Proof((), Cases(0, ())))
    answer = prove("true(pop) >= true(votes)", [RI])
    assert (answer.status, answer.decision.is_certified) == ("proved", False)


def test_a_crash_in_the_search_for_a_certificate_leaves_the_verdict(monkeypatch):
    monkeypatch.setattr(search, "certificate", crash)
    with pytest.warns(RuntimeWarning, match="search for a certificate failed"):
        answer = prove("true(pop) >= true(votes)", [RI])
    assert (answer.status, answer.decision.is_certified) == ("proved", False)


def test_a_certificate_proves_what_the_solver_cannot(monkeypatch):
    monkeypatch.setattr(search, "ask", lambda *arguments: ("unknown", None))
    assert prove("true(pop) >= true(votes)", [RI]).decision.is_certified


def test_a_proof_is_shown_without_sympy():
    script = (
        "import sys, crowdpop; from crowdpop.pages.proof import proof_blocks\n"
        "proof_blocks(crowdpop.prove('observed(pop) >= observed(avg)').decision.theorem)\n"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_second_export_removes_only_our_own_unedited_scripts(cli, tmp_path):
    assert cli("check", "item-independent", "--smtlib", tmp_path)[0] == 0
    edited, mine = tmp_path / "pop-true-1.smt2", tmp_path / "mine.smt2"
    edited.write_bytes(b"; my note\n" + edited.read_bytes())
    mine.write_text("(check-sat)")
    assert cli("prove", "pop <= votes", "--smtlib", tmp_path)[0] == 0
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {edited.name, mine.name, "goal-1.smt2"}

"""The prover against counting, on random cases, and with bugs planted in its search."""

import sys
from collections import Counter
from random import Random

import pytest

from benchmarks.soundness import Case, outcome
from crowdpop import prove
from crowdpop.prover.decisions import theorem_of
from crowdpop.prover.kernel import rules
from crowdpop.prover.prove import pose

SEEDS = range(40)
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks a process for each mutant")


def test_random_goals_agree_with_counting():
    outcomes = Counter()
    for seed in SEEDS:
        case = Case(seed)
        print(seed, case)  # shown if it fails
        outcomes[outcome(case, time_limit=0.5, examples=5)] += 1
    assert outcomes["proved"] >= 3
    assert outcomes["refuted"] >= 10


def test_a_solver_model_that_holds_a_function_is_read():
    given = ["i -> rel -> rated", "u -> active -> rated", "rho = 1", "votes = p(rated)"]
    assumption, goal = pose("true(p(active|train,i)) <= true(random)", given)
    assert theorem_of(assumption, goal) is None


def test_the_cases_expose_a_bug_in_the_kernel(monkeypatch):
    monkeypatch.setattr(rules, "_strictness_questions", lambda *arguments: [])
    strict = (case for case in map(Case, range(300)) if ") > " in case.goal)
    with pytest.raises(AssertionError, match="proved"):
        for case in strict:
            outcome(case, time_limit=0.5, examples=5)


@pytest.fixture
def mutants():
    return pytest.importorskip("benchmarks.mutants")


def test_the_mutants_goals_are_false(mutants):
    for goal, given in mutants.FALSE_GOALS:
        assert prove(goal, given).status == "refuted", goal


@needs_fork
def test_no_mutant_of_the_search_makes_a_false_proof(mutants):
    proving = [each for each in mutants.mutants() if each.module in mutants.PROVING_MODULES]
    for mutant in Random(0).sample(proving, 8):
        assert mutants.outcome(mutant, mutants.FALSE_GOALS[::2]) != "false proof", mutant


@needs_fork
def test_it_is_the_kernel_that_stops_them(mutants):
    """A search that takes the solver's "sat" for "unsat" proves anything, unless it is checked."""
    goals = mutants.FALSE_GOALS[:3]
    for mutant in mutants.mutants():
        is_that_bug = mutant.module == "search" and mutant.change.startswith("'unsat'")
        if is_that_bug and mutants.outcome(mutant, goals, is_blind=True) == "false proof":
            assert mutants.outcome(mutant, goals) == "stopped by the kernel"
            return
    pytest.fail("No mutant made a false proof, even with a blind kernel.")

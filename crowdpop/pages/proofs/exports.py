"""Proofs in forms that other tools run: SMT-LIB scripts and a pytest module."""

from collections.abc import Iterable
from pathlib import Path

from crowdpop.pages.files import write_file
from crowdpop.prover.check import Check
from crowdpop.theory.formulas import OPTIMAL
from crowdpop.theory.solver import Obligation
from crowdpop.theory.verdicts import Status

_TEST_MODULE = '''\
"""What `crowdpop check` found under an assumption, kept as tests."""

import pytest
from hypothesis import given, settings

import crowdpop
from crowdpop.strategies import Dataset, worlds

STATEMENTS = {statements}
RANKERS = {rankers}
VERDICTS = {verdicts}
# Lemma 1, then each proved verdict.
OPTIMAL = {optimal}


@pytest.fixture(scope="module")
def result():
    return crowdpop.check(*STATEMENTS, rankers=RANKERS, time_limit={time_limit!r})


@pytest.mark.parametrize(("ranker", "target", "status"), VERDICTS)
def test_verdict(result, ranker, target, status):
    assert result.verdict(ranker, target).status == status


@settings(derandomize=True, deadline=None, max_examples=30)
@given(worlds(*STATEMENTS, rankers=RANKERS))
def test_no_ranking_beats_an_optimal_ranker(world):
    dataset = Dataset.of(world)
    for ranker, target in OPTIMAL:
        assert dataset.is_optimal(world.scores(RANKERS.get(ranker, ranker)), target)
'''


def write_smtlib(folder: Path, name: str, obligations: Iterable[Obligation]) -> None:
    for number, obligation in enumerate(obligations, 1):
        write_file(folder / f"{name}-{number}.smt2", obligation.smtlib())


def pytest_module(result: Check) -> str:
    """Users' text enters only through `repr`, so it stays a string."""
    from crowdpop.toy.strategies import worlds  # Hypothesis is slow to import

    worlds(*result.assumption.texts)  # refuses statements whose property could not run
    decided = [v for v in result.verdicts if v.status != Status.UNKNOWN]
    proved = [(v.ranker, v.target) for v in decided if v.status == Status.PROVED]
    return _TEST_MODULE.format(
        statements=_listing(map(repr, result.assumption.texts)),
        rankers=_listing((f"{r.name!r}: {r.text!r}" for r in result.rankers), "{}"),
        verdicts=_listing(repr((v.ranker, v.target, v.status.value)) for v in decided),
        optimal=_listing(map(repr, [*zip(OPTIMAL.values(), OPTIMAL, strict=True), *proved])),
        time_limit=result.verdicts[0].question.time_limit,
    )


def _listing(entries: Iterable[str], brackets: str = "[]") -> str:
    lines = "".join(f"    {entry},\n" for entry in entries)
    return f"{brackets[0]}\n{lines}{brackets[1]}" if lines else brackets

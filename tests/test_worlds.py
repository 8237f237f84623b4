"""The exact check behind every counterexample admits a world only if it meets the statements."""

from dataclasses import replace

import pytest

from crowdpop.claims.notation import world
from crowdpop.theory.assumption import assume

TREND = "p(rated|rel,i) increases with p(rel|i)"
SHARED_DECISION = "p(rated|seen,rel,i) = p(rated|seen,rel)"


@pytest.mark.parametrize(
    ("statement", "items", "admitted"),
    [
        ("p(rel|i) ≤ 1/2", ["1/2 1/2 1/2", "1/3 1/2 1/2"], True),
        ("p(rel|i) ≥ 1/3", ["1/2 1/2 1/2", "1/3 1/2 1/2"], True),
        ("p(rel|i) == 1/3", ["1/2 1/2 1/2", "1/3 1/2 1/2"], False),
        ("p(rel|i) > 1/3", ["1/2 1/2 1/2", "1/3 1/2 1/2"], False),
        ("p(rel|i) < 1/2", ["0 1/2 1/2"], False),
        ("(2*p(rel|i) - 1) / (2*p(rel|i) - 1) = 1", ["1/2 1/2 1/2"], False),
        ("rated ⊥ i | rel=1", ["1/2 1/2 1/2", "1/3 1/2 1/3"], True),
        ("rated ⊥ i | rel=false", ["1/2 1/2 1/2", "1/3 1/2 1/3"], False),
        ("rated ⊥ i | rel=0", ["1/2 1/2 1/3", "1/3 1/2 1/2"], False),
        (f"p(seen|rel,i) = 0; {SHARED_DECISION}", ["1/2 0 1/2 1/2 1/2", "1/2 0 1/2 1/3 1/2"], True),
        (TREND, ["1/2 1/2 1/2", "1/3 1/2 1/2"], True),
        (TREND, ["1/2 1/3 1/2", "1/3 1/2 1/2"], False),
        (TREND, ["1/2 1/3 1/2", "1/2 1/2 1/2"], False),
    ],
)
def test_a_world_is_held_against_the_statement(statement, items, admitted):
    assert assume(statement).admits(world(*items)) == admitted


def test_a_constant_must_be_above_zero():
    worlds = [replace(world("1/2 1/2 1/2"), constants={"k": k}) for k in (0, 1)]
    assert list(map(assume("k < 2").admits, worlds)) == [False, True]


def test_symbols_that_a_point_leaves_open_get_admissible_values():
    assumption = assume("item-independent")
    assert assumption.admits(assumption.world({}, "xy"))

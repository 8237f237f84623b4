"""The strategies meet their statements and reach the hard cases, and an attack can fail."""

from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import find, given, settings

from crowdpop import CrowdpopError, prove
from crowdpop.prover.assumptions import assume
from crowdpop.prover.prove import pose
from crowdpop.strategies import Dataset, datasets, worlds
from crowdpop.toy.attack import attack, catalogues, is_confirmed
from crowdpop.toy.counting import meets

RI, DEALT = "relevance-independent", "relevance is dealt at random"


@pytest.mark.parametrize(
    "statements",
    [
        ["0.3 < votes < 0.3000001", "votes increases with p(rel|i)"],
        ["seen ⊥ i | rel", "p(rated|seen) = 1"],
        ["i -> rel -> clicked; i -> shown; rated requires clicked, shown", "p(shown|i) = e_i^2"],
        ["i -> rel -> rated; u -> active -> rated; i -> train", "f_hat != f/2"],
        [RI, DEALT, "votes is spaced by 3"],
        [RI, "votes = c*p(rel|i)^gamma"],
        ["k^2 = 2", "votes = pop*k"],
    ],
)
def test_worlds_meet_their_statements(statements):
    read, seen = assume(statements).statements, set()

    @settings(max_examples=12)
    @given(worlds(*statements))
    def count(world):
        assert all(meets(Dataset.of(world), statement) for statement in read)
        seen.add(repr(world))

    count()
    assert len(seen) > 3


@settings(max_examples=8)
@given(worlds("p(rated|rel,i)^2 + p(rated|~rel,i)^2 = 1", min_items=10, max_items=10))
def test_worlds_keep_to_fractions_where_an_equation_has_some(world):
    assert len(world.items) == 10
    assert all(type(value) is Fraction for value in world.scores("votes"))


def test_different_items_tie():
    def has_a_tie_that_matters(dataset):
        return dataset.worst("pop", "true") != dataset.expected("pop", "true")

    assert find(datasets(), has_a_tie_that_matters, settings=settings(max_examples=200))


def test_items_differ_inside_a_sliver():
    world = find(worlds("0.3 < votes < 0.3000001"), lambda w: len(set(w.scores("votes"))) > 1)
    assert all(0 < votes - Fraction(3, 10) < 1e-7 for votes in world.scores("votes"))


def test_an_attack_reaches_five_items_and_many_copies():
    assumption, goal = pose("true(pop) >= true(any)", ["votes increases with avg"])
    drawn = []

    @settings(max_examples=60)
    @given(catalogues(assumption.setting, goal))
    def keep(world):
        drawn.append(world)

    keep()
    assert any(len(set(world.scores("avg"))) == 5 for world in drawn)
    assert any(max(world.copies) >= 20 for world in drawn)


@pytest.mark.parametrize(
    ("statements", "options", "words"),
    [
        (["rel ⊥ i"], {"min_items": 4}, "min_items"),
        (["0.3 < votes < 0.5", "votes is spaced by 2"], {}, "No world of 2 to 3 items"),
    ],
)
def test_a_strategy_that_cannot_be_built_says_why(statements, options, words):
    with pytest.raises(CrowdpopError, match=words):
        worlds(*statements, **options)


def attacked(text, given=(), **options):
    assumption, goal = pose(text, given)
    return attack(assumption.setting, goal, **options)


NARROW = [RI, "1/2 <= votes <= 0.6"]
VARIANTS = [
    ("true(f) >= true(any)", "true(f) > true(any)", []),
    ("true(f) = true(2*f)", "true(pop) = true(2*pop)", []),  # only ties tell these apart
    ("true(pop) >= 5/6*true(best)", "true(pop) >= 0.95*true(best)", NARROW),
    ("true(any) >= 0.8", "true(any) >= 0.85", ["f >= 0.9", "votes <= 0.1"]),
    ("true(pop) >= true(random)", "true(pop) <= true(random)", [RI, DEALT]),
    ("votes <= 1/2", "votes < 1/2", ["p(rated|rel,i) <= 1/2", "p(rated|~rel,i) <= 1/2"]),
    ("rated ⊥ i | rel", "rated ⊥ i", ["seen ⊥ i | rel", "rated ⊥ i | seen, rel"]),
]


@pytest.mark.parametrize(("true", "false", "givens"), VARIANTS)
def test_an_attack_breaks_the_false_variant_only(true, false, givens):
    survived = attacked(true, givens, examples=10)
    assert (survived.breach, survived.counted) == (None, 10)
    # The search is random, and 100 examples miss the narrow variant about one time in ten.
    assert attacked(false, givens, examples=500).breach


def test_a_goal_that_fails_only_with_copies():
    world = attacked("true(any) < 0.85", ["p(train|i) >= 0.7"], examples=100).breach.world
    assert sum(world.copies) > 5  # five items are all in training for over 16% of the users


def test_a_goal_that_fails_only_at_a_later_cut_off():
    assert attacked("true(best) < 1", examples=20).breach is None
    assert attacked("true(best) < 1", examples=20, at_cut_offs=True).breach.discounts != (1,)


def test_a_breach_is_small_and_the_same_each_time():
    first, second = (attacked("true(pop) >= true(any)", RI).breach.world for _ in range(2))
    assert first == second
    assert first.copies == (1, 1)
    assert all(value.denominator <= 4 for value in first.scores("avg") + first.scores("votes"))


def test_a_recount_rejects_a_wrong_counterexample():
    decision = prove("true(pop) >= true(any)", RI).decision
    assert is_confirmed(decision)
    example = decision.counterexample
    alone = replace(example.world, items=example.world.items[:1], copies=())
    assert not is_confirmed(replace(decision, counterexample=replace(example, world=alone)))
    stricter = assume([RI, "votes < 0.001"])
    assert not is_confirmed(replace(decision, assumption=stricter))

"""The counting oracle, against values worked out by hand and a table written out in full."""

from fractions import Fraction
from itertools import permutations, product
from math import prod
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdpop import CrowdpopError
from crowdpop.language.statements import read_given
from crowdpop.model import numbers
from crowdpop.model.numbers import tidy
from crowdpop.model.world import vocabulary_of
from crowdpop.prover.prove import pose
from crowdpop.strategies import Dataset, Item, World, tables, worlds
from crowdpop.toy.counting import breach, meets
from crowdpop.toy.deals import deals

HALF, RHO = Fraction(1, 2), Fraction(4, 5)
TRAITS = "i -> rel; i -> rated; u -> active -> rated; active -> rel"


def item(*chances):
    return Item(*map(Fraction, chances))


def written_out(dataset, order, hit, discounts):
    """Go through every row that a user can have, with each copy in a column of its own."""
    total = 0
    for cohort in dataset.cohorts:
        for row in product(*(cohort.columns[place].shares.items() for place in order)):
            shown = [outcome for outcome, _ in row if "train" not in outcome]
            hits = sum(d for d, outcome in zip(discounts, shown, strict=False) if hit <= outcome)
            total += cohort.share * prod(share for _, share in row) * hits
    return tidy(total)


DATASETS = st.one_of(
    tables(items=3),
    worlds(TRAITS, max_items=2).map(Dataset.of),
    worlds("rel -> train", max_items=2).map(
        lambda world: Dataset.of(World(None, world.items, {}, world.network, (2, 1)))
    ),
)


@settings(max_examples=20)
@given(DATASETS, st.sampled_from([(1,), (1, 1), (3, 2, 1)]))
def test_counting_by_items_left_agrees_with_every_row(dataset, discounts):
    def with_copies(order):
        return [place for place in order for _ in range(dataset.copies[place])]

    by_order = {}
    for order in permutations(with_copies(dataset.items)):
        by_order[order] = written_out(dataset, order, {"rel", "test"}, discounts)
    counted = dataset.precision(dataset.items, "observed", discounts)
    assert counted == by_order[tuple(with_copies(dataset.items))]
    assert dataset.expected("random", "observed", discounts) == mean(by_order.values())
    assert dataset.best("observed", discounts) == max(by_order.values())
    assert dataset.worst("random", "observed", discounts) == min(by_order.values())


@pytest.mark.parametrize(
    "model",
    ["i -> train", TRAITS, "i -> rel -> clicked; i -> shown; rated requires clicked, shown"],
)
@settings(max_examples=10)
@given(data=st.data())
def test_the_formulas_agree_with_counting(model, data):
    world = data.draw(worlds(model, min_items=3))
    dataset = Dataset.of(world)
    for score in ("f", "f_hat", "pop", "avg"):
        assert dataset.scores(score) == world.scores(score)
    for target in ("true", "observed"):
        assert dataset.precision([2, 0, 1], target) == world.precision([2, 0, 1], target)


def test_one_item_by_hand():
    dataset = Dataset.of(World(RHO, (item("1/2", "1/2", "1/4"),)))
    assert dataset.scores("avg") == [Fraction(2, 3)]
    assert dataset.precision([0], "true") == HALF * (1 - HALF * RHO)
    assert dataset.precision([0], "observed") == HALF * HALF * (1 - RHO)
    assert "1/20 rated+rel+test" in repr(dataset)


@pytest.mark.parametrize(
    ("rows", "target", "words"),
    [
        ([[("rel",)], [(), ()]], "true", "one length"),
        ([[("liked",)]], "true", "some of rel"),
        ([[("rel",)]], "truth", "no value for truth"),
    ],
)
def test_a_slip_is_named(rows, target, words):
    with pytest.raises(CrowdpopError, match=words):
        Dataset.of_users(rows, RHO).best(target)


def test_copies_lower_the_share_that_popularity_reaches():
    items = item("1/2", "0.9", "0.9"), item("0.9", "0.49", "0.49")
    for copies, share in [(1, 0.887), (20, 0.556)]:
        dataset = Dataset.of(World(RHO, items, copies=(copies, copies)))
        assert round(float(dataset.worst("pop", "true") / dataset.best("true")), 3) == share


def test_activity_that_goes_with_taste_misleads_the_average():
    assumption, goal = pose("true(avg) >= true(any)", TRAITS)
    network = assumption.network
    shared = {"active": HALF, "rated_active": HALF, "rated_not_active": Fraction("0.1"), "rho": RHO}
    items = []
    for liked in [("0.8", "0.2"), ("0.3", "0.9")]:
        own = dict(zip(["rel_active", "rel_not_active"], map(Fraction, liked), strict=True))
        items.append(Item.of(network, shared | own))
    found = breach(World(RHO, tuple(items), network=network), goal)
    assert list(map(tidy, found.sides)) == [Fraction("0.40112"), Fraction("0.60736")]
    personal = pose("true(p(rel|rated,active,i)) >= true(any)", TRAITS)[1]
    assert breach(found.world, personal) is None


def test_deals_with_copies_are_weighted_by_their_ways():
    world = World(RHO, (item("0.1", "0.5", "0.5"), item("0.9", "0.2", "0.2")), copies=(2, 1))
    chances = {}
    for deal, chance in deals(world):
        (lone,) = [each for each in deal.items if each.rated_rel == Fraction("0.2")]
        chances[lone.rel] = chance
    assert chances == {Fraction("0.1"): Fraction(2, 3), Fraction("0.9"): Fraction(1, 3)}


@pytest.mark.parametrize(
    ("text", "copies", "expected"),
    [
        ("rated ⊥ rel | i", (1, 1), True),
        ("rated ⊥ i | rel", (1, 1), False),
        ("train ⊥ i, rel | rated", (1, 1), True),
        ("votes decreases with avg", (1, 1), True),
        ("votes increases with avg", (1, 1), False),
        ("rho*votes/votes increases with avg", (1, 1), True),
        ("votes is spaced by 1.9", (1, 1), True),
        ("votes is spaced by 2", (1, 1), False),
        ("votes is spaced by 1.9", (2, 1), False),
        ("p(rated) = 5/12", (2, 1), True),
        ("sqrt(votes)^2 = votes", (1, 1), True),
        ("log(votes) < votes - 1", (1, 1), True),
        ("1/(votes - 1/2) < 0", (1, 1), False),
        ("sqrt(votes - 1/2) >= 0", (1, 1), False),
    ],
)
def test_statements(text, copies, expected):
    world = World(RHO, (item("0.1", "0.5", "0.5"), item("0.9", "0.25", "0.25")), copies=copies)
    assert meets(Dataset.of(world), read_given(text, vocabulary_of(world.network))) is expected


def test_a_long_sum_of_roots_is_told_to_be_zero():
    root = numbers.power(2, Fraction(1, 2))
    assert numbers.sign(sum([root] * 3000) - 3000 * root) == 0
    assert numbers.sign(sum([root] * 3000) - 2999 * root) == 1

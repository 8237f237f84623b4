"""A shared a = p(rated|rel) alone makes observed precision a fixed multiple of true precision."""

from itertools import permutations

from hypothesis import given

from crowdpop.strategies import Dataset, worlds


def test_is_proved(status):
    assert status("agreement") == "proved"


@given(worlds("rated ⊥ i | rel=1"))
def test_for_every_ranking(world):
    dataset, rho, a = Dataset.of(world), world.rho, world.items[0].rated_rel
    for order in permutations(dataset.items):
        ratio = dataset.precision(order, "observed") / dataset.precision(order, "true")
        assert ratio == (1 - rho) * a / (1 - rho * a)

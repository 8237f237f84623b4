"""Conclusion 3a: if relevance is steeper than rating, pop and avg are optimal in both
precisions."""

from itertools import pairwise, product

from hypothesis import assume, given

from crowdpop.strategies import Dataset, datasets, worlds


def test_is_proved(status):
    assert status("conclusion-3a") == "proved"


@given(worlds("relevance-independent"))
def test_where_relevance_is_steeper(world):
    steep = sorted((r, r * q / (1 - world.rho * q)) for r, q, _ in world.items)
    assume(all(low[0] < high[0] and low[1] < high[1] for low, high in pairwise(steep)))
    dataset = Dataset.of(world)
    assert all(dataset.is_optimal(*case) for case in product(["pop", "avg"], ["true", "observed"]))


@given(datasets("relevance-independent"))
def test_the_bound_in_general(dataset):
    rated = dataset.scores("votes")
    assert dataset.worst("pop", "true") >= min(rated) / max(rated) * dataset.best("true")

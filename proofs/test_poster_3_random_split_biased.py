"""Poster: a random split is fair exactly if a = p(rated|rel,i) is shared."""

from itertools import combinations

from hypothesis import given

from crowdpop.strategies import Dataset, worlds


def test_is_proved(status):
    assert status("random-split-biased") == "proved"


@given(worlds())
def test_relevant_targets_are_judged_alike_exactly_where_a_is_alike(world):
    dataset = Dataset.of(world)
    judged = [
        dataset.share(item, lambda pair: pair.rated, lambda pair: pair.rel and not pair.train)
        for item in dataset.items
    ]
    for x, y in combinations(dataset.items, 2):
        assert (judged[x] == judged[y]) == (world.items[x].rated_rel == world.items[y].rated_rel)

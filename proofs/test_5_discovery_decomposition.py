"""§5: p(rated|i) is discovery times the decision to rate."""

from hypothesis import given

from crowdpop.strategies import Dataset, worlds


def test_is_proved(status):
    assert status("discovery-decomposition") == "proved"


@given(worlds("p(seen|i) > 0", min_items=1, max_items=1))
def test_by_counting(world):
    dataset, (item,) = Dataset.of(world), world.items
    decision = dataset.share(0, lambda pair: pair.rated, lambda pair: pair.seen)
    assert world.scores("votes") == [decision * dataset.share(0, lambda pair: pair.seen)]
    assert item.rated_rel == dataset.share(0, lambda pair: pair.rated, lambda pair: pair.rel)

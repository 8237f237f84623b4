"""§5: rating is independent of the item only if discovery and the decision both are."""

from crowdpop.strategies import Dataset, worlds


def test_is_refuted(status):
    assert status("discovery-only-if") == "refuted"


def test_hypothesis_finds_a_counterexample(smallest):
    world = smallest(
        worlds("rated ⊥ i | rel", "p(seen|i) > 0"),
        lambda world: len({item.seen_rel for item in world.items}) > 1,
    )
    dataset = Dataset.of(world)
    rated = {
        dataset.share(i, lambda pair: pair.rated, lambda pair: pair.rel) for i in dataset.items
    }
    assert len(rated) == 1

"""§5: an independence that discovery and the decision both have, rating has too."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("discovery-if") == "proved"


def rating_chances(dataset, item):
    return tuple(
        dataset.share(item, lambda pair: pair.rated, lambda pair, rel=rel: pair.rel == rel)
        for rel in (True, False)
    )


@given(datasets("seen ⊥ i | rel", "rated ⊥ i | seen, rel"))
def test_independence_of_the_item(dataset):
    assert len({rating_chances(dataset, item) for item in dataset.items}) == 1


@given(datasets("seen ⊥ rel | i", "rated ⊥ rel | seen, i"))
def test_independence_of_relevance(dataset):
    assert all(len(set(rating_chances(dataset, item))) == 1 for item in dataset.items)

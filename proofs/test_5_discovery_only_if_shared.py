"""With a shared decision, rating is independent of the item only if discovery is."""

from itertools import combinations, product

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("discovery-only-if-shared") == "proved"


@given(datasets("rated ⊥ i | seen, rel"))
def test_items_differ_in_rating_exactly_where_they_differ_in_discovery(dataset):
    for liked, (x, y) in product([True, False], combinations(dataset.items, 2)):

        def differ(event, liked=liked, pair=(x, y)):
            return len({dataset.share(item, event, lambda p: p.rel == liked) for item in pair}) > 1

        assert differ(lambda pair: pair.rated) == differ(lambda pair: pair.seen)

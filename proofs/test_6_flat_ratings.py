"""§6.2a: with flat ratings, total votes are random, and popularity ranks as the average."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("flat-ratings") == "proved"


@given(datasets("rated ⊥ i", max_items=2))
def test_by_counting(dataset):
    assert list(dataset.orders("votes")) == list(dataset.orders("random"))
    assert list(dataset.orders("pop")) == list(dataset.orders("avg"))

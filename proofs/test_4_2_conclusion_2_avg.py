"""Conclusion 2: under relevance independence the average rating is truly optimal."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("conclusion-2-avg") == "proved"


@given(datasets("relevance-independent"))
def test_no_ranking_beats_it(dataset):
    assert dataset.is_optimal("avg", "true")

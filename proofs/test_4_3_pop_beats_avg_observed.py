"""Observed precision never prefers the average rating to popularity."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("pop-beats-avg-observed") == "proved"


@given(datasets())
def test_however_ties_fall(dataset):
    best_of_avg = max(dataset.precision(order, "observed") for order in dataset.orders("avg"))
    assert dataset.worst("pop", "observed") >= best_of_avg

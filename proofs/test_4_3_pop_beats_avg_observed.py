"""Observed precision never prefers the average rating to popularity."""

from hypothesis import given

from crowdpop.strategies import datasets, probabilities


def test_is_proved(status):
    assert status("pop-beats-avg-observed") == "proved"


@given(datasets())
def test_however_ties_fall(dataset):
    best_of_avg = max(dataset.precision(order, "observed") for order in dataset.orders("avg"))
    assert dataset.worst("pop", "observed") >= best_of_avg


@given(datasets(), probabilities(), probabilities())
def test_with_the_average_smoothed(dataset, weight, prior):
    counts = zip(dataset.scores("pop"), dataset.scores("votes"), strict=True)
    smoothed = [(liked + weight * prior) / (rated + weight) for liked, rated in counts]
    best_of_avg = max(dataset.precision(order, "observed") for order in dataset.orders(smoothed))
    assert dataset.worst("pop", "observed") >= best_of_avg

"""Under relevance independence, positive votes never lose to total votes in true precision."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("pop-beats-votes") == "proved"


@given(datasets("relevance-independent"))
def test_however_ties_fall(dataset):
    best_of_votes = max(dataset.precision(order, "true") for order in dataset.orders("votes"))
    assert dataset.worst("pop", "true") >= best_of_votes

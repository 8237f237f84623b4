"""Poster: on shuffled ratings the average scores as random does, and popularity as the best."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("null-test-spares-avg") == "proved"


@given(datasets("rel ⊥ i", "relevance-independent"))
def test_on_shuffled_worlds(dataset):
    assert dataset.expected("avg", "observed") == dataset.expected("random", "observed")
    assert dataset.is_optimal("pop", "observed")

"""Poster: a popularity stratum can still reverse a comparison."""

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("strata-biased") == "proved"


def test_hypothesis_finds_a_reversal_among_equally_rated_items(smallest):
    dataset = smallest(
        datasets("rated ⊥ i", max_items=2),
        lambda dataset: dataset.expected("f_hat", "true") < dataset.expected("random", "true"),
    )
    assert len(set(dataset.scores("votes"))) == 1

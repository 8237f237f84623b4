"""Poster: equally many test ratings for each item still leave a bias."""

from dataclasses import replace

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("flat-test-biased") == "proved"


def test_hypothesis_finds_a_reversal(smallest):
    def flat(dataset):
        rated = dataset.scores("votes")
        return replace(dataset, training_shares=tuple(1 - min(rated) / 2 / q for q in rated))

    dataset = smallest(
        datasets("relevance-independent").map(flat),
        lambda dataset: dataset.expected("f_hat", "true") < dataset.expected("random", "true"),
    )
    assert len({dataset.share(i, lambda p: p.rated and not p.train) for i in dataset.items}) == 1

"""Conclusion 1: under item independence f, f̂, pop and avg all rank as p(rel|i), and are
optimal."""

import pytest
from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("conclusion-1") == "proved"


@given(datasets("item-independent"))
def test_all_four_rank_as_relevance_and_are_optimal(dataset):
    relevance = [dataset.share(item, lambda pair: pair.rel) for item in dataset.items]
    for score in ("f", "f_hat", "pop", "avg"):
        assert list(dataset.orders(score)) == list(dataset.orders(relevance))
    assert dataset.is_optimal(relevance, "true")
    assert dataset.is_optimal(relevance, "observed")


@pytest.mark.parametrize(
    ("pin", "ranker"), [("p(rated|~rel) = 0", "avg"), ("p(rated|rel) = 0", "pop")]
)
def test_each_side_condition_is_needed(smallest, pin, ranker):
    dataset = smallest(
        datasets("item-independent", pin), lambda d: not d.is_optimal(ranker, "true")
    )
    assert len(set(dataset.scores(ranker))) == 1

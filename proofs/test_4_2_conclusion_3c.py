"""Conclusion 3c: on average, pop is truly no worse than random, and avg no worse offline."""

from hypothesis import given

from crowdpop.strategies import datasets
from crowdpop.toy.datasets import average
from crowdpop.toy.strategies import deals


def test_is_proved(status):
    assert status("conclusion-3c") == "proved"


@given(deals())
def test_on_average_over_deals(deal):
    assert average(deal, "pop", "true") >= average(deal, "random", "true")
    assert average(deal, "avg", "observed") >= average(deal, "random", "observed")


def test_it_fails_in_single_worlds(smallest):
    below_random = smallest(
        datasets("relevance-independent"),
        lambda dataset: dataset.expected("pop", "true") < dataset.expected("random", "true"),
    )
    assert below_random.is_optimal("avg", "true")

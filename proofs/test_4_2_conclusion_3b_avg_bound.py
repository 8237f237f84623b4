"""With relevance dealt at random, avg is within 1 to r_max / mean r times random, offline."""

from statistics import mean

from hypothesis import given

from crowdpop.toy.datasets import average
from crowdpop.toy.strategies import deals


def test_is_proved(status):
    assert status("conclusion-3b-avg-bound") == "proved"


@given(deals())
def test_both_ends(deal):
    relevance = [deal[0].share(item, lambda pair: pair.rel) for item in deal[0].items]
    ratio = average(deal, "avg", "observed") / average(deal, "random", "observed")
    assert 1 <= ratio <= max(relevance) / mean(relevance)

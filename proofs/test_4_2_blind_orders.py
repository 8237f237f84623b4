"""With relevance dealt at random, all fixed orders have the same expected true precision."""

from itertools import permutations
from statistics import mean

from hypothesis import given

from crowdpop.toy.datasets import average
from crowdpop.toy.strategies import deals


def test_is_proved(status):
    assert status("blind-orders") == "proved"


@given(deals())
def test_for_every_order(deal):
    orders = permutations(deal[0].items)
    expected = {mean(dataset.precision(order, "true") for dataset in deal) for order in orders}
    assert expected == {average(deal, "random", "true")}

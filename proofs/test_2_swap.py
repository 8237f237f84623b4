"""Exchanging neighbours loses (Π t above)(1 - t)(1 - t')(v - v')."""

from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("swap") == "proved"


@pytest.mark.parametrize(("score", "target"), [("f", "true"), ("f_hat", "observed")])
@given(dataset=datasets(min_items=3), place=st.integers(0, 1))
def test_the_loss_is_as_stated(dataset, place, score, target):
    value = dataset.scores(score)
    skip = [dataset.share(item, lambda pair: pair.train) for item in dataset.items]
    x, y = place, place + 1
    swapped = [*range(x), y, x, *range(y + 1, 3)]
    loss = dataset.precision(range(3), target) - dataset.precision(swapped, target)
    assert loss == prod(skip[:x]) * (1 - skip[x]) * (1 - skip[y]) * (value[x] - value[y])

"""Lemma 1's orders are optimal for every P@k and DCG."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("lemma-1-at-k") == "proved"


@pytest.mark.parametrize(("score", "target"), [("f", "true"), ("f_hat", "observed")])
@given(dataset=datasets(min_items=3), discounts=st.lists(st.integers(0, 9), min_size=2, max_size=3))
def test_for_any_falling_discounts(dataset, discounts, score, target):
    discounts.sort(reverse=True)
    assert dataset.worst(score, target, discounts) == dataset.best(target, discounts)

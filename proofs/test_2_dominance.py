"""A ranking that is right wherever it differs from another scores at least as well."""

from itertools import combinations, permutations

import pytest
from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("dominance") == "proved"


@pytest.mark.parametrize(("score", "target"), [("f", "true"), ("f_hat", "observed")])
@given(dataset=datasets())
def test_on_all_pairs_of_rankings(dataset, score, target):
    value = dataset.scores(score)
    precision = {order: dataset.precision(order, target) for order in permutations(dataset.items)}
    for first, second in permutations(precision, 2):
        disputed = [(x, y) for x, y in combinations(first, 2) if second.index(x) > second.index(y)]
        if all(value[x] >= value[y] for x, y in disputed):
            assert precision[first] >= precision[second]

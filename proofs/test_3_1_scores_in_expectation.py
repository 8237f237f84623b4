"""§3.1.4: pop and avg, counted on training data, have the population's scores as expectations."""

from fractions import Fraction
from itertools import product
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdpop.strategies import Dataset, datasets, worlds


def test_is_proved(status):
    assert status("scores-in-expectation") == "proved"


@pytest.mark.parametrize("score", ["pop", "avg", "votes", "f", "f_hat"])
@given(world=worlds("p(seen|i) > 0", max_items=2))
def test_each_formula_equals_its_count(world, score):
    assert world.scores(score) == Dataset.of(world).scores(score)


@given(datasets(min_items=1, max_items=1), st.integers(1, 3))
def test_over_every_sample_of_users(dataset, users):
    counts, averages, weight_with_ratings, total = 0, 0, 0, 0
    for sample in product(dataset.outcomes, repeat=users):
        weight = prod(weight for weight, _ in sample)
        training = [pair.rel for _, (pair,) in sample if pair.train]
        total += weight
        counts += weight * sum(training)
        if training:
            weight_with_ratings += weight
            averages += weight * Fraction(sum(training), len(training))
    assert Fraction(counts, total) == users * dataset.training_shares[0] * dataset.scores("pop")[0]
    assert averages / weight_with_ratings == dataset.scores("avg")[0]

"""Poster: judging every target with the same probability is fair."""

from itertools import combinations, product

import pytest

from crowdpop.toy import judgments


def test_is_proved(status):
    assert status("randomized-fair") == "proved"


@pytest.mark.parametrize("judged", [1, 2, 3])
def test_a_uniform_sample_of_the_targets(judged):
    design = [set(sample) for sample in combinations(range(4), judged)]
    for liked, length in product(range(1, 4), repeat=2):
        assert judgments.keeps_comparisons(range(4), length, set(range(liked)), design)


def test_a_quota_for_each_user_is_not():
    design = [set(sample) for sample in product([0, 1], [2, 3, 4])]
    assert not judgments.keeps_comparisons(range(5), 2, {0, 2}, design)

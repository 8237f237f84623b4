"""Poster: if a system beats random on shuffled ratings, that experiment is unfair."""

from itertools import combinations
from statistics import mean

from hypothesis import given
from hypothesis import strategies as st

from crowdpop.strategies import datasets
from crowdpop.toy import judgments


def test_is_proved(status):
    assert status("null-test") == "proved"


@given(st.sets(st.integers(0, 3), min_size=1), st.integers(1, 3), st.integers(1, 3))
def test_over_all_shuffles_a_fair_experiment_ties_all_lists(pattern, liked, length):
    design = [{(pair + turn) % 4 for pair in pattern} for turn in range(4)]
    shuffles = list(map(set, combinations(range(4), liked)))
    estimates = {
        mean(judgments.estimated_precision(set(listed), relevant, design) for relevant in shuffles)
        for listed in combinations(range(4), length)
    }
    assert len(estimates) == 1


def test_an_unfair_one_need_not(smallest):
    shuffled = datasets("rel ⊥ i", "relevance-independent")
    dataset = smallest(shuffled, lambda d: d.best("observed") > d.expected("random", "observed"))
    assert dataset.best("true") == dataset.expected("random", "true")

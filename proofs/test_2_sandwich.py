"""If v = c·s with c_min ≤ c ≤ c_max, sorting by s reaches c_min/c_max of the optimum."""

from hypothesis import given
from hypothesis import strategies as st

from crowdpop.strategies import datasets, probabilities


def test_is_proved(status):
    assert status("sandwich") == "proved"


@given(datasets(), st.lists(probabilities(), min_size=3, max_size=3))
def test_for_any_scores(dataset, scores):
    factors = [value / score for value, score in zip(dataset.scores("f"), scores, strict=False)]
    assert dataset.worst(scores, "true") >= min(factors) / max(factors) * dataset.best("true")

"""Conclusion 3b: if rating is steeper than relevance, popularity is truly as good as random."""

from hypothesis import given
from hypothesis import strategies as st

from crowdpop.strategies import probabilities
from crowdpop.toy.datasets import average, dealt


def test_is_proved(status):
    assert status("conclusion-3b-pop") == "proved"


@given(st.lists(probabilities(), min_size=2, max_size=3), probabilities(), probabilities())
def test_where_rating_is_steeper(relevances, margin, rho):
    step = margin * min(relevances) / max(relevances)
    deal = dealt(relevances, [step ** (place + 1) for place in range(len(relevances))], rho)
    assert average(deal, "pop", "true") == average(deal, "random", "true")

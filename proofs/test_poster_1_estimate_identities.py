"""Poster: P̂ = p(J|L,R)·P, and estimated recall is p(J|L,R) / p(J|L) times recall."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from crowdpop.toy import judgments


def test_is_proved(status):
    assert status("estimate-identities") == "proved"


@given(*[st.sets(st.integers(0, 5), min_size=1)] * 3)
def test_on_any_sets(recommended, relevant, judged):
    relevant.add(min(recommended))
    judged.add(max(relevant))
    share = Fraction(len(judged & relevant & recommended), len(relevant & recommended))
    overall = Fraction(len(judged & relevant), len(relevant))
    true_precision = judgments.precision(recommended, relevant)
    true_recall = judgments.recall(recommended, relevant)
    assert judgments.estimated_precision(recommended, relevant, [judged]) == share * true_precision
    assert (
        judgments.estimated_recall(recommended, relevant, [judged]) == share / overall * true_recall
    )

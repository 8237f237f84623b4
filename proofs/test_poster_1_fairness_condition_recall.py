"""Poster: equal judged shares keep a comparison of recall."""

from fractions import Fraction
from itertools import combinations, product

from crowdpop.toy import judgments


def test_is_proved(status):
    assert status("fairness-condition-recall") == "proved"


def test_for_all_lists_and_judgments_on_four_relevant_items():
    relevant = set(range(4))
    subsets = [set(some) for size in range(1, 5) for some in combinations(relevant, size)]
    for first, second, judged in product(subsets, repeat=3):
        shares = {Fraction(len(listed & judged), len(listed)) for listed in (first, second)}
        if len(shares) == 1 and shares != {0}:
            x, y = (judgments.estimated_recall(r, relevant, [judged]) for r in (first, second))
            assert (x <= y) == (len(first) <= len(second))

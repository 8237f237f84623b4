"""Poster: comparisons survive exactly if relevant targets are judged with one positive chance."""

from itertools import combinations, product

from crowdpop.toy import judgments


def test_is_proved(status):
    assert status("fairness-condition") == "proved"


def test_for_every_design_of_two_outcomes_on_four_targets():
    subsets = [set(some) for size in range(5) for some in combinations(range(4), size)]
    for design, liked, length in product(combinations(subsets, 2), [1, 2, 3], [1, 2, 3]):
        relevant = set(range(liked))
        chances = {judgments.judged_chance(pair, design) for pair in relevant}
        is_fair = judgments.keeps_comparisons(range(4), length, relevant, design)
        assert is_fair == (len(chances) == 1 and chances != {0})

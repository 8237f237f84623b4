"""Poster: an experiment is fair exactly if its judgments are i.i.d."""

from fractions import Fraction
from math import prod
from statistics import mean

from hypothesis import strategies as st

from crowdpop.toy import judgments


def test_is_refuted(status):
    assert status("fair-iff-iid") == "refuted"


def test_hypothesis_finds_a_fair_design_with_dependent_judgments(smallest):
    def is_fair_yet_dependent(design):
        both = mean(Fraction({0, 1} <= judged) for judged in design)
        is_dependent = both != prod(judgments.judged_chance(pair, design) for pair in (0, 1))
        return is_dependent and judgments.keeps_comparisons(range(3), 1, {0, 1}, design)

    designs = st.lists(st.sets(st.integers(0, 2)), min_size=1, max_size=4)
    assert len(smallest(designs, is_fair_yet_dependent)) == 2

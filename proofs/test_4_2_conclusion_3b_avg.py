"""Conclusion 3b: if rating is steeper than relevance, avg is as good as random offline."""

from fractions import Fraction

from crowdpop.toy.datasets import average
from crowdpop.toy.strategies import deals


def test_is_refuted(status):
    assert status("conclusion-3b-avg") == "refuted"


def test_hypothesis_finds_a_counterexample(smallest):
    def beats_random(deal):
        (low, high), (rare, common) = (sorted(deal[0].scores(score)) for score in ("avg", "votes"))
        gain = average(deal, "avg", "observed") / average(deal, "random", "observed")
        return common / rare > high / low and gain > Fraction(11, 10)

    assert len(set(smallest(deals(max_items=2), beats_random)[0].scores("avg"))) == 2

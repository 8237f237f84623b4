"""Lemma 1, read literally: independence of the ratings alone is enough."""

from fractions import Fraction
from math import prod

from crowdpop.strategies import tables


def test_is_refuted(status):
    assert status("lemma-1-pairwise") == "refuted"


def test_hypothesis_finds_a_counterexample(smallest):
    def breaks_the_lemma(table):
        both = sum(users for (x, y), users in table.users.items() if x.rated and y.rated)
        are_independent = Fraction(both, table.users.total()) == prod(table.scores("votes"))
        return are_independent and table.expected("f", "true") < table.best("true")

    assert not smallest(tables(), breaks_the_lemma).is_optimal("f", "true")

"""§4.1: x / (c1 + c2·x) increases with x whenever c1 > 0."""

from hypothesis import strategies as st

from crowdpop.strategies import probabilities


def test_is_refuted(status):
    assert status("monotone-fraction") == "refuted"


def test_hypothesis_finds_a_fall_and_it_is_across_the_pole(smallest):
    def falls(case):
        x, y, c2 = case
        return x < y and 0 not in (1 + c2 * x, 1 + c2 * y) and x / (1 + c2 * x) > y / (1 + c2 * y)

    x, y, c2 = smallest(st.tuples(probabilities(), probabilities(), st.integers(-9, 9)), falls)
    assert 1 + c2 * x > 0 > 1 + c2 * y

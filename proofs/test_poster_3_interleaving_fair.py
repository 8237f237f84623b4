"""Poster: interleaving is fair when every recommended item is as likely to be judged."""

from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from crowdpop.toy import judgments


def test_is_proved(status):
    assert status("interleaving-fair") == "proved"


@given(st.lists(st.sampled_from([(), (0,), (1,), (0, 1)]), min_size=1).filter(any))
def test_for_any_habit_of_looking_at_the_two_slots(looks):
    design = [{slots[slot] for slot in look} for look in looks for slots in permutations("xy")]
    for relevant in [{"x"}, {"y"}, {"x", "y"}]:
        assert judgments.keeps_comparisons("xy", 1, relevant, design)

"""Lemma 1: sorting by f maximises expected true precision."""

from hypothesis import given

from crowdpop.strategies import Dataset, worlds


def test_is_proved(status):
    assert status("lemma-1-true") == "proved"


@given(worlds(max_items=4))
def test_no_ranking_beats_the_closed_form(world):
    assert Dataset.of(world).is_optimal(world.scores("f"), "true")

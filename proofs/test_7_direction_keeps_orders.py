"""Shared decision probabilities change neither popularity's order nor the average rating's."""

from dataclasses import replace

from hypothesis import given

from crowdpop.strategies import Dataset, probabilities, worlds


def test_is_proved(status):
    assert status("direction-keeps-orders") == "proved"


@given(worlds("rated ⊥ i | seen, rel"), probabilities(), probabilities())
def test_under_any_other_decision(world, liked, disliked):
    items = [
        item._replace(rated_seen_rel=liked, rated_seen_not_rel=disliked) for item in world.items
    ]
    before, after = Dataset.of(world), Dataset.of(replace(world, items=tuple(items)))
    for ranker in ("pop", "avg"):
        assert list(before.orders(ranker)) == list(after.orders(ranker))

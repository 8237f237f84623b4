"""§7: the direction of the rating bias does not matter."""

from dataclasses import replace

from crowdpop.strategies import Dataset, worlds


def test_is_refuted(status):
    assert status("direction-irrelevant") == "refuted"


def test_hypothesis_finds_a_world_where_it_decides_the_winner(smallest):
    def lead_of_pop(world):
        dataset = Dataset.of(world)
        return dataset.expected("pop", "true") - dataset.expected("avg", "true")

    def mirrored(world):
        items = [i._replace(rated_seen_rel=i[4], rated_seen_not_rel=i[3]) for i in world.items]
        return replace(world, items=tuple(items))

    world = smallest(
        worlds("rated ⊥ i | seen, rel", max_items=2),
        lambda world: lead_of_pop(world) * lead_of_pop(mirrored(world)) < 0,
    )
    assert world.items[0].rated_seen_rel != world.items[0].rated_seen_not_rel

"""§4.3: with no assumption, pop, avg and random can come in any order."""

from crowdpop.claims.section_4_3 import worlds_by_outcome
from crowdpop.strategies import Dataset


def test_is_refuted(status):
    assert status("any-outcome") == "refuted"


def test_exactly_the_18_orders_with_pop_above_avg_offline_occur():
    def ranked(dataset, target):
        return tuple(sorted(["pop", "avg", "random"], key=lambda r: -dataset.expected(r, target)))

    witnesses = map(Dataset.of, worlds_by_outcome().values())
    outcomes = {(ranked(dataset, "true"), ranked(dataset, "observed")) for dataset in witnesses}
    assert len(outcomes) == 18
    assert all(observed.index("pop") < observed.index("avg") for _, observed in outcomes)

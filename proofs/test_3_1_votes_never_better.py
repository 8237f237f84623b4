"""§3.1.1: total votes are never better than positive votes."""

import pytest

from crowdpop.strategies import datasets


def test_is_refuted(status):
    assert status("votes-never-better") == "refuted"


@pytest.mark.parametrize("target", ["true", "observed"])
def test_hypothesis_finds_a_counterexample(smallest, target):
    dataset = smallest(datasets(), lambda d: d.worst("votes", target) > d.expected("pop", target))
    assert not dataset.is_optimal("pop", target)

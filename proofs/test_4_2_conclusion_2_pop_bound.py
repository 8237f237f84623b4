"""Popularity reaches κ = (1 - ρ q_max) / (1 - ρ q_min) of the optimal observed precision."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("conclusion-2-pop-bound") == "proved"


@given(datasets())
def test_with_no_assumption(dataset):
    shown = [dataset.share(item, lambda pair: not pair.train) for item in dataset.items]
    assert dataset.worst("pop", "observed") >= min(shown) / max(shown) * dataset.best("observed")

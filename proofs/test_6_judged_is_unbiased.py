"""§6.2b: the judged sample estimates true precision without bias."""

from crowdpop.strategies import datasets


def test_is_refuted(status):
    assert status("judged-is-unbiased") == "refuted"


def test_hypothesis_finds_a_reversal_although_judging_is_uniform(smallest):
    def reverses(dataset):
        lead = [
            dataset.precision((0, 1), v) - dataset.precision((1, 0), v) for v in ("judged", "true")
        ]
        return lead[0] * lead[1] < 0

    dataset = smallest(datasets("seen ⊥ i, rel", max_items=2), reverses)
    assert len({dataset.share(item, lambda pair: pair.seen) for item in dataset.items}) == 1

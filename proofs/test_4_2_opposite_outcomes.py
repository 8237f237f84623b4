"""§4.2: under relevance independence, the best observed order can be the worst in truth."""

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("opposite-outcomes") == "proved"


def test_hypothesis_finds_such_a_dataset(smallest):
    def is_opposite(dataset):
        return (
            dataset.expected("f_hat", "true")
            == dataset.worst("random", "true")
            < dataset.best("true")
        )

    dataset = smallest(datasets("relevance-independent", min_items=3), is_opposite)
    assert dataset.expected("f_hat", "observed") == dataset.best("observed")

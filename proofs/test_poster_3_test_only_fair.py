"""Poster: ranking only test items is fair for that task, and the average rating is optimal
there."""

from itertools import permutations

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("test-only-fair") == "proved"


@given(datasets())
def test_no_ranking_of_the_test_items_beats_the_average(dataset):
    def hits(order):
        total = 0
        for weight, row in dataset.outcomes:
            tested = [row[item].rel for item in order if row[item].rated and not row[item].train]
            total += weight * any(tested[:1])
        return total

    assert min(map(hits, dataset.orders("avg"))) == max(map(hits, permutations(dataset.items)))

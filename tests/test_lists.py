"""The array routines, against the obvious loops."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdpop.data.simulate import simulate_crowd
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.lists import best_of_rows, first_allowed
from crowdpop.evaluation.metrics import parse_metrics
from crowdpop.evaluation.pairs import IndexedRatings, PairIndex
from crowdpop.evaluation.splits import FIVE_FOLDS
from crowdpop.evaluation.systems import Systems
from crowdpop.evaluation.targets import ItemOrder, Targets
from crowdpop.experiments.protocols import PROTOCOLS, by_split

seeds = st.integers(0, 10**6)


def padded(items, length):
    return [*items, *[-1] * length][:length]


@given(seeds, st.integers(1, 12), st.integers(1, 60), st.floats(0, 1), st.booleans())
def test_a_list_is_the_first_allowed_items(seed, length, n_items, share, rotated):
    rng = np.random.default_rng(seed)
    allowed, order = rng.random((9, n_items)) < share, rng.permutation(n_items)
    starts = rng.integers(n_items, size=9) if rotated else None
    lists = first_allowed(np.arange(9), order, lambda u, i: allowed[u, i], length, starts)
    for user in range(9):
        own_order = np.roll(order, -starts[user]) if rotated else order
        assert list(lists[user]) == padded([i for i in own_order if allowed[user, i]], length)


@given(seeds, st.integers(1, 20), st.integers(1, 700), st.integers(1, 1000))
def test_the_best_of_a_row_with_ties_and_gaps(seed, length, n_items, levels):
    rng = np.random.default_rng(seed)
    scores = rng.integers(-levels, levels, (5, n_items)).astype(np.float32)
    scores[rng.random(scores.shape) < rng.random((5, 1)) * 1.2] = -np.inf
    tiebreak = rng.permutation(n_items)
    for row, found in zip(scores, best_of_rows(scores, length, tiebreak), strict=True):
        ranked = sorted(np.flatnonzero(row > -np.inf), key=lambda i: (-row[i], tiebreak[i]))
        assert list(found) == padded(ranked, length)


@pytest.mark.parametrize(("users", "judged", "is_exact"), [(40, 0.1, True), (400, 0.002, False)])
def test_the_index_finds_every_row_and_nothing_else(users, judged, is_exact):
    ratings = simulate_crowd(users=users, items=1000, judged=judged).ratings
    index = PairIndex(ratings)
    assert index.is_exact == is_exact
    expected = np.full((ratings.n_users, ratings.n_items), -1)
    expected[ratings.user, ratings.item] = np.arange(len(ratings))
    assert (index.find(*np.indices(expected.shape, sparse=True)) == expected).all()


@pytest.mark.parametrize("protocol", ["random-split", "strata", "randomized", "test-only"])
@pytest.mark.parametrize("judged", [0.01, 0.3])
def test_lists_that_are_left_empty_had_no_hit(protocol, judged):
    data = IndexedRatings.of(simulate_crowd(users=300, items=400, judged=judged).ratings)
    systems = Systems.parse("random,pop,avg", {})
    (split,) = by_split({protocol: PROTOCOLS[protocol]}).values()
    experiment = Experiment(data, split, systems, parse_metrics("P@2,nDCG@10"))
    pruned, whole = experiment.repeat((0,)), replace(experiment, keep_lists=True).repeat((0,))
    assert any(sums.amount.any() for sums in whole.sums.values())
    for cell, sums in whole.sums.items():
        assert all(map(np.array_equal, sums, pruned.sums[cell]))


@pytest.mark.parametrize("restriction", ["none", "items", "rows"])
def test_an_order_and_its_scores_give_the_same_lists(restriction):
    rng = np.random.default_rng(0)
    ratings = simulate_crowd(users=50, items=40, judged=0.5).ratings
    split = next(FIVE_FOLDS.draw(IndexedRatings.of(ratings), rng))
    limits = {"none": {}, "items": {"items": rng.random(40) < 0.3}, "rows": {"rows": split.test}}
    targets = Targets(split.training, **limits[restriction])
    scores = rng.random(40)
    block = targets.among(np.tile(scores, (30, 1)), slice(20, 50))
    followed = targets.follow(ItemOrder(np.argsort(-scores), 40), 10).lists
    assert (best_of_rows(block, 10, np.arange(40)) == followed[20:]).all()
    user, slot = np.nonzero(followed >= 0)
    assert len(user) > 100
    assert not split.training.contains(user, followed[user, slot]).any()

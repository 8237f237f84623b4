"""Metrics against cases worked by hand, and against ranx."""

from math import log2

import numpy as np
import pytest

from crowdpop.data.ratings import Ratings
from crowdpop.data.simulate import simulate_crowd
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.inference import Mean
from crowdpop.evaluation.lists import UserLists
from crowdpop.evaluation.matching import Slots, TopK
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments
from crowdpop.evaluation.targets import Targets
from crowdpop.evaluation.training import Training
from crowdpop.evaluation.views import View


def ratings_of(test, threshold=4):
    """`test` has a dict of item -> rating for each user."""
    rows = [(u, i, r) for u, rated in enumerate(test) for i, r in sorted(rated.items())]
    user, item, rating = map(np.array, zip(*rows, strict=True))
    ids = np.arange(len(test)), np.arange(10)
    return Ratings(user.astype("i4"), item.astype("i4"), rating.astype("f4"), *ids, threshold, "t")


def sums(name, ratings, lists, weights=None):
    data, lists, metric = IndexedRatings.of(ratings), np.array(lists), Metric.parse(name)
    everything, users = np.ones(len(ratings), bool), np.arange(ratings.n_users)
    targets = Targets(Training.of(data, ~everything))
    view = View(Judgments(data, everything, weights), targets, users >= 0, "all")
    listed = [UserLists(users, lists)]
    top = TopK.of(view, listed, Slots.find(listed, data.index)).cut(metric.k)
    return metric.kind.score(top) if weights is None else metric.kind.true(top)


def value(name, test, lists, threshold=4):
    return Mean.of(sums(name, ratings_of(test, threshold), lists)).value


def test_one_list_by_hand():
    test, lists = [{0: 5, 1: 4, 2: 3, 7: 5}], [[1, 2, 0]]
    assert value("P@1", test, lists) == value("Precision@1", test, lists) == 1
    assert value("P@3", test, lists) == pytest.approx(2 / 3)
    assert value("Recall@2", test, lists) == pytest.approx(1 / 3)
    assert value("nDCG@3", test, lists) == pytest.approx((1 + 3 / 2) / (3 + 3 / log2(3) + 1 / 2))


def test_ranks_and_dislikes_by_hand():
    test, lists = [{0: 5, 1: 2, 2: 4, 7: 5}, {3: 4}], [[1, 2, 5, 0], [3, 0, 1, 2]]
    assert value("HR@1", test, lists) == 1 / 2
    assert value("MRR@4", test, lists) == (1 / 2 + 1) / 2
    assert value("MAP@4", test, lists) == pytest.approx(((1 / 2 + 2 / 4) / 3 + 1) / 2)
    assert value("anti-precision@4", test, lists) == 1 / 8


def test_the_ideal_list_is_cut_at_k_so_a_perfect_list_scores_one():
    assert value("nDCG@2", [{0: 4, 1: 5, 2: 4.5, 3: 4}], [[1, 2]]) == pytest.approx(1)


def test_a_short_list_is_still_divided_by_k():
    assert value("P@4", [{0: 5}], [[0, -1, -1, -1]]) == 1 / 4


def test_padding_is_no_hit_even_where_it_would_index_a_relevant_rating():
    assert value("P@2", [{9: 5}, {9: 5}], [[-1, -1], [-1, -1]]) == 0


@pytest.mark.parametrize("name", ["P@1", "Recall@1", "nDCG@1", "HR@1", "MRR@1", "MAP@1"])
def test_users_with_no_list_or_nothing_relevant_stay_in_the_mean(name):
    assert value(name, [{0: 5}, {0: 5}, {0: 1}, {}], [[0], [-1], [0], [0]]) == pytest.approx(1 / 4)


def test_play_counts_do_not_overflow_the_gain():
    found = value("nDCG@2", [{0: 5000, 1: 4999}], [[1, 0]], threshold=1)
    assert found == pytest.approx((1 + 2 / log2(3)) / (2 + 1 / log2(3)))


def test_ratings_may_be_negative():
    found = value("nDCG@2", [{0: -2, 1: 0, 2: -1, 3: -5}, {0: -1}], [[0, 2], [1, 2]], threshold=-2)
    assert found == pytest.approx((1 + 3 / log2(3)) / (7 + 3 / log2(3)) / 2)


def test_the_weighted_estimate_by_hand():
    ratings = ratings_of([{0: 5, 1: 1}, {2: 5, 3: 5}])
    found = sums("P@3", ratings, [[0, 1, 5], [2, -1, -1]], weights=np.array([2.0, 5, 3, 100]))
    assert Mean.of(found).value == pytest.approx((2 + 3) / (2 + 5 + 3) * 4 / 6)


@pytest.mark.parametrize("name", ["P", "P@0", "F1@10", "P@1e3", "P@99999"])
def test_unknown_metrics_are_refused(name):
    with pytest.raises(CrowdpopError, match="Unknown metric"):
        Metric.parse(name)


def test_against_ranx(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling would take a minute
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))  # its import makes folders there
    ranx = pytest.importorskip("ranx")
    ratings = simulate_crowd(users=60, items=40, judged=0.5).ratings
    rng = np.random.default_rng(0)
    lists = [rng.permutation(ratings.n_items)[:10] for _ in range(ratings.n_users)]
    grades = {}  # ranx leaves out users with nothing relevant
    for row in np.flatnonzero(ratings.relevant):
        grade = int(ratings.rating[row] - ratings.threshold + 1)
        grades.setdefault(str(ratings.user[row]), {})[str(ratings.item[row])] = grade
    run = {u: {str(i): 10.0 - k for k, i in enumerate(lists[int(u)])} for u in grades}
    names = {"P@1": "precision@1", "P@10": "precision@10", "Recall@5": "recall@5"}
    names |= {"nDCG@10": "ndcg_burges@10", "nDCG@3": "ndcg_burges@3", "HR@3": "hit_rate@3"}
    names |= {"MRR@5": "mrr@5", "MAP@3": "map@3", "MAP@10": "map@10"}
    for ours, theirs in names.items():
        total = ranx.evaluate(ranx.Qrels(grades), ranx.Run(run), theirs) * len(grades)
        assert sums(ours, ratings, lists).amount.sum() == pytest.approx(total)
    dislikes = {}
    for row in np.flatnonzero(~ratings.relevant):
        dislikes.setdefault(str(ratings.user[row]), {})[str(ratings.item[row])] = 1
    run = {u: {str(i): 10.0 - k for k, i in enumerate(lists[int(u)])} for u in dislikes}
    total = ranx.evaluate(ranx.Qrels(dislikes), ranx.Run(run), "precision@5") * len(dislikes)
    assert sums("anti-precision@5", ratings, lists).amount.sum() == pytest.approx(total)

"""Each built-in system against its definition, written out with dense matrices and loops."""

from dataclasses import replace

import numpy as np
import pytest

from crowdpop.data.simulate import simulate_crowd, simulate_log
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation import knn, similarity
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.knn import MEAN_STEPS, knn_scores
from crowdpop.evaluation.metrics import parse_metrics
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.splits import FIVE_FOLDS
from crowdpop.evaluation.systems import ALL_NEIGHBOURS, BUILT_IN_SYSTEMS, ITEM_SCORES, Systems
from crowdpop.experiments.discovery import SCENARIOS
from crowdpop.experiments.evaluate import evaluate

CROWD = simulate_crowd(users=70, items=45, judged=0.7).ratings


def first_split(scenario="b", ratings=CROWD):
    return next(SCENARIOS[scenario].draw(IndexedRatings.of(ratings), np.random.default_rng(1)))


def recommend(systems, part, length, seed=0):
    experiment = Experiment(
        part.training.data, FIVE_FOLDS, systems, parse_metrics(f"P@{length}"), keep_lists=True
    )
    return experiment.measure(part, (seed,), 0).lists[0].lists


def matrix(user, item, rating):
    dense = np.full((CROWD.n_users, CROWD.n_items), np.nan)
    dense[user, item] = rating
    return dense


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_item_scores_follow_their_formulas(scenario):
    split = first_split(scenario)
    train = matrix(*split.training.entries())
    test = matrix(CROWD.user[split.test], CROWD.item[split.test], CROWD.rating[split.test])
    everything = matrix(CROWD.user, CROWD.item, CROWD.rating)
    n, liked, m = (~np.isnan(train)).sum(0), (train >= 3).sum(0), CROWD.n_users
    mu, p = n.mean(), liked.sum() / n.sum()
    expected = {
        "pop": liked,
        "votes": n,
        "avg": (liked + mu * p) / (n + mu),
        "f_hat": (test >= 3).sum(0) / (m - n),
        "f": ((everything >= 3).sum(0) - liked) / (m - n),
    }
    for name, score in ITEM_SCORES.items():
        assert score(split) == pytest.approx(expected[name]), name
    assert not (~np.isnan(train) & ~np.isnan(test)).any()
    assert (split.training.users() == (~np.isnan(train)).any(1)).all()


def knn_by_definition(train, k, normalized):
    rated, liking = ~np.isnan(train), np.maximum(np.nan_to_num(train) - 2, 0)
    norm = np.linalg.norm(liking, axis=1)
    scores = np.full(train.shape, -np.inf)
    for u in np.flatnonzero(norm):
        cosine = {v: liking[u] @ liking[v] / norm[u] / norm[v] for v in np.flatnonzero(norm)}
        others = [v for v in sorted(cosine, key=cosine.get, reverse=True) if v != u and cosine[v]]
        for i in range(train.shape[1]):
            raters = [v for v in others[:k] if rated[v, i]]
            if len(raters) >= (3 if normalized else 1):
                total = sum(cosine[v] * liking[v, i] for v in raters)
                scores[u, i] = total / sum(cosine[v] for v in raters) if normalized else total
    return scores


@pytest.mark.parametrize("neighbours", [ALL_NEIGHBOURS, {"knn": 5, "knn-normalized": 12}])
def test_knn_follows_its_definition_in_blocks(neighbours, monkeypatch):
    monkeypatch.setattr(knn, "SCORED_CELLS", 1)
    # Uneven ratings leave no ties among the neighbours.
    jitter = np.random.default_rng(0).random(len(CROWD), np.float32) * CROWD.relevant
    training = first_split("a", replace(CROWD, rating=CROWD.rating + jitter)).training
    by_block = knn_scores(training, neighbours, np.random.default_rng(0), lambda done: None)
    blocks = [scores for _, scores in by_block]
    assert len(blocks) > 1
    train = matrix(*training.entries())
    clear = (train >= 3).sum(1) != 1  # with one liked item, neighbours can tie after all
    twice = (train[~clear] >= 3).sum(0) > 1  # so can two neighbours who like only the same item
    clear &= ~(train[:, twice] >= 3).any(1)
    assert clear.sum() > len(train) / 3
    for name, k in neighbours.items():
        found = np.vstack([scores[name] for scores in blocks])
        expected = knn_by_definition(train, k, name == "knn-normalized")
        if name == "knn":  # times the user's own norm
            norm = np.linalg.norm(np.maximum(np.nan_to_num(train) - 2, 0), axis=1, keepdims=True)
            score = found / np.maximum(norm, 1)
        else:
            score = (found - 1) / MEAN_STEPS
        score[found == 0] = -np.inf
        np.testing.assert_allclose(score[clear], expected[clear], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_system_recommends_a_training_item_or_an_item_twice(scenario):
    split = first_split(scenario)
    in_training = ~np.isnan(matrix(*split.training.entries()))
    systems = Systems.parse([name for name in BUILT_IN_SYSTEMS if name != "ials"], ALL_NEIGHBOURS)
    for name, lists in recommend(systems, split, 10).items():
        assert (lists >= 0).any(), name
        for user, row in enumerate(lists):
            items = row[row >= 0]
            assert len(set(items)) == len(items) and not in_training[user, items].any(), name


@pytest.mark.parametrize("k", [1, 7, 100])
def test_neighbours_are_the_same_in_any_panels(k, monkeypatch):
    liking = first_split("b").training.liking()
    liking.eliminate_zeros()
    tiebreak, dense = np.random.default_rng(0).permutation(CROWD.n_users), liking.toarray()
    norm = np.sqrt(np.square(dense).sum(axis=1))
    cosines = dense @ dense.T * (1 / np.where(norm, norm, 1))
    np.fill_diagonal(cosines, 0)
    monkeypatch.setattr(similarity, "STRIP_USERS", 4)
    monkeypatch.setattr(similarity, "PANEL_USERS", 12)
    monkeypatch.setattr(similarity, "CACHED_TERMS", 5)
    monkeypatch.setattr(similarity, "DENSE_FROM", 0.1)
    found = similarity.Cosines(liking).nearest(k, tiebreak, lambda done: None)
    for user, row in enumerate(cosines):
        expected = sorted(np.flatnonzero(row), key=lambda other: (-row[other], tiebreak[other]))
        assert list(found.column[found.row == user]) == expected[:k]


def test_results_do_not_depend_on_the_block_size(monkeypatch):
    run = lambda: evaluate(CROWD, systems="pop,knn,knn-normalized").to_dict()  # noqa: E731
    whole = run()
    monkeypatch.setattr(knn, "SCORED_CELLS", 1)
    assert run() == whole


@pytest.mark.parametrize("name", ["pop", "random"])
def test_ties_favour_no_item(name):
    table = IndexedRatings.of(
        simulate_log([0] * 4, 0.02, 0.02, users=500).ratings
    )  # nobody likes any
    split = next(FIVE_FOLDS.draw(table, np.random.default_rng(0)))
    user = np.flatnonzero(split.training.activity == 0)[0]
    systems = Systems.parse(name, {})
    firsts = [recommend(systems, split, 1, s)[name][user, 0] for s in range(400)]
    assert np.bincount(firsts) == pytest.approx([100] * 4, abs=30)


def test_random_differs_between_users():
    lists = recommend(Systems.parse("random", {}), first_split(), 1)
    assert len(np.unique(lists["random"])) > 25


def test_a_system_is_unaffected_by_which_others_run():
    alone = evaluate(CROWD, systems="knn").estimates
    assert set(alone) < set(evaluate(CROWD, systems="random,knn-normalized,knn").estimates)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_ials_learns_tastes_that_popularity_cannot():
    pytest.importorskip("implicit")
    import pandas as pd

    rng = np.random.default_rng(0)
    camps = np.arange(400)[:, None] % 20 == np.arange(200) % 20
    user, item = np.nonzero(camps & (rng.random(camps.shape) < 0.7))
    frame = pd.DataFrame({"user": user, "item": item})
    result = evaluate(frame, systems="pop,ials")
    assert result.comparison("ials", "pop", "P@1", "observed").low > 0.15
    assert result.to_dict() == evaluate(frame, systems="pop,ials", jobs=1).to_dict()


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ("popp", "Did you mean pop"),
        ("", "at least one"),
        (["pop", {"a": 1}.pop], "is taken"),
        ({"f": len}, "is taken"),
    ],
)
def test_bad_systems_are_refused(systems, message):
    with pytest.raises(CrowdpopError, match=message):
        Systems.parse(systems, {})

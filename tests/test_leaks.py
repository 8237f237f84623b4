"""Systems that have seen the test are refused, and honest ones that look like them are not."""

import numpy as np
import pandas as pd
import pytest

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.evaluate import evaluate
from crowdpop.pages.display import render

USERS, ITEMS = 400, 150
RNG = np.random.default_rng(0)
PROFILES, FEATURES = RNG.normal(size=(USERS, 3)), RNG.normal(size=(ITEMS, 3))
TASTE = PROFILES @ FEATURES.T
LIKES = TASTE + RNG.normal(size=TASTE.shape) > 1
USER, ITEM = np.nonzero(RNG.random(TASTE.shape) < np.where(LIKES, 0.3, 0.05))
LOG = pd.DataFrame({"user": USER, "item": ITEM, "rating": 1 + 4 * LIKES[USER, ITEM]})


def matrix(ratings):
    cells = np.zeros(TASTE.shape)
    cells[ratings.user.astype(int), ratings.item.astype(int)] = ratings.rating >= 4
    return cells


def svd(ratings, noise=0, factors=30):
    left, values, right = np.linalg.svd(matrix(ratings), full_matrices=False)
    scores = left[:, :factors] * values[:factors] @ right[:factors]
    return pd.DataFrame(scores + noise * RNG.random(scores.shape))


def saved(ratings, leave_out, factors=30):
    scores = svd(ratings, factors=factors).to_numpy(copy=True)
    scores[leave_out.user, leave_out.item] = -np.inf
    best = np.argsort(-scores)[:, :10]
    return pd.DataFrame({"user": np.repeat(range(USERS), 10), "item": best.ravel()})


def fitted_once():
    kept = {}
    return lambda train: kept.setdefault("scores", svd(train))


LEAKY = {
    "fitted on everything": lambda train: svd(LOG),
    "and different in each call": lambda train: svd(LOG, noise=0.05),
    "fitted in the first call only": fitted_once(),
    "saved lists": lambda train: saved(LOG, LOG),
    "saved from the likes": lambda train: saved(LOG, LOG[LOG.rating >= 4]),
    "counts of everything": lambda train: LOG.groupby("item").size(),
    "means of everything": lambda train: LOG.groupby("item").rating.mean(),
}
HONEST = {
    "fitted on training": svd,
    "random": lambda train: pd.DataFrame(RNG.random(TASTE.shape)),
    "content of the training items": lambda t: pd.DataFrame(matrix(t) @ FEATURES @ FEATURES.T),
    "stated profiles": lambda train: pd.DataFrame(TASTE),
    "the worst for each": lambda train: pd.DataFrame(-TASTE),
    "segments": lambda train: pd.DataFrame(np.sign(PROFILES) @ FEATURES.T),
    "an editorial list": lambda train: list(range(20)),
    "joined with other columns": lambda t: svd(t[["user", "item"]].astype(int).merge(LOG)),
    "counts of training": lambda train: train.groupby("item").size(),
}


@pytest.mark.parametrize("system", LEAKY.values(), ids=LEAKY)
def test_a_callable_that_has_seen_the_test_is_refused(system):
    with pytest.raises(CrowdpopError, match="ignores its training data"):
        evaluate(LOG, systems={"mine": system})


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_callable_is_ranked(name):
    for seed in range(3):
        result = evaluate(LOG, systems={"mine": HONEST[name]}, seed=seed)
        rests_on_outside_knowledge = name in ("stated profiles", "segments")
        assert bool(result.doubted) == rests_on_outside_knowledge


def test_two_camps_with_a_column_named_as_in_movielens():
    rows = [(u, 12 * (u % 2) + j) for u in range(40) for j in range(12) if (u // 2 + j) % 6]
    camps = [(u, 12 * (u % 2) + j, 1.0) for u in range(40) for j in range(12)]
    systems = {}
    for column in ("user", "userId"):
        lists = pd.DataFrame(camps, columns=[column, "item", "score"])
        systems[column] = lambda train, lists=lists: lists
    result = evaluate(pd.DataFrame(rows, columns=["user", "item"]), systems=systems, metrics="P@1")
    assert result.estimates[0].value == result.estimates[1].value > 0.4


@pytest.mark.parametrize("stars", [5, None])
def test_any_order_is_honest_where_the_items_hardly_differ(stars):
    """Every item has two ratings, so every order follows the counts of all the ratings."""
    log = pd.DataFrame({"user": np.arange(600) % 47, "item": np.arange(600) // 2})
    if stars:
        log["rating"] = stars
    assert evaluate(log, systems={"editors": lambda train: range(300)}).estimates


def test_runs_that_were_trained_on_the_test():
    test = LOG.sample(frac=0.2, random_state=0)
    train = LOG.drop(test.index)
    with pytest.raises(CrowdpopError, match="evidently trained on the test"):
        evaluate(train, test=test, runs={"mine": saved(LOG, LOG)})
    runs = {"honest": saved(train, train), "leaky": saved(LOG, train)}
    result = evaluate(train, test=test, runs=runs)
    assert result.doubted == ["leaky"]


@pytest.mark.parametrize("seed", range(3))
def test_a_run_with_a_small_leak_never_wins_without_the_condition(seed):
    test = LOG.sample(frac=0.2, random_state=seed)
    train = LOG.drop(test.index)
    runs = {"honest": saved(train, train, factors=8), "leaky": saved(LOG, train, factors=8)}
    result = evaluate(train, test=test, runs=runs, metrics="P@10")
    assert result.estimate("leaky", "P@10", "observed").value < 0.15
    assert result.doubted == ["leaky"]
    assert ", if leaky did not see the test" in render(result, "text")


def test_a_model_that_was_trained_beforehand_on_the_training_file_is_ranked():
    """Tastes have so many sides here that even an honest list serves its user best."""
    rng = np.random.default_rng(0)
    likes = rng.normal(size=(USERS, 8)) @ rng.normal(size=(8, ITEMS)) > 2
    user, item = np.nonzero(likes & (rng.random(likes.shape) < 0.7))
    log = pd.DataFrame({"user": user, "item": item, "rating": 5})
    test = log.sample(frac=0.2, random_state=0)
    train = log.drop(test.index)
    honest, leaky = svd(train, factors=9), svd(log, factors=9)
    assert evaluate(train, test=test, systems={"mine": lambda _: honest}, threshold=4).estimates
    with pytest.raises(CrowdpopError, match="ignores its training data"):
        evaluate(train, test=test, systems={"mine": lambda _: leaky}, threshold=4)

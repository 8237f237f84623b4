"""A split by time with saved lists, and the mistakes that are made in saving and naming them."""

import numpy as np
import pandas as pd
import pytest

from crowdpop import CrowdpopError, audit, evaluate, render

USERS, ITEMS = 400, 300


def drifting_log():
    """Each user rates 40 items, and the last 10 follow a taste that has moved on."""
    rng = np.random.default_rng(0)
    features, taste = rng.normal(size=(ITEMS, 8)), rng.normal(size=(USERS, 8))
    later = 0.7 * taste + 0.7 * rng.normal(size=taste.shape)
    first = np.argsort(-taste @ features.T - 2 * rng.gumbel(size=(USERS, ITEMS)))[:, :30]
    appeal = later @ features.T + 2 * rng.gumbel(size=(USERS, ITEMS))
    np.put_along_axis(appeal, first, -np.inf, axis=1)
    items = np.hstack([first, np.argsort(-appeal)[:, :10]])
    user, time = np.divmod(np.arange(items.size), 40)
    return pd.DataFrame({"user": user, "item": items.ravel(), "timestamp": 10**9 + time})


LOG = drifting_log()
TRAIN, TEST = LOG[LOG.timestamp < 10**9 + 30], LOG[LOG.timestamp >= 10**9 + 30]


def lists(fitted_on, factors=12):
    cells = np.zeros((USERS, ITEMS))
    cells[fitted_on.user, fitted_on.item] = 1
    left, values, right = np.linalg.svd(cells, full_matrices=False)
    scores = left[:, :factors] * values[:factors] @ right[:factors]
    scores[TRAIN.user, TRAIN.item] = -np.inf
    best = np.argsort(-scores)[:, :10]
    return pd.DataFrame({"user": np.repeat(range(USERS), 10), "item": best.ravel()})


HONEST, LEAKY = lists(TRAIN), lists(LOG)


def precision(run, train=TRAIN, test=TEST):
    result = evaluate(train, test=test, runs={"mine": run}, metrics="P@10")
    return result.estimate("mine", "P@10", "observed").value


@pytest.mark.parametrize(
    ("required", "gate", "words"),
    [
        ("leaky > pop", "unproven", "since leaky may have seen the test"),
        ("honest > leaky", "unproven", "since leaky may have seen the test"),
        ("honest > pop", "met", "Met, if honest did not see the test"),
    ],
)
def test_a_run_that_was_fitted_on_later_ratings_decides_no_gate(required, gate, words):
    runs = {"honest": HONEST, "leaky": LEAKY}
    result = audit(TRAIN, test=TEST, runs=runs, require=f"{required} on observed P@10")
    assert result.doubted == ["leaky"]
    assert result.gate == result.to_dict()["requirements"][0]["outcome"] == gate
    assert words in render(result, "text")


@pytest.mark.parametrize("factors", [3, 9, 40])
def test_honest_runs_are_not_doubted(factors):
    assert not evaluate(TRAIN, test=TEST, runs={"mine": lists(TRAIN, factors)}).doubted


@pytest.mark.parametrize("side", ["user", "item"])
@pytest.mark.parametrize("step", [1, 3])
def test_matrix_indices_are_refused(side, step):
    def with_ids(frame):
        return frame.assign(**{side: 1 + step * frame[side]})

    train, test = with_ids(TRAIN), with_ids(TEST)
    with pytest.raises(CrowdpopError, match=f"The {side} ids .* matrix indices"):
        precision(HONEST, train, test)
    assert precision(with_ids(HONEST), train, test) == pytest.approx(precision(HONEST))


@pytest.mark.parametrize("side", ["user", "item"])
def test_ids_that_merely_have_no_rating_are_no_indices(side):
    train, test = TRAIN[TRAIN[side] % 7 > 0], TEST[TEST[side] % 7 > 0]
    assert precision(HONEST[HONEST[side] < 250], train, test) > 0.03


def test_ids_that_were_saved_as_floats(tmp_path):
    HONEST.astype(float).to_csv(tmp_path / "run.csv", index=False)
    assert precision(tmp_path / "run.csv") == precision(HONEST)


@pytest.mark.parametrize("columns", [["user", "item", "timestamp"], ["user", "item"]])
def test_swapped_files_are_refused(columns):
    with pytest.raises(CrowdpopError, match="look swapped"):
        precision(HONEST, TEST[columns], TRAIN[columns])


def test_a_larger_test_that_comes_later_is_scored():
    is_early = LOG.timestamp < 10**9 + 10
    result = evaluate(LOG[is_early], test=LOG[~is_early])
    assert "Check that the two are not swapped" in render(result, "text")


def test_whole_lists_in_cells_and_taken_names_get_their_remedy():
    with pytest.raises(CrowdpopError, match="one row for each user and item"):
        precision(pd.DataFrame({"user": [1, 2], "recommendations": ["[1, 2]", "[3, 4]"]}))
    with pytest.raises(CrowdpopError, match="taken by one of the paper's optimal rankings"):
        evaluate(TRAIN, test=TEST, runs={"f": HONEST})

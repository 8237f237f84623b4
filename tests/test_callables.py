"""The user's own recommender: any callable from a training DataFrame to scores or lists."""

import threading

import numpy as np
import pandas as pd
import pytest

from crowdpop.data.simulate import simulate_crowd
from crowdpop.errors import CrowdpopError
from crowdpop.experiments.evaluate import evaluate
from crowdpop.experiments.fairness import fairness
from crowdpop.experiments.scenarios import scenarios
from crowdpop.pages.display import render

CROWD = simulate_crowd(users=80, items=30, judged=0.5).ratings
USERS, ORDER = list(CROWD.user_ids), list(CROWD.item_ids[::-1])
SCORES = pd.Series(np.arange(30.0, 0, -1), ORDER)
LONG = pd.DataFrame(
    [(u, i, s) for u in USERS for i, s in SCORES.items()], columns=["user", "item", "score"]
)


def run(output):
    return evaluate(CROWD, systems={"mine": lambda train: output})


def faults(result):
    return {fault.kind: fault.count for fault in result.faults}


def my_pop(train):
    return (train.rating >= 3).groupby(train.item).sum().reindex(ORDER, fill_value=0)


@pytest.fixture(scope="module")
def plain():
    return run(ORDER)


FORMS = {
    "array of numbers": np.array(ORDER, int),
    "Series": SCORES.sort_index(),
    "dict": SCORES.sort_index().to_dict(),
    "item table": SCORES.rename_axis("item").reset_index(name="score"),
    "lists by user": {int(user): ORDER for user in USERS},
    "Series of lists": pd.Series([ORDER] * len(USERS), USERS),
    "scores by user": dict.fromkeys(USERS, SCORES.sort_index().to_dict()),
    "pairs by user": {user: list(SCORES.items()) for user in USERS},
    "score table": LONG.sample(frac=1, random_state=0),
    "rank table": pd.DataFrame(
        {"user_id": LONG.user, "item_id": LONG.item, "rank": 31 - LONG.score}
    ),
    "camel case": LONG.rename(columns={"user": "userId", "item": "movieId"}),
    "users as the index": LONG.set_index("user"),
    "rows in order": LONG[["user", "item"]].astype(float),
    "indexed by both": LONG.set_index(["user", "item"]).score,
    "matrix": LONG.pivot(index="user", columns="item", values="score"),
}


@pytest.mark.parametrize("output", FORMS.values(), ids=FORMS)
def test_every_form_of_one_ranking_gives_the_same_result(output, plain):
    result = run(output)
    assert result.estimates == plain.estimates and faults(result) == faults(plain)


@pytest.mark.parametrize(
    "experiment",
    [
        lambda systems: scenarios(CROWD, systems=systems, repeats=1),
        lambda systems: evaluate(CROWD, systems=systems),
        lambda systems: fairness(
            CROWD, systems=systems, shuffles=3, protocols="flat,strata,test-only"
        ),
    ],
    ids=["scenarios", "evaluate", "fairness"],
)
def test_a_copy_of_pop_equals_pop_everywhere(experiment):
    result = experiment(["pop", my_pop])
    values = {s: [e.value for e in result.estimates if e.system == s] for s in ("pop", "my_pop")}
    assert values["pop"] == values["my_pop"] and any(values["pop"])


def test_it_sees_only_training_ratings_and_runs_on_one_thread():
    seen, threads = [], set()

    def spy(train):
        seen.append(train)
        threads.add(threading.get_ident())
        return ORDER

    evaluate(CROWD, systems=spy)
    assert list(seen[0].columns) == ["user", "item", "rating"] and len(threads) == 1
    assert set(pd.concat(seen).value_counts(["user", "item"])) == {4}


def test_training_items_are_left_out_and_later_entries_move_up(plain):
    def rated_first(train):
        return pd.concat([train[["user", "item"]].assign(score=99.0), LONG])

    result = evaluate(CROWD, systems={"mine": rated_first})
    assert result.estimates == plain.estimates
    assert faults(result)["training items"] > faults(plain)["training items"]


def test_a_system_that_gives_only_training_items_is_refused():
    with pytest.raises(CrowdpopError, match=r"nothing to anybody.*training items"):
        evaluate(CROWD, systems={"echo": lambda train: train.rename(columns={"rating": "score"})})


def test_repeats_unknown_ids_and_nan_are_left_out_and_reported():
    clean = pd.DataFrame({"user": USERS, "item": ORDER[0], "score": 1.0})
    junk = [clean, clean.assign(item="nope"), clean.assign(item=None), clean.assign(user="nobody")]
    result = run(pd.concat([clean, *junk, clean.assign(item=ORDER[1], score=np.nan)]))
    expected = run(clean)
    assert result.estimates == expected.estimates
    runs = 5 * len(USERS)
    assert faults(result) == faults(expected) | {
        "repeats": runs,
        "unknown ids": 3 * runs,
        "NaN scores": runs,
    }
    assert f"unknown ids: {3 * runs:,}" in render(result, "text")


def test_a_faulty_matrix_is_read_like_its_pairs():
    rng = np.random.default_rng(0)
    users, items = [*USERS[5:], "nobody", USERS[9]], ["nope", *ORDER[2:]]
    values = rng.choice([1, 2, 3, np.nan, -np.inf, np.inf], (len(users), len(items)))
    values[-1] = values[4] = 1  # the user who is there twice
    matrix = pd.DataFrame(values, users, items)
    pairs = pd.Series(values.ravel(), pd.MultiIndex.from_product([users, items]))
    assert run(matrix).to_dict() == run(pairs).to_dict()
    assert len(run(matrix).faults) == 4


@pytest.mark.parametrize("nothing", [{}, pd.DataFrame(), pd.Series(), LONG.head(0)])
def test_a_system_that_recommends_nothing_is_refused(nothing):
    with pytest.raises(CrowdpopError, match="recommends nothing to anybody"):
        run(nothing)


def test_a_join_of_text_ids_with_numbers_is_named_as_the_cause():
    def stock(train):
        return (train.groupby("item").size() * pd.Series(1.0, index=range(24))).dropna()

    with pytest.raises(CrowdpopError, match="a join with numbers"):
        evaluate(CROWD, systems=["random", stock])


def test_a_user_without_a_list_may_be_given_none():
    everyone_else = dict.fromkeys(USERS[1:], ORDER)
    assert run({USERS[0]: None, **everyone_else}).estimates == run(everyone_else).estimates


@pytest.mark.parametrize(
    "output",
    [
        None,
        3,
        "12",
        {"1", "2"},
        np.ones((80, 30)),
        np.linspace(0, 1, 30),
        ["nope"],
        {"1": "x"},
        LONG.rename(columns={"score": "guess"}),
        LONG.rename(columns={"user": "reader"}),
    ],
    ids=lambda output: type(output).__name__,
)
def test_output_that_cannot_be_read_is_an_error(output):
    with pytest.raises(CrowdpopError, match="The system 'mine' returned"):
        run(output)


def test_a_model_from_implicit():
    neighbours = pytest.importorskip("implicit.nearest_neighbours")
    from scipy.sparse import csr_matrix

    def item_knn(train):
        liked = train[train.rating >= 3]
        (user, users), (item, items) = pd.factorize(liked.user), pd.factorize(liked.item)
        matrix = csr_matrix((np.ones(len(liked)), (user, item)))
        model = neighbours.ItemItemRecommender(K=20, num_threads=1)
        model.fit(matrix, show_progress=False)
        return pd.DataFrame((matrix @ model.similarity).toarray(), users, items)

    crowd = simulate_crowd(users=300, items=60, judged=0.5).ratings
    result = scenarios(crowd, scenarios="a", systems=["random", item_knn], repeats=1)
    test = result.comparison("item_knn", "random", "P@10", "true")
    assert test.significant and test.difference > 0

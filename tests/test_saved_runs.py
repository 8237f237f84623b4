"""The user's own split and saved lists, and the splits by time."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

from crowdpop.data.reading import read_ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.splits import SPLITS
from crowdpop.experiments.evaluate import evaluate, run_setup
from crowdpop.experiments.setup import prepare
from crowdpop.pages.display import render


def table(text, value="rating"):
    rows = [row.split() for row in text.split(",")]
    return pd.DataFrame(rows, columns=["user", "item", value]).astype({value: float})


# Cy has nothing relevant to find, Di has no list, Ed is new, and so is the item z.
TRAIN = table("ann a 5, ann b 1, bo a 4, bo c 5, cy a 5, cy d 2, di b 4")
TEST = table("ann c 5, ann z 4, ann d 1, bo b 4, cy b 1, di a 5, ed a 5")
RUN = table("ann a 1, ann q 2, ann c 3, ann d 4, bo b 1, bo d 2, cy b 1, ed a 1, zed a 1", "rank")


def scores(metrics, source=TRAIN, test=TEST, run=RUN, **options):
    result = evaluate(source, test=test, runs={"mine": run}, metrics=metrics, **options)
    return [result.estimate("mine", metric, "observed").value for metric in result.metrics]


@pytest.mark.parametrize("name", ["knn", "ials", "avg"])
def test_a_run_may_have_the_name_of_a_built_in_system_that_does_not_run(name):
    result = evaluate(TRAIN, test=TEST, runs={name: RUN}, metrics="MRR@3")
    assert [result.estimate(name, "MRR@3", "observed").value] == scores("MRR@3")


def test_a_run_by_hand():
    """Ann's list is q, c, d: her training item is left out, and the unknown q keeps its slot."""
    found = scores("P@1,P@2,MRR@3,Recall@3,anti-precision@3,coverage@2,ARP@2")
    assert found == pytest.approx([1 / 3, 1 / 3, 1.5 / 3, 1.5 / 3, 1 / 9, 3 / 5, (0.5 + 1.5) / 2])


@pytest.mark.parametrize(
    ("users", "precision", "scored", "left_out"),
    [
        (None, 1 / 3, 3, {"no training rating": 1, "no relevant test item": 1}),
        ("all", 1 / 4, 4, {"no training rating": 1}),
        ("with-test+new", 2 / 4, 4, {"no relevant test item": 1}),
    ],
)
def test_who_is_scored(users, precision, scored, left_out):
    result = evaluate(TRAIN, test=TEST, runs={"mine": RUN}, users=users)
    assert result.estimate("mine", "P@1", "observed").value == pytest.approx(precision)
    assert result.to_dict()["users"] == {"observed": {"scored": scored, "left_out": left_out}}
    assert f"{scored} scored, {5 - scored} left out" in render(result, "text")


def test_what_a_run_lacks_is_reported():
    result = evaluate(TRAIN, test=TEST, runs={"mine": RUN})
    run = result.runs["mine"]
    assert (run.unknown_users, run.unknown_items, run.longest, result.new_items) == (1, 1, 3, 1)
    assert run.without_list == {"observed": 1}
    assert "training items: 1" in render(result, "text")


def test_without_a_training_file_every_user_with_a_relevant_item_counts():
    assert scores("P@1,MRR@3", source=None) == pytest.approx([2 / 4, (1 / 3 + 1 + 1) / 4])


def test_row_order_and_scores_in_place_of_ranks_change_nothing():
    other = RUN.assign(score=-RUN["rank"]).drop(columns="rank").sample(frac=1, random_state=1)
    assert scores("MAP@3,nDCG@3", run=other) == scores("MAP@3,nDCG@3")


def test_tied_scores_are_not_ranked_by_row_order():
    run = table("bo b 1, bo d 1", "score")
    hits = [scores("P@1", run=run, seed=seed)[0] > 0 for seed in range(40)]
    assert 10 < sum(hits) < 30


def test_pairs_in_both_files_leave_the_test_and_are_counted():
    test = pd.concat([TEST, TRAIN.head(1)])
    assert scores("Recall@3", test=test) == scores("Recall@3")
    assert "left out of the test: 1." in render(evaluate(TRAIN, test=test), "text")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": {"mine": RUN}}, "never cross-validated"),
        ({"runs": {"mine": RUN}, "random": TEST, "split": "temporal"}, "cannot be trained again"),
        ({"runs": {"pop": RUN}, "test": TEST}, "is taken"),
        ({"runs": RUN, "test": TEST}, "Name each saved run"),
        ({"test": TRAIN}, "training ratings alone"),
        ({"test": TEST, "split": "temporal"}, "give one"),
        ({"test": TEST.assign(rating=2)}, "nobody can be scored"),
        ({"split": "temporal"}, "no timestamps"),
        ({"split": "temporl"}, "Did you mean temporal"),
        ({"users": "some"}, "Unknown users"),
    ],
)
def test_what_cannot_be_scored_is_refused(options, message):
    with pytest.raises(CrowdpopError, match=message):
        evaluate(TRAIN, **options)


def timed(rows):
    ratings = read_ratings(pd.DataFrame(rows, columns=["user", "item", "timestamp"]))
    return IndexedRatings.of(ratings)


def held_out(split, data, seed=0):
    (part,) = SPLITS[split].draw(data, np.random.default_rng(seed))
    return data.ratings.timestamp[part.test].tolist(), data.ratings.item[part.test].tolist()


def test_the_splits_by_time():
    data = timed([(time % 3, time, time) for time in range(9)] + [(3, 0, 20)])
    assert sorted(held_out("temporal", data)[0]) == [8, 20]
    assert held_out("leave-last-out", data)[0] == [6, 7, 8]  # a user's only rating trains


def test_the_last_of_equal_times_is_drawn_at_random():
    data = timed([(0, 0, 1), (0, 1, 2), (0, 2, 2)])
    assert {held_out("leave-last-out", data, seed)[1][0] for seed in range(20)} == {1, 2}


@pytest.fixture(scope="module")
def world():
    """Known tastes. Users differ in how much they like, and rate what they like more often."""
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.1, 1, (3000, 1)) * np.linspace(0.9, 0.1, 30)
    likes = rng.random(chance.shape) < chance

    def rows(mask):
        user, item = np.nonzero(mask)
        return pd.DataFrame({"user": user, "item": item, "rating": 1 + 4 * likes[mask]})

    rated = rng.random(likes.shape) < np.where(likes, 0.4, 0.2)
    trains = rated & (rng.random(likes.shape) < 0.8)
    listed = ~trains & (np.cumsum(~trains, axis=1) <= 5)
    counted = trains.any(axis=1)
    hits, liked_targets = (likes & listed)[counted].sum(), (likes & ~trains)[counted].sum()
    precision = hits / (5 * counted.sum())
    return {
        "train": rows(trains),
        "test": rows(rated & ~trains),
        "random": rows(rng.random(likes.shape) < 0.3),
        "propensities": rows(rated).eval("propensity = 0.15 + rating / 20").drop(columns="rating"),
        "runs": {"mine": rows(listed).eval("rank = item").drop(columns="rating")},
        "truth": {
            "P@5": precision,
            "anti-precision@5": 1 - precision,
            "Recall@5": hits / liked_targets,
        },
    }


@pytest.mark.parametrize("given", [["random"], ["random", "test"], ["propensities", "test"]])
def test_the_true_view_is_right_though_the_test_chooses_who_is_observed(world, given):
    files = {name: world[name] for name in given}
    result = evaluate(world["train"], runs=world["runs"], metrics=world["truth"], **files)
    assert ("observed" in result.views) == ("test" in given)
    for metric, truth in world["truth"].items():
        assert result.estimate("mine", metric, "true").value == pytest.approx(truth, rel=0.06)
    assert result.wins(metric="anti-precision@5", view="true")[-1].second == "random"


def test_a_metric_with_no_sound_estimate_is_named(world):
    options = {"runs": world["runs"], "random": world["random"]}
    assert "no sound estimate of nDCG@10" in render(evaluate(world["train"], **options), "text")
    with pytest.raises(CrowdpopError, match="no sound estimate of MAP@5"):
        evaluate(world["train"], metrics="MAP@5", **options)


def test_propensities_cannot_weight_a_test_that_was_not_drawn_at_random(world):
    log = pd.concat([world["train"], world["test"]], ignore_index=True)
    late = (log.item > 20) & (log.index % 2 == 0)
    with pytest.raises(CrowdpopError, match="same chance of being held out"):
        evaluate(log[~late], test=log[late], propensities=world["propensities"])


def test_shuffling_leaves_the_base_rate_of_the_recommendations_that_were_rated(world):
    metrics = "P@5,anti-precision@5"
    setup = prepare(
        world["train"], test=world["test"], runs=world["runs"], metrics=metrics, users="all"
    )
    result = run_setup(setup, shuffles=10)
    rated = sum(result.estimate("mine", metric, "observed").value for metric in result.metrics)
    expected = rated * np.mean(world["test"].rating == 5)
    assert result.estimate("mine", "P@5", "shuffled").value == pytest.approx(expected, rel=0.03)


def test_making_lists_only_for_users_who_can_score_changes_nothing(world):
    setup = prepare(world["train"], test=world["test"], users="all", metrics="P@5,nDCG@5")
    for_everyone = run_setup(setup, shuffles=2, keep_lists=True)
    assert run_setup(setup, shuffles=2).estimates == for_everyone.estimates


def test_the_command_takes_a_trec_run_and_a_function(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    TRAIN.to_csv("train.csv", index=False)
    TEST.to_csv("test.csv", index=False)
    lines = [f"{user} Q0 {item} {rank:.0f} {-rank} x" for user, item, rank in RUN.to_numpy()]
    (tmp_path / "run.txt").write_text("\n".join(lines))
    (tmp_path / "editors.py").write_text(
        "def pick(train):\n    print('chatter')\n    return ['z']\n"
        "def fail(train):\n    train['stars']\n"
        "def leave(train):\n    raise SystemExit(0)\n"
    )
    start = ["evaluate", "train.csv", "--test", "test.csv", "--metrics", "P@1", "--json"]
    code, out, _ = cli(*start, "--run", "mine=run.txt", "--system", "new=editors:pick")
    values = {row["system"]: row["value"] for row in json.loads(out)["results"]}
    assert code == 0 and list(values) == ["random", "pop", "new", "mine"]
    assert values["mine"] == values["new"] == pytest.approx(1 / 3)
    for option, value, message in [
        ("--run", "run.txt", "needs a name"),
        ("--system", "x=nowhere:pick", "No module named 'nowhere'"),
        ("--system", "x=editors:fail", "KeyError('stars') at editors.py, line 5"),
        ("--system", "x=editors:fail", "columns are user, item and rating"),
        ("--system", "x=editors:leave", "SystemExit(0) at editors.py, line 7"),
        ("--system", "x=editors:choose", "no function 'choose'"),
    ]:
        code, _, err = cli(*start, option, value)
        assert code == 2 and message in err


def test_lists_saved_for_the_tested_users_alone_lose_nothing_in_the_true_view():
    rng = np.random.default_rng(0)
    user, item = np.divmod(np.arange(200 * 30), 30)
    pairs = pd.DataFrame({"user": user, "item": item, "rating": rng.choice([1, 5], len(user))})
    log = pairs.sample(frac=0.2, random_state=0)
    test = log.groupby("user").tail(1)
    tested = test.user[test.rating == 5]
    everyone = pairs[["user", "item"]].assign(score=rng.random(len(pairs)))
    runs = {"everyone": everyone, "tested": everyone[everyone.user.isin(tested)]}
    options = {"test": test, "random": pairs, "runs": runs, "metrics": "P@5"}
    result = evaluate(log.drop(test.index), **options)
    assert result.comparison("everyone", "tested", "P@5", "true").difference == 0
    assert result.users["true"].left_out["no saved list and no relevant test item"] > 80
    for_all = evaluate(log.drop(test.index), users="all", **options)
    assert for_all.comparison("everyone", "tested", "P@5", "true").difference > 0.2


def test_propensities_refuse_lists_that_were_saved_for_the_tested_users_alone():
    rng = np.random.default_rng(0)
    user, item = np.divmod(np.arange(200 * 30), 30)
    pairs = pd.DataFrame({"user": user, "item": item, "rating": rng.choice([1, 5], len(user))})
    log = pairs.sample(frac=0.3, random_state=0)
    test = log.sample(frac=0.2, random_state=0)
    lists = pairs[["user", "item"]].assign(score=rng.random(len(pairs)))
    options = {"test": test, "propensities": pairs[["user", "item"]].assign(propensity=0.3)}
    result = evaluate(log.drop(test.index), runs={"mine": lists}, **options)
    assert result.estimate("mine", "P@10", "true").value == pytest.approx(0.5, abs=0.1)
    tested = lists[lists.user.isin(test.user[test.rating == 5])]
    with pytest.raises(CrowdpopError, match="Save lists for all users"):
        evaluate(log.drop(test.index), runs={"mine": tested}, **options)

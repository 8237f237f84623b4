"""Ordinary ratings: the views that they can give, odd data, and theory against measurement."""

import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from crowdpop.data.simulate import simulate_log
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.estimates import Estimate
from crowdpop.experiments.evaluate import evaluate
from crowdpop.experiments.fairness import fairness
from crowdpop.experiments.scenarios import scenarios
from crowdpop.model.world import Item, World
from crowdpop.pages.display import plot, render
from crowdpop.pages.measurements import with_interval

ITEMS = [(0.9, 0.7, 0.2), (0.3, 0.8, 0.6), (0.6, 0.2, 0.4), (0.1, 0.5, 0.5)]
EXACT = World(Fraction(4, 5), tuple(Item(*map(Fraction, item)) for item in ITEMS))
WORLD = simulate_log(np.linspace(0.1, 0.8, 40), 0.4, 0.15, users=400, sample=8)


def summary(result):
    return render(result, "text")


@pytest.fixture(scope="module")
def large():
    # Everyone rates the last ten items, so that every user is evaluated, as the equations assume.
    return simulate_log(*zip(*ITEMS, *[(0, 1, 1)] * 10, strict=True), users=40_000, sample=14)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 0, 2)])
def test_a_fixed_ranking_converges_to_equations_1_and_2(large, order):
    ranking = {"fixed": lambda train: [str(item) for item in order]}
    result = evaluate(large.ratings, random=large.sample, systems=ranking, metrics="P@1")
    for view in ("observed", "true"):
        estimate = result.estimate("fixed", "P@1", view)
        assert estimate.high - estimate.low < 0.009
        predicted = float(EXACT.precision(order, view))
        assert estimate.value == pytest.approx(predicted, abs=estimate.high - estimate.low)


def test_the_right_propensities_recover_equation_1(large):
    frame = large.ratings.to_frame()
    chances = np.array([*ITEMS, *[(0, 1, 1)] * 10])[frame.item.astype(int)]
    frame["propensity"] = np.where(frame.rating >= 4, chances[:, 1], chances[:, 2])
    ranking = {"fixed": lambda train: ["0", "1", "2", "3"]}
    result = evaluate(
        large.ratings,
        propensities=frame[["user", "item", "propensity"]],
        systems=ranking,
        metrics="P@1",
    )
    assert result.estimate("fixed", "P@1", "true").value == pytest.approx(
        float(EXACT.precision(range(4), "true")), abs=0.012
    )


def test_ordinary_ratings_have_only_the_observed_view():
    result = evaluate(WORLD.ratings)
    assert result.views == ["observed"] and result.true_from is None
    assert "cannot show true precision" in summary(result)


def test_only_users_in_the_sample_count_for_the_true_view():
    log = pd.DataFrame(
        [(u, i, 5) for u in range(40) for i in range(10)], columns=["user", "item", "rating"]
    )
    log.loc[len(log)] = (0, 99, 5)
    log = pd.concat([log, pd.DataFrame({"user": range(30, 40), "item": 99, "rating": 1})])
    sample = pd.DataFrame({"user": range(1, 21), "item": 99, "rating": [5, 5, 5, 1] * 5})
    result = evaluate(log, random=sample, systems={"one": lambda train: [99]}, metrics="P@1")
    estimate = result.estimate("one", "P@1", "true")
    assert (estimate.value, estimate.judged_share) == (0.75, 1)


def test_a_sample_leaves_the_observed_view_as_it_was():
    log, sample = WORLD.ratings.to_frame().drop(columns="timestamp"), WORLD.sample.to_frame()
    strangers = pd.DataFrame({"user": ["new", "1"], "item": ["1", "new"], "rating": 5})
    with_sample = evaluate(log, random=pd.concat([sample, strangers]))
    assert set(evaluate(log).estimates) < set(with_sample.estimates)


def test_row_order_changes_nothing():
    frame = WORLD.ratings.to_frame()
    other = frame.sample(frac=1, random_state=0)
    systems = "random,pop,avg,knn"
    assert evaluate(other, systems=systems).estimates == evaluate(frame, systems=systems).estimates


def test_a_repeated_pair_is_not_summed_and_cannot_leak_into_the_test():
    frame = WORLD.ratings.to_frame()
    result = evaluate(pd.concat([frame, frame.head(2000)]))
    assert result.estimates == evaluate(frame).estimates
    assert "Rows that repeat a pair: 2,000" in summary(result)


GRID = [(user, item) for user in range(12) for item in range(8) if (user + item) % 3]
ODD = {
    "one user": [(1, item, 1 + item % 5) for item in range(20)],
    "everything relevant": [(*pair, 5) for pair in GRID],
    "every pair rated": [(u, i, 1 + u * i % 5) for u in range(3) for i in range(3)],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", ODD.values(), ids=ODD)
def test_degenerate_data_gives_numbers_between_0_and_1(rows):
    frame = pd.DataFrame(rows, columns=["user", "item", "rating"])
    frame["known"], frame["timestamp"] = frame.index % 2, frame.index
    systems = {
        "pop": "pop",
        "avg": "avg",
        "knn": "knn-normalized",
        "own": lambda train: frame.item.unique(),
    }
    for result in (
        evaluate(frame, threshold=4, systems=systems, jobs=1),
        scenarios(frame, threshold=4, systems="random,avg,f,knn", repeats=2, jobs=1),
        fairness(frame, threshold=4, shuffles=3, jobs=1),
    ):
        json.dumps(result.to_dict(), allow_nan=False)
        assert all(
            e.note if e.value is None else 0 <= e.low <= e.value <= e.high <= 1
            for e in result.estimates
        )


def test_one_rating_a_user_is_refused_since_nobody_can_score():
    frame = pd.DataFrame({"user": range(50), "item": np.arange(50) % 7, "rating": 5})
    with pytest.raises(CrowdpopError, match="one rating a user, no system can score"):
        evaluate(frame)


def test_a_verdict_from_propensities_says_so_in_the_same_sentence():
    chances = WORLD.ratings.to_frame()
    chances["propensity"] = np.where(chances.rating >= 4, 0.4, 0.15)
    result = evaluate(WORLD.ratings, propensities=chances[["user", "item", "propensity"]])
    verdicts = [line for line in render(result).splitlines() if "true P@" in line]
    assert len(verdicts) == 3
    assert all("beats" in line and "if the propensities are right" in line for line in verdicts)


def test_positive_only_data_is_told_that_the_average_says_nothing():
    result = evaluate(WORLD.ratings.to_frame()[["user", "item"]])
    assert "average rating carries no signal" in summary(result)
    assert result.comparison("pop", "votes", "P@10", "observed").difference == 0


@pytest.mark.parametrize("truth", ["random", "propensities"])
def test_likes_alone_give_no_true_precision(truth):
    likes = WORLD.sample.to_frame().assign(rating=5)
    given = {"random": likes, "propensities": likes[["user", "item"]].assign(propensity=0.5)}
    with pytest.raises(CrowdpopError, match="both likes and dislikes"):
        evaluate(
            WORLD.ratings.to_frame().assign(rating=5) if truth == "random" else likes,
            **{truth: given[truth]},
        )


def test_a_small_value_is_not_printed_as_zero():
    small = Estimate(system="pop", metric="P@1", view="observed", value=3.1e-5, low=2e-5, high=5e-5)
    assert with_interval(small) == "0.000031 [0.000020, 0.000050]"


def test_one_system_is_not_said_to_tie():
    printed = summary(evaluate(WORLD.ratings, systems="pop"))
    assert "no two systems could be compared" in printed and "no significant" not in printed


@pytest.mark.parametrize(
    "options", [{"repeats": 0}, {"seed": -1}, {"jobs": 0}, {"random": "a", "propensities": "b"}]
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(CrowdpopError, match=next(iter(options))):
        evaluate(WORLD.ratings, **options)


def test_progress_moves_within_a_fold_of_knn():
    steps = []
    evaluate(WORLD.ratings, systems="knn", progress=lambda done, total: steps.append(done / total))
    assert len(steps) > 5 and steps == sorted(steps) and steps[-1] == 1


def test_progress_moves_fold_by_fold():
    steps = []
    evaluate(WORLD.ratings, jobs=1, progress=lambda *step: steps.append(step))
    assert steps == [(done, 5) for done in range(1, 6)]


def test_the_command(cli, tmp_path):
    log, sample, out = (tmp_path / name for name in ("log.csv", "sample.csv", "my page.md"))
    WORLD.ratings.to_frame().to_csv(log, index=False)
    WORLD.sample.to_frame().to_csv(sample, index=False)
    code, printed, _ = cli("evaluate", log, "--random", sample, "--json", "--out", out)
    rows = json.loads(printed)["results"]
    assert code == 0 and {row["view"] for row in rows} == {"observed", "true"}
    assert not any("scenario" in row for row in rows)
    assert "(my%20page-figure-1.png)" in out.read_text()
    assert (tmp_path / "my page-figure-1.png").read_bytes().startswith(b"\x89PNG")
    code, _, err = cli("evaluate", log, "--out", log)
    assert code == 2 and "overwrite" in err


def test_names_stay_text_on_the_page():
    ratings = replace(WORLD.ratings, name="$a^$ *b*")
    result = evaluate(ratings, systems={"x|$y^$": lambda train: ["1"]}, metrics="P@1")
    assert r"\$a^\$ \*b\*" in render(result) and r"| x\|\$y^\$ |" in render(result)
    plot(result).draw_without_rendering()


def test_coat(real_data):
    coat = real_data / "coat"
    result = evaluate(coat / "train.ascii", random=coat / "test.ascii", repeats=30)
    reference = {"random": (0.0045, 0.18), "pop": (0.022, 0.32), "avg": (0.015, 0.34)}
    for system, (observed, true) in reference.items():
        assert result.estimate(system, "P@10", "observed").value == pytest.approx(
            observed, abs=6e-4
        )
        assert result.estimate(system, "P@10", "true").value == pytest.approx(true, abs=0.015)

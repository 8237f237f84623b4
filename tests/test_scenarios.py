"""Scenarios a to d: the discoveries, the reference values, the command and the page."""

import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from crowdpop.claims.published import FIGURE_5, FIGURE_6
from crowdpop.data.simulate import simulate_crowd
from crowdpop.documents.tree import Paragraph
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.experiments.discovery import SCENARIOS
from crowdpop.experiments.scenarios import scenarios
from crowdpop.pages.display import plot, render, save
from crowdpop.pages.scenarios import document

CROWD = simulate_crowd(users=600, items=200, judged=0.2).ratings
PAIRS = np.indices((CROWD.n_users, CROWD.n_items), sparse=True)


@pytest.fixture(scope="module")
def result():
    return scenarios(CROWD, repeats=3)


@pytest.fixture
def no_real_data(monkeypatch, tmp_path):
    monkeypatch.delenv("CROWDPOP_DATA", raising=False)
    monkeypatch.setenv("CROWDPOP_CACHE", str(tmp_path))


def discovered(scenario):
    """Users × items: is the pair discovered? Each such pair is in four training sets of five."""
    splits = SCENARIOS[scenario].draw(IndexedRatings.of(CROWD), np.random.default_rng(0))
    times = sum(split.training.contains(*PAIRS).astype(int) for split in splits)
    assert set(np.unique(times)) == {0, 4}
    return times > 0


def as_matrix(values):
    dense = np.zeros((CROWD.n_users, CROWD.n_items), bool)
    dense[CROWD.user, CROWD.item] = values
    return dense


def test_a_and_b_discover_what_was_rated_and_what_was_known():
    assert (discovered("a") == as_matrix(True)).all()
    assert (discovered("b") == as_matrix(CROWD.known)).all()


@pytest.mark.parametrize("scenario", ["c", "d"])
def test_the_listed_training_set_is_the_one_that_is_looked_up(scenario):
    training = next(
        SCENARIOS[scenario].draw(IndexedRatings.of(CROWD), np.random.default_rng(0))
    ).training
    user, item, rating = training.entries()
    contained = training.contains(*PAIRS)
    assert np.array_equal([user, item], np.nonzero(contained))
    assert ((rating >= CROWD.threshold) == as_matrix(CROWD.relevant)[user, item]).all()
    assert (training.users() == contained.any(1)).all()


def test_c_permutes_the_shares_and_ignores_judgments_and_relevance():
    found, judged, liked = discovered("c"), as_matrix(True), as_matrix(CROWD.relevant)
    declared, drawn = as_matrix(CROWD.known).sum(0) / judged.sum(0), found.mean(0)
    assert np.sort(drawn) == pytest.approx(np.sort(declared), abs=0.05)
    assert abs(np.corrcoef(drawn, declared)[0, 1]) < 0.25
    for pairs in (judged, liked, ~judged):
        assert (found - drawn)[pairs].mean() == pytest.approx(0, abs=0.012)


def test_d_has_one_rate_for_relevant_pairs_and_one_for_all_others():
    found, known, liked = discovered("d"), as_matrix(CROWD.known), as_matrix(CROWD.relevant)
    for pairs in (liked, ~liked):
        assert found[pairs].mean() == pytest.approx(known[pairs].mean(), rel=0.1)


def test_discoveries_do_not_make_users_alike():
    unjudged = (discovered("c") & ~as_matrix(True)).astype(float)
    rng = np.random.default_rng(0)
    spreads = [
        (m @ m.T)[np.triu_indices(len(m), 1)].std()
        for m in (unjudged, rng.permuted(unjudged, axis=0))
    ]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.1)


def test_memory_follows_the_ratings_and_not_users_times_items():
    peaks = []
    for side in (400, 4000):
        crowd = simulate_crowd(users=side, items=side, judged=20 / side).ratings
        tracemalloc.start()
        scenarios(crowd, scenarios="c,d", systems="random,pop", repeats=1, jobs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 13 * peaks[0]


def test_a_job_that_cannot_fit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(CrowdpopError, match=r"needs about 0\.\d GB .* 0\.1 GB is free"):
        scenarios(CROWD, repeats=500, progress=lambda *_: pytest.fail("it started"))


def test_a_billion_repeats_are_refused_at_once():
    with pytest.raises(CrowdpopError, match="fewer repeats"):
        scenarios(CROWD, repeats=10**9)


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_moves_with_every_fold(jobs):
    steps = []
    scenarios(CROWD, scenarios="a,b", repeats=2, jobs=jobs, progress=lambda *s: steps.append(s))
    assert steps == [(done, 20) for done in range(1, 21)]


def test_the_seed_decides_and_the_workers_do_not(result):
    assert scenarios(CROWD, repeats=3, jobs=1).to_dict() == result.to_dict()
    only_c = scenarios(CROWD, scenarios="c", repeats=3, jobs=7)
    assert set(only_c.estimates) < set(result.estimates)
    assert scenarios(CROWD, scenarios="c", repeats=3, seed=1).estimates != only_c.estimates


def test_only_precision_of_honest_systems_has_a_true_view(result):
    true = [estimate for estimate in result.estimates if estimate.view == "true"]
    assert {e.metric for e in true} == {"P@1", "P@10"}
    assert {e.system for e in true} == {"random", "pop", "avg"}
    assert all(0 < e.judged_share < 0.3 and e.low < e.value < e.high for e in true)


def test_too_few_judgments_give_no_number():
    tiny = scenarios(simulate_crowd(users=30, items=200, judged=0.05).ratings, scenarios="a")
    estimate = tiny.estimate("pop", "P@1", "true")
    assert (estimate.value, estimate.low, estimate.high) == (None, None, None)
    assert estimate.judged_share < 0.05 and "too few" in estimate.note
    assert "too few judged" in render(tiny)
    with pytest.raises(CrowdpopError, match="no comparison"):
        tiny.comparison("pop", "avg", "P@1", "true")


def test_lookups(result):
    pop, avg = (result.estimate(s, "P@10", "true", scenario="c") for s in ("pop", "avg"))
    test = result.comparison("avg", "pop", "P@10", "true", scenario="c")
    assert test.difference == pytest.approx(avg.value - pop.value)
    assert test.flipped() == result.comparison("pop", "avg", "P@10", "true", scenario="c")
    with pytest.raises(CrowdpopError, match="also give scenario"):
        result.estimate("pop", "P@1", "true")
    assert len(result.to_frame()) == len(result.estimates)


def test_scenario_c_reverses_popularity_and_the_average():
    found = scenarios(simulate_crowd().ratings, scenarios="c", systems="pop,avg", metrics="P@10")
    assert [(win.first, win.second) for win in found.reversals()] == [("avg", "pop")]


def test_popularity_below_random_does_not_survive_the_weighting():
    found = scenarios(simulate_crowd().ratings, scenarios="b", systems="random,pop", metrics="P@1")
    assert "do not survive the weighting" in render(found, "text")
    assert "| P@1 | random above pop | pop above random |" in render(found)


def test_ratings_that_users_chose_give_no_true_view():
    chosen = CROWD.only(np.random.default_rng(0).random(len(CROWD)) < CROWD.item / CROWD.n_items)
    found = scenarios(chosen, repeats=1)
    assert found.views == ["observed", "judged"]
    assert "not assigned at random" in render(found)


def test_ordinary_ratings_are_sent_to_evaluate():
    with pytest.raises(CrowdpopError, match=r"no `known` column.*evaluate"):
        scenarios(replace(CROWD, known=None))


@pytest.mark.parametrize("known", [False, True])
def test_nothing_or_everything_known(known):
    crowd = simulate_crowd(users=40, items=30, judged=0.5).ratings
    found = scenarios(
        replace(crowd, known=np.full(len(crowd), known)), systems="avg,f,knn", repeats=2
    )
    assert "nan" not in json.dumps(found.to_dict(), allow_nan=False) + render(found)


def test_the_page(result, tmp_path):
    predicted = document(result, {"b": [Paragraph("The ledger predicts this.")]})
    page = save(result, tmp_path / "s.md", document=predicted).read_text()
    assert page.index("## Scenario b") < page.index("The ledger") < page.index("## Scenario c")
    assert {path.name for path in tmp_path.glob("*.png")} == {"s-figure-4.png", "s-figure-5.png"}
    assert page.count("(simulated data)") == 4
    assert "crowdpop fetch cm100k" in page and "published" not in page
    assert "simulated" in plot(result).get_suptitle()


def test_published_values_and_figure_6_appear_for_cm100k():
    named = replace(CROWD, name="CM100k", simulated=False)
    found = scenarios(named, scenarios="b", systems="random,knn,knn-normalized", repeats=1)
    page, figure = render(found), plot(found)
    assert figure.get_suptitle() == "Figure 6 on CM100k" and len(figure.axes) == 3
    assert f"| {FIGURE_6['b', 'knn', 'P@1', 'judged']:.4f} |" in page
    assert "imulated" not in page


@pytest.mark.usefixtures("no_real_data")
def test_simulated_results_say_so_and_never_replace_a_real_page(cli, tmp_path):
    quick = ["scenarios", "--scenario", "b", "--repeats", 1]
    code, out, _ = cli(*quick)
    assert code == 0 and "crowdpop fetch cm100k" in out
    (real := tmp_path / "real.md").write_text("# From CM100k")
    code, _, err = cli(*quick, "--out", real)
    assert code == 2 and "was kept" in err and real.read_text() == "# From CM100k"


@pytest.mark.usefixtures("no_real_data")
def test_the_command_prints_json_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "crowdpop", "scenarios", "--repeats", "1"]
    run = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
    printed = json.loads(run.stdout)
    assert printed["data"]["simulated"]
    assert {"scenario", "system", "metric", "view", "value", "low", "high"} <= set(
        printed["results"][0]
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "sympy", "scipy.stats", "matplotlib"}


@pytest.mark.parametrize("option", [("--scenario", "e"), ("--systems", "best"), ("--metrics", "x")])
def test_bad_options_exit_2(cli, option):
    code, out, err = cli("scenarios", *option)
    assert (code, out) == (2, "") and "Unknown" in err


# P@1 in the true view, from an independent run of 30 to 100 repeats, to two decimals.
TRUE_P1 = {
    "a": {"random": 0.29, "pop": 0.84, "avg": 0.84},
    "b": {"random": 0.29, "pop": 0.84, "avg": 0.80, "knn": 0.70, "knn-normalized": 0.52},
    "c": {"random": 0.29, "pop": 0.50, "avg": 0.60},
    "d": {"random": 0.29, "pop": 0.73, "avg": 0.57},
}


@pytest.mark.parametrize(
    ("published", "options"),
    [(FIGURE_5, {}), (FIGURE_6, {"scenarios": "b", "systems": "knn,knn-normalized"})],
    ids=["figure 5", "figure 6"],
)
def test_cm100k_matches_the_published_values(real_data, published, options):
    found = scenarios(real_data / "cm100k" / "ratings.txt", repeats=40, **options)
    for (scenario, system, metric, view), value in published.items():
        ours = found.estimate(system, metric, view, scenario=scenario)
        # Theirs are means of 10 repeats, with four times our variance, and break ties by id.
        allowed = 3.5 * ours.repeat_error * (1 + 4) ** 0.5 + (0.001 if "knn" in system else 0.0001)
        assert ours.value == pytest.approx(value, abs=allowed), ours
    for ours in found.estimates:
        if (ours.metric, ours.view) == ("P@1", "true"):
            allowed = 3.5 * ours.repeat_error * 2**0.5 + 0.005
            assert ours.value == pytest.approx(TRUE_P1[ours.scenario][ours.system], abs=allowed), (
                ours
            )

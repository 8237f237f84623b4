"""The true view and its intervals, against simulated worlds whose tastes are all known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from crowdpop.data.simulate import simulate_crowd
from crowdpop.evaluation.estimates import summarise
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.inference import Mean
from crowdpop.evaluation.metrics import parse_metrics
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments
from crowdpop.evaluation.systems import Systems
from crowdpop.experiments.discovery import SCENARIOS
from crowdpop.experiments.scenarios import scenarios


def measured(scenario, world, seed, repeats):
    """The estimates by (system, metric, view), with an "actual" view that knows every taste."""
    user, item = np.indices(world.tastes.shape, np.int32).reshape(2, -1)
    rating = np.where(world.tastes.ravel(), 4, 1).astype(np.float32)
    full = IndexedRatings.of(
        replace(world.ratings, user=user, item=item, rating=rating, known=None)
    )
    actual = Judgments(full, np.ones(len(full), bool))

    def design(table, rng):
        for split in SCENARIOS[scenario].draw(table, rng):
            yield replace(split, views={"true": split.views["true"], "actual": actual})

    systems = Systems.parse("random,pop,avg", {})
    experiment = Experiment(
        IndexedRatings.of(world.ratings),
        replace(SCENARIOS[scenario], draw=design),
        systems,
        parse_metrics("P@1,P@10"),
    )
    tallies = [experiment.repeat((seed, n)) for n in range(repeats)]
    estimates, _ = summarise(tallies, redrawn=SCENARIOS[scenario].redrawn)
    return {(e.system, e.metric, e.view): e for e in estimates}


@pytest.fixture(scope="module")
def worlds():
    return [simulate_crowd(users=500, items=120, judged=0.2, seed=seed) for seed in range(80)]


@pytest.mark.parametrize(("scenario", "repeats"), [("a", 5), ("b", 3), ("c", 1), ("d", 1)])
def test_the_true_view_is_right_on_average_and_its_intervals_cover(scenario, repeats, worlds):
    runs = [measured(scenario, world, seed, repeats) for seed, world in enumerate(worlds)]
    covered = []
    for system, metric in {key[:2] for key in runs[0]}:
        pairs = [(run[system, metric, "true"], run[system, metric, "actual"].value) for run in runs]
        errors = [estimate.value - actual for estimate, actual in pairs]
        assert abs(np.mean(errors)) < 3.5 * stats.sem(errors), (system, metric)
        covered += [estimate.low <= actual <= estimate.high for estimate, actual in pairs]
    assert 0.92 <= np.mean(covered) <= 0.99


def test_items_that_tie_for_the_top_raise_no_false_alarms():
    """All items are liked alike, so no system is better, but luck in one fold trains the others."""
    alarms = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        user, item = np.nonzero(rng.random((400, 30)) < 0.15)
        rating = np.where(rng.random(len(user)) < 0.5, 4, 1)
        crowd = pd.DataFrame({"user": user, "item": item, "rating": rating, "known": 1})
        result = scenarios(
            crowd, scenarios="a", systems="pop,avg", metrics="P@1", repeats=4, jobs=1
        )
        alarms.append(result.comparison("pop", "avg", "P@1", "true").significant)
    assert np.mean(alarms) <= 0.08


def test_only_lists_that_change_with_the_folds_widen_an_interval():
    hits = np.random.default_rng(0).random((10, 200)) < 0.3
    steady = Mean.ratio(np.tile(hits[0], (10, 1)), np.ones(hits.shape))
    assert steady.cross_validated(0.8).error == pytest.approx(steady.error)
    changing = Mean.ratio(hits, np.ones(hits.shape)).cross_validated(0.8)
    assert changing.error**2 == pytest.approx(2 * 0.3 * 0.7 / 200, rel=0.05)


def test_intervals_cover_the_variation_between_drawn_discoveries():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(400):
        chance = 0.3 + rng.normal(0, 0.05, (10, 1)) + rng.normal(0, 0.05, 300)
        mean = Mean.ratio(rng.random(chance.shape) < chance, np.ones(chance.shape))
        low, high = replace(mean, redrawn=True).share_interval()
        covered.append(low <= 0.3 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_repeating_the_same_data_does_not_narrow_an_interval():
    hits = np.random.default_rng(0).random(200) < 0.3
    once = Mean.ratio(hits, np.ones(200))
    assert Mean.ratio(10 * hits, np.full(200, 10)).share_interval() == pytest.approx(once.wilson())
    again = Mean.ratio(np.tile(hits, (10, 1)), np.ones((10, 200)))
    assert again.share_interval() == pytest.approx(once.wilson())


def test_the_paired_test_is_students():
    first, second = np.random.default_rng(0).random((2, 30))
    gap = Mean.ratio(first, np.ones(30)).minus(Mean.ratio(second, np.ones(30))).student()
    reference = stats.ttest_rel(first, second)
    assert gap.p_value() == pytest.approx(reference.pvalue)
    assert gap.value + gap.margin() == pytest.approx(reference.confidence_interval().high)


def test_no_hits_still_leaves_room_above_zero():
    low, high = Mean.ratio(np.zeros(100), np.ones(100)).share_interval()
    assert low == 0 and 0.02 < high < 0.05


def test_two_users_who_agree_prove_nothing():
    ones = np.ones(2)
    assert Mean.ratio(ones, ones).minus(Mean.ratio(0 * ones, ones)).student().p_value() == 0.5

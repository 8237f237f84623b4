"""Intervals and paired tests, against simulated worlds whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import calibration
from crowdpop.evaluation.estimates import summarise
from crowdpop.evaluation.inference import Mean, gap_in_shares
from crowdpop.evaluation.sums import MetricInView, Tally, UsedJudgments, WeightedSums
from crowdpop.experiments.evaluate import evaluate


@pytest.mark.parametrize("design", calibration.DESIGNS)
def test_intervals_cover_and_real_differences_are_found(design):
    """Two data sets can show only gross faults, such as a biased view. The study runs many."""
    records = calibration.study([design], 2, ["flat, 50% likes", "long tail, items differ"])
    rates = calibration.rates(records)
    assert (rates["coverage"] > 0.85).all() and (rates["gap coverage"] > 0.85).all()
    assert rates["power"].max() > 0.3


def coin_tosses(seed, liked, share):
    rng = np.random.default_rng(seed)
    user, item = np.nonzero(rng.random((300, 60)) < share)
    return pd.DataFrame({"user": user, "item": item, "rating": 1 * (rng.random(len(user)) < liked)})


def test_coin_tosses_give_no_wins_however_many_the_repeats():
    """Luck in one fold trains the others. Ordinary tests find a win in a quarter of these."""
    runs = [evaluate(coin_tosses(seed, 0.5, 0.2), repeats=5, jobs=1) for seed in range(60)]
    assert np.mean([bool(run.wins()) for run in runs]) <= 0.05
    chance = 0.5 * 0.2 * 0.2 / (1 - 0.8 * 0.2)
    estimates = [run.estimate("pop", "P@1", "observed") for run in runs]
    assert np.mean([row.low <= chance <= row.high for row in estimates]) >= 0.93


def test_a_result_is_worth_no_more_than_its_distinct_judgments():
    """Forty dislikes are recommended in all five folds, and the only like in just one."""
    weights, hits = np.append(np.full(40, 5.0), 1), np.append(np.zeros(40), 1)
    measure, size = MetricInView(None, "true", "P@1"), np.full(41, 5.0)
    folds = [UsedJudgments(np.zeros(n), np.arange(n), np.ones(n)) for n in (41, 40, 40, 40, 40)]
    sums = WeightedSums(hits, weights, weights, size, size)
    tally = Tally(["pop"], {measure: sums}, {measure: folds}, parts=5)
    (estimate,), _ = summarise([tally])
    assert estimate.high > stats.binomtest(0, 41).proportion_ci().high


def share(hits, users=500):
    return Mean.ratio(1.0 * (np.arange(users) < hits), np.ones(users))


def test_the_interval_of_independent_trials_is_clopper_and_pearsons():
    exact = stats.binomtest(7, 500).proportion_ci()
    assert share(7).share_interval() == pytest.approx(exact, rel=0.01)


def test_missing_by_luck_is_no_loss_but_missing_often_is():
    """Averaged over repeats, random's 2 hits in 500 look certain. One list's 0 hits are not."""
    steady = Mean.ratio(np.random.default_rng(0).random((20, 500)) < 0.004, np.ones((20, 500)))
    assert steady.minus(share(0)).student().p_value() < 0.001
    assert gap_in_shares(steady, share(0)).p_value() > 0.05
    assert gap_in_shares(share(20), share(0)).p_value() < 0.01


def test_all_the_metrics_of_a_view_are_one_family():
    log = coin_tosses(0, 0.5, np.linspace(0.15, 0.25, 60))
    alone = evaluate(log, systems="random,votes", metrics="P@10")
    among = evaluate(log, systems="random,votes", metrics="P@10,P@1,P@2")
    tests = [run.comparison("random", "votes", "P@10", "observed") for run in (alone, among)]
    assert tests[0].low == tests[1].low and tests[0].p_value < tests[1].p_value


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
    assert Mean.ratio(10 * hits, np.full(200, 10)).share_interval() == pytest.approx(
        once.share_interval()
    )
    again = Mean.ratio(np.tile(hits, (10, 1)), np.ones((10, 200)))
    assert again.share_interval() == pytest.approx(once.share_interval())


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

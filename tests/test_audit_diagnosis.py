"""The tests of assumptions, on logs whose case is known."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.diagnosis import HOLDS, ITEM, diagnosed, rejections, table, world
from crowdpop.evaluation.inference import LEVEL
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, diagnose
from crowdpop.experiments.shape import self_selection


@pytest.mark.parametrize("evidence", ["log", "sample", "known"])
def test_false_alarms_keep_their_level(evidence, monkeypatch):
    monkeypatch.setattr("crowdpop.experiments.auditing.residuals.FLIPS", 499)
    runs, cases = 10, [case for case in HOLDS if HOLDS[case]]
    if evidence == "log":
        runs, cases = 30, ["item-independent", "both"]
    alarms = sum(
        rejections(case, evidence, runs, varied=varied)["false alarm"]
        for case in cases
        for varied in (False, True)
    )
    assert alarms <= binom.ppf(0.99, 2 * runs * len(cases), LEVEL)


@pytest.mark.parametrize("evidence", ["log", "sample", "known"])
@pytest.mark.parametrize("case", [case for case in HOLDS if case != "both"])
def test_false_assumptions_are_rejected(case, evidence):
    found = rejections(case, evidence, 2, varied=True, users=4000)
    testable = {ITEM} if evidence == "log" else set(ASSUMPTIONS)
    assert all(found[name] == 2 for name in testable - HOLDS[case])


def test_a_log_alone_tests_only_item_independence():
    diagnosis = diagnosed("log", *world("neither", 0, varied=False))
    assert [diagnosis.standing(name) for name in ASSUMPTIONS] == ["rejected", *["untested"] * 2]


def from_model(r, a, b, users=4000):
    rng = np.random.default_rng(1)
    likes = rng.random((users, len(r))) < r
    rated = rng.random(likes.shape) < np.where(likes, a, b)
    return likes, rated, rng.random(likes.shape) < 0.5


def test_noise_in_pop_does_not_flatten_the_line():
    # With 200 users, least squares of votes on pop would be far from the slope 1 - b/a = -2.
    likes, rated, judged = from_model(np.linspace(0.3, 0.7, 1500), 0.1, 0.3, users=200)
    assert np.polyfit((rated & likes).sum(axis=0), rated.sum(axis=0), 1)[0] > -0.5
    diagnosis = diagnosed("log", likes, rated, judged)
    assert diagnosis.standing(ITEM) == "not-rejected"
    assert diagnosis.line == pytest.approx((0.1, 0.3), rel=0.15)


def test_an_affine_log_with_an_impossible_slope_is_rejected():
    fame = np.linspace(0.05, 0.3, 40)
    diagnosis = diagnosed("log", *from_model(np.full(40, 0.5), fame, fame))
    assert diagnosis.standing(ITEM) == "rejected"
    assert diagnosis.tests["line"].effect == pytest.approx(fame.std() / fame.mean(), abs=0.02)


@pytest.mark.parametrize("evidence", ["sample", "known"])
def test_effects_recover_the_spreads(evidence):
    a = np.tile([0.1, 0.3], 20)
    tests = diagnosed(evidence, *from_model(np.full(40, 0.5), a, 0.4 - a)).tests
    assert tests["liked"].low < a.std() / a.mean() < tests["liked"].high < 0.55
    # The log's shares of likes are 1/4 and 3/4: their gaps from 1/2 cancel.
    assert tests["mean-gap"].effect == pytest.approx(0, abs=0.02)
    gap = 0.25 if evidence == "sample" else 0.75 - 0.35 / 0.8
    assert tests["item-gaps"].effect == pytest.approx(gap, abs=0.02)
    assert tests["item-gaps"].p_value < LEVEL


def test_mean_gap_is_the_excess_of_likes():
    gap = diagnosed("sample", *from_model(np.full(20, 0.5), 0.3, 0.1)).tests["mean-gap"]
    assert 0.23 < gap.low < 0.25 < gap.high < 0.27


def test_a_sample_of_some_users_and_uneven_over_items_raises_no_alarm():
    likes, rated, judged = from_model(np.linspace(0.2, 0.8, 30), 0.2, 0.2)
    judged[2000:], judged[:1500, :15], judged[:, 0] = False, False, False
    rated[2000:, ::2] = False  # the users outside the sample behave differently
    tests = diagnosed("sample", likes, rated, judged).tests
    assert [name for name, misfit in tests.items() if misfit.p_value < LEVEL] == ["line"]


@pytest.mark.parametrize("judged", [0.01, 0.3])
def test_self_selection_is_the_spread_of_the_chance_of_a_judgment(judged):
    likes, rated, assigned = from_model(np.full(40, 0.5), *[judged * np.tile([0.5, 1.5], 20)] * 2)
    assert self_selection(table(rated, likes)) == pytest.approx(0.5, abs=0.05)
    assigned[:, :20] = False  # a survey of part of the catalogue is random within that part
    assert self_selection(table(assigned, likes)) is None


@pytest.mark.parametrize("evidence", ["log", "sample", "known"])
def test_too_few_users_test_nothing(evidence):
    assert not diagnosed(evidence, *world("neither", 0, varied=False, users=9)).tests


def test_a_long_tail_of_thin_items_is_still_rejected():
    chances = 0.5 / np.arange(1, 601)
    likes, rated, _ = from_model(np.full(600, 0.5), chances, chances, users=400)
    seen = rated.any(axis=0)
    assert diagnose(table(rated[:, seen], likes[:, seen])).standing(ITEM) == "rejected"

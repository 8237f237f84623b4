"""The poster's protocols and the null test."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from crowdpop.data.simulate import simulate_crowd, simulate_log
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.experiments.fairness import fairness
from crowdpop.experiments.protocols import PROTOCOLS, by_split
from crowdpop.pages.display import plot, render

FAME = 0.8 / np.arange(1, 301) ** 0.6
WORLD = simulate_log(0.5, FAME, FAME, users=300, sample=20)
LOG = WORLD.ratings
VOTES = np.bincount(LOG.item)
POSTER = dict.fromkeys(["random-split", "temporal", "flat", "strata"], False) | {
    "randomized": True,
    "test-only": True,
}


def split_of(protocol, ratings=LOG):
    (split,) = by_split({protocol: PROTOCOLS[protocol]}).values()
    return next(split.draw(IndexedRatings.of(ratings), np.random.default_rng(0)))


def test_a_shuffle_keeps_who_rated_what_and_the_values():
    shuffled = IndexedRatings.of(LOG).shuffled(np.random.default_rng(0))
    assert shuffled.ratings.user is LOG.user and shuffled.ratings.item is LOG.item
    assert sorted(shuffled.ratings.rating) == sorted(LOG.rating)
    assert 0.4 < np.mean(shuffled.relevant == LOG.relevant) < 0.6


def test_temporal_tests_on_the_latest_fifth_even_with_ties():
    time = LOG.timestamp // 1000
    test = split_of("temporal", replace(LOG, timestamp=time)).test
    assert test.sum() == len(LOG) // 5 and time[test].min() >= time[~test].max()


def test_flat_takes_equal_shares_from_as_many_top_items_as_it_can():
    skewed = simulate_log(0.5, FAME**2, FAME**2, users=600).ratings
    split, votes = split_of("flat", skewed), np.bincount(skewed.item)
    targets = split.trials[0].targets.items
    given = np.bincount(skewed.item[split.test], minlength=skewed.n_items)
    (each,) = set(given[targets])
    assert not given[~targets].any() and votes[targets].min() >= votes[~targets].max()
    assert each <= 0.8 * votes[targets].min() and given.sum() >= 0.2 * len(skewed)
    assert (targets.sum() + 1) * int(0.8 * votes[~targets].max()) < 0.2 * len(skewed)


def test_strata_are_the_popularity_deciles():
    strata = [trial.targets.items for trial in split_of("strata").trials]
    assert [items.sum() for items in strata] == [30] * 10 and (sum(strata) == 1).all()
    assert all(VOTES[strata[d]].min() >= VOTES[strata[d + 1]].max() for d in range(9))


def test_randomized_draws_targets_whatever_their_popularity():
    split = split_of("randomized")
    judge = split.trials[0].views["observed"]
    user, item = judge.data.ratings.user[judge.rows], judge.data.ratings.item[judge.rows]
    assert not split.training.contains(user, item).any()
    free = LOG.n_users - split.training.votes
    assert stats.chisquare(np.bincount(item), free / free.sum() * len(item)).pvalue > 0.001
    assert judge.data.relevant.mean() == pytest.approx(LOG.relevant.mean(), abs=0.03)


def test_the_verdicts_on_a_long_tailed_log():
    result = fairness(LOG, random=WORLD.sample)
    assert {verdict.protocol: verdict.fair for verdict in result.verdicts} == POSTER
    rows = {(e.protocol, e.data, e.metric) for e in result.estimates}
    assert len(rows) == 6 * 2 * 2
    assert "No unfairness detected: randomized; test-only." in render(result)
    assert len(plot(result).axes) == 12


@pytest.mark.parametrize("protocol", POSTER)
def test_a_protocol_gives_the_same_alone_as_among_the_others(protocol):
    options = {"shuffles": 3, "systems": "pop,knn", "random": WORLD.sample}
    together = fairness(LOG, **options)
    alone = fairness(LOG, protocols=protocol, **options)
    assert alone.verdicts == (together.verdict(protocol),)
    assert list(alone.estimates) == [row for row in together.estimates if row.protocol == protocol]


def test_a_function_trains_once_for_all_the_protocols_on_folds():
    calls = []

    def counted(train):
        calls.append(len(train))
        return train.item.value_counts()

    fairness(LOG, protocols="random-split,strata,randomized,test-only", systems=counted, shuffles=3)
    assert len(calls) == 5 * (1 + 3)


@pytest.mark.parametrize("protocol", ["randomized", "test-only"])
def test_false_alarms_stay_within_the_stated_level(protocol):
    log = simulate_log(0.5, FAME[:40], FAME[:40], users=60).ratings
    options = {"protocols": protocol, "metrics": "P@2,Recall@2", "shuffles": 4, "jobs": 1}
    runs = [fairness(log, level=0.2, seed=seed, **options) for seed in range(100)]
    alarms = sum(not run.verdict(protocol).fair for run in runs)
    assert 0 < alarms <= stats.binom.ppf(0.95, 100, 0.2)


def test_the_detectable_effect_shrinks_with_more_shuffles():
    few, many = (fairness(LOG, protocols="test-only", metrics="P@2", shuffles=n) for n in (5, 40))
    sizes = [result.verdict("test-only").detectable["P@2"] for result in (few, many)]
    gap = many.comparison("pop", "random", "P@2", "observed", data="shuffled")
    random = many.estimate("random", "P@2", "observed", data="shuffled")
    assert (gap.high - gap.low) / 2 / random.value < sizes[1] < sizes[0] / 2
    assert f"80% power for a gap of {sizes[1]:.1%} in P@2" in render(many)


def test_short_lists_raise_no_false_alarm():
    result = fairness(LOG, protocols="test-only", systems={"one": lambda train: ["0"]}, shuffles=5)
    assert result.systems == ["random", "one"] and result.verdict("test-only").fair


def test_scenario_b_fails_in_the_judged_view_and_passes_in_the_true_view():
    result = fairness(simulate_crowd().ratings, protocols="scenario-b")
    assert result.verdict("scenario-b", "judged").differing == ("pop",)
    assert result.verdict("scenario-b", "true").fair
    assert "scenario-b, true" in render(result)


def test_a_protocol_that_cannot_run_is_not_called_fair():
    undated = replace(LOG, timestamp=None)
    verdict = fairness(undated, protocols="temporal,flat", shuffles=3).verdict("temporal")
    assert verdict.fair is None and "timestamps" in verdict.note
    with pytest.raises(CrowdpopError, match="timestamps"):
        fairness(undated, protocols="temporal")
    nothing_liked = fairness(LOG.only(~LOG.relevant), protocols="test-only", shuffles=3)
    assert nothing_liked.verdict("test-only").fair is None


@pytest.mark.parametrize(("liked", "reason"), [(1, "nothing to shuffle"), (0.97, "too few likes")])
def test_an_unbiased_log_of_likes_is_not_called_unfair(liked, reason):
    """Users rate what they like, whatever the item, so popularity is truly the best order."""
    frame = simulate_log(FAME, 0.5, 0, users=300).ratings.to_frame()
    frame["rating"] = np.where(np.random.default_rng(0).random(len(frame)) < liked, 5, 1)
    result = fairness(frame, threshold=4)
    assert [verdict.fair for verdict in result.verdicts] == [None] * 6
    assert reason in result.verdict("random-split").note
    assert render(result, "text").startswith("No protocol could be tested")
    assert plot(result).axes


def test_a_log_in_which_no_user_can_score_is_not_tested():
    one_each = LOG.only(np.diff(LOG.user, prepend=-1) > 0)
    result = fairness(one_each, protocols="random-split,temporal,test-only", shuffles=3)
    assert [verdict.fair for verdict in result.verdicts] == [None] * 3
    assert "not tested" in render(result)


def test_the_luck_of_who_rated_what_is_no_unfairness():
    """Every pair is rated with one chance. Shuffles alone would call about a third unfair."""
    logs = [simulate_log([0.85] * 100, 0.2, 0.2, users=500, seed=n).ratings for n in range(30)]
    runs = [fairness(log, protocols="temporal", jobs=1) for log in logs]
    assert sum(not run.verdict("temporal").fair for run in runs) <= 1


def test_a_metric_of_the_lists_alone_is_refused():
    with pytest.raises(CrowdpopError, match="metric of accuracy"):
        fairness(LOG, metrics="P@10,coverage@10")


def test_a_billion_shuffles_are_refused_at_once():
    with pytest.raises(CrowdpopError, match="fewer repeats or shuffles"):
        fairness(LOG, shuffles=10**9)


@pytest.mark.parametrize("systems", ["random", "pop,f"])
def test_it_needs_an_honest_system(systems):
    with pytest.raises(CrowdpopError, match="against random"):
        fairness(LOG, systems=systems)


def test_the_command(cli, tmp_path):
    path = tmp_path / "log.csv"
    LOG.to_frame().to_csv(path, index=False)
    code, out, _ = cli("fairness", path, "--protocol", "random-split", "--shuffles", 5, "--json")
    printed = json.loads(out)
    assert code == 0 and [(p["protocol"], p["fair"]) for p in printed["protocols"]] == [
        ("random-split", False)
    ]
    assert {row["protocol"] for row in printed["results"]} == {"random-split"}


def test_movielens(real_data):
    result = fairness(real_data / "ml-latest-small" / "ratings.csv")
    assert {verdict.protocol: verdict.fair for verdict in result.verdicts} == POSTER
    reference = {
        "random-split": [0.0017, 0.076, 0.0025],
        "flat": [0.014, 0.032, 0.013],
        "strata": [0.002, 0.008, 0.0014],
    }
    for protocol, values in reference.items():
        where = {"protocol": protocol, "data": "shuffled"}
        found = [result.estimate(s, "P@10", "observed", **where).value for s in result.systems]
        assert found == pytest.approx(values, rel=0.1)


def test_cm100k_scenario_b(real_data):
    path = real_data / "cm100k" / "ratings.txt"
    result = fairness(path, protocols="scenario-b", metrics="P@1", shuffles=60)
    reference = {"judged": ([0.024, 0.009, 0.024], 0.002), "true": ([0.286, 0.289, 0.287], 0.025)}
    for view, (values, noise) in reference.items():
        found = [result.estimate(s, "P@1", view, data="shuffled").value for s in result.systems]
        assert found == pytest.approx(values, abs=noise)
    by_default = fairness(path, protocols="scenario-b")
    assert [by_default.verdict("scenario-b", view).fair for view in reference] == [False, True]

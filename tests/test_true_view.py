"""The true view, against simulated crowds whose users differ and whose tastes are all known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from crowdpop.data.simulate import simulate_crowd
from crowdpop.evaluation.estimates import summarise
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.metrics import parse_metrics
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parts import Judgments
from crowdpop.evaluation.systems import Systems
from crowdpop.experiments.discovery import SCENARIOS


def measured(scenario, world, seed, repeats):
    """The estimates by (system, metric, view), with an "actual" view that knows every taste."""
    user, item = np.indices(world.tastes.shape, np.int32).reshape(2, -1)
    rating = np.where(world.tastes.ravel(), 4, 1).astype(np.float32)
    full = IndexedRatings.of(
        replace(world.ratings, user=user, item=item, rating=rating, known=None)
    )
    actual = Judgments(full, np.ones(len(full), bool))

    def design(table, rng):
        for part in SCENARIOS[scenario].draw(table, rng):
            yield part.with_views(actual=actual)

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
    return [simulate_crowd(users=500, items=120, judged=0.2, seed=seed) for seed in range(40)]


@pytest.mark.parametrize(("scenario", "repeats"), [("a", 5), ("b", 3), ("c", 1), ("d", 1)])
def test_the_true_view_is_right_on_average_and_its_intervals_cover(scenario, repeats, worlds):
    runs = [measured(scenario, world, seed, repeats) for seed, world in enumerate(worlds)]
    covered = []
    for system, metric in {key[:2] for key in runs[0]}:
        pairs = [(run[system, metric, "true"], run[system, metric, "actual"].value) for run in runs]
        errors = [estimate.value - actual for estimate, actual in pairs]
        assert abs(np.mean(errors)) < 3.5 * stats.sem(errors), (system, metric)
        covered += [estimate.low <= actual <= estimate.high for estimate, actual in pairs]
    assert np.mean(covered) >= 0.93

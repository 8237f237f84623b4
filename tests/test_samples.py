"""A part of the log is refused as a random sample, and a random sample never is."""

import numpy as np
import pandas as pd
import pytest

from crowdpop.data.simulate import simulate_log
from crowdpop.errors import CrowdpopError
from crowdpop.experiments.evaluate import evaluate
from crowdpop.experiments.samples import require_random

FAME = 0.5 / np.arange(1, 1001) ** 0.7
LOG = simulate_log(0.5, FAME, FAME, users=200).ratings.to_frame()


def held_out(frame, kind):
    if kind == "leave-last-out":
        return frame.timestamp == frame.groupby("user").timestamp.transform("max")
    if kind == "temporal":
        return frame.timestamp > frame.timestamp.quantile(0.97)
    return np.random.default_rng(0).random(len(frame)) < 0.02


@pytest.mark.parametrize("kind", ["leave-last-out", "temporal", "random"])
def test_a_test_split_is_refused(kind):
    test = held_out(LOG, kind)
    with pytest.raises(CrowdpopError, match=r"not a random sample.*--test"):
        evaluate(LOG[~test], random=LOG[test])


@pytest.mark.parametrize("kind", ["leave-last-out", "temporal", "random"])
def test_a_test_split_of_movielens_is_refused(real_data, kind):
    frame = pd.read_csv(real_data / "ml-latest-small" / "ratings.csv")
    frame.columns = ["user", "item", "rating", "timestamp"]
    test = held_out(frame, kind)
    with pytest.raises(CrowdpopError, match="not a random sample"):
        evaluate(frame[~test], random=frame[test])


@pytest.mark.parametrize("share", [0.0005, 0.01, 1])
def test_random_samples_of_any_size_pass(share):
    world = simulate_log(0.5, FAME, FAME, users=200, sample=100)
    rng = np.random.default_rng(0)
    for _ in range(50):
        require_random(world.sample.only(rng.random(len(world.sample)) < share), world.ratings)


def test_coats_sample_passes(real_data):
    coat = real_data / "coat"
    assert "true" in evaluate(coat / "train.ascii", random=coat / "test.ascii").views

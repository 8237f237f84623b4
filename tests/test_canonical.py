"""Renaming ids and reordering rows leave the very same arrays."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdpop.data.reading import read_ratings, read_with_sample
from crowdpop.data.simulate import simulate_crowd, simulate_log, write_large_log


def arrays(ratings):
    columns = ratings.user, ratings.item, ratings.rating, ratings.known, ratings.timestamp
    return [column.tolist() for column in columns if column is not None]


def disguised(frame, seed, size=20_000):
    rng = np.random.default_rng(seed)
    renamed = {side: rng.permutation(size)[frame[side].astype(int)] for side in ("user", "item")}
    return frame.assign(**renamed).sample(frac=1, random_state=seed)


def assert_canonical(frame, seeds=range(3)):
    expected = arrays(read_ratings(frame, threshold=1))
    for seed in seeds:
        assert arrays(read_ratings(disguised(frame, seed), threshold=1)) == expected


def test_a_crowd_reads_back_as_it_was_simulated():
    crowd = simulate_crowd(users=200, items=150).ratings
    assert arrays(read_ratings(disguised(crowd.to_frame(), 0))) == arrays(crowd)
    pairs = crowd.user.astype(int) * crowd.n_items + crowd.item
    assert (np.diff(pairs) > 0).all()


@pytest.mark.parametrize("columns", [["rating", "timestamp"], ["rating"], []])
def test_a_sparse_log_with_many_twins(tmp_path, columns):
    write_large_log(tmp_path / "log.csv", ratings=3000, users=2000, items=4000)
    assert_canonical(pd.read_csv(tmp_path / "log.csv")[["user", "item", *columns]])


@pytest.mark.parametrize(
    "pairs",
    [
        [(n, n) for n in range(9)],
        [(n, n // 3) for n in range(9)],
        [(n // 3, n) for n in range(9)] + [(n, 99) for n in range(3)],
        [(u, i) for u in range(6) for i in range(6) if u // 2 == i // 2],
        [(u, i) for u in range(5) for i in range(5) if u != i],
        [(u, (u + step) % 12) for u in range(12) for step in range(3)],
        [(u, u + step) for u in range(40) for step in range(2)],
    ],
    ids=["matching", "stars", "private items", "blocks", "all but one", "ring", "chain"],
)
def test_symmetric_tables(pairs):
    assert_canonical(pd.DataFrame(pairs, columns=["user", "item"]), range(5))


@settings(max_examples=60)
@given(st.lists(st.tuples(*[st.integers(0, n) for n in (5, 5, 1, 1)]), min_size=1, max_size=20))
def test_small_tables_with_repeated_pairs(rows):
    assert_canonical(pd.DataFrame(rows, columns=["user", "item", "rating", "timestamp"]), [0])


def test_a_log_with_its_sample():
    world = simulate_log(np.linspace(0.1, 0.9, 20), 0.1, 0.02, users=100, sample=2)
    frames = [disguised(ratings.to_frame(), 1) for ratings in (world.ratings, world.sample)]
    log, sample = read_with_sample(*frames)
    assert (arrays(log), arrays(sample)) == (arrays(world.ratings), arrays(world.sample))


def test_codes_carry_no_sign_of_popularity(tmp_path):
    write_large_log(tmp_path / "log.parquet", ratings=30_000, users=1000, items=5000)
    ratings = read_ratings(tmp_path / "log.parquet")
    votes = pd.Series(np.bincount(ratings.item))
    assert abs(votes.corr(pd.Series(votes.index), method="spearman")) < 4 / len(votes) ** 0.5


def test_cm100k_is_known_by_its_content(real_data, tmp_path):
    ratings = read_ratings(real_data / "cm100k" / "ratings.txt")
    frame = ratings.to_frame().assign(user=ratings.user, item=ratings.item)
    copy = disguised(frame, 0).astype(int)
    copy.to_csv(tmp_path / "data.txt", sep="\t", header=False, index=False, lineterminator="\r\n")
    assert ratings.name == read_ratings(tmp_path / "data.txt").name == "CM100k"
    copy.iloc[0, 3] ^= 1
    copy.to_csv(tmp_path / "CM100k", index=False)
    assert read_ratings(tmp_path / "CM100k").name != "CM100k"

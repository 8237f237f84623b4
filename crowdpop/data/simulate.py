"""Simulated ratings, with the tastes behind them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdpop.data.memory import require_memory
from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError

BYTES_PER_PAIR = 32


@dataclass(frozen=True, eq=False)
class SimulatedWorld:
    """An id is the number that the user or item was drawn under. Unrated ones are left out."""

    ratings: Ratings
    tastes: NDArray[np.bool_] = field(repr=False)  # user × item, in the ratings' codes: liked?
    sample: Ratings | None = None


def simulate_crowd(
    *, users: int = 1054, items: int = 1084, judged: float = 0.0907, seed: int = 0
) -> SimulatedWorld:
    """A crowd like CM100k's: each user rates a random share of the items from 1 to 4.

    Items differ in quality and in fame, which go together; users differ in how much they like.
    People know famous items, and those they like, more often. The constants are fitted to
    CM100k's overall rates and its quantiles over items and users.
    """
    if not 0 < judged <= 1:
        raise CrowdpopError(f"judged is a share above 0 and up to 1, not {judged}.")
    _require_size(users, items)
    rng = np.random.default_rng(seed)
    quality, luck = rng.standard_normal((2, items))
    fame = 0.52 * quality + 0.85 * luck
    fame += 0.17 * np.maximum(fame, 0) ** 2  # a few hits that nearly everyone knows
    appeal = -1.15 + 0.77 * quality + 1.0 * rng.standard_normal((users, 1))
    tastes = rng.random((users, items), np.float32) < _logistic(appeal.astype(np.float32))
    user, item = _assign(rng, users, items, max(1, round(judged * items)))
    liked = tastes[user, item]
    known = rng.random(len(user)) < _logistic(-3.22 + 0.98 * fame[item] + 1.45 * liked)
    rating = np.where(liked, 3, 1) + (rng.random(len(user)) < np.where(liked, 0.21, 0.44))
    crowd = _ratings("simulated crowd", user, item, rating, tastes, threshold=3)
    return _world(tastes, replace(crowd, known=known))


def simulate_log(
    rel: ArrayLike,
    rated_rel: ArrayLike,
    rated_not_rel: ArrayLike,
    *,
    users: int = 1000,
    sample: int = 0,
    seed: int = 0,
) -> SimulatedWorld:
    """Self-selected five-star ratings from the paper's model, with timestamps in random order.

    The arguments are p(rel|i), p(rated|rel,i) and p(rated|¬rel,i): one per item, or one for all.
    With `sample`, each user also judges that many random items.

    >>> simulate_log([0.9, 0.4], 1, 1, users=50).ratings
    <Ratings simulated log: 100 ratings, 50 users, 2 items, relevant from 4>
    """
    chances = np.array(np.broadcast_arrays(np.atleast_1d(rel), rated_rel, rated_not_rel))
    r, a, b = chances
    if not ((chances >= 0) & (chances <= 1)).all():
        raise CrowdpopError("Every probability must lie between 0 and 1.")
    if not 0 <= sample <= len(r):
        raise CrowdpopError(f"A user can judge from 0 to {len(r)} items, not {sample}.")
    _require_size(users, len(r))
    rng = np.random.default_rng(seed)
    tastes = rng.random((users, len(r))) < r
    high = rng.integers(4, 6, tastes.shape, np.int8)
    low = rng.integers(1, 4, tastes.shape, np.int8)
    stars = np.where(tastes, high, low)
    user, item = np.nonzero(rng.random(tastes.shape) < np.where(tastes, a, b))
    if not len(user):
        raise CrowdpopError("Nobody rated anything. Raise the probabilities or the users.")
    log = _ratings("simulated log", user, item, stars[user, item], tastes, threshold=4)
    log = replace(log, timestamp=rng.permutation(len(user)).astype(np.float64))
    if not sample:
        return _world(tastes, log)
    user, item = _assign(rng, users, len(r), sample)
    judged = _ratings("simulated sample", user, item, stars[user, item], tastes, threshold=4)
    return _world(tastes, log, judged)


def write_large_log(path: Path, *, ratings: int, users: int, items: int, seed: int = 0) -> None:
    """Write about that many long-tailed five-star ratings with timestamps, for benchmarks.

    The file is Parquet if its name ends in `.parquet`, and CSV otherwise. Users are drawn a block
    at a time, so memory does not grow with the ratings.
    """
    import pyarrow as pa
    from pyarrow.csv import CSVWriter
    from pyarrow.parquet import ParquetWriter

    if not 0 < users <= ratings <= users * items // 4:
        raise CrowdpopError(
            "Ask for at least one rating a user, and at most a quarter of all pairs."
        )
    rng = np.random.default_rng(seed)
    fame = 1 / (rng.permutation(items) + 1 + items / 100) ** 1.3
    quality = 3.3 + 0.15 * np.log(fame / fame.mean()) + rng.normal(0, 0.4, items)
    activity = np.minimum(rng.lognormal(0, 1, users), 20)
    draws = _draws_for(ratings, activity, fame / fame.sum())
    tickets = np.repeat(np.arange(items), np.ceil(fame / fame.mean() * 200).astype(int))
    schema = pa.schema(
        {"user": pa.int32(), "item": pa.int32(), "rating": pa.int8(), "timestamp": pa.int64()}
    )
    with (ParquetWriter if path.suffix == ".parquet" else CSVWriter)(path, schema) as writer:
        for block in np.array_split(np.arange(users), -(-ratings // 1_000_000)):
            pairs = np.repeat(block, draws[block]) * items
            pairs = np.sort(pairs + rng.choice(tickets, len(pairs)))
            user, item = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], items)
            stars = np.rint(rng.normal(quality[item])).clip(1, 5)
            time = rng.integers(10**9, 12 * 10**8, len(user))
            writer.write_table(pa.table([user, item, stars, time], schema.names).cast(schema))


def _draws_for(ratings: int, activity: NDArray[Any], shares: NDArray[Any]) -> NDArray[np.int64]:
    """How often each user must draw, with replacement, to meet their share of distinct items."""
    grid = np.geomspace(1, 50 * len(shares), 100)
    distinct = [(1 - (1 - shares) ** draws).sum() for draws in grid]
    draws = np.interp(activity * ratings / activity.sum(), distinct, grid)
    return np.asarray(np.rint(draws), np.int64)


def _logistic(values: Any) -> Any:
    return 1 / (1 + np.exp(-values))


def _require_size(users: int, items: int) -> None:
    if users < 1 or items < 1:
        raise CrowdpopError(f"A world needs a user and an item, not {users} and {items}.")
    require_memory(f"A world of {users:,} users by {items:,} items", users * items * BYTES_PER_PAIR)


def _assign(
    rng: np.random.Generator, users: int, items: int, each: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """`each` random items for every user."""
    chosen = rng.random((users, items)).argpartition(each - 1)[:, :each]
    return np.repeat(np.arange(users), each), np.sort(chosen).ravel()


def _ratings(
    name: str, user: Any, item: Any, rating: Any, tastes: NDArray[np.bool_], *, threshold: float
) -> Ratings:
    users, items = tastes.shape
    return Ratings(
        user=user.astype(np.int32),
        item=item.astype(np.int32),
        rating=rating.astype(np.float32),
        user_ids=np.arange(users).astype(str).astype(object),
        item_ids=np.arange(items).astype(str).astype(object),
        threshold=float(threshold),
        name=name,
        simulated=True,
    )


def _world(
    tastes: NDArray[np.bool_], ratings: Ratings, sample: Ratings | None = None
) -> SimulatedWorld:
    users, items = ratings.present()
    if sample is not None:
        sampled_users, sampled_items = sample.present()
        users |= sampled_users
        items |= sampled_items
        sample = sample.within(users, items)
    return SimulatedWorld(ratings.within(users, items), tastes[np.ix_(users, items)], sample)

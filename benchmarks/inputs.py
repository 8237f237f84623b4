"""The generated inputs of the benchmarks. `python inputs.py NAME` writes one."""

import sys
from functools import partial
from pathlib import Path

LISTED_USERS, LISTED_ITEMS, LIST_LENGTH = 100_000, 20_000, 50


def log(path, ratings, users, items):
    from crowdpop.data.simulate import write_large_log

    write_large_log(path, ratings=ratings, users=users, items=items, seed=1)


def crowd(path, users):
    from crowdpop.data.simulate import simulate_crowd

    simulate_crowd(users=users, seed=1).ratings.to_frame().to_csv(path, index=False)


def pairs(path, users, items):
    """Five-star ratings of these pairs, each pair once."""
    import numpy as np
    import pandas as pd

    stars = np.random.default_rng(1).integers(1, 6, len(users))
    table = pd.DataFrame({"user": users, "item": items, "rating": stars})
    table.drop_duplicates(["user", "item"]).to_csv(path, index=False)


def rare_items(path):
    """1.8M ratings of about 950,000 items."""
    import numpy as np

    random = np.random.default_rng(1)
    head = (3000 * random.random(850_000) ** 3).astype(int)
    items = np.concatenate([np.arange(950_000), head])
    pairs(path, random.integers(100_000, size=len(items)), items)


def huge_user(path):
    """One user with 200,000 ratings, beside 20,000 users with 15 each."""
    import numpy as np

    random = np.random.default_rng(1)
    users = np.concatenate([np.zeros(200_000, int), np.repeat(np.arange(1, 20_001), 15)])
    usual = (200_000 * random.random(300_000) ** 4).astype(int)
    pairs(path, users, np.concatenate([np.arange(200_000), usual]))


def split_with_lists(path):
    """train.csv, test.csv and lists.csv, which has a list of distinct items for every user."""
    import numpy as np
    import pandas as pd

    log(path, 2_500_000, LISTED_USERS, LISTED_ITEMS)
    ratings = pd.read_csv(path)
    random = np.random.default_rng(1)
    is_test = random.random(len(ratings)) < 0.2
    ratings[~is_test].to_csv("train.csv", index=False)
    ratings[is_test].to_csv("test.csv", index=False)
    popular = ratings["item"][~is_test].value_counts().index.to_numpy()
    places = random.integers(1, 20, (LISTED_USERS, LIST_LENGTH)).cumsum(axis=1)
    lists = {
        "user": np.repeat(np.arange(LISTED_USERS), LIST_LENGTH),
        "item": popular[places.ravel()],
        "rank": np.tile(np.arange(1, LIST_LENGTH + 1), LISTED_USERS),
    }
    pd.DataFrame(lists).to_csv("lists.csv", index=False)


INPUTS = {
    "log-100k.csv": partial(log, ratings=10**5, users=1000, items=1700),
    "log-1m.csv": partial(log, ratings=10**6, users=6040, items=3700),
    "log-10m.parquet": partial(log, ratings=10**7, users=70_000, items=10_700),
    "log-100m.parquet": partial(log, ratings=10**8, users=480_000, items=17_770),
    "crowd-100k.csv": partial(crowd, users=1054),
    "crowd-1m.csv": partial(crowd, users=10_540),
    "crowd-10m.csv": partial(crowd, users=105_400),
    "light-users.csv": partial(log, ratings=200_000, users=100_000, items=10_000),
    "rare-items.csv": rare_items,
    "huge-user.csv": huge_user,
    "lists.csv": split_with_lists,
}

if __name__ == "__main__":
    INPUTS[sys.argv[1]](Path(sys.argv[1]))

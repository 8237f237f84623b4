"""How often saved runs are doubted, when fitted on the training ratings and when on all of them.

    python benchmarks/leaks.py ml-latest-small/ratings.csv

prints the table of docs/experiments.md. It needs the implicit library.
"""

import sys

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from implicit.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix

from crowdpop import evaluate

FITTING = {"random_state": 0, "num_threads": 1}


def models(log, shape):
    """Each model's name and its scores, users × items. The log is in order of time."""

    def matrix(rows, weights=1.0):
        values = np.broadcast_to(weights, len(rows)).astype(np.float32)
        return csr_matrix((values, (rows.user, rows.item)), shape)

    def factorised(model, cells):
        model.fit(cells, show_progress=False)
        return model.user_factors @ model.item_factors.T

    def by_item_similarity(profiles, cells):
        scaled = cells.multiply(np.maximum(cells.sum(axis=0), 1).A ** -0.5).tocsr()
        return (profiles @ scaled.T).toarray() @ scaled

    likes, rated = matrix(log[log.rating >= 4]), matrix(log)
    for factors in (8, 32, 96):
        yield f"ALS-{factors}", factorised(AlternatingLeastSquares(factors, **FITTING), likes)
    yield "ALS-all", factorised(AlternatingLeastSquares(32, **FITTING), rated)
    yield "BPR", factorised(BayesianPersonalizedRanking(32, **FITTING), likes)
    overlap = (likes @ likes.T).toarray()
    yield "ridge", overlap @ np.linalg.inv(overlap + 200 * np.eye(shape[0])) @ likes
    yield "item-kNN", by_item_similarity(likes, likes)
    lengths = np.sqrt(np.maximum(np.diag(overlap), 1))
    cosines = overlap / lengths / lengths[:, None] - np.eye(shape[0])
    yield "user-kNN", (cosines * (cosines >= np.sort(cosines)[:, [-30]])) @ likes

    recent = matrix(log, 0.75 ** log.groupby("user").cumcount(ascending=False))
    yield "recent-kNN", by_item_similarity(recent, rated)
    follows = csr_matrix((shape[1], shape[1]))
    for steps in range(1, 8):
        pairs = log.assign(before=log.groupby("user").item.shift(steps)).dropna()
        cells = pairs.before.astype(int), pairs.item
        follows += csr_matrix((np.ones(len(pairs)), cells), follows.shape)
    yield "Markov", (recent @ follows).toarray()


def saved(scores, train):
    scores = np.array(scores)
    scores[train.user, train.item] = -np.inf
    items = np.argpartition(-scores, 10)[:, :10]
    user = np.repeat(np.arange(len(scores)), 10)
    return pd.DataFrame({"user": user, "item": items.ravel(), "score": scores[user, items.ravel()]})


def main(file):
    log = pd.read_csv(file, header=0, names=["user", "item", "rating", "timestamp"])
    log = log.sort_values("timestamp", kind="stable")
    for side in ("user", "item"):
        log[side] = log[side].factorize(sort=True)[0]
    shape = log.user.max() + 1, log.item.max() + 1
    lateness = log.groupby("user").timestamp.rank(pct=True, method="first")
    splits = {
        "A random 20%": np.random.default_rng(1).random(len(log)) < 0.2,
        "Each user's last 20%": lateness > 0.8,
        "Each user's last half": lateness > 0.5,
        "Each user's last rating": lateness == 1,
        "The last 20% of all": np.arange(len(log)) > 0.8 * len(log),
    }
    leaky = dict(models(log, shape))
    print("| Test | Timestamps | Honest runs doubted | Leaky runs not doubted |")
    for name, is_test in splits.items():
        train, runs = log[~is_test], {}
        for model, scores in models(train, shape):
            runs[model], runs[f"leaky {model}"] = saved(scores, train), saved(leaky[model], train)
        for times, given in (("yes", train), ("no", train.drop(columns="timestamp"))):
            doubted = evaluate(given, test=log[is_test], runs=runs, metrics="P@10").doubted
            alarms = [model for model in leaky if model in doubted]
            missed = [model for model in leaky if f"leaky {model}" not in doubted]
            print(f"| {name} | {times} | {', '.join(alarms)} | {', '.join(missed)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

"""How well aimed judgments measure true precision, on simulated worlds whose tastes are known.

    python benchmarks/judgments.py [DRAWS]

prints the figures of docs/auditing.md. tests/test_audit_judging.py runs a small version.
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.experiments.auditing.aimed import Answers, aimed_estimates
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.auditing.selection import require_fair

K = 10
CUT_OFFS = {"P@10": K, "P@1": 1}  # as in an audit
SYSTEMS = ("candidate", "production", "pop")


@dataclass(frozen=True)
class World:
    pool: Pool
    chance_of_like: np.ndarray  # for each pair in the pool

    def tastes(self, rng):
        return rng.random(len(self.chance_of_like)) < self.chance_of_like

    def precision(self, tastes, system, metric="P@10"):
        return tastes[self.pool.listed(system, CUT_OFFS[metric])].mean()


def world(rng, *, likes, shared, lead, users=1000, items=5000):
    """Two personalised systems with a `shared` part of their lists, and one list for all.

    Users differ in generosity, items in quality, and the shared part is better liked than the
    rest. The candidate's own part has a `lead`, in log odds. With no lead, the two are alike.
    """
    picks = rng.integers(items - K, size=(users, 1)) + 7 * np.arange(2 * K)
    picks = K + picks % (items - K)
    in_both = rng.random((users, K)) < shared
    lists = {
        "candidate": picks[:, :K],
        "production": np.where(in_both, picks[:, :K], picks[:, K:]),
        "pop": np.tile(np.arange(K), (users, 1)),
    }
    no_rows = np.empty(0, np.int32)
    ids = np.arange(users).astype(str), np.arange(items).astype(str)
    catalogue = Ratings(no_rows, no_rows, no_rows, *ids, threshold=1, name="world")
    pool = Pool.of(catalogue, lists, np.ones(users, bool), K)
    user, item = np.divmod(pool.keys, items)
    candidate, production = pool.listed("candidate", K), pool.listed("production", K)
    appeal = rng.normal(0, 1, users)[user] + rng.normal(0, 0.5, items)[item]
    appeal += 1.0 * (candidate & production) + lead * (candidate & ~production)
    # Shift the appeal until the mean chance of a like is as asked.
    for _ in range(5):
        appeal += logit(likes) - logit(expit(appeal).mean())
    return World(pool, expit(appeal))


def respond(pool, budget, response, rng):
    """A draw, its chances, and which of its rows get an answer."""
    rows, chances = pool.draw(budget, rng)
    answered = np.ones(len(rows), bool)
    if response == "top half":
        answered = np.arange(len(rows)) < len(rows) // 2
    elif response == "half the users":
        answered = (rng.random(pool.n_users) < 0.5)[pool.keys[rows] // pool.ratings.n_items]
    return rows, chances, answered


def refusals(draws, *, budget, response, shared, seed=0):
    """How many fair parts of a draw are taken for unfair ones."""
    rng = np.random.default_rng(seed)
    pool, count = world(rng, likes=0.4, shared=shared, lead=0, users=300).pool, 0
    for _ in range(draws):
        rows, chances, answered = respond(pool, budget, response, rng)
        answers = Answers(rows[answered], answered[answered], 1 / chances[answered])
        try:
            require_fair([], pool, K, rows, answers)
        except CrowdpopError:
            count += 1
    return count


def judge(pool, tastes, budget, response, rng):
    rows, chances, answered = respond(pool, budget, response, rng)
    rows = rows[answered]
    answers = Answers(rows, tastes[rows], 1 / chances[answered])
    return aimed_estimates(pool, answers, CUT_OFFS.values())


def study(draws, *, budget, response, seed=0, **kind):
    """Over new tastes and draws: the least coverage of any precision and of any gap, how often a
    win goes to a system that is not the better one, and the largest mean error in P@10."""
    rng = np.random.default_rng(seed)
    made = world(rng, **kind)
    records, false_wins = [], 0
    for _ in range(draws):
        tastes = made.tastes(rng)
        estimates, gaps = judge(made.pool, tastes, budget, response, rng)
        truth = {}
        for row in estimates:
            actual = truth[row.system, row.metric] = made.precision(tastes, row.system, row.metric)
            if row.value is not None:
                covered = row.low <= actual <= row.high
                records.append(("precision", row.metric, row.system, covered, row.value - actual))
        wrong = False
        for gap in gaps:
            actual = truth[gap.first, gap.metric] - truth[gap.second, gap.metric]
            covered, pair = gap.low <= actual <= gap.high, f"{gap.first} - {gap.second}"
            records.append(("gap", gap.metric, pair, covered, gap.difference - actual))
            alike = not kind["lead"] and pair == "candidate - production"
            wrong |= gap.significant and (alike or gap.difference * actual <= 0)
        false_wins += wrong
    table = pd.DataFrame(records, columns=["kind", "metric", "of", "covered", "error"])
    groups = table.groupby(["kind", "metric", "of"])
    # With a small budget P@1 is seldom given, and a handful of intervals shows no rate.
    means = groups.mean()[groups.size() >= draws / 2]
    return {
        "precision": means.loc["precision", "covered"].min(),
        "gap": means.loc["gap", "covered"].min(),
        "false wins": false_wins / draws,
        "bias": means.xs("P@10", level="metric")["error"].abs().max(),
    }


def margins(draws, *, budget, times, seed=0, **kind):
    """The mean margin of candidate minus production: from `budget` aimed judgments, and from
    `times` as many of random pairs, of which only those in the pool are of any use."""
    rng = np.random.default_rng(seed)
    made = world(rng, **kind)
    pool, aimed, at_random = made.pool, [], []
    pairs = pool.n_users * pool.ratings.n_items
    for _ in range(draws):
        tastes = made.tastes(rng)
        _, gaps = judge(pool, tastes, budget, "all", rng)
        aimed.append((gaps[0].high - gaps[0].low) / 2)
        rows = np.flatnonzero(rng.random(len(tastes)) < times * budget / pairs)
        _, gaps = aimed_estimates(pool, Answers(rows, tastes[rows], np.ones(len(rows))), [K])
        at_random.append((gaps[0].high - gaps[0].low) / 2)
    return np.mean(aimed), np.mean(at_random)


def main(draws):
    print("| Likes | Budget | Answered | Precision covered | Gap covered | False wins | Bias |")
    responses = ("all", "top half", "half the users")
    for likes, budget, response in product((0.05, 0.4), (100, 1000), responses):
        results = []
        for shared, lead in ((0, 0), (0.8, 0), (0.8, 1)):
            kind = {"likes": likes, "shared": shared, "lead": lead, "users": 300}
            results.append(study(draws, budget=budget, response=response, **kind))
        cells = [f"{likes:.0%}", f"{budget:,}", response]
        for key, worst in (("precision", min), ("gap", min), ("false wins", max)):
            cells.append(f"{worst(result[key] for result in results):.1%}")
        cells.append(f"{max(result['bias'] for result in results):.4f}")
        print("|", " | ".join(cells), "|", flush=True)

    print("\n| Shared | 1,000 aimed | 50,000 random | 200,000 random | Times fewer |")
    for shared in (0, 0.5, 0.8):
        kind = {"likes": 0.4, "shared": shared, "lead": 0}
        aimed, fifty = margins(50, budget=1000, times=50, **kind)
        _, many = margins(50, budget=1000, times=200, **kind)
        fewer = 200 * (many / aimed) ** 2  # a margin falls with the root of the judgments
        print(f"| {shared:.0%} | ±{aimed:.3f} | ±{fifty:.3f} | ±{many:.3f} | {fewer:.0f} |")

    refused = []
    for budget, response, shared in product((100, 1000), responses[1:], (0, 0.8)):
        refused.append(refusals(draws // 4, budget=budget, response=response, shared=shared))
    print(f"\nFair parts refused: {sum(refused)} of {len(refused) * (draws // 4):,}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)

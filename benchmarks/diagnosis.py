"""False alarms and power of the tests of assumptions, on logs whose case is known.

    python benchmarks/diagnosis.py [RUNS]

prints the table of docs/audit-theory.md. tests/test_audit_diagnosis.py runs a small version.
"""

import sys
from collections import Counter

import numpy as np
from scipy.special import expit, logit

from crowdpop.data.ratings import Ratings
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, diagnose, diagnose_known

ITEM, LIKED, RELEVANCE = ASSUMPTIONS
HOLDS = {
    "item-independent": {ITEM, LIKED},
    "if liked": {LIKED},
    "relevance-independent": {RELEVANCE},
    "both": {ITEM, LIKED, RELEVANCE},
    "neither": set(),
}


def table(pairs, likes, known=None):
    user, item = np.nonzero(pairs)
    rating = np.where(likes[pairs], 5, 1).astype(np.float32)
    ids = map(np.arange, pairs.shape)
    return Ratings(user, item, rating, *ids, 4, "test", None if known is None else known[pairs])


def world(case, seed, *, varied, users=300, items=30, rate=0.1, judged=0.3):
    """Who likes, rates and judges what. `varied` users differ in activity, generosity and genre."""
    rng = np.random.default_rng([seed, varied])
    first, second = rate * rng.lognormal(-0.18, 0.6, (2, items))
    a, b = {
        "item-independent": (2 * rate, rate / 2),
        "if liked": (rate, first),
        "relevance-independent": (first, first),
        "both": (rate, rate),
        "neither": (first, second),
    }[case]
    appeal, activity = logit(rng.uniform(0.1, 0.7, items)), 1
    if varied:
        taste = rng.normal(0, 0.5, (users, 3)) @ rng.standard_normal((3, items))
        appeal = appeal + taste + rng.normal(0, 1.2, (users, 1))
        at_home = rng.integers(2, size=(users, 1)) == np.arange(items) % 2
        activity = np.minimum(rng.lognormal(-0.5, 1, (users, 1)), 4) * np.where(at_home, 1.25, 0.5)
    likes = rng.random((users, items)) < expit(appeal)
    rated = rng.random(likes.shape) < np.where(likes, a, b) * activity
    return likes, rated, rng.random(likes.shape) < judged


def diagnosed(evidence, likes, rated, judged, seed=0):
    if evidence == "known":
        return diagnose_known(table(judged, likes, rated), seed=seed)
    sample = table(judged, likes) if evidence == "sample" else None
    return diagnose(table(rated, likes), sample, seed=seed)


def rejections(case, evidence, runs, **size):
    """How often each assumption is rejected, and how often any true one is."""
    counts = Counter()
    for seed in range(runs):
        diagnosis = diagnosed(evidence, *world(case, seed, **size), seed)
        rejected = {name for name in ASSUMPTIONS if diagnosis.standing(name) == "rejected"}
        counts.update(rejected)
        counts["false alarm"] += bool(rejected & HOLDS[case])
    return counts


def main(runs):
    print("| Case | Evidence | False alarms | Item | If liked | Relevance |")
    for case in HOLDS:
        for evidence in ("log", "sample", "known"):
            alike = rejections(case, evidence, runs, varied=False, items=100)
            varied = rejections(case, evidence, runs, varied=True, items=100)
            cells = [case, evidence]
            for name in ("false alarm", *ASSUMPTIONS):
                cells.append(f"{100 * alike[name] / runs:.1f} / {100 * varied[name] / runs:.1f}")
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)

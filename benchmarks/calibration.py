"""False wins, coverage and power of the intervals, on simulated worlds whose truth is known.

python benchmarks/calibration.py [--data-sets N] [DESIGN ...]
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from crowdpop.data.reading import read_ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import generator
from crowdpop.evaluation.estimates import summarise
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.metrics import DEFAULT_METRICS, parse_metrics
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.request import Request
from crowdpop.evaluation.systems import ITEM_SCORES, Systems
from crowdpop.experiments.discovery import SCENARIOS, known_share_of_likes
from crowdpop.experiments.fairness import fairness
from crowdpop.experiments.setup import prepare

USERS, ITEMS = 500, 100
SYSTEMS = ("random", "pop", "avg", "votes")
REPEATS = (1, 2, 10)
ASSIGNED, SAMPLED, RHO = 0.2, 0.02, 0.8  # of pairs in a crowd, in a sample; of ratings in training
FLAT, LONG_TAIL = np.full(ITEMS, 0.2), 0.8 / np.arange(1, ITEMS + 1) ** 0.7
QUALITY = 0.1 + 0.4 * LONG_TAIL + 0.4 * np.random.default_rng(0).random(ITEMS)


class World(NamedTuple):
    """By item: the chance of being rated (in a crowd, known), and of being liked."""

    fame: np.ndarray
    liked: np.ndarray


WORLDS = {
    "flat, 50% likes": World(FLAT, np.full(ITEMS, 0.5)),
    "flat, 5% likes": World(FLAT, np.full(ITEMS, 0.05)),
    "long tail, 50% likes": World(LONG_TAIL, np.full(ITEMS, 0.5)),
    "long tail, 5% likes": World(LONG_TAIL, np.full(ITEMS, 0.05)),
    "long tail, items differ": World(LONG_TAIL, QUALITY),
}
DESIGNS = ("folds", "propensities", "one split", "one split, propensities", *SCENARIOS)


def draw_table(rated, likes, rng):
    user, item = np.nonzero(rng.random((USERS, ITEMS)) < rated)
    return pd.DataFrame({"user": user, "item": item, "rating": likes[user, item].astype(int)})


def draw_experiment(design, world, rng):
    """Designs without propensities have a small random sample."""
    likes = rng.random((USERS, ITEMS)) < world.liked
    if design in SCENARIOS:
        crowd = draw_table(ASSIGNED, likes, rng)
        crowd["known"] = rng.random(len(crowd)) < world.fame[crowd["item"]]
        data = IndexedRatings.of(read_ratings(crowd))
        systems, metrics = Systems.parse(SYSTEMS, {}), parse_metrics(DEFAULT_METRICS)
        return Experiment(data, SCENARIOS[design], systems, metrics)
    log, options = draw_table(world.fame, likes, rng), {}
    if "propensities" in design:
        options["propensities"] = log[["user", "item"]].assign(propensity=world.fame[log["item"]])
    else:
        options["random"] = draw_table(SAMPLED, likes, rng)
    if "one split" in design:
        trains = rng.random(len(log)) < RHO
        log, options["test"] = log[trains], log[~trains]
    return prepare(log, systems=SYSTEMS, **options).experiment


def chances(design, world, experiment, seed):
    """By item: a new user's chance of having it outside training; by view, that of then a hit."""
    ratings = experiment.data.ratings
    fame, liked = (values[ratings.item_ids.astype(int)] for values in world)
    judged = ASSIGNED if design in SCENARIOS else fame
    # The chances of discovering a judged like, a judged dislike and an unjudged pair.
    like, dislike, unjudged = 1, 1, 0
    if design == "b":
        like = dislike = fame
    if design == "c":
        shares = np.bincount(ratings.item, ratings.known) / np.bincount(ratings.item)
        like = dislike = unjudged = generator(*seed).permutation(shares)
    if design == "d":
        others = ratings.n_users * ratings.n_items - ratings.relevant.sum()
        like = known_share_of_likes(experiment.data)
        dislike = unjudged = (ratings.known & ~ratings.relevant).sum() / others
    discovered = judged * (liked * like + (1 - liked) * dislike) + (1 - judged) * unjudged
    free = 1 - RHO * discovered
    tested, left = judged * liked * like * (1 - RHO), judged * liked * (1 - RHO * like)
    hits = {"observed": tested / free, "judged": left / free}
    hits["true"] = (left + (1 - judged) * liked * (1 - RHO * unjudged)) / free
    if experiment.users != "all":  # only users with a relevant test item count
        hits["observed"] /= 1 - np.prod(1 - tested)
    return free, hits


def exposure(orders, free):
    """Orders × items × ranks: the chance that a new user gets that item at that rank."""
    shown = np.zeros((*orders.shape, 10))
    next_rank = np.tile(np.eye(10)[0], (len(orders), 1))
    for items in orders.T:
        taken = next_rank * free[items, None]
        shown[np.arange(len(orders)), items] = taken
        next_rank -= taken
        next_rank[:, 1:] += taken[:, :-1]
    return shown


def truths(design, world, experiment, tally, seed):
    """What the item orders of one repeat would score on new users, by (system, metric, view)."""
    free, hits = chances(design, world, experiment, seed)
    orders = []
    for system in SYSTEMS[1:]:
        for number, (part, _) in enumerate(tally.lists):
            request = Request(part, 10, (*seed, "split", number))
            orders.append(request.order_by(ITEM_SCORES[system](part)).items)
    shown = exposure(np.array(orders), free).reshape(len(SYSTEMS) - 1, -1, len(free), 10)
    values = {}
    for view, hit in hits.items():
        for k in (1, 10):
            values["random", f"P@{k}", view] = np.average(hit, weights=free)
            for system, its in zip(SYSTEMS[1:], shown.mean(axis=1), strict=True):
                values[system, f"P@{k}", view] = hit @ its[:, :k].mean(axis=1)
    return values


def trial(design, world_name, number):
    """One data set: a record for every interval and for every paired test."""
    world = WORLDS[world_name]
    try:
        experiment = draw_experiment(design, world, generator(number, design, world_name))
    except CrowdpopError as refusal:  # the checks on a sample or a test raise rare false alarms
        print(f"Left out data set {number} of {world_name}: {refusal}")
        return []
    split, keeping = experiment.split, replace(experiment, keep_lists=True)
    discovered = known_share_of_likes(experiment.data) if split.redrawn else 1.0
    tallies, actual, records = [], defaultdict(list), []
    for repeats in range(1, max(REPEATS) + 1):
        tallies.append(keeping.repeat((number, repeats)))
        for cell, value in truths(design, world, keeping, tallies[-1], (number, repeats)).items():
            actual[cell].append(value)
        if repeats in REPEATS:
            truth = {cell: np.mean(values) for cell, values in actual.items()}
            results = summarise(tallies, redrawn=split.redrawn, discovered=discovered)
            setting = {"design": design, "world": world_name, "data": number, "repeats": repeats}
            records += [setting | record for record in scored(*results, truth)]
    return records


def scored(estimates, comparisons, truth):
    for row in estimates:
        cell = row.system, row.metric, row.view
        if cell in truth and row.value is not None:
            covers = row.low <= truth[cell] <= row.high
            ends = {"low": row.low, "high": row.high, "truth": truth[cell]}
            yield {"view": row.view, "of": f"{row.system} {row.metric}", "covers": covers} | ends
    for row in comparisons:
        # nDCG has no closed form here. Its gap is 0 where all items have one chance of a hit.
        metric = row.metric.replace("nDCG", "P")
        gap = round(truth[row.first, metric, row.view] - truth[row.second, metric, row.view], 8)
        record = {"view": row.view, "false win": row.significant and gap * row.difference <= 0}
        if metric != row.metric:
            if np.ptp([truth[system, metric, row.view] for system in SYSTEMS]) < 1e-8:
                yield record
            continue
        if metric == "P@10" and abs(gap) > 0.25 * truth["random", metric, row.view]:
            record["found"] = row.significant and gap * row.difference > 0
        yield record | {"gap covers": row.low <= gap <= row.high}


def study(designs, data_sets, worlds=tuple(WORLDS), jobs=1):
    trials = []
    for design in designs:
        for world in worlds:
            trials += [delayed(trial)(design, world, number) for number in range(data_sets)]
    records = pd.DataFrame([record for one in Parallel(jobs)(trials) for record in one])
    return records.astype(dict.fromkeys(("covers", "gap covers", "false win"), float))


def rates(records):
    """By design and view. The worst rates are those of any one world and number of repeats."""
    views, settings = ["design", "view"], ["world", "repeats"]
    any_false = records.groupby([*views, *settings, "data"])["false win"].max()
    by_setting = records.groupby(views + settings).covers.mean()
    by_interval = records.groupby([*views, "of", "repeats"]).covers.mean()
    # The intervals do not claim to hold what a system scores on average over all training sets.
    average = records.groupby([*views, "of", *settings]).truth.transform("mean")
    holds = (records.low <= average) & (average <= records.high)
    retrained = records.assign(holds=holds).groupby([*views, "of", "world"]).holds.mean()
    columns = {
        "false wins": any_false.groupby(views).mean(),
        "worst false wins": any_false.groupby(views + settings).mean().groupby(views).max(),
        "coverage": records.groupby(views).covers.mean(),
        "worst coverage": by_setting.groupby(views).min(),
        "worst system": by_interval.groupby(views).min(),
        "gap coverage": records.groupby(views)["gap covers"].mean(),
        "worst if retrained": retrained.groupby(views).min(),
    }
    if "found" in records:
        columns["power"] = records.astype({"found": float}).groupby(views).found.mean()
    return pd.DataFrame(columns)


def false_alarms(fame, liked, protocols, number):
    """Which of these protocols, all fair on such a log, does the null test call unfair?"""
    rng = generator(number, "fairness")
    log = draw_table(fame, rng.random((USERS, ITEMS)) < liked, rng)
    log["timestamp"] = rng.permutation(len(log))
    result = fairness(log, protocols=protocols, seed=number, jobs=1)
    return {verdict.protocol: verdict.fair is False for verdict in result.verdicts}


def null_test_rates(data_sets, jobs):
    fair = {
        "flat": (FLAT, "random-split,temporal"),
        "long tail": (LONG_TAIL, "randomized,test-only"),
    }
    rows = {}
    for name, (fame, protocols) in fair.items():
        for liked in (0.05, 0.5, 0.85):
            trials = (delayed(false_alarms)(fame, liked, protocols, n) for n in range(data_sets))
            rows[f"{name}, {liked:.0%} likes"] = pd.DataFrame(Parallel(jobs)(trials)).mean()
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=[*DESIGNS, "fairness"], metavar="DESIGN")
    parser.add_argument("--data-sets", type=int, default=100, help="for each design and world")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for design in options.designs:
        if design == "fairness":
            table = null_test_rates(options.data_sets, options.jobs)
        elif design in DESIGNS:
            records = study([design], options.data_sets, jobs=options.jobs)
            table = rates(records)
            anywhere = records.groupby(["world", "repeats", "data"])["false win"].max()
            print(f"{design}: a false win in any view in {anywhere.mean():.1%} of the summaries")
        else:
            parser.error(f"choose from {'; '.join(DESIGNS)}; fairness")
        print(table.to_string(float_format="{:.1%}".format, na_rep="-"), flush=True)


if __name__ == "__main__":
    main()

"""Recommenders on ordinary ratings: Figure 1, or the user's own split and saved lists."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Unpack

import numpy as np

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings, Reading
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Mask
from crowdpop.evaluation.estimates import faults_of, summarise
from crowdpop.evaluation.metrics import DEFAULT_METRICS
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements, why_none_can_score
from crowdpop.evaluation.runner import Runner
from crowdpop.evaluation.sums import PartLists, Tally
from crowdpop.evaluation.systems import SystemsLike
from crowdpop.experiments.setup import Setup, prepare


@dataclass(frozen=True)
class UserCount:
    scored: int
    left_out: Mapping[str, int]  # by reason


@dataclass(frozen=True)
class RunSummary:
    file: str
    reading: Reading
    unknown_users: int  # not in the ratings: their lists are ignored
    unknown_items: int  # not in the ratings: each keeps its slot and is a miss
    longest: int  # the longest list, up to the largest cut-off
    without_list: Mapping[str, int]  # by view: users who count, and so score 0


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Evaluation(Measurements):
    """`ratings` is the first file: the training ratings, if there is a `test`."""

    repeats: int
    split: str  # its name
    user_rule: str
    users: Mapping[str, UserCount]  # by view
    test: Ratings | None
    sample: Ratings | None
    in_both: int  # pairs that were left out of the test, since they train
    new_items: int  # in the test alone
    runs: Mapping[str, RunSummary]
    no_true_view: tuple[str, ...]  # the metrics that have no sound estimate, if others have one
    lists: tuple[PartLists, ...] = ()  # of the first repeat, if they were kept

    def to_dict(self) -> dict[str, Any]:
        return {
            "repeats": self.repeats,
            "true_from": self.true_from,
            **super().to_dict(),
            "split": self.split,
            "user_rule": self.user_rule,
            "users": {view: asdict(count) for view, count in self.users.items()},
            "test": None if self.test is None else self.test.to_dict(),
            "sample": None if self.sample is None else self.sample.to_dict(),
            "pairs_in_both": self.in_both,
            "new_items": self.new_items,
            "runs": {name: asdict(run) for name, run in self.runs.items()},
            "no_true_view": list(self.no_true_view),
        }


def evaluate(
    source: Any = None,
    *,
    test: Any = None,
    split: str | None = None,
    runs: Mapping[str, Any] | None = None,
    random: Any = None,
    propensities: Any = None,
    systems: SystemsLike | None = None,
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    users: str | None = None,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> Evaluation:
    """Score recommenders on a file or a DataFrame of ratings.

    The test is five folds, a `split` ("temporal" or "leave-last-out"), or the ratings in `test`.
    `systems` are trained here. `runs` names saved lists, which need `test`, `random` or both.
    `users` is "all" (the default for folds), "with-test" or "with-test+new".

    Ordinary ratings give only the observed view. The true view needs either `random`, ratings
    of items that were assigned at random, or `propensities`, each pair's chance of being rated.
    """
    if runs is not None and len(runs) and test is None and random is None:
        raise CrowdpopError(
            "Saved runs are never cross-validated, since they have seen every fold. Give the "
            "ratings that they were not trained on with --test, a random sample with --random, "
            "or both."
        )
    repeats, seed = whole_number("repeats", repeats, 1), whole_number("seed", seed, 0)
    setup = prepare(
        source,
        test=test,
        split=split,
        runs=runs,
        random=random,
        propensities=propensities,
        systems=systems,
        metrics=metrics,
        users=users,
        **reading,
    )
    result = run_setup(
        setup, repeats=repeats, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
    )
    if not result.estimates:
        raise CrowdpopError(
            f"A random sample gives no sound estimate of {', '.join(result.no_true_view)}. "
            "Ask for P@k, Recall@k or anti-precision@k, or give --test."
        )
    return result


def run_setup(
    setup: Setup,
    *,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    shuffles: int = 0,
    keep_lists: bool = False,
) -> Evaluation:
    """Run the experiment. `shuffles` adds the view "shuffled", with no further training."""
    experiment = replace(
        setup.experiment, shuffles=shuffles, keep_lists=keep_lists or bool(setup.runs)
    )
    obstacle = why_none_can_score(setup.ratings)
    only_the_log = setup.test is None and setup.sample is None and not setup.runs
    if obstacle and only_the_log and experiment.users != "with-test+new":
        raise CrowdpopError(f"{setup.ratings.name}: {obstacle}")
    run = Runner(repeats * experiment.split.parts, jobs, scheduler, progress)
    tallies = run(experiment, [(seed, n) for n in range(repeats)])
    first = tallies[0]
    users = {view: _count(view, setup, first) for view in first.scored}
    if "observed" in users and not users["observed"].scored:
        raise CrowdpopError(
            "No user has both a training rating and a relevant test item, so nobody can be "
            "scored. Check --threshold, or score new users too with --users with-test+new."
        )
    no_true_view = []
    for metric in experiment.metrics:
        if setup.true_from and metric.kind.needs_judgments and not metric.kind.true:
            no_true_view.append(str(metric))
    estimates, comparisons = summarise(tallies)
    ratings = _alone(setup.ratings if setup.log is None else setup.log, setup)
    return Evaluation(
        ratings=ratings,
        seed=seed,
        estimates=tuple(estimates),
        comparisons=tuple(comparisons),
        faults=faults_of(run.faults),
        true_from=setup.true_from,
        repeats=repeats,
        split=experiment.split.name,
        user_rule=experiment.users,
        users=users,
        test=None if setup.test is None or setup.log is None else _alone(setup.test, setup),
        sample=setup.sample,
        in_both=setup.in_both,
        new_items=setup.ratings.n_items - ratings.n_items,
        runs={name: _run_summary(name, setup, first) for name in setup.runs},
        no_true_view=tuple(no_true_view),
        lists=tuple(first.lists) if keep_lists else (),
    )


def _alone(ratings: Ratings, setup: Setup) -> Ratings:
    """One file's ratings, without the users and items that only the other has."""
    if setup.log is None or setup.test is None:
        return ratings
    return ratings.within(*ratings.present())


def _count(view: str, setup: Setup, tally: Tally) -> UserCount:
    """Each user who is left out goes under the first reason that applies."""
    scored = tally.scored[view]
    reasons: dict[str, Mask] = {}
    if setup.experiment.users != "with-test+new":
        reasons["no training rating"] = ~tally.trained
    if view == "true" and setup.sample is not None:
        reasons["not in the random sample"] = ~setup.sample.present()[0]
        reasons["no saved list and no relevant test item"] = ~scored
    reasons["no relevant test item"] = ~scored
    left_out, unexplained = {}, ~scored
    for reason, applies in reasons.items():
        if (unexplained & applies).any():
            left_out[reason] = int(np.count_nonzero(unexplained & applies))
        unexplained = unexplained & ~applies
    return UserCount(int(scored.sum()), left_out)


def _run_summary(name: str, setup: Setup, tally: Tally) -> RunSummary:
    run, without_list = setup.runs[name], {}
    lengths = np.count_nonzero(tally.lists[0].lists[name] != NONE, axis=1)
    for view, users in tally.scored.items():
        without_list[view] = int(np.count_nonzero(users & (lengths == 0)))
    longest = int(lengths.max())
    return RunSummary(
        run.name, run.reading, run.unknown_users, run.unknown_items, longest, without_list
    )

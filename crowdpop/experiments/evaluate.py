"""Recommenders on ordinary ratings: Figure 1, or the user's own split and saved lists."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Unpack

import numpy as np

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Mask, generator
from crowdpop.evaluation.estimates import faults_of, summarise
from crowdpop.evaluation.metrics import DEFAULT_METRICS
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements, why_none_can_score
from crowdpop.evaluation.runner import Runner
from crowdpop.evaluation.sums import PartLists
from crowdpop.evaluation.systems import SystemsLike
from crowdpop.experiments.saved_runs import RunSummary, run_summary
from crowdpop.experiments.setup import Setup, prepare


@dataclass(frozen=True)
class UserCount:
    scored: int
    left_out: Mapping[str, int]  # by reason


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
    result = measure(
        setup, repeats=repeats, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
    )
    if not result.estimates:
        raise CrowdpopError(
            f"A random sample gives no sound estimate of {', '.join(result.no_true_view)}. "
            "Ask for P@k, Recall@k or anti-precision@k, or give --test."
        )
    return result


def measure(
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
    users = {view: _count(view, scored, first.trained) for view, scored in first.scored.items()}
    if "observed" in users and not users["observed"].scored:
        raise CrowdpopError(
            "No user has both a training rating and a relevant test item, so nobody can be "
            "scored. Check --threshold, or score new users too with --users with-test+new."
        )
    runs = {}
    for name, saved in setup.runs.items():
        part, lists = first.lists[0]
        runs[name] = run_summary(
            name, saved, lists[name], part, first.scored, generator(seed, name)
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
        runs=runs,
        no_true_view=tuple(no_true_view),
        lists=tuple(first.lists) if keep_lists else (),
    )


def _alone(ratings: Ratings, setup: Setup) -> Ratings:
    """One file's ratings, without the users and items that only the other has."""
    if setup.log is None or setup.test is None:
        return ratings
    return ratings.within(*ratings.present())


def _count(view: str, scored: Mask, trained: Mask) -> UserCount:
    other = "not in the random sample" if view == "true" else "no relevant test item"
    is_new = ~trained if trained.any() else np.zeros_like(trained)
    left_out = {
        "no training rating": int(np.count_nonzero(~scored & is_new)),
        other: int(np.count_nonzero(~scored & ~is_new)),
    }
    return UserCount(int(scored.sum()), {reason: n for reason, n in left_out.items() if n})

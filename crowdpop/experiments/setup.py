"""From the files and options that `evaluate` and `audit` take, to one experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from crowdpop.data.lists import SavedLists, read_lists
from crowdpop.data.options import ReadOptions
from crowdpop.data.propensities import read_propensities
from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Mask
from crowdpop.evaluation.experiment import Experiment
from crowdpop.evaluation.metrics import DEFAULT_METRICS, Metric, parse_metrics
from crowdpop.evaluation.options import one_of
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.splits import FIVE_FOLDS, NO_TEST, SPLITS, Split, fixed
from crowdpop.evaluation.systems import FEW_NEIGHBOURS, Systems, SystemsLike
from crowdpop.evaluation.views import USER_RULES
from crowdpop.experiments import given_split, samples

DEFAULT_SYSTEMS = ("random", "pop", "avg", "votes")
BASELINES = ("random", "pop")  # the default beside saved runs


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Setup:
    """What was read, all in the same codes, and the experiment on it."""

    experiment: Experiment
    log: Ratings | None  # the first file; None if saved runs are scored without one
    test: Ratings | None
    sample: Ratings | None
    runs: Mapping[str, SavedLists]
    in_both: int  # pairs that were left out of the test, since they train
    true_from: str | None  # "random sample" or "propensities"

    @property
    def ratings(self) -> Ratings:
        """The log and the test together."""
        return self.experiment.data.ratings


def prepare(
    source: Any,
    *,
    test: Any = None,
    split: str | None = None,
    runs: Mapping[str, Any] | None = None,
    random: Any = None,
    propensities: Any = None,
    systems: SystemsLike | None = None,
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    users: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Setup:
    """Check the options, then read the files. `evaluate` explains the arguments.

    Runs with no test are ranked against the whole log as training, and have no observed view.
    """
    if runs is not None and not isinstance(runs, Mapping):
        raise CrowdpopError("Name each saved run, as in runs={'mine': 'lists.csv'}.")
    runs = {str(name): run for name, run in (runs or {}).items()}
    wanted = parse_metrics(metrics)
    division = _division(split, test is not None, bool(runs))
    rule = one_of("users", users or (division.users if division else "with-test"), USER_RULES)
    if random is not None and propensities is not None:
        raise CrowdpopError(
            "A random sample and propensities are two estimates of true precision: give one."
        )
    if source is None:
        _require_no_training(test is not None and bool(runs), systems, wanted, rule)
        rule, systems = "with-test+new", ()
    elif systems is None:
        systems = BASELINES if runs else DEFAULT_SYSTEMS
    roster = Systems.parse(systems, FEW_NEIGHBOURS, runs=list(runs))

    held_out: Ratings | None
    if source is None:
        ratings, _, sample = samples.read_log(test, None, random, **reading)
        log, held_out, is_test, in_both = None, ratings, np.ones(len(ratings), bool), 0
    else:
        log, held_out, sample = samples.read_log(source, test, random, **reading)
        ratings, is_test, in_both = given_split.one_table(log, held_out)
    if division is None:
        share = None if propensities is None else given_split.training_share(ratings, is_test)
        division = fixed(is_test, share)
    obstacle = division.obstacle(ratings)
    if obstacle:
        raise CrowdpopError(f"Cannot make a {division.name} split of {ratings.name}: {obstacle}.")
    saved = {name: read_lists(run, ratings, is_test) for name, run in runs.items()}
    true_from = None
    if sample is not None:
        samples.require_both_kinds(sample)
        compared = np.ones(ratings.n_users, bool)
        if rule != "all":
            compared = tested_users(ratings, is_test) | _served(saved.values(), ratings)
        division, true_from = samples.with_sample(division, sample, compared), "random sample"
    elif propensities is not None:
        _require_weighable(division, ratings, is_test, saved)
        rated = read_propensities(propensities, ratings)
        division, true_from = samples.with_propensities(division, rated), "propensities"
    return Setup(
        experiment=Experiment(
            IndexedRatings.of(ratings), division, roster.with_lists(saved), wanted, users=rule
        ),
        log=log,
        test=held_out,
        sample=sample,
        runs=saved,
        in_both=in_both,
        true_from=true_from,
    )


def tested_users(ratings: Ratings, test: Mask) -> Mask:
    """Who has a relevant test item.

    Saved lists often cover only these users, so no other's missing list may count against them.
    """
    return np.bincount(ratings.user[test & ratings.relevant], minlength=ratings.n_users) > 0


def _division(name: str | None, has_test: bool, has_runs: bool) -> Split | None:
    """The split to make, or None for the user's own."""
    if has_test:
        if name is not None:
            raise CrowdpopError("--test is a split that you made, and --split makes one: give one.")
        return None
    if name is None:
        return NO_TEST if has_runs else FIVE_FOLDS
    if has_runs:
        raise CrowdpopError(
            "Saved runs cannot be trained again on a new split, and may have seen its test. "
            "In place of --split, give the ratings that they were not trained on with --test."
        )
    return SPLITS[one_of("split", name, SPLITS)]


def _require_no_training(
    has_runs_and_test: bool, systems: SystemsLike | None, metrics: list[Metric], rule: str
) -> None:
    if not has_runs_and_test:
        raise CrowdpopError("Name a file of ratings. Only --run with --test can do without one.")
    needy = [str(metric) for metric in metrics if not metric.kind.needs_judgments]
    if systems:
        needy.append("any system but a saved run")
    if rule == "all":
        needy.append("--users all")
    if needy:
        raise CrowdpopError(f"Name the file of training ratings too: {needy[0]} needs it.")


def _served(runs: Iterable[SavedLists], ratings: Ratings) -> Mask:
    """Who has a list in every run."""
    served = np.ones(ratings.n_users, bool)
    for run in runs:
        served &= np.bincount(run.user, minlength=ratings.n_users) > 0
    return served


def _require_weighable(
    split: Split, ratings: Ratings, test: Mask, runs: Mapping[str, SavedLists]
) -> None:
    """Propensities make the test stand for all pairs, so nothing may have been chosen by it."""
    if split.training_share is None:
        raise CrowdpopError(
            "Propensities can weight a test only if every rating had the same chance of being held "
            "out: the folds, or a --test that was drawn at random. That is not so here, so give "
            "a random sample with --random, or leave out --propensities."
        )
    samples.require_both_kinds(ratings)
    tested, served = tested_users(ratings, test), _served(runs.values(), ratings)
    if tested.any() and not tested.all() and served[tested].mean() > 2 * served[~tested].mean():
        raise CrowdpopError(
            "The saved lists mostly cover the users who have a relevant test item, which biases an "
            "estimate from propensities. Save lists for all users, or leave out --propensities."
        )

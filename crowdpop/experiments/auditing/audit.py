"""Should I follow the crowd? The experiments and the proofs, joined on one data set."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import generator
from crowdpop.evaluation.estimates import Comparison
from crowdpop.evaluation.inference import LEVEL
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import Measurements, select
from crowdpop.evaluation.systems import FEW_NEIGHBOURS, SKYLINES, Systems, SystemsLike
from crowdpop.experiments.auditing.diagnosis import Diagnosis, diagnose, diagnose_known
from crowdpop.experiments.auditing.guarantees import Bound, Case, bound, cases
from crowdpop.experiments.auditing.planning import LENGTH, Plan, plan
from crowdpop.experiments.evaluate import evaluate
from crowdpop.experiments.fairness import Fairness, fairness
from crowdpop.experiments.samples import read_log
from crowdpop.experiments.scenarios import scenarios
from crowdpop.experiments.shape import self_selection

BASELINES = ("random", "pop", "avg")
METRIC = f"P@{LENGTH}"  # the one that the verdict rests on
REPEATS = 5
SHUFFLES = 10
# Time goes by users × folds. With more users than this, one repeat is precise enough, and the null
# test takes this many of them at random.
MANY_USERS = 20_000


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Audit(Measurements):
    repeats: int
    log: Ratings  # what the systems train on: the ratings, or the known ones among them
    sample: Ratings | None  # the random judgments of the log's users and items
    true_from: str | None  # "random sample", "known column" or "propensities"
    null_test: Fairness | None  # None: a shuffle would change nothing
    diagnosis: Diagnosis
    cases: tuple[Case, ...]
    bound: Bound
    plan: Plan | None  # None: there is nothing to settle

    def pop_against_avg(self, view: str) -> Comparison | None:
        """Pop minus avg in METRIC, if the data gives both a value in that view."""
        return _pop_against_avg(self, view)

    def to_dict(self) -> dict[str, Any]:
        null_test = self.null_test and self.null_test.to_dict()
        return {
            **super().to_dict(),
            "repeats": self.repeats,
            "true_from": self.true_from,
            "reversals": [reversal.to_dict() for reversal in self.reversals()],
            "null_test": null_test
            and {
                key: null_test[key]
                for key in ("protocols", "data", "shuffles", "level", "results", "comparisons")
            },
            "level": LEVEL,
            "tests": [{"test": name, **asdict(m)} for name, m in self.diagnosis.tests.items()],
            "cases": [case.to_dict() for case in self.cases],
            **asdict(self.bound),
            "plan": self.plan and asdict(self.plan),
        }


def audit(
    source: Any,
    *,
    random: Any = None,
    propensities: Any = None,
    systems: SystemsLike = BASELINES,
    seed: int = 0,
    threshold: float | None = None,
    columns: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Ask whether an offline test on these ratings rewards popularity unfairly.

    True precision needs `random` (ratings of items that were assigned at random), `propensities`
    (each pair's chance of being rated) or, with neither, a `known` column on ratings that were all
    assigned at random. `systems` run beside random, pop and avg.
    """
    roster = _with_baselines(systems)
    ratings, sample = read_log(source, random, columns=columns, threshold=threshold)
    known = ratings.known if random is None and propensities is None else None
    if known is not None and self_selection(ratings):
        known = None
    log = ratings if known is None else ratings.only(known)
    _require_substance(log, "rating" if known is None else "rating of a known item")

    run: dict[str, Any] = {"systems": roster, "seed": seed, "jobs": jobs, "scheduler": scheduler}
    repeats = REPEATS if ratings.n_users <= MANY_USERS else 1
    can_shuffle = ratings.n_items > LENGTH and not ratings.relevant.all()
    first, second = _halves(progress) if can_shuffle else (progress, None)
    measured: Measurements
    if known is None:
        truth = {"random": sample, "propensities": propensities}
        measured = evaluate(ratings, repeats=repeats, progress=first, **truth, **run)
        true_from, protocol = measured.true_from, "random-split"
        diagnosis = diagnose(log, sample, seed=seed)
    else:
        measured = scenarios(ratings, scenarios="b", repeats=repeats, progress=first, **run)
        true_from, protocol = "known column", "scenario-b"
        diagnosis = diagnose_known(ratings, known, seed=seed)
    null_test = None
    if can_shuffle:
        null_test = fairness(
            _some_users(ratings, seed),
            protocols=protocol,
            metrics=METRIC,
            shuffles=SHUFFLES,
            progress=second,
            **run,
        )

    only_likes, gap = bool(log.relevant.all()), _pop_against_avg(measured, "true")
    settled = propensities is None and gap is not None and gap.significant
    return Audit(
        ratings=ratings,
        seed=measured.seed,
        estimates=tuple(row for row in measured.estimates if row.view != "judged"),
        comparisons=tuple(row for row in measured.comparisons if row.view != "judged"),
        faults=measured.faults,
        repeats=repeats,
        log=log,
        sample=sample,
        true_from=true_from,
        null_test=null_test,
        diagnosis=diagnosis,
        cases=cases(diagnosis, only_likes=only_likes),
        bound=bound(log),
        plan=None if settled or only_likes or log.n_items <= LENGTH else plan(log, seed),
    )


def _with_baselines(systems: SystemsLike) -> SystemsLike:
    roster = Systems.parse(systems, FEW_NEIGHBOURS)
    if set(roster.names) & set(SKYLINES):
        raise CrowdpopError(f"{' and '.join(SKYLINES)} see the test data: they cannot be audited.")
    return {name: roster.callables.get(name, name) for name in (*BASELINES, *roster.names)}


def _some_users(ratings: Ratings, seed: int) -> Ratings:
    drawn = generator(seed, "users").permutation(ratings.n_users) < MANY_USERS
    return ratings.within(drawn, np.ones(ratings.n_items, bool))


def _require_substance(log: Ratings, rating: str) -> None:
    for side, size in (("user", log.n_users), ("item", log.n_items)):
        if size < 2:
            raise CrowdpopError(f"{log.name} has only one {side}. An audit needs several.")
    if not np.any(log.relevant):
        raise CrowdpopError(
            f"No {rating} in {log.name} reaches the threshold of {log.threshold:g}, so no item is "
            "popular and there is nothing to audit. Set the lowest relevant one with --threshold."
        )


def _halves(progress: Progress | None) -> tuple[Progress | None, Progress | None]:
    if progress is None:
        return None, None
    return (
        lambda done, total: progress(50 * done // total, 100),
        lambda done, total: progress(50 + 50 * done // total, 100),
    )


def _pop_against_avg(result: Measurements, view: str) -> Comparison | None:
    wanted = {"first": "pop", "second": "avg", "metric": METRIC, "view": view}
    return next(iter(select(result.comparisons, **wanted)), None)

"""Is the offline winner truly better? The experiments, the judgments and the proofs, joined."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings
from crowdpop.documents.files import require_writable
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, generator
from crowdpop.evaluation.estimates import Comparison
from crowdpop.evaluation.metrics import DEFAULT_METRICS
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.pairs import IndexedRatings
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import select
from crowdpop.evaluation.splits import FIVE_FOLDS, NO_TEST
from crowdpop.evaluation.systems import SystemsLike
from crowdpop.experiments.auditing import judging
from crowdpop.experiments.auditing.aimed import true_precision
from crowdpop.experiments.auditing.diagnosis import diagnose, diagnose_known
from crowdpop.experiments.auditing.guarantees import bound, cases
from crowdpop.experiments.auditing.planning import Plan, plan
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.auditing.question import REFERENCES, Question
from crowdpop.experiments.auditing.result import Audit
from crowdpop.experiments.discovery import SCENARIOS
from crowdpop.experiments.evaluate import Evaluation, measure
from crowdpop.experiments.fairness import Fairness, fairness
from crowdpop.experiments.null_test import nothing_to_shuffle
from crowdpop.experiments.setup import Setup, prepare
from crowdpop.experiments.shape import self_selection

REPEATS = 5
SHUFFLES = 25  # of the held-out ratings, over all folds and repeats
NULL_SHUFFLES = 10
USUAL_BUDGET = 1000  # when no plan suggests one
# With more users or ratings than this, one repeat is precise enough, and so is a null test on
# this many.
MANY_USERS = 20_000
MANY_RATINGS = 200_000


def audit(
    source: Any,
    *,
    test: Any = None,
    split: str | None = None,
    runs: Mapping[str, Any] | None = None,
    systems: SystemsLike | None = None,
    baseline: str = "pop",
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    users: str | None = None,
    random: Any = None,
    propensities: Any = None,
    judged: Any = None,
    to_judge: str | Path | None = None,
    budget: int | None = None,
    require: str | Iterable[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> Audit:
    """Ask whether the `systems` and saved `runs` are truly better than the `baseline`.

    True precision needs one of `random` (ratings of items that were assigned at random),
    `propensities` (each pair's chance of being rated), a `known` column on ratings that were all
    assigned at random, or `judged`: one or a list of the files that `to_judge` wrote, filled in.
    `require` holds conditions such as "candidate > production on true P@10": see `Audit.gate`.
    The other arguments are as for `evaluate`.
    """
    seed = whole_number("seed", seed, 0)
    question = Question.parse(systems or REFERENCES, list(runs or {}), baseline, metrics, require)
    _check_sources(question, bool(runs), test, random, propensities, judged, to_judge)
    target = _file_to_judge(to_judge, budget)
    files = judging.read_judged(judged)
    depth = max([*question.cut_offs, *(file.depth for file in files)])
    setup = prepare(
        source,
        test=test,
        split=split,
        runs=runs,
        random=random,
        propensities=propensities,
        systems=question.systems,
        metrics=[*question.metrics, f"P@{depth}"],
        users=users,
        **reading,
    )
    log = setup.ratings
    in_folds = setup.experiment.split.parts > 1
    if in_folds and not (setup.true_from or files or target):
        setup, log = _with_known_column(setup)
    _require_substance(log, "rating" if log is setup.ratings else "rating of a known item")

    running: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
    measured = _measure(setup, progress=_stage(progress, 0, 70), **running)
    metric = f"P@{question.k}"
    estimates = [row for row in measured.estimates if row.view in ("observed", "true")]
    comparisons = [row for row in measured.comparisons if row.view in ("observed", "true")]
    pool = _pool(setup, log, measured, question, depth, running)
    response = None
    if files:
        answers, response = judging.answers_in(files, pool, max(question.cut_offs))
        true_estimates, true_comparisons = true_precision(pool, answers, question.cut_offs)
        estimates += true_estimates
        comparisons += true_comparisons

    true_from = "aimed judgments" if files else setup.true_from
    trusted = [] if true_from == "propensities" else select(comparisons, metric=metric, view="true")
    needed = _plan(pool, question, trusted)
    draw = None
    if target:
        size = budget or (needed.usual.targeted if needed and needed.usual else USUAL_BUDGET)
        rng = generator(seed, "draw", size, response.answered if response else 0)
        draw = judging.write_draw(target, pool, size, rng, setup.experiment.systems.callables)

    null_test = None
    if in_folds:
        null_test = _null_test(setup, question.k, progress=_stage(progress, 70, 100), **running)
    if true_from == "known column":
        diagnosis = diagnose_known(setup.ratings, seed=seed)
    else:
        diagnosis = diagnose(log, setup.sample, seed=seed)
    shuffled = select(measured.estimates, metric=metric, view="shuffled")
    evaluation = replace(
        measured,
        estimates=tuple(estimates),
        comparisons=tuple(comparisons),
        true_from=true_from,
        users={view: count for view, count in measured.users.items() if view != "judged"},
        lists=(),
    )
    return Audit(
        **vars(evaluation),
        baseline=question.baseline,
        models=question.models,
        metric=metric,
        shuffled={row.system: row for row in shuffled},
        requirements=question.requirements,
        draw=draw,
        response=response,
        plan=needed,
        log=log,
        null_test=null_test,
        diagnosis=diagnosis,
        cases=cases(diagnosis, only_likes=bool(log.relevant.all())),
        bound=bound(log),
    )


def _check_sources(
    question: Question,
    has_runs: bool,
    test: Any,
    random: Any,
    propensities: Any,
    judged: Any,
    to_judge: Any,
) -> None:
    """Refuse what these files could never answer."""
    if judged is not None and (random is not None or propensities is not None):
        raise CrowdpopError(
            "--judged, --random and --propensities each estimate true precision: give one."
        )
    is_untested = has_runs and test is None
    if is_untested and random is None and judged is None and to_judge is None:
        raise CrowdpopError(
            "Saved runs are never cross-validated, since they have seen every fold. Give the "
            "ratings that they were not trained on with --test, or ask for the true view alone "
            "with --random, --to-judge or --judged."
        )
    for required in question.requirements:
        if required.view == "observed" and is_untested:
            raise CrowdpopError(f"The requirement {required.text!r} needs --test for saved runs.")
        if required.view == "true" and judged is not None and not required.metric.startswith("P@"):
            raise CrowdpopError(f"--judged gives only P@k, so it cannot decide {required.text!r}.")


def _file_to_judge(to_judge: str | Path | None, budget: int | None) -> Path | None:
    if budget is not None:
        whole_number("budget", budget, 1)
        if to_judge is None:
            raise CrowdpopError("--budget is the number of pairs to draw: give --to-judge too.")
    if to_judge is None:
        return None
    path = Path(to_judge).expanduser()
    if path.suffix.lower() != ".csv":
        raise CrowdpopError(f"--to-judge writes CSV, so its name must end in .csv, unlike {path}.")
    require_writable(path)
    judging.require_unanswered(path)
    return path


def _with_known_column(setup: Setup) -> tuple[Setup, Ratings]:
    """Scenario b, if the ratings allow it. Also returns what is then the log."""
    ratings = setup.ratings
    if ratings.known is None or self_selection(ratings):
        return setup, ratings
    experiment = replace(setup.experiment, split=replace(SCENARIOS["b"], name=FIVE_FOLDS.name))
    changed = replace(setup, experiment=experiment, true_from="known column")
    return changed, ratings.only(ratings.known)


def _require_substance(log: Ratings, rating: str) -> None:
    for side, size in (("user", log.n_users), ("item", log.n_items)):
        if size < 2:
            raise CrowdpopError(f"{log.name} has only one {side}. An audit needs several.")
    if not np.any(log.relevant):
        raise CrowdpopError(
            f"No {rating} in {log.name} reaches the threshold of {log.threshold:g}, so no item is "
            "popular and there is nothing to audit. Set the lowest relevant one with --threshold."
        )


def _measure(setup: Setup, **running: Any) -> Evaluation:
    ratings, parts = setup.ratings, setup.experiment.split.parts
    is_large = ratings.n_users > MANY_USERS or len(ratings) > MANY_RATINGS
    repeats = 1 if is_large or parts == 1 or setup.experiment.systems.callables else REPEATS
    shuffles = 1 if is_large and parts > 1 else ceil(SHUFFLES / parts / repeats)
    if nothing_to_shuffle(ratings):
        shuffles = 0
    return measure(setup, repeats=repeats, shuffles=shuffles, keep_lists=parts == 1, **running)


def _pool(
    setup: Setup,
    log: Ratings,
    measured: Evaluation,
    question: Question,
    depth: int,
    running: dict[str, Any],
) -> Pool:
    """The contenders' lists: those of the single split, or else from training on the whole log."""
    if not measured.lists:
        systems = replace(setup.experiment.systems, names=question.contenders)
        whole = replace(setup.experiment, data=IndexedRatings.of(log), split=NO_TEST)
        setup = replace(setup, experiment=replace(whole, systems=systems, users=NO_TEST.users))
        measured = measure(setup, keep_lists=True, **running)
    part, lists = measured.lists[0]
    # Saved runs often cover only the users of a test, and nobody else must count against them.
    served = np.array([lists[system][:, 0] != NONE for system in question.contenders])
    expected = np.ones(log.n_users, bool)
    if part.test.any():
        expected = np.bincount(log.user[part.test & log.relevant], minlength=log.n_users) > 0
    own = np.isin(question.contenders, list(setup.runs))
    wanted = served.all(axis=0) | (expected & served[own].any(axis=0)) if own.any() else True
    pooled = {system: lists[system] for system in question.contenders}
    return Pool.of(log, pooled, part.training.users() & wanted, depth)


def _plan(pool: Pool, question: Question, true_gaps: Sequence[Comparison]) -> Plan | None:
    closed = [{row.first, row.second} for row in true_gaps if row.significant]
    rivals = [pair for pair in question.rivals if set(pair) not in closed]
    if not rivals or pool.ratings.n_items <= question.k:
        return None
    return plan(pool, rivals, question.k, len(question.cut_offs))


def _null_test(setup: Setup, k: int, **running: Any) -> Fairness | None:
    """The poster's test of the folds, which retrains the references on every shuffle."""
    ratings = setup.ratings
    order = generator(running["seed"], "users").permutation(ratings.n_users)
    activity = np.bincount(ratings.user, minlength=ratings.n_users)
    order = order[activity[order] <= MANY_RATINGS // 2][:MANY_USERS]
    drawn = np.zeros(ratings.n_users, bool)
    drawn[order[np.cumsum(activity[order]) <= MANY_RATINGS]] = True
    some = ratings.only(drawn[ratings.user])
    some = some.within(*some.present())
    if some.n_items <= k or nothing_to_shuffle(some):
        return None
    protocol = "scenario-b" if setup.true_from == "known column" else "random-split"
    return fairness(
        some,
        protocols=protocol,
        systems=REFERENCES,
        metrics=f"P@{k}",
        shuffles=NULL_SHUFFLES,
        **running,
    )


def _stage(progress: Progress | None, start: int, end: int) -> Progress | None:
    """Progress within one stage, as a percentage of the whole."""
    if progress is None:
        return None
    return lambda done, total: progress(start + (end - start) * done // total, 100)

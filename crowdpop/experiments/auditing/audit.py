"""Is the offline winner truly better? The experiments, the judgments and the proofs, joined."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings
from crowdpop.documents.files import require_writable
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import generator
from crowdpop.evaluation.metrics import DEFAULT_METRICS
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.parallel import Progress
from crowdpop.evaluation.results import select
from crowdpop.evaluation.systems import SystemsLike
from crowdpop.experiments.auditing import judging, measuring
from crowdpop.experiments.auditing.aimed import Answers, aimed_estimates
from crowdpop.experiments.auditing.diagnosis import diagnose, diagnose_known
from crowdpop.experiments.auditing.guarantees import bound, cases
from crowdpop.experiments.auditing.planning import Plan, plan
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.auditing.question import REFERENCES, AuditQuestion
from crowdpop.experiments.auditing.result import Audit
from crowdpop.experiments.evaluate import Evaluation, UserCount
from crowdpop.experiments.setup import prepare

USUAL_BUDGET = 1000  # when no plan suggests one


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
    assigned at random, or `judged`, which overrides them: one or a list of the files that
    `to_judge` wrote, filled in. `budget` is the number of pairs that `to_judge` gets.
    `require` holds conditions such as "candidate > production on true P@10": see `Audit.gate`.
    The other arguments are as for `evaluate`.
    """
    seed = whole_number("seed", seed, 0)
    run_names = list(runs) if isinstance(runs, Mapping) else []  # `prepare` refuses other forms
    question = AuditQuestion.parse(systems or REFERENCES, run_names, baseline, metrics, require)
    _require_answerable(
        question,
        has_test=not run_names or test is not None,
        has_truth=random is not None or judged is not None or to_judge is not None,
        has_judged=judged is not None,
    )
    target = _file_to_judge(to_judge, budget)
    files = judging.read_judged(judged)
    depth = max(question.cut_offs + tuple(map(judging.depth_of, files)))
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
    setup, log = measuring.with_known_column(setup)
    known_is_log = setup.true_from == "known column"
    _require_substance(log, "rating of a known item" if known_is_log else "rating")

    options: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
    measured = measuring.scores(setup, progress=_stage(progress, 0, 70), **options)
    if measured.lists:
        lists = measured.lists[0]
    else:
        lists = measuring.lists_from_whole_log(setup, log, question.contenders, **options)
    pool = measuring.pool_of(setup, lists, question.contenders, depth)
    evaluation, response = _in_views(measured, "observed", "true"), None
    if files:
        answers, response = judging.answers_in(files, pool, max(question.cut_offs))
        evaluation = _with_answers(measured, pool, answers, question.cut_offs)

    needed, draw = _plan(evaluation, pool, question), None
    if target:
        size = budget or _planned_budget(needed)
        rng = generator(seed, "draw", size, response.answered if response else 0)
        draw = judging.write_draw(target, pool, size, rng, setup.experiment.systems.callables)

    options["progress"] = _stage(progress, 70, 100)
    if known_is_log:
        diagnosis = diagnose_known(setup.ratings, seed=seed)
    else:
        diagnosis = diagnose(log, setup.sample, seed=seed)
    shuffled = select(measured.estimates, metric=f"P@{question.k}", view="shuffled")
    return Audit(
        **vars(evaluation),
        baseline=question.baseline,
        models=question.models,
        k=question.k,
        shuffled={row.system: row for row in shuffled},
        requirements=question.requirements,
        draw=draw,
        response=response,
        plan=needed,
        log=log,
        known_is_log=known_is_log,
        null_test=measuring.null_test_of_folds(setup, question.k, **options),
        diagnosis=diagnosis,
        cases=cases(diagnosis, only_likes=bool(log.relevant.all())),
        bound=bound(log),
    )


def _require_answerable(
    question: AuditQuestion, *, has_test: bool, has_truth: bool, has_judged: bool
) -> None:
    """Refuse what these files could never answer. Any system but a saved run has a test."""
    if not has_test and not has_truth:
        raise CrowdpopError(
            "Saved runs are never cross-validated, since they have seen every fold. Give the "
            "ratings that they were not trained on with --test, or ask for the true view alone "
            "with --random, --to-judge or --judged."
        )
    for required in question.requirements:
        if required.view == "observed" and not has_test:
            raise CrowdpopError(f"The requirement {required.text!r} needs --test for saved runs.")
        if required.view == "true" and has_judged and not required.metric.startswith("P@"):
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


def _require_substance(log: Ratings, rating: str) -> None:
    for side, size in (("user", log.n_users), ("item", log.n_items)):
        if size < 2:
            raise CrowdpopError(f"{log.name} has only one {side}. An audit needs several.")
    if not np.any(log.relevant):
        raise CrowdpopError(
            f"No {rating} in {log.name} reaches the threshold of {log.threshold:g}, so no item is "
            "popular and there is nothing to audit. Set the lowest relevant one with --threshold."
        )


def _in_views(measured: Evaluation, *views: str) -> Evaluation:
    return replace(
        measured,
        estimates=tuple(row for row in measured.estimates if row.view in views),
        comparisons=tuple(row for row in measured.comparisons if row.view in views),
        users={view: count for view, count in measured.users.items() if view in views},
        lists=(),
    )


def _with_answers(
    measured: Evaluation, pool: Pool, answers: Answers, cut_offs: Sequence[int]
) -> Evaluation:
    """The true view from aimed judgments, in place of any other."""
    observed = _in_views(measured, "observed")
    estimates, comparisons = aimed_estimates(pool, answers, cut_offs)
    left_out = pool.ratings.n_users - pool.n_users
    reasons = {"no training rating, or no list": left_out} if left_out else {}
    return replace(
        observed,
        estimates=observed.estimates + tuple(estimates),
        comparisons=observed.comparisons + tuple(comparisons),
        users={**observed.users, "true": UserCount(pool.n_users, reasons)},
        true_from="aimed judgments",
    )


def _plan(evaluation: Evaluation, pool: Pool, question: AuditQuestion) -> Plan | None:
    """The plan for the rivals whose true order is still open. Propensities settle no order."""
    settled = []
    if evaluation.true_from != "propensities":
        for win in evaluation.wins(metric=f"P@{question.k}", view="true"):
            settled.append({win.first, win.second})
    rivals = [pair for pair in question.rivals if set(pair) not in settled]
    if not rivals or pool.ratings.n_items <= question.k:
        return None
    return plan(pool, rivals, question.k, len(question.cut_offs))


def _planned_budget(needed: Plan | None) -> int:
    if needed is None or needed.usual is None:
        return USUAL_BUDGET
    return needed.usual.targeted


def _stage(progress: Progress | None, start: int, end: int) -> Progress | None:
    """Progress within one stage, as a percentage of the whole."""
    if progress is None:
        return None
    return lambda done, total: progress(start + (end - start) * done // total, 100)

"""An audit's findings as plain sentences, for the terminal and the page alike."""

from math import floor

from numpy import format_float_positional

from crowdpop.evaluation.estimates import Comparison
from crowdpop.experiments.auditing.audit import METRIC, Audit
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, LEAST_USERS, Standing
from crowdpop.experiments.auditing.guarantees import Case
from crowdpop.experiments.auditing.planning import LENGTH
from crowdpop.experiments.fairness import POWER
from crowdpop.pages.experiments import measurements as shared

NAMES = {
    "item-independent": "Item independence",
    "item-independent-if-liked": "Item independence for liked items",
    "relevance-independent": "Relevance independence",
    None: "No assumption",
}
GUARANTEES = {
    ("pop", "true"): "pop is truly optimal",
    ("pop", "observed"): "pop is optimal offline",
    ("avg", "true"): "avg is truly optimal",
    ("avg", "observed"): "avg is optimal offline",
    ("f_hat", "true"): "the best order offline is truly best",
}
EFFECTS = {
    "line": "the chance of being rated varies by {:.0%} of its mean, beyond what liking explains",
    "liked": "the chance of rating a liked item varies by {:.0%} of its mean",
    "disliked": "the chance of rating a disliked item varies by {:.0%} of its mean",
    "mean-gap": "an item's share of likes in the log, minus that outside it, averages {:+.2f}",
    "item-gaps": "the log's error in the share of likes varies by {:.2f} between items",
}
PREMISES = {
    "propensities": " That rests on the propensities.",
    "known column": " That rests on the items having been assigned at random.",
}
USUAL_GAP = 0.05


def title(result: Audit) -> str:
    return shared.titled(f"Audit of {result.ratings.name}", result.ratings)


def answer(result: Audit) -> str:
    """Should I follow the crowd? Only true precision can say, so without it this does not."""
    gap = result.pop_against_avg("true")
    if result.log.relevant.all():
        return f"Every rating in the log is positive, so avg carries no signal. {_alone(result)}"
    if gap is None:
        return _cannot_tell(result)
    if gap.significant:
        winner, loser = ("pop", "avg") if gap.difference > 0 else ("avg", "pop")
        lead = _difference(gap if gap.difference > 0 else gap.flipped())
        finding = f"{winner} is truly better than {loser}, by {lead} in {METRIC}"
    else:
        finding = f"pop against avg is not settled: pop minus avg is {_difference(gap)} in true "
        finding += METRIC
    return f"{_against_chance(result)}; {finding}.{PREMISES.get(result.true_from or '', '')}"


def _alone(result: Audit) -> str:
    if not result.pop_against_avg("true"):
        return "Likes alone cannot tell a good item from a well-known one."
    return f"{_against_chance(result)}.{PREMISES.get(result.true_from or '', '')}"


def _cannot_tell(result: Audit) -> str:
    if result.true_from:
        return f"Too few recommendations have a judgment in the {result.true_from} to tell."
    return (
        "This log alone cannot tell whether popularity is truly good: that takes a random sample."
    )


def _against_chance(result: Audit) -> str:
    wins = {(win.first, win.second) for win in result.wins(metric=METRIC, view="true")}
    if ("pop", "random") in wins:
        return "Following the crowd (pop) truly beats random"
    if ("random", "pop") in wins:
        return "Following the crowd (pop) is truly worse than random"
    return "Following the crowd (pop) is not shown to beat random"


def _difference(gap: Comparison) -> str:
    return f"{gap.difference:.3f} [{gap.low:.3f}, {gap.high:.3f}]"


def setting(result: Audit) -> str:
    lines = [shared.setting(result, result.repeats)]
    if result.sample is not None:
        lines.append(f"The random sample has {len(result.sample):,} judgments of these ids.")
    elif result.true_from == "known column":
        lines.append(f"The {len(result.log):,} ratings of known items are the log.")
    if result.null_test and (tested := result.null_test.ratings.n_users) < result.ratings.n_users:
        lines.append(f"The null test is on {tested:,} of the users, drawn at random.")
    return "\n".join(lines)


def orders(result: Audit) -> list[str]:
    lines = shared.wins_by_view(result, METRIC)
    if result.pop_against_avg("true") and not result.reversals():
        lines.append("No order is significantly reversed between the two views.")
    return lines


def warnings(result: Audit) -> list[str]:
    """Where the offline test misleads, or could."""
    return [*shared.reversal_lines(result), null_test(result)]


def null_test(result: Audit) -> str:
    if result.log.n_items <= LENGTH:
        return (
            f"A list of {LENGTH} holds all {result.log.n_items} items, so {METRIC} cannot tell "
            "systems apart and there is no null test. See P@1 in the report."
        )
    if (test := result.null_test) is None:
        return "There is no null test, since shuffling likes among likes changes nothing."
    verdict = next(verdict for verdict in test.verdicts if verdict.view == "observed")
    if verdict.fair is None:
        return f"The null test could not be run: {verdict.note}."
    if verdict.fair:
        if not (size := (verdict.detectable or {})[METRIC]):
            return "The null test shows nothing: on so few ratings, every system scores the same."
        return (
            "The null test finds no unfairness: with the ratings shuffled, no system differs from "
            f"random ({POWER:.0%} power for a gap of {size:.0%})."
        )
    value = {
        system: _three_digits(test.estimate(system, METRIC, "observed", data="shuffled").value or 0)
        for system in ("random", *verdict.differing)
    }
    scores = _listed([f"{value[system]} for {system}" for system in verdict.differing])
    return (
        "The offline test fails the null test: with the ratings shuffled, so that no system can "
        f"be better, {METRIC} is {scores}, against {value['random']} for random."
    )


def _three_digits(value: float) -> str:
    return format_float_positional(value, precision=3, fractional=False, trim="-")


def standing(result: Audit, case: Case) -> str:
    """Such as "rejected (p ≤ 0.001): ...", with the effect that weighs most against it."""
    if case.assumption is None:
        return "always holds"
    if case.p_value is None:
        return f"cannot be tested {_obstacle(result, case.assumption)}"
    tests = result.diagnosis.tests
    ran = [name for name in ASSUMPTIONS[case.assumption][1] if name in tests]
    name = min(ran, key=lambda name: tests[name].p_value)
    misfit, p = tests[name], f"p {p_value(case.p_value)}"
    if case.standing == Standing.REJECTED:
        return f"rejected ({p}): {EFFECTS[name].format(misfit.effect)}"
    largest = EFFECTS[name].format(max(misfit.low, misfit.high, key=abs))
    return f"not rejected ({p}), which does not make it true: it may be that {largest}"


def _obstacle(result: Audit, assumption: str) -> str:
    if result.log.n_users < LEAST_USERS:
        return f"with fewer than {LEAST_USERS} users"
    if result.true_from in ("random sample", "known column"):
        return "with so few judgments"
    return "from likes alone" if assumption == "item-independent" else "without a random sample"


def p_value(p: float) -> str:
    return "≤ 0.001" if p <= 0.001 else f"= {p:.3f}"


def guarantees(result: Audit) -> list[str]:
    """Which cases are closed, and what would follow in each of the others."""
    *assumed, free = result.cases
    rejected = [case for case in assumed if case.standing == Standing.REJECTED]
    lines = [
        f"If {NAMES[case.assumption].lower()} holds, it is proved that {_proved(case)}."
        for case in assumed
        if case not in rejected and case.proved
    ]
    if rejected:
        names = _listed([NAMES[case.assumption].lower() for case in rejected])
        names = "all three assumptions" if len(rejected) == len(ASSUMPTIONS) else names
        lines.insert(0, f"The data rejects {names}, so those guarantees do not apply.")
    sentence = free.check.sentence
    return [*lines, f"With no assumption, {sentence[0].lower()}{sentence[1:]}"]


def _proved(case: Case) -> str:
    return _listed([GUARANTEES[question] for question in case.proved])


def _listed(parts: list[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def offline_lead(result: Audit) -> str:
    """Why popularity's winning offline is no evidence."""
    rounded_down = floor(round(result.bound.kappa * 100, 6)) / 100
    return (
        "In the paper's model, whatever users like, pop's expected offline P@1 is no lower than "
        f"avg's, and at least κ = {rounded_down:.2f} of the best for any one order of the items."
    )


def advice(result: Audit) -> str | None:
    if (plan := result.plan) is None:
        return None
    need = next((need for need in plan.needs if need.gap == USUAL_GAP), None)
    if need is None:
        return (
            f"In one fold pop and avg differ in {plan.differing:.1%} of their recommendations, so "
            f"their true {METRIC} there differs by at most {plan.differing:.3f}."
        )
    beyond = " (more than there are user-item pairs)" if need.at_random > plan.pairs else ""
    return (
        f"About {roughly(need.at_random)} random judgments in all{beyond} would probably settle "
        f"pop against avg if their true {METRIC} differs by {need.gap}, or "
        f"{roughly(need.targeted)} judgments of just the recommendations on which they differ."
    )


def roughly(count: int) -> str:
    """
    >>> roughly(39_245)
    '39,000'
    """
    return f"{round(count, 2 - len(str(count))):,}"


def remarks(result: Audit) -> list[str]:
    # The answer has already said what the notes on the data do.
    lines = [line for line in shared.remarks(result) if line not in result.notes]
    if result.ratings.known is not None and result.true_from != "known column":
        reason = (
            f"truth comes from the {result.true_from}"
            if result.true_from
            else "some items are rated far more often than random assignment would allow"
        )
        lines.append(f"The known column is not used, since {reason}.")
    return lines

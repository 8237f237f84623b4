"""The audit's answer, in words to act on."""

from typing import NamedTuple

from crowdpop.documents.tree import Block, Bullets, Code, Strong, Text, joined
from crowdpop.evaluation.estimates import SystemComparison
from crowdpop.experiments.auditing.planning import Plan
from crowdpop.experiments.auditing.requirements import Evidence, Ruling
from crowdpop.experiments.auditing.result import Audit, Lead
from crowdpop.experiments.null_test import DETECTION_POWER, nothing_to_shuffle
from crowdpop.pages import measurements as shared

OUTCOMES = {
    Evidence.MET: "Met",
    Evidence.WORSE: "Failed, since the opposite is shown",
    Evidence.UNPROVEN: "Failed for lack of evidence",
}


class _Order(NamedTuple):
    winner: str
    loser: str


def answer_blocks(result: Audit) -> Block:
    answer = _following_the_crowd(result)
    for system in result.doubted:
        answer.append(f"Do not trust the offline scores of {system}: it may have seen the test.")
    answer += [_standing(result, lead) for lead in result.leads]
    findings: list[Text] = [[Strong("Offline:"), " ", _offline(result)]]
    if "observed" in result.views:
        findings.append([Strong("Shuffled:"), " ", _shuffled(result)])
    findings += [[Strong("In truth:"), " ", _truth(result)], next_line(result)]
    requirements = [_requirement(result, outcome) for outcome in result.outcomes]
    return [" ".join(answer), Bullets(findings), Bullets(requirements)]


def _requirement(result: Audit, outcome: Ruling) -> Text:
    required, evidence, gap, winner = outcome
    finding = OUTCOMES[evidence]
    if winner and evidence == Evidence.UNPROVEN:
        finding += f", since {winner} may have seen the test"
    elif winner:
        finding += shared.scope(result, required.view, winner)
    difference = _difference(gap) if gap else "the data gives no estimate of that gap"
    return [Strong(f"{finding}:"), " ", Code(required.text), f"; {difference}."]


def _following_the_crowd(result: Audit) -> list[str]:
    """The paper's own question, for an audit with no model of the user's."""
    if result.models != ("avg",) or result.baseline != "pop":
        return []
    if result.true_from is None:
        return ["This log alone cannot tell whether popularity is truly good."]
    gap = result.gap("pop", "random", result.metric, "true")
    if gap is None:
        return []
    finding = {
        Evidence.MET: "truly beats",
        Evidence.WORSE: "is truly worse than",
        Evidence.UNPROVEN: "is not shown to beat",
    }[Evidence.of(gap)]
    return [f"Following the crowd (pop) {finding} random{shared.scope(result, 'true')}."]


def _standing(result: Audit, lead: Lead) -> str:
    offline, truth = _order(lead.observed), _order(lead.true)
    premise = shared.scope(result, "true")
    if truth and lead.standing == "reversed":
        return (
            f"The offline lead of {truth.loser} is reversed: {truth.winner} is truly better than "
            f"{truth.loser}{premise}."
        )
    if truth and offline:
        return (
            f"The lead of {truth.winner} is real: it is truly better than {truth.loser}{premise}."
        )
    if truth:
        return f"In truth, {truth.winner} is better than {truth.loser}{premise}."
    if offline:
        return (
            f"The offline lead of {offline.winner} over {offline.loser} is unproven: "
            f"{offline.winner} may be truly worse."
        )
    return f"Between {lead.model} and {result.baseline}, a lead is unproven: either may be better."


def _order(gap: SystemComparison | None) -> _Order | None:
    """Which system is ahead, if the gap is significant."""
    if gap is None or not gap.significant:
        return None
    if gap.difference > 0:
        return _Order(gap.first, gap.second)
    return _Order(gap.second, gap.first)


def _difference(gap: SystemComparison) -> str:
    digits = 3 if gap.view == "true" else 4
    low, high = f"{gap.low:+.{digits}f}", f"{gap.high:+.{digits}f}"
    text = f"{gap.first} minus {gap.second} is {gap.difference:+.{digits}f} [{low}, {high}]"
    if not gap.significant and gap.low * gap.high > 0:
        text += ", which among so many comparisons may be chance"
    return text


def _offline(result: Audit) -> str:
    if "observed" not in result.views:
        return "not measured, since saved runs need their held-out ratings (--test)."
    scores = {}
    for system in result.systems:
        scores[system] = result.estimate(system, result.metric, "observed").value or 0
    best = max(scores.values())
    if not best:
        return f"no system has a hit in {result.metric}, so the test shows nothing."
    leaders = []
    for system, score in scores.items():
        if score == best:
            leaders.append(system + shared.scope(result, "observed", system))
    wins = shared.wins(result, result.metric, "observed")
    return f"{result.metric} is highest for {' and '.join(leaders)}. Tested in pairs: {wins}."


def _shuffled(result: Audit) -> str:
    if not result.shuffled:
        return f"not done: {nothing_to_shuffle(result.log)}."
    shares = []
    for system in (*result.models, result.baseline):
        remains = result.remains(system)
        if remains is not None:
            shares.append(f"{remains:.0%} for {system}")
    if not shares:
        return "there is no score to keep."
    return (
        "with the held-out ratings shuffled, the share of the score that remains is "
        f"{', '.join(shares)}. That much comes from finding what users rate, liked or not."
    )


def _truth(result: Audit) -> str:
    if result.true_from is None:
        return "unknown. A log does not say what users think of the items that they did not rate."
    gaps = []
    for lead in result.leads:
        if lead.true:
            gaps.append(_difference(lead.true))
        else:
            gaps.append(f"too few are judged to compare {lead.model} with {result.baseline}")
    return (
        f"in {result.metric}, the share of recommendations that users like, {'; '.join(gaps)} "
        f"(from the {result.true_from}{shared.scope(result, 'true')})."
    )


def next_line(result: Audit) -> Text:
    steps: list[Text] = []
    for system in result.doubted:
        steps.append(f"Check that {system} was fitted on the training ratings alone.")
    if result.doubted and result.runs and result.ratings.timestamp is None:
        steps.append("If a run follows each user's latest ratings, give the training timestamps.")
    for lead in result.leads:
        truth = _order(lead.true)
        if truth:
            steps.append(f"Prefer {truth.winner} to {truth.loser}{shared.scope(result, 'true')}.")
    if any(lead.standing == "unproven" for lead in result.leads):
        steps.append("Do not act on an unproven lead.")
    draw, response = result.draw, result.response
    if draw:
        steps += [
            f"Ask about the {draw.pairs:,} pairs in {draw.file}, from the top down, and put 1 or 0 "
            "in its column liked. You may stop at any row. Then repeat this command with",
            [Code(f"--judged {draw.file}"), " in place of --to-judge and --budget."],
        ]
        for system, file in draw.lists.items():
            steps.append(f"{system} must then give the same lists; {file} has a copy for --run.")
    if result.plan:
        if response and response.answered < response.drawn:
            steps.append(f"{response.drawn - response.answered:,} drawn pairs have no answer yet.")
        steps.append(_judgments_needed(result, result.plan))
    return [Strong("Next:"), " ", joined(" ", steps)]


def _judgments_needed(result: Audit, plan: Plan) -> Text:
    need, used = plan.usual, result.response.used if result.response else 0
    if need is None:
        return (
            f"The lists differ in only {plan.differing:.1%} of their slots, so true "
            f"{result.metric} differs by at most {plan.differing:.3f}."
        )
    if used >= plan.recommended:
        return "These lists have been judged in full, so only more users could settle it."
    if used >= need.targeted:
        return "A gap this small takes more judgments. A further --to-judge file adds to these."
    budget = rounded(max(need.targeted - used, need.targeted // 4))
    size = (
        f"About {rounded(need.targeted):,} aimed judgments in all (or {rounded(need.at_random):,} "
        f"random ones) would show a true gap of {need.gap} with {DETECTION_POWER:.0%} power."
    )
    if need.targeted == plan.recommended:
        budget = plan.recommended
        size = f"Even all {budget:,} recommended pairs may not show a true gap of {need.gap}."
    if result.draw:
        return size
    which, file = ("more", "more-to-judge.csv") if used else ("them", "to-judge.csv")
    return [f"{size} To draw {which}, add ", Code(f"--to-judge {file} --budget {budget}"), "."]


def rounded(count: int) -> int:
    """To two significant digits.

    >>> rounded(39_245)
    39000
    """
    return round(count, 2 - len(str(count)))

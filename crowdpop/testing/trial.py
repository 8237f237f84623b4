"""The test of one claim: its status against its expectation, and its goals against counting."""

import warnings
from collections.abc import Iterator

from crowdpop.claims.findings import Finding, GoalOutcome
from crowdpop.documents import terminal
from crowdpop.documents.tree import Document
from crowdpop.language.tree import Statement
from crowdpop.model.counterexamples import Counterexample
from crowdpop.model.numbers import Undecided
from crowdpop.pages.evidence import counterexample_blocks
from crowdpop.prover.decisions import Status
from crowdpop.toy.attack import attack, is_confirmed
from crowdpop.toy.counting import Breach

_OUR_FAULT = "That is a fault in crowdpop. Please report it."
_WIDTH = 100


class Uncounted(UserWarning):
    """Counting could not check a verdict, which then rests on the prover alone."""


def faults(finding: Finding, seed: int | str = 0) -> list[str]:
    """Why the claim's test fails. There is nothing if it passes."""
    messages = list(_surprises(finding)) if finding.is_surprise else []
    for outcome in finding.outcomes:
        if outcome.answer.status == Status.REFUTED:
            messages += _recounted(outcome)
        else:
            messages += _attacked(outcome, seed)
    return messages


def _surprises(finding: Finding) -> Iterator[str]:
    yield f"This claim is expected to be {finding.claim.expect}, but it is {finding.status}."
    for outcome in finding.outcomes:
        if outcome.supports and finding.claim.expect == Status.PROVED:
            continue
        answer = outcome.answer
        yield f"{outcome.goal.text}\n{answer.sentence}"
        if answer.counterexample is not None:
            yield _table(answer.goal, answer.counterexample)
        if outcome.status != answer.status:
            yield "That proof does not carry to P@k and DCG."
    for example in finding.examples:
        if example.refutes or not example.holds:
            yield example.text
            for about, left, relation, right in example.facts:
                yield f"  {about}: {left} {relation} {right}"
    for premise in finding.premises:
        if premise.status not in (Status.PROVED, Status.ARGUED):
            yield f"It uses {premise.claim.id}, which is {premise.status}."


def _recounted(outcome: GoalOutcome) -> Iterator[str]:
    answer, text = outcome.answer, outcome.goal.text
    assert answer.counterexample is not None
    try:
        if not is_confirmed(answer.decision):
            yield f"Counting does not confirm this counterexample to {text}. {_OUR_FAULT}"
            yield _table(answer.goal, answer.counterexample)
    except Undecided:
        warnings.warn(f"The counterexample to {text} could not be recounted.", Uncounted, 2)


def _attacked(outcome: GoalOutcome, seed: int | str) -> Iterator[str]:
    answer, text = outcome.answer, outcome.goal.text
    at_cut_offs = answer.decision.carries_to_cut_offs or outcome.goal.at_every_cut_off
    result = attack(answer.assumption.setting, answer.goal, at_cut_offs=at_cut_offs, seed=seed)
    if result.counted == 0:
        warnings.warn(f"No catalogue was found on which to count {text}.", Uncounted, 2)
    if result.breach is None:
        return
    if answer.status != Status.PROVED:
        yield f"The prover left {text} open, and counting breaks it."
    elif len(result.breach.discounts) > 1 and not answer.decision.carries_to_cut_offs:
        yield f"Counting breaks {text} at a later cut-off."
    else:
        yield f"{text} was proved, yet counting breaks it. {_OUR_FAULT}"
    yield _breach_text(answer.goal, result.breach)


def _breach_text(goal: Statement, breach: Breach) -> str:
    table = _table(goal, breach)
    if len(breach.discounts) == 1:
        return table
    weights = ", ".join(f"{float(discount):g}" for discount in breach.discounts)
    return f"{table}\n\nThese are sums over a list's first places, with the weights {weights}."


def _table(goal: Statement, example: Counterexample) -> str:
    return terminal.write(Document("", counterexample_blocks(goal, example)), _WIDTH)

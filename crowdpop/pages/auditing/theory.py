"""Below the verdict: which of the paper's assumptions the data rejects, and what is proved."""

from functools import partial
from math import floor

import numpy as np

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Figure,
    Heading,
    PageOnly,
    Paragraph,
    Table,
    Text,
)
from crowdpop.evaluation.inference import LEVEL
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, LEAST_USERS, REJECT_BELOW, Standing
from crowdpop.experiments.auditing.result import Audit
from crowdpop.experiments.discovery import TRAINING_SHARE
from crowdpop.pages.atlas import GUARANTEES
from crowdpop.pages.figures import COLOURS, Drawing, panels
from crowdpop.pages.measurements import titled

MODEL = (
    "In the paper's model (fully independent items, one order for all users, population scores, "
    "expected P@1 on a random split)"
)
CASE_NAMES = {
    "item-independent": "Item independence",
    "item-independent-if-liked": "Item independence for liked items",
    "relevance-independent": "Relevance independence",
    None: "No assumption",
}
MEANINGS = {
    "item-independent": "whether a user rates an item depends only on whether they like it",
    "item-independent-if-liked": "every item is as likely to be rated by those who like it",
    "relevance-independent": "whether a user rates an item does not depend on liking it",
}
EFFECTS = {
    "line": "the chance of being rated varies by {:.0%} of its mean, beyond what liking explains",
    "liked": "the chance of rating a liked item varies by {:.0%} of its mean",
    "disliked": "the chance of rating a disliked item varies by {:.0%} of its mean",
    "mean-gap": "an item's share of likes in the log, minus that outside it, averages {:+.2f}",
    "item-gaps": "the log's error in the share of likes varies by {:.2f} between items",
}
APPLIES = {
    Standing.REJECTED: "no: rejected",
    Standing.NOT_REJECTED: "only if true: not rejected",
    Standing.UNTESTED: "only if true: not tested",
    None: "yes",
}


def theory_blocks(result: Audit) -> Block:
    standings = []
    meanings: list[Text] = []
    for case in result.cases:
        if case.assumption:
            name, statement = CASE_NAMES[case.assumption], ASSUMPTIONS[case.assumption][0]
            standings.append(f"{name}: {_standing(result, case.assumption)}.")
            meanings.append([f"{name} (", Code(statement), f"): {MEANINGS[case.assumption]}. "])
    kappa = floor(round(result.bound.kappa * 100, 6)) / 100
    return [
        Heading("The paper's assumptions"),
        PageOnly(Paragraph(meanings)),
        Bullets(standings),
        PageOnly([_tests(result), Heading("Guarantees")]),
        _guarantees(result),
        f"{MODEL}, pop does no worse offline than avg, and reaches at least κ = {kappa:.2f} of "
        "the best order's score. That says nothing of a personalised system.",
        PageOnly(_proofs(result)),
    ]


def _standing(result: Audit, assumption: str) -> str:
    """Such as "rejected (p ≤ 0.001): ...", with the effect that weighs most against it."""
    test = result.diagnosis.strongest(assumption)
    if test is None:
        return f"cannot be tested {_obstacle(result, assumption)}"
    misfit = result.diagnosis.tests[test]
    p_value = _p_value(misfit.p_value)
    if result.diagnosis.standing(assumption) == Standing.REJECTED:
        return f"rejected ({p_value}): {EFFECTS[test].format(misfit.effect)}"
    largest = EFFECTS[test].format(max(misfit.low, misfit.high, key=abs))
    return f"not rejected ({p_value}), which does not make it true: it may be that {largest}"


def _obstacle(result: Audit, assumption: str) -> str:
    if result.log.n_users < LEAST_USERS:
        return f"with fewer than {LEAST_USERS} users"
    if result.sample is not None or result.known_is_log:
        return "with so few judgments"
    if assumption != "item-independent":
        return "without a random sample"
    if result.log.relevant.all():
        return "from likes alone"
    return "here: there are too few ratings per item to tell, and a log lacks the unrated items"


def _p_value(p: float) -> str:
    return "p ≤ 0.001" if p <= 0.001 else f"p = {p:.3f}"


def _tests(result: Audit) -> Block:
    rows = []
    for name, misfit in result.diagnosis.tests.items():
        interval = f"[{misfit.low:.2f}, {misfit.high:.2f}]"
        rows.append([name, EFFECTS[name].format(misfit.effect), interval, _p_value(misfit.p_value)])
    if not rows:
        return []
    blocks: list[Block] = [
        Table(["test", "effect", "95% interval", "p-value"], rows),
        "Each effect is 0 if its assumption holds, and has the sampling noise taken out. A "
        f"Holm-corrected p below {REJECT_BELOW} rejects, so false alarms keep to {LEVEL:.0%}.",
    ]
    if result.diagnosis.line:
        caption = "Under item independence, items lie on a line of slope below 1, but for noise."
        blocks.append(Figure("line", caption, partial(_line, result, *result.diagnosis.line)))
    return blocks


def _line(result: Audit, a: float, b: float) -> Drawing:
    log = result.log
    # Most items of a long tail share their point with another. As complex numbers, the distinct
    # points are quick to find.
    counts = np.bincount(log.item, log.relevant) + 1j * np.bincount(log.item)
    points = np.unique(counts) / log.n_users
    pop, votes = points.real, points.imag
    drawing, ((axes,),) = panels(1, 1, height=3, title=titled("Votes against pop", result.ratings))
    axes.plot(pop, votes, ".", color=COLOURS[0], markersize=4, alpha=0.5, label="an item")
    axes.set(xlabel="pop: share of users with a like", ylabel="votes: share with any rating")
    axes.set(xlim=(0, 1.05 * pop.max()), ylim=(0, 1.05 * votes.max()))
    axes.plot([0, a], [b, a], color=COLOURS[5], label="closest line with a slope of at most 1")
    axes.legend(frameon=False, fontsize=9)
    return drawing


def _guarantees(result: Audit) -> str:
    """What is proved in each case that the data leaves open."""
    clauses = []
    for case in result.cases:
        if case.standing != Standing.REJECTED and case.proved:
            condition = "with no assumption"
            if case.assumption:
                condition = f"if {CASE_NAMES[case.assumption].lower()} holds"
            proved = ", ".join(GUARANTEES[question] for question in case.proved)
            clauses.append(f"{condition}, {proved}")
    if not clauses:
        return f"{MODEL}, no case that the data leaves open guarantees that pop or avg is best."
    return f"{MODEL}, it is proved that {'; and that '.join(clauses)}."


def _proofs(result: Audit) -> Block:
    rows, bound = [], result.bound
    for case in result.cases:
        statuses = [str(case.check.verdict(*question).status) for question in GUARANTEES]
        rows.append([CASE_NAMES[case.assumption], APPLIES[case.standing], *statuses])
    legend: list[Text] = [
        Code("crowdpop check"),
        " decides each cell. Refuted means that it can fail in that case, not that it fails here. ",
        Code("crowdpop verify pop-beats-avg-observed conclusion-2-pop-bound"),
        " shows the two bounds, with κ = (1 - ρ q_max) / (1 - ρ q_min). Here the training share ρ "
        f"is {TRAINING_SHARE:g}, and the share q of users who rated an item runs from "
        f"{bound.q_min:.4f} to {bound.q_max:.4f}.",
    ]
    if result.log.relevant.all():
        legend.append(" The log holds only likes, so every case includes p(rated ∣ ¬rel, i) = 0.")
    header = ["case, in that model", "applies here?", *GUARANTEES.values()]
    return [Table(header, rows), Paragraph(legend)]

"""Below the verdict: which of the paper's assumptions the data rejects, and what is proved."""

from functools import partial
from math import floor

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Equation,
    Figure,
    Heading,
    PageOnly,
    Paragraph,
    Table,
    Text,
)
from crowdpop.evaluation.inference import LEVEL
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, LEAST_USERS, REJECT_BELOW, Standing
from crowdpop.experiments.auditing.guarantees import Case
from crowdpop.experiments.auditing.result import Audit
from crowdpop.experiments.discovery import TRAINING_SHARE
from crowdpop.pages.auditing.figures import line_figure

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
CASE_MEANINGS = {
    "item-independent": "whether a user rates an item depends only on whether they like it",
    "item-independent-if-liked": "every item is as likely to be rated by those who like it",
    "relevance-independent": "whether a user rates an item does not depend on liking it",
}
GUARANTEE_WORDS = {
    ("pop", "true"): "pop is truly the best order",
    ("pop", "observed"): "pop is the best order offline",
    ("avg", "true"): "avg is truly the best order",
    ("avg", "observed"): "avg is the best order offline",
    ("f_hat", "true"): "the best order offline is truly best",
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


def theory_blocks(result: Audit) -> list[Block]:
    standings = []
    meanings: list[Text] = []
    for case in result.cases:
        if case.assumption:
            name, statement = CASE_NAMES[case.assumption], ASSUMPTIONS[case.assumption][0]
            standings.append(f"{name}: {_standing(result, case.assumption)}.")
            meanings.append(
                [f"{name} (", Code(statement), f"): {CASE_MEANINGS[case.assumption]}. "]
            )
    return [
        Heading("The paper's assumptions"),
        PageOnly([Paragraph(meanings)]),
        Bullets(standings),
        PageOnly([*_tests(result), Heading("Guarantees")]),
        Paragraph(_guarantees(result)),
        Paragraph(
            f"{MODEL}, pop does no worse offline than avg, and reaches at least κ = "
            f"{floor(round(result.bound.kappa * 100, 6)) / 100:.2f} of the best order's score. "
            "That says nothing of a personalised system."
        ),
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


def _tests(result: Audit) -> list[Block]:
    blocks: list[Block] = []
    rows = []
    for name, misfit in result.diagnosis.tests.items():
        finding = EFFECTS[name].format(misfit.effect)
        rows.append(
            [name, finding, f"[{misfit.low:.2f}, {misfit.high:.2f}]", _p_value(misfit.p_value)]
        )
    if rows:
        method = (
            "Each effect is 0 if its assumption holds, and has the sampling noise taken out. A "
            f"Holm-corrected p below {REJECT_BELOW} rejects, so false alarms keep to {LEVEL:.0%}."
        )
        blocks += [Table(["test", "effect", "95% interval", "p-value"], rows), Paragraph(method)]
    if result.diagnosis.line:
        caption = (
            "Under item independence, items lie on a line with a slope below 1, but for noise."
        )
        blocks.append(Figure("line", caption, partial(line_figure, result, *result.diagnosis.line)))
    return blocks


def _guarantees(result: Audit) -> str:
    """What is proved in each case that the data leaves open."""
    clauses = []
    for case in result.cases:
        if case.standing != Standing.REJECTED and case.proved:
            condition = "with no assumption"
            if case.assumption:
                condition = f"if {CASE_NAMES[case.assumption].lower()} holds"
            clauses.append(f"{condition}, {_proved(case)}")
    if not clauses:
        return f"{MODEL}, no case that the data leaves open guarantees that pop or avg is best."
    return f"{MODEL}, it is proved that {'; and that '.join(clauses)}."


def _proved(case: Case) -> str:
    *others, last = [GUARANTEE_WORDS[question] for question in case.proved]
    return f"{', '.join(others)} and {last}" if others else last


def _proofs(result: Audit) -> list[Block]:
    rows = []
    for case in result.cases:
        statuses = [str(case.check.verdict(*question).status) for question in GUARANTEE_WORDS]
        rows.append([CASE_NAMES[case.assumption], APPLIES[case.standing], *statuses])
    header = ["case, in that model", "applies here?", *GUARANTEE_WORDS.values()]
    legend: list[Text] = [
        Code("crowdpop check"),
        " decides each cell. Refuted means that it can fail in that case, not that it fails here. ",
    ]
    if result.log.relevant.all():
        legend.append("The log holds only likes, so every case includes p(rated ∣ ¬rel, i) = 0. ")
    legend += [
        Code("crowdpop verify pop-beats-avg-observed conclusion-2-pop-bound"),
        " shows the two bounds. With q the share of users who rated an item in this log, and "
        f"a training share of ρ = {TRAINING_SHARE:g}:",
    ]
    bound = result.bound
    values = f"q_max = {bound.q_max:.4f}, q_min = {bound.q_min:.4f}"
    latex = (
        rf"\kappa = \frac{{1 - \rho q_{{\max}}}}{{1 - \rho q_{{\min}}}} = {bound.kappa:.4f}, "
        rf"\quad q_{{\max}} = {bound.q_max:.4f}, \quad q_{{\min}} = {bound.q_min:.4f}"
    )
    plain = f"κ = (1 - ρ q_max) / (1 - ρ q_min) = {bound.kappa:.4f}, {values}"
    return [Table(header, rows), Paragraph(legend), Equation(latex, plain)]

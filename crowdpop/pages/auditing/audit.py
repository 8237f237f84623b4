"""The audit: a short verdict, and the page that backs it."""

from textwrap import fill
from typing import TYPE_CHECKING

from crowdpop.evaluation.inference import LEVEL
from crowdpop.experiments.auditing.audit import METRIC, Audit
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, Standing
from crowdpop.experiments.discovery import TRAINING_SHARE
from crowdpop.experiments.fairness import POWER
from crowdpop.pages.auditing import words
from crowdpop.pages.auditing.figures import line_figure, precision_figure
from crowdpop.pages.experiments import measurements as shared
from crowdpop.pages.markdown import Page, blocks, bullets, fence, table, text
from crowdpop.pages.terminal import columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = BARS, SHAPE, LINE = "audit-precision.png", "audit-shape.png", "audit-line.png"
SYSTEMS = "pop ranks items by their number of likes, and avg by their smoothed share of likes."
VIEWS = {
    "true": "True precision is the share of recommendations that users like.",
    "observed": "Observed precision counts only the likes held out from the log.",
}
MEANINGS = {
    "item-independent": "Whether a user rates an item depends only on whether they like it.",
    "item-independent-if-liked": "Every item is as likely to be rated by those who like it.",
    "relevance-independent": "Whether a user rates an item does not depend on liking it.",
}
# What the assumption predicts, and the effect that is 0 if it holds.
TESTS = {
    "line": (
        "Votes is affine in pop, with a slope below 1",
        "spread of items around the closest line, relative",
    ),
    "liked": ("p(rated ∣ rel, i) is shared", "its spread over items, relative"),
    "disliked": ("p(rated ∣ ¬rel, i) is shared", "its spread over items, relative"),
    "mean-gap": ("An item's share of likes is the same outside the log", "the mean gap"),
    "item-gaps": ("That gap is the same for all items", "its spread over items"),
}


def summary(result: Audit) -> str:
    standings = [
        f"{words.NAMES[case.assumption]}: {words.standing(result, case)}."
        for case in result.cases
        if case.assumption
    ]
    return "\n\n".join(
        part
        for part in [
            _wrapped(words.answer(result), *words.warnings(result)),
            shared.simulated_notice(result.ratings),
            _wrapped(*words.setting(result).splitlines()),
            _wrapped(SYSTEMS, *(VIEWS[view] for view in shared.views_of(result))),
            columns(*shared.metric_table(result, METRIC)),
            _wrapped(*words.orders(result)),
            _wrapped(*standings),
            _wrapped(*words.guarantees(result), words.offline_lead(result)),
            _wrapped(words.advice(result), *words.remarks(result)),
        ]
        if part
    )


def _wrapped(*lines: str | None) -> str:
    return "\n".join(
        fill(line, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        for line in lines
        if line
    )


def page(result: Audit) -> Page:
    notice = shared.simulated_notice(result.ratings)
    findings = [*words.warnings(result), *words.guarantees(result)]
    markdown = blocks(
        "# " + text(words.title(result)),
        text(words.answer(result)),
        notice and f"> {notice}",
        bullets(text(line) for line in [*findings, words.advice(result)] if line),
        SYSTEMS,
        shared.image("Each system's precision", BARS),
        "## Data and protocol",
        text(words.setting(result)),
        "Each rating in the log falls in one fold at random. Any item that a user has not rated in "
        "training may be recommended.",
        bullets(map(text, words.remarks(result))),
        "The figure shows the share of users who rated each item, and who liked it (rel)."
        + ("" if result.ratings.known is None else " Seen means known before being asked."),
        shared.image("How ratings and likes are spread over the items", SHAPE),
        _measurements(result),
        _null_test(result),
        _assumptions(result),
        _guarantees(result),
        _plan(result),
    )
    drawn = {BARS: figure(result), SHAPE: shared.shape_figure(result.ratings)}
    if result.diagnosis.line:
        drawn[LINE] = line_figure(result, *result.diagnosis.line)
    return Page(markdown, drawn)


def _measurements(result: Audit) -> str:
    return blocks(
        "## Precision",
        bullets(map(text, words.orders(result))),
        *(shared.text_table(*shared.metric_table(result, metric)) for metric in result.metrics),
        bullets(f"**{view}**: {shared.VIEWS[view]}." for view in shared.views_of(result)),
        result.true_from and f"True precision is estimated from the {result.true_from}.",
        shared.INTERVALS,
    )


def _null_test(result: Audit) -> str | None:
    if (null_test := result.null_test) is None:
        return None
    shuffled = {"view": "observed", "data": "shuffled"}
    rows = [
        [s, shared.number(shared.find(null_test, system=s, **shuffled))] for s in result.systems
    ]
    return blocks(
        "## Null test",
        text(words.null_test(result)),
        shared.text_table([f"observed {METRIC}", "shuffled"], rows),
        f"The test keeps who rated what and deals the rating values out again, {null_test.shuffles}"
        f" times, and raises a false alarm about the shuffled data at most {null_test.level:.0%} "
        "of the time. It shows what the experiment rewards when tastes are removed. On the real "
        "ratings the experiment may be fair though it fails, or unfair though it passes "
        "(`crowdpop verify null-test`).",
    )


def _assumptions(result: Audit) -> str:
    standings = [
        f"**{words.NAMES[name]}** (`{ASSUMPTIONS[name][0]}`). {MEANINGS[name]} It "
        f"{'' if case.p_value is None else 'is '}{words.standing(result, case)}."
        for case in result.cases
        if (name := case.assumption)
    ]
    rows = [
        [
            *TESTS[name],
            f"{m.effect:.3f} [{m.low:.3f}, {m.high:.3f}]",
            words.p_value(m.p_value).removeprefix("= "),
        ]
        for name, m in result.diagnosis.tests.items()
    ]
    tests = blocks(
        table(["prediction", "effect, 0 if it holds", "size", "p"], rows),
        "Spreads are standard deviations with the sampling noise taken out, and brackets are 95% "
        "intervals. The p-values are Holm-corrected, so the chance of rejecting any assumption "
        f"that holds is about {LEVEL:.0%} or less.",
    )
    return blocks(
        "## Assumptions",
        bullets(standings),
        tests if rows else None,
        result.diagnosis.line
        and blocks(
            "Under item independence, items lie on a line with a slope below 1, but for noise.",
            shared.image("Votes against pop, by item", LINE),
        ),
        None if result.true_from in ("random sample", "known column") else _unknowable(result),
    )


def _unknowable(result: Audit) -> str:
    stories = ["liked items are all rated equally often, and the popular ones are the best liked"]
    if not result.log.relevant.all():
        stories.append("liking plays no part in rating, and the averages are the truth")
    stories.append("popular items are only better known, and neither score follows the truth")
    return blocks(
        "### What this log cannot know",
        "It does not say what users think of the items that they did not rate. Each of these "
        "accounts can produce these very counts, so no test on them can choose:",
        bullets(stories),
    )


def _guarantees(result: Audit) -> str:
    applies = {
        Standing.REJECTED: "no: rejected",
        Standing.NOT_REJECTED: "only if true: not rejected",
        Standing.UNTESTED: "only if true: not tested",
        None: "yes",
    }
    rows = [
        [
            words.NAMES[case.assumption],
            applies[case.standing],
            *(case.check.verdict(*question).status for question in words.GUARANTEES),
        ]
        for case in result.cases
    ]
    bound = result.bound
    top, bottom = (rf"1 - {TRAINING_SHARE:g} \times {q:.4f}" for q in (bound.q_max, bound.q_min))
    return blocks(
        "## Guarantees",
        table(["case", "applies here?", *words.GUARANTEES.values()], rows),
        "`crowdpop check` decides each cell. Refuted means that it can fail in that case, not that "
        "it fails here. The proofs are about expected P@1 of one order for all users, with pop and "
        "avg at their population values.",
        "The log holds only likes, so every case includes p(rated ∣ ¬rel, i) = 0, which rules out "
        "relevance independence."
        if result.log.relevant.all()
        else None,
        f"{words.offline_lead(result)} So without an assumption, pop's offline win says nothing "
        "of true precision "
        "(`crowdpop verify pop-beats-avg-observed conclusion-2-pop-bound`). With q the share of "
        "users who rated an item in this log, and ρ the training share:",
        fence(
            rf"\kappa = \frac{{1 - \rho q_{{\max}}}}{{1 - \rho q_{{\min}}}} = "
            rf"\frac{{{top}}}{{{bottom}}} = {bound.kappa:.4f}",
            "math",
        ),
    )


def _plan(result: Audit) -> str | None:
    if not (plan := result.plan) or not plan.needs:
        return None
    rows = [[n.gap, words.roughly(n.at_random), words.roughly(n.targeted)] for n in plan.needs]
    return blocks(
        "## Settling pop against avg",
        f"They differ in {plan.differing:.0%} of their recommendations. About this many judgments "
        f"in all, spread over many users, would show a gap with {POWER:.0%} power at the "
        f"{LEVEL:.0%} level. There are {plan.pairs:,} user-item pairs.",
        table([f"gap in true {METRIC}", "of random pairs", "only where they differ"], rows),
        "`--random` takes the first kind. The second answers this one question, and is no random "
        "sample.",
    )


def figure(result: Audit) -> "Figure":
    return precision_figure(result)

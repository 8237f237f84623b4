"""The audit's document: the verdict, the measurements that back it, and then the theory."""

from functools import partial

from crowdpop.documents.tree import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    PageOnly,
    Paragraph,
    Table,
    TerminalOnly,
)
from crowdpop.experiments.auditing.question import REFERENCES
from crowdpop.experiments.auditing.result import Audit
from crowdpop.experiments.null_test import DETECTION_POWER
from crowdpop.pages import measurements as shared
from crowdpop.pages.auditing.theory import theory_blocks
from crowdpop.pages.auditing.verdict import answer_blocks, next_line, rounded
from crowdpop.pages.evaluate import caveats, data_blocks
from crowdpop.pages.fairness import explanation
from crowdpop.pages.figures import Drawing, panels


def document(result: Audit) -> Document:
    title = shared.titled(f"Audit of {result.ratings.name}", result.ratings)
    scores: Block = []
    all_metrics: Block = []
    if result.views:
        caption = "Each system's precision, with 95% intervals."
        scores = [Figure("precision", caption, partial(_bars, result, title)), _scores(result)]
        legend = shared.view_legend(result), shared.INTERVALS
        all_metrics = [Heading("All metrics"), shared.metric_blocks(result), legend]
    theory = theory_blocks(result)
    if not set(result.models) <= set(REFERENCES):  # it is about pop and avg alone
        theory = [PageOnly(theory), TerminalOnly(Paragraph(next_line(result)))]
    shape = partial(shared.shape_figure, result.ratings)
    blocks: Block = [
        answer_blocks(result),
        shared.simulated_notice(result.ratings),
        scores,
        Bullets(_remarks(result)),
        [Heading("Data"), data_blocks(result), Bullets(_judgments(result))],
        Figure("shape", "How ratings and likes are spread over the items.", shape),
        PageOnly([all_metrics, _plan(result), _null_test(result)]),
        theory,
    ]
    return Document(title, blocks)


def _bars(result: Audit, title: str) -> Drawing:
    views = shared.views_of(result)
    drawing, (row,) = panels(1, len(views), width=4, title=title)
    for axes, view in zip(row, views, strict=True):
        shared.view_bars(axes, result, result.systems, result.metric, [view])
    return drawing


def _scores(result: Audit) -> Table:
    table = shared.metric_table(result, result.metric)
    if not result.shuffled:
        return table
    rows = []
    for system, row in zip(result.systems, table.rows, strict=True):
        remains = result.remains(system)
        rows.append([*row, "-" if remains is None else f"{remains:.0%}"])
    return Table([*table.header, "kept if shuffled"], rows)


def _remarks(result: Audit) -> list[str]:
    """The true order of all the systems, and what limits the meaning of the numbers."""
    lines = []
    if "true" in result.views:
        lines.append(f"In true {result.metric}: {shared.wins(result, result.metric, 'true')}.")
    lines += shared.reversal_lines(result) + caveats(result)
    if "avg" in result.models:
        lines.append("pop ranks items by their likes, and avg by their smoothed share of likes.")
    if result.log.n_items <= result.k:
        lines.append(
            f"One list holds all {result.log.n_items} items, so {result.metric} cannot tell "
            "systems apart. Ask for a shorter list, as with --metrics P@1."
        )
    if result.ratings.known is not None and not result.known_is_log:
        lines.append(
            "The known column is not used. It gives the truth only in folds, with no sample or "
            "propensities, and on items that were evidently assigned at random."
        )
    return lines


def _judgments(result: Audit) -> list[str]:
    lines, response = [], result.response
    if result.known_is_log:
        lines.append(f"The {len(result.log):,} ratings of known items are the log.")
    if response is None:
        return lines
    lines.append(
        f"{', '.join(response.files)}: {response.answered:,} of {response.drawn:,} drawn pairs are "
        f"judged, and {response.used:,} are in the lists of the systems that are compared."
    )
    if response.answered < response.drawn:
        lines.append("The true view assumes that getting an answer had nothing to do with liking.")
    for system, count in response.without_list.items():
        lines.append(shared.without_list(system, "true", count))
    return lines


def _plan(result: Audit) -> Block:
    plan = result.plan
    if plan is None or not plan.needs:
        return []
    rows = []
    for need in plan.needs:
        aimed = f"{rounded(need.targeted):,}"
        if need.targeted == plan.recommended:
            aimed = f"all {plan.recommended:,}, which may not be enough"
        rows.append([str(need.gap), aimed, f"{rounded(need.at_random):,}"])
    summary = (
        f"The lists that are still to be compared differ in up to {plan.differing:.0%} of their "
        f"slots. About this many judgments in all would show a gap with {DETECTION_POWER:.0%} "
        f"power. There are {plan.pairs:,} user-item pairs."
    )
    table = Table([f"gap in true {result.metric}", "aimed", "of random pairs"], rows)
    return [Heading("How many judgments"), summary, table]


def _null_test(result: Audit) -> Block:
    test = result.null_test
    if test is None:
        return []
    verdict = test.verdict(test.verdicts[0].protocol, "observed")
    rows = []
    for system in test.systems:
        estimate = test.find(system=system, view="observed", data="shuffled")
        rows.append([system, shared.with_interval(estimate)])
    summary = (
        f"This test shuffles all the rating values of {test.ratings.n_users:,} users "
        f"{test.shuffles} times, so that no system can be better, and trains these systems again. "
        f"Its finding: {explanation(verdict)}. It shows what the folds reward when tastes are "
        "removed, so on the real ratings they may be fairer or less fair."
    )
    table = Table([f"observed {result.metric}", "shuffled"], rows)
    return [Heading("The null test"), summary, table]

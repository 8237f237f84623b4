"""The null test: a verdict per protocol, and original beside shuffled data."""

from functools import partial
from itertools import product

from crowdpop.documents.tree import Block, Bullets, Document, Figure, Heading, PageOnly, Table
from crowdpop.evaluation.estimates import Estimate
from crowdpop.experiments.fairness import Fairness
from crowdpop.experiments.null_test import DETECTION_POWER, ProtocolVerdict
from crowdpop.pages import measurements as shared
from crowdpop.pages.figures import Drawing, grouped_bars, legend, panels
from crowdpop.pages.reading import reading_blocks

DATA = ("original", "shuffled")
VERDICT_WORDS = {True: "fair", False: "unfair", None: "not tested"}
PROTOCOL_MEANINGS = {
    "random-split": "Five random folds; every pair outside training is a target.",
    "temporal": "The latest fifth of the ratings is the test.",
    "flat": "The most-rated items are the only targets, and each gives as many test ratings.",
    "strata": "A random split, evaluated within each popularity decile and averaged.",
    "randomized": "Test pairs are drawn uniformly from the targets.",
    "test-only": "A user's targets are that user's test items.",
    "scenario-b": "Training has only the ratings of items that the user already knew.",
}
METHOD = (
    "The test keeps who rated what and shuffles the rating values. No system can then know "
    "anything about tastes, so a protocol in which one differs from random is unfair. "
    "Brackets are 95% intervals: over users on the original data, and otherwise over shuffles."
)


def document(result: Fairness) -> Document:
    title = shared.titled(f"The null test on {result.ratings.name}", result.ratings)
    rows, measured = [], []
    for verdict in result.verdicts:
        rows.append((_name(result, verdict), VERDICT_WORDS[verdict.fair], explanation(verdict)))
        if result.find(protocol=verdict.protocol, view=verdict.view):
            measured.append(verdict)
    blocks: list[Block] = [
        _answer(result),
        shared.simulated_notice(result.ratings),
        reading_blocks(result.ratings),
        f"{result.shuffles} shuffles, seed: {result.seed}. Each protocol is tested at the "
        f"{100 * result.level:g}% level, over all systems and metrics.",
        Table(("protocol", "verdict", "why"), rows),
        PageOnly(METHOD),
    ]
    if measured:
        caption = "Each protocol on original and shuffled data."
        blocks.append(Figure("protocols", caption, partial(_bars, result, measured, title)))
    for verdict in measured:
        meaning = PROTOCOL_MEANINGS[verdict.protocol]
        blocks += [PageOnly([Heading(_name(result, verdict)), meaning]), _table(result, verdict)]
    remarks = shared.remarks(result)
    ran = result.find(protocol="randomized")
    if ran and not result.find(protocol="randomized", data="original"):
        remarks.append("On the original data, randomized needs a random sample (--random).")
    return Document(title, [blocks, Bullets(remarks)])


def _answer(result: Fairness) -> str:
    parts = []
    for fair, words in ((False, "Unfair"), (True, "No unfairness detected")):
        names = [_name(result, verdict) for verdict in result.verdicts if verdict.fair is fair]
        if names:
            parts.append(f"{words}: {'; '.join(names)}.")
    return " ".join(parts) or "No protocol could be tested on these ratings."


def explanation(verdict: ProtocolVerdict) -> str:
    if verdict.note:
        return verdict.note
    if verdict.differing:
        return f"after shuffling, not equal to random: {', '.join(verdict.differing)}"
    detectable = verdict.detectable or {}
    sizes = ", ".join(f"{size:.1%} in {metric}" for metric, size in detectable.items())
    return f"no gap from random found; {DETECTION_POWER:.0%} power for a gap of {sizes}"


def _name(result: Fairness, verdict: ProtocolVerdict) -> str:
    protocols = [other.protocol for other in result.verdicts]
    if protocols.count(verdict.protocol) > 1:
        return f"{verdict.protocol}, {verdict.view}"
    return verdict.protocol


def _table(result: Fairness, verdict: ProtocolVerdict) -> Table:
    rows = []
    for metric, system in product(result.metrics, result.systems):
        row = {_name(result, verdict): system, "metric": metric}
        shares = {}
        for data in DATA:
            estimate = _estimate(result, verdict, system, metric, data)
            row[data] = shared.with_interval(estimate)
            if estimate and estimate.judged_share is not None:
                shares[f"judged share, {data}"] = f"{estimate.judged_share:.1%}"
        if {row["original"], row["shuffled"]} != {"-"}:
            rows.append(row | shares)
    return Table.of(rows)


def _estimate(
    result: Fairness, verdict: ProtocolVerdict, system: str, metric: str, data: str
) -> Estimate | None:
    where = {"protocol": verdict.protocol, "view": verdict.view}
    return result.find(system=system, metric=metric, data=data, **where)


def _bars(result: Fairness, verdicts: list[ProtocolVerdict], title: str) -> Drawing:
    drawn, grid = panels(len(result.metrics), len(verdicts), width=2.3, height=2.4, title=title)
    for column, verdict in zip(grid.T, verdicts, strict=True):
        column[0].set_title(f"{_name(result, verdict)}: {VERDICT_WORDS[verdict.fair]}", fontsize=9)
        for axes, metric in zip(column, result.metrics, strict=True):
            series = {}
            for data in DATA:
                series[data] = [_estimate(result, verdict, s, metric, data) for s in result.systems]
            grouped_bars(axes, result.systems, series, ylabel=metric)
    legend(drawn)
    return drawn

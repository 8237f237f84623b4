"""The null test: a verdict per protocol, and original beside shuffled data."""

from typing import TYPE_CHECKING

from crowdpop.experiments.fairness import POWER, Fairness, Verdict
from crowdpop.pages.experiments import measurements as shared
from crowdpop.pages.figures import grouped_bars, legend, panels
from crowdpop.pages.markdown import Page, blocks, bullets, table, text
from crowdpop.pages.terminal import columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DATA = ("original", "shuffled")
VERDICT_HEADER = ("protocol", "verdict", "why")
PROTOCOLS = {
    "random-split": "Five random folds; every pair outside training is a target.",
    "temporal": "The latest fifth of the ratings is the test.",
    "flat": "The most-rated items are the only targets, and each gives as many test ratings.",
    "strata": "A random split, evaluated within each popularity decile and averaged.",
    "randomized": "Test pairs are drawn uniformly from the targets.",
    "test-only": "A user's targets are that user's test items.",
    "scenario-b": "Training has only the ratings of items that the user already knew.",
}


def summary(result: Fairness) -> str:
    parts = [
        shared.simulated_notice(result.ratings),
        _setting(result),
        columns(VERDICT_HEADER, _verdict_rows(result)),
        *(columns(*_table(result, verdict)) for verdict in _tested(result)),
        "\n".join(_remarks(result)),
    ]
    return "\n\n".join(filter(None, parts))


def page(result: Fairness, *, stem: str = "fairness") -> Page:
    """`stem` begins the figure's file name."""
    notice = shared.simulated_notice(result.ratings)
    markdown = blocks(
        "# " + text(shared.titled(f"The null test on {result.ratings.name}", result.ratings)),
        _answer(result),
        notice and f"> {notice}",
        "The test keeps who rated what and shuffles the rating values. No system can then know "
        "anything about tastes, so a protocol in which one differs from random is unfair.",
        table(VERDICT_HEADER, (map(text, row) for row in _verdict_rows(result))),
        shared.image("Each protocol on original and shuffled data", f"{stem}.png"),
        text(_setting(result)),
        "Brackets are 95% intervals: over users on the original data, else over shuffles.",
        bullets(map(text, _remarks(result))),
        *(
            blocks(
                f"## {_name(result, verdict)}",
                PROTOCOLS[verdict.protocol],
                shared.text_table(*_table(result, verdict)),
            )
            for verdict in _tested(result)
        ),
    )
    return Page(markdown, {f"{stem}.png": figure(result)})


def figure(result: Fairness) -> "Figure":
    tested = _tested(result)
    title = shared.titled(f"The null test on {result.ratings.name}", result.ratings)
    drawn, grid = panels(len(result.metrics), len(tested), width=2.3, height=2.4, title=title)
    for column, verdict in zip(grid.T, tested, strict=True):
        column[0].set_title(f"{_name(result, verdict)}: {_word(verdict)}", fontsize=9)
        for axes, metric in zip(column, result.metrics, strict=True):
            where = {"protocol": verdict.protocol, "view": verdict.view, "metric": metric}
            series = {
                data: [shared.find(result, system=s, data=data, **where) for s in result.systems]
                for data in DATA
            }
            grouped_bars(axes, result.systems, series, ylabel=metric)
    legend(drawn)
    return drawn


def _setting(result: Fairness) -> str:
    return (
        f"{shared.data_line(result.ratings)}\n{result.shuffles} shuffles, seed: {result.seed}. "
        f"A fair protocol is called unfair at most {100 * result.level:g}% of the time."
    )


def _answer(result: Fairness) -> str:
    def names(fair: bool) -> str:
        return ", ".join(_name(result, v) for v in result.verdicts if v.fair is fair) or "none"

    return f"Unfair: {names(False)}; no unfairness detected: {names(True)}."


def _remarks(result: Fairness) -> list[str]:
    lines = shared.remarks(result)
    ran = shared.find(result, protocol="randomized")
    if ran and not shared.find(result, protocol="randomized", data="original"):
        lines.append("On the original data, randomized needs a random sample (--random).")
    return lines


def _tested(result: Fairness) -> list[Verdict]:
    return [v for v in result.verdicts if shared.find(result, protocol=v.protocol, view=v.view)]


def _name(result: Fairness, verdict: Verdict) -> str:
    several = sum(other.protocol == verdict.protocol for other in result.verdicts) > 1
    return f"{verdict.protocol}, {verdict.view}" if several else verdict.protocol


def _word(verdict: Verdict) -> str:
    return {True: "fair", False: "unfair", None: "not tested"}[verdict.fair]


def _verdict_rows(result: Fairness) -> list[tuple[str, str, str]]:
    return [(_name(result, v), _word(v), _why(v)) for v in result.verdicts]


def _why(verdict: Verdict) -> str:
    if verdict.note:
        return verdict.note
    if verdict.differing:
        return f"after shuffling, not equal to random: {', '.join(verdict.differing)}"
    sizes = ", ".join(f"{size:.1%} in {m}" for m, size in (verdict.detectable or {}).items())
    return f"no gap from random found; {POWER:.0%} power for a gap of {sizes}"


def _table(result: Fairness, verdict: Verdict) -> tuple[list[str], list[list[str]]]:
    where = {"protocol": verdict.protocol, "view": verdict.view}
    rows = []
    for metric in result.metrics:
        for system in result.systems:
            cells = [
                shared.find(result, system=system, metric=metric, data=d, **where) for d in DATA
            ]
            if cells[-1] is None:
                continue
            shares = [f"{c.judged_share:.1%}" for c in cells if c and c.judged_share is not None]
            rows.append([system, metric, *map(shared.number, cells), *shares])
    header = [_name(result, verdict), "metric", *DATA]
    return header + [f"judged share, {data}" for data in DATA if verdict.view == "true"], rows

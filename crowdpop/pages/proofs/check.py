"""A checked assumption, for the terminal and as a page."""

from collections.abc import Iterator

from crowdpop.pages.markdown import Page, blocks, bullets
from crowdpop.pages.proofs.evidence import (
    assumed,
    assumption_symbols,
    evidence,
    legend,
    score_name,
)
from crowdpop.pages.proofs.notation import MARKDOWN, TERMINAL, Medium
from crowdpop.theory.check import Check
from crowdpop.theory.verdicts import Verdict


def summary(result: Check) -> str:
    details = [
        "\n".join([_heading(verdict, TERMINAL), *evidence(verdict, TERMINAL)])
        for verdict in result.verdicts
    ]
    return "\n\n".join(
        [
            "\n".join(_premises(result, TERMINAL)),
            "\n".join(_formulas(result, TERMINAL)),
            *details,
            _verdicts(result, TERMINAL),
            result.sentence,
        ]
    )


def page(result: Check) -> Page:
    details = [
        blocks(f"### {_heading(verdict, MARKDOWN)}", *evidence(verdict, MARKDOWN))
        for verdict in result.verdicts
    ]
    return Page(
        blocks(
            "# Is it safe to follow the crowd under this assumption?",
            result.sentence,
            _verdicts(result, MARKDOWN),
            "## The assumption",
            *_premises(result, MARKDOWN),
            "## The scores under it",
            MARKDOWN.prose(
                r"Sorting by $f$ is best in true precision, and by $\hat f$ in observed precision "
                "(Lemma 1 of Cañamares and Castells, SIGIR 2018). A ranker is optimal if it never "
                "orders two items against that, however its ties are broken."
            ),
            *_formulas(result, MARKDOWN),
            "## The evidence",
            *details,
        )
    )


def _premises(result: Check, medium: Medium) -> Iterator[str]:
    yield legend(assumption_symbols(result.assumption), medium)
    yield from assumed(result.assumption, medium)
    if result.rankers:
        yield bullets(f"Ranker {medium.code(f'{r.name} = {r.text}')}" for r in result.rankers)


def _formulas(result: Check, medium: Medium) -> list[str]:
    return [medium.chain(score_name(name), expr) for name, expr in result.formulas.items()]


def _heading(verdict: Verdict, medium: Medium) -> str:
    return (
        f"{medium.code(verdict.ranker)} is optimal in {verdict.target} precision: {verdict.status}"
    )


def _verdicts(result: Check, medium: Medium) -> str:
    def needs(verdict: Verdict) -> str:
        if verdict.needed is None:
            return ""
        return "; ".join(map(medium.cell, verdict.needed)) or "no statement"

    rows = [[medium.cell(v.ranker), v.target, v.status, needs(v)] for v in result.verdicts]
    return medium.table(["ranker", "optimal in", "status", "needs"], rows)

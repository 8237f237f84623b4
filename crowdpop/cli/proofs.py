"""The commands that prove: `report`, `verify`, `prove`, `check` and `atlas`."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

import crowdpop
from crowdpop.cli import options
from crowdpop.cli.exports import Exports
from crowdpop.cli.options import examples
from crowdpop.cli.output import Output, progress_bar
from crowdpop.prover.search.clock import TIME_LIMIT

_data_sets = options.together(
    options.file("--data", "Ratings with a `known` column. [default: CM100k if fetched]"),
    options.file("--movielens", "MovieLens ratings, for Figure 1 and the null test."),
)
_exports = options.together(
    options.path("--smtlib", "DIR", "Export each proof obligation as SMT-LIB."),
    options.path("--coq", "DIR", "Export the proved goals as a Coq project."),
)
_emit_test = options.path("--emit-test", "FILE", "Write the verdicts as a new pytest module.")
_time_limit = click.option(
    "--time-limit", default=TIME_LIMIT, metavar="SECONDS", help="For all the work."
)


@click.command(
    epilog=examples(
        "report", "report --out report.html", "report --claims test_claims.py --out appendix.tex"
    )
)
@options.path(
    "--out", "PATH", "A folder, or one .md, .tex, .html or .json file.", default="reports"
)
@options.file("--claims", "Report on this Python module's claims instead.")
@_data_sets
@options.seed
@options.jobs
@options.as_json
def report(as_json: bool, **given: Any) -> None:
    """Derive, prove, run the experiments and write the reports."""
    with progress_bar("Experiments") as progress:
        result = crowdpop.report(progress=progress, **given)
    Output(None, as_json).deliver(result)
    if given["claims"] is not None and result.ledger.surprises:
        sys.exit(1)


@click.command(epilog=examples("verify", "verify conclusion-2-avg", "verify test_claims.py"))
@click.argument("wanted", nargs=-1, metavar="[FILE] [ID]...")
@click.option(
    "--empirical/--no-empirical", default=True, help="Also run the claims about experiments."
)
@_data_sets
@options.seed
@_exports
@options.output
def verify(wanted: tuple[str, ...], out: Path | None, as_json: bool, **given: Any) -> None:
    """Decide the claims of the paper and the poster, or yours.

    FILE is a Python module with claims of your own, and each ID is a claim to show in full.
    The exit code is 1 on an unexpected verdict.
    """
    from crowdpop.claims.ledger import names_module
    from crowdpop.pages.ledger import document, summary

    output, exports = Output(out, as_json, options.input_files(given)), Exports.taken_from(given)
    with progress_bar("Deciding"):
        ledger = crowdpop.verify(*wanted, **given)
    in_detail = not as_json and not all(map(names_module, wanted))
    shown = document(ledger, in_detail=in_detail) if out or in_detail else summary(ledger)
    output.deliver(ledger, document=shown, also=partial(exports.write, ledger.decisions))
    if ledger.surprises:
        sys.exit(1)


@click.command(
    epilog=examples(
        "prove 'true(pop) >= true(votes)' --given 'rated _||_ rel | i'",
        "prove 'observed(pop) >= c*observed(best)' --given 'rho = 0.8' --maximize c",
    )
)
@click.argument("goal")
@click.option("--given", multiple=True, metavar="STATEMENT", help="An assumption. May be repeated.")
@options.rankers
@options.named("--metric", "metrics", "EXPR", "A metric of your own.")
@click.option("--maximize", metavar="NAME", help="Find this constant's largest value.")
@click.option("--minimize", metavar="NAME", help="Find this constant's smallest value.")
@_time_limit
@_exports
@_emit_test
@options.output
def prove(out: Path | None, as_json: bool, **given: Any) -> None:
    """Prove a goal, or find a counterexample.

    A proof holds for any number of items.

    GOAL is a comparison such as 'true(pop) >= true(avg)', or a statement.
    """
    output, exports = Output(out, as_json), Exports.taken_from(given)
    with progress_bar("Proving"):
        answer = crowdpop.prove(**given)
    output.deliver(answer, also=partial(exports.write, answer.decisions, answer.bound))


@click.command(
    epilog=examples(
        "check 'rated _||_ rel | i' 'p(rated|i) increases with p(rel|i)'",
        "check 'i -> rel -> rated' --ranker 'smoothed=(pop + mu*m)/(votes + mu)'",
    )
)
@options.statements
@options.rankers
@_time_limit
@_exports
@_emit_test
@options.output
def check(statements: tuple[str, ...], out: Path | None, as_json: bool, **given: Any) -> None:
    """Decide which rankers are optimal under your assumptions.

    Each STATEMENT is an assumption, such as 'rated _||_ i | rel'.
    """
    from crowdpop.pages.check import document

    output, exports = Output(out, as_json), Exports.taken_from(given)
    with progress_bar("Verdicts") as progress:
        result = crowdpop.check(*statements, progress=progress, **given)
        page = document(result)  # it asks the prover for more, so the bar stays up
    output.deliver(result, document=page, also=partial(exports.write, result.decisions))


@click.command(epilog=examples("atlas --out atlas.md"))
@_exports
@options.output
def atlas(out: Path | None, as_json: bool, **given: Any) -> None:
    """Table 1, for all 72 combinations of independence assumptions."""
    output, exports = Output(out, as_json), Exports.taken_from(given)
    with progress_bar("Models") as progress:
        result = crowdpop.atlas(progress=progress)
    output.deliver(result, also=partial(exports.write, result.decisions))

from pathlib import Path
from typing import Annotated

import typer

from crowdpop.cli.shared import Json, Smtlib, Statements, show
from crowdpop.errors import CrowdpopError


def check(
    statements: Statements = None,
    ranker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=EXPR", help="A score of your own. Repeat it for more."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the derivation as Markdown.")
    ] = None,
    smtlib: Smtlib = None,
    emit_test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the verdicts as a new pytest module.")
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For each question to the solver. [default: 10]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Decide what follows from an assumption of your own."""
    from crowdpop.pages import files
    from crowdpop.pages.proofs import check as presentation
    from crowdpop.pages.proofs import exports
    from crowdpop.theory.check import check as decide
    from crowdpop.theory.solver import TIME_LIMIT

    if emit_test and emit_test.exists():
        raise CrowdpopError(f"{emit_test} exists and is left as it is. Name a new file.")
    rankers = _rankers(ranker or [])
    limit = TIME_LIMIT if time_limit is None else time_limit
    result = decide(*statements or [], rankers=rankers, time_limit=limit)
    if out:
        files.write_page(out, presentation.page(result))
    if smtlib:
        for verdict in result.verdicts:
            exports.write_smtlib(smtlib, f"{verdict.ranker}-{verdict.target}", verdict.obligations)
    if emit_test:  # last, so that a run that fails can be repeated
        files.write_file(emit_test, exports.pytest_module(result))
    show(result, presentation.summary, as_json)


def _rankers(options: list[str]) -> dict[str, str]:
    rankers = {}
    for option in options:
        name, has_name, expression = map(str.strip, option.partition("="))
        if not has_name or "(" in name:
            raise CrowdpopError(f"A ranker needs a name, as in --ranker {f'mine={option}'!r}.")
        if name in rankers:
            raise CrowdpopError(f"Two rankers are named {name!r}. Rename one.")
        rankers[name] = expression
    return rankers

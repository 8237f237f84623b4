from typing import Annotated

import typer

from crowdpop.cli.shared import Crowd, Json, MovieLens, Seed, Smtlib, show

EXAMPLES = ["crowdpop verify", "crowdpop verify conclusion-2-avg"]


def verify(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Show these claims with their arguments."),
    ] = None,
    empirical: Annotated[bool, typer.Option(help="Also run the claims about experiments.")] = True,
    data: Crowd = None,
    movielens: MovieLens = None,
    seed: Seed = 0,
    smtlib: Smtlib = None,
    as_json: Json = False,
) -> None:
    """Decide the claims of the paper and the poster. Exit 1 on an unexpected verdict."""
    from crowdpop.claims.ledger import verify as decide
    from crowdpop.pages.proofs import exports
    from crowdpop.pages.proofs import ledger as presentation

    ledger = decide(*ids or [], empirical=empirical, data=data, movielens=movielens, seed=seed)
    if smtlib:
        for finding in ledger.findings:
            exports.write_smtlib(smtlib, finding.claim.id, finding.obligations)
    show(ledger, presentation.in_detail if ids else presentation.summary, as_json)
    raise typer.Exit(1 if ledger.surprises else 0)

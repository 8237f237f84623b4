import gc
from typing import Annotated

import typer

from crowdpop.cli.goals import Coq, Exports
from crowdpop.cli.shared import Crowd, Json, MovieLens, Out, Seed, Smtlib

EXAMPLES = ["crowdpop verify", "crowdpop verify conclusion-2-avg", "crowdpop verify test_claims.py"]


def verify(
    wanted: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE] [ID]...",
            help="A Python module with claims of your own, and the claims to show in full.",
        ),
    ] = None,
    empirical: Annotated[bool, typer.Option(help="Also run the claims about experiments.")] = True,
    data: Crowd = None,
    movielens: MovieLens = None,
    seed: Seed = 0,
    out: Out = None,
    smtlib: Smtlib = None,
    coq: Coq = None,
    as_json: Json = False,
) -> None:
    """Decide the claims of the paper and the poster, or yours. Exit 1 on an unexpected verdict."""
    gc.set_threshold(50_000)  # proofs are many small objects that stay: a tenth of the time
    from crowdpop.claims.ledger import names_module
    from crowdpop.claims.ledger import verify as decide
    from crowdpop.cli.output import Output
    from crowdpop.pages.ledger import document, summary

    wanted = wanted or []
    output = Output(out, as_json, inputs=[data, movielens])
    exports = Exports(smtlib=smtlib, coq=coq)
    ledger = decide(*wanted, empirical=empirical, data=data, movielens=movielens, seed=seed)
    in_detail = not as_json and not all(map(names_module, wanted))
    shown = document(ledger, in_detail=in_detail) if out or in_detail else summary(ledger)
    output.deliver(ledger, document=shown, also=exports.writes(ledger.decisions))
    raise typer.Exit(1 if ledger.surprises else 0)

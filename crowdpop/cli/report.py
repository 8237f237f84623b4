from pathlib import Path
from typing import Annotated

import typer

from crowdpop.cli.shared import Crowd, Jobs, Json, MovieLens, Seed

EXAMPLES = [
    "crowdpop report",
    "crowdpop report --out report.html",
    "crowdpop report --claims test_claims.py --out appendix.tex",
]


def report(
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A folder, or one .md, .tex, .html or .json file.")
    ] = Path("reports"),
    claims: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Report on this Python module's claims instead."),
    ] = None,
    data: Crowd = None,
    movielens: MovieLens = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Derive, prove, run the experiments and write the reports."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.pages.report import report as write

    with progress_bar("Experiments") as progress:
        result = write(
            out,
            claims=claims,
            data=data,
            movielens=movielens,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    Output(None, as_json).deliver(result)
    if claims is not None and result.ledger.surprises:
        raise typer.Exit(1)

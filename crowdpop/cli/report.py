from pathlib import Path
from typing import Annotated

import typer

from crowdpop.cli.shared import Crowd, Jobs, Json, MovieLens, Seed, show


def report(
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write the pages.")
    ] = Path("reports"),
    data: Crowd = None,
    movielens: MovieLens = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Derive, prove, run the experiments and write the reports."""
    from crowdpop.pages.report import report as write
    from crowdpop.pages.report import summary
    from crowdpop.pages.terminal import progress_bar

    with progress_bar("Experiments") as progress:
        result = write(out, data=data, movielens=movielens, seed=seed, jobs=jobs, progress=progress)
    show(result, summary, as_json)

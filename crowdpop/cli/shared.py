"""Options that several commands have in common."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also save the result, e.g. as .md, .tex, .html or .json."),
]
Seed = Annotated[int, typer.Option(min=0, help="Decides everything random.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Local cores to use. [default: all]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
]
Crowd = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="Ratings with a `known` column. [default: CM100k if fetched]"
    ),
]
MovieLens = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="MovieLens ratings, for Figure 1 and the null test."),
]
Smtlib = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Export each proof obligation as SMT-LIB.")
]
Statements = Annotated[
    list[str] | None,
    typer.Argument(metavar="[STATEMENT]...", help="Assumptions, such as 'rated _||_ i | rel'."),
]

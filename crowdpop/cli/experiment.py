"""Options that the commands on ratings have in common."""

from typing import Annotated

import typer

RatingsFile = Annotated[
    str, typer.Argument(metavar="FILE", help="Ratings, or - for standard input.")
]
SYSTEM_NAMES = "Such as random, pop, avg, votes, f_hat, f, knn, knn-normalized and ials."
SystemNames = Annotated[str, typer.Option(help=SYSTEM_NAMES)]
Metrics = Annotated[
    str,
    typer.Option(
        help="Such as P, Recall, nDCG, HR, MRR, MAP, anti-precision, coverage and ARP, each @k."
    ),
]
Repeats = Annotated[int, typer.Option(min=1, help="How many times to draw the split.")]
RandomSample = Annotated[
    str | None, typer.Option(metavar="FILE", help="Ratings of items that were assigned at random.")
]
Propensities = Annotated[
    str | None, typer.Option(metavar="FILE", help="Each pair's chance of being rated.")
]

"""Options and output that the commands on ratings have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from crowdpop.evaluation.results import Measurements

RatingsFile = Annotated[
    str, typer.Argument(metavar="FILE", help="Ratings, or - for standard input.")
]
Systems = Annotated[
    str,
    typer.Option(help="Any of random, pop, avg, votes, f_hat, f, knn, knn-normalized and ials."),
]
Metrics = Annotated[
    str,
    typer.Option(
        help="Any of P, Recall, nDCG, HR, MRR, MAP, anti-precision, coverage and ARP, each @k."
    ),
]
Repeats = Annotated[int, typer.Option(min=1, help="How many times to draw the split.")]
RandomSample = Annotated[
    str | None, typer.Option(metavar="FILE", help="Ratings of items that were assigned at random.")
]
Propensities = Annotated[
    str | None, typer.Option(metavar="FILE", help="Each pair's chance of being rated.")
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", dir_okay=False, help="Also write a Markdown page, with figures."),
]


def check_out(out: Path | None, *inputs: str | None) -> None:
    """Refuse, before any work is done, to write the page over one of the input files."""
    if out and any(name and Path(name).resolve() == out.resolve() for name in inputs):
        raise CrowdpopError(f"--out would overwrite the input file {out}.")


def save(result: "Measurements", page: Callable[..., Any], out: Path | None) -> None:
    """Write the page, if asked. One from simulated data replaces only another of its kind."""
    if out is None:
        return
    from crowdpop.pages.experiments.measurements import SIMULATED
    from crowdpop.pages.files import write_page

    if result.ratings.simulated and out.is_file() and SIMULATED.encode() not in out.read_bytes():
        raise CrowdpopError(
            f"{out} was not made from simulated data, and these results are, so it was kept. "
            "Name another file, or get the real data with `crowdpop fetch cm100k`."
        )
    write_page(out, page(result, stem=out.stem))

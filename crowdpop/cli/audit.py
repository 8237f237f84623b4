"""The `audit` command."""

import sys
from pathlib import Path
from typing import Any

import click

import crowdpop
from crowdpop.cli import options
from crowdpop.cli.output import Output, progress_bar
from crowdpop.cli.systems import all_systems

EXIT_CODES = {"worse": 1, "unproven": 3}


@click.command(
    epilog=options.examples(
        "audit train.csv --test test.csv --run new=lists.csv --to-judge ask.csv --budget 2000",
        "audit train.csv --test test.csv --run new=lists.csv --judged ask.csv "
        "--require 'new > pop on true P@10'",
    )
)
@click.argument("source", metavar="FILE")
@options.own_split_and_models
@click.option(
    "--systems", help="Built-in models to audit, such as votes, knn, knn-normalized and ials."
)
@click.option(
    "--baseline", default="pop", metavar="NAME", help="The system for your models to beat."
)
@options.path("--to-judge", "FILE", "Write the pairs worth asking users about, as CSV.")
@options.count("--budget", None, "How many pairs to write. [default: as many as planned]")
@options.file(
    "--judged", "A --to-judge file, filled in even partly. May be repeated.", multiple=True
)
@options.random
@options.propensities
@click.option(
    "--require",
    multiple=True,
    metavar="CONDITION",
    help="Such as 'new > pop on true P@10'. Exit 1 if the opposite is shown, and 3 if there is "
    "not enough evidence. May be repeated.",
)
@options.metrics()
@options.seed_and_workers
@options.path(
    "--out",
    "DIR|FILE",
    "The report's folder, or a .md, .html, .tex or .json file. "
    "[default: coat-train-audit for coat/train.ascii]",
)
@click.option("--report/--no-report", default=True, help="Write the report, with figures.")
@options.as_json
@options.reading
def audit(
    systems: str | None,
    functions: dict[str, str],
    out: Path | None,
    report: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Is your model's offline lead real, and what would settle it?

    FILE holds the ratings, or is - for standard input.
    """
    place = (out or default_folder(given["source"])) if report else None
    output = Output(place, as_json, options.input_files(given), folder=True)
    given["judged"] = list(given["judged"]) or None
    with progress_bar("Auditing") as progress:
        chosen = all_systems(systems, functions)
        result = crowdpop.audit(systems=chosen, progress=progress, **given)
    output.deliver(result)
    if output.page:
        click.echo(f"\nReport: {output.page}", err=as_json)
    sys.exit(EXIT_CODES.get(result.gate or "", 0))


def default_folder(file: str) -> Path:
    """Data sets often share a file name, so that of a folder elsewhere goes in front.

    >>> [default_folder(file).name for file in ("ratings.csv.gz", "ml-1m/ratings.dat", "-")]
    ['ratings-audit', 'ml-1m-ratings-audit', 'stdin-audit']
    """
    path = Path("stdin" if file == "-" else file.removesuffix(".gz")).expanduser()
    home = path.parent.resolve()
    prefix = "" if home == Path.cwd() else home.name
    return Path("-".join(filter(None, [prefix, path.stem, "audit"])))

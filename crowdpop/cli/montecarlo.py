"""The `montecarlo` command."""

from pathlib import Path
from typing import Any

import click

import crowdpop
from crowdpop.cli import options
from crowdpop.cli.output import Output, progress_bar


@click.command(
    epilog=options.examples(
        "montecarlo 'avg increases with votes' --items 100",
        "montecarlo 'i -> rel; i -> rated' --ranker 'damped=avg*sqrt(votes)' --out mine.html",
    )
)
@options.statements
@options.rankers
@options.count("--items", 3700, "Items in a world.")
@options.count(
    "--samples", None, "Worlds to draw. [default: 10000, or fewer if they are slow]", least=2
)
@options.seed_and_workers
@options.output
def montecarlo(statements: tuple[str, ...], out: Path | None, as_json: bool, **given: Any) -> None:
    """Figure 3: expected precision on average over random worlds.

    Each STATEMENT is an assumption, such as 'rated _||_ i | rel'.
    """
    output = Output(out, as_json)
    with progress_bar("Drawing worlds") as progress:
        result = crowdpop.montecarlo(*statements, progress=progress, **given)
    output.deliver(result)

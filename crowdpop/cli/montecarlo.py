from pathlib import Path
from typing import Annotated

import typer

from crowdpop.cli.shared import Jobs, Json, Scheduler, Seed, Statements, show

EXAMPLES = ["crowdpop montecarlo 'rated _||_ rel | i' --items 100"]


def montecarlo(
    statements: Statements = None,
    items: Annotated[int, typer.Option(min=1, metavar="N", help="Items in a world.")] = 3700,
    samples: Annotated[int, typer.Option(min=2, metavar="N", help="Worlds to draw.")] = 10_000,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a Markdown page and its figure.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Figure 3: expected precision on average over random worlds."""
    from crowdpop.experiments.random_worlds.montecarlo import montecarlo as estimate
    from crowdpop.pages import files, terminal
    from crowdpop.pages.experiments import montecarlo as presentation

    with terminal.progress_bar("Drawing worlds") as progress:
        result = estimate(
            *statements or [],
            items=items,
            samples=samples,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if out:
        files.write_page(out, presentation.page(result, image=f"{out.stem}.png"))
    show(result, presentation.summary, as_json)

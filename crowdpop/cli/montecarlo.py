from typing import Annotated

import typer

from crowdpop.cli.goals import Rankers, definitions
from crowdpop.cli.shared import Jobs, Json, Out, Scheduler, Seed, Statements

EXAMPLES = [
    "crowdpop montecarlo 'avg increases with votes' --items 100",
    "crowdpop montecarlo 'i -> rel; i -> rated' --ranker 'damped=avg*sqrt(votes)' --out mine.html",
]


def montecarlo(
    statements: Statements = None,
    ranker: Rankers = None,
    items: Annotated[int, typer.Option(min=1, metavar="N", help="Items in a world.")] = 3700,
    samples: Annotated[
        int | None,
        typer.Option(
            min=2, metavar="N", help="Worlds to draw. [default: 10000, or fewer if they are slow]"
        ),
    ] = None,
    out: Out = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Figure 3: expected precision on average over random worlds."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.experiments.montecarlo.montecarlo import montecarlo as estimate

    output = Output(out, as_json)
    with progress_bar("Drawing worlds") as progress:
        result = estimate(
            *statements or [],
            rankers=definitions(ranker, "ranker"),
            items=items,
            samples=samples,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    output.deliver(result)

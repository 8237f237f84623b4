from typing import Annotated

import typer

from crowdpop.cli.experiment import Metrics, Out, Repeats, Systems, check_out, save
from crowdpop.cli.shared import Columns, Jobs, Json, Scheduler, Seed, Threshold, show


def scenarios(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]",
            help="Ratings with a `known` column. [default: CM100k if fetched, else simulated]",
        ),
    ] = None,
    scenario: Annotated[str, typer.Option(help="Which scenarios to run.")] = "a,b,c,d",
    systems: Systems = "random,pop,avg,f_hat,f",
    metrics: Metrics = "P@1,P@10,nDCG@10",
    repeats: Repeats = 10,
    seed: Seed = 0,
    threshold: Threshold = None,
    columns: Columns = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Observed against true precision (Figures 5 and 6)."""
    from crowdpop.experiments.scenarios import scenarios as run
    from crowdpop.pages.experiments.scenarios import page, summary
    from crowdpop.pages.terminal import progress_bar

    check_out(out, file)
    with progress_bar("Repeats") as progress:
        result = run(
            file,
            scenarios=scenario,
            systems=systems,
            metrics=metrics,
            repeats=repeats,
            seed=seed,
            threshold=threshold,
            columns=columns,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    show(result, summary, as_json)
    save(result, page, out)

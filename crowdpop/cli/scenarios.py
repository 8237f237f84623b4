from typing import Annotated, Unpack

import typer

from crowdpop.cli.experiment import Metrics, Repeats, SystemNames
from crowdpop.cli.reading import reads_ratings
from crowdpop.cli.shared import Jobs, Json, Out, Scheduler, Seed
from crowdpop.data.options import ReadOptions

EXAMPLES = [
    "crowdpop scenarios --out scenarios.html",
    "crowdpop scenarios --scenario b --systems knn,knn-normalized",
]


@reads_ratings
def scenarios(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]",
            help="Ratings with a `known` column. [default: CM100k if fetched, else simulated]",
        ),
    ] = None,
    scenario: Annotated[str, typer.Option(help="Which scenarios to run.")] = "a,b,c,d",
    systems: SystemNames = "random,pop,avg,f_hat,f",
    metrics: Metrics = "P@1,P@10,nDCG@10",
    repeats: Repeats = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
    **reading: Unpack[ReadOptions],
) -> None:
    """Observed against true precision (Figures 5 and 6)."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.experiments.scenarios import scenarios as run

    output = Output(out, as_json, inputs=[file])
    with progress_bar("Repeats") as progress:
        result = run(
            file,
            scenarios=scenario,
            systems=systems,
            metrics=metrics,
            repeats=repeats,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **reading,
        )
    output.deliver(result, simulated=result.ratings.simulated)

from typing import Annotated, Unpack

import typer

from crowdpop.cli.experiment import Metrics, RandomSample, RatingsFile, SystemNames
from crowdpop.cli.reading import reads_ratings
from crowdpop.cli.shared import Jobs, Json, Out, Scheduler, Seed
from crowdpop.data.options import ReadOptions

EXAMPLES = [
    "crowdpop fairness ratings.csv",
    "crowdpop fairness ratings.csv --protocol random-split,test-only --out fairness.html",
]


@reads_ratings
def fairness(
    file: RatingsFile,
    protocol: Annotated[
        str | None,
        typer.Option(
            help="Any of random-split, temporal, flat, strata, randomized, test-only and "
            "scenario-b. [default: the first six]"
        ),
    ] = None,
    shuffles: Annotated[int, typer.Option(min=3, help="More detect smaller biases.")] = 20,
    level: Annotated[float, typer.Option(help="The false-alarm rate per protocol.")] = 0.01,
    random: RandomSample = None,
    systems: SystemNames = "random,pop,avg",
    metrics: Metrics = "P@10,Recall@10",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
    **reading: Unpack[ReadOptions],
) -> None:
    """Test protocols for fairness on shuffled ratings."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.experiments.fairness import fairness as run

    output = Output(out, as_json, inputs=[file, random])
    with progress_bar("Shuffles") as progress:
        result = run(
            file,
            protocols=protocol,
            systems=systems,
            metrics=metrics,
            shuffles=shuffles,
            level=level,
            random=random,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **reading,
        )
    output.deliver(result)

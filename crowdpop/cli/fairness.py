from typing import Annotated

import typer

from crowdpop.cli.experiment import (
    Metrics,
    Out,
    RandomSample,
    RatingsFile,
    Systems,
    check_out,
    save,
)
from crowdpop.cli.shared import Columns, Jobs, Json, Scheduler, Seed, Threshold, show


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
    systems: Systems = "random,pop,avg",
    metrics: Metrics = "P@10,Recall@10",
    seed: Seed = 0,
    threshold: Threshold = None,
    columns: Columns = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Test protocols for fairness on shuffled ratings."""
    from crowdpop.experiments.fairness import fairness as run
    from crowdpop.pages.experiments.fairness import page, summary
    from crowdpop.pages.terminal import progress_bar

    check_out(out, file, random)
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
            threshold=threshold,
            columns=columns,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    show(result, summary, as_json)
    save(result, page, out)

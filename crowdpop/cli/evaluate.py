from typing import Annotated, Unpack

import typer

from crowdpop.cli.experiment import SYSTEM_NAMES, Metrics, Propensities, RandomSample, Repeats
from crowdpop.cli.reading import reads_ratings
from crowdpop.cli.shared import Jobs, Json, Out, Scheduler, Seed
from crowdpop.cli.systems import (
    Functions,
    RunFiles,
    SplitName,
    TestFile,
    Users,
    all_systems,
    named_runs,
)
from crowdpop.data.options import ReadOptions

EXAMPLES = [
    "crowdpop evaluate ratings.csv --split temporal --out results.html",
    "crowdpop evaluate train.csv --test test.csv --run mine=lists.csv",
]


@reads_ratings
def evaluate(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE", help="Ratings, or - for standard input. Optional with --run and --test."
        ),
    ] = None,
    test: TestFile = None,
    split: SplitName = None,
    runs: RunFiles = None,
    functions: Functions = None,
    random: RandomSample = None,
    propensities: Propensities = None,
    systems: Annotated[
        str | None,
        typer.Option(
            help=SYSTEM_NAMES + " [default: random,pop,avg,votes; beside your own, random,pop]"
        ),
    ] = None,
    metrics: Metrics = "P@1,P@10,nDCG@10",
    users: Users = None,
    repeats: Repeats = 1,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
    **reading: Unpack[ReadOptions],
) -> None:
    """Score recommenders on ordinary ratings: five folds (Figure 1), or your own split."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.experiments.evaluate import evaluate as run

    saved = named_runs(runs)
    output = Output(out, as_json, inputs=[file, test, random, propensities, *saved.values()])
    with progress_bar("Evaluating") as progress:
        result = run(
            file,
            test=test,
            split=split,
            runs=saved,
            random=random,
            propensities=propensities,
            systems=all_systems(systems, functions),
            metrics=metrics,
            users=users,
            repeats=repeats,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **reading,
        )
    output.deliver(result)

from pathlib import Path
from typing import Annotated, Unpack

import typer

from crowdpop.cli.experiment import Metrics, Propensities, RandomSample, RatingsFile
from crowdpop.cli.reading import reads_ratings
from crowdpop.cli.shared import Jobs, Json, Scheduler, Seed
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
    "crowdpop audit train.csv --test test.csv --run new=lists.csv --to-judge ask.csv --budget 2000",
    "crowdpop audit train.csv --test test.csv --run new=lists.csv --judged ask.csv "
    "--require 'new > pop on true P@10'",
]
EXIT_CODES = {"worse": 1, "unproven": 3}

BuiltInModels = Annotated[
    str | None,
    typer.Option(help="Built-in models to audit, such as votes, knn, knn-normalized and ials."),
]
Baseline = Annotated[str, typer.Option(metavar="NAME", help="The system for your models to beat.")]
ToJudge = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write the pairs worth asking users about, as CSV."),
]
Budget = Annotated[
    int | None, typer.Option(min=1, help="How many pairs to write. [default: as many as planned]")
]
Judged = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="A --to-judge file, filled in even partly. May be repeated."),
]
Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CONDITION",
        help="Such as 'new > pop on true P@10'. Exit 1 if the opposite is shown, and 3 if there "
        "is not enough evidence. May be repeated.",
    ),
]
ReportPlace = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR|FILE",
        help="The report's folder, or a .md, .html, .tex or .json file. "
        "[default: coat-train-audit for coat/train.ascii]",
    ),
]


@reads_ratings
def audit(
    file: RatingsFile,
    test: TestFile = None,
    split: SplitName = None,
    runs: RunFiles = None,
    functions: Functions = None,
    systems: BuiltInModels = None,
    baseline: Baseline = "pop",
    to_judge: ToJudge = None,
    budget: Budget = None,
    judged: Judged = None,
    random: RandomSample = None,
    propensities: Propensities = None,
    require: Require = None,
    metrics: Metrics = "P@1,P@10,nDCG@10",
    users: Users = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: ReportPlace = None,
    report: Annotated[bool, typer.Option(help="Write the report, with figures.")] = True,
    as_json: Json = False,
    **reading: Unpack[ReadOptions],
) -> None:
    """Is your model's offline lead real? A verdict, and the judgments that would settle it."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.experiments.auditing.audit import audit as run

    saved = named_runs(runs)
    inputs = [file, test, random, propensities, *saved.values(), *(judged or [])]
    place = (out or default_folder(file)) if report else None
    output = Output(place, as_json, inputs, folder=True)
    with progress_bar("Auditing") as progress:
        result = run(
            file,
            test=test,
            split=split,
            runs=saved,
            systems=all_systems(systems, functions),
            baseline=baseline,
            metrics=metrics,
            users=users,
            random=random,
            propensities=propensities,
            judged=judged or None,
            to_judge=to_judge,
            budget=budget,
            require=require or (),
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **reading,
        )
    output.deliver(result)
    if output.page:
        typer.echo(f"\nReport: {output.page}", err=as_json)
    raise typer.Exit(EXIT_CODES.get(result.gate or "", 0))


def default_folder(file: str) -> Path:
    """Data sets often share a file name, so that of a folder elsewhere goes in front.

    >>> [default_folder(file).name for file in ("ratings.csv.gz", "ml-1m/ratings.dat", "-")]
    ['ratings-audit', 'ml-1m-ratings-audit', 'stdin-audit']
    """
    path = Path("stdin" if file == "-" else file.removesuffix(".gz")).expanduser()
    home = path.parent.resolve()
    prefix = "" if home == Path.cwd() else home.name
    return Path("-".join(filter(None, [prefix, path.stem, "audit"])))

from pathlib import Path
from typing import Annotated

import typer

from crowdpop.cli.experiment import Propensities, RandomSample, RatingsFile
from crowdpop.cli.shared import Columns, Jobs, Json, Scheduler, Seed, Threshold, show


def audit(
    file: RatingsFile,
    random: RandomSample = None,
    propensities: Propensities = None,
    systems: Annotated[
        str, typer.Option(help="Also any of votes, knn, knn-normalized and ials.")
    ] = "random,pop,avg",
    seed: Seed = 0,
    threshold: Threshold = None,
    columns: Columns = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="The report's folder. [default: coat-train-audit for coat/train.ascii]",
        ),
    ] = None,
    report: Annotated[bool, typer.Option(help="Write the report, with figures.")] = True,
    as_json: Json = False,
) -> None:
    """Should you follow the crowd? A verdict and a report on your ratings."""
    from crowdpop.experiments.auditing.audit import audit as run
    from crowdpop.pages.auditing.audit import summary
    from crowdpop.pages.auditing.folder import default_folder, require_free, save
    from crowdpop.pages.terminal import progress_bar

    folder = out or default_folder(file)
    if report:
        require_free(folder)
    with progress_bar("Audit") as progress:
        result = run(
            file,
            random=random,
            propensities=propensities,
            systems=systems,
            seed=seed,
            threshold=threshold,
            columns=columns,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    show(result, summary, as_json)
    if report:
        typer.echo(f"\nReport: {save(result, folder)}", err=as_json)

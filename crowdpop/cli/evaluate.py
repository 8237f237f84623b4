from crowdpop.cli.experiment import (
    Metrics,
    Out,
    Propensities,
    RandomSample,
    RatingsFile,
    Repeats,
    Systems,
    check_out,
    save,
)
from crowdpop.cli.shared import Columns, Jobs, Json, Scheduler, Seed, Threshold, show


def evaluate(
    file: RatingsFile,
    random: RandomSample = None,
    propensities: Propensities = None,
    systems: Systems = "random,pop,avg,votes",
    metrics: Metrics = "P@1,P@10,nDCG@10",
    repeats: Repeats = 1,
    seed: Seed = 0,
    threshold: Threshold = None,
    columns: Columns = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Cross-validate on ordinary ratings (Figure 1)."""
    from crowdpop.experiments.evaluate import evaluate as run
    from crowdpop.pages.experiments.evaluate import page, summary
    from crowdpop.pages.terminal import progress_bar

    check_out(out, file, random, propensities)
    with progress_bar("Folds") as progress:
        result = run(
            file,
            random=random,
            propensities=propensities,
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

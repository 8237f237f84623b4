"""The commands on ratings: `scenarios`, `evaluate`, `fairness` and `fetch`."""

import json
from pathlib import Path
from typing import Any

import click

import crowdpop
from crowdpop.cli import options
from crowdpop.cli.options import SYSTEM_NAMES, examples, input_files
from crowdpop.cli.output import Output, progress_bar, show
from crowdpop.cli.systems import all_systems
from crowdpop.errors import CrowdpopError

_REPEATS = "How many times to draw the split."


@click.command(
    epilog=examples(
        "scenarios --out scenarios.html", "scenarios --scenario b --systems knn,knn-normalized"
    )
)
@click.argument("source", metavar="[FILE]", required=False)
@click.option("--scenario", "scenarios", default="a,b,c,d", help="Which scenarios to run.")
@click.option("--systems", default="random,pop,avg,f_hat,f", help=SYSTEM_NAMES)
@options.metrics()
@options.count("--repeats", 10, _REPEATS)
@options.seed_and_workers
@options.output
@options.reading
def scenarios(out: Path | None, as_json: bool, **given: Any) -> None:
    """Observed against true precision (Figures 5 and 6).

    FILE holds ratings with a `known` column. The default is CM100k if it has been fetched, and
    otherwise a simulated crowd.
    """
    output = Output(out, as_json, input_files(given))
    with progress_bar("Repeats") as progress:
        result = crowdpop.scenarios(progress=progress, **given)
    output.deliver(result, simulated=result.ratings.simulated)


@click.command(
    epilog=examples(
        "evaluate ratings.csv --split temporal --out results.html",
        "evaluate train.csv --test test.csv --run mine=lists.csv",
    )
)
@click.argument("source", metavar="[FILE]", required=False)
@options.own_split_and_models
@options.random
@options.propensities
@click.option(
    "--systems",
    help=f"{SYSTEM_NAMES} [default: random,pop,avg,votes; beside your own, random,pop]",
)
@options.metrics()
@options.count("--repeats", 1, _REPEATS)
@options.seed_and_workers
@options.output
@options.reading
def evaluate(
    systems: str | None, functions: dict[str, str], out: Path | None, as_json: bool, **given: Any
) -> None:
    """Score recommenders on five folds (Figure 1), or your split.

    FILE holds ordinary ratings, or is - for standard input. It is optional with --run and --test.
    """
    output = Output(out, as_json, input_files(given))
    with progress_bar("Evaluating") as progress:
        chosen = all_systems(systems, functions)
        result = crowdpop.evaluate(systems=chosen, progress=progress, **given)
    output.deliver(result)


@click.command(
    epilog=examples(
        "fairness ratings.csv",
        "fairness ratings.csv --protocol random-split,test-only --out fairness.html",
    )
)
@click.argument("source", metavar="FILE")
@click.option(
    "--protocol",
    "protocols",
    help="Any of random-split, temporal, flat, strata, randomized, test-only and scenario-b. "
    "[default: the first six]",
)
@options.count("--shuffles", 20, "More detect smaller biases.", least=3)
@click.option("--level", default=0.01, help="The false-alarm rate per protocol.")
@options.random
@click.option("--systems", default="random,pop,avg", help=SYSTEM_NAMES)
@options.metrics("P@10,Recall@10")
@options.seed_and_workers
@options.output
@options.reading
def fairness(out: Path | None, as_json: bool, **given: Any) -> None:
    """Test protocols for fairness on shuffled ratings.

    FILE holds the ratings, or is - for standard input.
    """
    output = Output(out, as_json, input_files(given))
    with progress_bar("Shuffles") as progress:
        result = crowdpop.fairness(progress=progress, **given)
    output.deliver(result)


@click.command(epilog=examples("fetch cm100k"))
@click.argument("name", metavar="cm100k")
@options.as_json
def fetch(name: str, as_json: bool) -> None:
    """Download the paper's data set to your cache. No other command uses the internet."""
    from crowdpop.data.sources import fetch_cm100k

    if name.lower() != "cm100k":
        raise CrowdpopError(f"There is no data set {name!r} to fetch. Try: crowdpop fetch cm100k")
    path = fetch_cm100k()
    if as_json:
        show(json.dumps({"data": "CM100k", "path": str(path)}))
    else:
        show(f"CM100k (Cañamares and Castells, SIGIR 2018) is in {path}. Commands now use it.")

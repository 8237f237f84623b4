"""The options that several commands share, as decorators.

Each option is named after the keyword that takes it in the Python function behind the command.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from crowdpop.errors import CrowdpopError

Decorator: TypeAlias = Callable[[Any], Any]

SYSTEM_NAMES = "Such as random, pop, avg, votes, f_hat, f, knn, knn-normalized and ials."


def examples(*commands: str) -> str:
    """The end of a help page. Click does not wrap a paragraph that opens with a backspace."""
    return "\n  crowdpop ".join(["\b\nExamples:", *commands])


def together(*options: Decorator) -> Decorator:
    """One decorator that adds all these options, in this order."""

    def add_to(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return add_to


def path(flag: str, metavar: str, help: str, **settings: Any) -> Decorator:
    """An option that names a place to write, in which `~` stands for the home folder."""

    def expand(text: str) -> Path:
        return Path(text).expanduser()

    return click.option(flag, type=expand, metavar=metavar, help=help, **settings)


def named(flag: str, keyword: str, example: str, help: str) -> Decorator:
    """An option such as `--ranker NAME=EXPR`, which may be repeated and gives a dictionary."""

    def by_name(_context: object, _option: object, entries: tuple[str, ...]) -> dict[str, str]:
        values = {}
        for entry in entries:
            name, _, value = map(str.strip, entry.partition("="))
            is_within_brackets = name.count("(") > name.count(")")  # as in p(rel=1|i)
            if not name or not value or is_within_brackets:
                raise CrowdpopError(f"{flag} needs a name, as in mine={example}, not {entry!r}.")
            if name in values:
                raise CrowdpopError(f"Two {keyword} are named {name!r}. Rename one.")
            values[name] = value
        return values

    return click.option(
        flag,
        keyword,
        multiple=True,
        callback=by_name,
        metavar=f"NAME={example}",
        help=f"{help} May be repeated.",
    )


def metrics(default: str = "P@1,P@10,nDCG@10") -> Decorator:
    names = "Such as P, Recall, nDCG, HR, MRR, MAP, anti-precision, coverage and ARP, each @k."
    return click.option("--metrics", default=default, help=names)


def count(flag: str, default: int | None, help: str, *, least: int = 1) -> Decorator:
    return click.option(flag, type=click.IntRange(least), default=default, metavar="N", help=help)


def file(flag: str, help: str, **settings: Any) -> Decorator:
    """An option that names a table to read."""
    return click.option(flag, metavar="FILE", help=help, **settings)


as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
output = together(
    path("--out", "FILE", "Also save the result, e.g. as .md, .tex, .html or .json."), as_json
)

seed = count("--seed", 0, "Decides everything random.", least=0)
jobs = count("--jobs", None, "Local cores to use. [default: all]")
seed_and_workers = together(
    seed,
    jobs,
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead."),
)

statements = click.argument("statements", nargs=-1, metavar="[STATEMENT]...")
rankers = named("--ranker", "rankers", "EXPR", "A score of your own.")

random = file("--random", "Ratings of items that were assigned at random.")
propensities = file("--propensities", "Each pair's chance of being rated.")
reading = together(
    click.option("--columns", help="What the file's columns hold, such as user,item,rating."),
    click.option(
        "--threshold", type=float, help="The lowest relevant rating. [default: from the scale]"
    ),
    click.option(
        "--repeated",
        metavar="latest|max",
        help="Which rating of a repeated pair stays. "
        "[default: latest for stars, max for clicks and other events]",
    ),
    click.option("--drop-zeros", is_flag=True, help="A rating of 0 means not rated: leave it out."),
)

own_split_and_models = together(
    file("--test", "Your held-out ratings. The first file is then training."),
    click.option(
        "--split", metavar="NAME", help="Such as temporal or leave-last-out. [default: folds]"
    ),
    named("--run", "runs", "FILE", "Saved lists: user, item, and rank or score, or a TREC run."),
    named(
        "--system",
        "functions",
        "MODULE:FUNCTION",
        "A function from a training DataFrame to lists or scores.",
    ),
    click.option(
        "--users",
        metavar="all|with-test|with-test+new",
        help="Who is scored: all who have a training rating, those of them with a relevant test "
        "item, or also new users with one. [default: all for folds, else with-test]",
    ),
)


def input_files(options: dict[str, Any]) -> list[object]:
    """The files among a command's options that it reads, and so must never replace."""
    keywords = ("source", "test", "random", "propensities", "data", "movielens")
    files = [options.get(keyword) for keyword in keywords]
    files += options.get("runs", {}).values()
    files += options.get("judged", ())
    return files

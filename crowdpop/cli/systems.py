"""The options that bring a user's own split and systems to `evaluate` and `audit`."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdpop.errors import CrowdpopError

GIVEN = (
    " It is called with a DataFrame whose columns are user, item and rating (and timestamp, if the "
    "data has one), whatever the file calls them. The ids are text."
)

TestFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Your held-out ratings. The first file is then training."),
]
SplitName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Such as temporal or leave-last-out. [default: folds]"),
]
RunFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--run",
        metavar="NAME=FILE",
        help="Saved lists: user, item, and rank or score, or a TREC run. May be repeated.",
    ),
]
Functions = Annotated[
    list[str] | None,
    typer.Option(
        "--system",
        metavar="NAME=MODULE:FUNCTION",
        help="A function from a training DataFrame to lists or scores. May be repeated.",
    ),
]
Users = Annotated[
    str | None,
    typer.Option(
        metavar="all|with-test|with-test+new",
        help="Who is scored: all who have a training rating, those of them with a relevant test "
        "item, or also new users with one. [default: all for folds, else with-test]",
    ),
]


def named_runs(runs: list[str] | None) -> dict[str, str]:
    """Each run's file, by name."""
    files = _by_name(runs, "--run", "mine=lists.csv")
    return {name: str(Path(file).expanduser()) for name, file in files.items()}


def all_systems(systems: str | None, functions: list[str] | None) -> dict[str, Any] | None:
    """The built-in systems and the user's functions, by name. None leaves the default."""
    from crowdpop.evaluation.options import as_list
    from crowdpop.experiments.setup import BASELINES

    if systems is None and not functions:
        return None
    chosen: dict[str, Any] = {}
    for name in as_list(BASELINES if systems is None else systems):
        chosen[name] = name
    for name, place in _by_name(functions, "--system", "mine=models:train").items():
        chosen[name] = _imported(place)
    return chosen


def _by_name(entries: list[str] | None, option: str, example: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for entry in entries or []:
        name, _, value = entry.partition("=")
        if not name or not value:
            raise CrowdpopError(f"{option} takes a name too, as in {example}, not {entry!r}.")
        if name in values:
            raise CrowdpopError(f"{option} has the name {name!r} twice.")
        values[name] = value
    return values


def _imported(place: str) -> Any:
    """The function at `module:function`. Modules in the current folder come first."""
    module, _, name = place.rpartition(":")
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    if not module or module.startswith("."):
        raise CrowdpopError(
            f"--system takes a module and a function (models:train), not {place!r}."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    with _running(module):
        function = getattr(import_module(module), name, None)
    if not callable(function):
        raise CrowdpopError(f"The module {module} has no function {name!r}.")
    return _running(place, GIVEN)(function)


@contextmanager
def _running(place: str, hint: str = "") -> Iterator[None]:
    """A fault in the user's code is bad input, so its exit code never passes for a verdict."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame for frame in frames if Path.cwd() in Path(frame.filename).parents]
        where = f" at {Path(lines[-1].filename).name}, line {lines[-1].lineno}" if lines else ""
        raise CrowdpopError(f"Cannot run {place}: {error!r}{where}.{hint}") from error

"""The systems that `evaluate` and `audit` are given, with the user's own functions among them."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from crowdpop.errors import CrowdpopError

WHAT_IT_GETS = (
    " It is called with a DataFrame whose columns are user, item and rating (and timestamp, if the "
    "data has one), whatever the file calls them. The ids are text."
)


def all_systems(systems: str | None, functions: dict[str, str]) -> dict[str, Any] | None:
    """The built-in systems and the user's functions, by name. None leaves the default."""
    from crowdpop.evaluation.options import as_list
    from crowdpop.experiments.setup import BASELINES

    if systems is None and not functions:
        return None
    chosen: dict[str, Any] = {}
    for name in as_list(BASELINES if systems is None else systems):
        chosen[name] = name
    for name, place in functions.items():
        chosen[name] = _imported(place)
    return chosen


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
    with _as_bad_input(module):
        function = getattr(import_module(module), name, None)
    if not callable(function):
        raise CrowdpopError(f"The module {module} has no function {name!r}.")
    return _as_bad_input(place, WHAT_IT_GETS)(function)


@contextmanager
def _as_bad_input(place: str, hint: str = "") -> Iterator[None]:
    """A fault in the user's code is bad input, so its exit code never passes for a verdict."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame for frame in frames if Path.cwd() in Path(frame.filename).parents]
        where = f" at {Path(lines[-1].filename).name}, line {lines[-1].lineno}" if lines else ""
        raise CrowdpopError(f"Cannot run {place}: {error!r}{where}.{hint}") from error

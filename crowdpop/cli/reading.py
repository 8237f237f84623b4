"""The options of every command that reads ratings."""

import inspect
from collections.abc import Callable
from typing import Annotated, TypeVar

import typer

Command = TypeVar("Command", bound=Callable[..., None])


def _options(
    *,
    columns: Annotated[
        str | None, typer.Option(help="What the file's columns hold, such as user,item,rating.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The lowest relevant rating. [default: from the scale]")
    ] = None,
    repeated: Annotated[
        str | None,
        typer.Option(
            metavar="latest|max",
            help="Which rating of a repeated pair stays. "
            "[default: latest for stars, max for clicks and other events]",
        ),
    ] = None,
    drop_zeros: Annotated[
        bool, typer.Option("--drop-zeros", help="A rating of 0 means not rated: leave it out.")
    ] = False,
) -> None:
    """One parameter for each key of `ReadOptions`."""


def reads_ratings(command: Command) -> Command:
    """Show Typer the options above in place of the command's `**reading`, which receives them."""
    signature = inspect.signature(command)
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    parameters += inspect.signature(_options).parameters.values()
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command

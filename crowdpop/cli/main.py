"""The `crowdpop` command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from crowdpop.errors import CrowdpopError

COMMANDS = (
    "report",
    "verify",
    "prove",
    "check",
    "atlas",
    "montecarlo",
    "scenarios",
    "evaluate",
    "fairness",
    "audit",
    "fetch",
)

app = typer.Typer(
    help="When does recommending what is popular really work? Proofs and experiments.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in COMMANDS:
    module = import_module(f"crowdpop.cli.{name}")
    examples = "".join(f"\n  {line}" for line in module.EXAMPLES)
    # A paragraph that opens with \b is not wrapped.
    app.command(epilog=f"\b\nExamples:{examples}")(getattr(module, name))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"crowdpop {version('crowdpop')}")
        raise typer.Exit


@app.callback(epilog="\b\nExamples:\n  crowdpop report\n  crowdpop audit ratings.csv")
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # the process is this one command
        # Searching the libraries' objects for cycles, as they load and at exit, takes 0.15 s.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every encoding has ρ
    try:
        # On Windows, `~rated` would become a home folder and `a*b` a list of files.
        app(arguments, prog_name="crowdpop", windows_expand_args=False)
    except CrowdpopError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)

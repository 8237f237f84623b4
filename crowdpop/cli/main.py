"""The `crowdpop` command."""

import sys
from importlib import import_module

import typer

from crowdpop.errors import CrowdpopError

COMMANDS = (
    "report",
    "verify",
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
app.callback()(lambda: None)
for name in COMMANDS:
    app.command()(getattr(import_module(f"crowdpop.cli.{name}"), name))


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="crowdpop")
    except CrowdpopError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)

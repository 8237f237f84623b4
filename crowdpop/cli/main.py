"""The `crowdpop` command.

Each command imports its work when it runs, so `--help` is instant.
"""

import atexit
import gc
import io
import os
import sys

import click

from crowdpop.cli import audit, experiments, montecarlo, proofs
from crowdpop.cli.options import examples
from crowdpop.errors import CrowdpopError


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)  # in the order below, not the alphabet's

    def invoke(self, context: click.Context) -> None:
        """Failures get exit codes of their own, since 1 and 3 are verdicts."""
        try:
            super().invoke(context)
        except CrowdpopError as error:
            click.echo(f"Error: {error}", err=True)
            context.exit(2)
        except KeyboardInterrupt:
            context.exit(130)


app = _Commands(
    help="When does recommending what is popular really work? Proofs and experiments.",
    epilog=examples("report", "audit ratings.csv"),
    context_settings={"show_default": True, "max_content_width": 100},
    commands=[
        proofs.report,
        proofs.verify,
        proofs.prove,
        proofs.check,
        proofs.atlas,
        montecarlo.montecarlo,
        experiments.scenarios,
        experiments.evaluate,
        experiments.fairness,
        experiments.fetch,
        audit.audit,
    ],
)
click.version_option(package_name="crowdpop", message="%(prog)s %(version)s")(app)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # the process is this one command
        # Searching the libraries' objects for cycles, as they load and at exit, takes 0.15 s.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        # OpenBLAS's idle threads otherwise spin for a tenth of a second, on cores that have work.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every encoding has ρ
    # On Windows, `~rated` would become a home folder and `a*b` a list of files.
    app(arguments, prog_name="crowdpop", windows_expand_args=False)

"""All that a command prints and saves."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from crowdpop.documents import terminal
from crowdpop.documents.tree import Document
from crowdpop.errors import CrowdpopError
from crowdpop.pages import audit_folder, display


@dataclass
class Output:
    """Where a result goes. Make it before any work, since it refuses an `out` that cannot serve."""

    out: Path | None
    as_json: bool
    inputs: Sequence[object] = ()  # the command's input files, which are never replaced
    folder: bool = False  # whether `out` may be an audit's folder

    def __post_init__(self) -> None:
        if self.out is None:
            return
        if self.page == self.out:
            display.require_file(self.out, self.inputs)
        else:
            audit_folder.require_free(self.out)

    @property
    def page(self) -> Path | None:
        """The file that a reader opens."""
        if self.out and self.folder and display.names_folder(self.out):
            return self.out / audit_folder.PAGE
        return self.out

    def deliver(
        self,
        result: Any,
        *,
        document: Document | None = None,
        also: Callable[[], None] | None = None,
        simulated: bool = False,
    ) -> None:
        """Save, then print: a closed pipe loses no file, and a failed write loses no answer.

        `document` replaces the result's usual one, and `also` writes any other files.
        A result from `simulated` data replaces only another of its kind.
        """
        try:
            if self.out:
                document = document or display.document_of(result)
                if simulated:
                    display.keep_real_results(self.out)
                display.save(result, self.out, document=document)
            if also:
                also()
        finally:
            if self.as_json:
                show(display.json_of(result))
            else:
                show(terminal.write(document or display.document_of(result), _line_width()))


def _line_width() -> int:
    """Text that goes to a file or a pipe is not wrapped."""
    if sys.stdout and sys.stdout.isatty():
        return min(shutil.get_terminal_size().columns, 100)
    return sys.maxsize


def show(text: str) -> None:
    """A closed pipe is no fault, so the exit code still gives the command's verdict."""
    try:
        click.echo(text)
    except OSError as error:
        # Python would try the rest of the text again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise CrowdpopError(f"Cannot print the result: {error.strerror}.") from error


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, int], None] | None]:
    """Yield a `progress(done, total)` callback that draws on stderr, or None off a terminal.

    What a user's own code prints meanwhile goes to stderr too, which keeps `--json` clean.
    """
    if not sys.stderr.isatty():
        with redirect_stdout(sys.stderr):
            yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    # The spinner and the clock move even while one long step runs.
    description, share_bar, share, _ = Progress.get_default_columns()
    columns = SpinnerColumn("line"), description, share_bar, share, TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

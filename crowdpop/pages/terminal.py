"""Plain text for the terminal. No markup is interpreted, so users' text stays text."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


def columns(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Left-aligned columns under a header.

    >>> print(columns(["system", "P@1"], [["pop", 0.84]]))
    system  P@1
    pop     0.84
    """
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a `progress(done, total)` callback that draws on stderr, or None off a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

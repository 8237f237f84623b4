"""Where an audit's report goes. It replaces only an earlier report that nobody has edited."""

import os
import zlib
from dataclasses import replace
from pathlib import Path

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.auditing.audit import Audit
from crowdpop.pages.auditing.audit import FIGURES, page
from crowdpop.pages.files import write_page
from crowdpop.pages.markdown import Markdown

PAGE = "README.md"


def default_folder(file: str) -> Path:
    """Data sets often share a file name, so that of a folder elsewhere goes in front.

    >>> [default_folder(file).name for file in ("ratings.csv.gz", "ml-1m/ratings.dat", "-")]
    ['ratings-audit', 'ml-1m-ratings-audit', 'stdin-audit']
    """
    path = Path("stdin" if file == "-" else file.removesuffix(".gz")).expanduser()
    home = path.parent.resolve()
    prefix = "" if home == Path.cwd() else home.name
    return Path("-".join(filter(None, [prefix, path.stem, "audit"])))


def require_free(folder: Path) -> None:
    earlier = _earlier_report(folder)
    for name in (PAGE, *FIGURES):
        if name not in earlier and os.path.lexists(folder / name):
            raise CrowdpopError(
                f"{folder / name} is not part of an audit's report, or that report was edited, so "
                "it was kept. Name another folder with --out."
            )


def save(result: Audit, folder: Path) -> Path:
    require_free(folder)
    earlier, drawn = _earlier_report(folder), page(result)
    write_page(folder / PAGE, replace(drawn, markdown=Markdown(_sealed(drawn.markdown))))
    for stale in earlier - {PAGE, *drawn.figures}:
        (folder / stale).unlink(missing_ok=True)
    return folder / PAGE


def _sealed(markdown: str) -> str:
    return f"{markdown}\n<!-- crowdpop audit {zlib.crc32(markdown.encode()):08x} -->\n"


def _earlier_report(folder: Path) -> set[str]:
    """The names of its files, if the page is as it was written."""
    try:
        content = (folder / PAGE).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return set()
    if content != _sealed(content.rpartition("\n<!--")[0]):
        return set()
    return {PAGE, *(name for name in FIGURES if f"]({name})" in content)}

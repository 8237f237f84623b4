"""Writing output, each file whole or not at all."""

import io
import os
from pathlib import Path

from crowdpop.errors import CrowdpopError
from crowdpop.pages.markdown import Page


def write_file(path: Path, content: str | bytes) -> None:
    partial = path.parent / f".{path.name}.{os.getpid()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise CrowdpopError(f"Cannot write {path}: {error.strerror}.") from error


def write_page(path: Path, page: Page) -> None:
    """Write the page, and its figures beside it."""
    for name, figure in page.figures.items():
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=110, metadata={"Software": None})
        write_file(path.parent / name, image.getvalue())
    write_file(path, page.markdown)

"""An audit as a folder: one Markdown page with its figures."""

import zlib
from pathlib import Path

from crowdpop.documents import files, formats
from crowdpop.documents.tree import Document

PAGE = "README.md"
_FIGURES = ("audit-precision.png", "audit-shape.png", "audit-line.png")


def require_free(folder: Path) -> None:
    files.require_writable(folder, folder=True)
    if not _written_by_0_1(folder):
        files.require_ours(folder, [PAGE])


def write(document: Document, folder: Path) -> Path:
    """Write the page, remove the figures that only an earlier one showed, and return its path."""
    require_free(folder)
    adopted = _written_by_0_1(folder)
    written = formats.page_files(document, folder / PAGE, stem="audit", adopted=adopted)
    files.write_folder(folder, written, adopted=adopted)
    for name in _FIGURES:
        if name not in written and (name in adopted or files.is_ours(folder / name)):
            (folder / name).unlink(missing_ok=True)
    return folder / PAGE


def _written_by_0_1(folder: Path) -> list[str]:
    """The files of an unedited audit by crowdpop 0.1, which put a checksum on the page alone."""
    try:
        page = (folder / PAGE).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    body, _, ending = page.rpartition("\n<!-- crowdpop audit ")
    if ending != f"{zlib.crc32(body.encode()):08x} -->\n":
        return []
    return [PAGE] + [name for name in _FIGURES if f"]({name})" in body]

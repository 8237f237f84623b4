"""The report as a folder, which keeps pages made from real data while that data is absent."""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from crowdpop.documents import files, formats
from crowdpop.documents.tree import Document

MANIFEST = "crowdpop-report.json"
OLD_PAGES = "version-0.1"
# Version 0.1 sealed no page. Its pages open with one of these titles, or with their claim's id.
_OLD_TITLES = (
    "# Should I follow the crowd? The claims, checked",
    "# Atlas of independence assumptions",
    "# The model, and what is trusted",
    "# Table 1, computed",
    "# Expected precision over random worlds",
    "# Popularity under four kinds of discovery",
    "# Evaluation on ",
    "# The null test on ",
)


class ReportFolder:
    """What earlier runs left in a folder. Statuses are read from its manifest, never from pages."""

    def __init__(self, path: Path) -> None:
        files.require_writable(path, folder=True)
        files.require_ours(path, [MANIFEST])
        self.path = path
        manifest = json.loads((path / MANIFEST).read_bytes()) if self.has(MANIFEST) else {}
        # The status that each page of an empirical claim was written with.
        self.statuses: dict[str, str] = manifest.get("statuses", {})
        self._proofs: list[str] = manifest.get("proofs", [])  # the other claims' pages

    def has(self, page: str) -> bool:
        return (self.path / page).is_file()

    def has_measurements(self, page: str) -> bool:
        """Whether an empirical claim has a page that an earlier run may have made from data."""
        if self._old_text(page):
            return "## The measurements" in self._old_text(page)
        return self.has(page) and self.statuses.get(page) != "skipped"

    @property
    def is_on_the_paper(self) -> bool:
        return bool(self.statuses or self._old_text("README.md"))

    def require_free(self, pages: Iterable[str]) -> None:
        files.require_ours(self.path, [page for page in pages if not self._old_text(page)])

    def write(self, pages: Mapping[str, Document], statuses: Mapping[str, str]) -> None:
        """`statuses` are those of the empirical claims among the pages."""
        self.require_free(pages)
        self._archive_old(pages)
        proofs = sorted(page for page in pages.keys() - statuses if page.startswith("claims/"))
        manifest = {"proofs": proofs, "statuses": self.statuses | dict(statuses)}
        written: dict[str, str | bytes] = {}
        written[MANIFEST] = json.dumps(manifest, indent=1, sort_keys=True) + "\n"
        for name, page in pages.items():
            for file, content in formats.page_files(page, self.path / name).items():
                written[_beside(name, file)] = content
        # The page of a renamed or deleted claim goes first, since a name may differ only in case.
        for name in set(self._proofs) - set(proofs):
            if files.is_ours(self.path / name):
                with files.explained(self.path / name):
                    (self.path / name).unlink(missing_ok=True)
        files.write_folder(self.path, written)

    def _old_text(self, name: str) -> str:
        """The page's text if version 0.1 wrote it, and otherwise nothing."""
        path = self.path / name
        if not path.is_file():
            return ""
        with files.explained(path):
            text = path.read_text("utf-8", errors="replace")
        titles: tuple[str, ...] = _OLD_TITLES
        if name.startswith("claims/"):
            titles = (f"# {path.stem}\n",)
        if text.startswith(titles) and "<!-- crowdpop " not in text:
            return text
        return ""

    def _archive_old(self, pages: Iterable[str]) -> None:
        """Nothing tells whether a page of version 0.1 was edited, so it moves with its figures.

        The old files that it links to are copied, so that its links still work.
        """
        moving = set(filter(self._old_text, pages))
        contents = self._with_linked_files(moving)
        for page in list(moving):
            for figure in re.findall(r"\]\(([\w-]+\.png)\)", self._old_text(page)):
                moving.add(_beside(page, figure))
        home, number = self.path / OLD_PAGES, 1
        with files.explained(home):
            while any(_holds_other(home / name, contents[name]) for name in contents):
                number += 1
                home = self.path / f"{OLD_PAGES}-{number}"
            for name, content in contents.items():
                files.write_named(home / name, content)
            for name in moving.intersection(contents):
                (self.path / name).unlink()

    def _with_linked_files(self, pages: Iterable[str]) -> dict[str, bytes]:
        """The content of these pages, and of every unsealed file that their links lead to."""
        contents = {}
        waiting = list(pages)
        while waiting:
            name = waiting.pop()
            if name not in contents and self.has(name) and not files.is_ours(self.path / name):
                contents[name] = (self.path / name).read_bytes()
                waiting += _links(name, contents[name])
        return contents


def _links(page: str, content: bytes) -> list[str]:
    """The pages and figures that a page links to within the folder, by their paths there."""
    names = []
    for target in re.findall(rb"\]\(([\w.][\w./-]*\.(?:md|png))[)#]", content):
        name = posixpath.normpath(_beside(page, target.decode()))
        if not name.startswith("../"):
            names.append(name)
    return names


def _holds_other(path: Path, content: bytes) -> bool:
    return path.exists() and path.read_bytes() != content


def _beside(page: str, file: str) -> str:
    return posixpath.join(posixpath.dirname(page), file)

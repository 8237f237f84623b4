"""The report as a folder, which keeps pages made from real data while that data is absent."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from crowdpop.documents import files, formats
from crowdpop.documents.tree import Document
from crowdpop.pages import report_0_1

MANIFEST = "crowdpop-report.json"


class ReportFolder:
    """What earlier runs left in a folder. They tell it in a manifest, never through a page."""

    def __init__(self, path: Path) -> None:
        files.require_writable(path, folder=True)
        files.require_ours(path, [MANIFEST])
        self.path = path
        self._old = report_0_1.find(path)
        self._outdated = report_0_1.claims_without_data(self._old)
        # The status that each page of an empirical claim was written with.
        self.statuses: dict[str, str] = {}
        self._proofs: list[str] = []  # the pages of the last run's other claims
        # The checksums of version 0.1's files that are still in place.
        checksums = {name: _checksum(content) for name, content in self._old.items()}
        if not self._old and (path / MANIFEST).exists():
            manifest = json.loads((path / MANIFEST).read_bytes())
            self.statuses, checksums = manifest["statuses"], manifest["inherited"]
            self._proofs = manifest.get("proofs", [])
        self._inherited = {}
        for name, checksum in checksums.items():
            if (path / name).is_file() and _checksum((path / name).read_bytes()) == checksum:
                self._inherited[name] = checksum

    def has(self, page: str) -> bool:
        return (self.path / page).exists() and page not in self._outdated

    def has_measurements(self, page: str) -> bool:
        """Whether an empirical claim has a page that an earlier run may have made from data."""
        return self.has(page) and self.statuses.get(page) != "skipped"

    @property
    def has_copy_of_0_1(self) -> bool:
        return bool(self._old) or self.has(f"{report_0_1.COPY}/README.md")

    def require_free(self, pages: Iterable[str]) -> None:
        files.require_ours(self.path, [page for page in pages if page not in self._inherited])

    def write(self, pages: Mapping[str, Document], statuses: Mapping[str, str]) -> None:
        """`statuses` are those of the empirical claims among the pages."""
        written: dict[str, str | bytes] = {}
        for name, page in pages.items():
            written |= self._files(PurePosixPath(name), page)
        staying = sorted(set(self._inherited) - set(written) - set(self._outdated))
        proofs = [name for name in pages if name.startswith("claims/") and name not in statuses]
        manifest = {
            "proofs": sorted(proofs),
            "statuses": dict(sorted({**self.statuses, **statuses}.items())),
            "inherited": {name: self._inherited[name] for name in staying},
        }
        self.require_free(written)
        report_0_1.keep_copy(self.path, self._old)
        written[MANIFEST] = json.dumps(manifest, indent=1) + "\n"
        self._remove_dropped(proofs)  # first, since the new name may differ only in case
        files.write_folder(self.path, written, adopted=self._inherited)
        for name in set(self._outdated) - set(written):
            (self.path / name).unlink(missing_ok=True)

    def _remove_dropped(self, proofs: Iterable[str]) -> None:
        """The page of a claim that was renamed or deleted goes, unless it was edited."""
        for name in set(self._proofs).difference(proofs):
            page = self.path / name
            if files.is_ours(page):
                with files.explained(page):
                    page.unlink(missing_ok=True)

    def _files(self, name: PurePosixPath, page: Document) -> dict[str, str | bytes]:
        adopted = []
        for inherited in map(PurePosixPath, self._inherited):
            if inherited.parent == name.parent:
                adopted.append(inherited.name)
        found = formats.page_files(page, self.path / name, adopted=adopted)
        return {str(name.with_name(file)): content for file, content in found.items()}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]

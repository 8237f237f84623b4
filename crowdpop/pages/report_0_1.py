"""Report folders written by crowdpop 0.1, whose files carry no seal.

Nothing tells whether one was edited, so all are copied before any is replaced.
"""

import re
from pathlib import Path

from crowdpop.documents import files

COPY = "version-0.1"
_OPENINGS = {
    "README.md": "# Should I follow the crowd? The claims, checked",
    "atlas.md": "# Atlas of independence assumptions",
    "foundations.md": "# The model, and what is trusted",
    "table-1.md": "# Table 1, computed",
    "montecarlo.md": "# Expected precision over random worlds",
    "scenarios.md": "# Popularity under four kinds of discovery",
    "knn.md": "# Popularity under four kinds of discovery",
    "movielens.md": "# Evaluation on ",
    "fairness.md": "# The null test on ",
    "fairness-b.md": "# The null test on ",
}


def find(folder: Path) -> dict[str, bytes]:
    """The pages of such a report and their figures, by their paths within the folder."""
    if not _page(folder / "README.md"):
        return {}
    found = {}
    for pattern in ("*.md", "claims/*.md", "simulated/*.md"):
        for path in sorted(folder.glob(pattern)):
            page = _page(path)
            figures = re.findall(r"\]\(([\w-]+\.png)\)", page)
            for file in [path, *map(path.with_name, figures)]:
                if page and file.is_file() and not file.is_symlink():
                    found[file.relative_to(folder).as_posix()] = file.read_bytes()
    return found


def claims_without_data(found: dict[str, bytes]) -> list[str]:
    """The claims' pages that hold no measurement, and so need not stay in place."""
    claims = [name for name in found if name.startswith("claims/")]
    return [name for name in claims if b"## The measurements" not in found[name]]


def keep_copy(folder: Path, found: dict[str, bytes]) -> None:
    copy = folder / COPY
    number = 1
    while any(_holds_other(copy / name, content) for name, content in found.items()):
        number += 1
        copy = folder / f"{COPY}-{number}"
    for name, content in found.items():
        files.write_named(copy / name, content)


def _page(path: Path) -> str:
    """Its text, if it opens as version 0.1's page of that name did, and has no later seal."""
    opening = f"# {path.stem}\n" if path.parent.name == "claims" else _OPENINGS.get(path.name)
    if not opening or not path.is_file():
        return ""
    with files.explained(path):
        page = path.read_text(encoding="utf-8", errors="replace")
    return page if page.startswith(opening) and "<!-- crowdpop " not in page else ""


def _holds_other(path: Path, content: bytes) -> bool:
    return path.exists() and path.read_bytes() != content

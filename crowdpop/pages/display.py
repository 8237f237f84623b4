"""Any result as a document, and from there as text, a file or a figure."""

import json
import re
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdpop.documents import files, formats, terminal, tree
from crowdpop.errors import CrowdpopError
from crowdpop.pages import audit_folder

if TYPE_CHECKING:
    import matplotlib.figure

# For each class of result, the module here whose `document(result)` describes it.
# Both go by name, so that showing one kind of result imports no other.
PAGES = {
    "Answer": "prove",
    "Atlas": "atlas",
    "Audit": "auditing.audit",
    "Check": "check",
    "EmpiricalFinding": "finding",
    "Evaluation": "evaluate",
    "Fairness": "fairness",
    "Finding": "finding",
    "Ledger": "ledger",
    "MonteCarlo": "montecarlo",
    "Report": "report",
    "Scenarios": "scenarios",
    "Verdict": "verdict",
}
SUFFIXES = (*formats.FORMATS, ".json")


def document_of(result: Any) -> tree.Document:
    """A part of a result that has no page of its own, such as a bound, is a table of its fields."""
    _require_result(result)
    kind = type(result).__name__
    if kind in PAGES:
        document: tree.Document = import_module(f"crowdpop.pages.{PAGES[kind]}").document(result)
        return document
    rows = []
    for name, value in result.to_dict().items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rows.append([name, shown])
    return tree.Document(kind, tree.Table(["field", "value"], rows))


def json_of(result: Any) -> str:
    _require_result(result)
    return json.dumps(result.to_dict(), allow_nan=False)


def render(result: Any, format: str = "md") -> str:
    """A result as "md", which a notebook displays, or as "tex", "html", "json" or "text".

    Only HTML holds its figures. `save` writes them beside the other pages.
    """
    if format == "text":
        return terminal.write(document_of(result))
    if f".{format}" not in SUFFIXES:
        known = ", ".join(suffix[1:] for suffix in SUFFIXES)
        raise CrowdpopError(f"Unknown format {format!r}. Choose from {known} and text.")
    if format == "json":
        return json_of(result)
    return formats.source(document_of(result), f".{format}")


def save(result: Any, path: str | Path, *, document: tree.Document | None = None) -> Path:
    """Write what `--out` writes, in the format that the suffix names, and return the page's path.

    An audit may also go to a folder. `document` replaces the result's usual one.
    """
    path = Path(path).expanduser()
    document = document or document_of(result)
    if type(result).__name__ == "Audit" and names_folder(path):
        return audit_folder.write(document, path)
    require_file(path)
    if path.suffix.lower() == ".json":
        files.write_named(path, json_of(result) + "\n")
    else:
        formats.write_page(document, path)
    return path


def plot(result: Any) -> "matplotlib.figure.Figure":
    """The first figure on a result's page."""
    from crowdpop.documents.drawing import image

    for block in tree.shown(document_of(result).blocks):
        if isinstance(block, tree.Figure):
            figure = block.draw()
            # A notebook learns to show figures only once pyplot has been used.
            vars(figure)["_repr_png_"] = partial(image, figure, "png")
            return figure
    raise CrowdpopError(f"{result!r} has no figure. Use `render`.")


def names_folder(path: Path) -> bool:
    """For output that may be a folder or a file: a file's name ends as in `.md` or `.docx`."""
    return path.is_dir() or not re.fullmatch(r"\.[A-Za-z]{1,4}", path.suffix)


def require_file(path: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a path at which no result can be saved."""
    files.require_writable(path, inputs)
    if path.suffix.lower() not in SUFFIXES:
        raise CrowdpopError(f"Cannot write {path}: its name must end in {', '.join(SUFFIXES)}.")


def keep_real_results(path: Path) -> None:
    """Refuse to put results from simulated data in the place of anything but their like."""
    if path.is_file() and not re.search(rb'Simulated data|"simulated": true', path.read_bytes()):
        raise CrowdpopError(
            f"{path} was not made from simulated data, and these results are, so it was kept. "
            "Name another file, or get the real data with `crowdpop fetch cm100k`."
        )


def _require_result(result: Any) -> None:
    kind = type(result)
    if not kind.__module__.startswith("crowdpop.") or not hasattr(result, "to_dict"):
        raise CrowdpopError(
            f"Expected the result of a crowdpop call, such as `check`, not a {kind.__name__}."
        )

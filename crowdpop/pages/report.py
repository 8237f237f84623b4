"""The main job: derive, prove, run the experiments, and write it all down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crowdpop.claims.findings import EmpiricalFinding
from crowdpop.claims.ledger import Ledger, papers_ledger, verify
from crowdpop.claims.modules import papers_claims
from crowdpop.claims.runs import Runs
from crowdpop.documents.joining import join
from crowdpop.documents.tree import Document, PageOnly, Paragraph, TerminalOnly
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.parallel import Progress
from crowdpop.pages import (
    atlas,
    display,
    evaluate,
    fairness,
    finding,
    foundations,
    index,
    montecarlo,
    scenarios,
    table_1,
)
from crowdpop.pages.ledger import conclusion
from crowdpop.pages.report_folder import ReportFolder
from crowdpop.prover.atlas import atlas as decide_atlas
from crowdpop.prover.decisions import Status

Pages = Mapping[str, Document]  # by their paths within the folder


@dataclass(frozen=True, repr=False)
class Report:
    out: Path
    documents: Pages  # those of this run, the front page first
    ledger: Ledger
    data: str | None = None  # None for a user's claims, which need none
    simulated: bool = False

    @property
    def pages(self) -> tuple[str, ...]:
        return tuple(self.documents)

    def to_dict(self) -> dict[str, Any]:
        data = {"name": self.data, "simulated": self.simulated}
        return {"out": str(self.out), "pages": self.pages, "data": data, **self.ledger.to_dict()}

    def __repr__(self) -> str:
        return f"<Report in {self.out}: {self.ledger.tally}>"


def document(result: Report) -> Document:
    """A summary in the terminal, and all the pages in a file."""
    lines = []
    if result.simulated:
        lines.append(index.SIMULATED_WARNING)
    elif result.data:
        lines.append(f"The scenarios ran on {result.data}.")
    if display.names_folder(result.out):
        lines.append(f"Wrote {len(result.pages)} pages. Start at {result.out / index.NAME}")
    else:
        lines.append(f"Wrote {result.out}")
    whole = join(result.documents)
    summary = TerminalOnly([*conclusion(result.ledger), *map(Paragraph, lines)])
    return Document(whole.title, [summary, PageOnly(whole.blocks)])


def report(
    out: str | Path = "reports",
    *,
    claims: str | Path | None = None,
    data: Any = None,
    movielens: Any = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write the report to `out`: a folder, or one file that ends in .md, .tex, .html or .json.

    `data` is ratings with a `known` column: by default CM100k if it has been fetched, else a
    simulated crowd. Pages made from real data stay as they are when that data is absent.
    With `claims`, a Python module, the report is on that module's claims alone.
    """
    out = Path(out).expanduser()
    if claims is not None:
        if data is not None or movielens is not None:
            raise CrowdpopError("Ratings serve the paper's claims. Leave them out for your own.")
        return _report_on_own(out, Path(claims))
    runs = Runs(data, movielens, seed, jobs)
    experiments = _experiments(runs)
    folder = None
    if display.names_folder(out):
        folder = ReportFolder(out)
        proofs = [finding.page_of(claim) for claim in papers_claims()]
        folder.require_free([index.NAME, *_OVERVIEWS, *proofs, *experiments])
    else:
        display.require_file(out, [data, movielens])
        if runs.crowd.simulated:
            display.keep_real_results(out)

    pages = {}
    for done, (name, make) in enumerate(experiments.items()):
        if progress:
            progress(done, len(experiments) + 1)
        pages[name] = make()
    if progress:
        progress(len(experiments), len(experiments) + 1)
    ledger = papers_ledger(runs)
    pages |= symbolic_pages(ledger)

    statuses = {}
    for found in ledger.findings:
        name = finding.page_of(found.claim)
        is_kept = found.status == Status.SKIPPED and folder and folder.has_measurements(name)
        if isinstance(found, EmpiricalFinding) and not is_kept:
            pages[name] = finding.report_page(found)
            statuses[name] = found.status.value
    pages = {index.NAME: index.document(ledger, pages, folder), **pages}
    result = Report(out, pages, ledger, runs.crowd.name, runs.crowd.simulated)
    return _written(result, folder, statuses)


def _report_on_own(out: Path, module: Path) -> Report:
    folder = ReportFolder(out) if display.names_folder(out) else None
    if folder is None:
        display.require_file(out)
    elif folder.statuses or folder.has_copy_of_0_1:
        raise CrowdpopError(
            f"{out} holds the report on the paper, and was kept. Name another folder for your "
            f"claims, as in --out {out / module.stem}."
        )
    ledger = verify(module)
    pages = {index.NAME: index.document_of_own(ledger, module.name)}
    pages |= _claim_pages(ledger)
    pages["foundations.md"] = foundations.document(ledger)
    return _written(Report(out, pages, ledger), folder, {})


def _written(result: Report, folder: ReportFolder | None, statuses: Mapping[str, str]) -> Report:
    if folder:
        folder.write(result.documents, statuses)
    else:
        display.save(result, result.out)
    return result


_OVERVIEWS: dict[str, Callable[[Ledger], Document]] = {
    "foundations.md": foundations.document,
    "table-1.md": table_1.document,
    "atlas.md": lambda ledger: atlas.document(decide_atlas()),
}


def symbolic_pages(ledger: Ledger) -> Pages:
    """The pages that depend on no data."""
    pages = {name: make(ledger) for name, make in _OVERVIEWS.items()}
    return pages | _claim_pages(ledger.theory)


def _claim_pages(ledger: Ledger) -> dict[str, Document]:
    return {finding.page_of(found.claim): finding.report_page(found) for found in ledger.findings}


def _experiments(runs: Runs) -> dict[str, Callable[[], Document]]:
    # Simulated results have a folder of their own, so they can never replace real ones.
    place = index.SIMULATED_FOLDER if runs.crowd.simulated else ""
    predictions = partial(index.predictions, "../" if place else "")
    pages: dict[str, Callable[[], Document]] = {
        f"{place}scenarios.md": lambda: scenarios.document(runs.figure_5, predictions()),
        f"{place}knn.md": lambda: scenarios.document(runs.figure_6),
        f"{place}fairness-b.md": lambda: fairness.document(runs.null_test_of_b),
        "montecarlo.md": lambda: montecarlo.document(runs.figure_3),
    }
    if runs.movielens:
        pages["movielens.md"] = lambda: evaluate.document(runs.figure_1)
        pages["fairness.md"] = lambda: fairness.document(runs.null_test)
    return pages

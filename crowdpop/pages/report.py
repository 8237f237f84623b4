"""The main job: derive, prove, run the experiments, and write it all down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crowdpop.claims.findings import EmpiricalFinding, Finding
from crowdpop.claims.ledger import Ledger, papers_ledger, verify
from crowdpop.claims.modules import papers_claims
from crowdpop.claims.runs import Runs
from crowdpop.documents.joining import join
from crowdpop.documents.tree import Document, Link, Paragraph
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.parallel import Progress
from crowdpop.pages import display, finding, foundations, index, montecarlo, scenarios, table_1
from crowdpop.pages.ledger import conclusion
from crowdpop.pages.measurements import SIMULATED_WARNING
from crowdpop.pages.report_folder import ReportFolder
from crowdpop.prover.atlas import atlas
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
    lines = [conclusion(result.ledger)]
    if result.simulated:
        lines.append(SIMULATED_WARNING)
    elif result.data:
        lines.append(f"The scenarios ran on {result.data}.")
    if display.names_folder(result.out):
        lines.append(f"Wrote {len(result.pages)} pages. Start at {result.out / index.NAME}")
    else:
        lines.append(f"Wrote {result.out}")
    return join(result.documents, printed=lines)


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
    folder = ReportFolder(out) if display.names_folder(out) else None
    if folder is None:
        display.require_file(out, [data, movielens])
    if claims is None:
        result = _on_the_paper(out, folder, Runs(data, movielens, seed, jobs), progress)
    elif data is None and movielens is None:
        result = _on_own_claims(out, folder, Path(claims))
    else:
        raise CrowdpopError("Ratings serve the paper's claims. Leave them out for your own.")
    if folder is None:
        display.save(result, out)
        return result
    statuses = {}
    for found in result.ledger.findings:
        name = finding.page_of(found.claim)
        if isinstance(found, EmpiricalFinding) and name in result.documents:
            statuses[name] = found.status.value
    folder.write(result.documents, statuses)
    return result


def _on_the_paper(
    out: Path, folder: ReportFolder | None, runs: Runs, progress: Progress | None
) -> Report:
    # Simulated results have a folder of their own, so they can never replace real ones.
    place = index.SIMULATED_FOLDER if runs.crowd.simulated else ""
    experiments: dict[str, tuple[str, Callable[[Any], Document]]] = {
        f"{place}scenarios.md": ("figure_5", scenarios.document),
        f"{place}knn.md": ("figure_6", scenarios.document),
        f"{place}fairness-b.md": ("null_test_of_b", display.document_of),
        "montecarlo.md": ("figure_3", montecarlo.document_of_study),
    }
    if runs.movielens:
        experiments["movielens.md"] = "figure_1", display.document_of
        experiments["fairness.md"] = "null_test", display.document_of
    if folder:
        names = [index.NAME, "foundations.md", "table-1.md", "atlas.md", *experiments]
        folder.require_free(names + list(map(finding.page_of, papers_claims())))
    elif runs.crowd.simulated:
        display.keep_real_results(out)

    pages = {}
    for done, (name, (run, describe)) in enumerate(experiments.items(), 1):
        pages[name] = describe(getattr(runs, run))
        if progress:
            progress(done, len(experiments) + 1)
    ledger = papers_ledger(runs)
    predictions = index.predictions(ledger, "../" if place else "")
    pages[f"{place}scenarios.md"] = scenarios.document(runs.figure_5, predictions)
    pages |= symbolic_pages(ledger)
    for found in ledger.findings:
        name = finding.page_of(found.claim)
        is_kept = found.status == Status.SKIPPED and folder and folder.has_measurements(name)
        if isinstance(found, EmpiricalFinding) and not is_kept:
            pages[name] = _claim_page(found)
    pages = {index.NAME: index.document(ledger, pages, folder)} | pages
    return Report(out, pages, ledger, runs.crowd.name, runs.crowd.simulated)


def _on_own_claims(out: Path, folder: ReportFolder | None, module: Path) -> Report:
    if folder and folder.is_on_the_paper:
        raise CrowdpopError(
            f"{out} holds the report on the paper, and was kept. Name another folder for your "
            f"claims, as in --out {out / module.stem}."
        )
    ledger = verify(module)
    pages = {index.NAME: index.document_of_own(ledger, module.name)}
    for found in ledger.findings:
        pages[finding.page_of(found.claim)] = _claim_page(found)
    pages["foundations.md"] = foundations.document(ledger)
    return Report(out, pages, ledger)


def symbolic_pages(ledger: Ledger) -> Pages:
    """The paper's pages that depend on no data."""
    pages = {
        "foundations.md": foundations.document(ledger),
        "table-1.md": table_1.document(ledger),
        "atlas.md": display.document_of(atlas()),
    }
    for found in ledger.theory.findings:
        pages[finding.page_of(found.claim)] = _claim_page(found)
    return pages


def _claim_page(found: Finding) -> Document:
    """With the way back to the report's other pages."""
    page = finding.page(found)
    front = Link("all claims", "../README.md")
    trusted = Link("the model and what is trusted", "../foundations.md")
    return Document(page.title, [page.blocks, Paragraph(["See ", front, ", and ", trusted, "."])])

"""The main job: derive, prove, run the experiments, and write it all down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crowdpop.claims.ledger import CLAIMS, Ledger, examine
from crowdpop.claims.runs import Runs
from crowdpop.documents.joining import join
from crowdpop.documents.tree import Document, PageOnly, Paragraph, TerminalOnly
from crowdpop.evaluation.parallel import Progress
from crowdpop.pages import atlas, display, evaluate, fairness, index, scenarios
from crowdpop.pages.experiments import montecarlo
from crowdpop.pages.markdown import Page
from crowdpop.pages.proofs import finding, foundations, table_1
from crowdpop.pages.proofs.ledger import conclusion
from crowdpop.pages.report_folder import ReportFolder
from crowdpop.prover.atlas import atlas as decide_atlas
from crowdpop.theory.verdicts import Status

Pages = Mapping[str, Document | Page]  # by their paths within the folder


@dataclass(frozen=True, repr=False)
class Report:
    out: Path
    documents: Pages  # those of this run, the front page first
    ledger: Ledger
    data: str
    simulated: bool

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
    lines = conclusion(result.ledger).splitlines()
    lines.append(index.SIMULATED if result.simulated else f"The scenarios ran on {result.data}.")
    if display.names_folder(result.out):
        lines.append(f"Wrote {len(result.pages)} pages. Start at {result.out / index.NAME}")
    else:
        lines.append(f"Wrote {result.out}")
    pages = result.documents.items()
    whole = join({name: page for name, page in pages if isinstance(page, Document)})
    summary = TerminalOnly([Paragraph(line) for line in lines])
    return Document(whole.title, [summary, PageOnly(whole.blocks)])


def report(
    out: str | Path = "reports",
    *,
    data: Any = None,
    movielens: Any = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write the report to `out`: a folder, or one file that ends in .md, .tex, .html or .json.

    `data` is ratings with a `known` column: by default CM100k if it has been fetched, else a
    simulated crowd. Pages made from real data stay as they are when that data is absent.
    """
    out = Path(out).expanduser()
    runs = Runs(data, movielens, seed, jobs)
    experiments = _experiments(runs)
    folder = None
    if display.names_folder(out):
        folder = ReportFolder(out)
        proofs = [index.page_of(claim) for claim in CLAIMS.values() if not claim.is_empirical]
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
    ledger = examine(CLAIMS.values(), runs)
    pages |= symbolic_pages(ledger)

    statuses = {}
    for found in ledger.findings:
        name = index.page_of(found.claim)
        is_kept = found.status == Status.SKIPPED and folder and folder.has_measurements(name)
        if found.claim.is_empirical and not is_kept:
            pages[name] = finding.page(found)
            statuses[name] = found.status.value
    pages = {index.NAME: index.document(ledger, pages, folder), **pages}
    result = Report(out, pages, ledger, runs.crowd.name, runs.crowd.simulated)
    if folder:
        folder.write(pages, statuses)
    else:
        display.save(result, out)
    return result


_OVERVIEWS: dict[str, Callable[[Ledger], Document | Page]] = {
    "foundations.md": foundations.page,
    "table-1.md": table_1.page,
    "atlas.md": lambda ledger: atlas.document(decide_atlas()),
}


def symbolic_pages(ledger: Ledger) -> Pages:
    """The pages that depend on no data."""
    pages = {name: make(ledger) for name, make in _OVERVIEWS.items()}
    for found in ledger.findings:
        if not found.claim.is_empirical:
            pages[index.page_of(found.claim)] = finding.page(found)
    return pages


def _experiments(runs: Runs) -> dict[str, Callable[[], Document | Page]]:
    # Simulated results have a folder of their own, so they can never replace real ones.
    place = index.SIMULATED_FOLDER if runs.crowd.simulated else ""
    predictions = partial(index.predictions, "../" if place else "")
    pages: dict[str, Callable[[], Document | Page]] = {
        f"{place}scenarios.md": lambda: scenarios.document(runs.figure_5, predictions()),
        f"{place}knn.md": lambda: scenarios.document(runs.figure_6),
        f"{place}fairness-b.md": lambda: fairness.document(runs.null_test_of_b),
        "montecarlo.md": lambda: montecarlo.page(runs.figure_3),
    }
    if runs.movielens:
        pages["movielens.md"] = lambda: evaluate.document(runs.figure_1)
        pages["fairness.md"] = lambda: fairness.document(runs.null_test)
    return pages

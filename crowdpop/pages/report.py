"""The main job: derive, prove, run the experiments, and write it all down."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crowdpop.claims.ledger import CLAIMS, Ledger, examine
from crowdpop.claims.runs import Runs
from crowdpop.evaluation.parallel import Progress
from crowdpop.pages import index
from crowdpop.pages.experiments import evaluate, fairness, montecarlo, scenarios
from crowdpop.pages.experiments.measurements import simulated_notice
from crowdpop.pages.files import write_file, write_page
from crowdpop.pages.markdown import Page
from crowdpop.pages.proofs import atlas, finding, foundations, table_1
from crowdpop.pages.proofs.ledger import conclusion
from crowdpop.theory.atlas import atlas as decide_atlas
from crowdpop.theory.verdicts import Status


@dataclass(frozen=True, repr=False)
class Report:
    folder: Path
    pages: tuple[str, ...]  # those written in this run
    ledger: Ledger
    data: str
    notice: str | None  # if the data is simulated

    def to_dict(self) -> dict[str, Any]:
        data = {"name": self.data, "simulated": bool(self.notice)}
        return {"out": str(self.folder), "pages": self.pages, "data": data, **self.ledger.to_dict()}

    def __repr__(self) -> str:
        return f"<Report in {self.folder}: {self.ledger.tally}>"


def summary(result: Report) -> str:
    written = f"Wrote {len(result.pages)} pages. Start at {result.folder / index.NAME}"
    data = result.notice or f"The scenarios ran on {result.data}."
    return "\n".join([conclusion(result.ledger), data, written])


def report(
    out: str | Path = "reports",
    *,
    data: Any = None,
    movielens: Any = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write the reports to the folder `out`.

    `data` is ratings with a `known` column: by default CM100k if it has been fetched, else a
    simulated crowd. Pages made from real data stay as they are when that data is absent.
    """
    folder, runs = Path(out), Runs(data, movielens, seed, jobs)
    index.check_replaceable(folder)
    experiments = _experiments(runs)
    written = {}
    for done, (name, make) in enumerate(experiments.items()):
        if progress:
            progress(done, len(experiments))
        written[name] = make()
    ledger = examine(CLAIMS.values(), runs)
    written |= symbolic_pages(ledger)
    for found in ledger.findings:
        name = index.page_of(found.claim)
        if found.claim.is_empirical and not (
            found.status == Status.SKIPPED and (folder / name).exists()
        ):
            written[name] = finding.page(found)
    for name, page in written.items():
        write_page(folder / name, page)
    write_file(folder / index.NAME, index.page(ledger, folder))
    pages = (index.NAME, *written)
    return Report(folder, pages, ledger, runs.crowd.name, simulated_notice(runs.crowd))


def symbolic_pages(ledger: Ledger) -> dict[str, Page]:
    """The pages that depend on no data."""
    return {
        "foundations.md": foundations.page(ledger),
        "table-1.md": table_1.page(ledger),
        "atlas.md": atlas.page(decide_atlas()),
        **{
            index.page_of(f.claim): finding.page(f)
            for f in ledger.findings
            if not f.claim.is_empirical
        },
    }


def _experiments(runs: Runs) -> dict[str, Callable[[], Page]]:
    # Simulated results have a folder of their own, so they can never replace real ones.
    place = index.SIMULATED_FOLDER if runs.crowd.simulated else ""
    predictions = index.predictions("../" if place else "")
    pages: dict[str, Callable[[], Page]] = {
        f"{place}scenarios.md": lambda: scenarios.page(runs.figure_5, predictions),
        f"{place}knn.md": lambda: scenarios.page(runs.figure_6, stem="knn"),
        f"{place}fairness-b.md": lambda: fairness.page(runs.null_test_of_b, stem="fairness-b"),
        "montecarlo.md": lambda: montecarlo.page(runs.figure_3),
    }
    if runs.movielens:
        pages["movielens.md"] = lambda: evaluate.page(runs.figure_1, stem="movielens")
        pages["fairness.md"] = lambda: fairness.page(runs.null_test)
    return pages

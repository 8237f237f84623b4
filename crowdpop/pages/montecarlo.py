"""Figure 3, for one run or for the study of how it depends on the items and the prior."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from math import floor, log10

from crowdpop.claims.published import FIGURE_3, FIGURE_3_ERROR
from crowdpop.documents.tree import Block, Bullets, Document, Figure, Heading, PageOnly, Table
from crowdpop.experiments.montecarlo.montecarlo import ITEMS, MonteCarlo, Study
from crowdpop.experiments.montecarlo.paper_prior import USUAL_SHARE
from crowdpop.experiments.montecarlo.precision import VIEWS
from crowdpop.experiments.montecarlo.results import Expectation, ExpectedLead
from crowdpop.language.names import METRICS
from crowdpop.pages import figures

_NAMES = {"pop": "popularity", "avg": "the average rating"}
_ROUNDING = 1e-15
_HOW_DRAWN = (
    "A free probability is uniform; that of a rating is a product of two uniforms unless a gate "
    "such as seen comes before it. A positive constant or quantity is u/(1 - u) for a uniform u. "
    "An item that breaks a statement is drawn again."
)


def document(result: MonteCarlo) -> Document:
    caption = "Expected P@1 of each ranking, with 95% intervals."
    own_leads = [lead for lead in result.leads if lead.first in result.rankers]
    blocks: list[Block] = [
        _answer(result),
        Figure("figure-3", caption, partial(_bars, result)),
        _table(result),
        Bullets(list(map(_verdict, own_leads))),
        PageOnly(Heading("The prior")),
    ]
    if result.assumption is not None:
        from crowdpop.pages.givens import givens_blocks  # it loads the prover

        blocks += [givens_blocks(result.assumption), PageOnly(_HOW_DRAWN)]
    blocks.append(Bullets(_method(result)))
    return Document("Expected precision over random worlds", blocks)


def document_of_study(study: Study) -> Document:
    """The page of Figure 3, and then its variations."""
    page = document(study.figure_3)
    return Document(page.title, [page.blocks, _variations(study)])


def _leader(lead: ExpectedLead) -> str:
    if not lead.significant:
        return "neither"
    leader = lead.first if lead.value > 0 else lead.second
    return _NAMES.get(leader, leader)


def _ahead(lead: ExpectedLead) -> str:
    if not lead.significant:
        return "neither is clearly ahead"
    return f"{_leader(lead)} is ahead"


def _answer(result: MonteCarlo) -> str:
    observed, true = result.gaps["observed"], result.gaps["true"]
    if _leader(observed) != _leader(true):
        answer = f"{_ahead(observed)} in an offline test, but {_ahead(true)} in truth"
    elif true.significant:
        answer = f"{_ahead(true)} both in an offline test and in truth"
    else:
        answer = "these worlds show no clear difference between popularity and the average rating"
    if result.same_split is None:
        return f"On average under this prior, {answer}."
    return (
        f"On average under the paper's prior, {answer}. The paper's truth has every rating in "
        f"training (ρ = 1); at the test's ρ = {USUAL_SHARE}, true pop - avg is "
        f"{result.same_split.gaps['true'].value:+.3f} on average, against {true.value:+.3f}."
    )


def _verdict(lead: ExpectedLead) -> str:
    if not lead.significant:
        order = "not clearly different from"
    elif lead.value > 0:
        order = "ahead of"
    else:
        order = "behind"
    signed = f"+z.{_decimals([lead])}f"
    return (
        f"On average under this prior, {lead.first} is {order} {lead.second} in {lead.view} "
        f"precision: {lead.value:{signed}} [{lead.low:{signed}}, {lead.high:{signed}}]."
    )


def _columns(result: MonteCarlo) -> dict[str, tuple[MonteCarlo, str]]:
    """By title: the run and the view that a column of the table or a panel shows."""
    if result.same_split is None:
        return {"observed": (result, "observed"), "true": (result, "true")}
    return {
        "observed": (result, "observed"),
        "true, ρ = 1": (result, "true"),
        f"true, ρ = {USUAL_SHARE}": (result.same_split, "true"),
    }


def _cells(result: MonteCarlo, view: str) -> dict[str, Expectation]:
    """A view's estimates by label. With traits, a pooled f is no longer sure to be optimal."""
    labels = {METRICS[view]: "optimal", "optimal": "optimal (yours)"}
    if result.assumption is not None and result.assumption.network.traits:
        labels[METRICS[view]] = "pooled f or f_hat"
    cells = {}
    for estimate in result.estimates:
        if estimate.view == view:
            cells[labels.get(estimate.system, estimate.system)] = estimate
    return cells


def _is_published(result: MonteCarlo) -> bool:
    """Whether this is the very run of Figure 3: the paper's prior, with its number of items."""
    return result.same_split is not None and result.items == ITEMS


def _published(estimate: Expectation) -> float:
    return FIGURE_3[estimate.view, estimate.system]


def _decimals(estimates: Sequence[Expectation]) -> int:
    """Four, or enough to show the largest standard error, which sparse worlds make tiny."""
    error = max(estimate.error for estimate in estimates)
    if error > _ROUNDING:
        return max(4, -floor(log10(error)))
    return 4


def _with_errors(estimates: Sequence[Expectation]) -> list[str]:
    digits = _decimals(estimates)
    return [f"{each.value:z.{digits}f} ± {each.error:.{digits}f}" for each in estimates]


def _table(main: MonteCarlo) -> Table:
    """A row for each system, and a last one for the gap between pop and avg."""
    rows: dict[str, dict[str, str]] = {}
    for title, (result, view) in _columns(main).items():
        cells = _cells(result, view)
        estimates = [*cells.values(), result.gaps[view]]
        for label, text in zip([*cells, "pop - avg"], _with_errors(estimates), strict=True):
            rows.setdefault(label, {"P@1": label})[title] = text
        if _is_published(result):
            for label, cell in cells.items():
                rows[label][f"published {view}"] = f"{_published(cell):.4f}"
    return Table.of(list(rows.values()))


def _method(result: MonteCarlo) -> list[str]:
    outline = result.outline
    errors = "standard errors"
    if _is_published(result):
        errors += f" (published: up to {FIGURE_3_ERROR})"
    lines = [
        f"Means ± {errors}. Worlds: {result.samples:,}; items in each: {result.items:,}; "
        f"seed: {result.seed}."
    ]
    if outline.stated_rho:
        lines.append("Training share in both views: as the statements allow.")
    elif result.assumption is not None:
        lines.append(f"Training share in both views: {USUAL_SHARE}.")
    lists = {
        "Drawn once per world": outline.shared,
        "Drawn for each item": outline.own,
        "Then paired by rank to follow a trend": outline.paired,
        "Then moved onto an equation, or onto a line between a trend's log-odds": outline.moved,
        "Fixed by the statements": outline.solved,
    }
    for label, names in lists.items():
        if names:
            lines.append(f"{label}: {'; '.join(names)}")
    return lines


def _bars(main: MonteCarlo) -> figures.Drawing:
    columns = _columns(main)
    drawing, (row,) = figures.panels(1, len(columns), width=3)
    for axes, (title, (result, view)) in zip(row, columns.items(), strict=True):
        cells = _cells(result, view)
        bars = {system: [cell] for system, cell in cells.items()}
        figures.grouped_bars(axes, [title], bars, ylabel="expected P@1")
        if _is_published(result):
            centres = [bar.get_center()[0] for bar in axes.patches]
            published = list(map(_published, cells.values()))
            axes.plot(centres, published, "D", color="black", fillstyle="none", label="published")
        if main.assumption is None:
            axes.set_ylim(0, 1.05)
    figures.legend(drawing)
    return drawing


def _variations(study: Study) -> Block:
    by_prior = {
        "the paper's": study.figure_3,
        "shared decisions": study.shared_decisions,
        f"rho = {USUAL_SHARE}": study.same_split,
    }
    by_size = {f"{result.items:,}": result for result in study.by_size}
    for result in study.by_statement:
        by_prior[result.statements[0]] = result
    return [
        Heading("The number of items"),
        _comparison("items", by_size),
        Heading("Other priors"),
        "The paper's text draws the two decision probabilities anew for each item, while the "
        "caption of Figure 3 writes them without the item. If all items share them (second row), "
        f"{_ahead(study.shared_decisions.gaps['true'])} in truth on average. The first two rows "
        f"have the paper's ρ = 1 in true precision, and the others ρ = {USUAL_SHARE} in both.",
        _comparison("prior", by_prior),
    ]


def _comparison(title: str, results: Mapping[str, MonteCarlo]) -> Table:
    rows = []
    for label, result in results.items():
        estimates = {}
        for view, system in product(VIEWS, ["pop", "avg"]):
            estimates[f"{view} {system}"] = result.estimate(system, view)
        row = {title: label, "worlds": f"{result.samples:,}"}
        row.update(zip(estimates, _with_errors(list(estimates.values())), strict=True))
        row["ahead in truth"] = _leader(result.gaps["true"])
        rows.append(row)
    return Table.of(rows)

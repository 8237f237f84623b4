"""Figure 3, for one run or for the study of how it depends on the items and the prior."""

from collections.abc import Mapping, Sequence
from functools import partial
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


def document(result: MonteCarlo | Study) -> Document:
    main = result.figure_3 if isinstance(result, Study) else result
    caption = "Expected P@1 of each ranking, with 95% intervals."
    blocks: list[Block] = [
        _answer(main),
        Figure("figure-3", caption, partial(_bars, main)),
        _table(main),
        Bullets([_verdict(lead) for lead in main.leads if lead.first in main.rankers]),
        PageOnly(Heading("The prior")),
    ]
    if main.assumption is not None:
        from crowdpop.pages.givens import givens_blocks  # it loads the prover

        blocks += [givens_blocks(main.assumption), PageOnly(_HOW_DRAWN)]
    blocks.append(Bullets(_method(main)))
    if isinstance(result, Study):
        blocks.append(_variations(result))
    return Document("Expected precision over random worlds", blocks)


def _leader(lead: ExpectedLead) -> str:
    if not lead.significant:
        return "neither"
    leader = lead.first if lead.value > 0 else lead.second
    return _NAMES.get(leader, leader)


def _ahead(lead: ExpectedLead) -> str:
    return f"{_leader(lead)} is ahead" if lead.significant else "neither is clearly ahead"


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
    order = "not clearly different from"
    if lead.significant:
        order = "ahead of" if lead.value > 0 else "behind"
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
    return result.same_split is not None and result.items == ITEMS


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
    columns = {"P@1": [*_cells(main, "true"), "pop - avg"]}
    for title, (result, view) in _columns(main).items():
        cells = list(_cells(result, view).values())
        columns[title] = _with_errors([*cells, result.gaps[view]])
        if _is_published(result):
            published = [f"{FIGURE_3[view, cell.system]:.4f}" for cell in cells]
            columns[f"published {view}"] = [*published, ""]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _method(result: MonteCarlo) -> list[str]:
    outline = result.outline
    published = f" (published: up to {FIGURE_3_ERROR})" if _is_published(result) else ""
    lines = [
        f"Means ± standard errors{published}. Worlds: {result.samples:,}; "
        f"items in each: {result.items:,}; seed: {result.seed}."
    ]
    if result.assumption is not None:
        share = "as the statements allow" if outline.stated_rho else USUAL_SHARE
        lines.append(f"Training share in both views: {share}.")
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
            published = [FIGURE_3[view, cell.system] for cell in cells.values()]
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
    for result in study.by_statement:
        by_prior[result.statements[0]] = result
    return [
        Heading("The number of items"),
        _comparison("items", {f"{result.items:,}": result for result in study.by_size}),
        Heading("Other priors"),
        "The paper's text draws the two decision probabilities anew for each item, while the "
        "caption of Figure 3 writes them without the item. If all items share them (second row), "
        f"{_ahead(study.shared_decisions.gaps['true'])} in truth on average. The first two rows "
        f"have the paper's ρ = 1 in true precision, and the others ρ = {USUAL_SHARE} in both.",
        _comparison("prior", by_prior),
    ]


def _comparison(title: str, results: Mapping[str, MonteCarlo]) -> Table:
    header = [title, "worlds", "observed pop", "observed avg", "true pop", "true avg"]
    rows = []
    for label, result in results.items():
        estimates = []
        for view in VIEWS:
            estimates += [result.estimate("pop", view), result.estimate("avg", view)]
        leader = _leader(result.gaps["true"])
        rows.append([label, f"{result.samples:,}", *_with_errors(estimates), leader])
    return Table([*header, "ahead in truth"], rows)

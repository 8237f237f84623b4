"""Figure 3, for one run or for the study of how it depends on the items and the prior."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from math import floor, log10
from typing import TYPE_CHECKING

from crowdpop.claims.published import FIGURE_3, FIGURE_3_ERROR
from crowdpop.documents.tree import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    PageOnly,
    Paragraph,
    Table,
)
from crowdpop.experiments.montecarlo.montecarlo import ITEMS
from crowdpop.experiments.montecarlo.paper_prior import USUAL_SHARE
from crowdpop.experiments.montecarlo.precision import VIEWS
from crowdpop.experiments.montecarlo.results import Expectation, ExpectedLead, MonteCarlo, Study
from crowdpop.language.names import METRICS
from crowdpop.pages import figures

if TYPE_CHECKING:
    import matplotlib.figure

_NAMES = {"pop": "popularity", "avg": "the average rating"}
_ROUNDING = 1e-15
_HOW_DRAWN = (
    "A free probability is uniform; that of a rating is a product of two uniforms unless a gate "
    "such as seen comes before it. A positive constant or quantity is u/(1 - u) for a uniform u. "
    "An item that breaks a statement is drawn again. Where the sides of a trend cannot be paired "
    "by rank, each world has a line between their log-odds, and its items are moved onto it."
)


def document(result: MonteCarlo | Study) -> Document:
    main = result.figure_3 if isinstance(result, Study) else result
    caption = "Expected P@1 of each ranking, with 95% intervals."
    own_leads = [lead for lead in main.leads if lead.first in main.rankers]
    blocks: list[Block] = [
        Paragraph(_answer(main)),
        Figure("figure-3", caption, partial(_bars, main)),
        _table(main),
        Bullets([_verdict(lead) for lead in own_leads]),
        PageOnly([Heading("The prior")]),
    ]
    if main.assumption is not None:
        from crowdpop.pages.givens import givens_blocks  # it loads the prover

        blocks += givens_blocks(main.assumption)
    blocks.append(Bullets(_method(main)))
    if main.assumption is not None:
        blocks.append(PageOnly([Paragraph(_HOW_DRAWN)]))
    if isinstance(result, Study):
        blocks.append(PageOnly(_variations(result)))
    return Document("Expected precision over random worlds", blocks)


def _leader(lead: ExpectedLead) -> str:
    if not lead.significant:
        return "neither"
    if lead.value > 0:
        return _NAMES[lead.first]
    return _NAMES[lead.second]


def _ahead(leader: str) -> str:
    return "neither is clearly ahead" if leader == "neither" else f"{leader} is ahead"


def _answer(result: MonteCarlo) -> str:
    prior = "the paper's prior" if result.assumption is None else "this prior"
    observed, true = _leader(result.gaps["observed"]), _leader(result.gaps["true"])
    scope = f"On average under {prior}"
    if observed == true == "neither":
        answer = f"{scope}, these worlds show no clear difference between popularity and the "
        answer += "average rating."
    elif observed == true:
        answer = f"{scope}, {true} is ahead both in an offline test and in truth."
    else:
        answer = f"{scope}, {_ahead(observed)} in an offline test, but {_ahead(true)} in truth."
    if result.same_split is None:
        return answer
    same = result.same_split.gaps["true"]
    return (
        f"{answer} The paper's truth has every rating in training (ρ = 1); at the test's "
        f"ρ = {USUAL_SHARE}, true pop - avg is {same.value:+.3f} on average, "
        f"against {result.gaps['true'].value:+.3f}."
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


def _views(result: MonteCarlo) -> dict[str, tuple[MonteCarlo, str]]:
    if result.same_split is None:
        return {view: (result, view) for view in VIEWS}
    return {
        "observed": (result, "observed"),
        "true, ρ = 1": (result, "true"),
        f"true, ρ = {USUAL_SHARE}": (result.same_split, "true"),
    }


def _cells(result: MonteCarlo, view: str) -> dict[str, Expectation]:
    """By label. With traits, a pooled f is no longer sure to be optimal."""
    has_traits = result.assumption is not None and result.assumption.network.traits
    labels = {METRICS[view]: "pooled f or f_hat" if has_traits else "optimal"}
    if "optimal" in result.rankers:
        labels["optimal"] = "optimal (yours)"
    cells = {}
    for estimate in result.estimates:
        if estimate.view == view:
            label = labels.get(estimate.system, estimate.system)
            cells[label] = estimate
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
    for label, (result, view) in _views(main).items():
        cells = _cells(result, view).values()
        columns[label] = _with_errors([*cells, result.gaps[view]])
        if _is_published(result):
            published = [f"{FIGURE_3[view, cell.system]:.4f}" for cell in cells]
            columns[f"published {view}"] = [*published, ""]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _method(result: MonteCarlo) -> list[str]:
    outline = result.outline
    published = f" (published: up to {FIGURE_3_ERROR})" if _is_published(result) else ""
    noun = "item" if result.items == 1 else "items"
    lines = [
        f"Means ± standard errors{published} over {result.samples:,} worlds of {result.items:,} "
        f"{noun}, seed {result.seed}."
    ]
    if result.assumption is not None:
        share = "as the statements allow" if outline.stated_rho else USUAL_SHARE
        lines.append(f"Training share in both views: {share}.")
    lists = {
        "Drawn once per world": outline.shared,
        "Drawn for each item": outline.own,
        "Then paired by rank to follow a trend": outline.paired,
        "Then moved to meet an equation or a trend": outline.moved,
        "Fixed by the statements": outline.solved,
    }
    for label, names in lists.items():
        if names:
            lines.append(f"{label}: {'; '.join(names)}")
    return lines


def _bars(main: MonteCarlo) -> "matplotlib.figure.Figure":
    views = _views(main)
    drawing, (row,) = figures.panels(1, len(views), width=3)
    for axes, (label, (result, view)) in zip(row, views.items(), strict=True):
        cells = _cells(result, view)
        bars = {system: [cell] for system, cell in cells.items()}
        figures.grouped_bars(axes, [label], bars, ylabel="expected P@1")
        if _is_published(result):
            centres = [bar.get_center()[0] for bar in axes.patches]
            published = [FIGURE_3[view, cell.system] for cell in cells.values()]
            axes.plot(centres, published, "D", color="black", fillstyle="none", label="published")
        if main.assumption is None:
            axes.set_ylim(0, 1.05)
    figures.legend(drawing)
    return drawing


def _by_size(results: tuple[MonteCarlo, ...]) -> "matplotlib.figure.Figure":
    drawing, (row,) = figures.panels(1, 2, width=4)
    sizes = [result.items for result in results]
    for axes, view in zip(row, VIEWS, strict=True):
        for system, colour in zip(_cells(results[0], view), figures.COLOURS, strict=False):
            values, lows, highs = [], [], []
            for result in results:
                cell = _cells(result, view)[system]
                values.append(cell.value)
                lows.append(cell.low)
                highs.append(cell.high)
            axes.plot(sizes, values, ".-", color=colour, label=system)
            axes.vlines(sizes, lows, highs, colour)
        axes.set(xscale="log", xlabel="items in a world", ylabel=f"{view} P@1", ylim=(0, 1.05))
    figures.legend(drawing)
    return drawing


def _variations(study: Study) -> list[Block]:
    leaders = set()
    by_items = {}
    for result in study.by_size:
        leaders.add((_leader(result.gaps["observed"]), _leader(result.gaps["true"])))
        by_items[f"{result.items:,}"] = result
    trend = "stays" if len(leaders) == 1 else "changes"
    sizes = f"from {study.by_size[0].items:,} to {study.by_size[-1].items:,} items"
    shared = study.shared_decisions
    pop, avg = shared.estimate("pop", "true").value, shared.estimate("avg", "true").value
    return [
        Heading("The number of items"),
        Paragraph(
            "Under the paper's prior, the order of popularity and the average rating "
            f"{trend} {sizes}."
        ),
        Figure("sizes", "Expected P@1 by the number of items.", partial(_by_size, study.by_size)),
        _comparison("items", by_items),
        Heading("Other priors"),
        Paragraph(
            "The paper's text draws the two decision probabilities anew for each item, while the "
            "caption of Figure 3 writes them without the item. If all items share them (second "
            f"row), {_ahead(_leader(shared.gaps['true']))} in truth on average: pop has "
            f"{pop:.3f}, and avg {avg:.3f}. The first two rows have the paper's ρ = 1 in true "
            f"precision, and the others ρ = {USUAL_SHARE} in both views."
        ),
        _comparison("prior", {"the paper's": study.figure_3, **study.by_prior}),
    ]


def _comparison(title: str, results: Mapping[str, MonteCarlo]) -> Table:
    cells = list(product(VIEWS, ("pop", "avg")))
    rows = []
    for label, result in results.items():
        values = _with_errors([result.estimate(system, view) for view, system in cells])
        rows.append([label, f"{result.samples:,}", *values, _leader(result.gaps["true"])])
    names = [f"{view} {system}" for view, system in cells]
    return Table([title, "worlds", *names, "ahead in truth"], rows)

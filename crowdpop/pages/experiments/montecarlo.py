"""Figure 3, for one run or for the study of how it depends on the items and the prior."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from crowdpop.claims.published import FIGURE_3, FIGURE_3_ERROR
from crowdpop.experiments.random_worlds.montecarlo import ITEMS, Expectation, MonteCarlo, Study
from crowdpop.experiments.random_worlds.worlds import RHOS
from crowdpop.pages import figures, markdown, terminal
from crowdpop.pages.markdown import Page, blocks
from crowdpop.theory.formulas import OPTIMAL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SYSTEMS = ("random", "pop", "avg", "optimal")


def summary(result: MonteCarlo | Study) -> str:
    result = _main(result)
    parts = [_answer(result), terminal.columns(*_table(result)), "\n".join(_method(result))]
    return "\n\n".join(parts)


def page(result: MonteCarlo | Study, *, image: str = "figure-3.png") -> Page:
    main = _main(result)
    return Page(
        blocks(
            "# Expected precision over random worlds",
            _answer(main),
            f"![Expected P@1 of each ranking, observed and true]({quote(image)})",
            markdown.table(*_table(main)),
            markdown.bullets(map(markdown.text, _method(main))),
            *(_variations(result) if isinstance(result, Study) else ()),
        ),
        {image: figure(result)},
    )


def figure(result: MonteCarlo | Study) -> "Figure":
    main = _main(result)
    drawing, grid = figures.panels(2 if isinstance(result, Study) else 1, 2, width=4)
    for axes, view in zip(grid[0], RHOS, strict=True):
        bars = {system: [_cell(main, system, view)] for system in SYSTEMS}
        figures.grouped_bars(axes, [f"{main.items:,} items"], bars, ylabel=f"{view} P@1")
        if _is_published(main):
            centres = [bar.get_center()[0] for bar in axes.patches]
            published = [FIGURE_3[view, cell.system] for (cell,) in bars.values()]
            axes.plot(centres, published, "D", color="black", fillstyle="none", label="published")
    if isinstance(result, Study):
        for axes, view in zip(grid[1], RHOS, strict=True):
            _draw_sizes(axes, result.by_size, view)
    for axes in grid.flat:
        axes.set_ylim(0, 1.05)
    figures.legend(drawing)
    return drawing


def _draw_sizes(axes: Any, results: tuple[MonteCarlo, ...], view: str) -> None:
    sizes = [result.items for result in results]
    for system, colour in zip(SYSTEMS, figures.COLOURS, strict=False):
        cells = [_cell(result, system, view) for result in results]
        axes.plot(sizes, [cell.value for cell in cells], ".-", color=colour)
        axes.vlines(sizes, [cell.low for cell in cells], [cell.high for cell in cells], colour)
    axes.set_xscale("log")
    axes.set_xlabel("items in a world", fontsize=9)
    axes.set_ylabel(f"{view} P@1", fontsize=9)


def _main(result: MonteCarlo | Study) -> MonteCarlo:
    return result.figure_3 if isinstance(result, Study) else result


def _cell(result: MonteCarlo, system: str, view: str) -> Expectation:
    return result.estimate(OPTIMAL[view] if system == "optimal" else system, view)


def _is_published(result: MonteCarlo) -> bool:
    return not result.statements and result.items == ITEMS


def _leader(result: MonteCarlo, view: str) -> str:
    gap = result.gaps[view]
    if gap.low <= 0 <= gap.high or abs(gap.value) <= 2 * result.tail + 1e-12:
        return "neither"
    return "popularity" if gap.value > 0 else "the average rating"


def _answer(result: MonteCarlo) -> str:
    observed, true = (_leader(result, view) for view in RHOS)
    if observed == true == "neither":
        return "On average, these worlds show no difference between popularity and average rating."
    if observed == true:
        return f"On average, {true} is ahead both in an offline test and in truth."
    return f"On average, {observed} is ahead in an offline test, but {true} is ahead in truth."


def _with_error(estimate: Expectation) -> str:
    return f"{estimate.value:.4f} ± {estimate.error:.4f}"


def _table(result: MonteCarlo) -> tuple[list[str], list[list[str]]]:
    rows = []
    for view in RHOS:
        cells = [_cell(result, system, view) for system in SYSTEMS]
        rows.append([view, *map(_with_error, [*cells, result.gaps[view]])])
        if _is_published(result):
            published = [f"{FIGURE_3[view, cell.system]:.4f}" for cell in cells]
            rows.append([f"{view}, published", *published, ""])
    return ["P@1", *SYSTEMS, "pop - avg"], rows


def _method(result: MonteCarlo) -> list[str]:
    outline = result.prior.outline
    rhos = ", ".join(f"{rho:g} {view}" for view, rho in RHOS.items())
    lists = {
        "Assuming": result.statements,
        "Drawn once per world": outline.shared,
        "Drawn for each item": outline.own,
        "Fixed by the statements": outline.solved,
    }
    published = f" (published: up to {FIGURE_3_ERROR})" if _is_published(result) else ""
    return [
        f"Means ± standard errors{published} over {result.samples:,} worlds of {result.items:,} "
        f"items, seed {result.seed}.",
        f"Training share: {'as the statements allow' if outline.stated_rho else rhos}. "
        "The optimal order is f_hat observed, and f true.",
        *(f"{label}: {'; '.join(names)}" for label, names in lists.items() if names),
    ]


def _variations(study: Study) -> list[str]:
    priors = {"nothing": study.figure_3, **study.by_prior}
    leaders = {tuple(_leader(result, view) for view in RHOS) for result in study.by_size}
    order = "stays" if len(leaders) == 1 else "changes"
    return [
        "## The number of items",
        f"The order of popularity and the average rating {order}"
        f" from {study.by_size[0].items:,} to {study.by_size[-1].items:,} items. The lower panels "
        "of the figure show how the values move.",
        _comparison("items", ((f"{result.items:,}", result) for result in study.by_size)),
        "## The prior and the split",
        "The paper's text draws the two decision probabilities anew for each item, while the "
        "caption of Figure 3 writes them without the item. If all items share them (second row), "
        + _in_truth(study.shared_decisions),
        "The paper measures true precision with every rating in training. With the same training "
        "share as in the offline test (third row), " + _in_truth(study.same_split),
        _comparison("assuming", ((markdown.text(name), result) for name, result in priors.items())),
    ]


def _in_truth(result: MonteCarlo) -> str:
    pop, avg = (result.estimate(system, "true").value for system in ("pop", "avg"))
    return f"{_leader(result, 'true')} is ahead in truth: pop has {pop:.3f}, and avg {avg:.3f}."


def _comparison(title: str, results: Iterable[tuple[str, MonteCarlo]]) -> str:
    cells = [(system, view) for view in RHOS for system in ("pop", "avg")]
    return markdown.table(
        [title, "worlds", *(f"{view} {system}" for system, view in cells), "ahead in truth"],
        (
            [
                label,
                f"{result.samples:,}",
                *(_with_error(result.estimate(*cell)) for cell in cells),
                _leader(result, "true"),
            ]
            for label, result in results
        ),
    )

"""Recommenders on ordinary ratings: what was read, who was scored, the tables and Figure 1."""

from functools import partial
from math import ceil

from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Document, Figure, Heading, PageOnly, Paragraph
from crowdpop.evaluation.metrics import Metric
from crowdpop.experiments.evaluate import Evaluation, RunSummary
from crowdpop.pages import figures
from crowdpop.pages import measurements as shared
from crowdpop.pages.reading import reading_blocks, roles

PANELS_IN_A_ROW = 3


def document(result: Evaluation) -> Document:
    title = shared.titled(f"Evaluation on {result.ratings.name}", result.ratings)
    data = data_blocks(result)
    shape = partial(shared.shape_figure, result.ratings)
    blocks: Block = [
        PageOnly(_answer(result)),
        shared.simulated_notice(result.ratings),
        tree.TerminalOnly(data),
        Figure("figure-1", "Each system's scores.", partial(_bars, result, title)),
        PageOnly(Heading("Results")),
        shared.metric_blocks(result),
        shared.reversal_lines(result),
        _truth(result),
        caveats(result),
        PageOnly([Heading("Data and views"), data]),
        Figure("figure-4", "How ratings and likes are spread over the items.", shape),
        PageOnly([shared.view_legend(result), shared.INTERVALS]),
    ]
    return Document(title, blocks)


def data_blocks(result: Evaluation) -> list[Block]:
    """How each file was read, the split, and who was scored."""
    blocks = reading_blocks(result.ratings)
    for other in (result.test, result.sample):
        if other is not None:
            blocks += reading_blocks(other)
    for name, run in result.runs.items():
        blocks.append(Paragraph([f"{run.file}: the lists of {name}. ", roles(run.reading)]))
    sentences = [f"Split: {result.split}; repeats: {result.repeats}; seed: {result.seed}."]
    for view, count in result.users.items():
        left_out = f"{sum(count.left_out.values()):,} left out"
        if count.left_out:
            reasons = "; ".join(f"{reason}: {n:,}" for reason, n in count.left_out.items())
            left_out += f" ({reasons})"
        sentences.append(f"Users in the {view} view: {count.scored:,} scored, {left_out}.")
    return [*blocks, " ".join(sentences)]


def caveats(result: Evaluation) -> list[str]:
    """What about the data, the split and the systems limits the meaning of the numbers."""
    lines = shared.remarks(result)
    if result.test is not None and len(result.test) > len(result.ratings):
        lines.append(
            f"The test, {result.test.name}, is larger than the training file, "
            f"{result.ratings.name}. Check that the two are not swapped."
        )
    if result.in_both:
        lines.append(f"Pairs in both files, and so left out of the test: {result.in_both:,}.")
    if result.new_items:
        lines.append(f"Test items that have no training rating: {result.new_items:,}.")
    cut_off = max(Metric.parse(metric).k for metric in result.metrics)
    for name, run in result.runs.items():
        lines += _run_caveats(name, run, cut_off)
    return lines


def _run_caveats(name: str, run: RunSummary, cut_off: int) -> list[str]:
    lines = []
    for view, count in run.without_list.items():
        if count:
            lines.append(shared.without_list(name, view, count))
    if run.longest < cut_off:
        lines.append(f"No list of {name} is longer than {run.longest}, so later slots are misses.")
    if run.unknown_items:
        lines.append(f"Items of {name} that the ratings lack, and so miss: {run.unknown_items:,}.")
    if run.unknown_users:
        lines.append(f"Users of {name} that the ratings lack, and so skip: {run.unknown_users:,}.")
    if run.unknown_items or run.unknown_users:
        lines.append(f"Check that {run.file} holds the ratings' ids, and not matrix indices.")
    return lines


def _bars(result: Evaluation, title: str) -> figures.Drawing:
    """A panel for each metric in each view."""
    shown = []
    for view in shared.views_of(result):
        shown += [(metric, view) for metric in _metrics_in(result, view)]
    rows = ceil(len(shown) / PANELS_IN_A_ROW)
    drawn, grid = figures.panels(rows, ceil(len(shown) / rows), title=title)
    for axes, (metric, view) in zip(grid.flat, shown, strict=False):
        shared.view_bars(axes, result, result.systems, metric, [view])
    for axes in grid.flat[len(shown) :]:
        axes.remove()
    return drawn


def _metrics_in(result: Evaluation, view: str) -> list[str]:
    return [metric for metric in result.metrics if result.find(metric=metric, view=view)]


def _answer(result: Evaluation) -> str:
    """The verdict in the best view, on the last of its metrics that has a better side."""
    view = shared.views_of(result)[0]
    metrics = _metrics_in(result, view)
    ranking = [metric for metric in metrics if Metric.parse(metric).kind.better > 0]
    metric = (ranking or metrics)[-1]
    return f"In {view} {metric}: {shared.wins(result, metric, view)}."


def _truth(result: Evaluation) -> str:
    if result.true_from is None:
        return (
            "Ordinary ratings cannot show true precision: "
            "that takes --random (a random sample) or --propensities."
        )
    sentence = f"The true view is estimated from the {result.true_from}."
    if result.true_from == "propensities":
        sentence = "The true view is only as right as the propensities that it is estimated from."
    if any(metric.startswith("Recall@") for metric in result.metrics):
        sentence += " True recall pools all users: liked recommendations over liked items."
    if result.no_true_view:
        sentence += (
            f" It has no sound estimate of {', '.join(result.no_true_view)}, for which every "
            "item in a list would need a judgment."
        )
    return sentence

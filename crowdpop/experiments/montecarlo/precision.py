"""The expected P@1 of each ranking in drawn worlds."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from crowdpop.experiments.montecarlo.tracing import Array, Program, Values
from crowdpop.language.names import METRICS, SCORES
from crowdpop.language.tree import Event, Probability, Ranker
from crowdpop.model.arrays import FloatValuation
from crowdpop.model.meaning import Value, score_for, within
from crowdpop.model.means import Kind, mean_shown

VIEWS = ("observed", "true")
TAIL = 1e-6
FIRST_DEPTH = 16
ITEMS_AT_ONCE = 100_000  # few enough for the cache
_BUNCH = 8
_LAST = 3e38  # the cost of a score with no value; single precision still holds it
_CAN_BE_SHOWN = Probability((("train", False),))

ViewAndSystem: TypeAlias = tuple[str, str]


class GroupPart(NamedTuple):
    """What one group of users adds to a cell. With no score, the order is random."""

    share: Value
    score: Value
    metric: Value
    can_be_shown: Value


class PriorOutline(NamedTuple):
    """How a prior's worlds come about, in the names of the probabilities."""

    shared: tuple[str, ...]  # drawn once per world
    own: tuple[str, ...]  # drawn for each item
    solved: tuple[str, ...] = ()  # follow from those
    stated_rho: bool = False  # the statements decide the split
    moved: tuple[str, ...] = ()  # drawn, then moved until equations or trends hold
    paired: tuple[str, ...] = ()  # drawn, then handed round the items to follow a trend


class Prior(Protocol):
    outline: PriorOutline
    cells: dict[ViewAndSystem, list[GroupPart]]
    effort: float  # for each item, as a multiple of Figure 3's

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Values:
        """The items of each world are in random order."""


def cells_of(
    item: FloatValuation, view: str, groups: Iterable[Event] = ((),), own: Iterable[Ranker] = ()
) -> dict[str, list[GroupPart]]:
    """The parts of each system's P@1 in a view. The view's metric is also its best score."""
    best = METRICS[view]
    usual = [Ranker(name, SCORES.get(name)) for name in ("random", "pop", "avg", best)]
    cells: dict[str, list[GroupPart]] = {}
    for ranker in (*usual, *own):
        for group in groups:
            score = score_for(ranker, group)
            part = GroupPart(
                share=item.mass(group),
                score=None if score is None else item.value(score),
                metric=item.value(within(SCORES[best], group)),
                can_be_shown=item.value(within(_CAN_BE_SHOWN, group)),
            )
            cells.setdefault(ranker.name, []).append(part)
    return cells


def program_for(cells: Mapping[ViewAndSystem, list[GroupPart]]) -> Program:
    needed: set[Value] = set()
    for part in chain(*cells.values()):
        needed.update(part)
    return Program(*needed - {None})


class Measured(NamedTuple):
    precision: Array  # cells × worlds
    tail: Array  # by cell: the chance of reading past the ranks kept, summed over worlds


def measure(prior: Prior, items: int, task: tuple[tuple[int, int], int]) -> Measured:
    """Equations 1 and 2 for every cell, in a number of worlds drawn from one seed."""
    # Once a large block has been freed, glibc reuses memory between batches: a fifth less time.
    np.empty(30_000_000, np.uint8)
    seed, count = task
    rng, program = np.random.Generator(np.random.SFC64(seed)), program_for(prior.cells)
    tops: dict[GroupPart, list[Kind]] = {}
    by_score: dict[Value, list[GroupPart]] = {}
    for part in dict.fromkeys(chain(*prior.cells.values())):
        tops[part] = []
        by_score.setdefault(part.score, []).append(part)
    depths = dict.fromkeys(by_score, FIRST_DEPTH)
    at_once = max(1, ITEMS_AT_ONCE // items)
    for start in range(0, count, at_once):
        shape = (min(at_once, count - start), items)
        arrays = dict(zip(program.results, program(prior.draw(rng, *shape), shape), strict=True))
        for score, parts in by_score.items():
            found = _tops(arrays, parts, depths[score])
            while found is None:
                depths[score] *= 2
                found = _tops(arrays, parts, depths[score])
            for part, top in zip(parts, found, strict=True):
                tops[part].append(top)
    totals = {part: _total(batches, items) for part, batches in tops.items()}
    precision, tail = np.zeros((len(prior.cells), count)), np.zeros(len(prior.cells))
    for row, parts in enumerate(prior.cells.values()):
        for part in parts:
            part_precision, part_tail = totals[part]
            precision[row] += part_precision
            tail[row] = max(tail[row], part_tail)
    return Measured(precision, tail)


def _tops(arrays: Mapping[Value, Array], parts: list[GroupPart], depth: int) -> list[Kind] | None:
    """For parts with one score, the first ranks as ranks × worlds. None if these are too few.

    The later ranks add at most the chance that all of the first are skipped.
    """
    worlds, items = arrays[parts[0].metric].shape
    if parts[0].score is None:
        places = np.arange(min(depth, items))[:, None] + items * np.arange(worlds)
    else:
        places = _best(arrays[parts[0].score], depth).T
    tops = []
    for part in parts:
        training = 1 - arrays[part.can_be_shown].take(places)
        if depth < items and training.prod(axis=0).sum() > TAIL * worlds:
            return None
        tops.append(Kind(arrays[part.metric].take(places) * arrays[part.share][:, 0], training))
    return tops


def _best(scores: Array, depth: int) -> Value:
    """The places of each world's highest scores, in the flat array. A score with no value is last.

    Ties fall by position, which is random.
    """
    worlds, items = scores.shape
    if items < 2 * _BUNCH * depth:
        return (-scores).argsort()[:, :depth] + items * np.arange(worlds)[:, None]
    # At least `depth` scores reach that of the depth-th best bunch, and only they need sorting.
    bunches = scores[:, : items - items % _BUNCH].reshape(worlds, _BUNCH, -1)
    bar = -np.partition(-np.fmax.reduce(bunches, axis=1), depth)[:, depth, None]
    found = np.flatnonzero(~(scores < bar))
    starts = np.searchsorted(found, items * np.arange(worlds + 1))
    counts = np.diff(starts)
    costs = np.full((worlds, counts.max()), np.inf, scores.dtype)
    costs[np.arange(counts.max()) < counts[:, None]] = np.fmin(-scores.take(found), _LAST)
    return found[costs.argsort()[:, :depth] + starts[:-1, None]]


def _total(batches: list[Kind], items: int) -> tuple[Array, float]:
    """Each world's precision, and the sum of their tails. The last batch is the deepest."""
    all_worlds = sum(batch.metric.shape[1] for batch in batches)
    shape = (len(batches[-1].metric), all_worlds)
    metric, training = np.zeros(shape), np.ones(shape)
    start, tail = 0, 0.0
    for batch in batches:
        depth, worlds = batch.metric.shape
        block = np.s_[:depth, start : start + worlds]
        metric[block], training[block] = batch.metric, batch.training
        if depth < items:
            tail += training[block].prod(axis=0).sum()
        start += worlds
    metric[~np.isfinite(metric)] = 0  # of an item that is never shown
    return mean_shown([[Kind(*rank)] for rank in zip(metric, training, strict=True)]), tail

"""The expected P@1 of each ranking in drawn worlds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, groupby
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
ITEMS_AT_ONCE = 200_000  # with fewer, calls cost more than the cache saves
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
    """A way to draw worlds. A cell is one system in one view, with a part for each user group."""

    outline: PriorOutline
    cells: dict[ViewAndSystem, list[GroupPart]]
    effort: float  # for each item, as a multiple of Figure 3's

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Values:
        """The values of that many worlds. The items of each are in random order."""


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
    """The program that computes every number in the cells."""
    needed: dict[Value, None] = {}
    for part in chain.from_iterable(cells.values()):
        needed.update(dict.fromkeys(part))
    needed.pop(None, None)  # the score of a random order
    return Program(needed)


class WorldsToDraw(NamedTuple):
    """One task's part of a run."""

    seed: tuple[int, int]
    worlds: int


class Measured(NamedTuple):
    precision: Array  # cells × worlds
    tail: Array  # for each part: the chance of reading past the ranks kept, summed over worlds


@np.errstate(all="ignore")
def measure(prior: Prior, items: int, task: WorldsToDraw) -> Measured:
    """The paper's Equations 1 and 2, for every cell in each of the task's worlds."""
    seed, count = task
    rng, program = np.random.Generator(np.random.SFC64(seed)), program_for(prior.cells)
    rankings: dict[Value, _Ranking] = defaultdict(_Ranking)
    for part in dict.fromkeys(chain.from_iterable(prior.cells.values())):
        rankings[part.score].parts.append(part)
    at_once = max(1, ITEMS_AT_ONCE // items)
    for start in range(0, count, at_once):
        worlds = min(at_once, count - start)
        results = program(prior.draw(rng, worlds, items), (worlds, items))
        arrays = dict(zip(program.results, results, strict=True))
        for ranking in rankings.values():
            ranking.add(arrays)
    of_part: dict[GroupPart, Array] = {}
    for ranking in rankings.values():
        of_part.update(zip(ranking.parts, ranking.precision(), strict=True))
    precision = np.zeros((len(prior.cells), count))
    for row, cell in zip(precision, prior.cells.values(), strict=True):
        for part in cell:
            row += of_part[part]
    return Measured(precision, np.hstack([ranking.tail for ranking in rankings.values()]))


class _Ranking:
    """The top of each world's ranking by one score, for the parts that have that score.

    The later ranks add at most the chance that all of the top is in a user's training data.
    """

    def __init__(self) -> None:
        self.parts: list[GroupPart] = []
        self.tail: Value = 0.0
        self._depth = FIRST_DEPTH
        self._batches: list[Array] = []  # each is parts × (metric, training) × ranks × worlds

    def add(self, arrays: Mapping[Value, Array]) -> None:
        """Keep the top of some more worlds, deep enough to leave out no more than TAIL."""
        score, (worlds, items) = self.parts[0].score, arrays[self.parts[0].metric].shape
        depth = min(self._depth, items)
        if score is None:
            top = np.arange(depth)[:, None] + items * np.arange(worlds)
        else:
            top = _highest(arrays[score], depth).T
        kept = []
        for share, _, metric, can_be_shown in self.parts:
            training = 1 - arrays[can_be_shown].take(top)
            kept.append((arrays[metric].take(top) * arrays[share][:, 0], training))
        batch = np.array(kept)
        missed = batch[:, 1].prod(axis=1).sum(axis=1) * (depth < items)
        if missed.max() > TAIL * worlds:
            self._depth *= 2
            self.add(arrays)
        else:
            self._batches.append(batch)
            self.tail += missed

    def precision(self) -> Array:
        """Parts × worlds."""
        means = []
        for _, equally_deep in groupby(self._batches, lambda batch: batch.shape[2]):
            ranks = np.concatenate(list(equally_deep), axis=3).transpose(2, 1, 0, 3)
            ranks[~np.isfinite(ranks)] = 0  # the metric of an item that is never shown
            means.append(mean_shown([[Kind(metric, training)] for metric, training in ranks]))
        return np.hstack(means)


def _highest(scores: Array, depth: int) -> Value:
    """The places of each world's highest scores, in the flat array. A score with no value is last.

    Ties fall by position, which is random. That is why this is quicker than `best_of_rows`, with
    which Figure 3 would take a quarter longer.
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

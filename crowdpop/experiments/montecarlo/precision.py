"""The expected P@1 of each ranking in drawn worlds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from crowdpop.experiments.montecarlo.tracing import Array, Program, Values
from crowdpop.language.names import METRICS, SCORES
from crowdpop.language.tree import Event, Probability, Ranker
from crowdpop.model.arrays import FloatValuation
from crowdpop.model.meaning import Value, score_for, within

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
    """The program that computes every number in the cells."""
    needed: list[Value] = []
    for cell in cells.values():
        for part in cell:
            needed += [value for value in part if value is not None]
    return Program(dict.fromkeys(needed))


class Measured(NamedTuple):
    precision: Array  # cells × worlds
    tail: Array  # by cell: the chance of reading past the ranks kept, summed over worlds


@np.errstate(all="ignore")
def measure(prior: Prior, items: int, task: tuple[tuple[int, int], int]) -> Measured:
    """Equations 1 and 2 for every cell. A task is a seed and the number of worlds to draw."""
    # Once a large block has been freed, glibc reuses memory between batches: a fifth less time.
    np.empty(30_000_000, np.uint8)
    seed, count = task
    rng, program = np.random.Generator(np.random.SFC64(seed)), program_for(prior.cells)
    precision, tail = np.zeros((len(prior.cells), count)), np.zeros(len(prior.cells))
    depths: dict[Value, int] = defaultdict(lambda: FIRST_DEPTH)
    at_once = max(1, ITEMS_AT_ONCE // items)
    for start in range(0, count, at_once):
        worlds = min(at_once, count - start)
        results = program(prior.draw(rng, worlds, items), (worlds, items))
        batch = _Batch(dict(zip(program.results, results, strict=True)), depths)
        for row, cell in enumerate(prior.cells.values()):
            for part in cell:
                of_part, missed = batch.first_shown(part)
                precision[row, start : start + worlds] += of_part
                tail[row] += missed
    return Measured(precision, tail)


class _Batch:
    """Some worlds, each ranked only as deep as a user may have to read.

    `depths` holds that depth for each score, and is handed on to the next batch.
    """

    def __init__(self, arrays: Mapping[Value, Array], depths: dict[Value, int]) -> None:
        self._arrays, self._depths = arrays, depths
        self._tops: dict[Value, Array] = {}

    def first_shown(self, part: GroupPart) -> tuple[Array, float]:
        """Each world's mean metric at the first item outside training, times the group's share.

        Also returns the most that the ranks left out could add, summed over the worlds.
        """
        share, can_be_shown = self._arrays[part.share][:, 0], self._arrays[part.can_be_shown]
        worlds, items = can_be_shown.shape
        while True:
            top = self._top(part.score, worlds, items)
            shown = can_be_shown.take(top)
            all_skipped = (1 - shown).cumprod(axis=1)
            missed = all_skipped[:, -1] * (top.shape[1] < items)
            if not missed.sum() > TAIL * worlds:
                break
            self._depths[part.score] *= 2
            del self._tops[part.score]
        shown[:, 1:] *= all_skipped[:, :-1]
        metric = self._arrays[part.metric].take(top)
        # An item that is never shown has no metric.
        return share * (metric * shown).sum(axis=1, where=np.isfinite(metric)), share @ missed

    def _top(self, score: Value, worlds: int, items: int) -> Array:
        """Worlds × ranks: where the first items of each ranking are in the flat arrays."""
        if score not in self._tops:
            depth = min(self._depths[score], items)
            if score is None:
                self._tops[score] = np.arange(depth) + items * np.arange(worlds)[:, None]
            else:
                self._tops[score] = _highest(self._arrays[score], depth)
        return self._tops[score]


def _highest(scores: Array, depth: int) -> Value:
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

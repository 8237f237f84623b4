"""Drawing worlds, and the expected P@1 of each ranking in them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdpop.theory.formulas import HITS, OPTIMAL, SCORES, Item, Number, first_hit, train

Array: TypeAlias = NDArray[Any]

RHOS = {"observed": 0.8, "true": 1.0}  # as in the paper
CELLS = tuple((view, system) for view in RHOS for system in ("random", "pop", "avg", OPTIMAL[view]))
RANKERS = {system: view for view, system in CELLS if system != "random"}  # whose ρ each uses
TAIL = 1e-6
FIRST_DEPTH = 64
ITEMS_AT_ONCE = 100_000  # few enough for the cache


class Worlds(NamedTuple):
    """Arrays of worlds × items. The items of a world are in random order."""

    item: Item
    rho: Mapping[str, Number]  # by view
    scores: Mapping[str, Array]


class Outline(NamedTuple):
    """How a prior's worlds come about, in the names of the probabilities."""

    shared: tuple[str, ...]  # drawn once per world
    own: tuple[str, ...]  # drawn for each item
    solved: tuple[str, ...]  # follow from those
    stated_rho: bool = False  # the statements decide ρ, and it serves both views


class Prior(Protocol):
    statements: tuple[str, ...]
    outline: Outline

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Worlds: ...

    def draws_per_world(self, items: int) -> float: ...


class UniformPrior:
    """The paper's: five independent uniform probabilities for each item."""

    statements: tuple[str, ...] = ()
    outline = Outline(
        shared=(),
        own=(
            "p(rel|i)",
            "p(seen|rel,i)",
            "p(seen|¬rel,i)",
            "p(rated|seen,rel,i)",
            "p(rated|seen,¬rel,i)",
        ),
        solved=(),
    )

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Worlds:
        # Single precision is twice as fast, but the best of very many items would tie in it.
        kind: Any = np.float32 if items <= 10_000 else np.float64
        rel, a, b, decide_a, decide_b = (rng.random((worlds, items), kind) for _ in range(5))
        a *= decide_a
        b *= decide_b
        item = Item(rel, a, b)
        scores = {system: SCORES[system](item, RHOS[view]) for system, view in RANKERS.items()}
        return Worlds(item, RHOS, scores)

    def draws_per_world(self, items: int) -> float:
        return items


class Measured(NamedTuple):
    precision: Array  # cells × worlds
    tail: Array  # by cell: the chance of reading past the ranks kept, summed over worlds


def measure(prior: Prior, items: int, task: tuple[tuple[int, int], int]) -> Measured:
    """Equations 1 and 2 for every cell, in a number of worlds drawn from one seed."""
    seed, count = task
    rng = np.random.default_rng(seed)
    at_once = max(1, ITEMS_AT_ONCE // items)
    depths = dict.fromkeys(("random", *RANKERS), FIRST_DEPTH)
    tops: dict[tuple[str, str], list[tuple[Array, Array]]] = {cell: [] for cell in CELLS}
    for start in range(0, count, at_once):
        with np.errstate(divide="ignore", invalid="ignore"):
            worlds = prior.draw(rng, min(at_once, count - start), items)
        for system in depths:
            while (top := _top(worlds, system, depths[system])) is None:
                depths[system] *= 2
            for view, hits_and_skips in top.items():
                tops[view, system].append(hits_and_skips)
    totals = [_total(parts, items) for parts in tops.values()]
    return Measured(*map(np.array, zip(*totals, strict=True)))


def _top(worlds: Worlds, system: str, depth: int) -> dict[str, tuple[Array, Array]] | None:
    """By view, the chances of a hit and of a skip at the first ranks. None if these are too few.

    The later ranks add at most the chance that all of the first are skipped.
    """
    count, items = worlds.item.rel.shape
    if system == "random":
        ranked = Item(*(column[:, :depth] for column in worlds.item))
    else:
        places = _best(worlds.scores[system], depth) + items * np.arange(count)[:, None]
        ranked = Item(*(column.take(places) for column in worlds.item))
    top = {
        view: (HITS[view](ranked, rho), train(ranked, rho))
        for view, rho in worlds.rho.items()
        if (view, system) in CELLS
    }
    is_enough = depth >= items or all(skip.prod(1).mean() <= TAIL for _, skip in top.values())
    return top if is_enough else None


def _best(scores: Array, depth: int) -> Array:
    """Ties fall by position, which is random."""
    costs = -scores  # so that a 0/0 from a uniform of exactly 0 comes last
    if 2 * depth >= costs.shape[1]:
        return costs.argsort()[:, :depth]
    best = costs.argpartition(depth)[:, :depth]
    return np.take_along_axis(best, np.take_along_axis(costs, best, 1).argsort(), 1)


def _total(parts: list[tuple[Array, Array]], items: int) -> tuple[Array, float]:
    """Each world's precision, and the sum of their tails."""
    shape = (max(hit.shape[1] for hit, _ in parts), sum(len(hit) for hit, _ in parts))
    hits, skips = np.zeros(shape), np.ones(shape)
    start, tail = 0, 0.0
    for hit, skip in parts:
        block = np.s_[: hit.shape[1], start : (start := start + len(hit))]
        hits[block], skips[block] = hit.T, skip.T
        tail += skips[block].prod(0).sum() if hit.shape[1] < items else 0
    return first_hit(zip(hits, skips, strict=True)), tail

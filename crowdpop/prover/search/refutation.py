"""Looking for small counterexamples. `model.counterexamples` checks each one exactly."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

import numpy as np

from crowdpop.language.tree import (
    Comparison,
    Constant,
    Event,
    Quantity,
    Ranker,
    Term,
    parts,
)
from crowdpop.model.arrays import FloatValuation
from crowdpop.model.counterexamples import Counterexample, refute
from crowdpop.model.meaning import TRAINING, Named, score_for, within
from crowdpop.model.means import Kind, mean_shown
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.rules import Gap, gaps_of, with_givens
from crowdpop.prover.search.algebra import generators
from crowdpop.prover.search.copies import smallest
from crowdpop.prover.search.sampling import GRIDS, by_narrowing, exact_points, on_grid
from crowdpop.prover.search.search import Search
from crowdpop.prover.search.space import Draws, Space

_MARGIN = 1e-9


class Catalogues:
    """Small catalogues that meet the givens. They are drawn once, and tried on every goal."""

    def __init__(self, setting: Setting, search: Search) -> None:
        self.setting = setting
        self.search = search
        self._spaces: dict[object, Space] = {}
        self._draws: dict[tuple[Space, int], Draws] = {}

    def space(self, count: int, about: object = ()) -> Space:
        """`count` items, with values also for the constants and quantities in `about`."""
        names = (*parts(about, Constant), *parts(about, Quantity))
        if (count, names) not in self._spaces:
            builder, items = with_givens(self.setting, count, names)
            for item in items:
                for name in names:
                    item.named(name)
            work = self.search.simplified(builder.question("the givens hold"))
            self._spaces[count, names] = Space(work)
        return self._spaces[count, names]

    def batches(self, space: Space, *, is_thorough: bool) -> Iterator[Draws]:
        for level in range(len(GRIDS) + is_thorough):
            if (space, level) not in self._draws:
                draws = on_grid(space, level) if level < len(GRIDS) else by_narrowing(space)
                self._draws[space, level] = space.completed(draws)
            yield self._draws[space, level]

    def against(self, goal: Comparison, count: int, *, is_thorough: bool) -> Counterexample | None:
        """A catalogue of `count` single items that breaks a goal with terms."""
        space = self.space(count, goal)
        for draws in self.batches(space, is_thorough=is_thorough):
            for gap in gaps_of(goal):
                with np.errstate(all="ignore"):
                    values = _gap_values(self.setting, gap, space, draws)
                failing = np.flatnonzero(values < (_MARGIN if gap.is_strict else -_MARGIN))
                worst_first = failing[np.argsort(values[failing], kind="stable")]
                for point in exact_points(space, draws[:, worst_first]):
                    with suppress(ArithmeticError):
                        if example := refute(self.setting, goal, space.world(point)):
                            return smallest(example, partial(refute, self.setting, goal))
        return None


def _gap_values(setting: Setting, gap: Gap, space: Space, draws: Draws) -> Draws:
    """The gap for each draw. Where a ranker ties it is left undecided, as NaN."""
    items = list(space.work.question.items.values())
    count = draws.shape[1]

    def values(name: Named, givers: tuple[int, ...]) -> Draws:
        is_dealt = getattr(name, "name", None) == "rel"
        rows = np.empty((len(items), count))
        for row, item, giver in zip(rows, items, givers, strict=True):
            polynomial = (items[giver] if is_dealt else item).peek(name)
            used = generators(polynomial)
            row[:] = draws[used[0]] if used else float(polynomial.leading_coefficient())
        return rows

    deals = list(permutations(range(len(items))))[: None if setting.is_dealt else 1]
    total = np.zeros(count)
    for givers in deals:
        valuation = FloatValuation(setting.network, partial(values, givers=givers))
        mean = partial(_mean, setting, valuation, (len(items), count))
        total += np.broadcast_to(valuation.with_terms(gap.expression, mean), (len(items), count))[0]
    return total / len(deals)


def _mean(setting: Setting, valuation: FloatValuation, shape: tuple[int, int], term: Term) -> Draws:
    total = np.zeros(shape[1])
    for group in setting.groups:
        order = _order(valuation, term.ranker, group, shape)
        metrics, training = (
            np.take_along_axis(np.broadcast_to(valuation.value(within(e, group)), shape), order, 0)
            for e in (term.metric, TRAINING)
        )
        kinds = list(map(Kind, metrics, training))
        blocks = [kinds] if term.ranker.is_random else [[kind] for kind in kinds]
        mean = np.where(order[0] < 0, np.nan, mean_shown(blocks))
        total += np.broadcast_to(valuation.mass(group), shape)[0] * mean
    return total


def _order(
    valuation: FloatValuation, ranker: Ranker, group: Event, shape: tuple[int, int]
) -> Draws:
    """Each draw's items, best first, or -1 throughout where two of them tie."""
    score = score_for(ranker, group)
    if score is None:
        return np.broadcast_to(np.arange(shape[0])[:, None], shape)
    scores = np.broadcast_to(valuation.value(score), shape)
    has_tie = (np.diff(np.sort(scores, axis=0), axis=0) < _MARGIN).any(axis=0)
    return np.where(has_tie, -1, np.argsort(-scores, axis=0))

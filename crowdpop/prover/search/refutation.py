"""Looking for small counterexamples. `model.counterexamples` checks each one exactly."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import permutations

import numpy as np

from crowdpop.language.tree import (
    Comparison,
    Constant,
    Event,
    Expression,
    Quantity,
    Term,
    parts,
)
from crowdpop.model.arrays import FloatValuation
from crowdpop.model.counterexamples import Counterexample, refute
from crowdpop.model.meaning import TRAINING, Named, Value, score_for, within
from crowdpop.model.means import Kind, mean_shown
from crowdpop.model.network import Parameter
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.rules import Gap, gaps_of, with_givens
from crowdpop.prover.search.algebra import generators
from crowdpop.prover.search.copies import smallest
from crowdpop.prover.search.sampling import GRIDS, by_narrowing, exact_points, on_grid
from crowdpop.prover.search.search import Search
from crowdpop.prover.search.space import Draws, Space

_MARGIN = 1e-9


class CatalogueBatch:
    """Catalogues of a few single items. Each value is an array: a row an item, a column a draw."""

    def __init__(self, setting: Setting, space: Space, draws: Draws) -> None:
        self.setting = setting
        self.draws = draws
        self.items = list(space.work.question.items.values())
        self.shape = len(self.items), draws.shape[1]
        deals = list(permutations(range(len(self.items))))
        if not setting.is_dealt:
            deals = deals[:1]
        self.valuations = []  # one for each deal
        for givers in deals:
            values = cache(partial(self._values, givers))
            self.valuations.append(FloatValuation(setting.network, values))
        self._means: dict[tuple[FloatValuation, Term], Draws] = {}

    def gaps(self, gap: Gap) -> Draws:
        """The gap for each draw. Where a ranker ties it is left undecided, as NaN."""
        total = np.zeros(self.shape)
        with np.errstate(all="ignore"):
            for valuation in self.valuations:
                total += valuation.with_terms(gap.expression, partial(self._mean, valuation))
        return np.asarray(total[0] / len(self.valuations))

    def _values(self, givers: tuple[int, ...], name: Named) -> Draws:
        """`givers` says whose p(rel|i) each item has."""
        is_dealt = isinstance(name, Parameter) and name.variable.name == "rel"
        rows = np.empty(self.shape)
        for place, giver in enumerate(givers):
            owner = giver if is_dealt else place
            polynomial = self.items[owner].peek(name)
            if polynomial.is_constant():
                rows[place] = float(polynomial.leading_coefficient())
            else:
                rows[place] = self.draws[generators(polynomial)[0]]
        return rows

    def _mean(self, valuation: FloatValuation, term: Term) -> Draws:
        if (valuation, term) not in self._means:
            total = np.zeros(self.shape)
            for group in self.setting.groups:
                total += valuation.mass(group) * self._mean_in(valuation, term, group)
            self._means[valuation, term] = total
        return self._means[valuation, term]

    def _mean_in(self, valuation: FloatValuation, term: Term, group: Event) -> Draws:
        def values(expression: Expression) -> Draws:
            return np.broadcast_to(valuation.value(expression), self.shape)

        metrics, training = values(within(term.metric, group)), values(within(TRAINING, group))
        has_tie: Value = False
        score = score_for(term.ranker, group)
        if score is not None:
            order = np.argsort(-values(score), axis=0)
            scores = np.take_along_axis(values(score), order, axis=0)
            has_tie = (scores[:-1] - scores[1:] < _MARGIN).any(axis=0)
            metrics = np.take_along_axis(metrics, order, axis=0)
            training = np.take_along_axis(training, order, axis=0)
        kinds = list(map(Kind, metrics, training))
        blocks = [[kind] for kind in kinds]
        if term.ranker.is_random:
            blocks = [kinds]
        return np.where(has_tie, np.nan, mean_shown(blocks))


class Catalogues:
    """Small catalogues that meet the givens. They are drawn once, and tried on every goal."""

    def __init__(self, setting: Setting, search: Search) -> None:
        self.setting = setting
        self.search = search
        self._spaces: dict[object, Space] = {}
        self._batches: dict[tuple[Space, int], CatalogueBatch] = {}

    def space(self, count: int, about: object = ()) -> Space:
        """`count` items, with values also for the constants and quantities in `about`."""
        names = tuple(parts(about, Constant)) + tuple(parts(about, Quantity))
        if (count, names) not in self._spaces:
            builder, items = with_givens(self.setting, count, names)
            for item in items:
                for name in names:
                    item.named(name)
            work = self.search.simplified(builder.question("the givens hold"))
            self._spaces[count, names] = Space(work)
        return self._spaces[count, names]

    def batches(self, space: Space, *, is_thorough: bool) -> Iterator[CatalogueBatch]:
        """One batch from each grid and, with `is_thorough`, one from the walkers."""
        samplers = [partial(on_grid, space, level) for level in range(len(GRIDS))]
        if is_thorough:
            samplers.append(partial(by_narrowing, space))
        for level, sampler in enumerate(samplers):
            if (space, level) not in self._batches:
                draws = sampler()
                self._batches[space, level] = CatalogueBatch(
                    self.setting, space, space.completed(draws)
                )
            yield self._batches[space, level]

    def against(self, goal: Comparison, count: int, *, is_thorough: bool) -> Counterexample | None:
        """A catalogue of `count` single items that breaks a goal with terms."""
        space = self.space(count, goal)
        for batch in self.batches(space, is_thorough=is_thorough):
            for gap in gaps_of(goal):
                values = batch.gaps(gap)
                least = _MARGIN if gap.is_strict else -_MARGIN
                failing = np.flatnonzero(values < least)
                worst_first = failing[np.argsort(values[failing], kind="stable")]
                for point in exact_points(space, batch.draws[:, worst_first]):
                    with suppress(ArithmeticError):
                        if example := refute(self.setting, goal, space.world(point)):
                            return smallest(example, partial(refute, self.setting, goal))
        return None

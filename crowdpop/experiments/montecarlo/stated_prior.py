"""Figure 3's prior on what some statements leave free, restricted to where they hold."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.montecarlo.drawing import MOST_AT_ONCE, Candidates, Drawing, of_worlds
from crowdpop.experiments.montecarlo.grid import Grid, grid_for
from crowdpop.experiments.montecarlo.precision import VIEWS, PriorOutline, cells_of, program_for
from crowdpop.experiments.montecarlo.solved_item import SolvedItem
from crowdpop.experiments.montecarlo.tracing import Drawn, Program, Values
from crowdpop.experiments.montecarlo.trends import TREND_TOLERANCE, Curve, Pairing, Sides, pairings
from crowdpop.language.tree import Ranker, Spacing, Trend, parts
from crowdpop.model.meaning import Value

MOST_TRIALS, LEAST_HITS = 1 << 20, 10
PILOT_WORLDS, PILOT_ITEMS = 32, 48
ITEMS_OF_A_CURVE = 16  # few, so that the curves of different worlds differ
PATIENCE = 50  # a world whose items fit so many times less often than is usual is drawn again
_NARROW = 0.04  # the share of items that fit, below which a grid pays
_NUDGE = 1e-13
_MOST_SETS_OF_CURVES, _MOST_ROUNDS = 32, 1000
_OPERATIONS_OF_FIGURE_3, _OPERATIONS_OF_A_RANKING, _OPERATIONS_OF_A_SORT = 70, 6, 25


class StatedPrior:
    """A pilot with a seed of its own settles how worlds are drawn, and what that costs."""

    @np.errstate(all="ignore")
    def __init__(self, item: SolvedItem, items: int) -> None:
        assumption, value = item.assumption, item.floats.value
        rankers = parts(assumption.others, Ranker)
        self.cells = {}
        for view in VIEWS:
            cells = cells_of(item.floats, view, assumption.setting.groups, rankers)
            for name, cell in cells.items():
                self.cells[view, name] = cell
        self._shared = [drawn for drawn in item.drawn if drawn.is_shared]
        self._own = [drawn for drawn in item.drawn if not drawn.is_shared]
        self._conditions = Program(*item.conditions)
        per_item, per_world = [], []
        for equation in item.equations:
            if Program(equation).own:
                per_item.append(equation)
            else:
                per_world.append(equation)
        self._of_items, self._of_worlds = Program(*per_item), Program(*per_world)
        self._trends = []
        for trend in parts(assumption.statements, Trend):
            sign = 1 if trend.increases else -1
            self._trends.append(Sides(value(trend.driver), value(trend.follower), sign))
        self._spacings = []
        for spacing in parts(assumption.statements, Spacing):
            self._spacings.append(Program(value(spacing.expression), value(spacing.factor)))
        self._pairings: list[Pairing] = []
        self._follow(())
        self._shared_grid: Grid | None = None
        self._own_grid: Grid | None = None
        self._narrow_the_draws()
        self._candidates = self._candidates_for_a_fit()
        pilot_items = min(items, PILOT_ITEMS) if self._spacings else PILOT_ITEMS
        self._run_pilot(item, pilot_items)
        self.outline = self._outline(item)

    def _narrow_the_draws(self) -> None:
        """Where few items fit, rule out what cannot. A value that is moved may start anywhere."""
        first = self._trials(Drawing(np.random.default_rng(0)), {}, (1, 1024))
        moved = self._of_items.own + self._of_worlds.drawn
        unmoved = [drawn for drawn in self._conditions.drawn if drawn not in moved]
        if first.fits.mean() < _NARROW and unmoved:
            grid = grid_for(self._conditions, unmoved)
            self._shared_grid, self._own_grid = grid.onto(self._shared), grid.onto(self._own)

    def _outline(self, item: SolvedItem) -> PriorOutline:
        moved = set(self._on_curves.own + self._of_worlds.drawn)
        paired: set[Drawn] = set()
        for pairing in self._pairings:
            paired |= pairing.moved
        return PriorOutline(
            shared=tuple(drawn.name for drawn in self._shared),
            own=tuple(drawn.name for drawn in self._own),
            solved=item.solved,
            stated_rho=item.states_split,
            moved=tuple(drawn.name for drawn in item.drawn if drawn in moved),
            paired=tuple(drawn.name for drawn in item.drawn if drawn in paired),
        )

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Values:
        values, fits = self._worlds(Drawing(rng), (worlds, items))
        rounds = 0
        while not fits.all():
            again = np.flatnonzero(~fits)
            new, fits[again] = self._worlds(Drawing(rng), (again.size, items))
            for drawn, array in values.items():
                array[again] = new[drawn]
            rounds += 1
            if rounds > _MOST_ROUNDS:
                raise _refusal(f"hardly any world of {items:,} items meets them. Lower --items.")
        return values

    def _trials(self, drawing: Drawing, _: Values, shape: tuple[int, int]) -> Candidates:
        """Shared values, each with one item. So they are weighted by the room that they leave."""
        shared = drawing.free(self._shared, shape, self._shared_grid)
        shared, stands = drawing.meeting(Program(), self._of_worlds, shared, shape)
        values, fits = self._items(drawing, shared, shape)
        return Candidates(values, fits & stands)

    def _items(self, drawing: Drawing, shared: Values, shape: tuple[int, int]) -> Candidates:
        values = shared | drawing.free(self._own, shape, self._own_grid)
        return drawing.meeting(self._conditions, self._of_items, values, shape)

    def _fitting_items(
        self, drawing: Drawing, shared: Values, shape: tuple[int, int]
    ) -> Candidates:
        propose = partial(self._items, drawing)
        return drawing.filled(propose, shared, shape, PATIENCE * self._candidates)

    def _items_on_curves(
        self, drawing: Drawing, shared: Values, shape: tuple[int, int]
    ) -> Candidates:
        values = self._fitting_items(drawing, shared, shape).values
        return drawing.meeting(self._conditions, self._on_curves, values, shape)

    def _worlds(self, drawing: Drawing, shape: tuple[int, int]) -> Candidates:
        """Some worlds, and which of them meet all the statements."""
        shared: Values = {}
        if self._shared:
            trials = drawing.filled(partial(self._trials, drawing), {}, (1, shape[0]), np.inf)
            shared = {drawn: trials.values[drawn].T for drawn in self._shared}
        if self._curves:
            few = (shape[0], ITEMS_OF_A_CURVE)
            examples = self._fitting_items(drawing, shared, few).values
            for curve in self._curves:
                shared |= curve.through(examples, few)
            propose = partial(self._items_on_curves, drawing)
            values, fits = drawing.filled(propose, shared, shape, PATIENCE)
        else:
            values, fits = self._fitting_items(drawing, shared, shape)
        for pairing in self._pairings:
            pairing.apply(values, shape)
        followed = [curve.trend for curve in self._curves]
        for trend in self._trends:
            fits &= trend.hold(values, shape, must_differ=trend in followed)
        for spacing in self._spacings:
            spaced, factor = np.sort(spacing(values, shape))
            lower, upper, factor = spaced[:, :-1], spaced[:, 1:], factor[:, 1:]
            fits &= ((upper > factor * lower) | (lower > factor * upper)).all(axis=1)
        return Candidates(values, fits)

    def _candidates_for_a_fit(self) -> float:
        drawing, hits, trials = Drawing(np.random.default_rng(0)), 0, 0
        while hits < 3 * LEAST_HITS and trials < MOST_TRIALS:
            size = min(trials + 1024, MOST_AT_ONCE)
            hits += int(self._trials(drawing, {}, (1, size)).fits.sum())
            trials += size
        if hits < LEAST_HITS:
            raise _refusal(
                f"they hold for {hits} of {trials:,} random items. Widen the inequalities, or "
                "replace a narrow range by an equation, as in 'p(rel|i) = 0.001'."
            )
        return trials / hits

    def _follow(self, curves: Sequence[Curve]) -> None:
        self._curves = curves
        equations = [curve.equation for curve in curves]
        self._on_curves = Program(*self._of_items.results, *equations)

    def _run_pilot(self, item: SolvedItem, items: int) -> None:
        """Find the trends to follow by curves. The others must then hold by themselves.

        A curve for every trend could leave only one item, so fewer are tried first.
        """
        shape = (PILOT_WORLDS, items)
        examples = self._worlds(Drawing(np.random.default_rng(0)), shape).values
        # Equal drivers need equal followers, which no pairing gives.
        if not any(_is_same_for_all(trend.driver, examples, shape) for trend in self._trends):
            self._pairings = pairings(self._trends, item.ties()) or []
        if self._pairings:
            self._trends = []  # they hold by construction
        curves = [Curve(trend, examples, shape) for trend in self._trends]
        most, best = 0, None
        for chosen in _smallest_sets_first(curves):
            self._follow(chosen)
            drawing = Drawing(np.random.default_rng(0))
            values, fits = self._worlds(drawing, shape)
            if fits.sum() > most:
                most, best = int(fits.sum()), (chosen, of_worlds(values, fits), drawing.operations)
            if most > 0.9 * PILOT_WORLDS:
                break
        if best is None and self._spacings:
            raise _refusal(f"no world of {items} items was spaced so widely. Lower --items.")
        if best is None:
            raise _refusal(
                "no world was found in which items differ and follow every trend. Drop a trend, "
                "or write one as an equation, as in 'avg = c*votes'."
            )
        chosen, values, operations = best
        self._follow(chosen)
        self._shuffle_ties(values, (most, items))
        self.effort = self._effort(operations / (most * items))

    def _effort(self, operations_of_drawing: float) -> float:
        scores = set()
        for cell in self.cells.values():
            for part in cell:
                scores.add(part.score)
        each = operations_of_drawing + len(program_for(self.cells).steps)
        each += _OPERATIONS_OF_A_RANKING * len(scores)
        each += _OPERATIONS_OF_A_SORT * (2 * len(self._pairings) + len(self._trends))
        return each / _OPERATIONS_OF_FIGURE_3

    def _shuffle_ties(self, values: Values, shape: tuple[int, int]) -> None:
        """A score that is the same for all items must not rank them by its rounding errors."""
        for cell in self.cells.values():
            for place, part in enumerate(cell):
                if part.score is not None and _is_same_for_all(part.score, values, shape):
                    cell[place] = part._replace(score=None)


def _smallest_sets_first(curves: list[Curve]) -> Iterator[Sequence[Curve]]:
    """Some of the smallest sets, and last the whole."""
    by_size = [combinations(curves, size) for size in range(len(curves))]
    yield from islice(chain.from_iterable(by_size), _MOST_SETS_OF_CURVES)
    yield curves


def _is_same_for_all(value: Value, examples: Values, shape: tuple[int, int]) -> bool:
    """Up to rounding, whose size is told by a nudge: a tiny score such as votes^9 still ranks."""
    program = Program(value)
    (seen,) = program(examples, shape)
    nudged_examples = {drawn: array * (1 - _NUDGE) for drawn, array in examples.items()}
    (nudged,) = program(nudged_examples, shape)
    noise = np.nan_to_num(abs(nudged - seen), posinf=0).max(axis=1, keepdims=True)
    is_same = np.isclose(seen, seen[:, :1], TREND_TOLERANCE, 10 * noise, equal_nan=True).all(axis=1)
    return bool(is_same.mean() > 0.5)


def _refusal(reason: str) -> CrowdpopError:
    return CrowdpopError(f"Worlds cannot be drawn for these statements: {reason}")

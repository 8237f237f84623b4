"""Figure 3's prior on what some statements leave free, restricted to where they hold."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
from numpy.random import default_rng

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.montecarlo.drawing import MOST_AT_ONCE, of_worlds
from crowdpop.experiments.montecarlo.grid import grid_for
from crowdpop.experiments.montecarlo.precision import VIEWS, PriorOutline, cells_of, program_for
from crowdpop.experiments.montecarlo.sampler import Sampler
from crowdpop.experiments.montecarlo.solved_item import SolvedItem
from crowdpop.experiments.montecarlo.tracing import Drawn, Program, Shape, Values, shared_and_own
from crowdpop.experiments.montecarlo.trends import TREND_TOLERANCE, Curve, Sides, pairings
from crowdpop.language.tree import Ranker, Spacing, Trend, parts
from crowdpop.model.meaning import Value

MOST_TRIALS, LEAST_HITS = 1 << 20, 10
PILOT_WORLDS, PILOT_ITEMS = 32, 48
_NARROW = 0.04  # the share of items that fit, below which a grid pays
_MOST_SETS_OF_CURVES, _MOST_ROUNDS = 32, 1000
# Rough costs, as multiples of an item of Figure 3.
_COST_OF_A_STEP, _COST_OF_A_DRAW, _COST_OF_A_SORT, _COST_OF_A_MOVE = 0.015, 0.3, 0.35, 10


class StatedPrior:
    """The worlds that meet some statements.

    A small trial run, the pilot, settles how they are drawn and what that costs. It has a seed of
    its own, so the method is the same for every seed of the user's.
    """

    @np.errstate(all="ignore")
    def __init__(self, item: SolvedItem, items: int) -> None:
        assumption = item.assumption
        sampler = _with_grid(_plain_sampler(item))
        sampler = replace(sampler, candidates=_candidates_for_a_fit(sampler))
        pilot_items = PILOT_ITEMS
        if sampler.spacings:  # fewer items are easier to space out
            pilot_items = min(items, PILOT_ITEMS)
        self._sampler, examples, kept = _with_trends(sampler, (PILOT_WORLDS, pilot_items))

        self.cells = {}
        rankers = parts(assumption.others, Ranker)
        for view in VIEWS:
            cells = cells_of(item.floats, view, assumption.setting.groups, rankers)
            for system, cell in cells.items():
                for place, part in enumerate(cell):
                    # A score that all items share must not rank them by its rounding errors.
                    if part.score is not None and _is_tied(part.score, examples, kept):
                        cell[place] = part._replace(score=None)
                self.cells[view, system] = cell
        self.outline = _outline(item, self._sampler)
        self.effort = _effort(self._sampler, examples, kept, items) * PILOT_WORLDS / kept[0]
        self.effort += _COST_OF_A_STEP * len(program_for(self.cells).steps)

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Values:
        values, fits = self._sampler.worlds(rng, (worlds, items))
        for _ in range(_MOST_ROUNDS):
            again = np.flatnonzero(~fits)
            if not again.size:
                return values
            new, fits[again] = self._sampler.worlds(rng, (again.size, items))
            for drawn, array in values.items():
                array[again] = new[drawn]
        raise _refusal(f"hardly any world of {items:,} items meets them. Lower --items.")


def _plain_sampler(item: SolvedItem) -> Sampler:
    """A sampler with no grid, which only checks the trends and does nothing to follow them."""
    statements, value = item.assumption.statements, item.floats.value
    trends, spacings = [], []
    for trend in parts(statements, Trend):
        sign = 1 if trend.increases else -1
        trends.append(Sides(value(trend.driver), value(trend.follower), sign))
    for spacing in parts(statements, Spacing):
        spacings.append(Program([value(spacing.expression), value(spacing.factor)]))
    of_items, of_worlds_alone = [], []
    for equation in item.equations:
        if Program([equation]).own:
            of_items.append(equation)
        else:
            of_worlds_alone.append(equation)
    shared, own = shared_and_own(item.drawn)
    return Sampler(
        shared=shared,
        own=own,
        conditions=Program(item.conditions),
        world_equations=Program(of_worlds_alone),
        item_equations=Program(of_items),
        spacings=spacings,
        trends=trends,
    )


def _with_grid(sampler: Sampler) -> Sampler:
    """If few items fit, draw only from the boxes of a grid in which some can.

    A value that is moved onto an equation may start anywhere, so the grid has no side for it.
    """
    moved = sampler.item_equations.own + sampler.world_equations.drawn
    unmoved = [drawn for drawn in sampler.conditions.drawn if drawn not in moved]
    if not unmoved or sampler.trials(default_rng(0), (1, 1024)).fits.mean() >= _NARROW:
        return sampler
    grid = grid_for(sampler.conditions, unmoved)
    return replace(sampler, shared_grid=grid.onto(sampler.shared), own_grid=grid.onto(sampler.own))


def _candidates_for_a_fit(sampler: Sampler) -> float:
    """How many items are drawn, on average, for one that meets the conditions."""
    rng, hits, trials = default_rng(0), 0, 0
    while hits < 3 * LEAST_HITS and trials < MOST_TRIALS:
        size = min(trials + 1024, MOST_AT_ONCE)
        hits += int(sampler.trials(rng, (1, size)).fits.sum())
        trials += size
    if hits < LEAST_HITS:
        raise _refusal(
            f"they hold for {hits} of {trials:,} random items. Widen the inequalities, or "
            "replace a narrow range by an equation, as in 'p(rel|i) = 0.001'."
        )
    return trials / hits


def _with_trends(sampler: Sampler, shape: Shape) -> tuple[Sampler, Values, Shape]:
    """A sampler whose worlds follow the trends, with the pilot's worlds that do and their shape.

    Trends are followed by pairing if possible, and otherwise by curves. A curve for every trend
    could leave only one item, so fewer are tried first. The other trends must then hold unaided.
    """
    examples = sampler.worlds(default_rng(0), shape).values
    # Equal drivers need equal followers, which no pairing gives.
    if not any(_is_tied(trend.driver, examples, shape) for trend in sampler.trends):
        found = pairings(sampler.trends, sampler.item_equations, sampler.conditions)
        if found:
            sampler = replace(sampler, pairings=found, trends=[])

    curves = tuple(Curve(trend, examples, shape) for trend in sampler.trends)
    choices: list[tuple[Curve, ...]] = []
    for size in range(len(curves)):
        choices += islice(combinations(curves, size), _MOST_SETS_OF_CURVES - len(choices))
    choices.append(curves)
    best, most = sampler, 0
    for chosen in choices:
        trial = replace(sampler, curves=chosen)
        values, fits = trial.worlds(default_rng(0), shape)
        if fits.sum() > most:
            best, most, examples = trial, int(fits.sum()), of_worlds(values, fits)
        if most > 0.9 * PILOT_WORLDS:
            break
    if most:
        return best, examples, (most, shape[1])
    if sampler.spacings:
        raise _refusal(f"no world of {shape[1]} items was spaced so widely. Lower --items.")
    raise _refusal(
        "no world was found in which items differ and follow every trend. Drop a trend, "
        "or write one as an equation, as in 'avg = c*votes'."
    )


def _is_tied(value: Value, examples: Values, shape: Shape) -> bool:
    """Whether all items of a world have the same value, but for rounding.

    A nudge tells the size of the rounding, so that a tiny score such as votes^9 still ranks.
    """
    program = Program([value])
    (seen,) = program(examples, shape)
    (nudged,) = program({drawn: array * (1 - 1e-13) for drawn, array in examples.items()}, shape)
    noise = np.nan_to_num(abs(nudged - seen), posinf=0).max(axis=1, keepdims=True)
    is_same = np.isclose(seen, seen[:, :1], TREND_TOLERANCE, 10 * noise, equal_nan=True).all(axis=1)
    return bool(is_same.mean() > 0.5)


def _effort(sampler: Sampler, examples: Values, shape: Shape, items: int) -> float:
    """The cost of drawing and ranking an item. Unlike a timing, it is the same on every run."""
    shared = {drawn: examples[drawn] for drawn in sampler.shared}
    fitting = float(sampler.items(default_rng(1), shared, shape).fits.mean())
    # A world's shared values take as many trials as a lone item, but its items then fit more often.
    candidates = 1 / max(fitting, 1 / sampler.candidates) + sampler.candidates / items
    of_a_candidate = _COST_OF_A_DRAW
    if sampler.own_grid:
        of_a_candidate *= 6
    if sampler.item_equations.results:
        of_a_candidate += _COST_OF_A_MOVE
    sorts = 1 + 2 * len(sampler.pairings) + len(sampler.trends)
    effort = candidates * of_a_candidate
    if sampler.curves:
        effort += _COST_OF_A_MOVE
    return effort + _COST_OF_A_SORT * sorts


def _outline(item: SolvedItem, sampler: Sampler) -> PriorOutline:
    def names(values: Iterable[Drawn]) -> tuple[str, ...]:
        return tuple(drawn.name for drawn in item.drawn if drawn in values)

    paired: set[Drawn] = set()
    for pairing in sampler.pairings:
        paired |= pairing.moved
    return PriorOutline(
        shared=names(sampler.shared),
        own=names(sampler.own),
        solved=item.solved,
        stated_rho=item.states_split,
        moved=names(sampler.curve_equations.own + sampler.world_equations.drawn),
        paired=names(paired),
    )


def _refusal(reason: str) -> CrowdpopError:
    return CrowdpopError(f"Worlds cannot be drawn for these statements: {reason}")

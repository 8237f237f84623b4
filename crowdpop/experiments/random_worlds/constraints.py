"""Worlds that meet a user's statements, drawn by the assumption's recipe."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from sympy import Expr, Rational, S, Symbol

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.random_worlds.worlds import RANKERS, RHOS, Array, Outline, Worlds
from crowdpop.theory.algebra import Positive, evaluate, simplified
from crowdpop.theory.assumption import Assumption, assume
from crowdpop.theory.conditions import COMPARE, Condition, unknowns
from crowdpop.theory.expressions import constant_name
from crowdpop.theory.formulas import SCORES, Item
from crowdpop.theory.model import ITEM, MEANINGS, RHO
from crowdpop.theory.recipe import Recipe

Values: TypeAlias = dict[Symbol, Array]

PILOT_DRAWS, LEAST_PILOT_HITS = 1 << 20, 10
MOST_AT_ONCE = 1 << 17


class Pairing(NamedTuple):
    """Hand the values of `symbols` round the items until `moved` is in the order of `fixed`."""

    symbols: frozenset[Symbol]
    moved: Expr
    fixed: Expr


class ConstrainedPrior:
    """Figure 3's prior on what the statements leave free, restricted to where they hold."""

    def __init__(self, *statements: str) -> None:
        assumption = assume(*statements)
        self.statements = assumption.texts
        self.recipe = recipe = assumption.recipe
        self.outline = _outline(assumption)
        for condition in recipe.conditions:
            if condition.relation == "=":
                raise _refusal(
                    f"the equation {condition.left} = {condition.right} has no single rational "
                    "solution. Write it as one probability equal to an expression in the others."
                )
        self.of_items = [c for c in recipe.conditions if set(unknowns((c,))) & set(recipe.own)]
        self.pairings = _pairings(recipe)
        stated = self.outline.stated_rho
        self.rho = {
            view: recipe.rho if stated else Rational(str(rho)) for view, rho in RHOS.items()
        }
        self.scores = {system: self._score(system, view) for system, view in RANKERS.items()}
        self.world_rate, self.item_rate = self._rates()

    def draws_per_world(self, items: int) -> float:
        return 1 / self.world_rate + items / self.item_rate

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Worlds:
        values = self.parameters(rng, worlds, items)

        def array(expr: Expr) -> Array:
            return np.broadcast_to(evaluate(expr, values, float), (worlds, items))

        return Worlds(
            Item(*(array(getattr(self.recipe.item, name)) for name in Item._fields)),
            {view: evaluate(rho, values, float) for view, rho in self.rho.items()},
            {system: array(score) for system, score in self.scores.items()},
        )

    def parameters(self, rng: np.random.Generator, worlds: int, items: int) -> Values:
        """The free symbols: worlds × 1 for the shared ones, worlds × items for the others."""
        recipe = self.recipe
        # Shared values are kept with a trial item that fits. So none is kept that leaves items no
        # room, and tight ones are rare enough for the expected work to stay bounded.
        trials = _accepted(rng, (*recipe.shared, *recipe.own), {}, recipe.conditions, 1, worlds)
        shared = {symbol: trials[symbol].T for symbol in recipe.shared}
        values = shared | _accepted(rng, recipe.own, shared, self.of_items, worlds, items)
        for symbols, moved, fixed in self.pairings:
            takers, givers = (evaluate(side, values, float).argsort() for side in (fixed, moved))
            for symbol in symbols:
                handed = np.take_along_axis(values[symbol], givers, 1)
                np.put_along_axis(values[symbol], takers, handed, 1)
        return values

    def _score(self, system: str, view: str) -> Expr:
        """Simplified first, so that items which tie are not ordered by rounding errors."""
        try:
            return simplified(SCORES[system](self.recipe.item, self.rho[view]))
        except ZeroDivisionError:  # nothing is rated, or everything is in training
            return S.Zero

    def _rates(self) -> tuple[float, float]:
        """The shares of draws kept: of whole one-item worlds, and of items once a world stands."""
        recipe = self.recipe
        if not recipe.conditions:
            return 1, 1
        rng = np.random.default_rng(0)
        values = _free(rng, (*recipe.shared, *recipe.own), (PILOT_DRAWS,))
        of_worlds = [c for c in recipe.conditions if c not in self.of_items]
        stands = _meets(of_worlds, values, (PILOT_DRAWS,))
        hits = np.count_nonzero(stands & _meets(self.of_items, values, (PILOT_DRAWS,)))
        if hits < LEAST_PILOT_HITS:
            raise _refusal(
                f"they hold for {hits} of {PILOT_DRAWS:,} random items. Widen the inequalities, or "
                "replace a narrow range by an equation, as in 'p(rel|i) = 0.001'."
            )
        return float(hits / PILOT_DRAWS), float(hits / np.count_nonzero(stands))


def _free(rng: np.random.Generator, symbols: Iterable[Symbol], shape: tuple[int, ...]) -> Values:
    values = {symbol: rng.random(shape) for symbol in symbols}
    for symbol, uniform in values.items():
        if symbol in (ITEM.rated_rel, ITEM.rated_not_rel):  # discovery times decision
            uniform *= rng.random(shape)
        elif isinstance(symbol, Positive):  # a constant is as likely as its inverse
            uniform /= 1 - uniform
    return values


def _meets(conditions: Iterable[Condition], values: Values, shape: tuple[int, ...]) -> Array:
    holds = np.ones(shape, bool)
    with np.errstate(all="ignore"):
        for left, relation, right in conditions:
            holds &= COMPARE[relation](
                evaluate(left, values, float), evaluate(right, values, float)
            )
    return holds


def _accepted(
    rng: np.random.Generator,
    symbols: tuple[Symbol, ...],
    given: Values,
    conditions: Iterable[Condition],
    rows: int,
    wanted: int,
) -> Values:
    """By rejection, rows × wanted values that meet the conditions, given each row's values."""
    if not conditions:
        return _free(rng, symbols, (rows, wanted))
    kept = {symbol: np.empty((rows, wanted)) for symbol in symbols}
    filled, width = np.zeros(rows, int), wanted
    while len(short := np.flatnonzero(filled < wanted)):
        shape = (len(short), width)
        drawn = _free(rng, symbols, shape)
        fits = _meets(conditions, drawn | {s: column[short] for s, column in given.items()}, shape)
        places = filled[short, None] + fits.cumsum(1) - 1
        used = np.flatnonzero(fits & (places < wanted))
        targets = short[used // width] * wanted + places.take(used)
        for symbol in symbols:
            kept[symbol].put(targets, drawn[symbol].take(used))
        filled[short] = places[:, -1] + 1
        still_short = max(1, int((filled < wanted).sum()))
        width = max(1, min(2 * width, MOST_AT_ONCE // still_short))
    return kept


def _pairings(recipe: Recipe) -> list[Pairing]:
    """Sorting one side of a trend against the other is exact if nothing else ties it down."""
    own = frozenset(recipe.own)
    links = [own & set(unknowns((condition,))) for condition in recipe.conditions]
    pairings, settled = [], set[Symbol]()
    for trend in recipe.trends:
        if not trend.follower.free_symbols & own or trend.follower == trend.driver:
            continue
        options = [
            Pairing(_linked(own & moved.free_symbols, links), moved, fixed)
            for moved, fixed in (trend, trend[::-1])
        ]
        usable = [p for p in options if not p.symbols & (settled | p.fixed.free_symbols)]
        if not usable or not trend.driver.free_symbols & own:
            raise _trend_refusal()
        pairings.append(usable[0])
        settled |= trend.follower.free_symbols | trend.driver.free_symbols
    return pairings


def _linked(symbols: frozenset[Symbol], links: list[frozenset[Symbol]]) -> frozenset[Symbol]:
    wider = symbols.union(*(link for link in links if link & symbols))
    return symbols if wider == symbols else _linked(wider, links)


def _trend_refusal() -> CrowdpopError:
    return _refusal(
        "the two sides of 'increases with' or 'decreases with' must vary independently of each "
        "other, and here they share a probability or another statement ties them. Relate separate "
        "ones, as in 'p(rated|rel,i) increases with p(rel|i)'. For p(rated|i), add "
        "'rated ⊥ rel | i', which separates it from p(rel|i)."
    )


def _refusal(reason: str) -> CrowdpopError:
    return CrowdpopError(f"Worlds cannot be drawn for these statements: {reason}")


def _outline(assumption: Assumption) -> Outline:
    recipe, parameters = assumption.recipe, assumption.parameters
    names = {symbol: MEANINGS[name] for name, symbol in parameters._asdict().items()}
    names |= {RHO: "rho", **recipe.introduced}
    used = [
        *recipe.item,
        *recipe.solved.values(),
        *(side for trend in recipe.trends for side in trend),
        *unknowns(recipe.conditions),
    ]
    stated_rho = RHO in recipe.solved or any(expr.has(RHO) for expr in used)

    def named(symbols: Iterable[Symbol]) -> tuple[str, ...]:
        return tuple(names.get(s) or constant_name(s) for s in symbols if stated_rho or s != RHO)

    return Outline(named(recipe.shared), named(recipe.own), named(recipe.solved), stated_rho)

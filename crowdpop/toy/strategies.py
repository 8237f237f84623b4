"""Hypothesis strategies for toy worlds and datasets. They shrink towards few items and halves."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from hypothesis import strategies as st
from sympy import Symbol

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import Chance
from crowdpop.theory.assumption import Assumption
from crowdpop.theory.conditions import Point, unknowns
from crowdpop.theory.rankers import assume_for, ranker_constants
from crowdpop.theory.search import irrationals, settled, simple_point
from crowdpop.theory.solver import TIME_LIMIT, OutOfTime
from crowdpop.theory.worlds import World
from crowdpop.toy.datasets import Dataset, Pair, dealt


def probabilities(*, max_denominator: int = 20) -> st.SearchStrategy[Fraction]:
    """Fractions strictly between 0 and 1."""
    every = (Fraction(p, q) for q in range(2, max_denominator + 1) for p in range(1, q))
    return st.sampled_from(list(dict.fromkeys(every)))


def worlds(
    *statements: str,
    rankers: Mapping[str, str] | None = None,
    min_items: int = 2,
    max_items: int = 3,
) -> st.SearchStrategy[World]:
    """Worlds that meet the statements exactly, with values for the rankers' constants too.

    Nothing is filtered. Equations are solved for some parameters, and where a draw misses an
    inequality, the solver moves it to a nearby point inside.
    """
    if not 1 <= min_items <= max_items:
        raise CrowdpopError(f"Need 1 ≤ min_items ≤ max_items, not {min_items} and {max_items}.")
    assumption, own = assume_for(statements, rankers, TIME_LIMIT)
    recipe = assumption.recipe
    constants = ranker_constants(own, assumption)
    shares = probabilities()
    odds = shares.map(lambda share: share / (1 - share))
    _anchor(assumption)

    @st.composite
    def world(draw: st.DrawFn) -> World:
        labels = range(draw(st.integers(min_items, max_items)))
        symbols = [
            *recipe.shared,
            *constants,
            *(s for i in labels for s in recipe.of_item(i).values()),
        ]
        point = {s: draw(shares if isinstance(s, Chance) else odds) for s in dict.fromkeys(symbols)}
        return assumption.world(_inside(assumption, labels, point), labels, constants)

    return world()


@lru_cache(maxsize=64)
def _anchor(assumption: Assumption) -> Point:
    """One item that meets the statements. Any number of its copies then meet them too."""
    try:
        point = simple_point(assumption.recipe.premises("x"), TIME_LIMIT)
    except OutOfTime:
        point = None
    if point is None or irrationals(point):
        raise CrowdpopError(
            f"Toy worlds are made of fractions, and none were found that meet "
            f"{'; '.join(assumption.texts)}. Give the equations rational solutions."
        )
    return point


def _inside(assumption: Assumption, labels: range, drawn: Point) -> Point:
    recipe, anchor = assumption.recipe, _anchor(assumption)
    premises = recipe.premises(labels)
    if all(premise.holds(drawn) for premise in premises):
        return drawn
    x = recipe.of_item("x")
    anchored = {mine: x[s] for label in labels for s, mine in recipe.of_item(label).items()}
    start = {s: anchor.get(anchored.get(s, s), Fraction(1, 2)) for s in unknowns(premises)}

    def towards_the_draw(symbol: Symbol, value: Fraction) -> Iterator[Fraction]:
        yield drawn[symbol]
        for digits in (1, 2, 4, 6):
            yield round(value + (drawn[symbol] - value) / 10**digits, digits + 1)

    return {**drawn, **settled(premises, start, towards_the_draw)}


def datasets(
    *statements: str, min_items: int = 2, max_items: int = 3
) -> st.SearchStrategy[Dataset]:
    """User-item tables whose frequencies meet the statements exactly, with independent items."""
    return worlds(*statements, min_items=min_items, max_items=max_items).map(Dataset.of)


@st.composite
def tables(draw: st.DrawFn, *, items: int = 2, max_users: int = 6) -> Dataset:
    """Any user-item table at all, with no independence, even between items."""
    states = [(False, False), (True, False), (True, True)]
    pairs = st.sampled_from([Pair(rel, *state) for state in states for rel in (False, True)])
    rows = draw(st.lists(st.tuples(*[pairs] * items), min_size=1, max_size=max_users))
    return Dataset(Counter(rows), (draw(probabilities()),) * items)


def deals(*, max_items: int = 3) -> st.SearchStrategy[list[Dataset]]:
    """The model of Conclusions 3b and 3c: one dataset for each way to deal relevance to items."""
    return worlds("relevance-independent", max_items=max_items).map(
        lambda world: dealt(world.scores("avg"), world.scores("votes"), world.rho)
    )

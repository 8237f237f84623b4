"""Attacking a goal with Hypothesis, by counting, and recounting the prover's counterexamples."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from random import Random

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from crowdpop.language.tree import Spacing, Statement, Term, parts
from crowdpop.model.numbers import Undecided
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.decisions import Decision
from crowdpop.toy.counting import Breach, breach, meets
from crowdpop.toy.deals import weighted_worlds
from crowdpop.toy.drawing import WorldsOfSize
from crowdpop.toy.tables import UserTable

MOST_DISTINCT_ITEMS = 5
_COPIES = (1, 2, 5, 40)
_MOST_DEALT_WITH_COPIES = 3  # every deal is counted
_DCG = tuple(map(Fraction, ["1", "0.63", "0.5", "0.43", "0.39"]))
_LATER_CUT_OFFS = ((1, 1), (1, 1, 1), _DCG)  # the discounts of P@2, P@3 and DCG@5


@dataclass(frozen=True)
class Attack:
    """Surviving an attack is evidence, and no proof."""

    counted: int  # the drawn catalogues on which the goal was decided
    breach: Breach | None  # the smallest that was found to break it


def attack(
    setting: Setting,
    goal: Statement,
    *,
    at_cut_offs: bool = False,
    examples: int | None = None,
    seed: int | str = 0,
) -> Attack:
    """Count the goal on catalogues that meet the givens, however ties and `any` fall.

    Unless `examples` is given, there are as many as the Hypothesis profile asks for.
    """
    results: list[Breach | None] = []

    def is_broken(world: World) -> bool:
        with suppress(Undecided):
            breaches = _breaches(setting, goal, world, at_cut_offs)
            results.append(next(filter(None, breaches), None))
            return results[-1] is not None
        return False

    options = settings(
        max_examples=examples or settings().max_examples,
        database=None,
        derandomize=False,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
    )
    strategy = catalogues(setting, goal)
    if strategy.is_empty:
        return Attack(0, None)
    try:
        find(strategy, is_broken, settings=options, random=Random(seed))
    except NoSuchExample:
        return Attack(len(results), None)
    return Attack(len(results), results[-1])  # Hypothesis ends with its smallest example


def _breaches(
    setting: Setting, goal: Statement, world: World, at_cut_offs: bool
) -> Iterator[Breach | None]:
    """A goal fails most clearly where one item is alone, or two never run out of copies."""
    yield breach(world, goal, is_dealt=setting.is_dealt)
    if at_cut_offs:
        for discounts in _LATER_CUT_OFFS:
            yield breach(world, goal, is_dealt=setting.is_dealt, discounts=discounts)
    if parts(goal, Term) and not setting.is_dealt:
        for item in world.items:
            yield breach(replace(world, items=(item,), copies=(1,)), goal)
        most = _copies(setting, goal, 2)[-1]
        for pair in combinations(world.items, 2):
            yield breach(replace(world, items=pair, copies=(most, most)), goal)


def catalogues(setting: Setting, goal: Statement) -> st.SearchStrategy[World]:
    """Worlds that meet the givens. A goal with no terms speaks of two items at most."""
    by_size = []
    largest = MOST_DISTINCT_ITEMS if parts(goal, Term) else 2
    for size in range(1, largest + 1):
        worlds = WorldsOfSize(setting, goal, size)
        if worlds.example is None:
            break
        counts = [st.sampled_from(_copies(setting, goal, size))] * size
        by_size.append(st.builds(replace, worlds.strategy(), copies=st.tuples(*counts)))
    return st.one_of(by_size)


def _copies(setting: Setting, goal: Statement, size: int) -> tuple[int, ...]:
    """How often each of `size` distinct items may stand in a catalogue."""
    if not parts(goal, Term) or parts(setting.statements, Spacing):
        return (1,)
    if not setting.is_dealt:
        return _COPIES
    if size <= _MOST_DEALT_WITH_COPIES:
        return (1, 2)
    return (1,)


def is_confirmed(decision: Decision) -> bool:
    """Does the prover's counterexample, counted anew, meet the givens and break the goal?

    It raises `Undecided` if it cannot be counted.
    """
    assert decision.counterexample is not None
    setting, world = decision.assumption.setting, decision.counterexample.world
    for deal, _ in weighted_worlds(world, is_dealt=setting.is_dealt):
        table = UserTable.of(deal)
        if not all(meets(table, statement) for statement in setting.statements):
            return False
    return breach(world, decision.goal, is_dealt=setting.is_dealt) is not None

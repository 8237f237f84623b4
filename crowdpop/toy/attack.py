"""Attacking a goal with Hypothesis, by counting, and recounting the prover's counterexamples."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from crowdpop.language.tree import Constant, Quantity, Spacing, Statement, Term, parts
from crowdpop.model.meaning import Value
from crowdpop.model.numbers import Undecided
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.decisions import Decision
from crowdpop.toy.counting import Breach, breach, meets
from crowdpop.toy.deals import weighted_worlds
from crowdpop.toy.drawing import Shelf
from crowdpop.toy.tables import UserTable

MOST_DISTINCT_ITEMS = 5  # distinct ones
_COPIES = (1, 2, 5, 40)
_MOST_DEALT_WITH_COPIES = 3  # every deal is counted
_MOST_FITTED = 3  # where each item needs the numerical solution of an equation
_DCG = tuple(map(Fraction, ["1", "0.63", "0.5", "0.43", "0.39"]))
_CUT_OFFS = ((1, 1), (1, 1, 1), _DCG)  # the discounts of P@2, P@3 and DCG@5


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
    cut_offs: list[Sequence[Value]] = [(1,)]
    if at_cut_offs:
        cut_offs += _CUT_OFFS
    results: list[Breach | None] = []

    def breaches(world: World) -> Iterator[Breach | None]:
        for discounts in cut_offs:
            yield breach(world, goal, is_dealt=setting.is_dealt, discounts=discounts)
        if parts(goal, Term) and not setting.is_dealt:
            for part in _parts_of(world, _copies(setting, goal, 2)[-1]):
                yield breach(part, goal)

    def is_broken(world: World) -> bool:
        with suppress(Undecided):
            results.append(next(filter(None, breaches(world)), None))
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
    if not strategy.is_empty:
        with suppress(NoSuchExample):
            find(strategy, is_broken, settings=options, random=Random(seed))
    # Hypothesis ends by trying its smallest example again.
    if not results or results[-1] is None:
        return Attack(len(results), None)
    return Attack(len(results), _with_fewest_copies(setting, goal, results[-1]))


def _parts_of(world: World, copies: int) -> Iterator[World]:
    """A goal fails most clearly where one item is alone, or two never run out of copies."""
    for item in world.items:
        yield replace(world, items=(item,), copies=(1,))
    for pair in combinations(world.items, 2):
        yield replace(world, items=pair, copies=(copies, copies))


def _with_fewest_copies(setting: Setting, goal: Statement, found: Breach) -> Breach:
    choices = []
    for most in found.world.copies:
        choices.append([count for count in _COPIES if count <= most])
    for copies in sorted(product(*choices), key=sum):
        world = replace(found.world, copies=copies)
        with suppress(Undecided):
            fewer = breach(world, goal, is_dealt=setting.is_dealt, discounts=found.discounts)
            if fewer:
                return fewer
    return found


def catalogues(setting: Setting, goal: Statement) -> st.SearchStrategy[World]:
    """Worlds that meet the givens. A goal with no terms speaks of two items at most."""
    names = tuple(parts(goal, Constant) + parts(goal, Quantity))
    fields = (setting.network, setting.statements, setting.pins, setting.averages)
    by_size = []
    largest = MOST_DISTINCT_ITEMS if parts(goal, Term) else 2
    for size in range(1, largest + 1):
        shelf = _shelf(fields, names, size)
        if not shelf.starts:
            break
        counts = [st.sampled_from(_copies(setting, goal, size))] * size
        copies = st.tuples(*counts)
        by_size.append(st.builds(replace, shelf.worlds(), copies=copies))
        if shelf.space.fitted and size == _MOST_FITTED:
            break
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


@lru_cache(maxsize=10 * MOST_DISTINCT_ITEMS)
def _shelf(fields: tuple[Any, ...], names: tuple[Constant | Quantity, ...], size: int) -> Shelf:
    """Kept by the fields of the setting, since the claims of a module often share their givens."""
    return Shelf(Setting(*fields), names, size)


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

"""Attacking a goal with Hypothesis, by counting, and recounting the prover's counterexamples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from crowdpop.language.tree import Constant, Quantity, Spacing, Statement, Term, parts
from crowdpop.model.numbers import Undecided
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.decisions import Decision
from crowdpop.toy.counting import Breach, breach, deals, meets
from crowdpop.toy.drawing import Shelf
from crowdpop.toy.tables import Table

MOST_ITEMS = 5
_COPIES = (1, 2, 5, 40)
_MOST_DEALT_WITH_COPIES = 3  # distinct items: every deal is counted
_MOST_FITTED = 3  # distinct items, where each needs a numerical solution of an equation
_DCG = tuple(map(Fraction, ["1", "0.63", "0.5", "0.43", "0.39"]))
CUT_OFFS = ((1,), (1, 1), (1, 1, 1), _DCG)  # the discounts of P@1, P@2, P@3 and DCG@5


@dataclass(frozen=True)
class Attack:
    """Surviving an attack is evidence, and no proof."""

    counted: int  # the catalogues on which the goal was decided
    breach: Breach | None  # the smallest that breaks it


def attack(
    setting: Setting,
    goal: Statement,
    *,
    at_cut_offs: bool = False,
    examples: int | None = None,
    seed: int | str = 0,
) -> Attack:
    """Count the goal on catalogues that meet the givens, however ties and `any` fall.

    There are as many `examples` as the Hypothesis profile asks for, unless it is given.
    """
    cut_offs = CUT_OFFS if at_cut_offs else CUT_OFFS[:1]
    counted: list[Breach | None] = []

    def is_broken(world: World) -> bool:
        try:
            for discounts in cut_offs:
                if found := breach(world, goal, is_dealt=setting.is_dealt, discounts=discounts):
                    break
        except Undecided:
            return False
        counted.append(found)
        return found is not None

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
    with suppress(NoSuchExample):
        # Hypothesis ends by trying the smallest example again.
        find(strategy, is_broken, settings=options, random=Random(seed))
        return Attack(len(counted), counted[-1])
    return Attack(len(counted), None)


def catalogues(setting: Setting, goal: Statement) -> st.SearchStrategy[World]:
    """Up to 5 distinct items, with copies where a goal can tell them and the givens allow them."""
    names = (*parts(goal, Constant), *parts(goal, Quantity))
    fields = (setting.network, setting.statements, setting.pins, setting.averages)
    has_terms = bool(parts(goal, Term))
    by_size = []
    for size in range(1, (MOST_ITEMS if has_terms else 2) + 1):
        shelf = _shelf(fields, names, size)
        counts: Sequence[int] = _COPIES
        if setting.is_dealt:
            counts = (1, 2) if size <= _MOST_DEALT_WITH_COPIES else (1,)
        if not has_terms or parts(setting.statements, Spacing):
            counts = (1,)
        if shelf.starts:
            copies = st.tuples(*[st.sampled_from(counts)] * size)
            by_size.append(st.builds(replace, shelf.worlds(), copies=copies))
        if shelf.starts and shelf.space.fitted and size == _MOST_FITTED:
            break
    return st.one_of(by_size)


@lru_cache(maxsize=10 * MOST_ITEMS)
def _shelf(fields: tuple[Any, ...], names: tuple[Constant | Quantity, ...], size: int) -> Shelf:
    """Kept by the fields of the setting, since the claims of a module often share their givens."""
    return Shelf(Setting(*fields), names, size)


def is_confirmed(decision: Decision) -> bool:
    """Does the prover's counterexample, counted anew, meet the givens and break the goal?

    It raises `Undecided` if it cannot be counted.
    """
    assert decision.counterexample is not None
    setting, world = decision.assumption.setting, decision.counterexample.world
    for deal, _ in deals(world) if setting.is_dealt else [(world, 1)]:
        table = Table.of(deal)
        if not all(meets(table, statement) for statement in setting.statements):
            return False
    return breach(world, decision.goal, is_dealt=setting.is_dealt) is not None

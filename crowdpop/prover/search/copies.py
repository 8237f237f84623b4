"""From top items at which a goal fails to a catalogue in which it does, by adding copies."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import fmpq

from crowdpop.language.tree import Constant, Quantity, Statement, Term, parts
from crowdpop.model.counterexamples import Counterexample, refute
from crowdpop.model.meaning import TRAINING
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.kernel.polynomials import product
from crowdpop.prover.kernel.questions import Fact, Sign, Source
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.points import simplest
from crowdpop.prover.search.search import Found, Search

_MOST_COPIES = 2**16
_MOST_AT_FIRST = 256
_FEW_COPIES = 24  # beyond them, roomier items are worth looking for
_MOST_SHUFFLED = 64  # a random order multiplies out all kinds but the largest
_MOST_DEALT = {1: 1, 2: 8, 3: 2, 4: 1}  # by the number of kinds, since all deals are listed
_CHANCES_OF_BEING_SHOWN = [fmpq(99, 100), fmpq(1, 2)] + [fmpq(1, 8**n) for n in range(1, 6)]
_MARGINS = [fmpq(1, 4**power) for power in range(1, 10)]


def from_point(
    setting: Setting, goal: Statement, found: Found, search: Search
) -> Counterexample | None:
    """A counterexample made of the point's items or, if that takes many copies, of roomier ones."""
    example = _with_copies(setting, goal, found, _MOST_AT_FIRST)
    if not parts(goal, Term) or (example and _size(example) <= _FEW_COPIES):
        return example
    most = _MOST_COPIES if example is None else _size(example)
    with suppress(OutOfTime):
        for roomier in _roomier(found, search):
            other = _with_copies(setting, goal, roomier, most)
            if other is not None:
                return min(other, example or other, key=_size)
    return example


def _size(example: Counterexample) -> int:
    return sum(example.world.copies)


def _roomier(found: Found, search: Search) -> Iterator[Found]:
    """Items that need few copies: they are seldom in training, and fail by a wide margin."""
    question = found.space.work.question
    *others, denial = question.facts

    def meeting(shown: fmpq, margin: fmpq) -> Found | None:
        facts = list(others)
        for item in question.items.values():
            room = 1 - item.value(TRAINING).numerator - shown
            facts.append(Fact((Sign(room, ">"),), Source("step")))
        options = []
        for sign in denial.options:
            required = product(question.ring.constant(margin), sign.denominators)
            options.append(sign._replace(polynomial=sign.polynomial - required))
        facts.append(denial._replace(options=tuple(options)))
        with search.briefly():
            answer = search.answer(replace(question, facts=tuple(facts)))
        if isinstance(answer, Found):
            return answer
        return None

    for shown in _CHANCES_OF_BEING_SHOWN:
        search.clock.check()
        widest = meeting(shown, fmpq(0))
        if widest is None:
            continue
        for margin in _MARGINS:
            if wider := meeting(shown, margin):
                widest = wider
                break
        yield widest


def _with_copies(
    setting: Setting, goal: Statement, found: Found, most: int
) -> Counterexample | None:
    space = found.space
    with suppress(ArithmeticError):
        world = _with_all_names(space.world(simplest(space, found.point)), goal)
        for catalogue in _catalogues(setting, goal, world, most):
            space.work.clock.check()
            if example := refute(setting, goal, catalogue):
                return smallest(example, partial(refute, setting, goal))
    return None


def _with_all_names(world: World, goal: Statement) -> World:
    """Constants and quantities of another part of the goal can be anything."""
    constants = {name.name: Fraction(1) for name in parts(goal, Constant)}
    quantities = {name.name: Fraction(1) for name in parts(goal, Quantity)}
    items = []
    for item in world.items:
        items.append(replace(item, others=quantities | dict(item.others)))
    return replace(world, items=tuple(items), constants=constants | dict(world.constants))


def _catalogues(setting: Setting, goal: Statement, world: World, most: int) -> Iterator[World]:
    """Parts of the world, and then the whole with ever more copies of its items.

    With many copies, almost every user has one of each item left to be shown. A random order
    shows a given item only if that has far more copies than the others.
    """
    count, terms = len(world.items), parts(goal, Term)
    for size in range(1, count + 1):
        for items in itertools.combinations(world.items, size):
            yield replace(world, items=items, copies=())
    if not terms or count > max(_MOST_DEALT):
        return
    is_shuffled = setting.is_dealt or any(term.ranker.is_random for term in terms)
    most_of_each = most
    if setting.is_dealt:
        most_of_each = _MOST_DEALT[count]
    elif is_shuffled:
        most_of_each = _MOST_SHUFFLED
    copies = 2
    while copies <= most:
        if copies <= most_of_each:
            yield replace(world, copies=(copies,) * count)
        if is_shuffled:
            few = {min(each, most_of_each) for each in (1, 3, copies.bit_length())}
            for place, others in itertools.product(range(count), sorted(few)):
                yield _with_count(replace(world, copies=(others,) * count), place, copies)
        copies *= 2


def smallest(
    example: Counterexample, check: Callable[[World], Counterexample | None]
) -> Counterexample:
    """Drop the items that are not needed, and bisect each count of copies to within a twentieth."""
    for place in reversed(range(len(example.world.items))):
        world = example.world
        low, high = 0, world.copies[place]
        if len(world.items) == 1:
            low = 1
        while high - low > high // 20:
            middle = (low + high) // 2
            if smaller := check(_with_count(world, place, middle)):
                example, high = smaller, middle
            else:
                low = middle + 1
    return example


def _with_count(world: World, place: int, count: int) -> World:
    items, copies = list(world.items), list(world.copies)
    copies[place] = count
    if count == 0:
        del items[place], copies[place]
    return replace(world, items=tuple(items), copies=tuple(copies))

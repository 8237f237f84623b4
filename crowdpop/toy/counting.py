"""Whether a statement or a goal holds in a world, by counting on its table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from crowdpop.language import tree
from crowdpop.language.tree import (
    OPERATORS,
    Comparison,
    Event,
    Expression,
    Ranker,
    Statement,
    Term,
    parts,
)
from crowdpop.model.counterexamples import Counterexample
from crowdpop.model.meaning import COMPARE, Value
from crowdpop.model.numbers import exact, sign
from crowdpop.model.world import Undefined, World
from crowdpop.toy.deals import weighted_worlds
from crowdpop.toy.lists import ShownLists, Worth, tied_blocks
from crowdpop.toy.tables import UserTable


@dataclass(frozen=True)
class Breach(Counterexample):
    """A counterexample that counting found. Its terms are sums over a list's first places."""

    discounts: Sequence[Value] = (1,)


def meets(table: UserTable, statement: Statement) -> bool:
    """A statement that has no value for some item is not met. Arrows hold by construction."""
    try:
        return all(_checks(table, statement))
    except (ZeroDivisionError, Undefined):
        return False


def _checks(table: UserTable, statement: Statement) -> Iterator[bool]:
    def column(expression: Expression) -> list[Value]:
        return [table.value(expression, item) for item in table.items]

    match statement:
        case Comparison():
            for left, relation, right in statement.links():
                for first, second in zip(column(left), column(right), strict=True):
                    yield _holds(first, relation, second)
        case tree.Trend(follower, increases, driver):
            direction = ">=" if increases else "<="
            items = zip(column(driver), column(follower), strict=True)
            for (driver_x, follower_x), (driver_y, follower_y) in permutations(items, 2):
                yield _holds(driver_x, "<", driver_y) or _holds(follower_x, direction, follower_y)
        case tree.Spacing(expression, factor):
            values = []
            for value, copies in zip(column(expression), table.copies, strict=True):
                values += [value] * min(copies, 2)
            times = table.value(factor, 0)
            for a, b in permutations(values, 2):
                yield _holds(a, ">", times * b) or _holds(b, ">", times * a)
        case tree.Independence():
            yield from _independence_checks(table, statement)


def _independence_checks(table: UserTable, statement: tree.Independence) -> Iterator[bool]:
    """X ⊥ Y | Z: among the users with z, the share with x is the same whatever y is."""
    for x, z in product(_valued(statement.left), _valued(statement.given)):
        shares: dict[int, Value] = {}
        for item, y in product(table.items, [(), *_valued(statement.right)]):
            if sign(table.count(item, y + z)) > 0:
                share = table.count(item, x + y + z) / table.count(item, y + z)
                compared_within = 0 if statement.across_items else item
                first = shares.setdefault(compared_within, share)
                yield _holds(share, "=", first)


def _valued(event: Event) -> list[Event]:
    """Each way to give values to the bare variables."""
    choices = []
    for name, value in event:
        if value is None:
            choices.append([(name, True), (name, False)])
        else:
            choices.append([(name, value)])
    return list(product(*choices))


def _holds(left: Value, relation: str, right: Value) -> bool:
    return bool(COMPARE[relation](sign(left - right), 0))


def breach(
    world: World, goal: Statement, *, is_dealt: bool = False, discounts: Sequence[Value] = (1,)
) -> Breach | None:
    """How the world breaks the goal, with ties and `any` falling against it. None if it does not.

    If relevance `is_dealt`, the sides are means over the deals, and ties fall at random. It raises
    `Undecided` where irrational numbers cannot be told apart.
    """
    if not isinstance(goal, Comparison):
        if meets(UserTable.of(world), goal):
            return None
        return Breach(world)
    if not parts(goal, Term):
        return _breach_by_an_item(world, goal)
    counted = []
    for deal, chance in weighted_worlds(world, is_dealt=is_dealt):
        counted.append((ShownLists(UserTable.of(deal), discounts), exact(chance)))
    for link, (left, relation, right) in enumerate(goal.links()):
        for gap in _gaps(left, relation, right):
            first, second = exact(0), exact(0)
            for lists, chance in counted:
                terms = _worst_terms(lists, gap, is_dealt)
                first += chance * _with_terms(lists.table, left, terms)
                second += chance * _with_terms(lists.table, right, terms)
            if not _holds(first, relation, second):
                return Breach(world, (first, second), link, discounts=discounts)
    return None


def _breach_by_an_item(world: World, goal: Comparison) -> Breach | None:
    table = UserTable.of(world)
    for item in table.items:
        for link, (left, relation, right) in enumerate(goal.links()):
            first, second = table.value(left, item), table.value(right, item)
            if not _holds(first, relation, second):
                return Breach(world, (first, second), link)
    return None


def _gaps(left: Expression, relation: str, right: Expression) -> Iterator[Expression]:
    """The differences that harm the relation by being small."""
    if relation in (">", ">=", "="):
        yield tree.Operation("-", left, right)
    if relation in ("<", "<=", "="):
        yield tree.Operation("-", right, left)


def _worst_terms(lists: ShownLists, gap: Expression, is_dealt: bool) -> dict[Term, Value]:
    """The terms' values, under those orders of the rankers that make the gap smallest."""
    table = lists.table
    by_ranker: dict[Ranker, dict[Term, Worth]] = {}
    values = {}
    for term in parts(gap, Term):
        by_ranker.setdefault(term.ranker, {})[term] = lists.worth(term.metric)
        values[term] = exact(0)
    for ranker, worths in by_ranker.items():
        is_shuffled = (ranker.is_random or is_dealt) and not ranker.is_arbitrary
        for traits, cohorts in _audiences(table, ranker).items():
            blocks = tied_blocks(_scores(table, ranker, traits))
            if len(blocks) < len(table.items) and not is_shuffled:
                order = lists.worst_order(_part_of_gap(table, gap, worths, cohorts), blocks)
                blocks = [[item] for item in order]
            for term, worth in worths.items():
                served = {cohort: worth[cohort] for cohort in cohorts}
                values[term] += lists.total(served, blocks)
    return values


def _audiences(table: UserTable, ranker: Ranker) -> dict[Event, list[int]]:
    """The cohorts that get one order, by the traits that the ranker looks at."""
    named: Event = ()
    for probability in parts(ranker, tree.Chance):
        named += probability.event + probability.given
    audiences: dict[Event, list[int]] = {}
    for number, cohort in enumerate(table.cohorts):
        looked_at = []
        for trait, value in cohort.traits:
            if ranker.is_best or (trait, None) in named:
                looked_at.append((trait, value))
        audiences.setdefault(tuple(looked_at), []).append(number)
    return audiences


def _scores(table: UserTable, ranker: Ranker, traits: Event) -> list[Value]:
    score = ranker.score or tree.ZERO
    return [table.value(score, item, traits, is_pooled=not ranker.is_best) for item in table.items]


def _part_of_gap(
    table: UserTable, gap: Expression, worths: Mapping[Term, Worth], cohorts: list[int]
) -> Worth:
    """What showing each item to each of these cohorts adds to the gap, through some terms."""
    part = {cohort: [exact(0)] * len(table.items) for cohort in cohorts}
    for term, worth in worths.items():
        coefficient = _with_terms(table, gap, {term: exact(1)}) - _with_terms(table, gap, {})
        for cohort, item in product(cohorts, table.items):
            part[cohort][item] += coefficient * worth[cohort][item]
    return part


def _with_terms(table: UserTable, expression: Expression, terms: Mapping[Term, Value]) -> Value:
    """A term that is not listed counts as 0."""
    if isinstance(expression, Term):
        return terms.get(expression, exact(0))
    if not isinstance(expression, tree.Operation):
        return table.value(expression, 0)
    left = _with_terms(table, expression.left, terms)
    return OPERATORS[expression.operator](left, _with_terms(table, expression.right, terms))

"""The rules that turn a goal about catalogues of any size into questions about a few items.

Items are independent. Let S be the items outside one user's training data. A ranker shows its
best item of S, so a term is the mean over S of the metric at that item.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import NamedTuple, TypeAlias

from crowdpop.language.tree import (
    Comparison,
    Event,
    Expression,
    Independence,
    Node,
    Operation,
    Quantity,
    Ranker,
    Spacing,
    Statement,
    Term,
    parts,
    rewritten,
)
from crowdpop.model.meaning import (
    TRAINING,
    Clause,
    Condition,
    Named,
    item_conditions,
    pair_clauses,
    score_for,
    within,
)
from crowdpop.model.network import Parameter
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.certificates import Invalid
from crowdpop.prover.kernel.polynomials import Ratio
from crowdpop.prover.kernel.questions import Builder, Question, Source, Symbolic

LABELS = ("x", "y", "z", "w", *(f"x{number}" for number in range(5, 33)))


class Gap(NamedTuple):
    """An expression, linear in terms, that has to be at least 0, or above 0 if it is strict."""

    expression: Expression
    is_strict: bool = False

    @property
    def rankers(self) -> list[Ranker]:
        return list(dict.fromkeys(term.ranker for term in parts(self.expression, Term)))


@dataclass(frozen=True)
class TopItems:
    """The gap holds if it does at any items that the rankers could show from one S.

    This is asked within each group of users. With `is_pooled` it is asked once, of the sum over
    groups, which is sound if an item is equally likely to be in training in every group.
    """

    is_pooled: bool = False


@dataclass(frozen=True)
class Exchange:
    """Top items, where relevance is dealt at random and training does not depend on it.

    If no ranker looks at p(rel|i), each top item's p(rel|i) is a uniform draw from the catalogue.
    The gap is linear, so one draw can serve them all. Likewise, if the rankers look at p(rel|i)
    alone, all top items can share everything else.
    """

    shares_relevance: bool


@dataclass(frozen=True)
class Bridge:
    """Combination: the gap is the gap with `ranker` replaced by `via`, plus their difference."""

    ranker: Ranker
    via: Ranker

    def halves(self, gap: Gap) -> tuple[Gap, Gap]:
        def change(node: Node) -> Node:
            if isinstance(node, Term) and node.ranker == self.ranker:
                return replace(node, ranker=self.via)
            return node

        replaced = rewritten(gap.expression, change)
        return Gap(replaced, gap.is_strict), Gap(_without_zeros(gap.expression, replaced))


Rule: TypeAlias = TopItems | Exchange | Bridge


def _without_zeros(whole: Expression, part: Expression) -> Expression:
    """whole - part, for two expressions of one shape, without the terms that cancel."""
    if not isinstance(whole, Operation) or not isinstance(part, Operation):
        return Operation("-", whole, part)
    if whole.left != part.left and whole.right != part.right:
        differences = _without_zeros(whole.left, part.left), _without_zeros(whole.right, part.right)
        return Operation(whole.operator, *differences)
    if whole.left != part.left:
        difference = _without_zeros(whole.left, part.left)
        return difference if whole.operator in "+-" else replace(whole, left=difference)
    if whole.operator == "-":
        return _without_zeros(part.right, whole.right)
    difference = _without_zeros(whole.right, part.right)
    return difference if whole.operator == "+" else replace(whole, right=difference)


def gaps_of(goal: Comparison) -> Iterator[Gap]:
    for left, relation, right in goal.links():
        if relation not in ("=", "<", "<=", ">", ">="):
            raise Invalid
        if relation in ("=", ">", ">="):
            yield Gap(Operation("-", left, right), is_strict=relation == ">")
        if relation in ("=", "<", "<="):
            yield Gap(Operation("-", right, left), is_strict=relation == "<")


def statement_questions(setting: Setting, goal: Statement) -> Iterator[Question]:
    """A statement speaks of items and pairs, and any two items of a catalogue meet its givens."""
    is_of_one = isinstance(goal, Comparison) or (
        isinstance(goal, Independence) and not goal.across_items
    )
    builder, items = with_givens(setting, 1 if is_of_one else 2, goal)
    for condition in list(item_conditions(goal, items[0])):
        yield builder.question("an item meets the goal", (condition,), Source("goal", goal, ("x",)))
    for clause in [] if is_of_one else list(pair_clauses(goal, *items)):
        yield builder.question("two items meet the goal", clause, Source("goal", goal, ("x", "y")))


def with_givens(setting: Setting, count: int, about: object = ()) -> tuple[Builder, list[Symbolic]]:
    """Some items that meet the givens. Two of them may be the same item."""
    builder = Builder(setting, count, about)
    items = [builder.item(label) for label in LABELS[:count]]
    builder.assume_givens(items)
    return builder, items


def gap_questions(setting: Setting, gap: Gap, rule: TopItems | Exchange) -> Iterator[Question]:
    borrowed: dict[Named, str] = {}
    if isinstance(rule, Exchange):
        yield from _exchange_questions(setting, gap, rule)
        dealt = {_relevance(setting)}
        names = dealt if rule.shares_relevance else _own_names(setting, gap) - dealt
        borrowed = dict.fromkeys(names, LABELS[0])
        if not rule.shares_relevance:  # items that share all else are no longer spaced
            unspaced = [each for each in setting.statements if not isinstance(each, Spacing)]
            setting = replace(setting, statements=tuple(unspaced))
    if isinstance(rule, TopItems) and rule.is_pooled:
        builder, (item,) = with_givens(setting, 1)
        for group in setting.groups:
            alike = Condition(item.value(within(TRAINING, group)), "=", item.value(TRAINING))
            yield builder.question("training is as likely in every group", (alike,))
        yield from top_item_questions(setting, gap, setting.groups, borrowed)
    else:
        for group in setting.groups:
            yield from top_item_questions(setting, gap, [group], borrowed)


def top_item_questions(
    setting: Setting, gap: Gap, groups: list[Event], borrowed: Mapping[Named, str]
) -> Iterator[Question]:
    orders = dict.fromkeys((r, score_for(r, group)) for r in gap.rankers for group in groups)
    builder = Builder(setting, len(orders), gap.expression)
    tops = {
        order: builder.item(label, borrowed) for order, label in zip(orders, LABELS, strict=False)
    }
    items = list(tops.values())
    builder.assume_givens(items)
    for ((ranker, score), top), (_, other) in permutations(tops.items(), 2):
        if score is not None:
            preferred = Condition(top.value(score), ">=", other.value(score))
            builder.add([preferred], Source("ranker", ranker, (top.label, other.label)))

    zero, one = builder.number(0), builder.number(1)
    shown = _gap_at(tops, gap, groups)
    source = Source("goal", gap.expression, tuple(item.label for item in items))
    yield builder.question(
        "the goal holds at the top items", (Condition(shown, ">=", zero),), source
    )

    # S is empty with at most any one item's chance of training, and every term is then 0.
    empty = items[0].with_terms(gap.expression, lambda term: zero)
    if not empty.numerator.is_zero():
        ways = [Condition(empty, ">=", zero)]
        for item in items:
            training = item.value(within(TRAINING, groups[0]))
            ways.append(Condition((one - training) * shown + training * empty, ">=", zero))
        yield builder.question("the goal allows for users with no item left", tuple(ways), source)
    if gap.is_strict:
        yield from _strictness_questions(setting, gap, groups)


def _gap_at(
    tops: Mapping[tuple[Ranker, Expression | None], Symbolic], gap: Gap, groups: list[Event]
) -> Ratio:
    """The gap with each term replaced by its metric at its ranker's top item."""
    first = next(iter(tops.values()))

    def at_top(term: Term) -> Ratio:
        total = first.zero
        for group in groups:
            top = tops[term.ranker, score_for(term.ranker, group)]
            metric = top.value(within(term.metric, group))
            total += metric if len(groups) == 1 else top.mass(group) * metric
        return total

    value: Ratio = first.with_terms(gap.expression, at_top)
    return value


def _strictness_questions(setting: Setting, gap: Gap, groups: list[Event]) -> Iterator[Question]:
    """S can be one item, or empty. So a weak gap is strict if it is in one-item catalogues."""
    builder, (item,) = with_givens(setting, 1, gap.expression)
    zero, one = builder.number(0), builder.number(1)
    tops = {(r, score_for(r, group)): item for r, group in product(gap.rankers, groups)}
    training = item.value(within(TRAINING, groups[0]))
    empty = item.with_terms(gap.expression, lambda term: zero)
    alone = (one - training) * _gap_at(tops, gap, groups) + training * empty
    source = Source("goal", gap.expression, (item.label,))
    yield builder.question(
        "the goal is strict for one item", (Condition(alone, ">", zero),), source
    )
    yield builder.question("an item can be in training", (Condition(training, ">", zero),))


def _exchange_questions(setting: Setting, gap: Gap, rule: Exchange) -> Iterator[Question]:
    if not setting.is_dealt or any(ranker.is_arbitrary for ranker in gap.rankers):
        raise Invalid
    builder = Builder(setting, 3, gap.expression)
    x, y = builder.item("x"), builder.item("y")
    mixed = _dealt(builder, x, y, gap)
    builder.assume_givens([x, y])
    builder.assume_givens([mixed])  # sound, since the givens survive every deal
    unmoved = Condition(mixed.value(TRAINING), "=", x.value(TRAINING))
    yield builder.question("training does not depend on p(rel|i)", (unmoved,))
    for ranker in gap.rankers:
        if ranker.score is not None:
            alike = x if rule.shares_relevance else y
            blind = Condition(mixed.value(ranker.score), "=", alike.value(ranker.score))
            yield builder.question(f"{ranker.name} looks at one half of the deal", (blind,))


def deal_questions(setting: Setting) -> Iterator[Question]:
    """The givens survive every deal: x and y still meet them with the p(rel|i) of z and w."""
    relevance = _relevance(setting)
    if setting.network.traits or relevance.variable.parents or relevance.variable.gates:
        raise Invalid
    builder = Builder(setting, 6)
    x, y, z, w = items = [builder.item(label) for label in LABELS[:4]]
    builder.assume_givens(items)
    first, second = _dealt(builder, x, z, None), _dealt(builder, y, w, None)
    needs: list[Question] = []
    builder.needs = needs
    for statement in setting.statements:
        clauses: list[Clause] = [(condition,) for condition in item_conditions(statement, first)]
        if isinstance(statement, Spacing):
            before, after = x.value(statement.expression), first.value(statement.expression)
            clauses.append((Condition(after, "=", before),))
        else:
            clauses += pair_clauses(statement, first, second)
        for clause in clauses:
            yield builder.question("a given survives every deal", clause, Source("goal", statement))
    for average in setting.averages:
        source = Source("goal", average)
        yield builder.question("a given survives every deal", (first.equals(average),), source)
    yield from needs


def _dealt(builder: Builder, item: Symbolic, giver: Symbolic, gap: Gap | None) -> Symbolic:
    """An item with another's p(rel|i)."""
    borrowed = dict.fromkeys(_own_names(builder.setting, gap), item.label)
    borrowed[_relevance(builder.setting)] = giver.label
    return builder.item(f"{item.label}{giver.label}", borrowed)


def _relevance(setting: Setting) -> Parameter:
    return next(p for p in setting.network.parameters if p.variable.name == "rel")


def _own_names(setting: Setting, gap: Gap | None) -> set[Named]:
    quantities = parts((setting.statements, gap.expression if gap else ()), Quantity)
    return {*setting.network.parameters, *quantities}

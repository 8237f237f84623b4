"""The rules that turn a goal about catalogues of any size into questions about a few items.

Items are independent. Let S be the items outside one user's training data. A ranker shows its
best item of S, so a term is the mean over S of the metric at that item.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple, TypeAlias

from crowdpop.language.tree import (
    Comparison,
    Event,
    Expression,
    Independence,
    Node,
    Operation,
    Ranker,
    Statement,
    Term,
    Trend,
    parts,
    rewritten,
)
from crowdpop.model.meaning import (
    TRAINING,
    Condition,
    Named,
    Order,
    gaps_between,
    item_conditions,
    order_of,
    orders_in,
    pair_clauses,
    within,
)
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.certificates import Invalid
from crowdpop.prover.kernel.polynomials import Ratio
from crowdpop.prover.kernel.questions import LABELS, Builder, Question, Source, Symbolic


class Gap(NamedTuple):
    """An expression, linear in terms, that has to be at least 0, or above 0 if it is strict."""

    expression: Expression
    is_strict: bool = False

    @property
    def rankers(self) -> list[Ranker]:
        return parts(self.expression, Ranker)


@dataclass(frozen=True)
class TopItems:
    """The gap holds if it does at any items that the rankers could show from one S.

    This is asked within each group of users. With `is_pooled` it is asked once, of the sum over
    groups, which is sound if an item is equally likely to be in training in every group.
    """

    is_pooled: bool = False

    def carries_to_cut_offs(self, setting: Setting, gap: Gap) -> bool:
        """Does a proof by this rule also hold for P@k and DCG?

        With two rankers, pair off the items that only one of the two top-k sets holds. Each pair
        meets the rule's premises, and so does an item of both sets, paired with itself. A constant
        term would be counted once for each pair, so the gap must have none.
        """
        if self.is_pooled or gap.is_strict or len(gap.rankers) > 2:
            return False
        item = Builder(setting, 1, gap.expression).item("x")
        return bool(item.without_terms(gap.expression).numerator.is_zero())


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
    metric: Expression | None = None  # if given, only its terms are changed

    def halves(self, gap: Gap) -> tuple[Gap, Gap]:
        def change(node: Node) -> Node:
            match node:
                case Term(ranker=self.ranker, metric=metric) if self.metric in (None, metric):
                    return replace(node, ranker=self.via)
            return node

        replaced = rewritten(gap.expression, change)
        return Gap(replaced, gap.is_strict), Gap(_without_zeros(gap.expression, replaced))


Rule: TypeAlias = TopItems | Exchange | Bridge


def _without_zeros(whole: Expression, part: Expression) -> Expression:
    """whole - part, for two expressions of one shape, without the terms that cancel."""
    if not isinstance(whole, Operation) or not isinstance(part, Operation):
        return Operation("-", whole, part)
    if whole.left == part.left and whole.operator == "-":
        return _without_zeros(part.right, whole.right)
    left = _without_zeros(whole.left, part.left)
    right = _without_zeros(whole.right, part.right)
    is_sum = whole.operator in "+-"  # otherwise, by linearity, only one side has terms
    if whole.right == part.right:
        return left if is_sum else replace(whole, left=left)
    if whole.left == part.left:
        return right if is_sum else replace(whole, right=right)
    return Operation(whole.operator, left, right)


def gaps_of(goal: Comparison) -> Iterator[Gap]:
    """The goal holds just if all of these do. An equation has a gap for each direction."""
    for left, relation, right in goal.links():
        if relation not in ("=", "<", "<=", ">", ">="):
            raise Invalid
        for difference in gaps_between(left, relation, right):
            yield Gap(difference, is_strict=relation in ("<", ">"))


def statement_questions(setting: Setting, goal: Statement) -> Iterator[Question]:
    """A statement speaks of items and pairs, and any two items of a catalogue meet its givens."""
    is_of_pairs = isinstance(goal, Trend) or (isinstance(goal, Independence) and goal.across_items)
    builder, items = with_givens(setting, 2 if is_of_pairs else 1, goal)
    for condition in list(item_conditions(goal, items[0])):
        yield builder.question("an item meets the goal", (condition,), Source("goal", goal, ("x",)))
    for clause in list(pair_clauses(goal, items[0], items[-1])):
        yield builder.question("two items meet the goal", clause, Source("goal", goal, ("x", "y")))


def with_givens(setting: Setting, count: int, about: object = ()) -> tuple[Builder, list[Symbolic]]:
    """Some items that meet the givens. Two of them may be the same item."""
    builder = Builder(setting, count, about)
    items = [builder.item(label) for label in LABELS[:count]]
    builder.assume_givens(items)
    return builder, items


def gap_questions(setting: Setting, gap: Gap, rule: TopItems) -> Iterator[Question]:
    """All that the top-item rule asks, for each group of users or for their sum."""
    if not rule.is_pooled:
        for group in setting.groups:
            yield from top_item_questions(setting, gap, [group], {})
        return
    builder, (item,) = with_givens(setting, 1)
    for group in setting.groups:
        alike = Condition(item.value(within(TRAINING, group)), "=", item.value(TRAINING))
        yield builder.question("training is as likely in every group", (alike,))
    yield from top_item_questions(setting, gap, setting.groups, {})


def top_item_questions(
    setting: Setting, gap: Gap, groups: list[Event], borrowed: Mapping[Named, str]
) -> Iterator[Question]:
    """The gap holds at one item for each order, where each order prefers its own to the others."""
    orders = orders_in(gap.expression, groups)
    builder = Builder(setting, len(orders), gap.expression)
    items = [builder.item(label, borrowed) for label in LABELS[: len(orders)]]
    tops = dict(zip(orders, items, strict=True))
    builder.assume_givens(items)
    for order, other_order in permutations(orders, 2):
        ranker, score = order
        top, other = tops[order], tops[other_order]
        if score is not None:
            preferred = Condition(top.value(score), ">=", other.value(score))
            builder.add([preferred], Source("ranker", ranker, (top.label, other.label)))

    zero, one = builder.number(0), builder.number(1)
    shown = _gap_at(tops, gap, groups)
    source = Source("goal", gap.expression, LABELS[: len(items)])
    holds = Condition(shown, ">=", zero)
    yield builder.question("the goal holds at the top items", (holds,), source)

    # S is empty with at most any one item's chance of training, and every term is then 0.
    empty = items[0].without_terms(gap.expression)
    if not empty.numerator.is_zero():
        ways = [Condition(empty, ">=", zero)]
        for item in items:
            training = item.value(within(TRAINING, groups[0]))
            ways.append(Condition((one - training) * shown + training * empty, ">=", zero))
        yield builder.question("the goal allows for users with no item left", tuple(ways), source)
    if gap.is_strict:
        yield from _strictness_questions(setting, gap, groups)


def _gap_at(tops: Mapping[Order, Symbolic], gap: Gap, groups: list[Event]) -> Ratio:
    """The gap with each term replaced by its metric at its ranker's top item."""
    first = next(iter(tops.values()))

    def at_top(term: Term) -> Ratio:
        total = first.zero
        for group in groups:
            top = tops[order_of(term.ranker, group)]
            metric = top.value(within(term.metric, group))
            if len(groups) > 1:
                metric *= top.mass(group)
            total += metric
        return total

    value: Ratio = first.with_terms(gap.expression, at_top)
    return value


def _strictness_questions(setting: Setting, gap: Gap, groups: list[Event]) -> Iterator[Question]:
    """S can be one item, or empty. So a weak gap is strict if it is in one-item catalogues."""
    builder, (item,) = with_givens(setting, 1, gap.expression)
    training = item.value(within(TRAINING, groups[0]))
    empty = item.without_terms(gap.expression)
    shown = _gap_at(dict.fromkeys(orders_in(gap.expression, groups), item), gap, groups)
    alone = (builder.number(1) - training) * shown + training * empty
    is_strict = Condition(alone, ">", item.zero)
    source = Source("goal", gap.expression, (item.label,))
    yield builder.question("the goal is strict for one item", (is_strict,), source)
    yield builder.question("an item can be in training", (Condition(training, ">", item.zero),))

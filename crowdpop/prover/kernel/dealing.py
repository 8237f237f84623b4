"""The questions that arise where relevance is dealt at random."""

from collections.abc import Iterator
from dataclasses import replace

from crowdpop.language.tree import Quantity, Spacing, parts
from crowdpop.model.meaning import TRAINING, Condition, Named, item_conditions, pair_clauses
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.certificates import Invalid
from crowdpop.prover.kernel.questions import LABELS, Builder, Question, Source, Symbolic
from crowdpop.prover.kernel.rules import Exchange, Gap, top_item_questions

_SURVIVES = "a given survives every deal"


def deal_questions(setting: Setting) -> Iterator[Question]:
    """The givens survive every deal: x and y still meet them with the p(rel|i) of z and w."""
    if setting.network.relevance is None:
        raise Invalid
    builder = Builder(setting, 6)
    items = [builder.item(label) for label in LABELS[:4]]
    builder.assume_givens(items)
    x, y, z, w = items
    first, second = _dealt(x, z), _dealt(y, w)
    builder.asks_for_values = True
    for statement in setting.statements:
        source = Source("goal", statement)
        for condition in item_conditions(statement, first):
            yield builder.question(_SURVIVES, (condition,), source)
        if isinstance(statement, Spacing):
            before, after = x.value(statement.expression), first.value(statement.expression)
            yield builder.question(_SURVIVES, (Condition(after, "=", before),), source)
        else:
            for clause in pair_clauses(statement, first, second):
                yield builder.question(_SURVIVES, clause, source)
    for average in setting.averages:
        yield builder.question(_SURVIVES, (first.equals(average),), Source("goal", average))
    yield from builder.needs


def exchange_questions(setting: Setting, gap: Gap, rule: Exchange) -> Iterator[Question]:
    yield from _blindness_questions(setting, gap, rule)
    relevance, rest = _halves(setting, gap.expression)
    shared = relevance if rule.shares_relevance else rest
    if not rule.shares_relevance:  # items that share all else are no longer spaced
        unspaced = [each for each in setting.statements if not isinstance(each, Spacing)]
        setting = replace(setting, statements=tuple(unspaced))
    yield from top_item_questions(setting, gap, setting.groups, dict.fromkeys(shared, LABELS[0]))


def _blindness_questions(setting: Setting, gap: Gap, rule: Exchange) -> Iterator[Question]:
    if not setting.is_dealt or any(ranker.is_arbitrary for ranker in gap.rankers):
        raise Invalid
    builder = Builder(setting, 3, gap.expression)
    x, y = builder.item("x"), builder.item("y")
    mixed = _dealt(x, y, gap.expression)
    builder.assume_givens([x, y])
    builder.assume_givens([mixed])  # sound, since the givens survive every deal
    unmoved = Condition(mixed.value(TRAINING), "=", x.value(TRAINING))
    yield builder.question("training does not depend on p(rel|i)", (unmoved,))
    alike = x if rule.shares_relevance else y
    for ranker in gap.rankers:
        if ranker.score is not None:
            blind = Condition(mixed.value(ranker.score), "=", alike.value(ranker.score))
            yield builder.question(f"{ranker.name} looks at one half of the deal", (blind,))


def _dealt(item: Symbolic, giver: Symbolic, about: object = ()) -> Symbolic:
    """An item with another's p(rel|i)."""
    relevance, rest = _halves(item.builder.setting, about)
    borrowed = dict.fromkeys(rest, item.label) | dict.fromkeys(relevance, giver.label)
    return item.builder.item(item.label + giver.label, borrowed)


def _halves(setting: Setting, about: object) -> tuple[set[Named], set[Named]]:
    """The names whose values are dealt, and those that stay with their item."""
    names: set[Named] = set(setting.network.parameters)
    names.update(parts((setting.statements, about), Quantity))
    rest = names - {setting.network.relevance}
    return names - rest, rest

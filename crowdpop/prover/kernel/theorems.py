"""The one place where a goal becomes a theorem."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from crowdpop.language.tree import (
    Average,
    Comparison,
    Expression,
    Independence,
    Node,
    Probability,
    Statement,
    Term,
    Trend,
    compares_rankings,
    parts,
)
from crowdpop.model.meaning import TRAINING, Condition, same_for_both, score_for, within
from crowdpop.model.setting import Setting
from crowdpop.model.world import World
from crowdpop.prover.kernel.certificates import Invalid, Proof, check
from crowdpop.prover.kernel.dealing import deal_questions, exchange_questions
from crowdpop.prover.kernel.questions import Builder, Question, Source
from crowdpop.prover.kernel.rules import (
    Bridge,
    Exchange,
    Gap,
    Rule,
    TopItems,
    gap_questions,
    gaps_of,
    statement_questions,
    with_givens,
)


class Proposer(Protocol):
    """What the kernel asks of the search. It believes none of it."""

    def proofs(self, question: Question) -> Iterable[Proof]: ...
    def rules(self, setting: Setting, gap: Gap, depth: int) -> Iterable[Rule]: ...


class Closed(NamedTuple):
    """A question, with a proof that has been checked."""

    question: Question
    proof: Proof


class Argument(NamedTuple):
    """How one gap holds: by a rule and its questions or, for a bridge, by its two halves."""

    gap: Gap | None  # None, like the rule, for a goal with no terms
    rule: Rule | None
    closed: tuple[Closed, ...]
    halves: tuple["Argument", ...] = ()

    def all_closed(self) -> list[Closed]:
        closed = list(self.closed)
        for half in self.halves:
            closed += half.all_closed()
        return closed


@dataclass(frozen=True)
class Theorem:
    """The goal holds in every catalogue of the setting, and the setting has a catalogue."""

    setting: Setting
    goal: Statement
    premises: tuple[Closed, ...]  # on certainties, averages and deals
    definedness: tuple[Closed, ...]  # every expression of the goal has a value
    arguments: tuple[Argument, ...]

    def all_closed(self) -> list[Closed]:
        closed = []
        for argument in self.arguments:
            closed += argument.all_closed()
        return closed + list(self.definedness + self.premises)

    @property
    def carries_to_cut_offs(self) -> bool:
        for gap, rule, _, _ in self.arguments:
            if gap is None or not isinstance(rule, TopItems):
                return False
            if not rule.carries_to_cut_offs(self.setting, gap):
                return False
        return True


class Open(Exception):
    """The search offered no valid proof for this question."""

    def __init__(self, question: Question | None = None) -> None:
        self.question = question


@dataclass
class Kernel:
    """Proves goals in one setting. It remembers only what it has checked itself."""

    setting: Setting
    _premises: tuple[Closed, ...] | None = None
    _defined: dict[Expression, tuple[Closed, ...]] = field(default_factory=dict)
    _witness: World | None = None

    def prove(self, goal: Statement, witness: World, search: Proposer) -> Theorem:
        """Raises Open unless it has checked every step."""
        if witness is not self._witness and not witness.belongs_to(self.setting):
            raise Open
        self._witness = witness
        premises, definedness = self.premises(search), self.definedness(goal, search)
        if compares_rankings(goal):
            arguments = [self._argument(gap, search, 0) for gap in gaps_of(goal)]
        elif isinstance(goal, Comparison | Independence | Trend):
            closed = _close(statement_questions(self.setting, goal), search)
            arguments = [Argument(None, None, closed)]
        else:
            raise Open
        return Theorem(self.setting, goal, premises, definedness, tuple(arguments))

    def premises(self, search: Proposer) -> tuple[Closed, ...]:
        """The givens force the setting's certainties and averages, and survive every deal."""
        if self._premises is None:
            self._require_linked(self.setting.statements)
            self._premises = _close(_premise_questions(self.setting), search)
        return self._premises

    def definedness(self, about: Statement | Expression, search: Proposer) -> tuple[Closed, ...]:
        """No item of the setting makes an expression divide by zero, or leave a domain."""
        closed: list[Closed] = []
        for expression in dict.fromkeys(item_expressions(self.setting, about)):
            if expression not in self._defined:
                self._require_linked(expression)
                builder, (item,) = with_givens(self.setting, 1, expression)
                builder.asks_for_values = True
                item.without_terms(expression)
                self._defined[expression] = _close(builder.needs, search)
            closed += self._defined[expression]
        return tuple(closed)

    def _require_linked(self, nodes: object) -> None:
        """An average has a meaning only where the setting ties it to the items' own values."""
        for average in parts(nodes, Average):
            if average not in self.setting.averages or not self.setting.can_occur(average.given):
                raise Open

    def _argument(self, gap: Gap, search: Proposer, depth: int) -> Argument:
        for rule in search.rules(self.setting, gap, depth):
            with suppress(Open, Invalid):
                return self._by_rule(rule, gap, search, depth)
        raise Open

    def _by_rule(self, rule: Rule, gap: Gap, search: Proposer, depth: int) -> Argument:
        if isinstance(rule, Bridge):
            first, second = rule.halves(gap)
            closed = self.definedness(first.expression, search)
            difference = self._argument(second, search, depth + 1)  # the shorter fails sooner
            replaced = self._argument(first, search, depth + 1)
            return Argument(gap, rule, closed, (replaced, difference))
        if isinstance(rule, Exchange):
            return Argument(gap, rule, _close(exchange_questions(self.setting, gap, rule), search))
        return Argument(gap, rule, _close(gap_questions(self.setting, gap, rule), search))


def _close(questions: Iterable[Question], search: Proposer) -> tuple[Closed, ...]:
    return tuple(_closed(question, search) for question in questions)


def _closed(question: Question, search: Proposer) -> Closed:
    """The question, with the first proof on offer that passes the check."""
    for proof in search.proofs(question):
        with suppress(Invalid):
            check(question, proof)
            return Closed(question, proof)
    raise Open(question)


def item_expressions(setting: Setting, about: Node) -> Iterator[Expression]:
    """All that the rules evaluate, for any item."""
    for term in parts(about, Term):
        for group in setting.groups:
            yield within(term.metric, group)
            yield within(TRAINING, group)
            score = score_for(term.ranker, group)
            if score is not None:
                yield score
            yield Probability((), (*group, ("train", False)), place=term.place)  # it can be shown
    if isinstance(about, Comparison):
        yield from (side for side in about.sides if not isinstance(side, Term))
    elif isinstance(about, Trend):
        yield from (about.follower, about.driver)
    elif isinstance(about, Expression):
        yield about


def _premise_questions(setting: Setting) -> Iterator[Question]:
    for count, average in enumerate(setting.averages):
        yield average_question(replace(setting, averages=setting.averages[:count]), average)
    if setting.certainties:
        builder = Builder(setting, 1, is_closed=True)
        item = builder.item("x")
        builder.assume_givens([item])
        for parameter, end in setting.certainties:
            certain = Condition(item.named(parameter), "=", builder.number(end))
            source = Source("goal", parameter.probability, (item.label,))
            yield builder.question("the givens make a probability 0 or 1", (certain,), source)
    if setting.is_dealt:
        yield from deal_questions(setting)


def average_question(setting: Setting, average: Average) -> Question:
    """An average is each item's own value if it is 0 or 1, or if those values are all equal."""
    builder = Builder(setting, 2, average, is_closed=True)
    x, y = builder.item("x"), builder.item("y")
    builder.assume_givens([x, y])
    ways = [Condition(x.named(average), "=", builder.number(end)) for end in (0, 1)]
    ways.append(same_for_both(average, x, y))
    return builder.question(
        "an average is each item's own value", tuple(ways), Source("goal", average)
    )

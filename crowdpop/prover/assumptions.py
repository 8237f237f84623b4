"""An assumption: some givens that have been read, placed in their network, and shown possible."""

from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from crowdpop.errors import CrowdpopError
from crowdpop.language.diagrams import arrows_in
from crowdpop.language.expressions import Vocabulary
from crowdpop.language.statements import read_given, read_goal, split_statements
from crowdpop.language.tree import Average, Diagram, Node, Statement, Term, parts, variables_in
from crowdpop.model.declaration import declare
from crowdpop.model.network import Network
from crowdpop.model.setting import Setting
from crowdpop.model.world import World, vocabulary_of
from crowdpop.prover import misreadings
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.rules import with_givens
from crowdpop.prover.kernel.theorems import Kernel, Open, average_question, item_expressions
from crowdpop.prover.search.attempts import Attempt
from crowdpop.prover.search.certainties import certainties_of
from crowdpop.prover.search.clock import TIME_LIMIT, Clock, OutOfTime
from crowdpop.prover.search.refutation import Catalogues
from crowdpop.prover.search.search import Found, Search


class Contradiction(CrowdpopError):
    """Nothing meets the givens."""


@dataclass(frozen=True, eq=False)
class Assumption:
    statements: tuple[Statement, ...]  # as given, with the diagram's arrows
    vocabulary: Vocabulary
    others: tuple[Node, ...]  # the rankers, metrics and goal that were read beside them
    search: Search
    witness: World | None  # one item that meets the givens, or None if the time ran out
    kernel: Kernel
    known: "Known"

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(statement.text for statement in self.statements)

    @property
    def setting(self) -> Setting:
        return self.kernel.setting

    @property
    def network(self) -> Network:
        return self.setting.network

    @cached_property
    def catalogues(self) -> Catalogues:
        return Catalogues(self.setting, self.search)

    def with_statements(self, statements: Sequence[Statement]) -> "Assumption":
        """Other givens in the same network. It raises a CrowdpopError if they cannot be used."""
        unplaced = replace(self, statements=tuple(statements))
        key = (self.network, unplaced.statements, unplaced.texts, self.others, self.search)
        placed = self.known.get(key)
        if placed is None or placed.witness is None:  # more time may find one
            placed = self.known[key] = _placed(unplaced)
        return placed

    def __repr__(self) -> str:
        return f"assume({', '.join(map(repr, self.texts))})"


# Assumptions that have been made, so that equal givens are not worked out again.
Known: TypeAlias = MutableMapping[object, Assumption]


def assume(
    given: Iterable[str],
    *,
    rankers: Mapping[str, str] | None = None,
    metrics: Mapping[str, str] | None = None,
    goal: str | None = None,
    search: Search | None = None,
    known: Known | None = None,
) -> Assumption:
    """Read the givens. The network has every variable that they, the definitions or the goal name.

    >>> assume(["rated _||_ rel | i"]).witness
    World(rho=4/5, items=[(rel=..., rated_rel=..., rated_not_rel=...)])
    """
    search = search or Search(Clock(TIME_LIMIT))
    texts = split_statements(given)
    arrows = arrows_in(texts)
    largest = declare(arrows, with_discovery=True)
    vocabulary = vocabulary_of(largest).with_definitions(rankers, metrics)
    statements = tuple(read_given(text, vocabulary) for text in texts)
    others: tuple[Node, ...] = tuple(map(vocabulary.ranker, vocabulary.rankers))
    others += tuple(map(vocabulary.metric, vocabulary.metrics))
    if goal is not None:
        others += (read_goal(goal, vocabulary),)
    network = declare(arrows, with_discovery="seen" in variables_in(statements + others))
    misreadings.require_meaningful(network, statements, others)
    if known is None:
        known = {}
    blank = Assumption((), vocabulary, others, search, None, Kernel(Setting(network, ())), known)
    with search.clock.share():
        try:
            return blank.with_statements(statements)
        except Contradiction:
            conflict = _smallest_conflict(replace(blank, others=()), statements)
            raise misreadings.contradiction(conflict) from None


def _placed(assumption: Assumption) -> Assumption:
    """The assumption with the setting and the witness that its statements call for."""
    network, others, search = assumption.network, assumption.others, assumption.search
    givens = tuple(each for each in assumption.statements if not isinstance(each, Diagram))
    setting = Setting(network, givens)
    try:
        certainties = certainties_of(network, givens, others, search.clock)
        setting = replace(setting, certainties=tuple(certainties.items()))
        setting = _with_averages(setting, others, search)
    except OutOfTime:
        return replace(assumption, kernel=Kernel(setting), witness=None)

    # Goals with one setting share a kernel, which then checks the setting's premises once.
    key = (network, givens, assumption.texts, setting.certainties, setting.averages)
    if twin := assumption.known.get(key):
        return replace(assumption, kernel=twin.kernel, witness=twin.witness)
    placed = replace(assumption, kernel=Kernel(setting), witness=_witness(setting, search))
    if placed.witness is not None:
        if setting.is_dealt:
            _require_dealable(placed)
        assumption.known[key] = placed
    return placed


def _with_averages(setting: Setting, others: tuple[Node, ...], search: Search) -> Setting:
    """Link each probability without `i` to the items' own values, or refuse it."""
    evaluated: list[Node] = list(setting.statements)
    for term in parts(others, Term):
        evaluated += item_expressions(setting, term)
    pending = parts(tuple(evaluated) + others, Average)
    while pending:  # one link can make another provable
        unlinked = []
        for average in pending:
            if isinstance(search.answer(average_question(setting, average)), Proof):
                setting = replace(setting, averages=(*setting.averages, average))
            else:
                unlinked.append(average)
        search.clock.check()
        if unlinked == pending:
            raise misreadings.unequal_average(pending)
        pending = unlinked
    return setting


def _witness(setting: Setting, search: Search) -> World | None:
    """One item that meets the givens, which shows that a proof from them is not vacuous."""
    builder, _ = with_givens(setting, 1)
    answer = search.answer(builder.question("the givens hold"))
    if isinstance(answer, Proof):
        raise Contradiction
    if isinstance(answer, Found):
        with suppress(ArithmeticError):
            world = answer.space.world(answer.point)
            if world.belongs_to(setting):
                return world
    return None


def _require_dealable(assumption: Assumption) -> None:
    """Refuse dealt relevance if some deal would break the other givens."""
    if assumption.network.relevance is None:
        raise CrowdpopError(
            "Relevance can be dealt only where p(rel|i) is one number for each item: with no "
            "traits, and no arrow into 'rel' but from 'i'."
        )
    attempt = Attempt(assumption.search)
    try:
        assumption.kernel.premises(attempt)
    except Open as failure:
        if attempt.found and failure.question is not None:
            broken = failure.question.facts[-1].source.node
            named = repr(broken.text) if broken else "A given"
            raise CrowdpopError(
                f"{named} ties p(rel|i) to the rest of an item, so dealing relevance at random "
                "would break it. Drop one of the two."
            ) from None


def irreducible(
    statements: Sequence[Statement], suffices: Callable[[list[Statement]], bool]
) -> list[Statement]:
    """Drop statements while the rest suffice, until no single one can go. A diagram stays."""
    for statement in reversed(statements):
        rest = [other for other in statements if other is not statement]
        if not isinstance(statement, Diagram) and suffices(rest):
            return irreducible(rest, suffices)
    return list(statements)


def _smallest_conflict(blank: Assumption, statements: Sequence[Statement]) -> list[Statement]:
    """Some of the statements that contradict each other, and no longer do without any one."""

    def conflicts(some: list[Statement]) -> bool:
        try:
            with blank.search.briefly():
                blank.with_statements(some)
        except CrowdpopError as error:  # without the others, a statement can be ambiguous
            return isinstance(error, Contradiction)
        return False

    return irreducible(statements, conflicts)

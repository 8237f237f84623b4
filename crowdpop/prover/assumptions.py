"""Some givens: read, placed in their network, and shown to be possible."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from crowdpop.errors import CrowdpopError
from crowdpop.language.diagrams import is_diagram, read_diagram
from crowdpop.language.expressions import Vocabulary
from crowdpop.language.statements import read_given, split_statements
from crowdpop.language.tree import (
    Arrow,
    Average,
    Diagram,
    Independence,
    Node,
    Statement,
    Term,
    parts,
    probabilities_in,
)
from crowdpop.model.declaration import declare, is_own_model
from crowdpop.model.network import Network
from crowdpop.model.setting import Setting
from crowdpop.model.world import World, vocabulary_of
from crowdpop.prover import misreadings, refusals
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.rules import with_givens
from crowdpop.prover.kernel.theorems import Kernel, Open, average_question, item_expressions
from crowdpop.prover.search.attempts import Attempt
from crowdpop.prover.search.certainties import Pinning
from crowdpop.prover.search.clock import TIME_LIMIT, Clock, OutOfTime
from crowdpop.prover.search.points import simplest
from crowdpop.prover.search.refutation import Catalogues
from crowdpop.prover.search.search import Found, Search

MOST_DEFINITIONS = 20


class Contradiction(CrowdpopError):
    """Nothing meets the givens."""


@dataclass(frozen=True, eq=False)
class Assumption:
    """`witness` is one item that meets the givens. It is None only if the time ran out."""

    statements: tuple[Statement, ...]  # as given, with the diagram's arrows
    vocabulary: Vocabulary
    others: tuple[Node, ...]  # the goals, rankers and metrics that it was made for
    setting: Setting
    search: Search
    witness: World | None
    # Assumptions that are already placed, which `with_statements` looks up and adds to.
    known: dict[object, "Assumption"] = field(default_factory=dict)

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(statement.text for statement in self.statements)

    @property
    def network(self) -> Network:
        return self.setting.network

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel(self.setting)

    @cached_property
    def catalogues(self) -> Catalogues:
        return Catalogues(self.setting, self.search)

    def with_statements(self, statements: Sequence[Statement]) -> "Assumption":
        """Other givens in the same network. It raises a CrowdpopError if they cannot be used."""
        texts = tuple(statement.text for statement in statements)
        key = (self.network, tuple(statements), texts, self.others)
        if key not in self.known or self.known[key].witness is None:  # more time may find one
            placed = _placed(self.network, key[1], self.vocabulary, self.others, self.search)
            self.known[key] = replace(placed, known=self.known)
        return self.known[key]

    def __repr__(self) -> str:
        return f"assume({', '.join(map(repr, self.texts))})"


def assume(
    given: Iterable[str],
    *,
    rankers: Mapping[str, str] | None = None,
    metrics: Mapping[str, str] | None = None,
    goals: Callable[[Vocabulary], Iterable[Node]] = lambda vocabulary: (),
    search: Search | None = None,
    known: dict[object, Assumption] | None = None,
) -> Assumption:
    """Read the givens. The network has every variable that they, the definitions or `goals` name.

    >>> assume(["rated _||_ rel | i"]).witness
    World(rho=4/5, items=[(rel=..., rated_rel=..., rated_not_rel=...)])
    """
    search = search or Search(Clock(TIME_LIMIT))
    texts = split_statements(given)
    arrows: list[Arrow] = []
    for text in filter(is_diagram, texts):
        arrows += read_diagram(text).arrows
    vocabulary = replace(
        vocabulary_of(declare(arrows, with_discovery=True)),
        rankers=_definitions(rankers, "ranker"),
        metrics=_definitions(metrics, "metric"),
    )
    misreadings.require_free_names(vocabulary)
    statements = tuple(read_given(text, vocabulary) for text in texts)
    others = (
        *map(vocabulary.ranker, vocabulary.rankers),
        *map(vocabulary.metric, vocabulary.metrics),
        *goals(vocabulary),
    )
    has_seen = not is_own_model(arrows) and _mentions("seen", (statements, others))
    network = declare(arrows, with_discovery=has_seen)
    misreadings.require_meaningful(network, statements, others)
    with search.clock.share():
        try:
            assumption = _placed(network, statements, vocabulary, others, search)
        except Contradiction:
            raise _contradiction(network, statements, vocabulary, search) from None
    if known is not None:
        assumption = replace(assumption, known=known)
    assumption.known[network, statements, texts, others] = assumption
    return assumption


def _definitions(definitions: Mapping[str, str] | None, kind: str) -> dict[str, str]:
    if definitions is None:
        return {}
    if not _maps_texts_to_texts(definitions):
        raise CrowdpopError(
            f"{kind}s maps names to texts, as in {{'mine': 'pop'}}, not {definitions!r}."
        )
    if len(definitions) > MOST_DEFINITIONS:
        raise CrowdpopError(
            f"These are {len(definitions)} {kind}s; the limit is {MOST_DEFINITIONS}."
        )
    for name in definitions:
        if not re.fullmatch(r"\w[\w.-]{0,39}", name):
            raise CrowdpopError(
                f"A {kind}'s name is up to 40 letters, digits, '_', '.' or '-', not {name!r}."
            )
    return {name: text.strip() for name, text in definitions.items()}


def _maps_texts_to_texts(definitions: object) -> bool:
    if not isinstance(definitions, Mapping):
        return False
    return all(
        isinstance(name, str) and isinstance(text, str) for name, text in definitions.items()
    )


def _mentions(variable: str, nodes: object) -> bool:
    named: list[tuple[str, bool | None]] = []
    for probability in probabilities_in(nodes):
        named += probability.event + probability.given
    for independence in parts(nodes, Independence):
        named += independence.left + independence.right + independence.given
    return variable in dict(named)


def _placed(
    network: Network,
    statements: tuple[Statement, ...],
    vocabulary: Vocabulary,
    others: tuple[Node, ...],
    search: Search,
) -> Assumption:
    givens = tuple(statement for statement in statements if not isinstance(statement, Diagram))
    setting, witness = Setting(network, givens), None
    with suppress(OutOfTime):
        pins = Pinning(network, givens, others, search.clock).pins()
        setting = replace(setting, pins=tuple(pins.items()))
        setting = _with_averages(setting, others, search)
        witness = _witness(setting, search)
    assumption = Assumption(statements, vocabulary, others, setting, search, witness)
    if witness is not None and setting.is_dealt:
        _require_dealable(assumption)
    return assumption


def _with_averages(setting: Setting, others: tuple[Node, ...], search: Search) -> Setting:
    """Link each probability without `i` to the items' own values, or refuse it."""
    pending = parts(setting.statements, Average)
    for node in others:
        if parts(node, Term):
            pending += parts(tuple(item_expressions(setting, node)), Average)
    pending = list(dict.fromkeys(pending + parts(others, Average)))
    while pending:
        unlinked = []
        for average in pending:
            if isinstance(search.answer(average_question(setting, average)), Proof):
                setting = replace(setting, averages=(*setting.averages, average))
            else:
                unlinked.append(average)
        search.clock.check()
        if unlinked == pending:
            raise refusals.unequal_average(pending[0])
        pending = unlinked
    return setting


def _witness(setting: Setting, search: Search) -> World | None:
    answer = search.answer(with_givens(setting, 1)[0].question("the givens hold"))
    if isinstance(answer, Proof):
        raise Contradiction
    with suppress(ArithmeticError):
        if isinstance(answer, Found):
            world = answer.space.world(answer.point)
            return world if world.belongs_to(setting) else None
    return None


def _require_dealable(assumption: Assumption) -> None:
    refusals.require_plain_relevance(assumption.network)
    attempt = Attempt(assumption.search)
    try:
        assumption.kernel.premises(attempt)
    except Open as failure:
        if attempt.found and failure.question is not None:
            raise refusals.broken_by_dealing(failure.question.facts[-1].source.node) from None


def irreducible(
    statements: Sequence[Statement], suffices: Callable[[list[Statement]], bool]
) -> list[Statement]:
    """Drop statements while the rest suffice, until no single one can go. A diagram stays."""
    for statement in reversed(statements):
        rest = [other for other in statements if other is not statement]
        if not isinstance(statement, Diagram) and suffices(rest):
            return irreducible(rest, suffices)
    return list(statements)


def _contradiction(
    network: Network, statements: tuple[Statement, ...], vocabulary: Vocabulary, search: Search
) -> CrowdpopError:
    def conflicts(some: list[Statement]) -> bool:
        try:
            with search.briefly():
                _placed(network, tuple(some), vocabulary, (), search)
        except CrowdpopError as error:  # without the others, a pin can be ambiguous
            return isinstance(error, Contradiction)
        return False

    return refusals.contradiction(network, irreducible(statements, conflicts), search)


def example_of(found: Found) -> World:
    """A point's first item, in simple numbers."""
    return found.space.world(simplest(found.space, found.point), ["x"])

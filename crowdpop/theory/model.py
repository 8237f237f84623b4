"""The joint distribution of rel, seen, rated and train for one item, and what follows from it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple, TypeAlias

from sympy import Expr, S

from crowdpop.theory.algebra import Chance, simplified
from crowdpop.theory.formulas import Item, Number

Event: TypeAlias = Mapping[str, bool]


class DiscoveredItem(NamedTuple):
    """An item whose ratings come from discovery, then a decision. It serves wherever Item does."""

    rel: Number
    seen_rel: Number
    seen_not_rel: Number
    rated_seen_rel: Number
    rated_seen_not_rel: Number

    @property
    def rated_rel(self) -> Number:
        return self.rated_seen_rel * self.seen_rel

    @property
    def rated_not_rel(self) -> Number:
        return self.rated_seen_not_rel * self.seen_not_rel


AnyItem: TypeAlias = Item | DiscoveredItem

RHO = Chance("rho")
ITEM = Item(*map(Chance, ["r", "a", "b"]))
DISCOVERED_ITEM = DiscoveredItem(*map(Chance, ["r", "s1", "s0", "d1", "d0"]))

MEANINGS = {
    "rel": "p(rel|i)",
    "rated_rel": "p(rated|rel,i)",
    "rated_not_rel": "p(rated|¬rel,i)",
    "seen_rel": "p(seen|rel,i)",
    "seen_not_rel": "p(seen|¬rel,i)",
    "rated_seen_rel": "p(rated|seen,rel,i)",
    "rated_seen_not_rel": "p(rated|seen,¬rel,i)",
}

PARAMETERS = {
    symbol: MEANINGS[field]
    for item in (ITEM, DISCOVERED_ITEM)
    for field, symbol in item._asdict().items()
}

# Each score is a probability: (event, condition).
DEFINITIONS: dict[str, tuple[Event, Event]] = {
    "f": ({"rel": True}, {"train": False}),
    "f_hat": ({"rel": True, "test": True}, {"train": False}),
    "pop": ({"rel": True, "rated": True}, {}),
    "avg": ({"rel": True}, {"rated": True}),
    "votes": ({"rated": True}, {}),
}


def joint(item: AnyItem) -> Iterator[tuple[Event, Expr]]:
    """Each outcome that can occur, with its probability by the chain rule."""
    if isinstance(item, Item):
        item = DiscoveredItem(item.rel, S.One, S.One, item.rated_rel, item.rated_not_rel)
    for rel, seen, rated, train in product([True, False], repeat=4):
        discovery = item.seen_rel if rel else item.seen_not_rel
        decision = item.rated_seen_rel if rel else item.rated_seen_not_rel
        weight = (
            _bernoulli(rel, item.rel)
            * _bernoulli(seen, discovery)
            * _bernoulli(rated, decision if seen else S.Zero)
            * _bernoulli(train, RHO if rated else S.Zero)
        )
        if weight != 0:
            outcome = {"rel": rel, "seen": seen, "rated": rated, "train": train}
            yield outcome | {"test": rated and not train}, weight


def _bernoulli(happens: bool, chance: Expr) -> Expr:
    return chance if happens else 1 - chance


def mass(item: AnyItem, *events: Event) -> Expr:
    """The probability of all the events together, as the unsimplified sum over outcomes."""
    wanted = [pair for event in events for pair in event.items()]
    weights = (
        weight
        for outcome, weight in joint(item)
        if all(outcome[name] == value for name, value in wanted)
    )
    return sum(weights, S.Zero)


def probability(item: AnyItem, event: Event, given: Event | None = None) -> Expr:
    """p(event | given, i).

    >>> probability(ITEM, {"rel": True, "rated": True})
    a*r
    """
    return simplified(mass(item, event, given or {}) / mass(item, given or {}))


def derive(score: str, item: AnyItem = ITEM) -> Expr:
    return probability(item, *DEFINITIONS[score])


def probability_name(event: Event, given: Event) -> str:
    """
    >>> probability_name({"rated": True}, {"rel": False})
    'p(rated|¬rel,i)'
    """
    left, right = ([n if value else f"¬{n}" for n, value in e.items()] for e in (event, given))
    return f"p({','.join(left)}|{','.join([*right, 'i'])})"

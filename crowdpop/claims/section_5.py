"""§5 and §7: discovery and the decision to rate."""

from collections.abc import Iterator

from crowdpop.claims.claim import claim
from crowdpop.claims.notation import two_items, world
from crowdpop.claims.steps import Assuming, Fact, Refutation, Step, equal, implies
from crowdpop.theory.algebra import Chance
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import Item, avg, pop, votes
from crowdpop.theory.model import DISCOVERED_ITEM, DiscoveredItem, mass, probability
from crowdpop.theory.verdicts import Status
from crowdpop.toy.datasets import Dataset

_RATED, _SEEN, _LIKED, _DISLIKED = {"rated": True}, {"seen": True}, {"rel": True}, {"rel": False}
_SHARED_DECISION = "rated ⊥ i | seen, rel"


@claim("§5", "We can marginalize the probability that an item has been rated")
def discovery_decomposition() -> Iterator[Step]:
    """The chance of a rating is the chance of discovery times that of the decision to rate."""
    item = DISCOVERED_ITEM
    yield equal(
        "Nobody rates an unseen item, so the sum over outcomes factors as the paper says.",
        mass(item, _RATED),
        probability(item, _RATED, _SEEN) * probability(item, _SEEN),
        votes(item),
        name="p(rated ∣ i)",
    )
    for name, given, parameter in [
        ("a", _LIKED, item.rated_rel),
        ("b", _DISLIKED, item.rated_not_rel),
    ]:
        by_outcomes = mass(item, _RATED, given) / mass(item, given)
        yield equal(f"The same gives ${name}$ of §4.", by_outcomes, parameter, name=name)


@claim(
    "§5",
    "if … rating decision and item discovery only depend on relevance, then rating only depends "
    "on relevance",
    uses=(discovery_decomposition,),
)
def discovery_if() -> Iterator[Step]:
    """If discovery and the decision are both independent of the item, or both of relevance, so
    is rating."""
    by_relevance = assume(_SHARED_DECISION, "seen ⊥ i | rel")
    yield Assuming("Both depend on relevance alone.", by_relevance)
    x, y = two_items(by_relevance)
    yield equal("Any two items have the same $a$,", x.rated_rel, y.rated_rel, name="a_x = a_y")
    yield equal("and the same $b$.", x.rated_not_rel, y.rated_not_rel, name="b_x = b_y")
    by_item = assume("rated ⊥ rel | seen, i", "seen ⊥ rel | i")
    yield Assuming("Neither depends on relevance.", by_item)
    x, _ = two_items(by_item)
    yield equal("Then $a = b$ for each item.", x.rated_rel, x.rated_not_rel, name="a_x = b_x")


@claim(uses=(discovery_decomposition,))
def discovery_only_if_shared() -> Iterator[Step]:
    """If the decision to rate is independent of the item, rating is so only if discovery is."""
    shared = assume(_SHARED_DECISION)
    yield Assuming("The decision probabilities are shared.", shared)
    x, y = two_items(shared)
    discovery = [
        [s.xreplace(shared.recipe.of_item(label)) for label in "xy"] for s in DISCOVERED_ITEM[1:3]
    ]
    yield implies(
        "Equal rating probabilities then force equal discovery.",
        [(x.rated_rel, "=", y.rated_rel), (x.rated_not_rel, "=", y.rated_not_rel)],
        [(of_x, "=", of_y) for of_x, of_y in discovery],
    )


@claim(
    "§5",
    "if (and only if) rating decision and item discovery only depend on relevance",
    expect=Status.REFUTED,
    instead=discovery_only_if_shared,
)
def discovery_only_if() -> Iterator[Step]:
    """Rating is independent of the item only if discovery and the decision both are.

    Their dependences can cancel. That takes a coincidence, so the paper is right in general
    position. The same goes for its remark that rating otherwise "depends on both".
    """
    example = world("1/2 1/2 1/2 1/2 1/2", "1/2 3/4 3/4 1/3 1/3")
    table = Dataset.of(example)
    first, second = (
        table.share(i, lambda pair: pair.seen, lambda pair: pair.rel) for i in table.items
    )
    yield Refutation(
        "Rating is independent of the item here: $a = b = 1/4$ for both.",
        (Fact("p(seen ∣ rel, i) of items 1 and 2", first, "!=", second),),
        (example,),
        assume("rated ⊥ i | rel", discovery=True),
    )


@claim(uses=(discovery_decomposition,))
def direction_keeps_orders() -> Iterator[Step]:
    """Decision probabilities that all items share change neither popularity's order nor the
    average rating's."""
    shared = assume(_SHARED_DECISION)
    yield Assuming("The decision probabilities are shared.", shared)
    x, y = two_items(shared)
    other = {d: Chance(f"e{d.name[1:]}") for d in DiscoveredItem(*DISCOVERED_ITEM)[3:]}
    u, v = (Item(*(parameter.xreplace(other) for parameter in item)) for item in (x, y))
    for score in (pop, avg):
        yield implies(
            f"An order by ${score.__name__}$ survives any other decision probabilities $e$.",
            [(score(x), ">=", score(y))],
            [(score(u), ">=", score(v))],
        )


@claim(
    "§7",
    "it does not matter whether liked items are rated more often or less",
    expect=Status.REFUTED,
    instead=direction_keeps_orders,
)
def direction_irrelevant() -> Iterator[Step]:
    """The direction of the rating bias does not matter to the effectiveness of popularity or the
    average rating.

    The authors are right that none of their conclusions assumes a direction. But they also say
    "for all purposes", and the direction can decide which of the two is truly better.
    """
    discoveries = ["1/2 1 1", "1/2 1/2 1/4"]
    examples = [world(*(f"{item} {bias}" for item in discoveries)) for bias in ("1 1/2", "1/2 1")]
    facts = [
        Fact(
            f"world {number}: true precision of pop and of avg",
            Dataset.of(example).expected("pop", "true"),
            relation,
            Dataset.of(example).expected("avg", "true"),
        )
        for number, (example, relation) in enumerate(zip(examples, "<>", strict=True), 1)
    ]
    text = "The two worlds differ only in whether liked or disliked items are rated more often."
    yield Refutation(text, tuple(facts), tuple(examples))

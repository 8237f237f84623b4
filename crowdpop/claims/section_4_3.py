"""§4.3: no independence assumption."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

import numpy as np

from crowdpop.claims.claim import claim
from crowdpop.claims.notation import two_items
from crowdpop.claims.section_3 import lemma_1_observed
from crowdpop.claims.steps import Example, Fact, Refutation, Step, implies
from crowdpop.theory.algebra import Chance, Positive
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import HITS, Item, avg, f_hat, pop, precision, votes
from crowdpop.theory.model import RHO
from crowdpop.theory.sampling import USUAL_RHO
from crowdpop.theory.verdicts import Status
from crowdpop.theory.worlds import World
from crowdpop.toy.datasets import Dataset

RANKERS = ("pop", "avg", "random")
Outcome = tuple[tuple[str, ...], ...]  # the rankers from best to worst, for each target


@claim(uses=(lemma_1_observed,))
def pop_beats_avg_observed() -> Iterator[Step]:
    """Observed precision never prefers the average rating to popularity.

    No assumption is needed, and ties may fall either way. It is about the population's scores:
    sampled ones can differ. It holds for the smoothed average of the experiments too, so it
    explains why that trails in Figure 1, whatever the truth may be.
    """
    x, y = two_items(assume())
    yield implies(
        "Where popularity puts $x$ first and the average puts $y$ first, $x$ has the larger "
        r"$\hat f$.",
        [(pop(x), ">=", pop(y)), (avg(x), "<=", avg(y))],
        [(f_hat(x, RHO), ">=", f_hat(y, RHO))],
    )
    weight, prior = Positive("mu"), Chance("m")
    of_x, of_y = ((pop(item) + weight * prior) / (votes(item) + weight) for item in (x, y))
    yield implies(
        "The same, for the average smoothed towards any $m$ with any weight $μ$.",
        [(pop(x), ">=", pop(y)), (of_x, "<=", of_y)],
        [(f_hat(x, RHO), ">=", f_hat(y, RHO))],
    )


def worlds_by_outcome(draws: int = 100_000) -> dict[Outcome, World]:
    """Search three-item worlds in tenths, in floats, for one of each joint strict order."""
    tenths = np.random.default_rng(0).integers(1, 10, size=(3, len(Item._fields), draws))
    items = [Item(*parameters) for parameters in tenths / 10]
    orders = list(permutations(range(3)))
    scores = [np.array([score(item) for item in items]) for score in (pop, avg)]
    is_strict = np.all(
        [np.diff(np.sort(s, axis=0), axis=0).min(axis=0) > 1e-9 for s in scores], axis=0
    )
    places = []
    for target in HITS:
        by_order = np.array(
            [precision([items[i] for i in o], float(USUAL_RHO), target) for o in orders]
        )
        chosen = [np.array([(s[a] > s[b]) & (s[b] > s[c]) for a, b, c in orders]) for s in scores]
        values = np.array(
            [*((by_order * mask).sum(axis=0) for mask in chosen), by_order.mean(axis=0)]
        )
        is_strict &= np.diff(np.sort(values, axis=0), axis=0).min(axis=0) > 1e-9
        places.append(np.argsort(-values, axis=0))
    found: dict[Outcome, World] = {}
    strict = np.flatnonzero(is_strict)
    _, firsts = np.unique(np.concatenate(places)[:, strict], axis=1, return_index=True)
    for draw in strict[firsts]:
        outcome = tuple(tuple(RANKERS[i] for i in place[:, draw]) for place in places)
        exact = (Item(*(Fraction(int(n), 10) for n in item)) for item in tenths[:, :, draw])
        found[outcome] = World(USUAL_RHO, tuple(exact))
    return found


@claim(
    "§4.3",
    "with no particular independence assumptions, any outcome is actually possible",
    expect=Status.REFUTED,
    uses=(pop_beats_avg_observed,),
    instead=pop_beats_avg_observed,
)
def any_outcome() -> Iterator[Step]:
    """With no assumption, popularity, the average rating and random can come in any order, in
    true and in observed precision.

    There are 36 joint strict orders. The paper is right about true precision, and goes on to say
    that observed precision tends to favour popularity. It
    never favours the average rating.
    """
    found = worlds_by_outcome()
    possible = [
        (true, observed)
        for true in permutations(RANKERS)
        for observed in permutations(RANKERS)
        if observed.index("pop") < observed.index("avg")
    ]
    yield Refutation(
        "`pop-beats-avg-observed` rules out every order with the average rating above popularity "
        "in observed precision. All the others occur, as the examples below show.",
        (
            Fact("orders that it leaves, and all orders", len(possible), "<", 36),
            Fact("orders found, and orders that it leaves", len(found), "=", len(possible)),
        ),
    )
    for outcome, example in found.items():
        table, facts = Dataset.of(example), []
        for target, order in zip(HITS, outcome, strict=True):
            values = [table.expected(ranker, target) for ranker in order]
            facts += [
                Fact(f"{target}: {order[k]} and {order[k + 1]}", values[k], ">", values[k + 1])
                for k in (0, 1)
            ]
        true, observed = (" > ".join(order) for order in outcome)
        yield Example(f"True: {true}. Observed: {observed}.", tuple(facts), (example,))

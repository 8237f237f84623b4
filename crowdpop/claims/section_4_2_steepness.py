"""§4.2, Conclusion 3: relevance independence, by which of relevance and rating is steeper."""

from collections.abc import Iterator
from fractions import Fraction

from crowdpop.claims.any_size import sandwich
from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import two_relevance_independent_items, world
from crowdpop.claims.section_3 import (
    expected_precision,
    lemma_1_observed,
    lemma_1_true,
    pop_beats_votes,
)
from crowdpop.claims.section_4_2 import q_max, q_min
from crowdpop.claims.steps import (
    Example,
    Fact,
    Refutation,
    Step,
    equal,
    implies,
)
from crowdpop.theory.algebra import Chance, Positive
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import (
    Item,
    Number,
    avg,
    f,
    f_hat,
    first_hit,
    pop,
    precision,
    train,
    votes,
)
from crowdpop.theory.model import RHO
from crowdpop.theory.sampling import USUAL_RHO
from crowdpop.theory.verdicts import Status
from crowdpop.toy.datasets import Dataset, average, dealt

r_min, r_max = Chance("r_min"), Chance("r_max")


@claim(
    "§4.2, Conclusion 3a",
    "if relevance is steeper enough than rating, true and observed precision come close to agree",
    uses=(lemma_1_true, lemma_1_observed, sandwich),
)
def conclusion_3a() -> Iterator[Step]:
    r"""Under relevance independence, if relevance is steeper than rating, popularity and the
    average rating are optimal in both precisions.

    With $q = p(rated ∣ i)$ and $φ = q/(1 - ρq)$, "steeper enough" is read as: the items' $r$ are
    distinct, and $r_x > r_y$ implies $r_x φ_x > r_y φ_y$. That says outright that $\hat f$ ranks as
    $r$, so the news is that popularity does too. Short of it, popularity still reaches
    $q_{min}/q_{max}$ of the optimal true precision.
    """
    x, y = two_relevance_independent_items()
    steep_x, steep_y = (item.rel * votes(item) / (1 - train(item, RHO)) for item in (x, y))
    yield implies(
        r"All of $f$, $\hat f$, popularity and the average rating then rank as $r$ does.",
        [(x.rel, ">", y.rel), (steep_x, ">", steep_y)],
        [(score(x, RHO), ">", score(y, RHO)) for score in (f, f_hat, pop, avg)],
    )
    q = x.rated_rel
    yield equal(
        "In general, $f$ is popularity times $1/q$.",
        f(x, RHO),
        pop(x) / q,
        name="f(x) = pop(x)/q_x",
    )
    yield implies(
        "That factor lies between $1/q_{max}$ and $1/q_{min}$, as Sandwich asks.",
        [(q_min, "<=", q), (q, "<=", q_max)],
        [(1 / q_max, "<=", 1 / q), (1 / q, "<=", 1 / q_min)],
    )


@claim(
    uses=(expected_precision,), trusts=(Trusted.INDUCTION, Trusted.EXPECTATION, Trusted.SYMMETRY)
)
def blind_orders() -> Iterator[Step]:
    """If relevance is dealt to items at random, an order that ignores it has the true precision
    of random recommendation.

    This is the model for Conclusions 3b and 3c. Rating is independent of relevance. Each item
    keeps its $q = p(rated ∣ i)$, and a fixed set of values $r$, with mean $m$, is dealt to the
    items by a uniform permutation.
    """
    x, y = two_relevance_independent_items()
    mean_r, rest = Chance("m"), Chance("T")
    yield equal(
        "For a fixed order, precision is linear in the $r$'s, with weights that depend on the "
        "$q$'s alone. So in expectation each $r$ can be replaced by $m$.",
        precision([x, y], RHO, "true"),
        x.rel * (1 - train(x, RHO)) + y.rel * train(x, RHO) * (1 - train(y, RHO)),
        name="P(x, y)",
    )
    dealt_x = x._replace(rel=mean_r)
    skip = train(dealt_x, RHO)
    yield equal(
        "A list then scores $m(1 - T)$, where $T$ is the chance that all of it is in training. "
        "That is a product over the items, so it is the same for every order.",
        first_hit([(precision([dealt_x], RHO, "true"), skip), (mean_r * (1 - rest), 0)]),
        mean_r * (1 - skip * rest),
    )


@claim(
    "§4.2, Conclusion 3b",
    "popularity and the average rating tend to become equivalent to random recommendation",
    uses=(blind_orders,),
)
def conclusion_3b_pop() -> Iterator[Step]:
    """Under relevance independence, if rating is steeper than relevance, popularity equals random
    recommendation in expected true precision.

    Relevance is dealt at random, as in `blind-orders`. "Rating dominates" is read as: the $q$'s
    are distinct, and $q_x > q_y$ implies $q_x/q_y > r_{max}/r_{min}$.
    """
    x, y = two_relevance_independent_items()
    yield implies(
        "Whatever the deal, popularity ranks as $q$ does, so it ignores relevance.",
        [(x.rel, ">=", r_min), (y.rel, "<=", r_max), (votes(x) / votes(y), ">", r_max / r_min)],
        [(pop(x), ">", pop(y))],
    )


@claim(
    "§4.2, Conclusion 3c",
    "can be expected to be not optimal but still better than random recommendation",
    uses=(blind_orders, pop_beats_votes),
    trusts=(Trusted.EXPECTATION, Trusted.SYMMETRY, Trusted.CHEBYSHEV),
)
def conclusion_3c() -> Iterator[Step]:
    """Under relevance independence, on average, popularity is no worse than random in true
    precision, and the average rating is no worse than random in observed precision.

    Relevance is dealt at random, as in `blind-orders`, the $q$'s are any, and ties fall at
    random. For popularity: in each deal it does at least as well as total votes, by
    `pop-beats-votes`, and those ignore relevance. Steps 1 to 3 are for the average rating.
    The paper says "better than random"; equality can occur, as in `conclusion-3b-pop`.
    """
    x, y = two_relevance_independent_items()

    def weights(first: Item, second: Item) -> list[Number]:
        """What each of two positions adds to observed precision, per unit of relevance."""
        deals = [(first._replace(rel=r), second._replace(rel=1 - r)) for r in (1, 0)]
        return [precision(deal, RHO, "observed") for deal in deals]

    yield equal(
        "It ranks by $r$. So its list has the $r$'s falling, on items in a uniformly random order.",
        avg(x),
        x.rel,
        name="avg(x)",
    )
    yield equal(
        "Observed precision is a sum of $r$ times a weight that depends on the $q$'s alone.",
        precision([x, y], RHO, "observed"),
        x.rel * weights(x, y)[0] + y.rel * weights(x, y)[1],
        name=r"\hat P(x, y)",
    )
    T = Positive("T")
    upper, lower = (
        T * (one + other) / 2 for one, other in zip(weights(x, y), weights(y, x), strict=True)
    )
    yield implies(
        "Two neighbours, reached with chance $T$, come in either order equally often, so the "
        "expected weight falls with the position. Random recommendation has the mean $r$ at every "
        "position, and Chebyshev's inequality does the rest.",
        [],
        [(upper, ">=", lower)],
    )
    example = world("1/5 1/2 1/2", "2/5 1/5 1/5")
    popular, random = (Dataset.of(example).expected(ranker, "true") for ranker in ("pop", "random"))
    yield Example(
        "The average over deals matters: in a single world popularity can be below random.",
        (Fact("true precision of pop and of random", popular, "<", random),),
        (example,),
        assume("relevance-independent"),
    )


@claim(uses=(conclusion_3c,), trusts=(Trusted.INDUCTION, Trusted.EXPECTATION))
def conclusion_3b_avg_bound() -> Iterator[Step]:
    """With relevance dealt at random, the average rating's observed precision is between 1 and
    $r_{max}/m$ times that of random recommendation.

    $m$ is the mean of the $r$'s. So the two are equivalent when relevance is flat, and steep
    rating alone does not make them so. The lower end is `conclusion-3c`.
    """
    r, m, W, ranked, random = Chance("r"), Chance("m"), *map(Positive, "WAR")
    yield implies(
        "A position of expected weight $W$ adds $rW$ to the average rating's sum $A$, and $mW$ to "
        "random's sum $R$. The bound survives it.",
        [(r, "<=", r_max), (ranked, "<=", r_max / m * random)],
        [(ranked + r * W, "<=", r_max / m * (random + m * W))],
    )


@claim(
    "§4.2, Conclusion 3b",
    "popularity and the average rating tend to become equivalent to random recommendation",
    expect=Status.REFUTED,
    instead=conclusion_3b_avg_bound,
)
def conclusion_3b_avg() -> Iterator[Step]:
    """Under relevance independence, if rating is steeper than relevance, the average rating
    equals random recommendation in expected observed precision.

    The model and the reading of "rating dominates" are those of `conclusion-3b-pop`. The authors
    write "tend to", but the gap does not close as rating gets steeper.
    """
    relevances = [Fraction(3, 4), Fraction(1, 4)]
    facts = []
    for digits in (2, 4, 6):
        chances = [Fraction(1, 10), Fraction(1, 10**digits)]
        deals = dealt(relevances, chances, USUAL_RHO)
        ratio = average(deals, "avg", "observed") / average(deals, "random", "observed")
        steepness = chances[0] / chances[1], ">", max(relevances) / min(relevances)
        facts += [
            Fact(f"with q₂ = {chances[1]}: the ratio of the q's and of the r's", *steepness),
            Fact(f"with q₂ = {chances[1]}: avg over random in observed precision", ratio, ">", 1),
        ]
    yield Refutation(
        "Deal $r = 3/4$ and $1/4$ to two items with $q_1 = 1/10$ and an ever smaller $q_2$; "
        "$ρ = 4/5$. The ratio climbs towards $r_{max}/m$.",
        tuple(facts),
    )

"""§4.2: rating does not depend on relevance."""

from collections.abc import Iterator
from fractions import Fraction

from crowdpop.claims.any_size import sandwich
from crowdpop.claims.claim import claim
from crowdpop.claims.notation import two_relevance_independent_items, world
from crowdpop.claims.section_3 import (
    lemma_1_observed,
    lemma_1_true,
)
from crowdpop.claims.steps import (
    Assuming,
    Decision,
    Example,
    Fact,
    Simplified,
    Step,
    equal,
    implies,
)
from crowdpop.theory.algebra import Chance
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import (
    Number,
    f,
    f_hat,
    pop,
    precision,
    votes,
)
from crowdpop.theory.model import ITEM, RHO, derive
from crowdpop.theory.verdicts import Status, decide
from crowdpop.toy.datasets import Dataset

q_min, q_max = Chance("q_min"), Chance("q_max")
_INDEPENDENT = "relevance-independent"
_MEANS = "Relevance independence means $a = b = p(rated ∣ i)$."


@claim(
    "§4.2, Conclusion 2", "the average rating is optimal in true precision", uses=(lemma_1_true,)
)
def conclusion_2_avg() -> Iterator[Step]:
    """Under relevance independence, the average rating is optimal in true precision."""
    independent = assume(_INDEPENDENT)
    yield Assuming(_MEANS, independent)
    for score in ("f", "avg"):
        yield Simplified(f"Put that into ${score}$.", independent, score)
    yield Decision("So the two rank alike.", decide(independent, "avg", "true"))


@claim(uses=(lemma_1_observed, sandwich))
def conclusion_2_pop_bound() -> Iterator[Step]:
    """Popularity always reaches $κ = (1 - ρ q_{max})/(1 - ρ q_{min})$ of the optimal observed
    precision, so it is optimal in the sparse limit.

    Here $q = p(rated ∣ i)$ lies between $q_{min}$ and $q_{max}$ over the items. No independence
    assumption is needed. This makes exact the paper's "almost equal to the identity function for
    small values", and its remark in §4.3 that observed precision favours popularity.
    """

    def factor(q: Number, rho: Number = RHO) -> Number:
        return (1 - rho) / (1 - rho * q)

    q = Chance("q")
    text = r"$\hat f$ is popularity times a factor that depends on $q$ alone."
    yield equal(
        text,
        derive("f_hat"),
        factor(votes(ITEM)) * pop(ITEM),
        name=r"\hat f = \frac{1 - ρ}{1 - ρq} pop",
    )
    yield implies(
        "The factor rises with $q$.",
        [(q_min, "<=", q), (q, "<=", q_max)],
        [(factor(q_min), "<=", factor(q)), (factor(q), "<=", factor(q_max))],
    )
    kappa = (1 - RHO * q_max) / (1 - RHO * q_min)
    yield equal("Sandwich then gives the share", factor(q_min) / factor(q_max), kappa, name="κ")
    tight = world("1 1/10 1/10", "1/9 9/10 9/10")
    (first, second), copies = tight.items, 200
    reached, best = (
        precision([one] * copies + [other] * copies, tight.rho, "observed")
        for one, other in [(first, second), (second, first)]
    )
    bound = factor(votes(first), tight.rho) / factor(votes(second), tight.rho)
    yield Example(
        f"The bound is sharp. Take {copies} copies of each of these items, and break popularity's "
        "tie in favour of the first.",
        (
            Fact("pop of items 1 and 2", pop(first), "=", pop(second)),
            Fact(
                "share of the optimum, to 8 decimals, and κ + 10⁻⁶",
                round(reached / best, 8),
                "<",
                bound + Fraction(1, 10**6),
            ),
        ),
        (tight,),
    )


@claim(
    "§4.2, Conclusion 2",
    "popularity is optimal in observed precision",
    expect=Status.REFUTED,
    uses=(lemma_1_observed,),
    instead=conclusion_2_pop_bound,
)
def conclusion_2_pop() -> Iterator[Step]:
    """Under relevance independence, popularity is optimal in observed precision.

    Read exactly, since §5.3 says that the conclusions of §4 "hold strictly for any value". In
    §4.2 the authors hedge: $x/(1 - ρx)$ is "almost equal to the identity function for small
    values of x". As an approximation for sparse data, their conclusion is right.
    """
    independent = assume(_INDEPENDENT)
    yield Assuming(_MEANS, independent)
    text = r"$\hat f$ is popularity $a r$ over a denominator that still differs between items."
    yield Simplified(text, independent, "f_hat")
    yield Decision("That can reverse the order.", decide(independent, "pop", "observed"))


@claim(
    "§4.2",
    "observed and true precision report opposite outcomes",
    uses=(lemma_1_true, lemma_1_observed),
)
def opposite_outcomes() -> Iterator[Step]:
    """Under relevance independence, the order that is best observed can be the worst in truth.

    It happens when the rating probability $q$ falls faster than relevance $r$ rises.
    """
    x, y = two_relevance_independent_items()
    yield implies(
        r"Then $f$ and $\hat f$ order every pair oppositely.",
        [(x.rel, ">", y.rel), (pop(x), "<=", pop(y))],
        [(f(x, RHO), ">", f(y, RHO)), (f_hat(x, RHO), "<", f_hat(y, RHO))],
    )
    example = world("3/4 1/10 1/10", "1/2 1/4 1/4", "1/4 3/4 3/4")
    table = Dataset.of(example)
    reached, worst = table.expected("f_hat", "true"), table.worst("random", "true")
    facts = (
        Fact("true precision of the best observed order, and of the worst", reached, "=", worst),
        Fact("that, and the best true precision", reached, "<", table.best("true")),
    )
    yield Example("Such worlds exist.", facts, (example,), assume(_INDEPENDENT))

"""§4.1: rating depends on relevance alone."""

from collections.abc import Iterator
from fractions import Fraction

from sympy import Symbol

from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import two_items
from crowdpop.claims.section_3 import expected_precision, lemma_1_observed, lemma_1_true
from crowdpop.claims.steps import (
    Assuming,
    Decision,
    Fact,
    NotOptimal,
    Refutation,
    Step,
    equal,
    implies,
)
from crowdpop.theory.algebra import Positive, simplified
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import SCORES, Number, first_hit, observed_hit, train, true_hit
from crowdpop.theory.model import RHO, derive
from crowdpop.theory.verdicts import Status, decide

LEMMA_1 = (lemma_1_true, lemma_1_observed)


@claim(
    "§4.1, Conclusion 1",
    "both popularity and average rating produce the optimal non-personalized recommendation",
    uses=LEMMA_1,
)
def conclusion_1() -> Iterator[Step]:
    r"""Under item independence, $f$, $\hat f$, popularity and the average rating all rank items
    as $p(rel ∣ i)$ does, so both are optimal in both precisions.

    Two side conditions are implicit in the paper: some liked items get rated, and, for the
    average rating, some disliked ones do too.
    """
    independent = assume("item-independent")
    yield Assuming("Item independence means that $a$ and $b$ are shared.", independent)
    x, y = two_items(independent)
    recipe, slopes = independent.recipe, []
    for score, name in [("f", "f"), ("f_hat", r"\hat f"), ("pop", "pop"), ("avg", "avg")]:
        derived = recipe.apply(derive(score))
        gap = derived.xreplace(recipe.of_item("x")) - derived.xreplace(recipe.of_item("y"))
        slopes.append(simplified((SCORES[score](x, RHO) - SCORES[score](y, RHO)) / (x.rel - y.rel)))
        text = f"The difference in ${name}$ is a multiple of $r_x - r_y$."
        yield equal(text, gap, (x.rel - y.rel) * slopes[-1], name=f"{name}(x) - {name}(y)")
    yield implies("Each multiplier is positive.", [], [(slope, ">", 0) for slope in slopes])
    yield NotOptimal(
        "The side condition $b > 0$: if only liked items are rated, all averages tie at 1.",
        decide(assume("item-independent", "p(rated|¬rel) = 0"), "avg", "true"),
    )
    yield NotOptimal(
        "The side condition $a > 0$: if only disliked items are rated, all popularities tie at 0.",
        decide(assume("item-independent", "p(rated|rel) = 0"), "pop", "true"),
    )


@claim(uses=(expected_precision, lemma_1_true), trusts=(Trusted.INDUCTION,))
def agreement() -> Iterator[Step]:
    """If liked items are all rated with the same probability, observed precision is a fixed
    multiple of true precision, for every ranking.

    This is half of Conclusion 1's assumption: disliked items may be rated in any way at all.
    """
    half = assume("rated ⊥ i | rel=1")
    yield Assuming("Only $a$ is shared.", half)
    x, _ = two_items(half)
    multiple, L = (1 - RHO) * x.rated_rel / (1 - RHO * x.rated_rel), Symbol("L")
    yield equal(
        "Let the rest of a list have true precision $L$, and that multiple of it observed. With "
        "one more item on top, the multiple is the same.",
        first_hit([(observed_hit(x, RHO), train(x, RHO)), (multiple * L, 0)]),
        multiple * first_hit([(true_hit(x, RHO), train(x, RHO)), (L, 0)]),
    )
    text = "So the order that is best observed is truly the best."
    yield Decision(text, decide(half, "f_hat", "true"))


@claim(
    "§4.1",
    "a monotonically increasing function of x as long as c1 > 0, whatever the value of c2",
    expect=Status.REFUTED,
    instead=conclusion_1,
)
def monotone_fraction() -> Iterator[Step]:
    """The function $x/(c_1 + c_2 x)$ increases with $x$ whenever $c_1 > 0$.

    A harmless slip. It increases only between its poles, and in the paper's use the denominator
    is a probability, so Conclusion 1 stands.
    """

    def fraction(x: Number, c_1: Number, c_2: Number) -> Number:
        return x / (c_1 + c_2 * x)

    low, high = (fraction(x, 1, -2) for x in (Fraction(1, 4), Fraction(3, 4)))
    fall = Fact("its values at 1/4 and at 3/4", low, ">", high)
    yield Refutation("Take $c_1 = 1$ and $c_2 = -2$.", (fall,))
    x, y, c_1, c_2 = Positive("x"), Positive("y"), Positive("c_1"), Symbol("c_2")
    at_x, at_y = Positive("D_x"), Positive("D_y")
    yield implies(
        "Where both denominators $D$ are positive, it does increase.",
        [(at_x, "=", c_1 + c_2 * x), (at_y, "=", c_1 + c_2 * y), (x, ">", y)],
        [(x / at_x, ">", y / at_y)],
    )

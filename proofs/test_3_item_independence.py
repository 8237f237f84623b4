"""§4.1: rating depends on relevance alone."""

from crowdpop import Claim, Goal

from .test_2_optimal_rankings import lemma_1_observed, lemma_1_true

conclusion_1 = Claim(
    source="§4.1, Conclusion 1",
    quote="If the probability of rating depends just on whether the item is liked, then 1) the "
    "expected observed and true precision agree, and 2) both popularity and average rating "
    "produce the optimal non-personalized recommendation.",
    given="rated ⊥ i | rel",
    goals=[
        Goal("true(f_hat) >= true(any)", note="The order that is best observed is truly the best."),
        "true(pop) >= true(any)",
        "observed(pop) >= observed(any)",
        "true(avg) >= true(any)",
        "observed(avg) >= observed(any)",
    ],
    fails=[
        Goal(
            "true(avg) >= true(any)",
            "p(rated|~rel) = 0",
            note="If only liked items are rated, all averages tie at 1.",
        ),
        Goal(
            "true(pop) >= true(any)",
            "p(rated|rel) = 0",
            note="If only disliked items are rated, all popularities tie at 0.",
        ),
    ],
    says="With independent items, if the chance of a rating depends only on liking and is never 0, "
    "both precisions have the same best order, which popularity and the average rating give.",
    reading="""Two side conditions are implicit in the paper: some liked items get rated and, for
        the average rating, some disliked ones do too.""",
    uses=[lemma_1_true, lemma_1_observed],
)

agreement = Claim(
    given="p(rated|rel,i) = k",
    goals="observed(any) = (1-rho)*k/(1 - rho*k) * true(any)",
    says="With independent items, if liked ones are all rated with the same probability, observed "
    "precision is a fixed multiple of true precision, for every order that all users share.",
    reading="This is half of Conclusion 1's assumption: disliked items may be rated in any way.",
    uses=[lemma_1_true, lemma_1_observed],
)

monotone_fraction = Claim(
    source="§4.1",
    quote="x/(c1 + c2 x) is a monotonically increasing function of x as long as c1 > 0, whatever "
    "the value of c2",
    given="c1 != c2 * x_i",
    goals=Goal(
        "x_i / (c1 - c2*x_i) increases with x_i",
        note="Constants are positive, so the minus sign stands for a negative c2.",
    ),
    expect="refuted",
    says="Read literally: `x/(c1 + c2*x)` increases with `x` whenever `c1 > 0`, for all `x`.",
    reading="""This is false only on a literal reading. The function falls across its pole. In the
        paper's use the denominator is a probability, so there is no pole, and Conclusion 1
        stands.""",
    instead=conclusion_1,
)

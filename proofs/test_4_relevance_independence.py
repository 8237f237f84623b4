"""§4.2: rating does not depend on relevance.

The score `votes` is p(rated|i).
"""

from crowdpop import Claim, Goal

from .test_1_any_size import sandwich
from .test_2_optimal_rankings import lemma_1_observed, lemma_1_true, pop_beats_votes

INDEPENDENT = "rated ⊥ rel | i"
DEALT = "relevance is dealt at random"
# Any two items' rating chances differ by a larger factor than their relevances can.
RATING_DOMINATES = ["m <= p(rel|i) <= s*m", "votes is spaced by s"]

conclusion_2_avg = Claim(
    source="§4.2, Conclusion 2",
    quote="If the probability of rating does not depend on relevance, then the average rating is "
    "optimal in true precision",
    given=INDEPENDENT,
    goals="true(avg) >= true(any)",
    says="With independent items, if rating depends only on the item, the average rating is the "
    "best single order in true precision.",
    uses=lemma_1_true,
)

conclusion_2_pop_bound = Claim(
    goals=Goal(
        "(1 - rho*q_min) * observed(pop) >= (1 - rho*q_max) * observed(best)",
        "q_min <= votes <= q_max <= 1",
    ),
    fails=Goal(
        "observed(pop) >= (7/23 + 0.01) * observed(best)",
        [INDEPENDENT, "0.1 <= votes <= 0.9", "rho = 0.8"],
        note="Here that share is 7/23, and it cannot be raised by 0.01.",
    ),
    says="With independent items, popularity reaches `(1 - rho*q_max)/(1 - rho*q_min)` of the "
    "best observed precision, where q is `p(rated|i)`, so it is optimal in the sparse limit.",
    reading="""Rating may depend on relevance in any way. This makes exact the paper's "almost
        equal to the identity function for small values", and its remark in §4.3 that observed
        precision tends to favour popularity.""",
    uses=[lemma_1_observed, sandwich],
)

conclusion_2_pop = Claim(
    source="§4.2, Conclusion 2",
    quote="whereas popularity is optimal in observed precision",
    given=INDEPENDENT,
    goals="observed(pop) >= observed(any)",
    expect="refuted",
    says="Read exactly: if rating depends only on the item, popularity is optimal in observed "
    "precision.",
    reading="""It is read exactly, since §5.3 says that the conclusions of §4 "hold strictly for
        any value". In §4.2 the authors hedge: `x/(1 - rho*x)` is "almost equal to the identity
        function for small values of x". As an approximation for sparse data, their conclusion is
        right.""",
    uses=lemma_1_observed,
    instead=conclusion_2_pop_bound,
)

conclusion_3a = Claim(
    source="§4.2, Conclusion 3a",
    quote="if relevance is steeper enough than rating, true and observed precision come close to "
    "agree, whereby popularity and the average rating approximate the optimal in both metrics",
    given=[INDEPENDENT, "c <= votes <= s*c"],
    goals=[
        "s * true(pop) >= true(best)",
        "s*(1 - rho*c) * observed(avg) >= (1 - rho*s*c) * observed(best)",
        "s*(1 - rho*c) * true(f_hat) >= (1 - rho*s*c) * true(best)",
        "(1 - rho*c) * observed(pop) >= (1 - rho*s*c) * observed(best)",
        "true(avg) >= true(best)",
    ],
    says="With independent items under relevance independence, if rating chances lie within a "
    "factor `s`, popularity and the average rating reach shares of both optima that tend to 1 "
    "as `s` does.",
    reading="""The paper does not define "steeper enough". Here the items' rating chances lie
        within a factor `s` of one another, and every share of the optimum tends to 1 as `s` does,
        whatever the relevances are. To define it as "the best observed order is the order of
        relevance" would assume the conclusion.""",
    uses=[lemma_1_true, lemma_1_observed, sandwich],
)

blind_orders = Claim(
    given=[INDEPENDENT, DEALT],
    goals=["true(votes) = true(random)", "true(w_i) = true(random)"],
    says="Under relevance independence, with relevance dealt to the items at random, an order that "
    "ignores it has the true precision of a random order.",
    reading="""This is the model for Conclusions 3b and 3c. Each item keeps its rating chance and
        any other score w_i, while a fixed set of relevances is dealt by a uniform permutation.""",
)

conclusion_3b_pop = Claim(
    source="§4.2, Conclusion 3b",
    quote="if rating dominates over relevance, popularity … tend[s] to become equivalent to random "
    "recommendation in true … precision",
    given=[INDEPENDENT, DEALT, *RATING_DOMINATES],
    goals="true(pop) = true(random)",
    says="Under relevance independence, with relevance dealt at random, popularity equals random "
    "in true precision if any two rating chances differ by more than relevances can, which no "
    "large catalogue allows.",
    reading="""That reading of "rating dominates" is extreme. With n items the largest rating
        chance must be over `s^(n-1)` times the smallest, which no large catalogue meets. It is the
        limit that the paper's "tend to" points at; short of it `conclusion-3c` applies.""",
    uses=blind_orders,
)

conclusion_3c = Claim(
    source="§4.2, Conclusion 3c",
    quote="popularity and the average rating can be expected to be not optimal but still better "
    "than random recommendation in true and observed precision, respectively",
    given=INDEPENDENT,
    goals=[
        Goal("true(pop) >= true(random)", DEALT),
        Goal("observed(avg) >= observed(random)", DEALT),
    ],
    fails=[
        Goal("true(pop) >= true(best)", DEALT, note="Popularity is not optimal."),
        Goal("observed(avg) >= observed(best)", DEALT, note="Nor is the average rating."),
        Goal("true(pop) <= true(random)", DEALT, note="Popularity can be strictly better."),
        Goal("observed(avg) <= observed(random)", DEALT, note="So can the average rating."),
        Goal("true(pop) >= true(random)", note="In a single world, popularity can lose to random."),
    ],
    says="Under relevance independence, on average over deals of relevance, popularity in true "
    "precision and the average rating in observed precision are no worse than random, and neither "
    "is always optimal.",
    reading="""The paper's "average case" is read as the mean over all ways to deal the
        relevances to the items, whose rating chances are any. "Better" cannot be strict in every
        catalogue: see `conclusion-3b-pop`.""",
    uses=[blind_orders, pop_beats_votes],
)

conclusion_3b_avg_bound = Claim(
    given=[INDEPENDENT, DEALT, "r_min <= p(rel|i) <= r_max"],
    goals=[
        "observed(random) <= observed(avg) <= r_max * tested(random)",
        "r_min * observed(avg) <= r_max * observed(random)",
        "observed(best) >= r_min * tested(votes)",
    ],
    metrics={"tested": "p(test | ~train, i)"},
    says="Under relevance independence, with relevance dealt at random, the average rating's "
    "observed precision lies between random's and `r_max` times the share of random "
    "recommendations that have a test rating.",
    reading="""Here r is `p(rel|i)`. Two remarks are in words and are not proved, since no goal can
        name the mean of r over a catalogue. Random's own precision is that share times the mean
        of r, so the upper end is max r over mean r times random's. And where a few of many items
        take most ratings, the optimum is far above both.""",
    uses=conclusion_3c,
)

conclusion_3b_avg = Claim(
    source="§4.2, Conclusion 3b",
    quote="if rating dominates over relevance, … the average rating tend[s] to become equivalent "
    "to random recommendation in … observed precision",
    given=[INDEPENDENT, DEALT],
    goals=[
        Goal("observed(avg) = observed(random)", RATING_DOMINATES),
        Goal(
            "observed(avg) <= 1.25 * observed(random)",
            ["0.25 <= p(rel|i) <= 0.75", "votes is spaced by 100"],
            note="Nor does it come within a quarter, when rating is far steeper still.",
        ),
    ],
    expect="refuted",
    says='Read exactly, without "tend to": under relevance independence, with relevance dealt at '
    "random, the average rating equals random in observed precision if rating dominates.",
    reading="""The authors write "tend to". As a ratio to random, the gap does not close. As a
        share of the way from random to the optimum it does, in a large catalogue where a few
        items take most ratings, and on that scale the paper is right. `conclusion-3b-avg-bound`
        bounds both.""",
    instead=conclusion_3b_avg_bound,
)

opposite_outcomes = Claim(
    source="§4.2",
    quote="the contradiction can become extreme: observed and true precision report opposite "
    "outcomes",
    given=[INDEPENDENT, "pop decreases with p(rel|i)"],
    goals=["true(f_hat) <= true(any)", "observed(f) <= observed(any)"],
    fails=Goal("true(f_hat) >= true(any)", note="This is not because all orders tie."),
    says="Under relevance independence, if rating falls faster than relevance rises, the best "
    "order in either precision is the worst in the other.",
    reading="""The paper says "can", so one family of catalogues is enough. This one is chosen for
        the purpose: its second given already reverses popularity, and the goals carry that over
        to the two optima.""",
    uses=[lemma_1_true, lemma_1_observed],
)

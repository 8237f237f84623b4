"""§4.3: rating may depend on relevance and on the item."""

from crowdpop import Claim, Goal

from . import counted
from .test_2_optimal_rankings import lemma_1_observed, lemma_1_true

pop_beats_avg_observed = Claim(
    goals=[
        "observed(pop) >= observed(avg)",
        Goal(
            "observed(pop) >= observed(smoothed)",
            "m <= 1",
            rankers={"smoothed": "(pop + mu*m) / (votes + mu)"},
            note="The same holds for the average smoothed towards any m, with any weight mu.",
        ),
    ],
    examples=counted.ten_users,
    says="With fully independent items and the population's scores, observed precision never "
    "prefers the average rating to popularity.",
    reading="""That is more independence than §3.2 states, and real users do not have it. The
        counted example shows that independent ratings alone are not enough. Scores from a sample
        can differ too.""",
    uses=lemma_1_observed,
)

any_outcome = Claim(
    source="§4.3",
    quote="in the general case, with no particular independence assumptions, any outcome is "
    "actually possible",
    fails="observed(pop) >= observed(avg)",
    examples=counted.joint_orders,
    expect="refuted",
    says="With fully independent items, popularity, the average rating and random can come in any "
    "order, in true and in observed precision.",
    reading="""Of the 36 joint strict orders, the 18 with the average above popularity in observed
        precision cannot occur, and the other 18 do. This refutes the paper only for fully
        independent items. Under its own premise, that ratings are independent, the average can
        win offline: see the ten users of `pop-beats-avg-observed`.""",
    instead=pop_beats_avg_observed,
)

pop_observed_floor = Claim(
    goals="observed(pop) >= (1 - rho) * observed(best)",
    says="With independent items, popularity reaches `1 - rho` of the best observed precision, "
    "however dense the ratings are.",
    uses=lemma_1_observed,
)

avg_wins_with_proportional_bias = Claim(
    given=["p(rated|rel,i) = k * p(rated|~rel,i)", "k >= 1"],
    goals="true(avg) >= true(pop)",
    says="With independent items, if liking makes a rating more likely by one factor for all of "
    "them, the average rating is never truly worse than popularity.",
    uses=lemma_1_true,
)

false_positives_punish_pop = Claim(
    goals="anti(avg) <= anti(pop)",
    metrics={"anti": "p(~rel, test | ~train, i)"},
    says="With independent items, popularity's first item is at least as likely as the average "
    "rating's to be marked as disliked in the test set.",
    reading="So a metric that counts false positives leans the other way from observed precision.",
    uses=pop_beats_avg_observed,
)

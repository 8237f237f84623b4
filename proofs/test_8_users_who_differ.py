"""Beyond the paper: two groups of users, within each of which items are independent.

A pooled ranker is one order for everyone. A personalised one is computed within the user's group.
So is `best`, while `any` is one order for everyone.
"""

from crowdpop import Claim, Goal

from .test_2_optimal_rankings import lemma_1_observed, lemma_1_true
from .test_3_item_independence import conclusion_1
from .test_4_relevance_independence import conclusion_2_avg
from .test_5_general_case import pop_beats_avg_observed

GENERAL = "i -> rel -> rated; i -> rated"
ITEM_INDEPENDENT = "i -> rel -> rated"
RELEVANCE_INDEPENDENT = "i -> rel; i -> rated"
ACTIVITY = "u -> active -> rated"
WITH_TASTE = "active -> rel"
ARBITRARY = "i -> picked; active -> picked"
OTHER = {"other": "p(picked | active, i)"}
OWN_POP = {"own_pop": "p(rel, rated | active, i)"}
OWN_AVG = {"own_avg": "p(rel | rated, active, i)"}

lemma_1_user_groups = Claim(
    given=[GENERAL, ACTIVITY],
    goals=[
        Goal(
            "true(own_f) >= true(other)",
            [WITH_TASTE, ARBITRARY],
            rankers={"own_f": "p(rel|~train,active,i)", **OTHER},
            note="Nothing depends on `picked`, so `other` is any order for each group.",
        ),
        Goal(
            "observed(own_f_hat) >= observed(other)",
            [WITH_TASTE, ARBITRARY],
            rankers={"own_f_hat": "p(rel,test|~train,active,i)", **OTHER},
        ),
    ],
    fails=[
        "true(f) >= true(any)",
        "observed(f_hat) >= observed(any)",
        Goal("observed(pop) >= observed(avg)", note="The average rating can then win offline."),
    ],
    says="Lemma 1 holds for scores computed within each group of users, and can fail for pooled "
    "scores even if the groups differ only in how they rate.",
    uses=[lemma_1_true, lemma_1_observed, pop_beats_avg_observed],
)

conclusion_1_activity = Claim(
    given=[ITEM_INDEPENDENT, ACTIVITY],
    goals=[
        "true(f_hat) >= true(any)",
        "true(pop) >= true(any)",
        "observed(pop) >= observed(any)",
        "true(avg) >= true(any)",
        "observed(avg) >= observed(any)",
    ],
    says="Conclusion 1 survives, for pooled scores, when users differ in activity alone.",
    uses=conclusion_1,
)

conclusion_1_taste = Claim(
    given=[ITEM_INDEPENDENT, ACTIVITY, WITH_TASTE],
    goals=[
        Goal("true(own_pop) >= true(best)", rankers=OWN_POP),
        Goal("observed(own_pop) >= observed(best)", rankers=OWN_POP),
        Goal("true(own_avg) >= true(best)", rankers=OWN_AVG),
        Goal("observed(own_avg) >= observed(best)", rankers=OWN_AVG),
    ],
    fails=["true(pop) >= true(any)", "true(avg) >= true(any)"],
    says="When activity goes with taste, Conclusion 1's rankers stay optimal if they are computed "
    "within each group, and not if they are pooled.",
    uses=conclusion_1,
)

conclusion_2_activity = Claim(
    given=[RELEVANCE_INDEPENDENT, ACTIVITY],
    goals="true(avg) >= true(any)",
    says="Under relevance independence, the pooled average rating stays truly optimal when users "
    "differ in activity alone.",
    uses=conclusion_2_avg,
)

conclusion_2_taste = Claim(
    given=[RELEVANCE_INDEPENDENT, ACTIVITY, WITH_TASTE],
    goals=Goal("true(own_avg) >= true(best)", rankers=OWN_AVG),
    fails="true(avg) >= true(any)",
    says="When activity goes with taste, relevance independence keeps the average rating truly "
    "optimal if it is computed within each group, and not if it is pooled.",
    uses=conclusion_2_avg,
)

"""The poster: fair experiments.

R is a recommended list, L the relevant pairs and J the pairs judged in test.
"""

from crowdpop import Claim, Goal

from . import counted
from .test_3_item_independence import agreement

JUDGED = "p(test | rel, ~train, i)"  # the chance that a relevant target is judged
SAME_FOR_ALL = "test ⊥ i | rel=1, train=0"
UNEVEN_SPLIT = "i -> train; rel -> train"
SHUFFLED = ["rel ⊥ i", "rated ⊥ rel | i"]
TEST_ITEMS_ALONE = [
    "i -> rel -> logged -> train; i -> logged; rated -> train",
    "p(train|~logged) = 1",
    "p(rated) = 1",
]
CONCLUSIONS = "Poster, conclusions"
BIASED = "Other protocols are biased to non-random patterns in observations"

estimate_identities = Claim(
    source="Poster, metric estimates",
    quote="P̂ = p(J_test | L, R) P",
    given="rel -> listed -> rated; rel -> rated",
    goals=[
        "p(rel, rated | listed) = p(rated | rel, listed) * p(rel | listed)",
        "p(listed | rel, rated) = p(rated | rel, listed) / p(rated | rel) * p(listed | rel)",
    ],
    says="Estimated precision is true precision times the judged share of the relevant items "
    "recommended; estimated recall is also divided by the judged share of all relevant items.",
    reading="""The probabilities are shares of all user-item pairs: `listed` ones are recommended
        (R), `rel` ones relevant (L, the poster's script R) and `rated` ones judged in test (J). The
        diagram has every arrow, so it assumes nothing. Precision is p(rel | listed), and recall
        p(listed | rel).""",
)

fairness_condition = Claim(
    source="Poster, fair estimates",
    quote="Metric estimate preserves system comparison ⇔ p(J_test | L, R) is the same for all "
    "systems",
    given=UNEVEN_SPLIT,
    goals=[
        Goal("observed(any) = c * true(any)", f"{JUDGED} = c", at_every_cut_off=True, note="If."),
        Goal(
            SAME_FOR_ALL,
            ["f = v", "f_hat = w"],
            note="Only if: equally good targets have equal estimates only with one chance.",
        ),
    ],
    argument="""The second goal compares single targets. For longer lists, replace one target in a
        list by an equally good one. The truth does not change, so a fair estimate does not, and
        the two targets' own estimates are equal.""",
    expect="argued",
    says="Expected estimated precision keeps every comparison if and only if all relevant targets "
    "are judged with one positive probability.",
    reading="""L stands for the poster's script R, the relevant pairs. The comparisons are between
        all lists of one length, fixed before the judgments.""",
)

fairness_condition_recall = Claim(
    source="Poster, fair estimates",
    quote="and same for Recall",
    given=["rel -> listed -> rated; rel -> rated", "p(rated | rel, listed) = c"],
    goals="p(listed | rel, rated) = c / p(rated | rel) * p(listed | rel)",
    argument="""The goal is the "if": p(rated | rel) is no system's own, so all systems with the
        share c get their true recall times one positive factor. For the "only if", two systems
        with equal true recall and different shares get different estimates.""",
    expect="argued",
    says="Estimated recall keeps every comparison if and only if all systems have the same share "
    "of their relevant items judged.",
    reading="""As in `estimate-identities`, these are shares of pairs in the judgments as drawn.
        Equal chances of being judged do not give this in expectation: see `fair-iff-iid`.""",
    uses=estimate_identities,
)

randomized_fair = Claim(
    source=CONCLUSIONS,
    quote="randomized test judgments … ensure fairness",
    given=[
        "i -> rel -> rated; i -> rated; i -> judged; rel -> judged; train -> judged",
        "p(judged | rel, ~train, i) = c",
    ],
    goals=Goal("estimate(any) = c * true(any)", at_every_cut_off=True),
    metrics={"estimate": "p(rel, judged | ~train, i)"},
    examples=counted.fixed_quota,
    says="Forced judgments are fair when every target is judged with the same probability.",
    reading="""The poster warns that they need "some care". A fixed quota for each user is not
        fair, nor is a sample that also feeds training (`judged-is-unbiased`). The poster puts
        "only" before these words, which is not claimed here: see `random-split-biased`.""",
)

fair_iff_iid = Claim(
    source="Poster, fair estimates",
    quote="Fair experiment ⇔ test judgments are identically and independently distributed over "
    "relevant targets",
    examples=counted.dependent_judgments,
    expect="refuted",
    says="Read literally: an experiment is fair only if its judgments are independent and "
    "identically distributed.",
    reading="""This is false only on a literal reading. For precision, equal probabilities are
        enough. For recall they are not, so independence is a sensible thing to ask for.""",
    instead=randomized_fair,
)

null_test = Claim(
    source="Poster, empirical fairness test",
    quote="Some system is better than random recommendation ⇒ Then your experiment is unfair",
    given=["i -> train", *SHUFFLED],
    goals=[
        Goal(
            "true(any) = true(random)",
            at_every_cut_off=True,
            note="So an experiment that tells an order from random misreports that comparison.",
        ),
        Goal("observed(any) = observed(random)", f"{JUDGED} = c", at_every_cut_off=True),
    ],
    examples=counted.null_test_errors,
    says="On shuffled ratings of independent items every order is truly as good as random, and an "
    "experiment that judges all relevant targets with one probability reports just that.",
    reading="""After the shuffle, relevance falls at one base rate, whatever was rated. The
        conclusion is about that world. On the original data the test can err both ways.""",
    uses=[fairness_condition, agreement],
)

null_test_spares_avg = Claim(
    source=CONCLUSIONS,
    quote="avg rating would not seem affected though",
    given=SHUFFLED,
    goals=["avg = p(rel)", "observed(pop) >= observed(any)"],
    fails=Goal("observed(pop) <= observed(random)", note="Popularity's lead can be strict."),
    says="On shuffled ratings the population's average rating ties all items, while popularity is "
    "optimal in observed precision.",
    reading="""This holds for the population's scores only. The average of a sample, smoothed or
        not, varies with the number of ratings. On shuffled MovieLens it differs from random.""",
    uses=null_test,
)

random_split_biased = Claim(
    source=CONCLUSIONS,
    quote=BIASED,
    goals=[
        f"{JUDGED} = (1 - rho)*p(rated|rel,i) / (1 - rho*p(rated|rel,i))",
        Goal(SAME_FOR_ALL, "rated ⊥ i | rel=1", note="If."),
        Goal("rated ⊥ i | rel=1", SAME_FOR_ALL, note="Only if."),
    ],
    fails=[
        Goal("true(f_hat) >= true(any)", note="The order that tests best can be truly worse."),
        Goal(
            "p(test | rel, ~train, active, i) = p(test | rel, ~train, ~active, i)",
            "i -> rel -> rated; u -> active -> rated",
            note="If users differ in activity, the chance differs between them.",
        ),
    ],
    says="If users are alike, a random split judges all relevant targets with one probability if "
    "and only if liked items are all rated with the same probability.",
    reading="""The "if" does not extend to personalised lists when users differ in activity: a
        system then gains by pleasing the active ones.""",
    uses=[fairness_condition, agreement],
)

flat_test_biased = Claim(
    source=CONCLUSIONS,
    quote=BIASED,
    given=["i -> train", "rated ⊥ rel | i", "p(test|i) = m"],
    goals=[f"{JUDGED} = m / (1 - p(train|i))", f"{JUDGED} increases with votes"],
    fails=[
        Goal("true(f_hat) >= true(any)", note="The order that tests best can be truly worse."),
        Goal("observed(pop) <= observed(random)", "rel ⊥ i", note="It fails the null test."),
    ],
    says="Even under relevance independence, a flat test, with equally many test ratings for each "
    "item, favours much-rated items.",
    reading="A share m of the users has a test rating of each item, whose other ratings train.",
    uses=fairness_condition,
)

strata_biased = Claim(
    source=CONCLUSIONS,
    quote=BIASED,
    given="rated ⊥ i",
    goals=f"{JUDGED} increases with p(rated|rel,i)",
    fails=Goal("true(f_hat) >= true(any)", note="The order that tests best can be truly worse."),
    says="Within a popularity stratum the test still favours items that their fans rate more, and "
    "that can reverse a comparison.",
    reading="The stratum is a perfect one, whose items all have exactly as many ratings.",
    uses=random_split_biased,
)

temporal_split_biased = Claim(
    given=["i -> train", "rated ⊥ i | rel"],
    goals=[f"{JUDGED} decreases with p(train|rated,i)", "observed(f_hat) >= observed(any)"],
    fails=[
        "true(f_hat) >= true(any)",
        "observed(pop) >= observed(any)",
        "true(pop) >= true(any)",
        "true(avg) >= true(any)",
    ],
    says="A split whose training share differs by item, as a temporal one's does, favours the "
    "items with the least in training, and undoes Conclusion 1.",
    reading="""Older items have more of their ratings before the cut. The model has that and no
        more: tastes do not drift. `temporal-biased` tests a real temporal split.""",
    uses=fairness_condition,
)

test_only_fair = Claim(
    source=CONCLUSIONS,
    quote="T ← J_test ensure[s] fairness",
    goals=[
        Goal("observed(any) = true(any)", TEST_ITEMS_ALONE, at_every_cut_off=True),
        Goal(
            "true(p(rel|logged,i)) >= true(any)",
            TEST_ITEMS_ALONE,
            note="That score is the average rating in the log.",
        ),
    ],
    fails=Goal("true(avg) >= true(any)", note="On the full task that order can lose."),
    says="Ranking only a user's test items is fair for that restricted task, whose optimal ranker "
    "is the average rating.",
    reading="""The restricted task is modelled so: `logged` pairs have a rating, and `train` marks
        all that is no target, which is every other pair and a random share of the logged ones.
        Each target is then judged, so `rated` is always true. Fairness holds by this very design,
        and the poster calls the task "not as realistic".""",
    uses=fairness_condition,
)

interleaving_fair = Claim(
    source=CONCLUSIONS,
    quote="Interleaved AB tests should be fair",
    given=[
        "i -> rel -> rated; i -> rated; first -> judged",
        "p(first) = 1/2",
        "p(judged|first) = e1",
        "p(judged|~first) = e2",
    ],
    goals="estimate(any) = (e1 + e2)/2 * true(any)",
    metrics={"estimate": "p(rel, judged | ~train, i)"},
    argument="""The goal is one round, in which a fair coin decides which system takes the first of
        two slots, and users look at those with the chances e1 and e2, whatever is in them. Both
        systems get the same factor. Rounds add up to a fair whole if e1 + e2 is the same in each;
        if attention fades, they measure a discounted precision.""",
    expect="argued",
    says="Interleaving is fair when a coin decides who goes first, and attention depends on the "
    "position alone.",
    uses=randomized_fair,
)

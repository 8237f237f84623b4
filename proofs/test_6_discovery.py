"""§5 to §7: discovery, the decision to rate, and judgments that were assigned at random."""

from crowdpop import Claim, Goal

from . import counted
from .test_2_optimal_rankings import lemma_1_observed
from .test_4_relevance_independence import conclusion_2_avg

SHARED_DECISION = "rated ⊥ i | seen, rel"
# Scenario b: a share c of all pairs is judged, and the judged pairs that are known make the log.
CROWD = [
    "i -> rel -> known; i -> known; rated requires judged; rated requires known",
    "p(rated|judged,known) = 1",
    "p(judged) = c",
]
JUDGED_HITS = "p(rel, judged | ~train, i)"

discovery_decomposition = Claim(
    source="§5",
    quote="We can marginalize the probability that an item has been rated by the event that it has "
    "been discovered or not",
    goals=[
        "p(rated|i) = p(rated|seen,i) * p(seen|i)",
        """p(rated|i) = p(rated|seen,rel,i) * p(seen|rel,i) * p(rel|i)
                      + p(rated|seen,~rel,i) * p(seen|~rel,i) * (1 - p(rel|i))""",
    ],
    says="The chance of a rating is the chance of discovery times that of the decision to rate.",
)

discovery_if = Claim(
    source="§5",
    quote="if … rating decision and item discovery only depend on relevance, then rating only "
    "depends on relevance … if the former are conditionally independent from relevance, so is the "
    "latter",
    goals=[
        Goal("rated ⊥ i | rel", [SHARED_DECISION, "seen ⊥ i | rel"]),
        Goal("rated ⊥ rel | i", ["rated ⊥ rel | seen, i", "seen ⊥ rel | i"]),
    ],
    says="If discovery and the decision are both independent of the item, or both of relevance, "
    "so is rating.",
    reading='The first gap in the quotation is "(and only if)": see `discovery-only-if`.',
    uses=discovery_decomposition,
)

discovery_only_if_shared = Claim(
    given=[SHARED_DECISION, "rated ⊥ i | rel"],
    goals="seen ⊥ i | rel",
    says="If the decision to rate is independent of the item, rating is so only if discovery is.",
    uses=discovery_decomposition,
)

discovery_only_if = Claim(
    source="§5",
    quote="if (and only if) rating decision and item discovery only depend on relevance, then "
    "rating only depends on relevance",
    given="rated ⊥ i | rel",
    goals="seen ⊥ i | rel",
    expect="refuted",
    says="Read literally: rating is independent of the item only if discovery is.",
    reading="""The dependences of discovery and of the decision can cancel. That takes a
        coincidence, so the paper is right in general position.""",
    instead=discovery_only_if_shared,
)

flat_ratings = Claim(
    source="§6.2, scenario a",
    quote="the total number of ratings … naturally converges to random recommendation as the "
    "rating distribution tends towards uniformity",
    given="rated ⊥ i",
    goals=["votes = p(rated)", "pop = p(rated) * avg", "observed(avg) >= observed(any)"],
    argument="""The first goal says that total votes tie all items, so with ties broken at random
        they give a random order. That is the limit. Short of it the population's votes still give
        one fixed order, and it is the noise in a sample's counts that makes theirs ever more
        random. No goal speaks of samples.""",
    expect="argued",
    says="If all items are rated equally often, total votes give a random order, and popularity "
    "and the average rating rank alike, and best in observed precision.",
    uses=lemma_1_observed,
)

weighted_is_unbiased = Claim(
    goals=[
        Goal(
            "weighted(any) = true(any)",
            CROWD,
            metrics={
                "weighted": "p(rel, judged, ~known | ~train, i) / p(judged | ~known, ~train, i) "
                "+ p(rel, judged, known | ~train, i) / p(judged | known, ~train, i)"
            },
            note="Scenario b, where training uses up judged pairs that are known.",
        ),
        Goal(
            "1 / p(judged | known, ~train, i) = 1 + (1 - c)/(c*(1 - rho))",
            CROWD,
            note="So the weight of a known pair follows from the design alone.",
        ),
        Goal(
            "weighted(any) = true(any)",
            ["i -> rel -> rated; i -> rated; judged -> rated", "p(judged) = c"],
            metrics={
                "weighted": "p(rel, judged | ~train, i) * (1 + (1 - c)*p(~train | ~judged, rel, i)"
                " / (c*p(~train | judged, rel, i)))"
            },
            note="In general, where being judged changes the chance of training in any way.",
        ),
    ],
    says="With independent items, weighting each judged hit by the inverse of its chance to be "
    "judged as a target gives an unbiased estimate of true precision, for any fixed order.",
    reading="""The `true` view of the experiments divides this sum by the sum of the weights. That
        ratio is consistent, but not exactly unbiased.""",
)

judged_is_unbiased = Claim(
    source="§6.2, scenario b",
    quote="This knowledge only covers about 10% of items for each user but, as a uniform sample, "
    "it enables an unbiased estimate of true precision.",
    given=[*CROWD, "c = 0.1", "rho = 0.8"],
    goals=[
        Goal("hits(any) = c * true(any)", metrics={"hits": JUDGED_HITS}),
        Goal(
            "true(by_hits) >= true(any)",
            rankers={"by_hits": JUDGED_HITS},
            note="No other constant helps: the order that scores best is not truly the best.",
        ),
    ],
    expect="refuted",
    says="In scenario b, counting the judged hits estimates true precision without bias, up to a "
    "constant.",
    reading="""The sample is uniform, as the authors say. But the training data is taken out of
        it, and that uses up the judgments of well-known items. What is left is not uniform over
        the targets, which breaks the poster's own `fairness-condition`.""",
    instead=weighted_is_unbiased,
)

propensity_weights = Claim(
    goals=Goal(
        "corrected(any) = true(any)",
        metrics={"corrected": "f_hat * (1 - rho*p(rated|rel,i)) / ((1 - rho)*p(rated|rel,i))"},
    ),
    fails=Goal(
        "true(plain) >= true(any)",
        rankers={"plain": "f_hat / ((1 - rho)*p(rated|rel,i))"},
        note="The plain inverse propensity can even prefer the wrong order.",
    ),
    says="Where training items are not recommended, a test hit that was rated with chance a needs "
    "the weight `(1 - rho*a)/((1 - rho)*a)`; the plain `1/((1 - rho)*a)` is biased.",
    uses=lemma_1_observed,
)

unbiased_training = Claim(
    source="§7",
    quote="if unbiased item judgments are available for training, the average rating can "
    "definitely and systematically outperform popularity",
    given="rated ⊥ rel | i",
    goals="true(avg) >= true(pop)",
    fails=Goal("true(avg) <= true(pop)", note="It can be strictly better."),
    says="With independent items and unbiased judgments for training, the average rating is never "
    "truly worse than popularity, and can be better.",
    reading='"Unbiased" is read as relevance independence: items may differ in their counts.',
    uses=conclusion_2_avg,
)

direction_keeps_orders = Claim(
    given=SHARED_DECISION,
    goals=[
        "pop increases with p(rel, seen | i)",
        "p(rel, seen | i) increases with pop",
        "avg increases with p(rel | seen, i)",
        "p(rel | seen, i) increases with avg",
    ],
    says="Decision probabilities that all items share change neither popularity's order nor the "
    "average rating's.",
    reading="Each ranks exactly as a probability in which the decision has no part.",
    uses=discovery_decomposition,
)

direction_irrelevant = Claim(
    source="§7",
    quote="it does not matter whether liked items are rated more often or less, when it comes to "
    "the effectiveness of popularity or the average rating, and its measurement",
    examples=counted.opposite_biases,
    expect="refuted",
    says="Read literally: the direction of the rating bias never changes which of popularity and "
    "the average rating is truly better.",
    reading="""This is false only on a literal reading. The authors go on to speak of "our
        analytical findings", and are right that none of those assumes a direction.""",
    instead=direction_keeps_orders,
)

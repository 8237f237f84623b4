"""§3: the scores, expected precision and the optimal rankings."""

from crowdpop import Claim, Goal

from . import counted
from .test_1_any_size import dominance

FULLY_INDEPENDENT = """Items are fully independent, which is more than the Lemma's "pairwise item
    rating independence": see `lemma-1-pairwise`. All users get one order."""

pop_beats_votes = Claim(
    goals=[
        Goal("true(pop) >= true(votes)", "relevance-independent"),
        Goal("true(pop) >= true(votes)", "item-independent"),
        Goal("observed(pop) >= observed(votes)", "item-independent"),
    ],
    fails=Goal("observed(pop) >= observed(votes)", "relevance-independent"),
    says="With independent items, positive votes are never worse than total votes if rating "
    "depends only on liking, nor, in true precision, if it depends only on the item.",
)

votes_never_better = Claim(
    source="§3.1.1",
    quote="it can be proved that the total number of votes is never better than the number of "
    "positive votes as a signal for recommendation",
    goals=["true(pop) >= true(votes)", "observed(pop) >= observed(votes)"],
    expect="refuted",
    says="Ranking by total votes never beats ranking by positive votes.",
    reading="The paper gives no condition, so none is assumed here.",
    instead=pop_beats_votes,
)

scores_in_expectation = Claim(
    source="§3.1.4",
    quote="pop(i) ∝ p(rated, rel | i) … avg(i) ∼ p(rel | rated, i)",
    goals=["p(rel, train | i) = rho * p(rated, rel | i)", "p(rel | train, i) = p(rel | rated, i)"],
    says="Under a random split, the share of users with a positive training rating is `rho` times "
    "`p(rated,rel|i)`, and the positive share of training ratings is `p(rel|rated,i)`.",
    reading="""As in the paper, a share of users is taken for a probability: these are the
        population's scores, which every later result is about. No goal here speaks of the counts
        in one sample, whose ranking can differ.""",
)

expected_precision = Claim(
    source="§3.2, equations 1 and 2",
    quote="we make the mild assumption that whether two items are rated or not by some user are "
    "mutually independent events",
    goals=[
        "f * (1 - p(train|i)) = p(rel, ~train | i)",
        "f_hat * (1 - p(train|i)) = p(rel, test | i)",
    ],
    examples=counted.equations_against_enumeration,
    argument="""The goals give the term of each rank. The item at rank k is shown first if it is
        not in training and all those above are; with independent items these chances multiply,
        and the ranks exclude one another, so they add. The kernel takes that sum as the meaning
        of true(R) and observed(R), and so cannot prove it. Here it is held against enumeration,
        for every order of three items. Coq proves it from the joint distribution for any number
        of items, in Precision.v of the library that --coq writes. This command does not run Coq,
        so it does not call the claim proved.""",
    expect="argued",
    says="With independent items, expected P@1 is the sum, over ranks, of the chance of a hit at "
    "that rank times the chance that all items above are in training.",
    reading="""The paper writes "∼". The equations are exact if each item's pair (rel, rated) is
        independent of the other items' ratings, and the ranking does not depend on the split.""",
)

lemma_1_true = Claim(
    source="§3.3, Lemma 1 and equation 3",
    quote="the optimal recommendation that maximizes the (true) P@1 expectation under a random "
    "rating split ranks items … by non-increasing value of: f(i)",
    goals=[
        "true(f) >= true(any)",
        Goal(
            "f = p(rel|i) * (1 - rho*p(rated|rel,i)) / (1 - rho*p(rated|i))",
            note="This is equation 3.",
        ),
    ],
    says="With independent items, sorting by `f = p(rel|~train,i)` maximises expected true "
    "precision.",
    reading=FULLY_INDEPENDENT,
    uses=[expected_precision, dominance],
)

lemma_1_observed = Claim(
    source="§3.3, Lemma 1 and equation 4",
    quote="the optimal recommendation that maximizes the expected (observed) P̂@1 ranks items by "
    "non-increasing value of: f̂(i)",
    goals=[
        "observed(f_hat) >= observed(any)",
        Goal(
            "f_hat = (1 - rho) * p(rel|i) * p(rated|rel,i) / (1 - rho*p(rated|i))",
            note="This is equation 4, with the constant that the paper's ∝ leaves out.",
        ),
    ],
    says="With independent items, sorting by `f_hat = p(rel,test|~train,i)` maximises "
    "expected observed precision.",
    reading=FULLY_INDEPENDENT,
    uses=[expected_precision, dominance],
)

lemma_1_pairwise = Claim(
    source="§3.3, Lemma 1",
    quote="Assuming pairwise item rating independence",
    examples=counted.independent_ratings_alone,
    expect="refuted",
    says="Independence of the items' ratings alone is enough for Lemma 1.",
    reading="""This reads the Lemma's premise literally. Its proof also uses that liking one item
        is independent of having rated another, which the authors may well have meant.""",
    instead=lemma_1_true,
)

lemma_1_at_k = Claim(
    goals=[
        Goal("true(f) >= true(any)", at_every_cut_off=True),
        Goal("observed(f_hat) >= observed(any)", at_every_cut_off=True),
    ],
    says="With independent items, Lemma 1's orders are optimal at every cut-off: for P@k, and for "
    "DCG with binary gains.",
    uses=[lemma_1_true, lemma_1_observed],
)

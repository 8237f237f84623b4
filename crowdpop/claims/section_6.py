"""§6 and §7: what randomly assigned judgments can do."""

from collections.abc import Iterator

from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import two_items, world
from crowdpop.claims.poster import reversal
from crowdpop.claims.section_3 import lemma_1_observed
from crowdpop.claims.section_4_2 import conclusion_2_avg
from crowdpop.claims.steps import Assuming, Decision, NotOptimal, Refutation, Step, equal
from crowdpop.evaluation.parts import weight
from crowdpop.theory.algebra import Chance, simplified
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import avg, pop, votes
from crowdpop.theory.verdicts import Status, decide
from crowdpop.toy.datasets import Dataset


@claim(
    "§6.2, scenario a",
    "converges to random recommendation as the rating distribution tends towards uniformity",
    uses=(lemma_1_observed,),
)
def flat_ratings() -> Iterator[Step]:
    """If all items are rated equally often, total votes rank at random, and popularity and the
    average rating rank alike.

    Only the limit is tested, for the population's scores.
    """
    flat = assume("rated ⊥ i")
    yield Assuming("All items have the same $p(rated ∣ i)$.", flat)
    x, y = two_items(flat)
    yield equal("Total votes tie every item.", votes(x), votes(y), name="votes(x) = votes(y)")
    text = "Popularity is the average times that constant."
    yield equal(text, pop(x), simplified(votes(y) * avg(x)), name="pop(x) = votes · avg(x)")
    yield Decision("Both are then optimal offline.", decide(flat, "avg", "observed"))


@claim(
    "§7",
    "if unbiased item judgments are available for training, the average rating can definitely "
    "and systematically outperform popularity",
    uses=(conclusion_2_avg,),
)
def unbiased_training() -> Iterator[Step]:
    """Trained on unbiased judgments, the average rating is never truly worse than popularity, and
    can be better.

    "Unbiased" is read as relevance independence: items may get different numbers of judgments.
    "Never worse" is `conclusion-2-avg`.
    """
    independent = assume("relevance-independent")
    yield NotOptimal("Popularity can fall short of it.", decide(independent, "pop", "true"))


@claim(trusts=(Trusted.EXPECTATION,))
def weighted_is_unbiased() -> Iterator[Step]:
    """Weighting each judged hit by $w = 1/p(judged ∣ ¬train)$ gives an unbiased count of the
    recommended items that users like.

    Pairs are judged independently, each with chance $π$. A pair goes to training with chance
    $τ_1$ if it is judged and $τ_0$ if it is not. Lists depend on the training data alone, which
    leaves out the skylines. The `true` view divides this sum by the sum of the weights; that
    ratio is consistent, but not exactly unbiased.
    """
    judged, tau_1, tau_0 = map(Chance, ["pi", "tau_1", "tau_0"])
    kept_judged, kept_unjudged = judged * (1 - tau_1), (1 - judged) * (1 - tau_0)
    by_bayes = (kept_judged + kept_unjudged) / kept_judged
    yield equal(
        "Given the training data, the lists are fixed, and all that is known of a recommended pair "
        "is that it is not in training. By Bayes' rule it is then judged with chance $1/w$, so in "
        "expectation a liked pair counts once. The last form is the weight that is run.",
        by_bayes,
        weight(judged, tau_1, tau_0),
        name="w",
    )


@claim(
    "§6.2, scenario b",
    "as a uniform sample, it enables an unbiased estimate of true precision",
    expect=Status.REFUTED,
    instead=weighted_is_unbiased,
)
def judged_is_unbiased() -> Iterator[Step]:
    """Counting the judged hits estimates true precision without bias, up to a constant.

    The sample is uniform, as the authors say. But the training data is taken out of it, and that
    uses up the judgments of well-known items. What is left is not uniform over the targets, which
    breaks the poster's own `fairness-condition`.
    """
    example = world("1/2 1/10 1/10 1/10 1/10", "3/4 1/10 1/10 9/10 9/10")
    yield Refutation(
        "Here `seen` means assigned for judgment, which a tenth of all pairs are, and `rated` "
        "means also known, so fit for training. Item 2 is better liked and better known.",
        reversal(Dataset.of(example), offline="judged"),
        (example,),
        assume("seen ⊥ i, rel"),
    )

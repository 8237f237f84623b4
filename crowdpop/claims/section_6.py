"""§6: estimating true precision from randomly assigned judgments."""

from collections.abc import Iterator

from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import world
from crowdpop.claims.poster import reversal
from crowdpop.claims.steps import Refutation, Step, equal
from crowdpop.experiments.splits import weight
from crowdpop.theory.algebra import Chance
from crowdpop.theory.assumption import assume
from crowdpop.theory.verdicts import Status
from crowdpop.toy.datasets import Dataset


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

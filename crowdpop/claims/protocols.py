"""Which of the poster's protocols meet its fairness condition."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from sympy import Symbol

from crowdpop.claims.any_size import dominance
from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import two_items, world
from crowdpop.claims.poster import POSTER, fairness_condition, judged_chance, reversal
from crowdpop.claims.steps import Example, Fact, NotOptimal, Step, equal, implies
from crowdpop.theory.algebra import Chance, Positive
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import avg, first_hit, observed_hit, train, true_hit, votes
from crowdpop.theory.model import ITEM, RHO, mass
from crowdpop.theory.verdicts import decide
from crowdpop.toy import judgments
from crowdpop.toy.datasets import Dataset

_CONCLUSIONS = f"{POSTER}, conclusions"
_BIASED = "Other protocols are biased to non-random patterns in observations"
_ONLY = "Only randomized test judgments or T ← J_test ensure fairness"
_LIKED, _TEST = {"rel": True}, {"test": True}


@claim(_CONCLUSIONS, _BIASED, uses=(fairness_condition,))
def random_split_biased() -> Iterator[Step]:
    """A random split is fair if and only if liked items are all rated with the same probability.

    This is `agreement`, and its converse.
    """
    yield equal(
        "The chance that a relevant target is judged, from the joint distribution:",
        mass(ITEM, _LIKED, _TEST) / mass(ITEM, _LIKED, {"train": False}),
        judged_chance(ITEM),
        (1 - RHO) * ITEM.rated_rel / (1 - RHO * ITEM.rated_rel),
        name="c",
    )
    x, y = two_items(assume())
    yield implies(
        "It rises strictly with $a$, so it is constant only if $a$ is.",
        [(x.rated_rel, ">", y.rated_rel)],
        [(judged_chance(x), ">", judged_chance(y))],
    )


@claim(_CONCLUSIONS, _BIASED, uses=(fairness_condition,))
def flat_test_biased() -> Iterator[Step]:
    """A flat test, with equally many test ratings for each item, still favours much-rated items.

    Of $U$ users, $n$ have rated an item, independently of relevance, and $m$ of those ratings go
    to test.
    """
    m, unrated_x, unrated_y = map(Positive, ["m", "u_x", "u_y"])
    yield implies(
        "An item is a target for its $m$ test users and the $u = U - n$ who have not rated it, so "
        "$c = m/(m + u)$. That is larger for the item with more ratings.",
        [(unrated_x, "<", unrated_y)],
        [(m / (m + unrated_x), ">", m / (m + unrated_y))],
    )
    example, tested = world("2/5 9/10 9/10", "1/2 1/5 1/5"), Fraction(1, 10)
    shares = tuple(1 - tested / votes(item) for item in example.items)
    table = replace(Dataset.of(example), training_shares=shares)
    first, second = (
        table.share(i, lambda pair: pair.rated and not pair.train) for i in table.items
    )
    yield Example(
        f"Give each item test ratings from {tested} of the users. The $ρ$ below is not used.",
        (
            Fact("share of users with a test rating, items 1 and 2", first, "=", second),
            *reversal(table),
        ),
        (example,),
    )


@claim(_CONCLUSIONS, _BIASED, uses=(random_split_biased,))
def strata_biased() -> Iterator[Step]:
    """Evaluating within popularity strata can still reverse a comparison.

    Even a perfect stratum, whose items have exactly as many ratings, need not share $a$.
    """
    example = world("2/5 3/4 1/3", "3/5 1/3 3/4")
    table = Dataset.of(example)
    first, second = table.scores("votes")
    stratum = Fact("share of users who rated items 1 and 2", first, "=", second)
    yield Example("These two items fall in one stratum.", (stratum, *reversal(table)), (example,))


@claim(_CONCLUSIONS, _ONLY, uses=(fairness_condition,), trusts=(Trusted.INDUCTION,))
def randomized_fair() -> Iterator[Step]:
    """Forced judgments are fair when every target is judged with the same probability.

    The draw is made among the targets, after training and independently of it. The poster warns
    that forced judgments need "some care": a fixed quota for each user is not fair, nor is a
    sample that also feeds training (`judged-is-unbiased`). Its "only" is not tested.
    """
    chance, L, hit, skip = Chance("pi"), Symbol("L"), true_hit(ITEM, RHO), train(ITEM, RHO)
    yield equal(
        "A relevant target is judged with chance $c = π$. Let the rest of a list have true "
        "precision $L$, and $πL$ estimated. With one more item on top, the factor is still $π$.",
        first_hit([(chance * hit, skip), (chance * L, 0)]),
        chance * first_hit([(hit, skip), (L, 0)]),
    )
    few, many = ["a1", "a2"], ["b1", "b2", "b3", "b4"]
    relevant, quota = {"a1", "b1"}, [set(judged) for judged in product(few, many)]
    lists = [{"a1", "b2"}, {"a2", "b1"}]
    true = [judgments.precision(listed, relevant) for listed in lists]
    estimated = [judgments.estimated_precision(listed, relevant, quota) for listed in lists]
    yield Example(
        "One user has two targets and another has four; each likes one, and judges one at random. "
        "System 1 pleases only the first user, and system 2 only the second.",
        (
            Fact("true precision of systems 1 and 2", true[0], "=", true[1]),
            Fact("estimated precision of systems 1 and 2", estimated[0], ">", estimated[1]),
        ),
    )


@claim(
    _CONCLUSIONS,
    "Interleaved AB tests should be fair",
    uses=(fairness_condition,),
    trusts=(Trusted.EXPECTATION,),
)
def interleaving_fair() -> Iterator[Step]:
    """Interleaving is fair when every recommended item is judged with the same probability.

    That is `fairness-condition`, and a fair coin can bring it about. In each round, two systems
    with the precisions $P_1$ and $P_2$ fill two slots, which users look at with the chances $e_1$
    and $e_2$, whatever is in them. The coin decides who goes first. Rounds add up to a fair whole
    if $e_1 + e_2$ is the same in each; if attention fades, they measure a discounted precision.
    """
    first, second, better, worse = map(Chance, ["e_1", "e_2", "P_1", "P_2"])
    estimates = [first * precision / 2 + second * precision / 2 for precision in (better, worse)]
    yield equal(
        "The coin gives both systems one chance of judgment, so their estimates differ by a "
        "positive multiple of the true difference.",
        estimates[0] - estimates[1],
        (first + second) / 2 * (better - worse),
    )


@claim(_CONCLUSIONS, _ONLY, uses=(fairness_condition, dominance))
def test_only_fair() -> Iterator[Step]:
    """Ranking only a user's test items is fair for that restricted task, whose optimal ranker is
    the average rating.

    Every target is judged, so $c = 1$. The poster calls this task "not as realistic", and it can
    reverse the order of the full one.
    """
    tested = mass(ITEM, _TEST)
    yield equal(
        "An item is skipped unless it is in test, and is then a hit with this chance, so "
        "Dominance applies with the average rating as its value.",
        observed_hit(ITEM, RHO) / tested,
        avg(ITEM),
        name="p(rel ∣ test, i)",
    )
    yield NotOptimal("On the full task that order can lose.", decide(assume(), "avg", "true"))

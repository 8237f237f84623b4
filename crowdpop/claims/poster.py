"""The poster's fairness condition and its null test.

R is a recommended list, L the relevant pairs and J the pairs judged in test. For a relevant
target, c is the chance that it is judged.
"""

from collections.abc import Iterator
from fractions import Fraction

from sympy import Symbol

from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import two_relevance_independent_items, world
from crowdpop.claims.section_4_1 import agreement
from crowdpop.claims.steps import Example, Fact, Refutation, Step, equal, implies
from crowdpop.theory.algebra import Chance, Positive
from crowdpop.theory.formulas import Item, ItemLike, Number, avg, f, f_hat, pop, votes
from crowdpop.theory.model import RHO
from crowdpop.theory.verdicts import Status
from crowdpop.theory.worlds import World
from crowdpop.toy import judgments
from crowdpop.toy.datasets import Dataset

POSTER = "Poster"


def judged_chance(item: ItemLike) -> Number:
    """c under a random split: the observed hits among the true ones."""
    return f_hat(item, RHO) / f(item, RHO)


def shuffled(original: World) -> World:
    """The null world: who rated what stays, and relevance falls at the base rate."""
    base_rate = sum(original.scores("pop")) / sum(original.scores("votes"))
    return World(original.rho, tuple(Item(base_rate, votes(i), votes(i)) for i in original.items))


def reversal(table: Dataset, offline: str = "observed") -> tuple[Fact, Fact]:
    """Facts that hold if an experiment prefers item 1 on top, and the truth prefers item 2."""
    (seen, other_seen), (true, other_true) = (
        [table.precision(order, target) for order in [(0, 1), (1, 0)]]
        for target in (offline, "true")
    )
    return (
        Fact(f"{offline} precision with item 1 first, and item 2 first", seen, ">", other_seen),
        Fact("true precision with item 1 first, and item 2 first", true, "<", other_true),
    )


@claim(f"{POSTER}, metric estimates")
def estimate_identities() -> Iterator[Step]:
    """Estimated precision is true precision times the judged share of the relevant items
    recommended; estimated recall is also divided by the judged share of all relevant items.

    $n_R$, $n_{RL}$ and so on count the pairs that are recommended ($R$), relevant ($L$) and
    judged in test ($J$).
    """
    R, L, RL, LJ, RLJ = (Positive(f"n_{name}") for name in ["R", "L", "RL", "LJ", "RLJ"])
    share, overall, P, recall = map(Positive, ["c_R", "c_L", "P", "Recall"])
    yield implies(
        "From the definitions of the two shares, of precision and of recall:",
        [(share, "=", RLJ / RL), (overall, "=", LJ / L), (P, "=", RL / R), (recall, "=", RL / L)],
        [(RLJ / R, "=", share * P), (RLJ / LJ, "=", share / overall * recall)],
    )


@claim(
    f"{POSTER}, fair estimates",
    "Metric estimate preserves system comparison ⇔ p(J_test ∣ L, R) is the same for all systems",
    trusts=(Trusted.INDUCTION, Trusted.EXPECTATION),
)
def fairness_condition() -> Iterator[Step]:
    """Expected estimated precision keeps every comparison if and only if all relevant targets are
    judged with one positive probability.

    The comparisons are between all lists of one length $k$, fixed before the judgments are drawn.
    For "only if", $k$ is less than the number of targets, and some target is not relevant. A list
    has $h$ relevant items, and expects $S$ of them to be judged.
    """
    c, k = Positive("c"), Positive("k")
    S, h, h_1, h_2, c_x, c_y = map(Symbol, ["S", "h", "h_1", "h_2", "c_x", "c_y"])
    text = "If: with one probability $c$, $S = ch$ survives one more relevant item."
    yield implies(text, [(S, "=", c * h)], [(S + c, "=", c * (h + 1))])
    for relation in ("<", "="):
        yield implies(
            f"So a comparison with ${relation}$ carries over to the estimates.",
            [(h_1 / k, relation, h_2 / k)],
            [(c * h_1 / k, relation, c * h_2 / k)],
        )
    yield implies(
        "Only if: replace a relevant item $x$ in a list by a relevant $y$, which must change "
        "nothing; or by an irrelevant one, which must lower the estimate.",
        [((S + c_x) / k, "=", (S + c_y) / k), ((S + c_x) / k, ">", S / k)],
        [(c_x, "=", c_y), (c_x, ">", 0)],
    )


@claim(f"{POSTER}, fair estimates", "and same for Recall", uses=(estimate_identities,))
def fairness_condition_recall() -> Iterator[Step]:
    """Estimated recall keeps a comparison if both systems have the same positive share of their
    relevant items judged.

    This is about the shares $c_R$ in the judgments as drawn, and $c_L$ is that of all relevant
    items. Equal probabilities of being judged do not give it in expectation: see `fair-iff-iid`.
    """
    share, overall, first, second = map(Positive, ["c_R", "c_L", "Recall_1", "Recall_2"])
    for relation in ("<", "="):
        yield implies(
            f"A comparison with ${relation}$ carries over to the estimates.",
            [(first, relation, second)],
            [(share / overall * first, relation, share / overall * second)],
        )


@claim(
    f"{POSTER}, fair estimates",
    "Fair experiment ⇔ test judgments are identically and independently distributed over "
    "relevant targets",
    expect=Status.REFUTED,
    instead=fairness_condition,
)
def fair_iff_iid() -> Iterator[Step]:
    """An experiment is fair if and only if its judgments are independent and identically
    distributed.

    Fair is read as: the expected estimate keeps every comparison. Independence is not necessary.
    It does more than equal probabilities alone, though, which is the second example.
    """
    relevant, either = {"x", "y"}, [{"x"}, {"y"}]
    both = Fraction(sum(relevant <= judged for judged in either), len(either))
    chance_x, chance_y = (judgments.judged_chance(pair, either) for pair in "xy")
    facts = [Fact("p(both judged) and the product of the two", both, "!=", chance_x * chance_y)]
    for name, truth, estimate, scale in [
        ("precision", judgments.precision, judgments.estimated_precision, chance_x),
        ("recall", judgments.recall, judgments.estimated_recall, Fraction(1)),
    ]:
        facts += [
            Fact(
                f"list {', '.join(listed)}: estimated {name}, and {scale} × the true one",
                estimate(set(listed), relevant, either),
                "=",
                scale * truth(set(listed), relevant),
            )
            for listed in ("x", "y", "xy")
        ]
    text = "A coin picks exactly one of two relevant items to judge. That is dependent, yet fair."
    yield Refutation(text, tuple(facts))
    relevant, uneven = {"x", "y", "z"}, [{"x"}, {"y", "z"}]
    chance_x, chance_y = (judgments.judged_chance(pair, uneven) for pair in "xy")
    of_x, of_y = (judgments.estimated_recall({pair}, relevant, uneven) for pair in "xy")
    yield Example(
        "For recall, equal probabilities are not enough. Of three relevant items, a coin picks "
        "either $x$, or $y$ and $z$.",
        (
            Fact("chance of being judged, x and y", chance_x, "=", chance_y),
            Fact("estimated recall of the equally good lists x and y", of_x, ">", of_y),
        ),
    )


@claim(
    f"{POSTER}, empirical fairness test",
    "Some system is better than random recommendation ⇒ Then your experiment is unfair",
    uses=(fairness_condition, agreement),
    trusts=(Trusted.INDUCTION, Trusted.EXPECTATION),
)
def null_test() -> Iterator[Step]:
    """If a system beats random after the ratings are shuffled, the experiment is unfair on the
    shuffled data.

    After the shuffle every target is relevant at the base rate $m$, independently of all else.
    The conclusion is about that world. On the original data the test can err both ways.
    """
    m, c, k, S = Chance("m"), Positive("c"), Positive("k"), Symbol("S")
    yield implies(
        "Suppose that the experiment is fair, so that each relevant target is judged with one "
        "chance $c$. A list of $k$ items expects $S = cmk$ judged hits, whatever they are, since "
        "that survives one more item. So no system beats random.",
        [(S, "=", c * m * k)],
        [(S + c * m, "=", c * m * (k + 1))],
    )
    fair = world("3/4 4/5 1/5", "1/4 4/5 1/5")
    null = Dataset.of(shuffled(fair))
    popular, random = (null.expected(ranker, "observed") for ranker in ("pop", "random"))
    yield Example(
        "A false alarm. The first world shares $a$, so a random split is fair, by `agreement`. "
        "The second is its shuffle.",
        (
            Fact("a of items 1 and 2", fair.items[0].rated_rel, "=", fair.items[1].rated_rel),
            Fact(
                "after the shuffle, observed precision of pop and of random", popular, ">", random
            ),
        ),
        (fair, shuffled(fair)),
    )
    unfair = world("2/5 1 1/6", "3/5 1/3 3/4")
    null = Dataset.of(shuffled(unfair))
    best, random = null.best("observed"), null.expected("random", "observed")
    tie = Fact("after the shuffle, the best observed precision and random's", best, "=", random)
    yield Example(
        "A miss. The first world is unfair, and the second is its shuffle.",
        (*reversal(Dataset.of(unfair)), tie),
        (unfair, shuffled(unfair)),
    )


@claim(f"{POSTER}, conclusions", "avg rating would not seem affected though", uses=(null_test,))
def null_test_spares_avg() -> Iterator[Step]:
    """On shuffled data the average rating ties all items, so it scores as random does, while
    popularity keeps its advantage.

    This is about the population's scores. Here $m$ is the base rate and $q = p(rated ∣ i)$.
    """
    m = Chance("m")
    x, y = (item._replace(rel=m) for item in two_relevance_independent_items())
    yield equal("Every average is the base rate.", avg(x), avg(y), m, name="avg(x) = avg(y)")
    yield implies(
        r"The more popular item still has the larger $\hat f$.",
        [(pop(x), ">", pop(y))],
        [(f_hat(x, RHO), ">", f_hat(y, RHO))],
    )

"""§3: the scores, expected precision and the optimal rankings."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from sympy import Expr, symbols

from crowdpop.claims.any_size import dominance, t_x, t_y, v_x, v_y
from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.notation import two_relevance_independent_items, world
from crowdpop.claims.steps import Example, Fact, Refutation, Step, equal, implies
from crowdpop.theory import formulas
from crowdpop.theory.algebra import Positive
from crowdpop.theory.formulas import HITS, SCORES, first_hit
from crowdpop.theory.model import DEFINITIONS, ITEM, RHO, derive, joint, mass, probability
from crowdpop.theory.sampling import USUAL_RHO
from crowdpop.theory.verdicts import Status
from crowdpop.toy.datasets import Dataset, Pair

RATED = probability(ITEM, {"rated": True})


def derivation(text: str, score: str, name: str) -> Step:
    """The sum over outcomes, SymPy's closed form, and the formula that the experiments run."""
    event, given = DEFINITIONS[score]
    by_outcomes = mass(ITEM, event, given) / (mass(ITEM, given) if given else 1)
    return equal(text, by_outcomes, derive(score), SCORES[score](ITEM, RHO), name=name)


@claim(
    "§3.1.4",
    "We shall use the popularity and average rating ranking functions in this form",
    trusts=(Trusted.INDUCTION, Trusted.EXPECTATION),
)
def scores_in_expectation() -> Iterator[Step]:
    """Counted on training data, popularity and the average rating have the expectations
    $p(rated, rel ∣ i)$, up to a constant, and $p(rel ∣ rated, i)$.

    Users are independent, and the average is taken where the item has a training rating. All
    later results are about these expectations. Rankings from realised counts can differ.
    """
    yield derivation("Popularity, from the joint distribution:", "pop", "pop")
    yield derivation("The average rating:", "avg", "avg")
    yield derivation("The share of users who rate:", "votes", "votes")
    yield equal(
        "Each user adds this much to the expected count of positive training ratings.",
        mass(ITEM, {"rel": True, "train": True}),
        RHO * derive("pop"),
    )
    n, positive = Positive("n"), probability(ITEM, {"rel": True}, {"train": True})
    yield equal(
        "If $n$ training ratings average $avg$ in expectation, so do $n + 1$.",
        (n * derive("avg") + positive) / (n + 1),
        derive("avg"),
    )
    example = world("2/3 1/2 1/2", "1/3 1/2 1/2")
    table = Dataset.of(example)
    upsets = [w for w, (x, y) in table.outcomes if y.rel and y.train and not (x.rel and x.train)]
    chance = Fraction(sum(upsets), sum(weight for weight, _ in table.outcomes))
    yield Example(
        "With a single user, the counts can put the less popular item first.",
        (
            Fact("pop of items 1 and 2", table.scores("pop")[0], ">", table.scores("pop")[1]),
            Fact("chance that item 2 has the higher count", chance, ">", 0),
        ),
        (example,),
    )


@claim(
    "§3.2, equations 1 and 2",
    "whether two items are rated or not by some user are mutually independent events",
    trusts=(Trusted.INDUCTION, Trusted.EXPECTATION),
)
def expected_precision() -> Iterator[Step]:
    """Expected P@1 is the sum, over ranks, of the chance of a hit at that rank times the chance
    that all items above are in training.

    The paper writes "∼". The equations are exact under two conditions: each item's pair
    (rel, rated) is independent of the other items' ratings, and the ranking does not depend on
    the split. Below, $L$ is the expected precision of the list under its first item.
    """
    (L,) = symbols("L,")
    for target, seen_in_test in [("true", "rel"), ("observed", "test")]:
        by_outcomes = sum(
            weight * (L if outcome["train"] else int(outcome["rel"] and outcome[seen_in_test]))
            for outcome, weight in joint(ITEM)
        )
        yield equal(
            f"For {target} precision, go through the outcomes of the first item. In training, it "
            "passes the turn to the rest; otherwise it is a hit or a miss.",
            by_outcomes,
            first_hit([(HITS[target](ITEM, RHO), formulas.train(ITEM, RHO)), (L, 0)]),
        )


def _fits_dominance(target: str, score: str, name: str) -> Iterator[Step]:
    skip = formulas.train(ITEM, RHO)
    yield equal(
        "Let $t = ρ p(rated ∣ i)$ be the chance that the item is in training. The chance of a hit "
        "then has the form that Dominance asks for.",
        SCORES[score](ITEM, RHO) * (1 - skip),
        mass(ITEM, *DEFINITIONS[score]),
        HITS[target](ITEM, RHO),
        name=f"{name} · (1 - t)",
    )
    yield implies("And $t$ is a probability below 1.", [], [(0, "<", skip), (skip, "<", 1)])


@claim(
    "§3.3, Lemma 1 and equation 3",
    "ranks items by non-increasing value of f",
    uses=(expected_precision, dominance),
)
def lemma_1_true() -> Iterator[Step]:
    """Sorting by $f = p(rel ∣ ¬train, i)$ maximises expected true precision.

    Precision is equation 1, with its conditions. The paper's proof says that a swap against $f$
    gives a smaller value; it gives one that is no larger, which is all that is needed.
    """
    yield derivation(
        "Sum the outcomes, and simplify. The last form is the one that is run.", "f", "f"
    )
    printed = ITEM.rel * (1 - RHO * ITEM.rated_rel) / (1 - RHO * RATED)
    name = r"p(rel ∣ i) \frac{1 - ρ p(rated ∣ rel, i)}{1 - ρ p(rated ∣ i)}"
    yield equal("Equation 3, as the paper prints it, is the same.", printed, derive("f"), name=name)
    yield from _fits_dominance("true", "f", "f")


@claim(
    "§3.3, Lemma 1 and equation 4",
    "ranks items by non-increasing value of f̂",
    uses=(expected_precision, dominance),
)
def lemma_1_observed() -> Iterator[Step]:
    r"""Sorting by $\hat f = p(rel, test ∣ ¬train, i)$ maximises expected observed precision.

    Precision is equation 2, with its conditions.
    """
    yield derivation(
        "Sum the outcomes, and simplify. The last form is the one that is run.", "f_hat", r"\hat f"
    )
    printed = ITEM.rel * ITEM.rated_rel / (1 - RHO * RATED)
    text = "Equation 4, as the paper prints it, is the same up to the constant $1 - ρ$."
    name = r"(1 - ρ) p(rel ∣ i) \frac{p(rated ∣ rel, i)}{1 - ρ p(rated ∣ i)}"
    yield equal(text, (1 - RHO) * printed, derive("f_hat"), name=name)
    yield from _fits_dominance("observed", "f_hat", r"\hat f")


@claim(
    "§3.3, Lemma 1",
    "Assuming pairwise item rating independence",
    expect=Status.REFUTED,
    instead=lemma_1_true,
)
def lemma_1_pairwise() -> Iterator[Step]:
    """Independence of the items' ratings alone is enough for Lemma 1.

    This reads the Lemma's premise literally. The proof also uses that liking one item is
    independent of having rated another, which the authors may well have meant.
    """
    users: Counter[tuple[Pair, ...]] = Counter()
    for x, y, ticket in product([True, False], [True, False], range(10)):
        users[Pair(rel=y, seen=x, rated=x), Pair(rel=not x and ticket < 9, seen=y, rated=y)] += 1
    table = Dataset(users, (USUAL_RHO,) * 2)
    both = Fraction(sum(n for (a, b), n in users.items() if a.rated and b.rated), users.total())
    (votes_a, votes_b), (f_a, f_b) = table.scores("votes"), table.scores("f")
    ranked, swapped = (table.precision(order, "true") for order in [(0, 1), (1, 0)])
    yield Refutation(
        "Fair coins decide whether a user rates A and whether they rate B. They like A exactly if "
        "they rated B. They like B with chance 9/10 if they did not rate A, and never otherwise. "
        "$ρ = 4/5$.",
        (
            Fact("p(both rated) and the product of the two", both, "=", votes_a * votes_b),
            Fact("f of A and of B", f_a, ">", f_b),
            Fact("true precision with A first and with B first", ranked, "<", swapped),
        ),
    )


@claim(uses=(lemma_1_true, lemma_1_observed), trusts=(Trusted.SORTING, Trusted.EXPECTATION))
def lemma_1_at_k() -> Iterator[Step]:
    r"""Lemma 1's orders are optimal at every cut-off: for P@k, and for DCG with binary gains.

    All items are independent. A hit at shown position $n$ earns $d_n$, and $d$ never rises. Two
    neighbours $x$ and $y$ have the values $v = f$ or $\hat f$ and are in training with chance
    $t$. Fix the outcomes above them, and call the discounts of the next two positions $d_1$ and
    $d_2$. The items below keep their positions in either order.
    """
    discounts = d_1, d_2 = symbols("d_1 d_2")

    def earned(*neighbours: tuple[Expr, Expr]) -> Expr:
        states = [[(t, []), ((1 - t) * v, [1]), ((1 - t) * (1 - v), [0])] for v, t in neighbours]
        return sum(
            first * second * sum(d * hit for d, hit in zip(discounts, shown + more, strict=False))
            for (first, shown), (second, more) in product(*states)
        )

    x, y = (v_x, t_x), (v_y, t_y)
    loss = (d_1 - d_2) * (1 - t_x) * (1 - t_y) * (v_x - v_y)
    text = "Each neighbour is skipped, a hit or a miss. With $x$ first, less with $y$ first:"
    yield equal(text, earned(x, y) - earned(y, x), loss)
    yield implies(
        "So putting the smaller value first never gains.",
        [(d_1, ">=", d_2), (t_x, "<=", 1), (t_y, "<=", 1), (v_x, ">=", v_y)],
        [(loss, ">=", 0)],
    )


@claim(uses=(lemma_1_true,))
def pop_beats_votes() -> Iterator[Step]:
    """Under relevance independence, positive votes are never worse than total votes in true
    precision.

    Here $q = p(rated ∣ i)$. Under item independence `conclusion-1` gives the same in both
    precisions.
    """
    x, y = two_relevance_independent_items()
    yield implies(
        "Where popularity puts $x$ first and total votes put $y$ first, $x$ has the larger $f$.",
        [(formulas.pop(x), ">=", formulas.pop(y)), (formulas.votes(x), "<=", formulas.votes(y))],
        [(formulas.f(x, RHO), ">=", formulas.f(y, RHO))],
    )


@claim(
    "§3.1.1",
    "the total number of votes is never better than the number of positive votes",
    expect=Status.REFUTED,
    instead=pop_beats_votes,
)
def votes_never_better() -> Iterator[Step]:
    """Ranking by total votes never beats ranking by positive votes.

    The paper says that this can be proved, and gives no condition. It is tested in its model with
    no independence assumption.
    """
    example = world("1/2 9/10 1/10", "2/5 9/10 9/10")
    table = Dataset.of(example)
    facts = [
        Fact(f"{score} of items 1 and 2", table.scores(score)[0], relation, table.scores(score)[1])
        for score, relation in [("pop", ">"), ("votes", "<"), ("f", "<")]
    ]
    for target in HITS:
        positive, total = (table.expected(ranker, target) for ranker in ("pop", "votes"))
        facts.append(Fact(f"{target} precision of pop and of votes", positive, "<", total))
    text = "Most who like item 1 have rated it already, so it is shown mostly to the others."
    yield Refutation(text, tuple(facts), (example,))

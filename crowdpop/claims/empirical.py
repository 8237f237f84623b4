"""Claims about experiments. Each needs its own data, and is skipped without it."""

from collections.abc import Iterator

from crowdpop.claims.facts import ComputedFact, Measurement
from crowdpop.claims.measuring import (
    CM100K,
    MOVIELENS,
    WITHIN_NOISE,
    empirical,
    gap_of,
    in_order,
    matches,
    measured,
    near,
)
from crowdpop.claims.published import FIGURE_3, FIGURE_5, FIGURE_6
from crowdpop.claims.runs import Runs
from crowdpop.experiments.montecarlo.montecarlo import MonteCarlo

_ORDERS = (
    "This is P@10 over 50 repeats, and truth is the weighted `true` view. P@1 rests on a tenth as "
    "many judged recommendations, so at the paper's 10 repeats its verdicts turn on the seed."
)


def _contradiction(result: MonteCarlo) -> list[ComputedFact]:
    observed, true = result.gaps["observed"], result.gaps["true"]
    name = f"{result.items:,} items, pop minus avg"
    return [
        ComputedFact(f"{name}, observed: the interval's lower end", observed.low, ">", 0),
        ComputedFact(f"{name}, true: the interval's upper end", true.high, "<", 0),
    ]


def _drawn(text: str, result: MonteCarlo, facts: list[ComputedFact]) -> Measurement:
    return Measurement(text, tuple(facts), f"{result.samples:,} random worlds, seed {result.seed}")


@empirical("§2, Figure 1", "a typical observation in line with those findings", MOVIELENS)
def figure_1(runs: Runs) -> Iterator[Measurement]:
    """In an ordinary experiment, kNN beats popularity, which beats the average rating, which
    beats random.

    Only the order is tested, since the paper's data sets are MovieLens 1M and Netflix.
    """
    facts = in_order(runs.figure_1, "knn > pop > avg > random", "observed")
    yield measured("Five folds, with users as the unit.", runs.figure_1, facts)


@empirical(
    "§5.3, Conclusion 4 and Figure 3",
    "popularity can be expected to be in truth just better than random, and the average rating to "
    "be better than popularity",
)
def conclusion_4(runs: Runs) -> Iterator[Measurement]:
    """Averaged over uniformly random worlds, popularity wins in observed precision and the
    average rating in true precision.

    As in the paper's text, all five probabilities are drawn for each item, and true precision has
    `rho = 1`. The figure's caption writes the decision probabilities without the item.
    """
    result, shared = runs.figure_3.figure_3, runs.figure_3.shared_decisions
    facts = []
    for (view, system), theirs in FIGURE_3.items():
        ours = result.estimate(system, view)
        name = f"{system}, {view}"
        facts.append(near(name, ours.value, theirs, ours.error, result.samples, len(FIGURE_3)))
    yield _drawn(WITHIN_NOISE, result, facts)
    yield _drawn("The two precisions disagree.", result, _contradiction(result))

    popular, average = shared.estimate("pop", "true"), shared.estimate("avg", "true")
    lowest = shared.gaps["true"].low
    facts = [
        ComputedFact("true P@1 of pop and of avg", popular.value, ">", average.value),
        ComputedFact("their difference: the interval's lower end", lowest, ">", 0),
    ]
    text = (
        "The prior matters. Read as in the caption, with the decision probabilities shared by all "
        "items, popularity is truly ahead."
    )
    yield _drawn(text, shared, facts)

    same = runs.figure_3.same_split
    lead, full_lead = -same.gaps["true"].value, -result.gaps["true"].value
    text = "So does the split. With `rho = 0.8` in true precision too, the average's lead shrinks."
    yield _drawn(text, same, [ComputedFact("avg's true lead, and at ρ = 1", lead, "<", full_lead)])


@empirical("§5.3", "the results do not qualitatively depend on |I|")
def conclusion_4_any_size(runs: Runs) -> Iterator[Measurement]:
    """Conclusion 4's disagreement holds for small and large catalogues alike."""
    facts = []
    for result in runs.figure_3.by_size:
        facts += _contradiction(result)
    source = f"random worlds, seed {runs.seed}"
    yield Measurement("Each size has its own worlds, and 95% intervals.", tuple(facts), source)


@empirical("§6.2, Figure 5", "Empirical confirmation of the analytical results", CM100K)
def figure_5(runs: Runs) -> Iterator[Measurement]:
    """The published values of Figure 5 come out again on CM100k.

    The paper's "true" values are the `judged` view here.
    """
    yield matches(runs.figure_5, FIGURE_5)


@empirical(
    "§6.2a",
    "the accuracy of popularity and the average rating become statistically equivalent",
    CM100K,
)
def scenario_a_tie(runs: Runs) -> Iterator[Measurement]:
    """On ratings assigned at random, popularity and the average rating both beat random, and no
    difference between them is detected.
    """
    result = runs.figure_5
    facts = in_order(result, "pop > random", "observed", scenario="a")
    facts += in_order(result, "avg > random", "observed", scenario="a")
    test = result.comparison("pop", "avg", "P@1", "observed", scenario="a")
    facts.append(ComputedFact(f"{gap_of(test)}: the corrected p-value", test.p_value, ">=", 0.05))
    yield measured("Scenario a.", result, facts)


@empirical(
    "§6.2b and §7",
    "a below random performance for popularity",
    CM100K,
    expect="not-reproduced",
)
def pop_below_random(runs: Runs) -> Iterator[Measurement]:
    """With discovery as users declared it, popularity is truly worse than random.

    The paper's numbers do come out, in the `judged` view: see `figure-5`. That view is biased
    here (`judged-is-unbiased`), so this tests the weighted `true` view. Figure 5's caption puts
    the finding in scenario d, and the text in b.
    """
    facts = in_order(runs.figure_5, "random > pop", "true", scenario="b")
    yield measured("Scenario b.", runs.figure_5, facts)


@empirical(
    "§6.2c",
    "The contradiction between observed and true accuracy is most striking in this scenario",
    CM100K,
)
def scenario_c_reversal(runs: Runs) -> Iterator[Measurement]:
    """When discovery ignores relevance, an offline test prefers popularity although the average
    rating is truly better.
    """
    result = runs.scenario_orders
    facts = in_order(result, "pop > avg", "observed", scenario="c")
    facts += in_order(result, "avg > pop > random", "true", scenario="c")
    yield measured(f"Scenario c. {_ORDERS}", result, facts)


@empirical("§6.2d", "the results in Fig. 5d match the analytical prediction", CM100K)
def scenario_d_agreement(runs: Runs) -> Iterator[Measurement]:
    """When discovery ignores the item, observed and true precision give the same order.

    Conclusion 1 also predicts a tie between popularity and the average rating. Their scores come
    from a sample, and as the authors note, popularity is ahead. In observed P@1 the two do tie, as
    published.
    """
    result = runs.scenario_orders
    facts = in_order(result, "pop > avg > random", "observed", scenario="d")
    facts += in_order(result, "pop > avg > random", "true", scenario="d")
    yield measured(f"Scenario d. {_ORDERS}", result, facts)


@empirical(
    "§7",
    "the latter actually outperforms –or at worst is not far from– the former in true accuracy",
    CM100K,
    expect="not-reproduced",
)
def avg_is_safer(runs: Runs) -> Iterator[Measurement]:
    """Read strictly: in none of the four scenarios is popularity truly better than the average
    rating.

    The authors say this of "many cases", and grant popularity a slight advantage in scenario d.
    Here "not far from" is read strictly, as no detectable lead in the weighted `true` view. The
    leads are shown, so that a looser reading can be judged too.
    """
    result, facts = runs.scenario_orders, []
    for scenario in result.scenarios:
        test = result.comparison("pop", "avg", "P@10", "true", scenario=scenario)
        facts.append(ComputedFact(f"{scenario}: {gap_of(test)}: its lower end", test.low, "<=", 0))
    yield measured(f"Scenarios a to d. {_ORDERS}", result, facts)


@empirical("§6.3, Figure 6", "User-based kNN", CM100K)
def figure_6(runs: Runs) -> Iterator[Measurement]:
    """The published values of Figure 6 come out again on CM100k.

    The paper's "true" values are the `judged` view here. Its text calls the mixed scenario c; it
    is b.
    """
    yield matches(runs.figure_6, FIGURE_6)


@empirical(
    "§6.3",
    "the true values reveal rather the opposite is the case",
    CM100K,
    expect="not-reproduced",
)
def knn_reversal(runs: Runs) -> Iterator[Measurement]:
    """Normalised kNN is truly better than plain kNN, although an offline test says otherwise.

    That is so in the biased `judged` view: see `figure-6`. This tests the weighted `true` view.
    """
    result = runs.figure_6
    facts = in_order(result, "knn > knn-normalized", "observed", scenario="b")
    facts += in_order(result, "knn-normalized > knn", "true", scenario="b")
    yield measured("Scenario b.", result, facts)


@empirical(
    "Poster, conclusions", "Temporal split can be usually expected to be still biased", MOVIELENS
)
def temporal_biased(runs: Runs) -> Iterator[Measurement]:
    """A temporal split fails the null test.

    One data set cannot show "usually". The ratings must have timestamps.
    """
    if runs.null_test.verdict("temporal").fair is not None:
        result = runs.null_test
        facts = in_order(result, "pop > random", "observed", protocol="temporal", data="shuffled")
        text = "With the rating values shuffled, popularity still beats random."
        yield measured(text, result, facts)


@empirical(
    "Poster, conclusions",
    "Empirical fairness test is consistent with analytical fairness condition",
    MOVIELENS,
)
def null_test_matches_theory(runs: Runs) -> Iterator[Measurement]:
    """The null test fails the three protocols that are proved biased, and passes the two that are
    proved fair.
    """
    result = runs.null_test
    theory = {"random-split": ">", "flat": ">", "strata": ">", "randomized": "=", "test-only": "="}
    facts = []
    for name, relation in theory.items():
        about = f"{name}: systems that differ from random"
        facts.append(ComputedFact(about, len(result.verdict(name).differing), relation, 0))
    yield measured(f"With {result.shuffles} shuffles.", result, facts)

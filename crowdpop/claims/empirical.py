"""Claims about experiments. Each needs its own data, and is skipped without it."""

from collections.abc import Iterator

from crowdpop.claims.claim import claim
from crowdpop.claims.measuring import WITHIN_NOISE, beats, gap_of, matches, near, source_of
from crowdpop.claims.published import FIGURE_3, FIGURE_5, FIGURE_6
from crowdpop.claims.runs import Runs
from crowdpop.claims.steps import Fact, Measurement, Step
from crowdpop.experiments.random_worlds.montecarlo import MonteCarlo
from crowdpop.theory.verdicts import Status


def _contradiction(result: MonteCarlo) -> list[Fact]:
    observed, true = result.gaps["observed"], result.gaps["true"]
    name = f"{result.items:,} items, pop minus avg"
    return [
        Fact(f"{name}, observed: the interval's lower end", observed.low, ">", 0),
        Fact(f"{name}, true: the interval's upper end", true.high, "<", 0),
    ]


def _worlds(result: MonteCarlo) -> str:
    return f"{result.samples:,} random worlds, seed {result.seed}"


@claim(
    "§2, Figure 1",
    "a typical observation in line with those findings",
    expect=Status.REPRODUCED,
)
def figure_1(runs: Runs) -> Iterator[Step]:
    """In an ordinary experiment, kNN beats popularity, which beats the average rating, which
    beats random.

    Only the order is tested, since the paper's data sets are MovieLens 1M and Netflix. It needs a
    MovieLens file: `--movielens FILE`, or `ml-latest-small/ratings.csv` in `CROWDPOP_DATA`.
    """
    if runs.movielens:
        result, pairs = runs.figure_1, [("knn", "pop"), ("pop", "avg"), ("avg", "random")]
        facts = [fact for pair in pairs for fact in beats(result, *pair, "observed")]
        yield Measurement("Five folds, with users as the unit.", tuple(facts), source_of(result))


@claim(
    "§5.3, Conclusion 4 and Figure 3",
    "popularity can be expected to be in truth just better than random, and the average rating to "
    "be better than popularity",
    expect=Status.REPRODUCED,
)
def conclusion_4(runs: Runs) -> Iterator[Step]:
    """Averaged over uniformly random worlds, popularity wins in observed precision and the
    average rating in true precision.

    As in the paper's text, all five probabilities are drawn for each item, and true precision has
    $ρ = 1$. The figure's caption writes the decision probabilities without the item.
    """
    result, shared = runs.figure_3.figure_3, runs.figure_3.shared_decisions
    facts = []
    for (view, system), theirs in FIGURE_3.items():
        ours = result.estimate(system, view)
        name = f"{system}, {view}"
        facts.append(near(name, ours.value, theirs, ours.error, result.samples, len(FIGURE_3)))
    yield Measurement(WITHIN_NOISE, tuple(facts), _worlds(result))
    yield Measurement(
        "The two precisions disagree.", tuple(_contradiction(result)), _worlds(result)
    )
    popular, average = (shared.estimate(system, "true").value for system in ("pop", "avg"))
    yield Measurement(
        "The prior matters. Read as in the caption, with the decision probabilities shared by all "
        "items, popularity is truly ahead.",
        (
            Fact("true P@1 of pop and of avg", popular, ">", average),
            Fact("their difference: the interval's lower end", shared.gaps["true"].low, ">", 0),
        ),
        _worlds(shared),
    )
    same = runs.figure_3.same_split
    lead = Fact(
        "avg's true lead, and at ρ = 1", -same.gaps["true"].value, "<", -result.gaps["true"].value
    )
    text = "So does the split. With $ρ = 0.8$ in true precision too, the average's lead shrinks."
    yield Measurement(text, (lead,), _worlds(same))


@claim("§5.3", "the results do not qualitatively depend on |I|", expect=Status.REPRODUCED)
def conclusion_4_any_size(runs: Runs) -> Iterator[Step]:
    """Conclusion 4's disagreement holds for small and large catalogues alike."""
    facts = [fact for result in runs.figure_3.by_size for fact in _contradiction(result)]
    source = f"random worlds, seed {runs.seed}"
    yield Measurement("Each size has its own worlds, and 95% intervals.", tuple(facts), source)


@claim(
    "§6.2, Figure 5", "Empirical confirmation of the analytical results", expect=Status.REPRODUCED
)
def figure_5(runs: Runs) -> Iterator[Step]:
    """The published values of Figure 5 come out again on CM100k.

    The paper's "true" values are the `judged` view here. It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        yield matches(runs.figure_5, FIGURE_5)


@claim(
    "§6.2a",
    "the accuracy of popularity and the average rating become statistically equivalent",
    expect=Status.REPRODUCED,
)
def scenario_a_tie(runs: Runs) -> Iterator[Step]:
    """On ratings assigned at random, popularity and the average rating both beat random, and no
    difference between them is detected.

    It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        result = runs.figure_5
        facts = [
            f for s in ("pop", "avg") for f in beats(result, s, "random", "observed", scenario="a")
        ]
        test = result.comparison("pop", "avg", "P@1", "observed", scenario="a")
        facts.append(Fact(f"{gap_of(test)}: the corrected p-value", test.p_value, ">=", 0.05))
        yield Measurement("Scenario a.", tuple(facts), source_of(result))


@claim(
    "§6.2b and §7",
    "a below random performance for popularity",
    expect=Status.NOT_REPRODUCED,
)
def pop_below_random(runs: Runs) -> Iterator[Step]:
    """With discovery as users declared it, popularity is truly worse than random.

    The paper's numbers do come out, in the `judged` view: see `figure-5`. That view is biased
    here (`judged-is-unbiased`), so this tests the weighted `true` view. Figure 5's caption puts
    the finding in scenario d, and the text in b. It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        facts = beats(runs.figure_5, "random", "pop", "true", scenario="b")
        yield Measurement("Scenario b.", tuple(facts), source_of(runs.figure_5))


@claim(
    "§6.2c",
    "The contradiction between observed and true accuracy is most striking in this scenario",
    expect=Status.REPRODUCED,
)
def scenario_c_reversal(runs: Runs) -> Iterator[Step]:
    """When discovery ignores relevance, an offline test prefers popularity although the average
    rating is truly better.

    It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        result = runs.figure_5
        facts = beats(result, "pop", "avg", "observed", scenario="c")
        facts += beats(result, "avg", "pop", "true", scenario="c")
        facts += beats(result, "pop", "random", "true", scenario="c")
        yield Measurement(
            "Scenario c, in the weighted `true` view.", tuple(facts), source_of(result)
        )


@claim("§6.2d", "the results in Fig. 5d match the analytical prediction", expect=Status.REPRODUCED)
def scenario_d_agreement(runs: Runs) -> Iterator[Step]:
    """When discovery ignores the item, observed and true precision give the same order.

    Conclusion 1 also predicts a tie between popularity and the average rating. Their scores come
    from a sample, and as the authors note, popularity is ahead. It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        result = runs.figure_5
        facts = [
            fact
            for view in ("observed", "true")
            for pair in [("pop", "avg"), ("avg", "random")]
            for fact in beats(result, *pair, view, scenario="d")
        ]
        yield Measurement("Scenario d.", tuple(facts), source_of(result))


@claim(
    "§7",
    "the latter actually outperforms –or at worst is not far from– the former in true accuracy",
    expect=Status.NOT_REPRODUCED,
)
def avg_is_safer(runs: Runs) -> Iterator[Step]:
    """In none of the four scenarios is popularity truly better than the average rating.

    "Not far from" is read as no detectable lead in the weighted `true` view. The leads are shown,
    so that a looser reading can be judged too. It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        result = runs.figure_5
        tests = [
            result.comparison("pop", "avg", "P@1", "true", scenario=s) for s in result.scenarios
        ]
        facts = [Fact(f"{t.scenario}: {gap_of(t)}: its lower end", t.low, "<=", 0) for t in tests]
        yield Measurement("Scenarios a to d.", tuple(facts), source_of(result))


@claim("§6.3, Figure 6", "User-based kNN", expect=Status.REPRODUCED)
def figure_6(runs: Runs) -> Iterator[Step]:
    """The published values of Figure 6 come out again on CM100k.

    The paper's "true" values are the `judged` view here. Its text calls the mixed scenario c; it
    is b. It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        yield matches(runs.figure_6, FIGURE_6)


@claim(
    "§6.3",
    "the true values reveal rather the opposite is the case",
    expect=Status.NOT_REPRODUCED,
)
def knn_reversal(runs: Runs) -> Iterator[Step]:
    """Normalised kNN is truly better than plain kNN, although an offline test says otherwise.

    That is so in the biased `judged` view: see `figure-6`. This tests the weighted `true` view.
    It needs `crowdpop fetch cm100k`.
    """
    if runs.has_cm100k:
        result = runs.figure_6
        facts = beats(result, "knn", "knn-normalized", "observed", scenario="b")
        facts += beats(result, "knn-normalized", "knn", "true", scenario="b")
        yield Measurement("Scenario b.", tuple(facts), source_of(result))


@claim(
    "Poster, conclusions",
    "Temporal split can be usually expected to be still biased",
    expect=Status.REPRODUCED,
)
def temporal_biased(runs: Runs) -> Iterator[Step]:
    """A temporal split fails the null test.

    One data set cannot show "usually". It needs a MovieLens file with timestamps:
    `--movielens FILE`, or `ml-latest-small/ratings.csv` in `CROWDPOP_DATA`.
    """
    if runs.movielens and runs.null_test.verdict("temporal").fair is not None:
        result = runs.null_test
        facts = beats(result, "pop", "random", "observed", protocol="temporal", data="shuffled")
        text = "With the rating values shuffled, popularity still beats random."
        yield Measurement(text, tuple(facts), source_of(result))


@claim(
    "Poster, conclusions",
    "Empirical fairness test is consistent with analytical fairness condition",
    expect=Status.REPRODUCED,
)
def null_test_matches_theory(runs: Runs) -> Iterator[Step]:
    """The null test fails the three protocols that are proved biased, and passes the two that are
    proved fair.

    It needs a MovieLens file: `--movielens FILE`, or `ml-latest-small/ratings.csv` in
    `CROWDPOP_DATA`.
    """
    if runs.movielens:
        result = runs.null_test
        theory = {
            "random-split": ">",
            "flat": ">",
            "strata": ">",
            "randomized": "=",
            "test-only": "=",
        }
        facts = [
            Fact(
                f"{name}: systems that differ from random",
                len(result.verdict(name).differing),
                sign,
                0,
            )
            for name, sign in theory.items()
        ]
        yield Measurement(f"With {result.shuffles} shuffles.", tuple(facts), source_of(result))

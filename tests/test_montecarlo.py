import json
import pickle
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import crowdpop
from benchmarks.statements import SETS
from crowdpop.claims.published import FIGURE_3, FIGURE_3_ERROR
from crowdpop.documents import terminal
from crowdpop.errors import CrowdpopError
from crowdpop.experiments.montecarlo.montecarlo import montecarlo, study
from crowdpop.experiments.montecarlo.paper_prior import PaperPrior
from crowdpop.experiments.montecarlo.precision import TAIL, WorldsToDraw, measure
from crowdpop.experiments.montecarlo.results import summarised
from crowdpop.experiments.montecarlo.solved_item import solved_item
from crowdpop.experiments.montecarlo.stated_prior import StatedPrior
from crowdpop.experiments.montecarlo.tracing import Program
from crowdpop.language.tree import Average, Constant, Quantity, Trend, parts
from crowdpop.model.arrays import FloatValuation
from crowdpop.model.meaning import (
    COMPARE,
    TRAINING,
    item_conditions,
    pair_clauses,
    score_for,
    within,
)
from crowdpop.model.world import Item, World
from crowdpop.pages.montecarlo import document_of_study

HARDER = {
    "a trend that follows from another": ("avg increases with votes; pop increases with votes", {}),
    "a chain of trends": (
        "votes increases with p(rel|i); avg increases with votes; avg increases with p(rel|i)",
        {},
    ),
    "a trend that shared values decide": ("item-independent; avg decreases with votes", {}),
    "a trend against a bound": ("pop decreases with votes; avg > 0.3", {}),
    "a trend of scores": ("f_hat decreases with f", {}),
    "a trend and a circle": ("p(rel|i)^2 + p(rated|rel,i)^2 = 1; avg increases with votes", {}),
    "a cubic": ("p(rated|rel,i)^3 + p(rated|rel,i) = 2*p(rel|i)^2", {}),
    "an irrational constant": ("k^2 = 2; p(rated|rel,i) = k*p(rated|~rel,i)", {}),
    "a logarithm": ("log(votes) = k*log(avg); votes != pop", {}),
    "a constant that is a probability": ("p(rel|i) = c; avg increases with votes", {}),
    "a function that is a probability": ("p(rated|rel,i) = log(k*p(rel|i))", {}),
    "sparse": ("votes < 0.0001; avg increases with votes", {}),
    "a small constant as a bound": ("votes < c; c < 0.001", {}),
    "sparse on every item alike": ("item-independent; p(rated|rel) < 0.00001; rho > 0.999", {}),
    "a narrow range": ("0.2 < p(rel|i) < 0.21; 0.5 < rho < 0.6", {}),
}


def assert_close(estimate, value, other_error=0.0):
    assert abs(estimate.value - value) < 4 * np.hypot(estimate.error, other_error)


class Sample:
    """The worlds of one task, as the values of the model's own parameters."""

    def __init__(self, statements, rankers=None, worlds=8, items=30):
        item = solved_item([statements], rankers)
        self.assumption, self.prior = item.assumption, StatedPrior(item, items)
        self.shape = (worlds, items)
        drawn = self.prior.draw(np.random.Generator(np.random.SFC64((0, 0))), worlds, items)
        nodes = (self.assumption.statements, self.assumption.others)
        names = (*self.assumption.network.parameters, *parts(nodes, Constant | Quantity))
        arrays = Program(map(item.floats.named, names))(drawn, self.shape)
        self.values = dict(zip(names, arrays, strict=True))

    def floats(self, view=np.asarray):
        def named(name):
            if isinstance(name, Average):
                whole = self.floats()
                joint, given = whole.mass(name.event, name.given), whole.mass(name.given)
                totals = [np.broadcast_to(x, self.shape).sum(1)[:, None] for x in (joint, given)]
                return view(totals[0] / totals[1])
            return view(self.values[name])

        return FloatValuation(self.assumption.network, named)

    def __getitem__(self, expression):
        return self.floats().value(self.assumption.vocabulary.expression(expression))

    def measured(self):
        measured = measure(self.prior, self.shape[1], WorldsToDraw((0, 0), self.shape[0]))
        return dict(zip(self.prior.cells, measured.precision, strict=True))


def holds(condition):
    """Up to rounding, unless the relation is strict."""
    left, relation, right = condition
    is_close = np.isclose(left, right, rtol=1e-8, atol=1e-13) & (relation in ("=", "<=", ">="))
    return COMPARE[relation](left, right) | is_close


def test_figure_3_matches_the_published_table():
    result = montecarlo()
    for (view, system), published in FIGURE_3.items():
        estimate = result.estimate(system, view)
        # The published values have the same error as ours, and are rounded.
        assert_close(estimate, published, estimate.error + 0.00005)
        assert estimate.error < FIGURE_3_ERROR
    assert result.tail <= TAIL
    assert result.gaps["true"].value < -0.14 < -0.02 < result.same_split.gaps["true"].value
    text = crowdpop.render(result, "text")
    assert text.startswith("On average under the paper's prior") and "true, ρ = 0.8" in text


def test_one_item_gives_the_integrals_worked_by_hand():
    result = montecarlo(items=1, samples=200_000)
    assert_close(result.estimate("pop", "observed"), 0.2 / 8)  # (1 - ρ) E[r] E[a]
    assert_close(result.estimate("avg", "true"), 1 / 2 - 1 / 8)
    assert_close(result.same_split.estimate("avg", "true"), 1 / 2 - 0.8 / 8)


@pytest.mark.parametrize(("statement", "rho"), [("rho = 0.5", 0.5), ("pop > 0", 0.8)])
def test_one_split_serves_both_views(statement, rho):
    result = montecarlo(statement, items=1, samples=50_000)
    assert_close(result.estimate("pop", "observed"), (1 - rho) / 8)
    assert_close(result.estimate("pop", "true"), 1 / 2 - rho / 8)


def test_a_second_split_does_not_decide_the_winner():
    result = montecarlo("p(rel|~rated,i) = k*p(rel|rated,i)", "k < 1", samples=500)
    assert_close(result.gaps["true"], 0.171, 0.001)


@pytest.mark.parametrize("name", [*SETS, *HARDER])
def test_every_world_meets_its_statements(name):
    sample = Sample(*(SETS | HARDER)[name])
    certainties = dict(sample.assumption.setting.certainties)
    for parameter, values in sample.values.items():
        highest = np.inf if isinstance(parameter, Constant | Quantity) else 1
        is_inside = (values > 0) & (values < highest)
        assert (values == certainties[parameter] if parameter in certainties else is_inside).all()
    x, y = sample.floats(lambda v: v[:, :, None]), sample.floats(lambda v: v[:, None, :])
    for statement in sample.assumption.setting.statements:
        for condition in item_conditions(statement, sample.floats()):
            assert np.all(holds(condition))
        for clause in pair_clauses(statement, x, y):
            assert np.all(sum(map(holds, clause)))
    for trend in parts(sample.assumption.statements, Trend):
        for side in map(sample.floats().value, (trend.driver, trend.follower)):
            assert np.median(side.std(axis=1) / side.mean(axis=1)) > 0.05  # the items differ


@pytest.mark.parametrize(
    "statements",
    ["avg increases with votes; pop > 0.01", "votes is spaced by 1.5; relevance-independent"],
)
def test_the_exact_check_admits_drawn_worlds(statements):
    sample = Sample(statements, items=4)
    for columns in np.stack(list(sample.values.values()), axis=-1):
        items = tuple(Item(*map(Fraction, column[:3])) for column in columns)
        assert World(Fraction(4, 5), items).belongs_to(sample.assumption.setting)


@pytest.mark.parametrize(
    ("statements", "rankers"),
    [
        ("p(rated|rel,i) > 0.9; p(rated|~rel,i) > 0.9; rho = 0.99", {}),
        ("i -> rel -> rated; i -> train", {"mine": "log(votes) - avg"}),
        ("i -> rel; i -> rated; u -> keen -> rated; keen -> rel", {"mine": "p(rel|rated,keen,i)"}),
    ],
)
def test_the_top_of_the_ranking_gives_what_all_of_it_does(statements, rankers):
    sample = Sample(statements, rankers, worlds=3, items=1500)
    item, vocabulary = sample.floats(), sample.assumption.vocabulary
    for (view, system), measured in sample.measured().items():
        expected = 0
        for group in sample.assumption.network.groups:
            score = score_for(vocabulary.ranker(system), group)
            order = (
                np.tile(range(1500), (3, 1)) if score is None else (-item.value(score)).argsort()
            )
            metric, training = (
                np.take_along_axis(item.value(within(each, group)), order, 1)
                for each in (vocabulary.metric(view), TRAINING)
            )
            reached = training.cumprod(axis=1) / training
            expected += (item.mass(group) * metric * (1 - training) * reached).sum(axis=1)
        assert measured == pytest.approx(expected, abs=3 * TAIL)


@pytest.mark.parametrize(
    "name",
    [
        "self-selection",
        "better items get more ratings",
        "ratings rise with their number",
        "equal votes",
        "active users",
        "power law",
        "ten friends",
        "net votes and damped averages",
    ],
)
def test_what_check_proves_holds_in_every_world(name):
    statements, rankers = SETS[name]
    verdicts = crowdpop.check(statements, rankers=rankers).verdicts
    proved = [v for v in verdicts if v.status == "proved" and v.ranker != "f_hat"]
    assert proved
    precision = Sample(statements, rankers, worlds=50).measured()
    for verdict in proved:
        best = precision[verdict.target, "f" if verdict.target == "true" else "f_hat"]
        assert precision[verdict.target, verdict.ranker] == pytest.approx(best, abs=50 * TAIL)


@pytest.mark.parametrize("statement", ["p(rel|i) > 0", "p(seen|rel,i) > 0"])
def test_an_idle_statement_leaves_the_prior_as_it_is(statement):
    plain, stated = (montecarlo(*s, items=30, samples=5000) for s in ([], [statement]))
    for ours, theirs in zip(stated.estimates, plain.same_split.estimates, strict=True):
        assert_close(ours, theirs.value, theirs.error)


def test_restricted_items_stay_uniform():
    rel = Sample("0.2 < p(rel|i) < 0.3", items=2500)["p(rel|i)"]
    assert np.quantile(rel, [0, 0.25, 0.5, 1]) == pytest.approx([0.2, 0.225, 0.25, 0.3], abs=0.002)


def test_the_grid_for_narrow_conditions_changes_no_distribution():
    sample = Sample("votes < 0.02; avg > 0.3", items=2500)
    r, *others = np.random.default_rng(1).random((5, 2_000_000))
    a, b = others[0] * others[1], others[2] * others[3]
    votes = r * a + (1 - r) * b
    fits = (votes < 0.02) & (r * a > 0.3 * votes)
    for name, plain in [("p(rel|i)", r), ("p(rated|rel,i)", a), ("p(rated|~rel,i)", b)]:
        below = [(sample[name] < q).mean() for q in np.quantile(plain[fits], [0.1, 0.5, 0.9])]
        assert below == pytest.approx([0.1, 0.5, 0.9], abs=0.015)


def test_the_grid_keeps_the_weights_of_shared_values():
    sample = Sample("p(rel|i) < c < 0.001", worlds=4000, items=3)
    assert sample["c"].mean() == pytest.approx(0.002 / 3, rel=0.03)  # its density rises as c
    assert (sample["p(rel|i)"] / sample["c"]).mean() == pytest.approx(0.5, abs=0.01)


def test_a_thin_band_of_shared_values_costs_little_for_each_item():
    shared = "seen _||_ i | rel; rated _||_ i | seen, rel"
    item = solved_item([shared, "0.5 < p(rated|rel)/p(rated|~rel) < 0.502"])
    assert StatedPrior(item, 3700).effort < 3 < 10 < StatedPrior(item, 1).effort


def test_a_root_leaves_relevance_uniform():
    rel = Sample("relevance-independent; votes = sqrt(p(rel|i))", items=2500)["p(rel|i)"]
    assert np.quantile(rel, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.01)


def test_shared_values_are_weighted_by_the_room_they_leave():
    bound = Sample("p(rel|i) < rho", worlds=4000, items=3)["rho"]
    assert bound.mean() == pytest.approx(2 / 3, abs=0.015)  # its density is 2x


@pytest.mark.parametrize("driver", ["p(rated|rel,i)", "votes"])
def test_a_trend_keeps_the_items_varied_and_in_no_order(driver):
    rel = Sample(f"p(rel|i) increases with {driver}", worlds=200, items=50)["p(rel|i)"]
    assert rel.mean() == pytest.approx(0.5, abs=0.05) and rel.std(axis=1).mean() > 0.2
    assert abs(np.corrcoef(rel.mean(0), range(50))[0, 1]) < 0.5


def test_ties_fall_at_random():
    result = montecarlo("avg = 1/3", rankers={"flat": "pop/votes - 1/3"}, items=300, samples=300)
    for view in ("observed", "true"):
        for system in ("avg", "flat"):
            assert result.estimate(system, view).value == result.estimate("random", view).value


def test_a_tiny_score_is_no_tie():
    result = montecarlo("votes < 0.0001", rankers={"tiny": "pop^4"}, items=50, samples=50)
    assert result.estimate("tiny", "true").value == result.estimate("pop", "true").value


@pytest.mark.parametrize("samples", [2, 5, 30])
def test_where_nothing_differs_wins_are_rare_and_intervals_cover(samples):
    # pop and avg tie, so like the ranker they are random orders.
    sample = Sample("pop = 0.01; avg = 0.5", {"noise": "e_i"}, worlds=12_000, items=5)
    pool = sample.measured()
    wins, covers = [], []
    for start in range(0, 300 * samples, samples):
        some = {cell: worlds[start : start + samples] for cell, worlds in pool.items()}
        estimates, leads = summarised(some, 0)
        wins.append(any(lead.significant for lead in leads))
        means = [
            e.low - 1e-12 <= pool[e.view, e.system].mean() <= e.high + 1e-12 for e in estimates
        ]
        covers.append(means + [lead.low <= 0 <= lead.high for lead in leads])
    assert np.mean(wins) <= 0.05 and np.mean(covers, axis=0).min() >= 0.93


@pytest.mark.parametrize("samples", [3, 10, 30])
def test_intervals_cover_a_skewed_mean(samples):
    runs = [montecarlo(items=1, samples=samples, seed=seed) for seed in range(150)]
    estimates = [run.estimate("pop", "observed") for run in runs]
    assert np.mean([e.low < 0.2 / 8 < e.high for e in estimates]) >= 0.93


def test_intervals_are_no_wider_than_they_need_be():
    estimate = montecarlo(items=1, samples=1000).estimate("pop", "true")
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * estimate.error, rel=0.05)


def test_only_the_seed_decides():
    alone, together = (montecarlo("avg > 0.1", samples=600, jobs=jobs) for jobs in (1, 2))
    assert alone == together
    assert montecarlo(items=9, samples=9) != montecarlo(items=9, samples=9, seed=1)


def test_priors_can_be_sent_to_a_cluster():
    for prior in (PaperPrior(), Sample("avg increases with votes; pop < k").prior):
        here, there = (
            measure(p, 9, WorldsToDraw((0, 0), 5))
            for p in (prior, pickle.loads(pickle.dumps(prior)))
        )
        assert (here.precision == there.precision).all()


@pytest.mark.parametrize("statement", ["p(rated|i) = 0", "p(rated|i) = 1", "rho = 1"])
def test_extreme_worlds_give_numbers(statement):
    result = montecarlo(statement, items=200, samples=20)
    assert all(0 <= e.low <= e.value <= e.high <= 1 for e in result.estimates)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["0.5 < avg < 0.500000001"], "Widen the inequalities"),
        (["avg increases with votes", "avg decreases with votes"], "follow every trend"),
        (["item-independent; p(seen|i) increases with p(rated|rel,i)"], "follow every trend"),
        (["votes is spaced by 2"], "Lower --items"),
        (["p(rel|i) > 0.5", "p(rel|i) < 0.4"], "Contradiction"),
        (["p(rated) < 0.05"], "catalogue's average"),
        (["--ranker", "mine=log(avg - votes)"], "has no value"),
        (["--ranker", "random=avg"], "is taken"),
        (["--items", 10**9], "limits"),
        (["--items", 10**6, "--samples", 10**6], "Lower --items or --samples"),
        (["--samples", 1], "--samples"),
    ],
)
def test_refusals(cli, arguments, message):
    code, out, err = cli("montecarlo", *arguments)
    assert (code, out) == (2, "") and message in err


def test_python_arguments_are_checked():
    with pytest.raises(CrowdpopError, match="items must be a whole number"):
        montecarlo(items=2.5)
    with pytest.raises(CrowdpopError, match="no estimate"):
        montecarlo(items=2, samples=2).estimate("f", "observed")


def test_the_command(cli, tmp_path):
    arguments = ["rated _||_ i | rel", "--ranker", "worst=1-avg", "--items", 20, "--samples", 50]
    _, out, _ = cli("montecarlo", *arguments, "--json", "--out", tmp_path / "mine.md")
    expected = montecarlo(arguments[0], rankers={"worst": "1-avg"}, items=20, samples=50)
    assert json.loads(out)["results"] == expected.to_frame().to_dict("records")
    assert {"system", "metric", "view", "value", "low", "high"} < set(expected.to_frame())
    (image,) = tmp_path.glob("*.png")
    assert f"({image.name})" in (tmp_path / "mine.md").read_text()
    summary = cli("montecarlo", *arguments)[1]
    assert "no clear difference" in summary and "published" not in summary
    assert "On average under this prior, worst is behind pop in true precision" in summary


def test_a_sparse_column_shows_its_errors_and_a_shared_value_is_named_once():
    result = montecarlo("votes < 0.01; item-independent", items=100, samples=200)
    assert result.outline.shared == ("p(rated|rel,i)", "p(rated|¬rel,i)")
    assert not result.outline.solved
    observed = re.findall(r"(?m)^\w+ +(0\.\d+) ± (0\.\d+)", crowdpop.render(result, "text"))
    assert len({len(value) for value, _ in observed}) == 1 and float(observed[1][1]) > 0


def test_figure_3_loads_no_prover():
    code = "import crowdpop, sys; crowdpop.render(crowdpop.montecarlo(items=2), 'text'); "
    code += "print({'sympy', 'scipy', 'lark', 'crowdpop.prover'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_study_shows_that_the_prior_decides():
    result = study(samples=2000)
    assert result.figure_3.gaps["true"].high < 0 < result.shared_decisions.gaps["true"].low
    assert_close(result.shared_decisions.estimate("pop", "true"), 0.947)
    assert_close(result.shared_decisions.estimate("avg", "true"), 0.916)
    page = terminal.write(document_of_study(result))
    assert "popularity is ahead in truth on average" in " ".join(page.split()) and "0.8585" in page

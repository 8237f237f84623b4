import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from crowdpop.claims.published import FIGURE_3, FIGURE_3_ERROR
from crowdpop.errors import CrowdpopError
from crowdpop.experiments.random_worlds.constraints import ConstrainedPrior
from crowdpop.experiments.random_worlds.montecarlo import montecarlo, study
from crowdpop.experiments.random_worlds.worlds import CELLS, TAIL, UniformPrior, measure
from crowdpop.pages.experiments import montecarlo as presentation
from crowdpop.theory.assumption import assume
from crowdpop.theory.formulas import SCORES, Item, precision


def assert_close(estimate, value, other_error=0.0):
    assert abs(estimate.value - value) < 4 * np.hypot(estimate.error, other_error)


def drawn(statement, worlds=40, items=50):
    return ConstrainedPrior(statement).draw(np.random.default_rng(0), worlds, items).item


def test_figure_3_matches_the_published_table():
    result = montecarlo()
    for (view, system), published in FIGURE_3.items():
        estimate = result.estimate(system, view)
        # The published values have the same error as ours, and are rounded.
        assert_close(estimate, published, estimate.error + 0.00005)
        assert estimate.error < FIGURE_3_ERROR
    assert result.tail <= TAIL


def test_one_item_gives_the_integrals_worked_by_hand():
    result = montecarlo(items=1, samples=200_000)
    assert_close(result.estimate("pop", "observed"), 0.2 / 8)  # (1 - ρ) E[r] E[a]
    assert_close(result.estimate("avg", "true"), 1 / 2 - 1 / 8)


@pytest.mark.parametrize("statement", [None, "p(rated|rel,i) = 0.98; p(rated|~rel,i) = 0.99"])
def test_the_top_of_the_ranking_gives_what_all_of_it_does(statement):
    prior = ConstrainedPrior(statement) if statement else UniformPrior()
    worlds = prior.draw(np.random.default_rng((0, 0)), 2, 1500)
    measured = measure(prior, 1500, ((0, 0), 2))
    for (view, system), values, tail in zip(CELLS, *measured, strict=True):
        rho = worlds.rho[view]
        for value, columns in zip(values, np.stack(worlds.item, -1).tolist(), strict=True):
            ranking = [Item(*column) for column in columns]
            if system != "random":
                ranking.sort(key=lambda item: -SCORES[system](item, rho))
            assert value == pytest.approx(precision(ranking, rho, view), abs=tail + 1e-6)
        assert tail <= 2 * TAIL


def test_intervals_cover_as_often_as_they_say():
    estimates = [montecarlo(items=1, samples=300, seed=seed).estimates[4] for seed in range(400)]
    assert np.mean([e.low < 3 / 8 < e.high for e in estimates]) == pytest.approx(0.95, abs=0.035)


def test_only_the_seed_decides():
    alone, together = (montecarlo("avg > 0.1", samples=600, jobs=jobs) for jobs in (1, 2))
    assert alone == together
    assert montecarlo(items=9, samples=9) != montecarlo(items=9, samples=9, seed=1)


@pytest.mark.parametrize("statement", ["p(rel|i) > 0", "p(seen|rel,i) > 0"])
def test_an_idle_statement_leaves_the_prior_as_it_is(statement):
    plain, stated = (montecarlo(*s, items=30, samples=5000) for s in ([], [statement]))
    for ours, theirs in zip(stated.estimates, plain.estimates, strict=True):
        assert_close(ours, theirs.value, theirs.error)


def test_the_average_is_optimal_where_that_is_proved():
    result = montecarlo("relevance-independent", items=50, samples=200)
    assert result.estimate("pop", "true").high < result.estimate("f", "true").low
    assert result.estimate("avg", "true").value == pytest.approx(result.estimate("f", "true").value)


def test_ties_fall_at_random():
    result = montecarlo("avg = 1/3", items=300, samples=3000)
    for view in ("observed", "true"):
        random = result.estimate("random", view)
        assert_close(result.estimate("avg", view), random.value, random.error)


def test_worlds_meet_equations_and_inequalities():
    r, a, b = drawn("p(rated|~rel,i) = k * p(rated|rel,i); k > 2; p(rel|i) < p(rated|rel,i)")
    k = b / a
    assert np.allclose(k, k[:, :1]) and len(np.unique(k[:, 0])) == len(k)
    assert ((k > 2) & (b < 1) & (r > 0) & (r < a)).all()


def test_restricted_items_stay_uniform():
    rel = drawn("0.2 < p(rel|i) < 0.3", items=500).rel
    assert np.quantile(rel, [0, 0.25, 0.5, 1]) == pytest.approx([0.2, 0.225, 0.25, 0.3], abs=0.002)


def test_shared_values_are_weighted_by_the_room_they_leave():
    rel = drawn("p(rel|i) < p(seen|rel)", worlds=4000, items=3).rel
    assert rel.mean() == pytest.approx(1 / 3, abs=0.012)  # the bound has density 2x


@pytest.mark.parametrize(
    "statement",
    [
        "rated ⊥ rel | i; p(rated|i) increases with p(rel|i)",
        "p(rated|rel,i) > p(rated|~rel,i); p(rated|rel,i) decreases with p(rel|i)",
        "seen ⊥ rel | i; p(rated|seen,rel,i) > 2 * p(rated|seen,~rel,i); rho < p(rel|i)",
        "p(rated|i) = p(rated); avg < k * p(rel|i)",
    ],
)
def test_the_exact_check_admits_drawn_worlds(statement):
    assumption = assume(statement)
    values = ConstrainedPrior(statement).parameters(np.random.default_rng(0), 5, 6)
    for world in range(5):
        point = {symbol: Fraction(values[symbol][world, 0]) for symbol in assumption.recipe.shared}
        for item in range(6):
            mine = assumption.recipe.of_item(item)
            point |= {mine[symbol]: Fraction(values[symbol][world, item]) for symbol in mine}
        assert assumption.admits(assumption.world(point, range(6)))


def test_worlds_meet_trends():
    r, a, b = drawn(
        "p(rated|rel,i) increases with p(rel|i); p(rated|~rel,i) decreases with p(rated|rel,i)"
    )
    assert (r.argsort() == a.argsort()).all() and (r.argsort() == (-b).argsort()).all()
    assert abs(np.corrcoef(r.mean(0), range(50))[0, 1]) < 0.5  # the items are in no order


def test_a_stated_split_serves_both_views():
    result = montecarlo("rho = 0.5", items=1, samples=50_000)
    assert_close(result.estimate("pop", "observed"), 0.5 / 8)
    assert_close(result.estimate("pop", "true"), 1 / 2 - 0.5 / 8)


@pytest.mark.parametrize("statement", ["p(rated|i) = 0", "p(rated|i) = 1", "rho = 1"])
def test_extreme_worlds_give_numbers(statement):
    result = montecarlo(statement, items=200, samples=20)
    assert all(0 <= e.low <= e.value <= e.high <= 1 for e in result.estimates)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["p(rel|i)^2 + p(rated|rel,i)^2 = 1"], "no single rational solution"),
        (["p(rel|i) < 1e-9"], "Widen the inequalities"),
        (["p(rel|i) < 0.001"], "Lower --items or --samples"),
        (["p(rel|i) increases with p(rated|rel)"], "cannot be drawn"),
        (["p(rated|i) increases with p(rel|i)"], "add 'rated ⊥ rel | i'"),
        (["p(rel|i) > 0.5", "p(rel|i) < 0.4"], "Contradiction"),
        (["--items", 10**9], "limits"),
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
    arguments = ["rated _||_ i | rel", "--items", 20, "--samples", 50]
    _, out, _ = cli("montecarlo", *arguments, "--json", "--out", tmp_path / "mine.md")
    expected = montecarlo(arguments[0], items=20, samples=50)
    assert json.loads(out)["results"] == expected.to_frame().to_dict("records")
    assert {"system", "metric", "view", "value", "low", "high"} < set(expected.to_frame())
    assert "(mine.png)" in (tmp_path / "mine.md").read_text() and (tmp_path / "mine.png").exists()
    summary = cli("montecarlo", *arguments)[1]
    assert "no difference" in summary and "published" not in summary


def test_without_statements_sympy_is_not_imported():
    code = "import crowdpop.pages.experiments.montecarlo, sys; crowdpop.montecarlo(samples=2); "
    code += "print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_study_shows_that_the_prior_decides():
    result = study(samples=2000)
    assert result.figure_3.gaps["true"].high < 0 < result.shared_decisions.gaps["true"].low
    assert_close(result.shared_decisions.estimate("pop", "true"), 0.947)
    assert_close(result.shared_decisions.estimate("avg", "true"), 0.916)
    page = presentation.page(result).markdown
    assert "(second row), popularity is ahead in truth" in page and "| 0.8585 |" in page
    assert len(result.to_frame()) == 8 * (len(result.by_size) + len(result.by_prior))

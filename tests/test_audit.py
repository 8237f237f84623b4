"""The audit as users meet it: the verdict, the report and the command."""

import json
import re
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import crowdpop
from crowdpop import CrowdpopError, audit
from crowdpop.data.simulate import simulate_crowd, simulate_log
from crowdpop.experiments.auditing.planning import need
from crowdpop.experiments.discovery import TRAINING_SHARE
from crowdpop.pages.auditing.audit import page, summary
from crowdpop.pages.auditing.folder import require_free, save
from crowdpop.theory.formulas import Item, pop, precision

# Relevance independence, with the worse items much the better known.
LIKED, FAME = np.linspace(0.1, 0.9, 30), np.geomspace(0.7, 0.03, 30)


def said(result):
    return " ".join(summary(result).split())


def proved(result):
    return {case.assumption: case.proved for case in result.cases}


@pytest.fixture(scope="module")
def world():
    return simulate_log(LIKED, FAME, FAME, users=600, sample=8)


@pytest.fixture(scope="module")
def sampled(world):
    return audit(world.ratings, random=world.sample)


@pytest.fixture(scope="module")
def alone(world):
    return audit(world.ratings)


def test_a_sample_exposes_the_reversal(sampled):
    assert ("avg", "pop", "P@10") in [(r.first, r.second, r.metric) for r in sampled.reversals()]
    assert [case.standing for case in sampled.cases] == [*["rejected"] * 2, "not-rejected", None]
    text = said(sampled)
    assert "avg is truly better than pop" in text
    assert "The test prefers pop to avg" in text
    assert "which does not make it true" in text
    assert "If relevance independence holds, it is proved that avg is truly optimal." in text
    assert sampled.plan is None


def test_the_numbers_are_those_of_evaluate(world, sampled):
    same = crowdpop.evaluate(
        world.ratings, random=world.sample, systems="random,pop,avg", repeats=5
    )
    assert sampled.estimates == same.estimates


def test_a_log_alone_gets_cases_and_a_plan_but_no_winner(alone):
    assert alone.views == ["observed"]
    assert [case.standing for case in alone.cases] == ["rejected", "untested", "untested", None]
    assert proved(alone)["item-independent-if-liked"] == [("f_hat", "true")]
    assert proved(alone)[None] == []
    assert re.search(r"cannot tell.*fails the null test.*About [\d,]+ random judg", said(alone))
    assert "What this log cannot know" in page(alone).markdown


def test_guarantees_are_the_provers(alone):
    free = replace(alone.cases[-1], check=crowdpop.check("rated ⊥ rel | i"))
    changed = replace(alone, cases=(*alone.cases[:-1], free))
    assert "With no assumption, the average rating is truly optimal" in said(changed)
    assert "| yes | refuted | refuted | proved | refuted | refuted |" in page(changed).markdown


def test_uniform_rating_passes_everything():
    uniform = simulate_log(LIKED, 0.2, 0.2, users=400, sample=8)
    result = audit(uniform.ratings, random=uniform.sample)
    assert {case.standing for case in result.cases} == {"not-rejected", None}
    assert "The null test finds no unfairness" in said(result)


def test_kappa_bounds_popularity():
    rows = [(u, "x", 5) for u in range(2)] + [(u, "y", 5 if u < 1 else 1) for u in range(10)]
    bound = audit(pd.DataFrame(rows, columns=["user", "item", "rating"])).bound
    assert bound.kappa == pytest.approx((1 - 0.8) / (1 - 0.8 * 0.2))
    items = [Item(1, 0.2, 0.2), Item(0.1, 1, 1)]
    best = max(precision(order, TRAINING_SHARE, "observed") for order in permutations(items))
    assert (
        bound.kappa < precision(sorted(items, key=pop)[::-1], TRAINING_SHARE, "observed") / best < 1
    )


def test_the_planned_judgments_have_the_planned_power():
    # Two lists of 10 among 100 items share 4; the other 6 are liked 60% and 40% of the time.
    rng, planned = np.random.default_rng(0), need(0.12, differing=0.6, n_items=100)
    judged = rng.multinomial(planned.at_random, [0.06, 0.06, 0.04, 0.84], 4000)[:, :3]
    liked = rng.binomial(judged, [0.6, 0.4, 0.5])
    first, second = ((liked[:, k] + liked[:, 2]) / (judged[:, k] + judged[:, 2]) for k in (0, 1))
    assert np.mean(first - second > 1.96 * np.std(first - second)) == pytest.approx(0.8, abs=0.03)
    assert planned.targeted == pytest.approx(0.12 * planned.at_random, abs=2)


def test_a_known_column_gives_truth():
    result = audit(simulate_crowd(users=400, items=60, judged=0.6).ratings)
    assert (result.true_from, result.views) == ("known column", ["observed", "true"])
    assert len(result.log) == result.ratings.known.sum()
    assert {case.standing for case in result.cases} == {"rejected", None}
    assert "rests on the items having been assigned at random" in said(result)


def test_a_known_column_on_chosen_ratings_gives_no_truth(world, alone):
    log = world.ratings
    result = audit(replace(log, known=np.arange(len(log)) % 2 == 0))
    assert (result.true_from, result.estimates) == (None, alone.estimates)
    assert "known column is not used, since some items are rated far more often" in said(result)


def test_a_part_of_the_log_is_no_random_sample(world):
    frame = world.ratings.to_frame()
    with pytest.raises(CrowdpopError, match="not a random sample"):
        audit(frame.drop(frame.index[::5]), random=frame[::5])


def test_the_claims_that_the_page_cites_are_proved(alone):
    cited = " ".join(re.findall(r"`crowdpop verify ([^`]+)`", page(alone).markdown)).split()
    assert [finding.status for finding in crowdpop.verify(*cited).findings] == ["proved"] * 3


def test_many_users_take_one_repeat_and_a_smaller_null_test(world, monkeypatch):
    monkeypatch.setattr("crowdpop.experiments.auditing.audit.MANY_USERS", 200)
    result = audit(world.ratings)
    tested = result.null_test.ratings.to_frame()
    assert (result.repeats, tested["user"].nunique()) == (1, 200)
    assert len(tested.merge(world.ratings.to_frame())) == len(tested)
    assert re.search("fails the null test.*on 200 of the users", said(result))


def test_propensities_give_precision_but_test_nothing(world):
    chances = world.ratings.to_frame()[["user", "item"]]
    chances["propensity"] = FAME[chances["item"].astype(int)]
    result = audit(world.ratings, propensities=chances)
    assert result.pop_against_avg("true").difference < 0
    assert list(result.diagnosis.tests) == ["line"]
    assert "rests on the propensities" in said(result)


def test_own_recommender_joins_the_baselines_and_names_stay_text(world):
    def worst_first(training):
        return ["nonesuch", *map(str, range(30))]

    steps, name = [], "<b>*mine*|$x$"
    result = audit(
        replace(world.ratings, name="[a](b)_<i>$c$.csv"),
        random=world.sample,
        systems={name: worst_first},
        progress=lambda done, total: steps.append(done / total),
    )
    assert result.systems == ["random", "pop", "avg", name]
    assert result.comparison(name, "random", "P@10", "true").difference < 0
    assert "unknown ids: 25" in said(result)
    assert steps == sorted(steps) and steps[-1] == 1
    html = MarkdownIt().enable("table").render(page(result).markdown)
    assert "<td>&lt;b&gt;*mine*|$x$</td>" in html and "Audit of [a](b)_&lt;i&gt;$c$.csv" in html
    assert not re.search("<(b|i|a|em)[ >]", html)


def test_positive_only_data(world):
    result = audit(world.ratings.to_frame()[["user", "item"]])
    assert "avg carries no signal" in said(result)
    assert list(proved(result)) == ["item-independent", None]
    assert ("avg", "true") not in proved(result)["item-independent"]
    assert ("pop", "true") in proved(result)["item-independent"]
    assert not result.diagnosis.tests and result.plan is None
    assert result.to_dict()["null_test"] is None and "There is no null test" in said(result)
    assert len(page(result).figures["audit-precision.png"].axes) == 1


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("", [], "no ratings"),
        ("a,x,5\na,y,1\n", [], "only one user"),
        ("a,x,5\nb,x,1\n", [], "only one item"),
        ("a,x,3\nb,y,1\n", ["--threshold", 4], "nothing to audit"),
        ("a,x,5\nb,y,1\n", ["--systems", "f"], "see the test data"),
        ("a,x,5\nb,y,5\n", ["--random", "r.csv"], "both likes and dislikes"),
        ("a,x,5\nb,y,5\n", ["--propensities", "r.csv"], "both likes and dislikes"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, monkeypatch, rows, options, message):
    monkeypatch.chdir(tmp_path)
    Path("r.csv").write_text("user,item,rating\n" + rows)
    code, out, err = cli("audit", "r.csv", *options)
    assert (code, out) == (2, "") and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["r.csv"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("ratings", [[5, 1], [5, 5], [5, 5, 5, 1] * 6, [5] + [1] * 23])
def test_tiny_data_gets_a_finite_result(ratings):
    rows = np.arange(len(ratings))
    log = pd.DataFrame({"user": rows % 12, "item": (rows + rows // 12) % 3, "rating": ratings})
    sample = log.assign(rating=np.resize([1, 5], len(log)))
    for result in (audit(log, random=sample), audit(log.assign(known=1))):
        json.dumps(result.to_dict(), allow_nan=False)
        assert not re.search(r"\b(nan|inf|None)\b", summary(result))
        assert "P@10 cannot tell systems apart" in said(result) and result.plan is None


def test_the_command_writes_a_report_by_default(cli, tmp_path, monkeypatch, world):
    monkeypatch.chdir(tmp_path)
    world.ratings.to_frame().to_csv("log.csv", index=False)
    code, out, err = cli("audit", tmp_path / "log.csv", "--json")
    assert code == 0 and json.loads(out)["cases"][0]["standing"] == "rejected"
    assert Path(err.split()[-1]) == Path("log-audit/README.md")
    report = Path("log-audit/README.md").read_text(encoding="utf-8")
    linked = re.findall(r"\]\((.*\.png)\)", report)
    assert {path.name for path in Path("log-audit").iterdir()} == {"README.md", *linked}
    assert len(linked) == 3 and str(tmp_path) not in report


def test_only_an_unedited_report_is_replaced(tmp_path, monkeypatch, alone):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    save(alone, tmp_path)
    path = save(replace(alone, diagnosis=replace(alone.diagnosis, line=None)), tmp_path)
    assert not (tmp_path / "audit-line.png").exists()
    path.write_bytes(b"My notes\n" + path.read_bytes())
    with pytest.raises(CrowdpopError, match="edited"):
        require_free(tmp_path)


@pytest.mark.parametrize("name", ["README.md", "audit-shape.png"])
def test_an_input_or_foreign_file_is_kept(cli, tmp_path, name):
    (mine := tmp_path / name).write_text(rows := "a,x,5\nb,y,1\n")
    code, _, err = cli("audit", mine, "--out", tmp_path)
    assert code == 2 and "it was kept" in err and mine.read_text() == rows


def test_the_committed_audit_of_coat_has_the_findings_of_a_new_one(real_data):
    result = audit(real_data / "coat/train.ascii", random=real_data / "coat/test.ascii")
    assert [case.standing for case in result.cases] == [*["rejected"] * 3, None]
    assert not result.pop_against_avg("true").significant
    assert "pop" in result.null_test.verdict("random-split").differing

    path = Path(__file__).parents[1] / "reports/coat-audit/README.md"
    pages = path.read_text(encoding="utf-8").rpartition("<!--")[0], page(result).markdown
    # Digits follow the libraries' random streams. The sentences state the findings.
    committed, new = (re.sub(r"(= |≤ )?-?\d[\d.,]*", "#", text).split() for text in pages)
    assert committed == new
    for text in pages:
        rows = re.findall(r"\| ([\d.]+) \[", text.partition("| P@10 |")[2])[:6]
        assert list(map(float, rows[::2])) == pytest.approx([0.18, 0.32, 0.34], abs=0.015)
        assert list(map(float, rows[1::2])) == pytest.approx([0.0045, 0.022, 0.015], abs=0.002)

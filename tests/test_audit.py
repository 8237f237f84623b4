"""The audit as users meet it: the verdict, the report and the command."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import crowdpop
from crowdpop import CrowdpopError, audit, render
from crowdpop.data.simulate import simulate_crowd, simulate_log

# Relevance independence, with the worse items much the better known.
LIKED, FAME = np.linspace(0.1, 0.9, 30), np.geomspace(0.7, 0.03, 30)


def said(result):
    return " ".join(render(result, "text").split())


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
    assert "The offline lead of pop is reversed" in text and "Prefer avg to pop." in text
    assert "if relevance independence holds, avg is truly the best order" in text
    assert sampled.to_dict()["leads"][0]["standing"] == "reversed"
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
    assert re.search(r"cannot tell.*pop may be truly worse.*About [\d,]+ aimed", said(alone))
    assert "pop" in alone.null_test.verdict("random-split").differing


def test_the_documented_fields_are_in_the_json(alone):
    fields = json.loads(render(alone, "json"))
    assert {"reversals", "tests", "cases", "kappa", "q_min", "q_max", "results"} < set(fields)
    assert {"protocols", "results", "comparisons"} < set(fields["null_test"])
    assert {"gap", "at_random", "targeted"} == set(fields["plan"]["needs"][0])
    assert {row["view"] for row in fields["results"]} == {"observed"}


def test_guarantees_are_the_provers(alone):
    free = replace(alone.cases[-1], check=crowdpop.check("rated ⊥ rel | i"))
    changed = replace(alone, cases=(*alone.cases[:-1], free))
    assert "with no assumption, avg is truly the best order" in said(changed)
    assert "| yes | refuted | refuted | proved | refuted | refuted |" in render(changed)


def test_every_guarantee_has_its_scope_in_the_same_sentence(world, alone):
    for result in (alone, audit(world.ratings.to_frame()[["user", "item"]])):
        sentences = re.split(r"(?<=\.) ", said(result))
        guarantees = [text for text in sentences if re.search("proved|best order|no worse", text)]
        assert len(guarantees) == 2
        for text in guarantees:
            assert "fully independent items, one order for all users, population scores" in text


def test_uniform_rating_passes_everything():
    uniform = simulate_log(LIKED, 0.2, 0.2, users=400, sample=8)
    result = audit(uniform.ratings, random=uniform.sample)
    assert {case.standing for case in result.cases} == {"not-rejected", None}
    assert result.null_test.verdict("random-split").fair


def test_kappa_is_from_the_least_and_the_most_rated_item():
    rows = [(u, "x", 5) for u in range(2)] + [(u, "y", 5 if u < 1 else 1) for u in range(10)]
    bound = audit(pd.DataFrame(rows, columns=["user", "item", "rating"])).bound
    assert bound.kappa == pytest.approx((1 - 0.8) / (1 - 0.8 * 0.2))


def test_what_remains_after_a_shuffle_is_what_finding_any_rating_earns(world):
    frame = world.ratings.to_frame()
    test = frame.sample(frac=0.3, random_state=0)
    result = audit(frame.drop(test.index), test=test, users="all")
    rated = crowdpop.evaluate(frame.drop(test.index), test=test.assign(rating=5), users="all")
    for system in ("pop", "avg"):
        expected = rated.estimate(system, "P@10", "observed").value * (test["rating"] >= 4).mean()
        assert result.shuffled[system].value == pytest.approx(expected, rel=0.05)
    assert result.remains("pop") > 1 > result.remains("avg")


@pytest.mark.parametrize(("split", "trainings"), [("temporal", 1), ("folds", 6)])
def test_a_function_is_trained_once_for_each_training_set(world, split, trainings):
    sizes = []

    def most_stars(training):
        sizes.append(len(training))
        return training.groupby("item")["rating"].sum()

    result = audit(world.ratings, split=split, systems=[most_stars])
    assert len(sizes) == trainings
    assert [lead.model for lead in result.leads] == ["most_stars"]


def test_a_known_column_gives_truth():
    result = audit(simulate_crowd(users=400, items=60, judged=0.6).ratings)
    assert (result.true_from, result.views) == ("known column", ["observed", "true"])
    assert len(result.log) == result.ratings.known.sum()
    assert {case.standing for case in result.cases} == {"rejected", None}
    assert "if the items were assigned at random" in said(result)


def test_aimed_judgments_replace_the_truth_of_a_sample(world, sampled, tmp_path):
    audit(world.ratings, random=world.sample, to_judge=tmp_path / "ask.csv", budget=200)
    rows = pd.read_csv(tmp_path / "ask.csv", dtype=str)
    log = world.ratings
    rows["liked"] = world.tastes[log.user_codes(rows["user"]), log.item_codes(rows["item"])]
    result = audit(log, random=world.sample, judged=rows)
    assert (result.true_from, result.diagnosis) == ("aimed judgments", sampled.diagnosis)
    assert result.leads[0].standing == "reversed"


def test_a_known_column_on_chosen_ratings_gives_no_truth(world, alone):
    log = world.ratings
    result = audit(replace(log, known=np.arange(len(log)) % 2 == 0))
    assert (result.true_from, result.estimates) == (None, alone.estimates)
    assert "The known column is not used" in said(result)


def test_a_part_of_the_log_is_no_random_sample(world):
    frame = world.ratings.to_frame()
    with pytest.raises(CrowdpopError, match="not a random sample"):
        audit(frame.drop(frame.index[::5]), random=frame[::5])


def test_the_claims_that_the_page_cites_are_proved(alone):
    cited = " ".join(re.findall(r"`crowdpop verify ([^`]+)`", render(alone))).split()
    assert [finding.status for finding in crowdpop.verify(*cited).findings] == ["proved"] * 2


def test_many_users_take_one_repeat_and_a_smaller_null_test(world, monkeypatch):
    monkeypatch.setattr("crowdpop.experiments.auditing.measuring.MANY_USERS", 200)
    result = audit(world.ratings)
    tested = result.null_test.ratings.to_frame()
    assert (result.repeats, tested["user"].nunique()) == (1, 200)
    assert len(tested.merge(world.ratings.to_frame())) == len(tested)
    assert re.search("of 200 users.*not equal to random", render(result))


def test_propensities_give_precision_but_test_nothing(world):
    chances = world.ratings.to_frame()[["user", "item"]]
    chances["propensity"] = FAME[chances["item"].astype(int)]
    result = audit(world.ratings, propensities=chances)
    assert result.leads[0].true.difference > 0
    assert list(result.diagnosis.tests) == ["line"]
    verdicts = re.findall(r"(?:truly|Prefer) [^.]*", said(result).partition("assumptions")[0])
    assert len(verdicts) > 2 and all("if the propensities are right" in v for v in verdicts)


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
    assert "unknown ids: 5" in said(result)
    assert steps == sorted(steps) and steps[-1] == 1
    html = MarkdownIt().enable("table").render(render(result))
    assert "<td>&lt;b&gt;*mine*|$x$</td>" in html and "Audit of [a](b)_&lt;i&gt;$c$.csv" in html
    assert not re.search("<(b|i|a|em)[ >]", html)


def test_positive_only_data(world):
    result = audit(world.ratings.to_frame()[["user", "item"]])
    assert "average rating carries no signal" in said(result)
    assert list(proved(result)) == ["item-independent", None]
    assert ("avg", "true") not in proved(result)["item-independent"]
    assert ("pop", "true") in proved(result)["item-independent"]
    assert not result.diagnosis.tests and not result.shuffled
    assert result.to_dict()["null_test"] is None and "nothing to shuffle" in said(result)
    assert len(crowdpop.plot(result).axes) == 1


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a,x,5\na,y,1\n", [], "only one user"),
        ("a,x,5\nb,x,1\n", [], "only one item"),
        ("a,x,5\nb,y,1\n", ["--systems", "f"], "see the test data"),
        ("", ["--baseline", "mine"], "Unknown baseline 'mine'"),
        ("", ["--run", "mine=r.csv"], "never cross-validated"),
        ("", ["--budget", 10], "give --to-judge too"),
        ("", ["--to-judge", "ask.xlsx"], "must end in .csv"),
        ("", ["--to-judge", "r.csv"], "it was kept"),
        ("", ["--out", "report.docx"], "must end in"),
        ("", ["--require", "knn > pop on true P@10"], "unknown system 'knn'"),
        ("", ["--require", "avg > pop on real P@10"], "unknown view 'real'"),
        ("", ["--require", "avg > pop on true Q@10"], "Unknown metric 'Q@10'"),
        ("", ["--require", "avg > pop on true nDCG@10"], "no sound estimate"),
        ("", ["--require", "avg > pop on observed coverage@10"], "cannot be decided"),
        ("", ["--require", "avg >= pop on true P@10"], "Cannot read"),
        ("", ["--require", "pop > pop on true P@10"], "with itself"),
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
@pytest.mark.parametrize("ratings", [[5, 1] * 7, [5] * 14, [5, 5, 5, 1] * 6, [5] + [1] * 23])
def test_tiny_data_gets_a_finite_result(ratings):
    rows = np.arange(len(ratings))
    log = pd.DataFrame({"user": rows % 12, "item": (rows + rows // 12) % 3, "rating": ratings})
    sample = log.assign(rating=np.resize([1, 5], len(log)))
    for result in (audit(log, random=sample), audit(log.assign(known=1))):
        json.dumps(result.to_dict(), allow_nan=False)
        assert not re.search(r"\b(nan|inf|None)\b", said(result))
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


def test_the_report_may_be_one_file(cli, tmp_path, world):
    world.ratings.to_frame().to_csv(tmp_path / "log.csv", index=False)
    page = tmp_path / "audit.html"
    code, out, _ = cli("audit", tmp_path / "log.csv", "--split", "temporal", "--out", page)
    assert code == 0 and out.endswith(f"Report: {page}\n")
    assert "is unproven" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("seed", range(3))
def test_thin_items_show_nothing_of_independence(seed):
    chances = np.tile([0.02, 0.002, 0.002, 0.002, 0.002], 120)
    result = audit(simulate_log(np.full(600, 0.5), chances, chances, users=40, seed=seed).ratings)
    assert result.diagnosis.standing("item-independent") == "untested"
    assert "too few ratings per item to tell" in said(result)


def test_a_constant_fourth_column_gives_no_truth(tmp_path):
    even = simulate_log(LIKED, 0.2, 0.2, users=50).ratings.to_frame()
    even.assign(timestamp=1).to_csv(tmp_path / "log.tsv", sep="\t", header=False, index=False)
    assert audit(tmp_path / "log.tsv").views == ["observed"]


def test_a_foreign_page_is_kept(cli, tmp_path):
    mine, rows = tmp_path / "README.md", "a,x,5\na,y,1\nb,y,1\n"
    mine.write_text(rows)
    code, _, err = cli("audit", mine, "--out", tmp_path)
    assert code == 2 and "it was kept" in err and mine.read_text() == rows


def test_the_committed_audit_of_coat_has_the_findings_of_a_new_one(real_data):
    result = audit(real_data / "coat/train.ascii", random=real_data / "coat/test.ascii")
    assert [case.standing for case in result.cases] == [*["rejected"] * 3, None]
    assert result.leads[0].standing == "unproven"
    assert "pop" in result.null_test.verdict("random-split").differing

    path = Path(__file__).parents[1] / "reports/coat-audit/README.md"
    committed = path.read_text(encoding="utf-8").rpartition("<!--")[0]
    pages = re.sub(r"!\[.*", "", committed), render(result)
    # Digits follow the libraries' random streams. The sentences state the findings.
    committed, new = (re.sub(r"(= |≤ )?-?\d[\d.,]*", "#", text).split() for text in pages)
    assert committed == new
    for text in pages:
        rows = re.findall(r"\| ([\d.]+) \[", text.partition("| P@10 |")[2])[:6]
        assert list(map(float, rows[::2])) == pytest.approx([0.18, 0.32, 0.34], abs=0.015)
        assert list(map(float, rows[1::2])) == pytest.approx([0.0045, 0.022, 0.015], abs=0.002)


def test_runs_without_names_are_refused():
    with pytest.raises(CrowdpopError, match="Name each saved run"):
        crowdpop.audit("train.csv", test="test.csv", runs="lists.csv")

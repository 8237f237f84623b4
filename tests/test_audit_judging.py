"""Closing the loop: drawing pairs, reading their judgments back, and the gate."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks import judgments
from crowdpop import CrowdpopError, audit, render
from crowdpop.experiments.auditing.planning import plan

USERS, ITEMS = 120, 60
ODD_IDS = ["007", "7", "1e5", "1234567890123456789", "=1+1", "+7", "-7", "@a", "'a", "MARCH1", "é"]


class Shop:
    """A log, a test, and tastes. `good` knows them and `bad` ignores them."""

    def __init__(self, folder, odd_ids=()):
        rng = np.random.default_rng(0)
        self.folder = folder
        self.users = np.array([*odd_ids, *(f"u{n}" for n in range(len(odd_ids), USERS))])
        self.items = np.array([*odd_ids, *(f"i{n}" for n in range(len(odd_ids), ITEMS))])
        appeal = rng.normal(size=(USERS, ITEMS))
        self.tastes = appeal > 0.3
        seen = rng.random(appeal.shape) < np.geomspace(0.5, 0.05, ITEMS)
        held_out = seen & (rng.random(appeal.shape) < 0.2)
        for name, pairs in (("train", seen & ~held_out), ("test", held_out)):
            self.save(name, *np.nonzero(pairs), rating=np.where(self.tastes[pairs], 5, 1))
        self.precision = {}
        for name, knowledge in (("good", 1), ("bad", 0), ("other", 0)):
            scores = knowledge * appeal + rng.normal(size=appeal.shape) - 99 * (seen & ~held_out)
            user, item = np.repeat(np.arange(USERS), 10), np.argsort(-scores)[:, :10].ravel()
            self.save(name, user, item, rank=np.tile(np.arange(1, 11), USERS))
            self.precision[name] = self.tastes[user, item].mean()
        self.file = folder / "ask.csv"

    def save(self, name, user, item, **columns):
        frame = pd.DataFrame({"user": self.users[user], "item": self.items[item], **columns})
        frame.to_csv(self.folder / f"{name}.csv", index=False)

    def audit(self, runs=("good", "bad"), test=True, **options):
        if test:
            options["test"] = self.folder / "test.csv"
        files = {name: self.folder / f"{name}.csv" for name in runs}
        return audit(self.folder / "train.csv", runs=files, **options)

    def answer(self, file=None):
        """Fill in the file, and return it."""
        rows = pd.read_csv(file or self.file, dtype=str, keep_default_na=False)
        user = pd.Index(self.users).get_indexer(rows["user"].str.removeprefix("'"))
        item = pd.Index(self.items).get_indexer(rows["item"].str.removeprefix("'"))
        rows["liked"] = self.tastes[user, item].astype(int).astype(str)
        rows.to_csv(file or self.file, index=False)
        return rows


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.audit(to_judge=shop.file, budget=600)
    shop.rows = shop.answer()
    return shop


def true(result, system):
    return result.estimate(system, "P@10", "true")


def likers(training):
    return training[training["rating"] >= 4].groupby("item")["user"].nunique() ** 0.5


@pytest.mark.parametrize("test", [True, False])
def test_judging_every_pair_gives_the_exact_precision(shop, test):
    drawn = shop.audit(test=test, to_judge=shop.file, budget=10**9)
    assert drawn.draw.pairs == drawn.draw.recommended == len(shop.answer())
    assert "--judged ask.csv" in render(drawn) and json.loads(render(drawn, "json"))["draw"]
    result = shop.audit(test=test, judged=shop.file)
    for name in ("good", "bad"):
        assert true(result, name).value == pytest.approx(shop.precision[name])
    assert ("observed" in result.views) == test
    assert "Prefer good to pop." in render(result, "text")


def test_a_draw_made_with_a_test_can_be_given_back_without_it(shop):
    """The test has items of its own, which must not move the ties in the lists of pop."""
    with (shop.folder / "test.csv").open("a") as test:
        test.write("u1,brand-new,5\nu2,newer,1\n")
    shop.audit(to_judge=shop.file, budget=300)
    shop.answer()
    with_test, without = shop.audit(judged=shop.file), shop.audit(test=False, judged=shop.file)
    assert true(with_test, "pop") == true(without, "pop")


@pytest.mark.parametrize("test", [True, False])
def test_functions_and_built_in_systems_close_the_loop_too(shop, test):
    def last_first(training):
        return list(shop.items[::-1])

    systems = ["knn", last_first]
    shop.audit((), test, systems=systems, to_judge=shop.file, budget=10**6)
    shop.answer()
    result = shop.audit((), test, systems=systems, judged=shop.file)
    assert result.comparison("knn", "pop", "P@10", "true").low < 0.1
    likes = []
    for user, rated in pd.read_csv(shop.folder / "train.csv").groupby("user")["item"]:
        listed = np.flatnonzero(~np.isin(shop.items, rated))[-10:]
        likes += list(shop.tastes[shop.users == user][0, listed])
    assert true(result, "last_first").value == pytest.approx(np.mean(likes))


@pytest.mark.parametrize("test", [True, False])
def test_a_function_that_never_repeats_itself_wastes_no_judgments(shop, test):
    rng = np.random.default_rng(0)

    def unseeded(training):
        return likers(training) + 3 * rng.random(len(likers(training)))

    draw = shop.audit((), test, systems=[unseeded], to_judge=shop.file, budget=300).draw
    shop.answer()
    with pytest.raises(CrowdpopError, match="other lists than those of unseeded"):
        shop.audit((), test, systems=[unseeded], judged=shop.file)
    saved = {"unseeded": shop.folder / draw.lists["unseeded"]}
    held_out = shop.folder / "test.csv" if test else None
    result = audit(shop.folder / "train.csv", test=held_out, runs=saved, judged=shop.file)
    assert result.response.used == 300


def test_runs_for_some_users_are_judged_on_those_users(shop):
    lists = pd.read_csv(shop.folder / "good.csv")
    lists[:600].to_csv(shop.folder / "half.csv", index=False)
    shop.audit(["half"], False, to_judge=shop.file, budget=300)
    assert set(shop.answer()["user"]) <= set(lists["user"][:600])
    assert true(shop.audit(["half"], False, judged=shop.file), "half").low > 0.6


def test_items_that_nobody_has_rated_are_judged_like_any_other(shop):
    for name in ("train", "test"):
        rows = pd.read_csv(shop.folder / f"{name}.csv")
        rows[~rows["item"].isin(shop.items[40:])].to_csv(shop.folder / f"{name}.csv", index=False)
    lists = pd.read_csv(shop.folder / "good.csv")
    lists.sample(frac=1, random_state=0).to_csv(shop.folder / "good.csv", index=False)
    shop.audit(to_judge=shop.file, budget=10**6)
    shop.answer()
    result = shop.audit(judged=shop.file)
    assert result.runs["good"].unknown_items == 20
    assert true(result, "good").value == pytest.approx(shop.precision["good"])
    firsts = pd.read_csv(shop.file).merge(lists[lists["rank"] == 1])["liked"]
    assert result.estimate("good", "P@1", "true").value == pytest.approx(firsts.mean())


def test_a_run_cannot_skip_users_whom_another_serves(shop):
    pd.read_csv(shop.folder / "good.csv")[:600].to_csv(shop.folder / "half.csv", index=False)
    shop.audit(["half", "bad"], False, to_judge=shop.file, budget=300)
    shop.answer()
    result = shop.audit(["half", "bad"], False, judged=shop.file)
    assert true(result, "half").high <= 0.5
    assert "no list from half, who score 0: 60" in render(result, "text")


def test_a_part_of_the_rows_is_enough_and_states_its_assumption(answered):
    blank = answered.rows.assign(liked=answered.rows["liked"].where(np.arange(600) < 300, ""))
    results = [answered.audit(judged=rows) for rows in (answered.rows[:300], blank[::-1])]
    assert results[0].estimates == results[1].estimates
    assert true(results[0], "good").low < answered.precision["good"] < true(results[0], "good").high
    assert "300 of 600" in render(results[0]) and "nothing to do with liking" in render(results[0])


def test_a_draw_counts_once_and_a_further_one_adds_to_it(answered, tmp_path):
    once = answered.audit(judged=answered.file, to_judge=tmp_path / "more.csv", budget=600)
    assert answered.audit(judged=[answered.file] * 2).estimates == once.estimates
    answered.answer(tmp_path / "more.csv")
    both = answered.audit(judged=[answered.file, tmp_path / "more.csv"])
    assert both.response.used == both.response.drawn == 1200
    assert true(both, "bad").high - true(both, "bad").low < 0.13


def test_only_the_lists_that_were_drawn_for_can_be_judged(answered, tmp_path):
    whole, fewer = (
        answered.audit(runs, judged=answered.file) for runs in (["good", "bad"], ["good"])
    )
    assert true(fewer, "good").value == pytest.approx(true(whole, "good").value)
    with pytest.raises(CrowdpopError, match="other lists than those of other"):
        answered.audit(["good", "other"], judged=answered.file)
    with pytest.raises(CrowdpopError, match="cannot give P@20"):
        answered.audit(metrics="P@20", judged=answered.file)
    lists = pd.read_csv(answered.folder / "good.csv")
    lists[1:].to_csv(answered.folder / "one-less.csv", index=False)
    with pytest.raises(CrowdpopError, match="other lists than those of one-less"):
        answered.audit(["one-less"], judged=answered.file)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("liked", "4", "1 for a like, 0 for a dislike"),
        ("chance", "0", "must be above 0"),
        ("draw", "x", "not as --to-judge wrote it"),
        ("item", "7", "spreadsheet"),
    ],
)
def test_a_damaged_cell_is_named(answered, column, value, message):
    rows = answered.rows.copy()
    rows.loc[5, column] = value
    with pytest.raises(CrowdpopError, match=message):
        answered.audit(judged=rows)


@pytest.mark.parametrize(("kept", "message"), [("1", "no dislike"), ("", "no judgments")])
def test_blanks_do_not_pass_for_dislikes(answered, kept, message):
    rows = answered.rows.assign(liked=answered.rows["liked"].map({"1": kept, "0": ""}))
    with pytest.raises(CrowdpopError, match=message):
        answered.audit(judged=rows)


def test_ids_stay_text_and_survive_a_spreadsheet(tmp_path):
    shop = Shop(tmp_path, ODD_IDS)
    shop.audit(to_judge=shop.file, budget=10**6)
    assert shop.file.read_bytes().startswith(b"\xef\xbb\xbfuser,")
    rows = shop.answer()
    assert {f"'{text}" for text in ODD_IDS} == set(rows["user"]) & set(rows["item"])
    rows["liked"] = rows["liked"].map({"1": "yes", "0": "no"})
    rows["chance"] = "1,00E+00"
    rows["note"] = "asked by phone"
    rows.sort_values("item").to_csv(shop.file, index=False, sep=";", lineterminator="\r\n")
    assert true(shop.audit(judged=shop.file), "good").value == pytest.approx(shop.precision["good"])


def test_only_an_unanswered_draw_is_replaced(shop):
    shop.audit(to_judge=shop.file, budget=50)
    shop.audit(to_judge=shop.file, budget=60)
    one_answer = shop.file.read_text().replace(",,", ",0,", 1)
    shop.file.write_text(one_answer)
    with pytest.raises(CrowdpopError, match="it was kept"):
        shop.audit(to_judge=shop.file, budget=60)
    assert shop.file.read_text() == one_answer and one_answer.count("\n") == 61


@pytest.mark.parametrize(
    ("conditions", "code"),
    [
        (["good > bad on true P@10", "pop < good on true p@10"], 0),
        (["good > bad on true P@10", "bad > pop on true P@10"], 3),
        (["bad > pop on true P@10", "bad > good on true P@10"], 1),
        (["pop > random on observed Recall@10"], 0),
    ],
)
def test_the_gate_sets_the_exit_code(cli, answered, monkeypatch, conditions, code):
    monkeypatch.chdir(answered.folder)
    command = "audit train.csv --test test.csv --run good=good.csv --run bad=bad.csv --no-report"
    required = [f"--require={text}" for text in conditions]
    got, out, _ = cli(*command.split(), "--judged", "ask.csv", "--json", *required)
    assert (got, json.loads(out)["gate"]) == (code, {0: "met", 1: "worse", 3: "unproven"}[code])
    assert not Path("train-audit").exists()


def test_a_log_alone_never_passes_the_gate_on_truth(answered):
    result = answered.audit(baseline="bad", require="good > bad on true P@10")
    assert result.gate == "unproven" and result.models == ("good",)
    assert "Failed for lack of evidence" in render(result, "text")


def test_each_pair_is_drawn_with_its_stated_chance():
    rng = np.random.default_rng(0)
    pool = judgments.world(rng, likes=0.4, shared=0.9, lead=0, users=8, items=200).pool
    chances, counts = pool.chances(90), np.zeros(len(pool.keys))
    for _ in range(2000):
        rows, _ = pool.draw(90, rng)
        assert len(set(rows)) == 90
        counts[rows] += 1
    assert counts / 2000 == pytest.approx(chances, abs=0.045)
    in_one = pool.listed("candidate", 10) ^ pool.listed("production", 10)
    assert chances[in_one].min() == 1 > chances[~in_one].max()


@pytest.mark.parametrize("likes", [0.05, 0.4])
@pytest.mark.parametrize(("budget", "response"), [(120, "top half"), (600, "half the users")])
def test_intervals_cover_and_wins_are_real(likes, budget, response):
    kind = {"likes": likes, "shared": 0.8, "lead": 0, "users": 150}
    found = judgments.study(400, budget=budget, response=response, **kind)
    assert min(found["precision"], found["gap"]) >= 0.93
    assert found["false wins"] <= 0.05 and found["bias"] < 0.02


def test_fifty_times_as_many_random_judgments_give_a_wider_interval():
    kind = {"likes": 0.4, "shared": 0, "lead": 0, "items": 5000}
    aimed, at_random = judgments.margins(5, budget=1000, times=50, **kind)
    assert aimed < at_random


def test_the_planned_judgments_have_the_planned_power():
    rng = np.random.default_rng(0)
    world = judgments.world(rng, likes=0.5, shared=0.5, lead=1.05)
    need = plan(world.pool, [("candidate", "production")], 10).needs[2]
    gap = world.precision(world.chance_of_like, "candidate")
    gap -= world.precision(world.chance_of_like, "production")
    assert gap == pytest.approx(need.gap, abs=0.01)
    wins = 0
    for _ in range(100):
        _, gaps = judgments.judge(world.pool, world.tastes(rng), need.targeted, "all", rng)
        wins += gaps[0].significant
    assert 72 <= wins <= 95


@pytest.mark.parametrize("blank_rows", ["kept", "deleted"])
@pytest.mark.parametrize(
    ("column", "cause"), [("item", "early in the alphabet"), ("chance", "lean to pairs")]
)
def test_the_top_of_a_sorted_file_is_refused(answered, column, cause, blank_rows):
    rows = answered.rows.sort_values(column, kind="stable")
    rows = rows.assign(liked=rows["liked"].where(np.arange(600) < 250, ""))
    with pytest.raises(CrowdpopError, match=f"not a random part of the draw.*{cause}"):
        answered.audit(judged=rows if blank_rows == "kept" else rows[:250])


def test_answers_that_go_by_item_in_any_order_are_refused(answered):
    is_asked = answered.rows["item"].str[1:].astype(int) % 2 == 0
    rows = answered.rows.assign(liked=answered.rows["liked"].where(is_asked, ""))
    with pytest.raises(CrowdpopError, match="some items have nearly all their answers"):
        answered.audit(judged=rows)


def test_whole_users_may_be_silent_and_a_sorted_draw_may_come_back_in_parts(answered):
    by_user, by_item = answered.rows.sort_values("user"), answered.rows.sort_values("item")
    assert answered.audit(judged=by_user[:250]).response.used == 250
    assert answered.audit(judged=[by_item[:300], by_item[300:]]).response.used == 600


def test_fair_parts_are_seldom_refused():
    for response in ("top half", "half the users"):
        assert judgments.refusals(100, budget=300, response=response, shared=0.8) == 0


def test_a_system_that_was_not_in_the_draw_is_named(answered):
    with pytest.raises(CrowdpopError, match=r"did not include avg.*--to-judge"):
        answered.audit(judged=answered.file, require="good > avg on true P@10")


def test_a_file_of_bare_answers_is_told_what_to_keep(answered):
    with pytest.raises(CrowdpopError, match=r"no column named chance.*with all its columns"):
        answered.audit(judged=answered.rows[["user", "item", "liked"]])


def test_the_terminal_ends_with_the_next_step(shop):
    shop.audit(["bad"], to_judge=shop.file, budget=60)
    shop.answer()
    result = shop.audit(["bad"], judged=shop.file)
    ending = render(result, "text").strip().split("\n\n")[-1]
    assert ending.startswith("Next:") and "To draw more" in ending
    assert "κ" not in render(result, "text") and "κ" in render(result, "md")


def test_two_answers_to_one_question_must_agree(answered):
    first = answered.rows[:1]
    opposite = first.assign(liked=first["liked"].map({"0": "1", "1": "0"}))
    with pytest.raises(CrowdpopError, match=f"{first['user'][0]} both likes and dislikes"):
        answered.audit(judged=[answered.rows, opposite])

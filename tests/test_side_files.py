"""The files that come with ratings: saved lists, judgments and propensities."""

import numpy as np
import pandas as pd
import pytest

from crowdpop.data.lists import read_lists
from crowdpop.data.pairs import read_pairs
from crowdpop.data.propensities import read_propensities
from crowdpop.data.reading import read_ratings
from crowdpop.errors import CrowdpopError

ROWS = [("1", "10", 4.5), ("1", "20", 2.0), ("2", "10", 5.0), ("3", "30", 1.0)]
FRAME = pd.DataFrame(ROWS, columns=["user", "item", "rating"])


@pytest.fixture
def file(tmp_path):
    def write(content, name="side.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "content",
    [
        "user,item,rank\n2,20,2\n2,30,1\n3,10,1\n",
        "Score;Movie ID;userId\n0,2;20;2\n0,9;30;2\n-1;10;3\n",
        "user_id,item_id,score,rank\n2,20,0.5,2\n2,30,0.5,1\n3,10,0.5,1\n",
        "user,item,prediction,rating\n2,20,3.1,5\n2,30,4.2,1\n3,10,2,2\n",
        '{"user": 2, "item": 20, "rank": 1}\n{"user": 2, "item": 30, "rank": 0}\n'
        '{"user": 3, "item": 10, "rank": 0}\n',
        "2 Q0 20 2 0.2 als\n2 Q0 30 1 0.9 als\n3 Q0 10 1 0.1 als\n",
        "2 Q0 20 0 0.2 als\n2 Q0 30 0 0.9 als\n3 Q0 10 0 0.1 als\n",
        "2,30,1\n2,20,2\n3,10,1\n",
        "2,20,0.2\n2,30,0.9\n3,10,0.1\n",
        "2,30,70\n2,20,15\n3,10,9\n",
        "user,item\n2,30\n2,20\n3,10\n",
    ],
)
def test_every_form_gives_the_same_lists(file, content):
    ratings = read_ratings(FRAME)
    lists = read_lists(file(content), ratings)
    order = np.lexsort([-lists.score, lists.user])
    assert ratings.user_ids[lists.user[order]].tolist() == ["2", "2", "3"]
    assert ratings.item_ids[lists.item[order]].tolist() == ["30", "20", "10"]


def test_unknown_users_are_dropped_and_unknown_items_keep_their_slot(file):
    lists = read_lists(file("user,item,rank\n1,99,1\n1,30,2\n9,10,1\n"), read_ratings(FRAME))
    assert (lists.user.tolist(), lists.item.tolist()) == ([0, 0], [-1, 2])
    assert (lists.unknown_users, lists.unknown_items) == (1, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2,30,2\n2,20,1\n3,10,2\n3,20,1\n", "ranks or scores"),
        ("user,item,distance\n2,30,0.1\n", "no column named rank or score"),
        ("user,item,rank\n2,0,1\n2,1,2\n", "share no item ids"),
        ("user,item,score\n2,30,0.1\n2,20,nan\n", "line 3, field 3"),
    ],
)
def test_bad_lists(file, content, message):
    with pytest.raises(CrowdpopError, match=message):
        read_lists(file(content), read_ratings(FRAME))


def test_judgments_as_a_spreadsheet_saves_them(file):
    path = file(
        "\ufeffItem;user;Liked;chance;draw;note\r\n"
        '007;ann;Yes;0,25;a1;\r\n;;;;;\r\n"=""008""";ann;;1;a1\r\n9;bo;0;2,5E-03;a1;meh\r\n'
    )
    pairs = read_pairs(path, filled=["chance"], partly_filled=["liked"], text=["draw"])
    assert (list(pairs.user), list(pairs.item)) == (["ann", "ann", "bo"], ["007", "008", "9"])
    np.testing.assert_equal(pairs.values, {"chance": [0.25, 1, 0.0025], "liked": [1, np.nan, 0]})
    assert pairs.texts == {"draw": ["a1"] * 3}
    assert "line 5, field 4 (chance)" in str(pairs.mistake(2, "chance", "is too low."))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,item,chance\na,x,1\n", "no column named liked"),
        ("user,item,chance,liked\na,x,,1\n", "line 2.*chance is missing"),
        ("user,item,chance,liked\na,x,1,maybe\n", "line 2.*'maybe'"),
    ],
)
def test_bad_judgments(file, content, message):
    with pytest.raises(CrowdpopError, match=message):
        read_pairs(file(content), filled=["chance"], partly_filled=["liked"])


@pytest.mark.parametrize(
    "content",
    [
        "user,item,pscore\n1,10,.1\n2,10,.1\n1,20,.2\n3,30,.3\n",
        "item_id,propensity\n30,.3\n20,.2\n10,.1\n40,.4\n",
        "10,.1\n20,.2\n30,.3\n",
    ],
)
def test_propensities_of_pairs_or_of_items(file, content):
    assert read_propensities(file(content), read_ratings(FRAME)).tolist() == [0.1, 0.2, 0.1, 0.3]


def test_propensities_follow_the_rows(file):
    ratings = read_ratings(file("0 5\n2 3\n", "train.ascii"))
    expected = [0.1 + 0.2 * int(u) + 0.1 * int(i) for u, i, _ in ratings.to_frame().to_numpy()]
    for path in file("0.1 0.2\n0.3 0.4\n", "p.ascii"), file("1,1,.4\n0,1,.2\n1,0,.3\n9,9,1\n"):
        assert read_propensities(path, ratings) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,10,0.5\n", "no propensity above 0 for 3 of the 4"),
        ("1,10,0.5\n1,20,2\n", "line 2, field 3.*between 0 and 1"),
        ("1,10,0.5\n1,10,0.4\n", "two propensities"),
        ("user,item\n1,10\n", "no column named propensity"),
    ],
)
def test_bad_propensities(file, content, message):
    with pytest.raises(CrowdpopError, match=message):
        read_propensities(file(content), read_ratings(FRAME))

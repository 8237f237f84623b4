"""Each column gets the role that its writer meant, or the reader asks. Summaries show the roles."""

import json

import numpy as np
import pandas as pd
import pytest

from crowdpop.data.reading import read_ratings
from crowdpop.data.simulate import simulate_crowd
from crowdpop.documents import terminal
from crowdpop.documents.tree import Document
from crowdpop.errors import CrowdpopError
from crowdpop.pages.reading import reading_blocks

PAIRS = pd.DataFrame({"user": list("aabb"), "item": list("xyxy")})


def titled(header):
    return pd.DataFrame({title: [5, 1] for title in header.split()})


def roles(ratings):
    return " ".join(column.column for column in ratings.reading.columns)


def summary(ratings):
    return " ".join(terminal.write(Document("", reading_blocks(ratings))).replace("- ", "").split())


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("user track_name artist_id rating", "user track_name rating"),
        ("rating asin parent_asin user_id", "user_id asin rating"),
        ("user_id:token item_id:token label:float rating", "user_id:token item_id:token rating"),
        ("id user_id item_id", "user_id item_id"),
        ("user artist rating", "user artist rating"),
        ("username movie_title movie_id stars", "username movie_id stars"),
        ("rating_id user_id video_id rating event_time", "user_id video_id rating event_time"),
        ("user_id parent_asin rating date timestamp", "user_id parent_asin rating timestamp"),
        ("reviewerName reviewerID asin vote overall", "reviewerID asin overall"),
    ],
)
def test_the_best_fitting_title_wins(header, chosen):
    ratings = read_ratings(titled(header))
    assert roles(ratings) == chosen
    assert set(ratings.reading.ignored) == set(header.split()) - set(chosen.split())


@pytest.mark.parametrize(
    ("header", "answer", "chosen"),
    [
        ("user item rating user_rating", "rating=user_rating", "user item user_rating"),
        ("user_id customer_id item rating", "user=user_id", "user_id item rating"),
        ("user item rating date time", "timestamp=-", "user item rating"),
    ],
)
def test_rival_columns_are_asked_about_and_one_name_settles_it(header, answer, chosen):
    with pytest.raises(CrowdpopError, match="two columns could hold"):
        read_ratings(titled(header))
    assert roles(read_ratings(titled(header), columns=answer)) == chosen


@pytest.mark.parametrize("columns", [None, "user=user,item=item"])
@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("vote", "up down down down"),
        ("grade", "4.0/5 1.0/5 4.0/5 1.0/5"),
        ("sentiment", "positive negative positive negative"),
        ("event", "view purchase view purchase"),
        ("mood", "loved hated hated hated"),
        ("", "5 1 4 2"),
    ],
)
def test_rows_are_not_all_likes_beside_a_column_that_may_be_the_rating(title, cells, columns):
    frame = PAIRS.assign(**{title: cells.split()})
    with pytest.raises(CrowdpopError, match=f"'{title or 'column 3'}' may or may not be"):
        read_ratings(frame, columns=columns)
    assert read_ratings(frame, columns="rating=-").relevant.all()


@pytest.mark.parametrize(
    ("title", "cells"),
    [("genre", "rock pop rock pop"), ("country", "es es fr fr"), ("event", "buy buy buy buy")],
)
def test_words_about_the_user_or_the_item_are_no_rating(title, cells):
    ratings = read_ratings(PAIRS.assign(**{title: cells.split()}))
    assert (ratings.reading.implicit, ratings.reading.ignored) == (True, (title,))


def test_thumbs_can_be_named_as_the_rating():
    ratings = read_ratings(PAIRS.assign(vote=["up", "down", "down", "up"]), columns="rating=vote")
    assert ratings.relevant.tolist() == [True, False, False, True]


@pytest.mark.parametrize("header", [["user", "item", "rating", "known"], None])
@pytest.mark.parametrize("constant", [0, 1])
def test_a_constant_column_is_never_known(header, constant):
    ratings = read_ratings(pd.DataFrame([(1, 7, 5, constant), (2, 7, 1, constant)], columns=header))
    assert (ratings.known, ratings.timestamp, len(ratings.reading.ignored)) == (None, None, 1)


@pytest.mark.parametrize(
    ("title", "in_time_order", "options", "kept"),
    [
        ("label", [1, 0], {}, 1),
        ("label", [0, 1, 0], {}, 1),
        ("label", [1, 0], {"repeated": "latest"}, 0),
        ("label", [1, -1], {"threshold": 1}, 1),
        ("label", [3, 1], {"threshold": 2}, 3),
        ("eventWeight", [5, 1], {}, 5),
        ("rating", [5, 2], {}, 2),
        ("rating", [5, 2], {"repeated": "max"}, 5),
        ("rating", [5, 2, 0], {}, 2),
        ("rating", [5, 2, 0], {"repeated": "latest"}, 0),
        ("rating", [5, 2, 0], {"repeated": "latest", "drop_zeros": True}, 2),
    ],
)
def test_which_rating_of_a_repeated_pair_stays(title, in_time_order, options, kept):
    values = [*in_time_order, max(in_time_order)]
    frame = pd.DataFrame({"user": ["a"] * len(in_time_order) + ["b"], "item": "x", title: values})
    for rows in (frame, frame.assign(time=frame.index)[::-1]):
        ratings = read_ratings(rows, columns=f"rating={title}", **options)
        assert (ratings.rating[0], ratings.repeated_pairs) == (kept, len(in_time_order) - 1)


def test_zeros_are_counted_and_can_be_dropped_with_their_users():
    frame = PAIRS.assign(rating=[5, 2, 0, 0])
    assert "Ratings of 0, counted as rated: 2; if 0 means" in summary(read_ratings(frame))
    for source in (frame, read_ratings(frame)):
        dropped = read_ratings(source, drop_zeros=True)
        assert (len(dropped), dropped.user_ids.tolist()) == (2, ["a"])
        assert "left out as not rated: 2" in summary(dropped)
    assert "Ratings of 0" not in summary(read_ratings(PAIRS.assign(rating=[1, 1, 0, 0])))


def test_the_summary_and_the_json_show_the_reading():
    frame = PAIRS.assign(stars=[4.5, 2, 1, 1], date="2024-01-31", genre="pop")
    ratings = read_ratings(pd.concat([frame, frame[:1]]))
    assert summary(ratings) == (
        "DataFrame: 4 ratings, 2 users, 2 items; relevant means a rating of 4 or more (25.0% of "
        "them). Read: user from user (such as a), item from item (such as x), rating from stars "
        "(such as 4.5), timestamp from date (such as 2024-01-31 00:00:00). Ignored: genre. Rows "
        "that repeat a pair: 1; each pair keeps its latest rating (--repeated)."
    )
    data = json.loads(json.dumps(ratings.to_dict()))
    assert (data["relevant_share"], data["reading"]["ignored"]) == (0.25, ["genre"])
    assert data["reading"]["columns"][2] == {"role": "rating", "column": "stars", "example": "4.5"}


@pytest.mark.parametrize("options", [{}, {"repeated": "max"}])
def test_row_order_changes_nothing(options):
    rows = np.random.default_rng(0).integers(0, [12, 12, 6, 2, 3], (400, 5))
    frame = pd.DataFrame(rows, columns=["user", "item", "rating", "known", "timestamp"])
    ratings = read_ratings(frame, **options)
    shuffled = read_ratings(frame.sample(frac=1, random_state=0), **options)
    assert shuffled.to_frame().equals(ratings.to_frame())
    assert shuffled.to_dict() == ratings.to_dict()
    assert (np.diff(ratings.user * ratings.n_items + ratings.item) > 0).all()


def test_a_crowd_reads_back_as_it_was_simulated():
    crowd = simulate_crowd(users=200, items=150).ratings
    read = read_ratings(crowd.to_frame()[::-1])
    assert read.to_frame().equals(crowd.to_frame())
    assert (read.user == crowd.user).all() and (read.item == crowd.item).all()


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match="treshold"):
        read_ratings(PAIRS, treshold=1)


def test_cm100k_is_known_by_its_content(real_data):
    ratings = read_ratings(real_data / "cm100k" / "ratings.txt")
    renamed = ratings.to_frame().assign(user=5000 - ratings.user, item=5000 - ratings.item)
    assert ratings.name == read_ratings(renamed).name == "CM100k"
    renamed.loc[0, "known"] = not renamed.loc[0, "known"]
    assert read_ratings(renamed).name == "DataFrame"

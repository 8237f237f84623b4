"""Files as people have them give the same ratings as a clean one, or a message with the cause."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdpop.data.propensities import read_propensities
from crowdpop.data.reading import read_ratings, read_together
from crowdpop.errors import CrowdpopError

ROWS = [("1", "10", 4.5), ("1", "20", 2.0), ("2", "10", 5.0), ("3", "30", 1.0)]
BODY = "1,10,4.5\n1,20,2\n2,10,5\n3,30,1\n"
CSV = "user,item,rating\n" + BODY
FRAME = pd.DataFrame(ROWS, columns=["user", "item", "rating"])


def read_with_sample(source, sample, **options):
    log, _, sample = read_together(source, sample=sample, **options)
    return log, sample


def rows_of(ratings):
    return sorted(ratings.to_frame().itertuples(index=False, name=None))


@pytest.fixture
def file(tmp_path):
    def write(content, name="ratings.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def saved_by_numpy():
    text = io.StringIO()
    np.savetxt(text, FRAME.astype(float))
    return text.getvalue()


FORMS = {
    "header": CSV,
    "no header": BODY,
    "no final newline": CSV.strip(),
    "tabs": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", " "),
    "aligned": CSV.replace(",", "    ").replace("\n", " \n  "),
    "MovieLens": BODY.replace(",", "::"),
    "bars": CSV.replace(",", "|"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "RecBole": "user_id:token\titem_id:token\trating:float\n" + BODY.replace(",", "\t"),
    "other names and order": "Stars,Movie ID,userId\n4.5,10,1\n2,20,1\n5,10,2\n1,30,3\n",
    "pandas index": FRAME.to_csv(),
    "other text column": FRAME.assign(title='a, "b"\nc').to_csv(index=False),
    "BOM and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "UTF-16": CSV.replace(",", "\t").encode("utf-16"),
    "Windows title": ("Évaluations\n" + CSV).encode("cp1252"),
    "quotes": FRAME.to_csv(index=False, quoting=1),
    "padded quotes": FRAME.to_csv(index=False, quoting=1).replace(",", ", "),
    "padding": CSV.replace(",", " , "),
    "empty rows": "\n" + CSV.replace("\n2", "\n\n,,\n  \n2") + ",,\n",
    "title": "My ratings, exported in 2024\n\n" + CSV,
    "spreadsheet title": "Ratings,,\n,,\n" + CSV,
    "title, no header": "My ratings\n" + BODY,
    "comment": "# user item rating\n" + BODY.replace(",", " "),
    "separator line": "sep=;\n" + CSV.replace(",", ";"),
    "trailing commas": BODY.replace("\n", ",\n"),
    "R's write.table": '"user" "item" "rating"\n'
    + "".join(f'"{n}" {u} {i} {r}\n' for n, (u, i, r) in enumerate(ROWS, 1)),
    "spaces and decimal commas": FRAME.to_csv(sep=" ", decimal=",", index=False, header=False),
    "empty timestamps": "user,item,rating,timestamp\n" + BODY.replace("\n", ",\n"),
    "pandas index and column numbers": pd.DataFrame(ROWS).to_csv(),
    "savetxt": saved_by_numpy(),
    "ids kept as text for a spreadsheet": CSV.replace("30", '="30"'),
    "long review": FRAME.assign(review="so; so, " * 17_500).to_csv(index=False),
    "Windows text in another column": FRAME.assign(a="é").to_csv(index=False).encode("cp1252"),
    "semicolons in the text": FRAME.assign(tags="a;b").to_csv(index=False),
    "many semicolons in the text": FRAME.assign(tags="1;2;3;4;5;6").to_csv(index=False),
    "trailing commas below a header": "user,item,rating\n" + BODY.replace("\n", ",\n"),
    "short rows": "user,item,rating,note\n" + BODY.replace("2\n", '2,"so,\n""so"""\n'),
    "short rows, no final newline": "\nuser,item,rating,note\n" + BODY.strip(),
    "a trailing comma in the header": "user,item,rating,\n" + BODY,
    "JSON lines": FRAME.assign(style=[{}, 1, "a", None]).to_json(orient="records", lines=True),
    "JSON": FRAME.to_json(orient="records", indent=2),
    "Matrix Market": "%%MatrixMarket matrix coordinate real general\n% note\n3 30 4\n"
    + BODY.replace(",", " "),
    "zip": zipped(ratings=CSV),
    "bz2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "gzip": gzip.compress(CSV.encode()),
    "Parquet": FRAME.astype({"user": int, "item": "category"}).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_ratings(file, form):
    ratings = read_ratings(file(FORMS[form]))
    assert (rows_of(ratings), ratings.threshold, ratings.name) == (ROWS, 4, "ratings.csv")


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.astype({"user": float, "item": int}),
        FRAME.assign(user=[1, "1", 2.0, " 3"]),
        FRAME.set_index(["user", "item"]),
        FRAME.set_index(["user", "item"])["rating"],
        FRAME.assign(user=FRAME.user.map(str.encode)),
        FRAME.astype({"rating": pd.SparseDtype(float)}),
        pd.DataFrame(ROWS),
    ],
)
def test_frames(frame):
    assert rows_of(read_ratings(frame)) == ROWS


def test_uuids_are_ids():
    users = [UUID(int=int(user)) for user in FRAME.user]
    assert set(read_ratings(FRAME.assign(user=users)).user_ids) == set(map(str, users))


@pytest.mark.parametrize("form", ["gzip", "zip", "Parquet"])
def test_standard_input(monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(FORMS[form])))
    assert rows_of(read_ratings("-")) == ROWS


def test_a_parquet_folder_as_spark_writes_it(tmp_path):
    FRAME.assign(day=[1, 1, 2, 3]).to_parquet(tmp_path / "log", partition_cols=["day"])
    (tmp_path / "log" / "_SUCCESS").touch()
    ratings = read_ratings(tmp_path / "log")
    assert (rows_of(ratings), ratings.name, ratings.reading.ignored) == (ROWS, "log", ("day",))


def test_parquet_columns_of_one_name_are_refused(tmp_path):
    pq.write_table(pa.table([[1, 2], [7, 8], [5, 1]], ["id", "id", "rating"]), tmp_path / "log")
    with pytest.raises(CrowdpopError, match="two columns named 'id'"):
        read_ratings(tmp_path / "log", columns="user,item,rating")


def test_a_line_for_each_user_with_the_items(file):
    ratings = read_ratings(file("0 3 1 4\n1 3\n2\n3 1 5\n"))
    assert ["".join(row[:2]) for row in rows_of(ratings)] == ["01", "03", "04", "13", "31", "35"]


def test_trec_judgments(file):
    assert rows_of(read_ratings(file("a 0 x 1\nb 0 y 0\n"))) == [("a", "x", 1), ("b", "y", 0)]


def test_the_index_from_pandas_may_be_left_out_by_hand(file):
    path = file(FORMS["pandas index and column numbers"])
    assert rows_of(read_ratings(path, columns="-,user,item,rating")) == ROWS


def test_a_matrix_has_a_row_per_user_and_0_for_missing(file):
    ratings = read_ratings(file("0 5 0\n2 0 3\n", "train.ascii"))
    assert rows_of(ratings) == [("0", "1", 5), ("1", "0", 2), ("1", "2", 3)]


@pytest.mark.parametrize(
    "columns",
    [
        "item,-,user,rating",
        "who,what,grade",
        "user=Who,item=what,rating=grade",
        {"user": "who", "item": "what", "rating": "grade"},
    ],
)
def test_columns_settle_an_unusual_header(file, columns):
    path = file("what,n,who,grade\n" + "".join(f"{i},0,{u},{r}\n" for u, i, r in ROWS))
    assert rows_of(read_ratings(path, columns=columns)) == ROWS


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("what,who\nx,ann\ny,bo\n", "user=who,item=what"),
        ("what,who\nx,ann\ny,bo\n", "who,what"),
        ("0,1\nann,x\nbo,y\n", {"user": "0", "item": "1"}),
    ],
)
def test_names_in_columns_reveal_a_header_that_looks_like_data(file, content, columns):
    assert rows_of(read_ratings(file(content), columns=columns)) == [
        ("ann", "x", 1),
        ("bo", "y", 1),
    ]
    with pytest.raises(CrowdpopError, match="line 4"):
        read_ratings(file(content + "z,\n"), columns=columns)


def test_rows_that_resemble_a_header_can_be_data(file):
    assert rows_of(read_ratings(file("user,item,rating\n0,1,2\n"), threshold=2)) == [("0", "1", 2)]
    assert len(read_ratings(file("user,item\nuser,x\nann,item\n"))) == 2


def test_decimal_commas_between_double_colons(file):
    assert rows_of(read_ratings(file("a::x::4,5\nb::x::2,0\n"))) == [("a", "x", 4.5), ("b", "x", 2)]


@pytest.mark.parametrize("separator", ["\t", ";", "::", "|"])
@pytest.mark.parametrize("items", [("Matrix, The", "Fly, The"), ("1,000,001", "1,000,002")])
def test_marks_inside_the_ids_are_no_separator(file, separator, items):
    rows = [("Ann Lee", items[0], 5), ("Bo Li", items[1], 1)]
    content = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    assert rows_of(read_ratings(file(content))) == rows


@pytest.mark.parametrize("separator", [" ", ",", ";", "|", "\t"])
@pytest.mark.parametrize("tags", ["Drama|War", "1|2|3", "Drama,War", "a;b;c"])
@pytest.mark.parametrize("users", ["1 2 3", "ann bo cy"])
def test_marks_in_a_later_column_are_no_separator(file, separator, tags, users):
    rows = [(user, "x", 5) for user in users.split()]
    frame = pd.DataFrame(rows).assign(tags=["Drama", tags, tags])
    path = file(frame.to_csv(sep=separator, header=False, index=False))
    assert rows_of(read_ratings(path, columns="user,item,rating")) == rows
    with pytest.raises(CrowdpopError, match="line 1, field 4: the timestamp 'Drama'"):
        read_ratings(path)


@pytest.mark.parametrize(("user", "genres"), [("u1", "Drama,War"), ("ann", "Drama|War")])
def test_genres_beside_likes_are_not_the_items(file, user, genres):
    path = file(f"{user} 7 {genres}\n{user} 8 {genres}\n")
    assert rows_of(read_ratings(path, columns="user,item")) == [(user, "7", 1), (user, "8", 1)]


def test_two_columns_with_two_marks_need_a_header(file):
    rows = "Lee, Ann|Heat\nLi, Bo|Up\n"
    with pytest.raises(CrowdpopError, match=r"could be split at ',' or at '\|'"):
        read_ratings(file(rows))
    ratings = read_ratings(file("user|item\n" + rows))
    assert rows_of(ratings) == [("Lee, Ann", "Heat", 1), ("Li, Bo", "Up", 1)]


def test_blank_rows_and_padded_quotes_far_down_change_nothing(file):
    content = BODY * 3000 + '  \n,,\n,\n""\n3, "30", 1\n'
    assert rows_of(read_ratings(file(content))) == ROWS


def test_one_clear_decimal_comma_settles_the_others(file):
    ratings = read_ratings(file("a;x;4,125\nb;x;0,250\n"))
    assert ratings.rating.tolist() == [4.125, 0.25]


def test_dates_become_seconds(file):
    ratings = read_ratings(file("a,x,5,1/31/20 1:05:07 PM\nb,x,5,2/1/20 12:00:01 AM\n"))
    assert ratings.timestamp.tolist() == [1580475907, 1580515201]


def test_ids_are_opaque_text(file):
    ids = ["#1", "007", "7", "7.0", "NA", "12345678901234567890", "12345678901234567891", "é"]
    ratings = read_ratings(file("".join(f"{user},x,5\n" for user in ids)))
    assert sorted(ratings.user_ids) == sorted(ids)


def test_spellings_of_one_id(file):
    ratings = read_ratings(file("Jose\u0301,1e+05,5\nJos\u00e9,1.001E+03,5\n"))
    assert rows_of(ratings) == [("José", "100000", 5), ("José", "1001", 5)]


def test_a_fourth_column_is_known_only_if_all_0_or_1(file):
    flags, times = (read_ratings(file(f"a,x,5,1\nb,x,1,{last}\n")) for last in (0, 2))
    assert (rows_of(flags)[1], flags.timestamp) == (("b", "x", 1, False), None)
    assert (rows_of(times)[1], times.known) == (("b", "x", 1, 2), None)


def test_no_rating_column_means_all_is_relevant(file):
    ratings = read_ratings(file("user,item,timestamp\na,x,5\nb,y,9\n"))
    assert ratings.relevant.tolist() == [True, True]
    with pytest.raises(CrowdpopError, match="no rating column"):
        read_ratings(file("a,x\nb,y\n"), threshold=4)


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("20", "3"),
        ("2024-02-01", "2024-01-02"),
        ("2024-01-01T10:00:00Z", "2024-01-01T11:00:00+02:00"),
        ("01/02/2024", "13/01/2024"),
        ("Feb 1 2024", "Mar 9 2023"),
        ("1 May 2024", "9 Jun 2023"),
        ("01-May-24", "09-Jun-23"),
        ("1/31/2020 1:05:00 PM", "1/31/2020 9:05:00 AM"),
        ("2020-02-01 12:00:00 UTC", "2020-01-31 12:00:00 UTC"),
        ("01.02.2024 08:00", "31.01.2024"),
        ("1/31/20 12:05 PM", "1/31/20 11:55 AM"),
        ("1/31/20 1:00 AM", "1/31/20 12:30 AM"),
        ("Jan 31 2020 10:00 -0500", "Jan 31 2020 14:59:59.5 +0000"),
        ("1/5/24 9:03", "12/25/23 14:10"),
    ],
)
def test_a_repeated_pair_keeps_its_latest_rating(file, later, earlier):
    ratings = read_ratings(file(f"a,x,1,{later}\nb,x,5,{later}\na,x,4,{earlier}\n"))
    assert [row[:3] for row in rows_of(ratings)] == [("a", "x", 1), ("b", "x", 5)]
    assert ratings.repeated_pairs == 1


def test_a_replaced_rating_still_shows_the_scale(file):
    assert read_ratings(file("a,x,5\na,x,2\nb,x,4\n")).threshold == 4


def test_without_timestamps_the_last_row_is_the_latest(file):
    ratings = read_ratings(file("a,x,5\na,x,4\nb,x,5\na,x,2\n"))
    assert (rows_of(ratings), ratings.repeated_pairs) == ([("a", "x", 2), ("b", "x", 5)], 2)


@pytest.mark.parametrize(
    ("scale", "threshold"),
    [
        ([1, 5], 4),
        ([0.5, 4.5], 4),
        ([1, 2, 4], 3),
        ([0, 1], 1),
        ([1], 1),
        ([1, 10], None),
        ([1, 3], None),
        ([-1, 1], None),
        ([0, 0.3, 1], None),
    ],
)
def test_the_threshold_follows_from_the_scale_or_must_be_given(scale, threshold):
    frame = pd.DataFrame({"user": range(len(scale)), "item": 0, "rating": scale})
    assert read_ratings(frame, threshold=1).threshold == 1
    if threshold is None:
        with pytest.raises(CrowdpopError, match="--threshold"):
            read_ratings(frame)
    else:
        assert read_ratings(frame).threshold == threshold


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (BODY + "\xa0,\xa0,\xa0\n", "looks blank"),
        ('"",""', "is empty"),
        ("user,item,rating\n", "no rows"),
        ("a\nb\n", "one column"),
        ("Title\n\n" + CSV + "\n4,10,NaN\n", r"ratings.csv, line 9, field 3 \(rating\).*'NaN'"),
        ("1,10,nan\n" + BODY, "line 1, field 3.*'nan'"),
        (BODY + "4,10,inf\n", "line 5, field 3.*not a number"),
        (BODY + "4,10,\n", "line 5, field 3: the rating is missing"),
        (BODY + "4,10\n", "line 5, field 3: the rating is missing"),
        (BODY + "4\n", "line 5, field 2: the item is missing"),
        (BODY + ",10,3\n", "line 5, field 1: the user is missing"),
        (BODY + "4,10,3,5\n", "line 5: 4 fields where 3"),
        (BODY + '4,10,"1,200"\n', "decimals or thousands"),
        (CSV + '4,"10,3\n5,10,3\n', "line"),
        ('a\tx\t5\t"good\nb\tx\t1\tbad\nc\tx\t1\tso" so\n', "line 1: a quote seems"),
        ('a,x,5,1\nb,x,1,"2\nc,x,1,3\n', "line 2: a quote seems"),
        (BODY + "4,9.78044E+12,3\n", "line 5, field 2.*lost digits"),
        ('{"user":1,"item":2}\n{"user":2,"item" 2}\n', "line 2.*not valid JSON"),
        ("user,item,clicked\n1,1,True\n1,2,False\n", "'clicked' may or may not"),
        ("user,item,grade\n" + "1,1,\n" * 9 + BODY, "'grade' may or may not"),
        ("a,x,,1\nb,x,,0\n", "line 1, field 3"),
        ("a,x,5,01/02/2024\nb,x,5,03/02/2024\n", "line 1, field 4.*day or the month"),
        ("a,x,5,2024-01-01\nb,x,5,soon\n", "line 2, field 4.*not a date"),
        ("a,x,5,10:30\nb,x,5,11:00\n", "line 1, field 4.*clear year"),
        ("a,x,5,2024-01-01 10:00 CST\n", "clear year and zone"),
        ('a,x,5,"09 1, 2016"\n', "day or the month"),
        (BODY * 200 + "4,10\n", "line 801, field 3: the rating is missing"),
        (BODY * 200 + "é,10,3,5\n", "line 801: 4 fields where 3"),
        ("a,x,5,24-01-31\nb,x,5,24-02-01\n", "clear year"),
        ("a,x,5,13/01/2024\nb,x,5,01/13/2024\n", "day or the month"),
        ("1:\n101,5,2020-01-11\n2:\n101,4,2020-01-12\n", "Netflix Prize"),
        ("a,x,5,2024-01-01 10:00\nb,x,1,2024-01-01 11:00\nTotal 6\n", "line 3"),
        (zipped(ratings=CSV, movies=CSV), "holds 2 files"),
        (zipped(**{"[Content_Types].xml": ""}), "workbook"),
        (FORMS["xz"][:-12], "Cannot read"),
        ("user,item,rating,known\na,x,5,2\n", "neither 0 nor 1"),
        ("who,what,grade\n" + BODY, "no column holds the user.*--columns"),
        ("user,item,plays\n" + BODY, "'plays' may or may not be the rating"),
        ("user,item,rating,rating\n1,1,5,2\n", "two columns"),
        ("0,1,2\n" + BODY, "line 1 may be a rating, or the column numbers"),
        ("user,item\na,x\nuser,item\nb,y\n", "line 3.*header is repeated"),
        ("1,2,3,4,5\n", "5 columns and no header"),
        (FORMS["gzip"][:-12], "Cannot read"),
        (FORMS["Parquet"][:-12], "Cannot read"),
        (FRAME[:0].to_parquet(), "no rows"),
        (b"\xd0\xcf\x11\xe0\0", "workbook"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_bad_files_are_named_with_the_cause(file, content, message):
    with pytest.raises(CrowdpopError, match=message):
        read_ratings(file(content))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("no/such.csv", {}, "No such file"),
        (ROWS, {}, "path or a DataFrame"),
        (FRAME.assign(rating=[1, np.nan, 2, 3]), {}, "row 2, field 3.*missing"),
        (FRAME.assign(user=[1, 2, None, 3]), {}, "row 3, field 1.*missing"),
        (FRAME.assign(user=1e19), {}, "lost digits"),
        (FRAME.assign(user=np.float32(2**24 + 1)), {}, "lost digits"),
        (FRAME, {"threshold": np.nan}, "finite"),
        (FRAME, {"threshold": 40}, "from 1 to 5, so --threshold 40 is outside"),
        (FRAME, {"threshold": 0}, "outside their scale"),
        (FRAME, {"repeated": "first"}, "latest or max"),
        (FRAME.assign(rating=0), {"drop_zeros": True}, "leaves none"),
        (FRAME, {"columns": "user,item,ratng"}, "'ratng' is not one of"),
        (FRAME, {"columns": "user,item,rating,timestamp"}, "none is left"),
    ],
)
def test_bad_arguments(source, options, message):
    with pytest.raises(CrowdpopError, match=message):
        read_ratings(source, **options)


@pytest.mark.parametrize("form", ["header", "gzip", "zip", "bz2", "xz", "Parquet"])
def test_a_file_that_cannot_fit_is_refused(file, monkeypatch, form):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100))
    with pytest.raises(CrowdpopError, match="GB of memory"):
        read_ratings(file(FORMS[form]))


PIECES = [*',;\t \n\n\r"#|\0é', "::", "1", "5", "4,5", "a", "user", "item", "rating", "2024-01-01"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_ratings_or_our_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        ratings = read_ratings(path)
    except CrowdpopError:
        return
    assert len(ratings) and np.isfinite(ratings.rating).all()


def test_a_plain_file_is_read_without_the_slow_imports(file):
    path = str(file("a,x,5,1700000000\nb,x,1,1700000001\n"))
    code = f"import sys, crowdpop; crowdpop.read_ratings({path!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "dateutil"} & set(modules)


def test_a_sample_shares_codes_and_threshold_with_its_log(file):
    sample = pd.DataFrame({"item": [10, 40], "user": [1, 2], "rating": [4, 3]})
    log, judged = read_with_sample(file(BODY), sample, columns="user,item,rating")
    assert (rows_of(log), rows_of(judged)) == (ROWS, [("1", "10", 4), ("2", "40", 3)])
    assert log.item_ids.tolist() == judged.item_ids.tolist() and log.n_items == 4
    assert judged.threshold == 4  # on its own it would pass for a 1-4 scale


def test_a_test_file_takes_the_options_and_the_threshold_of_its_log(file):
    log = file("who,what,grade\n" + BODY)
    test = file("who,what,grade\n1,5,4\n10,10,3\n10,20,0\n", "test.csv")
    log, test, _ = read_together(log, test, columns="who,what,grade", drop_zeros=True)
    assert (rows_of(log), rows_of(test)) == (ROWS, [("1", "5", 4), ("10", "10", 3)])
    assert log.item_ids.tolist() == test.item_ids.tolist() == ["5", "10", "20", "30"]
    assert (test.user.tolist(), test.relevant.tolist()) == ([0, 3], [True, False])


def test_joining_leaves_given_ratings_as_they_are():
    log = read_ratings(FRAME)
    joined, _ = read_with_sample(log, pd.DataFrame([("1", "10", 1), ("9", "90", 5)]))
    assert rows_of(joined) == rows_of(log) == ROWS
    assert (log.n_users, joined.n_users) == (3, 4)


def test_an_implicit_log_stays_relevant_beside_a_rated_sample():
    log, sample = read_with_sample(FRAME[["user", "item"]], FRAME)
    assert (log.relevant.sum(), sample.relevant.sum()) == (4, 2)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (FRAME.assign(user="u" + FRAME.user), "share only 0 user ids"),
        (FRAME.assign(item=FRAME.item + ".0"), "share only 0 item ids"),
        (FRAME.assign(rating=[0, 1, 1, 0]), "one scale"),
        (FRAME.assign(rating=1), "one scale"),
    ],
)
def test_a_sample_that_does_not_fit_its_log(sample, message):
    with pytest.raises(CrowdpopError, match=message):
        read_with_sample(FRAME, sample)


def test_the_public_data_sets(real_data):
    coat = real_data / "coat"
    log, sample = read_with_sample(coat / "train.ascii", coat / "test.ascii")
    assert (len(log), len(sample), log.n_users, log.n_items) == (6960, 4640, 290, 300)
    matrix = np.loadtxt(coat / "propensities.ascii")
    wanted = matrix[log.user_ids[log.user].astype(int), log.item_ids[log.item].astype(int)]
    assert (read_propensities(coat / "propensities.ascii", log) == wanted).all()
    movies = read_ratings(real_data / "ml-latest-small" / "ratings.csv")
    assert (len(movies), movies.threshold, movies.known) == (100_836, 4, None)


def test_a_row_far_down_may_lack_its_last_cell(tmp_path):
    rows = [f"{user}\t7\t5\tfine" for user in range(300)]
    path = tmp_path / "ratings.tsv"
    path.write_text("\n".join(["user\titem\trating\treview", *rows, "300\t7\t1"]))
    ratings = read_ratings(path)
    assert len(ratings) == 301 and ratings.relevant.sum() == 300

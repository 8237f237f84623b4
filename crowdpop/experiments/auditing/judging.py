"""The file of pairs to judge: writing it, and reading it back once it is filled in."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from crowdpop.data.pairs import Pairs, read_pairs
from crowdpop.documents.files import write_named
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Mask
from crowdpop.experiments.auditing.aimed import Answers
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.auditing.selection import require_fair

HEADER = ["user", "item", "liked", "chance", "draw"]
KEEP_COLUMNS = (
    f"--judged takes the file that --to-judge wrote, with all its columns: {', '.join(HEADER)}. "
    "Join your answers to it by user and item. Ratings of randomly assigned items go to --random."
)
# A draw's label: the lists' depth, its size, a serial number, and a fingerprint of each system.
LABEL = re.compile(r"top(\d{1,3}|1000)-n[1-9]\d{0,9}-\d+(-[0-9a-f]{12})+")
# What a spreadsheet leaves as it is: a short whole number, or words that are no date or Boolean.
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
PLAIN_ID = re.compile(rf"0|[1-9][0-9]{{0,10}}|(?!true$|false$|{MONTH}\W*\d)[^\W\d_].*", re.I)


class Label(NamedTuple):
    depth: int
    size: int
    fingerprints: set[str]

    @classmethod
    def parse(cls, text: str) -> Self:
        depth, size, _, *fingerprints = text.removeprefix("top").split("-")
        return cls(int(depth), int(size.removeprefix("n")), set(fingerprints))


@dataclass(frozen=True)
class Draw:
    file: str
    pairs: int
    recommended: int  # the pairs that they were drawn from
    lists: dict[str, str]  # for each of the user's functions, the file with a copy of its lists


@dataclass(frozen=True)
class Response:
    files: tuple[str, ...]
    drawn: int
    answered: int
    used: int  # the answers on the lists of this audit's contenders
    without_list: dict[str, int]  # by system: the users who count, and so score 0


def require_unanswered(path: Path) -> None:
    """Refuse to replace anything but an earlier draw in which nothing has been written."""
    if not path.is_file():
        return
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        unanswered = re.compile(rf".*,,[\d.e-]+,{LABEL.pattern}\s*")
        if file.readline().strip() == ",".join(HEADER) and all(map(unanswered.fullmatch, file)):
            return
    raise CrowdpopError(
        f"{path} holds judgments or other data, so it was kept. To use its judgments, give it "
        "with --judged. To draw more pairs, name another file with --to-judge."
    )


def write_draw(
    path: Path, pool: Pool, budget: int, rng: np.random.Generator, functions: Collection[str]
) -> Draw:
    """Draw pairs from the pool into a CSV file.

    The judgments fit only these very lists, and a user's function may not make them twice, so the
    lists of `functions` are kept beside the file.
    """
    rows, chances = pool.draw(budget, rng)
    user, item = np.divmod(pool.keys[rows], pool.ratings.n_items)
    fingerprints = pool.fingerprints(pool.depth)
    label = f"top{pool.depth}-n{len(rows)}-{rng.integers(10**6)}-{'-'.join(fingerprints.values())}"
    users = spreadsheet_safe(pool.ratings.user_ids[user])
    items = spreadsheet_safe(pool.ratings.item_ids[item])
    table = pd.DataFrame(dict(zip(HEADER, [users, items, "", chances, label], strict=True)))
    text = table.to_csv(index=False, float_format="%.6g", lineterminator="\n")
    require_unanswered(path)
    # Excel reads UTF-8 only after a byte order mark, which other programs would rather not see.
    write_named(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))
    copies = {}
    for system in pool.ranks:
        if system in functions:
            copy = path.with_name(f"{path.stem}-lists-{fingerprints[system]}.parquet")
            if not copy.exists():
                write_named(copy, pool.to_frame(system).to_parquet(index=False))
            copies[system] = copy.name
    return Draw(path.name, len(rows), len(pool.keys), copies)


def spreadsheet_safe(ids: Any) -> list[str]:
    """The ids, all behind an apostrophe if a spreadsheet would change or evaluate any of them.

    >>> spreadsheet_safe(["7", "u1"]), spreadsheet_safe(["7", "007"])
    (['7', 'u1'], ["'7", "'007"])
    """
    prefix = "" if all(map(PLAIN_ID.fullmatch, ids)) else "'"
    return [prefix + text for text in ids]


def read_judged(sources: Any) -> list[Pairs]:
    """The rows of one or a list of files or DataFrames, with or without an answer."""
    if sources is None:
        return []
    if not isinstance(sources, list | tuple):
        sources = [sources]
    return [_read(source) for source in sources]


def _read(source: Any) -> Pairs:
    pairs = read_pairs(
        source, filled=["chance"], partly_filled=["liked"], text=["draw"], remedy=KEEP_COLUMNS
    )
    liked, chance = pairs.values["liked"], pairs.values["chance"]
    blank, is_chance = np.isnan(liked), (chance > 0) & (chance <= 1)
    is_label = np.array([bool(LABEL.fullmatch(label)) for label in pairs.texts["draw"]], bool)
    rule = "write 1 for a like, 0 for a dislike, or nothing. Turn stars into 1 or 0 first."
    _refuse(pairs, ~blank & (liked != 0) & (liked != 1), "liked", rule)
    _refuse(pairs, ~is_chance, "chance", "a chance must be above 0 and at most 1.")
    _refuse(pairs, ~is_label, "draw", "the label is not as --to-judge wrote it.")
    if blank.all():
        raise CrowdpopError(f"{pairs.name} has no judgments: put 1 or 0 in its `liked` column.")
    if blank.any() and liked[~blank].all():
        raise CrowdpopError(
            f"{pairs.name} has likes and empty cells, but no dislike. An empty cell means "
            "that no answer came, so put 0 wherever the user did not like the item."
        )
    return pairs


def depth_of(pairs: Pairs) -> int:
    """How far down the lists the deepest of a file's draws went."""
    return max(Label.parse(label).depth for label in set(pairs.texts["draw"]))


def answers_in(files: Sequence[Pairs], pool: Pool, k: int) -> tuple[Answers, Response]:
    """The answers on the pool's pairs. A draw counts in proportion to its size, and only once."""
    names, pair = tuple(file.name for file in files), ["draw", "user", "item"]
    table = pd.concat([_located(file, pool, k) for file in files]).sort_values(["draw", "row"])
    answered = table.dropna().drop_duplicates([*pair, "liked"])
    conflicts = answered[answered.duplicated(pair)]
    if len(conflicts):
        user, item = conflicts["user"].iloc[0], conflicts["item"].iloc[0]
        raise CrowdpopError(f"In {', '.join(names)}, {user} both likes and dislikes {item}.")
    used, drawn = answered[answered["row"] != NONE], 0
    for label, rows in table.groupby("draw")["row"]:
        size, its = Label.parse(str(label)).size, used[used["draw"] == label]
        drawn += size
        if len(its) < size:
            asked = np.unique(rows[rows != NONE])
            require_fair(names, pool, k, asked, _answers(its))
    return _answers(used), Response(names, drawn, len(answered), len(used), pool.without_list)


def _answers(table: pd.DataFrame) -> Answers:
    return Answers(
        table["row"].to_numpy(), table["liked"].to_numpy() > 0, table["weight"].to_numpy()
    )


def _located(pairs: Pairs, pool: Pool, k: int) -> pd.DataFrame:
    """Each pair with its row in the pool, which is NONE if it was drawn for another system."""
    users = [text.removeprefix("'") for text in pairs.user]
    items = [text.removeprefix("'") for text in pairs.item]
    user, item = pool.ratings.user_codes(users), pool.ratings.item_codes(items)
    rows = np.where(item == NONE, NONE, pool.find(user, item))
    table = pd.DataFrame({"draw": pairs.texts["draw"], "user": users, "item": items, "row": rows})
    table = table.assign(liked=pairs.values["liked"], weight=1 / pairs.values["chance"])
    must_be_listed = np.zeros(len(table), bool)
    for text in table["draw"].unique():
        label, is_its = Label.parse(text), (table["draw"] == text).to_numpy()
        must_be_listed[is_its] = _compare_lists(pairs.name, label, pool, k)
        table.loc[is_its, "weight"] *= label.size
    doubt, is_stray = "Has a spreadsheet changed it?", must_be_listed & (rows == NONE)
    _refuse(pairs, user == NONE, "user", f"the user is not in the ratings. {doubt}")
    _refuse(pairs, is_stray, "item", f"the item is in none of that user's lists. {doubt}")
    return table


def _compare_lists(file: str, label: Label, pool: Pool, k: int) -> bool:
    """Refuse unless every pair among a list's first k had a chance in the draw.

    Returns whether the pool also has every system that the draw was made for.
    """
    if label.depth < k:
        raise CrowdpopError(
            f"{file} was drawn from the first {label.depth} of each list, so it cannot give "
            f"P@{k}. Ask for --metrics P@{label.depth}, or draw again."
        )
    fingerprints = pool.fingerprints(label.depth)
    others = [system for system in fingerprints if fingerprints[system] not in label.fingerprints]
    has_all = label.fingerprints <= set(fingerprints.values())
    if not others:
        return has_all
    cause = f"The draw in {file} did not include {', '.join(others)}."
    if not has_all:
        cause = (
            f"{file} was drawn for other lists than those of {', '.join(others)}. Repeat the "
            "ratings, split, systems, baseline and seed of the command that drew it. For a model "
            "that trains differently each time, give --run the lists saved beside the draw."
        )
    raise CrowdpopError(
        f"{cause} Pairs that had no chance of being drawn would bias the result. To draw again, "
        "repeat this command with --to-judge and a new file in place of --judged."
    )


def _refuse(pairs: Pairs, wrong: Mask, column: str, problem: str) -> None:
    if wrong.any():
        raise pairs.mistake(int(wrong.argmax()), column, problem)

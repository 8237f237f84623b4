"""The file of pairs to judge: writing it, and reading it back once it is filled in."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from crowdpop.data.pairs import Pairs, read_pairs
from crowdpop.documents.files import write_named
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import NONE, Codes, Mask
from crowdpop.experiments.auditing.aimed import Answers
from crowdpop.experiments.auditing.pool import Pool
from crowdpop.experiments.auditing.selection import unfairness

HEADER = ["user", "item", "liked", "chance", "draw"]
KEEP_COLUMNS = (
    f"--judged takes the file that --to-judge wrote, with all its columns: {', '.join(HEADER)}. "
    "Join your answers to it by user and item. Ratings of randomly assigned items go to --random."
)
# A draw's label: the lists' depth, its size, a serial number, and a fingerprint of each system.
LABEL = re.compile(r"top(?P<depth>\d{1,3}|1000)-n(?P<size>[1-9]\d{0,9})-\d+(-[0-9a-f]{12})+")
# What a spreadsheet leaves as it is: a short whole number, or words that are no date or Boolean.
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
PLAIN_ID = re.compile(rf"0|[1-9][0-9]{{0,10}}|(?!true$|false$|{MONTH}\W*\d)[^\W\d_].*", re.I)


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
    users, items = (
        spreadsheet_safe(pool.ratings.user_ids[user]),
        spreadsheet_safe(pool.ratings.item_ids[item]),
    )
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(HEADER)
    for user_id, item_id, chance in zip(users, items, chances, strict=True):
        writer.writerow([user_id, item_id, "", f"{chance:.6g}", label])
    text = table.getvalue()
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


@dataclass(frozen=True)
class JudgedFile:
    """The rows of one or more draws, with or without an answer."""

    pairs: Pairs
    draws: dict[str, re.Match[str]]  # by label

    @classmethod
    def read(cls, source: Any) -> Self:
        pairs = read_pairs(
            source, filled=["chance"], partly_filled=["liked"], text=["draw"], remedy=KEEP_COLUMNS
        )
        liked, chance = pairs.values["liked"], pairs.values["chance"]
        blank = np.isnan(liked)
        rule = "write 1 for a like, 0 for a dislike, or nothing. Turn stars into 1 or 0 first."
        _refuse(pairs, ~blank & (liked != 0) & (liked != 1), "liked", rule)
        _refuse(
            pairs,
            ~((chance > 0) & (chance <= 1)),
            "chance",
            "a chance must be above 0 and at most 1.",
        )
        if blank.all():
            raise CrowdpopError(f"{pairs.name} has no judgments: put 1 or 0 in its `liked` column.")
        if blank.any() and liked[~blank].all():
            raise CrowdpopError(
                f"{pairs.name} has likes and empty cells, but no dislike. An empty cell means "
                "that no answer came, so put 0 wherever the user did not like the item."
            )
        draws = {}
        for row, label in enumerate(pairs.texts["draw"]):
            match = LABEL.fullmatch(label)
            if not match:
                raise pairs.mistake(row, "draw", "the label is not as --to-judge wrote it.")
            draws[label] = match
        return cls(pairs, draws)

    @property
    def depth(self) -> int:
        return max(int(draw["depth"]) for draw in self.draws.values())

    def require_drawn_from(self, pool: Pool, k: int) -> bool:
        """Refuse unless every pair in every list's first k had a chance in every draw.

        Returns whether the pool also has every system that the draws were made for.
        """
        is_whole = True
        for label, draw in self.draws.items():
            depth = int(draw["depth"])
            if depth < k:
                raise CrowdpopError(
                    f"{self.pairs.name} was drawn from the first {depth} of each list, so it "
                    f"cannot give P@{k}. Ask for --metrics P@{depth}, or draw again."
                )
            fingerprints = pool.fingerprints(depth)
            others = [system for system in fingerprints if fingerprints[system] not in label]
            drawn_for = set(label.split("-")[3:])
            again = (
                "To draw again, repeat this command, with its --require, and with --to-judge and "
                "a new file in place of --judged."
            )
            if others and drawn_for <= set(fingerprints.values()):
                included = [system for system in fingerprints if system not in others]
                raise CrowdpopError(
                    f"The draw in {self.pairs.name} was for {', '.join(included)} and did not "
                    f"include {', '.join(others)}, whose other pairs had no chance of being asked "
                    f"about. {again}"
                )
            if others:
                raise CrowdpopError(
                    f"{self.pairs.name} was drawn for other lists than those of "
                    f"{', '.join(others)}. Pairs that had no chance of being drawn would bias the "
                    "result. Repeat the ratings, split, systems, baseline and seed of the command "
                    "that drew it. For a model that trains differently each time, give --run the "
                    f"lists that were saved beside the draw. A new system needs a new draw. {again}"
                )
            is_whole &= drawn_for == set(fingerprints.values())
        return is_whole


def read_judged(sources: Any) -> list[JudgedFile]:
    """From None, one file or DataFrame, or a list of them."""
    if sources is None:
        return []
    if not isinstance(sources, list | tuple):
        sources = [sources]
    return [JudgedFile.read(source) for source in sources]


def answers_in(files: Sequence[JudgedFile], pool: Pool, k: int) -> tuple[Answers, Response]:
    """The answers on the pool's pairs. A draw counts in proportion to its size, and only once."""
    found: dict[tuple[str, int], tuple[float, float]] = {}  # by draw and pair: liked, and weight
    sizes: dict[str, int] = {}
    drawn: dict[str, set[int]] = {}  # by draw: the pairs that have a row, even a blank one
    unused = 0
    for file in files:
        is_whole = file.require_drawn_from(pool, k)
        pairs, rows = file.pairs, _rows_in(pool, file.pairs, is_whole)
        for label, draw in file.draws.items():
            sizes[label] = int(draw["size"])
        liked, chance = pairs.values["liked"], pairs.values["chance"]
        unused += int(np.count_nonzero(~np.isnan(liked) & (rows == NONE)))
        for line in np.flatnonzero(rows != NONE).tolist():
            label = pairs.texts["draw"][line]
            drawn.setdefault(label, set()).add(rows[line])
            if np.isnan(liked[line]):
                continue
            answer = liked[line], sizes[label] / chance[line]
            if found.setdefault((label, rows[line]), answer)[0] != liked[line]:
                raise pairs.mistake(
                    line, "liked", "the answer contradicts an earlier row for the same pair."
                )
    keys = sorted(found)
    likes, weights = np.array([found[key] for key in keys]).reshape(-1, 2).T
    answers = Answers(np.array([row for _, row in keys], int), likes > 0, weights)
    names = tuple(file.pairs.name for file in files)
    labels = np.array([label for label, _ in keys], str)
    for label, its_rows in drawn.items():
        its = labels == label
        if np.count_nonzero(its) < sizes[label]:
            asked = np.array(sorted(its_rows))
            _require_fair(names, unfairness(pool, k, asked, answers.rows[its], weights[its]))
    used = len(found)
    return answers, Response(names, sum(sizes.values()), used + unused, used, pool.without_list)


def _require_fair(names: Sequence[str], cause: str | None) -> None:
    if cause:
        raise CrowdpopError(
            f"The answered rows of {', '.join(names)} are not a random part of the draw: {cause}. "
            "That would bias true precision. Were the rows sorted before a part was answered, or "
            "did users skip some items? Answer the remaining rows too, or keep only the users who "
            "were asked in full, or draw again and answer from the top down."
        )


def _rows_in(pool: Pool, pairs: Pairs, is_whole: bool) -> Codes:
    """Where each pair is in the pool. Only one that was drawn for another system may be NONE."""
    user = pool.ratings.user_codes([text.removeprefix("'") for text in pairs.user])
    item = pool.ratings.item_codes([text.removeprefix("'") for text in pairs.item])
    rows = np.where(item == NONE, NONE, pool.find(user, item))
    doubt = "Has a spreadsheet changed it?"
    _refuse(pairs, user == NONE, "user", f"the user is not in the ratings. {doubt}")
    if is_whole:
        _refuse(pairs, rows == NONE, "item", f"the item is in none of that user's lists. {doubt}")
    return rows


def _refuse(pairs: Pairs, wrong: Mask, column: str, problem: str) -> None:
    if wrong.any():
        raise pairs.mistake(int(wrong.argmax()), column, problem)

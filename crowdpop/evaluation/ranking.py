"""From the scores of a user's own system, called or saved, to lists.

Training items, repeats and NaN scores are counted and left out, and later entries move up. A score
of -inf means "do not recommend".
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask, blocks, levels, run_starts
from crowdpop.evaluation.lists import UNKNOWN_ITEM, Lists, best_of_rows, first_of_pairs
from crowdpop.evaluation.parts import Part
from crowdpop.evaluation.request import Request
from crowdpop.evaluation.targets import ItemOrder

# Users a block at a time, with each system's scores for all items (-inf: not recommended).
ScoreBlocks: TypeAlias = Iterator[tuple[slice, dict[str, Floats]]]


class ItemScores(NamedTuple):
    """The same for every user. An id that the data lacks is NONE."""

    item: Codes
    score: Floats


class PairScores(NamedTuple):
    """One entry for each pair. UNKNOWN_ITEM keeps its slot and is a miss; NONE is left out."""

    user: Codes
    item: Codes
    score: Floats


class MatrixScores(NamedTuple):
    """A row for each of the users, and a column for each of the items."""

    user: Codes
    item: Codes
    score: Floats


OwnScores: TypeAlias = ItemScores | PairScores | MatrixScores
Faults: TypeAlias = Counter[str]  # training items are counted only among the first of a list


def rank(scores: OwnScores, request: Request, faults: Faults) -> list[Lists]:
    """The lists of all users, for each of the part's trials."""
    if isinstance(scores, MatrixScores):
        return best_of_blocks(_matrix_blocks(scores, request, faults), request)["matrix"]
    if isinstance(scores, PairScores):
        return _rank_pairs(scores, request, faults)
    return _rank_items(scores, request, faults)


def best_of_blocks(
    score_blocks: ScoreBlocks, request: Request, above: float = -np.inf
) -> dict[str, list[Lists]]:
    """Each system's lists of all users, for each of the part's trials, of the scores `above`."""
    lists: dict[str, list[Lists]] = {}
    shape = len(request.targets), request.ratings.n_users, request.length
    for users, by_system in score_blocks:
        for name, scores in by_system.items():
            if name not in lists:
                lists[name] = list(np.empty(shape, np.int32))
            for targets, its_lists in zip(request.targets, lists[name], strict=True):
                allowed = targets.among(scores, users)
                its_lists[users] = best_of_rows(allowed, request.length, request.tiebreak, above)
        request.report(users.start / request.ratings.n_users)
    return lists


def _rank_items(scores: ItemScores, request: Request, faults: Faults) -> list[Lists]:
    part, length = request.part, request.length
    one_user = PairScores(np.zeros_like(scores.item), scores.item, scores.score)
    _, items = _without_repeats(*_best_first(one_user, request, faults), faults)
    as_given = np.tile(items[:length], (request.ratings.n_users, 1))
    faults["training items"] = int(_in_training(as_given, part).sum())
    order = ItemOrder(items, request.ratings.n_items)
    return [targets.follow(order, length).lists for targets in request.targets]


def _rank_pairs(scores: PairScores, request: Request, faults: Faults) -> list[Lists]:
    part, length = request.part, request.length
    user, item = _best_first(scores, request, faults)
    shape = request.ratings.n_users, length
    as_given = first_of_pairs(user, item, shape)

    # Most lists begin without a flaw. Only the others are read to their end.
    in_order = np.sort(as_given, axis=1)
    is_repeat = (in_order[:, 1:] == in_order[:, :-1]) & (in_order[:, 1:] >= 0)
    flawed = is_repeat.any(axis=1) | _in_training(as_given, part).any(axis=1)
    if not all(targets.is_ordinary for targets in request.targets):
        flawed[:] = True
    if not flawed.any():
        return [as_given] * len(request.targets)
    rows = np.flatnonzero(flawed[user])
    user, item = _without_repeats(user[rows], item[rows], faults)
    faults["training items"] = int(_in_training(first_of_pairs(user, item, shape), part).sum())
    lists: list[Lists] = []
    for targets in request.targets:
        kept = (item == UNKNOWN_ITEM) | targets.allows(user, np.maximum(item, 0))
        mended = first_of_pairs(user[kept], item[kept], shape)
        lists.append(np.where(flawed[:, None], mended, as_given))
    return lists


def _best_first(scores: PairScores, request: Request, faults: Faults) -> tuple[Codes, Codes]:
    """The valid pairs, with every user's together and in order."""
    user, item, score = scores
    known = (user != NONE) & (item != NONE)
    valid = known & (score > -np.inf)
    if not valid.all():
        faults["unknown ids"] = int(np.count_nonzero(~known))
        faults["NaN scores"] = int(np.count_nonzero(known & np.isnan(score)))
        user, item, score = user[valid], item[valid], score[valid]
    if _is_ranked(user, score):
        return user, item
    # Unknown items share one place among the ties, which is as random as any other.
    tie_order = np.insert(request.tie_order, request.tiebreak[-1], UNKNOWN_ITEM).astype(np.int32)
    level, place = levels(score), np.argsort(tie_order).take(item + 1, mode="clip")
    level_bits, place_bits = int(level.max()).bit_length(), len(tie_order).bit_length()
    if int(user.max()).bit_length() + level_bits + place_bits > 63:
        order = np.lexsort((place, level, user))
        return user.take(order), item.take(order)
    # Sorting one integer that holds all three is many times faster than finding their order.
    keys = (user.astype(np.int64) << level_bits | level) << place_bits | place
    keys.sort()
    return keys >> (level_bits + place_bits), tie_order.take(keys & (2**place_bits - 1))


def _is_ranked(user: Codes, score: Floats) -> bool:
    """Are each user's entries together, with falling scores? Saved lists mostly are."""
    falls = (user[1:] != user[:-1]) | (score[1:] < score[:-1])
    return bool(falls.all() and np.bincount(user[run_starts(user)]).max(initial=0) < 2)


def _without_repeats(user: Codes, item: Codes, faults: Faults) -> tuple[Codes, Codes]:
    """The first entry for each pair. Unknown items cannot be told apart, so they all stay."""
    known = np.flatnonzero(item != UNKNOWN_ITEM)
    keys = user[known] * (np.int64(item.max(initial=0)) + 1) + item[known]
    if np.diff(np.sort(keys)).all():
        return user, item
    repeats = np.delete(known, np.unique(keys, return_index=True)[1])
    faults["repeats"] = len(repeats)
    return np.delete(user, repeats), np.delete(item, repeats)


def _matrix_blocks(matrix: MatrixScores, request: Request, faults: Faults) -> ScoreBlocks:
    ratings = request.ratings
    row, column = _positions(matrix.user, ratings.n_users), _positions(matrix.item, ratings.n_items)
    known = int((matrix.user != NONE).sum() * (matrix.item != NONE).sum())
    faults["unknown ids"] = matrix.score.size - known
    faults["repeats"] = known - int((row != NONE).sum() * (column != NONE).sum())
    as_given = np.empty((ratings.n_users, request.length), np.int32)
    for users in blocks(ratings.n_users, ratings.n_items):
        given = (row[users, None] != NONE) & (column != NONE)
        scores = np.where(given, matrix.score[row[users]].take(column, axis=1), -np.inf)
        missing = np.isnan(scores)
        faults["NaN scores"] += int(missing.sum())
        scores[missing] = -np.inf
        as_given[users] = best_of_rows(scores, request.length, request.tiebreak)
        yield users, {"matrix": scores}
    faults["training items"] = int(_in_training(as_given, request.part).sum())


def _positions(codes: Codes, size: int) -> Codes:
    """Where each code first occurs, or NONE."""
    distinct, first = np.unique(codes, return_index=True)
    positions = np.full(size, NONE)
    positions[distinct[distinct != NONE]] = first[distinct != NONE]
    return positions


def _in_training(lists: Lists, part: Part) -> Mask:
    users = np.arange(len(lists))[:, None]
    return (lists >= 0) & part.training.contains(users, np.maximum(lists, 0))

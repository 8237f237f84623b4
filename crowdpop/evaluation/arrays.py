"""Names for the arrays that experiments pass around, and the helpers that several need."""

import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.integer[Any]]  # users, items or row numbers
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
SeedPath: TypeAlias = tuple[int | str, ...]  # the user's seed, then the path to one draw
Columns = TypeVar("Columns", bound=tuple[Any, ...])  # a named tuple of arrays of one length

NONE = -1  # an empty slot in a list, or a pair with no row
BLOCK_CELLS = 2**21
CACHED_CELLS = 2**16  # for work that passes over a block many times


def generator(*seed: int | str) -> np.random.Generator:
    """A stream of its own for each path, so that no draw depends on which others are made."""
    return np.random.default_rng(
        [zlib.crc32(part.encode()) if isinstance(part, str) else part for part in seed]
    )


def slices(stop: int, size: int) -> list[slice]:
    """From 0 to `stop` in steps of `size`. The last may be shorter."""
    return [slice(start, min(start + size, stop)) for start in range(0, stop, size)]


def blocks(n_rows: int, n_columns: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """The rows of a matrix in runs of bounded area."""
    return slices(n_rows, max(cells // n_columns, 16))


def joined(pieces: Sequence[Columns]) -> Columns:
    """One named tuple of arrays, from several of the same kind."""
    return type(pieces[0])(*map(np.concatenate, zip(*pieces, strict=True)))


def where(columns: Columns, kept: Mask) -> Columns:
    """The kept entries of every array in a named tuple."""
    return taken(columns, np.flatnonzero(kept))


def taken(columns: Columns, entries: Codes) -> Columns:
    return type(columns)(*[column.take(entries) for column in columns])


def places(groups: Codes) -> Codes:
    """Each entry's position within its run of equal codes.

    >>> places(np.array([0, 0, 0, 4, 4]))
    array([0, 1, 2, 0, 1])
    """
    starts = run_starts(groups)
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))


def run_starts(groups: Codes) -> Codes:
    """Where each run of equal codes begins."""
    begins = np.ones(len(groups), bool)
    begins[1:] = groups[1:] != groups[:-1]
    return np.flatnonzero(begins)


def distinct(groups: Codes) -> Codes:
    """Each code once, where equal codes stand together."""
    return groups.take(run_starts(groups))


def levels(scores: Floats | Codes) -> Codes:
    """Whole numbers from 0 that rise as the scores fall.

    They come in the narrowest type, since NumPy sorts integers of up to 16 bits in linear time.

    >>> levels(np.array([0.5, 2, 0.5, 1]))
    array([2, 0, 2, 1], dtype=uint8)
    """
    best = scores.max(initial=0)
    if best < scores.min(initial=0) + 2**16 and (scores == np.floor(scores)).all():
        level = best - scores  # as for counts and ranks
    else:
        _, level = np.unique(-scores, return_inverse=True)
    narrow: Codes = level.astype(np.min_scalar_type(int(level.max(initial=0))))
    return narrow


def effective_size(weights: Floats | Codes) -> float:
    """Kish's (Σ w)² / Σ w²: how many equally weighted units these are worth. 0 for none."""
    return float(weights.sum()) ** 2 / (float(np.square(weights).sum()) or 1)

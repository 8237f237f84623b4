"""Ratings on their way in: any order, any codes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.ratings import ROW_FIELDS

BLOCK = 1 << 16  # rows at a time: temporaries stay in the cache


@dataclass(eq=False)
class Rows:
    """Changed in place, a column at a time, so that 100M rows are never held twice."""

    name: str
    user: NDArray[np.int32]
    item: NDArray[np.int32]
    rating: NDArray[np.float32]
    user_ids: list[str]
    item_ids: list[str]
    known: NDArray[np.bool_] | None = None
    timestamp: NDArray[np.float64] | None = None
    repeated_pairs: int = 0
    simulated: bool = False
    implicit: bool = False  # the file has no rating column

    def blocks(self) -> Iterator[slice]:
        return (slice(start, start + BLOCK) for start in range(0, len(self.user), BLOCK))

    def pairs(self, spare_bits: int = 0) -> NDArray[Any]:
        """A key for each row, no wider than it must be: 32 bits sort twice as fast."""
        is_narrow = self._pair_bits() + spare_bits < 32
        keys: NDArray[Any] = self.user.astype(np.int32 if is_narrow else np.int64)
        keys *= len(self.item_ids)
        keys += self.item
        return keys

    def _pair_bits(self) -> int:
        return (len(self.user_ids) * len(self.item_ids)).bit_length()

    def keep(self, selection: NDArray[Any]) -> None:
        for field in ROW_FIELDS:
            if getattr(self, field) is not None:
                setattr(self, field, getattr(self, field)[selection])

    def sort(self) -> None:
        """By user, then item."""
        row_bits = len(self.user).bit_length()
        keys = self.pairs(row_bits)
        if self._pair_bits() + row_bits > 63:
            return self.keep(np.argsort(keys))
        # Sorting values is several times faster than argsort, so each key carries its row.
        keys <<= row_bits
        for block in self.blocks():
            keys[block] |= np.arange(*block.indices(len(keys)))
        keys.sort()
        keys &= (1 << row_bits) - 1
        return self.keep(keys)

    def drop_repeats(self) -> None:
        """Keep each pair's latest rating: by timestamp, then the highest; else the last row."""
        keys = self.pairs()
        keys.sort()
        repeated = keys[1:][keys[1:] == keys[:-1]]
        del keys
        if not len(repeated):
            return
        keys = self.pairs()
        found = [
            repeated.take(repeated.searchsorted(keys[block]), mode="clip") == keys[block]
            for block in self.blocks()
        ]
        rivals = np.flatnonzero(np.concatenate(found))
        keys = keys[rivals]
        by = [] if self.timestamp is None else [self.known, self.rating, self.timestamp]
        order = np.lexsort([*(column[rivals] for column in by if column is not None), keys])
        is_superseded = keys[order][:-1] == keys[order][1:]
        kept = np.ones(len(self.user), bool)
        kept[rivals[order][:-1][is_superseded]] = False
        self.keep(kept)
        self.repeated_pairs += len(repeated)

    def recode(self, side: str, codes: NDArray[np.int32], ids: list[str]) -> None:
        """Give the users or the items new codes."""
        setattr(self, side, codes[getattr(self, side)])
        setattr(self, f"{side}_ids", ids)

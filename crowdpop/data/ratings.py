"""The table that every experiment runs on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row per user-item pair, sorted by user, then item. Users and items are dense codes."""

    user: NDArray[np.int32]
    item: NDArray[np.int32]
    rating: NDArray[np.float32]
    user_ids: NDArray[Any]  # code -> the id as text
    item_ids: NDArray[Any]
    threshold: float  # a rating from here up is relevant
    name: str  # what reports call the data: a file's name, never its path
    known: NDArray[np.bool_] | None = None  # had the user met the item before being asked?
    timestamp: NDArray[np.float64] | None = None
    repeated_pairs: int = 0  # rows dropped because their pair has a later rating
    simulated: bool = False

    @property
    def n_users(self) -> int:
        return len(self.user_ids)

    @property
    def n_items(self) -> int:
        return len(self.item_ids)

    @property
    def relevant(self) -> NDArray[np.bool_]:
        return self.rating >= np.float32(self.threshold)

    def to_frame(self) -> "DataFrame":
        """The columns user, item and rating, with known and timestamp where there are any."""
        from pandas import DataFrame

        columns = {
            "user": self.user_ids[self.user],
            "item": self.item_ids[self.item],
            "rating": self.rating,
            "known": self.known,
            "timestamp": self.timestamp,
        }
        return DataFrame({name: cells for name, cells in columns.items() if cells is not None})

    def __len__(self) -> int:
        return len(self.rating)

    def __repr__(self) -> str:
        return (
            f"<Ratings {self.name}: {len(self):,} ratings, {self.n_users:,} users, "
            f"{self.n_items:,} items, relevant from {self.threshold:g}>"
        )

"""The table that every experiment runs on."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame

ROW_FIELDS = ("user", "item", "rating", "known", "timestamp")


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

    def only(self, rows: NDArray[np.bool_]) -> Self:
        """These rows, with all the users and items."""
        columns = {name: getattr(self, name) for name in ROW_FIELDS}
        return replace(
            self, **{n: cells[rows] for n, cells in columns.items() if cells is not None}
        )

    def within(self, users: NDArray[np.bool_], items: NDArray[np.bool_]) -> Self:
        """The ratings by these users of these items, with codes for them alone."""
        if users.all() and items.all():
            return self
        part = self.only(users[self.user] & items[self.item])
        return replace(
            part,
            user=(np.cumsum(users, dtype=np.int32) - 1)[part.user],
            item=(np.cumsum(items, dtype=np.int32) - 1)[part.item],
            user_ids=self.user_ids[users],
            item_ids=self.item_ids[items],
        )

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

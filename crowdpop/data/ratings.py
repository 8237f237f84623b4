"""The table that every experiment runs on."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame

ROW_FIELDS = ("user", "item", "rating", "known", "timestamp")


@dataclass(frozen=True)
class ColumnRole:
    role: str
    column: str  # its title, or "column 3"
    example: str  # one of its values, as it was understood


@dataclass(frozen=True)
class Reading:
    """How a table was understood. Simulated ratings have an empty one."""

    columns: tuple[ColumnRole, ...] = ()
    ignored: tuple[str, ...] = ()  # the columns with no role
    implicit: bool = False  # there is no rating column, so every row is relevant
    highest: float | None = None  # of all rows, also those that another row of their pair replaced
    repeated: str | None = None  # the rule that settled repeated pairs
    zeros_dropped: int = 0

    def to_dict(self) -> dict[str, Any]:
        columns = [asdict(column) for column in self.columns]
        return {**asdict(self), "columns": columns, "ignored": list(self.ignored)}


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row per user-item pair, sorted by user, then item.

    Users and items are dense codes, in the order of their ids. Ids often follow age or fame, so
    no tie may be broken by code.
    """

    user: NDArray[np.int32]
    item: NDArray[np.int32]
    rating: NDArray[np.float32]
    user_ids: NDArray[Any]  # code -> the id as text
    item_ids: NDArray[Any]
    threshold: float  # a rating from here up is relevant
    name: str  # what reports call the data: a file's name, never its path
    known: NDArray[np.bool_] | None = None  # had the user met the item before being asked?
    timestamp: NDArray[np.float64] | None = None
    repeated_pairs: int = 0  # rows dropped because another row has the same pair
    simulated: bool = False
    reading: Reading = field(default_factory=Reading)

    @property
    def n_users(self) -> int:
        return len(self.user_ids)

    @property
    def n_items(self) -> int:
        return len(self.item_ids)

    @property
    def relevant(self) -> NDArray[np.bool_]:
        return self.rating >= np.float32(self.threshold)

    @property
    def relevant_share(self) -> float:
        return int(np.count_nonzero(self.relevant)) / max(len(self), 1)

    @property
    def zeros(self) -> int:
        return int(np.count_nonzero(self.rating == 0))

    def user_codes(self, ids: Iterable[str]) -> NDArray[np.int32]:
        """The code of each id, or -1 for one that is not here."""
        return codes_among(self.user_ids, ids)

    def item_codes(self, ids: Iterable[str]) -> NDArray[np.int32]:
        return codes_among(self.item_ids, ids)

    def only(self, rows: NDArray[np.bool_]) -> Self:
        """These rows, with all the users and items."""
        columns = {name: values[rows] for name, values in self._columns().items()}
        return replace(self, **columns)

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

    def present(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which users, and which items, have a rating."""
        users = np.bincount(self.user, minlength=self.n_users) > 0
        items = np.bincount(self.item, minlength=self.n_items) > 0
        return users, items

    def to_dict(self) -> dict[str, Any]:
        """A description of the data and of how it was read, without the rows."""
        return {
            "name": self.name,
            "simulated": self.simulated,
            "ratings": len(self),
            "users": self.n_users,
            "items": self.n_items,
            "threshold": self.threshold,
            "relevant_share": self.relevant_share,
            "repeated_pairs": self.repeated_pairs,
            "zeros": self.zeros,
            "reading": self.reading.to_dict(),
        }

    def to_frame(self) -> "DataFrame":
        """The columns user, item and rating, with known and timestamp where there are any."""
        from pandas import DataFrame

        columns = self._columns()
        columns |= {"user": self.user_ids[self.user], "item": self.item_ids[self.item]}
        return DataFrame(columns)

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ROW_FIELDS if getattr(self, name) is not None}

    def __len__(self) -> int:
        return len(self.rating)

    def __repr__(self) -> str:
        return (
            f"<Ratings {self.name}: {len(self):,} ratings, {self.n_users:,} users, "
            f"{self.n_items:,} items, relevant from {self.threshold:g}>"
        )


def codes_among(known: Iterable[str], ids: Iterable[str]) -> NDArray[np.int32]:
    """The place of each id among the known ones, or -1."""
    codes = dict(zip(known, count(), strict=False))
    return np.array([codes.get(name, -1) for name in ids], np.int32)

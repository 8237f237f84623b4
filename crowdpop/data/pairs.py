"""A table of user-item pairs with named columns of numbers, which people may fill in by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdpop.data import cells
from crowdpop.data.columns import columns_titled
from crowdpop.data.formats import open_table
from crowdpop.data.names import USUAL_NAMES, plain
from crowdpop.data.table import TableSource
from crowdpop.errors import CrowdpopError


@dataclass(frozen=True, eq=False)
class Pairs:
    name: str
    user: NDArray[Any]  # each row's id, as text
    item: NDArray[Any]
    values: dict[str, NDArray[np.float64]]  # NaN for an empty cell
    texts: dict[str, list[str]]
    mistake: Callable[[int, str, str], CrowdpopError]  # from a row, a column and a sentence


def read_pairs(
    source: TableSource,
    *,
    filled: Sequence[str] = (),
    partly_filled: Sequence[str] = (),
    text: Sequence[str] = (),
    remedy: str = "",
) -> Pairs:
    """Find the columns by their titles, in any order, and ignore the others.

    `remedy` ends the message about a missing column.
    """
    table = open_table(source)
    wanted = ["user", "item", *filled, *partly_filled, *text]
    titles = {role: USUAL_NAMES.get(role, [plain(role)]) for role in wanted}
    places = columns_titled(table, titles, remedy=remedy)
    user, user_ids = cells.ids(table, places["user"], "user")
    item, item_ids = cells.ids(table, places["item"], "item")
    values = {}
    for role in (*filled, *partly_filled):
        values[role] = cells.numbers(table, places[role], role, optional=role in partly_filled)
    texts = {role: cells.texts_of(table.column(places[role])) for role in text}

    def mistake(row: int, role: str, problem: str) -> CrowdpopError:
        return table.mistake(row, places[role], problem)

    return Pairs(table.name, user_ids[user], item_ids[item], values, texts, mistake)

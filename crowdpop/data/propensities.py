"""The chance that each rating was observed, as the user gives it."""

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.columns import columns_titled, data_columns, has_titles
from crowdpop.data.formats import open_table
from crowdpop.data.names import USUAL_NAMES
from crowdpop.data.ratings import Ratings
from crowdpop.data.reading import read_columns
from crowdpop.data.table import RawTable, TableSource
from crowdpop.errors import CrowdpopError


def read_propensities(source: TableSource, ratings: Ratings) -> NDArray[np.float64]:
    """One for each row of `ratings`, from a table with one for each pair or for each item."""
    table = open_table(source)
    places = _places(table)
    columns, ids = read_columns(table, places)
    values = columns["propensity"]
    wrong = np.flatnonzero((values < 0) | (values > 1))
    if len(wrong):
        problem = f"the propensity {values[wrong[0]]:g} is not between 0 and 1."
        raise table.mistake(wrong[0], places["propensity"], problem)

    # A key stands for an item or a pair, and is -1 for one that the ratings lack.
    given = ratings.item_codes(ids["item"]).astype(np.int64)[columns["item"]]
    wanted = ratings.item.astype(np.int64)
    if "user" in columns:
        user = ratings.user_codes(ids["user"]).astype(np.int64)[columns["user"]]
        given = np.where((user < 0) | (given < 0), -1, user * ratings.n_items + given)
        wanted += ratings.user.astype(np.int64) * ratings.n_items
    keys, first_row, key_of_row = np.unique(given, return_index=True, return_inverse=True)
    clashes = np.flatnonzero((values != values[first_row][key_of_row]) & (given >= 0))
    if len(clashes):
        owner = "pair" if "user" in columns else "item"
        raise table.mistake(clashes[0], places["propensity"], f"this {owner} has two propensities.")

    nearest = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    propensities = np.where(keys[nearest] == wanted, values[first_row[nearest]], 0.0)
    lacking = np.flatnonzero(propensities == 0)
    if len(lacking):
        row = lacking[0]
        raise CrowdpopError(
            f"{table.name} has no propensity above 0 for {len(lacking):,} of the {len(ratings):,} "
            f"ratings in {ratings.name}, such as user {ratings.user_ids[ratings.user[row]]!r}, "
            f"item {ratings.item_ids[ratings.item[row]]!r}."
        )
    return propensities


def _places(table: RawTable) -> dict[str, int]:
    roles = ("user", "item", "propensity")
    places = data_columns(table)
    if not has_titles(table) and len(places) in (2, 3):
        return dict(zip(roles[-len(places) :], places, strict=True))
    return columns_titled(table, {role: USUAL_NAMES[role] for role in roles}, optional=["user"])

"""The lowest relevant rating."""

import math

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError


def choose_threshold(tables: list[Ratings], given: float | None) -> float:
    """The one given, else the usual one for the scale that the tables share."""
    rated = [ratings for ratings in tables if not ratings.reading.implicit]
    if not rated:
        if given not in (None, 1):
            raise CrowdpopError(
                f"{tables[0].name} has no rating column, so every row is relevant. Leave out "
                "--threshold, or name the ratings with --columns."
            )
        return 1.0
    lowest = min(ratings.rating.min() for ratings in rated)
    highest = max(map(_highest, rated))
    names = " and ".join(ratings.name for ratings in rated)
    scale = f"The ratings in {names} run from {lowest:g} to {highest:g}"
    binary = [ratings.name for ratings in rated if _is_within(ratings, 0, 1)]
    if 0 < len(binary) < len(rated) and (given is None or given > 1):
        raise CrowdpopError(
            f"Of {names}, {binary[0]} has ratings of only 0 or 1. Put them on one scale."
        )
    if given is not None:
        if not math.isfinite(given):
            raise CrowdpopError(f"The threshold must be a finite number, not {given}.")
        # A log of likes alone may hold only the top of a scale that starts at 1.
        if not min(lowest, 1) <= np.float32(np.clip(given, -1e38, 1e38)) <= highest:
            raise CrowdpopError(f"{scale}, so --threshold {given:g} is outside their scale.")
        return float(given)
    if binary:
        return 1.0
    if highest == 4 and all(_is_within(ratings, 1, 4) for ratings in rated):
        return 3.0
    if lowest >= 0 and 4 < highest <= 5:
        return 4.0
    raise CrowdpopError(
        f"{scale}, which is not a five-star, 1-4 or 0/1 scale. Give the lowest relevant rating "
        "with --threshold."
    )


def _highest(ratings: Ratings) -> float:
    return ratings.reading.highest or float(ratings.rating.max())


def _is_within(ratings: Ratings, lowest: int, highest: int) -> bool:
    """Are the ratings whole numbers in this range?"""
    if _highest(ratings) > highest or ratings.rating.min() < lowest:
        return False
    return bool((ratings.rating == np.rint(ratings.rating)).all())

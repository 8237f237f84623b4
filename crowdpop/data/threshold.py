"""The lowest relevant rating."""

import math

import numpy as np
from numpy.typing import NDArray

from crowdpop.data.rows import Rows
from crowdpop.errors import CrowdpopError


def finite_threshold(threshold: float) -> float:
    if not math.isfinite(threshold):
        raise CrowdpopError(f"The threshold must be a finite number, not {threshold}.")
    return float(threshold)


def choose_threshold(tables: list[Rows], given: float | None) -> float:
    """The one given, else the usual one for the scale that the tables share."""
    rated = [rows for rows in tables if not rows.implicit]
    if not rated and given not in (None, 1):
        raise CrowdpopError(
            f"{tables[0].name} has no rating column, so every row is relevant. Leave out "
            "--threshold, or name the ratings with --columns."
        )
    if given is not None:
        return finite_threshold(given)
    scales = [{value for b in rows.blocks() for value in _steps(rows.rating[b])} for rows in rated]
    values = set().union(*scales)
    if values <= {0, 1}:
        return 1.0
    if any(scale <= {0, 1} for scale in scales):
        raise CrowdpopError(
            f"Of {tables[0].name} and {tables[1].name}, one has ratings of only 0 or 1 and the "
            "other has not. Put both on one scale."
        )
    if values <= {1, 2, 3, 4} and 4 in values:
        return 3.0
    if min(values) >= 0 and 4 < max(values) <= 5:
        return 4.0
    raise CrowdpopError(
        f"The ratings in {' and '.join(rows.name for rows in rated)} run from {min(values):g} to "
        f"{max(values):g}, which is not a five-star, 1-4 or 0/1 scale. Give the lowest relevant "
        "rating with --threshold."
    )


def _steps(ratings: NDArray[np.float32]) -> list[float]:
    """Enough to tell the scale: the extremes, and one rating that is not whole, if any is."""
    fractional = ratings[np.argmax(ratings != np.rint(ratings))]
    return [float(rating) for rating in (ratings.min(), ratings.max(), fractional)]

"""Dates written as text, in any form that pandas reads."""

import math
import re
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_ADVICE = "Write dates as 2024-01-31, or leave the column out with --columns"
_DAY_AND_MONTH = re.compile(r"\D*(\d\d?)[/.-] ?(\d\d?)[/.-] ?\d\d")  # in either order
_NO_CLEAR_YEAR = re.compile(r"\d\d?:\d\d[\d:. apm]*|\d\d-\d\d-\d\d\b.*", re.IGNORECASE)
_YEAR_1000 = -3e10  # pandas gives the year 1 to a date with none


def date_reader(texts: list[str]) -> Callable[[str], float]:
    """Seconds since 1970. Where day and month are both numbers, one above 12 tells their order."""
    leading = {}
    for text in texts:
        found = _DAY_AND_MONTH.match(text)
        if found:
            leading[text] = int(found[1]), int(found[2])
    day_first = any(first > 12 for first, _ in leading.values())
    month_first = any(second > 12 for _, second in leading.values())
    seconds = dict(zip(texts, _seconds(texts, day_first), strict=True))

    def read(text: str) -> float:
        if not seconds.get(text, math.nan) > _YEAR_1000 or _NO_CLEAR_YEAR.fullmatch(text):
            raise ValueError(f"is not a date with a clear year. {_ADVICE}")
        first, second = leading.get(text, (0, 0))
        if day_first == month_first and first != second:
            raise ValueError(f"may have the day or the month first. {_ADVICE}")
        return float(seconds[text])

    return read


def _seconds(texts: list[str], day_first: bool) -> NDArray[np.float64]:
    import pandas as pd

    cells = np.array(texts, object)
    seconds = np.full(len(cells), np.nan)
    # One format for all is ten times faster than "mixed", which takes the cells that are left.
    for form in (None, "mixed"):
        left = np.isnan(seconds)
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(
                cells[left], format=form, dayfirst=day_first, errors="coerce", utc=True
            )
        seconds[left] = (dates.to_numpy("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return seconds

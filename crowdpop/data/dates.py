"""Dates written as text."""

import re
import warnings
from collections.abc import Callable

import numpy as np

# "24-01-31" is left out: its year may come first or last.
_SHORT_YEAR = re.compile(r"^(\d\d?([/.])\d\d?\2|\d\d?[- ][A-Za-z]+[- ])(?=\d\d\b)")
_ADVICE = "Write dates as 2024-01-31, or leave the column out with --columns"


def date_reader(cells: list[str]) -> Callable[[str], float]:
    """Read dates in the format of the first, with the day or the month first as all allow."""
    import pandas as pd

    readings = [
        pd.to_datetime(cells, format=form, errors="coerce", utc=True) for form in _formats(cells[0])
    ]
    best, *others = sorted(readings, key=lambda dates: np.count_nonzero(dates.isna()))
    seconds = dict(zip(cells, (best - pd.Timestamp(0, tz="UTC")).total_seconds(), strict=True))
    rivals = [dates for dates in others if not dates.hasnans and not cells[0][:4].isdigit()]
    ambiguous = {cell for dates in rivals for cell in np.array(cells)[dates != best]}

    def read(cell: str) -> float:
        if cell in ambiguous:
            raise ValueError(f"may have the day or the month first. {_ADVICE}")
        if np.isnan(seconds[cell]):
            raise ValueError(f"is not a date like the others. {_ADVICE}")
        return float(seconds[cell])

    return read


def _formats(date: str) -> list[str]:
    """Those that a date may be written in. "May" is a month's name in full and in short.

    >>> _formats("05-May-24")
    ['ISO8601', '%d-%B-%y', '%d-%b-%y']
    """
    from pandas.tseries.api import guess_datetime_format

    date, is_short = _SHORT_YEAR.subn(r"\g<1>20", date)
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(date, dayfirst=first) for first in (False, True)]
    formats = [
        guess.replace("%Y", "%y" if is_short else "%Y").replace("%B", month)
        for guess in guesses
        if guess and not guess.startswith("%Y-")
        for month in ("%B", "%b")
    ]
    return list(dict.fromkeys(["ISO8601", *formats]))

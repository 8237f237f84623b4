"""Dates written as text, in any form that dateutil reads."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

from dateutil import parser

_ADVICE = "Write dates as 2024-01-31, or leave the column out with --columns"
_DAY_AND_MONTH = re.compile(r"\D*(\d\d?)[/. -] ?(\d\d?)([/.-] ?\d\d|,? \d{4})")  # either order
_YEAR_FIRST_OR_LAST = re.compile(r"\d\d-\d\d-\d\d\b")
_CLOCK = re.compile(r"(?<=[ T])(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?![\d:.,])")
_NO_YEAR = datetime(4, 1, 1, tzinfo=UTC)  # what fills in the parts that a text lacks


def date_reader(texts: list[str]) -> Callable[[str], float]:
    """Seconds since 1970. Where day and month are both numbers, one above 12 tells their order."""
    leading = set()
    for found in filter(None, map(_DAY_AND_MONTH.match, texts)):
        leading.add((int(found[1]), int(found[2])))
    day_first = any(first > 12 for first, _ in leading)
    month_first = any(second > 12 for _, second in leading)

    @cache
    def parse(text: str) -> float:
        found = _DAY_AND_MONTH.match(text)
        if found and day_first == month_first and int(found[1]) != int(found[2]):
            raise ValueError(f"may have the day or the month first. {_ADVICE}")
        try:
            date = parser.parse(
                text, default=_NO_YEAR, dayfirst=bool(found) and day_first, tzinfos=_offset
            )
        except (ValueError, OverflowError):
            date = _NO_YEAR
        if date.year < 1000 or _YEAR_FIRST_OR_LAST.match(text):
            raise ValueError(f"is not a date with a clear year and zone. {_ADVICE}")
        return float(date.timestamp())

    def read(text: str) -> float:
        # dateutil is slow, so it gets each half of a day once, and the clock is added here.
        clock = _CLOCK.search(text)
        if not clock:
            return parse(text)
        half_day, hours = divmod(int(clock[1]), 12)
        start = f"{text[: clock.start()]}{12 * half_day}:00{text[clock.end() :]}"
        return parse(start) + 3600 * hours + 60 * int(clock[2]) + float(clock[3] or 0)

    return read


def _offset(zone: str | None, seconds: int | None) -> int:
    """A name such as CST stands for several zones. A date with no zone is in UTC."""
    if zone and seconds is None:
        raise ValueError(zone)
    return seconds or 0

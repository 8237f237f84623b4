"""From a column of cells to ids, numbers, flags or times.

Arrow's `to_numpy` and `array` import pandas, which takes longer than reading most files.
"""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")
_FLAGS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}
_TICKS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def number(cell: str) -> float | None:
    """
    >>> number("3,5"), number("4"), number("nan")
    (3.5, 4.0, None)
    """
    cell = cell.replace("−", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_missing(cell: str) -> bool:
    return cell.lower() in ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")


def ids(table: Table, place: int, role: str) -> tuple[NDArray[np.int32], list[str]]:
    """Each row's code, and each code's id as text."""
    codes, values = _distinct(table.column(place))
    if not len(codes):
        raise CrowdpopError(f"{table.name} has no rows.")
    texts = list(map(as_text, values))
    for code, value in enumerate(values):
        if not texts[code]:
            raise table.mistake(int(np.argmax(codes == code)), place, f"the {role} is missing.")
        if isinstance(value, float) and abs(value) > 2**53:
            problem = f"the {role} {value} has lost digits as a float. Load ids as text."
            raise table.mistake(int(np.argmax(codes == code)), place, problem)
    if len(set(texts)) == len(texts):
        return codes, texts
    merged = {text: code for code, text in enumerate(dict.fromkeys(texts))}  # "7" and "7 "
    return np.array([merged[text] for text in texts], np.int32)[codes], list(merged)


def numbers(table: Table, place: int, role: str, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    column = table.column(place)
    values = _cast(column, pa.float64(), dtype)
    return _each(table, place, column, role, _number, dtype) if values is None else values


def flags(table: Table, place: int) -> NDArray[np.bool_]:
    return _each(table, place, table.column(place), "known flag", _flag, np.bool_)


def holds_only_flags(table: Table, place: int) -> bool:
    column = table.column(place)
    with suppress(ValueError):
        for cells in (column[:100], column):
            for cell in map(as_text, _distinct(cells)[1]):
                _flag(cell or "0")
        return True
    return False


def holds_numbers(table: Table, place: int) -> bool:
    return any(number(as_text(cell)) is not None for cell in table.column(place)[:5].to_pylist())


def times(table: Table, place: int) -> NDArray[np.float64]:
    """Numbers as they are, and dates as seconds since 1970."""
    column = table.column(place)
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(column.type):
        values = _cast(column, pa.int64(), np.float64)
        if values is not None:
            values /= _TICKS_PER_SECOND[column.type.unit]
            return values
    elif (values := _cast(column, pa.float64(), np.float64)) is not None:
        return values
    elif (values := _cast(column, pa.timestamp("us"), np.float64)) is not None:
        values /= _TICKS_PER_SECOND["us"]
        return values
    codes, cells = _distinct(column)
    texts = list(map(as_text, cells))
    are_numbers = number(texts[0]) is not None
    parse = _number if are_numbers else _date_reader(texts)
    return _each(table, place, column, "timestamp", parse, np.float64, (codes, texts))


def as_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip().replace("\N{NO-BREAK SPACE}", " ")


def _distinct(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], list[Any]]:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type) or column.null_count == len(column):
        return np.zeros(len(column), np.int32), [None]
    chunks = pc.dictionary_encode(column, null_encoding="encode").chunks
    codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks], dtype=np.int32)
    return codes, chunks[-1].dictionary.to_pylist()


def _cast(column: pa.ChunkedArray, kind: pa.DataType, dtype: DTypeLike) -> NDArray[Any] | None:
    """The column, if Arrow reads every cell as a finite value of this kind."""
    if column.null_count:
        return None
    values, start = np.empty(len(column), dtype), 0
    stored = pa.int64() if pa.types.is_timestamp(kind) else kind
    with suppress(pa.ArrowException), np.errstate(over="ignore"):
        for chunk in filter(len, column.chunks):
            cast = chunk.cast(kind, safe=False).view(stored)
            values[start : (start := start + len(chunk))] = np.from_dlpack(cast)
        return values if np.isfinite(values).all() else None
    return None


def _each(
    table: Table,
    place: int,
    column: pa.ChunkedArray,
    role: str,
    parse: Callable[[str], float],
    dtype: DTypeLike,
    distinct: tuple[NDArray[np.int32], list[Any]] | None = None,
) -> NDArray[Any]:
    """Parse each distinct cell once, and name the first that fails."""
    codes, cells = distinct or _distinct(column)
    values = np.empty(len(cells), dtype)
    for code, cell in enumerate(map(as_text, cells)):
        try:
            if not cell:
                raise ValueError("is missing. Fill it in, remove the row, or see --columns")
            values[code] = parse(cell)
        except ValueError as error:
            subject = f"the {role} {cell[:40]!r}" if cell else f"the {role}"
            row = int(np.argmax(codes == code))
            raise table.mistake(row, place, f"{subject} {error}.") from None
    return values[codes]


def _number(cell: str) -> float:
    value = _FLAGS.get(cell.lower(), number(cell))
    if value is None or abs(value) > float(np.finfo(np.float32).max):
        raise ValueError("is not a number")
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        raise ValueError("may hold decimals or thousands. Write it without the comma")
    return value


def _flag(cell: str) -> float:
    value = _FLAGS.get(cell.lower(), number(cell))
    if value is None or value not in (0, 1):
        raise ValueError("is neither 0 nor 1")
    return value


def _date_reader(cells: list[str]) -> Callable[[str], float]:
    """Read dates in the format of the first, with the day or the month first as all allow."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(cells[0], dayfirst=first) for first in (False, True)]
    formats = ["ISO8601", *(guess for guess in guesses if guess and not guess.startswith("%Y-"))]
    readings = [pd.to_datetime(cells, format=form, errors="coerce", utc=True) for form in formats]
    best, *others = sorted(readings, key=lambda dates: np.count_nonzero(dates.isna()))
    seconds = dict(zip(cells, (best - pd.Timestamp(0, tz="UTC")).total_seconds(), strict=True))
    rivals = [dates for dates in others if not dates.hasnans and not cells[0][:4].isdigit()]
    ambiguous = {cell for dates in rivals for cell in np.array(cells)[dates != best]}

    def read(cell: str) -> float:
        if cell in ambiguous:
            raise ValueError("may have the day or the month first. Write dates as 2024-01-31")
        if np.isnan(seconds[cell]):
            raise ValueError("is not a date like the others. Write dates as 2024-01-31")
        return float(seconds[cell])

    return read

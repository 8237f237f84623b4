"""From a column of cells to ids, numbers, flags or times.

Arrow's `to_numpy` and `array` import pandas, which takes longer than reading most files.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from crowdpop.data.dates import date_reader
from crowdpop.data.table import Table
from crowdpop.errors import CrowdpopError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")
_FLAGS = {"true": 1, "yes": 1, "y": 1, "like": 1, "false": 0, "no": 0, "n": 0, "dislike": 0}
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")  # what a spreadsheet makes of a long number
_EXACT_BELOW = {pa.float16(): 2**11, pa.float32(): 2**24, pa.float64(): 2**53}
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
    column = table.column(place)
    codes, values = _distinct(column)
    if not len(codes):
        raise CrowdpopError(f"{table.name} has no rows.")
    texts = list(map(as_text, values))
    exact = _EXACT_BELOW.get(column.type)
    for code, text in enumerate(texts):
        if not text:
            problem = "is missing"
        elif abs(values[code]) >= exact if exact else "+" in text and _ROUNDED_ID.fullmatch(text):
            problem = f"{text} has lost digits as a number. Keep ids as text"
        else:
            continue
        raise table.mistake(int(np.argmax(codes == code)), place, f"the {role} {problem}.")
    if len(set(texts)) == len(texts):
        return codes, texts
    merged = {text: code for code, text in enumerate(dict.fromkeys(texts))}  # "7" and "7 "
    return np.array([merged[text] for text in texts], np.int32)[codes], list(merged)


def numbers(table: Table, place: int, role: str, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    values = _cast(table.column(place), pa.float64(), dtype)
    return _each(table, place, role, _number, dtype) if values is None else values


def flags(table: Table, place: int, role: str) -> NDArray[np.bool_]:
    return _each(table, place, role, _flag, np.bool_)


def holds_only_flags(table: Table, place: int) -> bool:
    column = table.column(place)
    with suppress(ValueError):
        for cells in (column[:100], column):
            for cell in map(as_text, _distinct(cells)[1]):
                _flag(cell or "0")
        return True
    return False


def holds_numbers(table: Table, place: int) -> bool:
    """Or words that stand for 0 and 1, in its first cells that are filled."""
    filled = filter(None, map(as_text, _distinct(table.column(place)[:10_000])[1]))
    return any(_value(cell) is not None for cell in islice(filled, 5))


def times(table: Table, place: int, role: str) -> NDArray[np.float64] | None:
    """Numbers as they are, and dates as seconds since 1970. None: the column is empty."""
    column = table.column(place)
    is_dated = pa.types.is_timestamp(column.type)
    for kind in [column.type] if is_dated else [pa.float64(), pa.timestamp("us")]:
        if (values := _cast(column, kind, np.float64)) is not None:
            if pa.types.is_timestamp(kind):
                values /= _TICKS_PER_SECOND[kind.unit]
            return values
    texts = list(filter(None, map(as_text, _distinct(column)[1])))
    if not texts:
        return None
    parse = date_reader(texts) if number(texts[0]) is None else _number
    return _each(table, place, role, parse, np.float64)


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip().replace("\N{NO-BREAK SPACE}", " ")


def _distinct(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], list[Any]]:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if isinstance(column.type, pa.BaseExtensionType):  # such as UUIDs
        column = pa.chunked_array([list(map(as_text, column.to_pylist()))], pa.string())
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
    table: Table, place: int, role: str, parse: Callable[[str], float], dtype: DTypeLike
) -> NDArray[Any]:
    """Parse each distinct cell once, and name the first that fails."""
    codes, cells = _distinct(table.column(place))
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


def _value(cell: str) -> float | None:
    return _FLAGS.get(cell.lower(), number(cell))


def _number(cell: str) -> float:
    value = _value(cell)
    if value is None or abs(value) > float(np.finfo(np.float32).max):
        raise ValueError("is not a number")
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        raise ValueError("may hold decimals or thousands. Write it without the comma")
    return value


def _flag(cell: str) -> float:
    value = _value(cell)
    if value is None or value not in (0, 1):
        raise ValueError("is neither 0 nor 1")
    return value

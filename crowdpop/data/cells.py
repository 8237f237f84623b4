"""From a column of cells to ids, numbers, flags or times.

Arrow converts a whole column where it can. Otherwise each distinct cell is parsed once.
Arrow's `to_numpy` and `array` import pandas, which takes longer than reading most files.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from crowdpop.data.table import RawTable

WORDS_FOR_1 = ("true", "yes", "y", "like", "up", "positive")
WORDS_FOR_0 = ("false", "no", "n", "dislike", "down", "negative")
WORDS_FOR_NOTHING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}")
_PLAIN_ID = r"^[\w.:/@#-]+( [\w.:/@#-]+)*$"  # in ASCII
_SCIENTIFIC = re.compile(r"\d(?:[.,](?P<digits>\d+))?[Ee]\+(?P<power>\d\d)")
_ROUND_IN_R = re.compile(r"\de\+0\d")  # R writes 100000 as 1e+05
_TEXT_FORMULA = re.compile(r'="(.*)"')  # how a spreadsheet is told to keep 007 as text
_LARGEST = float(np.finfo(np.float32).max)
_EXACT_BELOW = {pa.float16(): 2**11, pa.float32(): 2**24, pa.float64(): 2**53}
_TICKS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def as_text(cell: object) -> str:
    """A cell of any type as a file would hold it, without padding."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return str(cell).strip().replace("\N{NO-BREAK SPACE}", " ")


def as_number(text: str) -> float | None:
    """
    >>> as_number("3,5"), as_number("4"), as_number("nan")
    (3.5, 4.0, None)
    """
    text = text.replace("−", "-")
    if not _NUMBER.fullmatch(text):
        return None
    return float(text.replace(",", "."))


def as_value(text: str) -> float | None:
    """A number, or a word that stands for one."""
    if text.lower() in WORDS_FOR_1:
        return 1
    if text.lower() in WORDS_FOR_0:
        return 0
    return as_number(text)


def distinct(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    """Each row's code, and each code's cell."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if isinstance(column.type, pa.BaseExtensionType):  # such as UUIDs
        column = pa.chunked_array([texts_of(column)], pa.string())
    if pa.types.is_nested(column.type) or column.null_count == len(column):
        return np.zeros(len(column), np.int32), pa.nulls(1)
    chunks = pc.dictionary_encode(column, null_encoding="encode").chunks
    codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks], dtype=np.int32)
    return codes, chunks[-1].dictionary


def texts_of(cells: pa.Array | pa.ChunkedArray) -> list[str]:
    return [as_text(cell) for cell in cells.to_pylist()]


def ids(table: RawTable, place: int, role: str) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Each row's code, and each code's id as text. Shorter ids come first, so 9 precedes 10."""
    codes, cells = distinct(table.column(place))
    if _are_plain_ids(cells):
        texts = cells.cast(pa.string())
    else:
        cleaned = _parse_each(table, place, role, codes, cells, _id_reader(cells.type))
        merged = pa.array(cleaned, pa.string()).dictionary_encode()  # "7" and "7 " are one id
        codes = np.asarray(merged.indices, np.int32)[codes]
        texts = merged.dictionary
    keys = pa.Table.from_arrays([pc.utf8_length(texts), texts], ["length", "text"])
    order = pc.sort_indices(keys, [("length", "ascending"), ("text", "ascending")])
    position = np.empty(len(order), np.int32)
    position[np.asarray(np.from_dlpack(order), np.intp)] = np.arange(len(order))
    return position[codes], np.array(texts.take(order).to_pylist(), object)


def numbers(
    table: RawTable, place: int, role: str, dtype: DTypeLike = np.float64, *, optional: bool = False
) -> NDArray[Any]:
    """If the numbers are optional, an empty cell is NaN."""
    column = table.column(place)
    values = _cast(column, _number_types(column), dtype)
    if values is not None:
        return values
    codes, cells = distinct(column)
    # 1,250 is ambiguous, unless a number such as 0,250 or 4,5 shows that commas mark decimals.
    with_commas = [text for text in texts_of(cells) if "," in text and as_number(text) is not None]
    may_be_thousands = all(map(_THOUSANDS_OR_DECIMALS.fullmatch, with_commas))

    def parse(text: str) -> float:
        if optional and text.lower() in WORDS_FOR_NOTHING:
            return math.nan
        if may_be_thousands and _THOUSANDS_OR_DECIMALS.fullmatch(text):
            raise ValueError("may hold decimals or thousands. Write it without the comma")
        value = as_value(text)
        if value is None or abs(value) > _LARGEST:
            raise ValueError("is not a number")
        return value

    return np.array(_parse_each(table, place, role, codes, cells, parse), dtype)[codes]


def flags(table: RawTable, place: int, role: str) -> NDArray[np.bool_]:
    codes, cells = distinct(table.column(place))
    return np.array(_parse_each(table, place, role, codes, cells, _flag), np.bool_)[codes]


def times(table: RawTable, place: int, role: str) -> NDArray[np.float64] | None:
    """Numbers as they are, and dates as seconds since 1970. None if the column is empty."""
    column = table.column(place)
    kinds = [*_number_types(column), pa.timestamp("us"), pa.timestamp("us", "UTC")]
    if pa.types.is_timestamp(column.type):
        kinds = [column.type]
    values = _cast(column, kinds, np.float64)
    if values is not None:
        return values
    codes, cells = distinct(column)
    filled = list(filter(None, texts_of(cells)))
    if not filled:
        return None
    if as_number(filled[0]) is not None:
        return numbers(table, place, role)
    from crowdpop.data.dates import date_reader

    return np.array(_parse_each(table, place, role, codes, cells, date_reader(filled)))[codes]


def _number_types(column: pa.ChunkedArray) -> list[pa.DataType]:
    """Text is tried as whole numbers first, which Arrow parses in half the time."""
    return [pa.int64(), pa.float64()] if column.type == pa.string() else [pa.float64()]


def _cast(
    column: pa.ChunkedArray, kinds: list[pa.DataType], dtype: DTypeLike
) -> NDArray[Any] | None:
    """The column, if Arrow reads every cell as a finite value of one of these kinds."""
    if column.null_count:
        return None
    values = np.empty(len(column), dtype)
    for kind in kinds:
        is_time = pa.types.is_timestamp(kind)
        start = 0
        with suppress(pa.ArrowException), np.errstate(over="ignore"):
            # A chunk at a time is quicker, and needs no second copy of the column.
            for chunk in filter(len, column.chunks):
                converted = chunk.cast(kind, safe=False).view(pa.int64() if is_time else kind)
                values[start : start + len(chunk)] = np.from_dlpack(converted)
                start += len(chunk)
            if is_time:
                values /= _TICKS_PER_SECOND[kind.unit]
            return values if np.isfinite(values).all() else None
    return None


def _parse_each(
    table: RawTable,
    place: int,
    role: str,
    codes: NDArray[np.int32],
    cells: pa.Array,
    parse: Callable[[str], Any],
) -> list[Any]:
    """Parse the distinct cells, and name the first row whose cell fails."""
    values = []
    for code, text in enumerate(texts_of(cells)):
        try:
            values.append(parse(text))
        except ValueError as error:
            problem = f"the {role} {text[:40]!r} {error}."
            if not text:
                problem = f"the {role} is missing. Fill it in, remove the row, or see --columns."
            raise table.mistake(int(np.argmax(codes == code)), place, problem) from None
    return values


def _are_plain_ids(cells: pa.Array) -> bool:
    """Do they need no cleaning? Arrow tells for a million ids faster than Python could."""
    if cells.null_count:
        return False
    if cells.type in (pa.string(), pa.large_string()):
        return bool(pc.all(pc.match_substring_regex(cells, _PLAIN_ID)).as_py())
    return bool(pa.types.is_integer(cells.type))


def _id_reader(kind: pa.DataType) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not text:
            raise ValueError
        is_exact = kind not in _EXACT_BELOW or abs(float(text)) < _EXACT_BELOW[kind]
        scientific = _SCIENTIFIC.fullmatch(text)
        if scientific:
            # NumPy's savetxt keeps every digit, and a spreadsheet's 9.78044E+12 does not.
            digits = min(len(scientific["digits"] or ""), 14)
            is_exact = digits >= int(scientific["power"]) or bool(_ROUND_IN_R.fullmatch(text))
            text = as_text(as_number(text))
        if not is_exact:
            raise ValueError("has lost digits as a number. Keep ids as text")
        formula = _TEXT_FORMULA.fullmatch(text)
        if formula:
            text = formula[1].replace('""', '"')
        return unicodedata.normalize("NFC", text)

    return read


def _flag(text: str) -> bool:
    if as_value(text) not in (0, 1):
        raise ValueError("is neither 0 nor 1")
    return as_value(text) == 1

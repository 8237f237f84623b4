"""The bytes of a file, unpacked, and never more than memory can take."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import zipfile
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import pyarrow as pa

from crowdpop.data.memory import require_memory
from crowdpop.errors import CrowdpopError

BYTES_PER_TEXT_BYTE = 5  # peak memory of reading, as measured
MOST_EXPANSION = 1000  # bz2 and xz can pack gigabytes into too few bytes to foresee them from
CHUNK = 1 << 24


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    names = [name for name in names if not name.endswith("/")]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise zipfile.BadZipFile("it is a workbook. Save it as CSV.")
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files. Unpack it, and name one of them.")
    return archive.open(names[0])


UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _only_member,
}


def content(name: str, file: IO[bytes]) -> pa.Buffer:
    """All of a file that can seek. A packed one is refused as soon as its size can be foreseen."""
    start = file.read(8)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    for magic, unpack in UNPACKERS.items():
        if re.match(magic, start):
            return _unpacked(name, unpack(file), file, size)
    require_memory(name, size * BYTES_PER_TEXT_BYTE)
    data = pa.allocate_buffer(size)
    file.readinto(data)  # type: ignore[attr-defined]
    return data


def piped(name: str, stream: IO[bytes]) -> pa.BufferReader:
    """All of a stream whose size is not known beforehand, as a file that can seek."""
    data = pa.BufferOutputStream()
    while data.write(stream.read(CHUNK)):
        require_memory(name, data.tell() * BYTES_PER_TEXT_BYTE)
    return pa.BufferReader(data.getvalue())


def as_utf8(data: pa.Buffer) -> pa.Buffer:
    """Text without its byte-order mark, and with an escape for each byte that has no meaning."""
    encoding = json.detect_encoding(data[:4].to_pybytes())
    if encoding == "utf-8" and np.frombuffer(data, np.uint8).max(initial=0) < 128:
        return data
    text = pa.BufferOutputStream()
    reader = io.TextIOWrapper(pa.BufferReader(data), encoding, "backslashreplace", newline="")
    while part := reader.read(CHUNK):
        text.write(part.encode())
    return text.getvalue()


def arrow_copy(data: bytes) -> pa.Buffer:
    """Arrow's threads abort the process if they release a Python object while Python exits."""
    copy = pa.BufferOutputStream()
    copy.write(data)
    return copy.getvalue()


def _unpacked(name: str, stream: IO[bytes], packed: IO[bytes], size: int) -> pa.Buffer:
    data = pa.BufferOutputStream()
    while data.write(stream.read(CHUNK)):
        expansion = data.tell() / max(packed.tell(), 1)
        if data.tell() > 2 * CHUNK and expansion > MOST_EXPANSION:
            raise CrowdpopError(
                f"{name} expands to over {MOST_EXPANSION:,} times its size, which no table of "
                "ratings does, and may fill the memory. If it is one, unpack it first."
            )
        require_memory(f"{name}, once unpacked,", expansion * size * BYTES_PER_TEXT_BYTE)
    return data.getvalue()

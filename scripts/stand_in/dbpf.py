"""A package of DBPF 3.0. "The container" in docs/formats.md gives its layout."""

import struct
import zlib
from dataclasses import dataclass

from . import refpack

Key = tuple[int, int, int]  # The type, the group and the instance.
HEADER_SIZE = 96


@dataclass(frozen=True, slots=True)
class Entry:
    key: Key
    stored: bytes
    size: int  # The size and the CRC are those of the decompressed bytes.
    crc: int


def make_entry(key: Key, data: bytes, *, compress: bool) -> Entry:
    stored = data
    if compress and len(data) < refpack.SIZE_LIMIT:
        stored = min(data, refpack.compress(data), key=len)
    return Entry(key, stored, len(data), zlib.crc32(data))


def package(entries: list[Entry]) -> bytes:
    body = bytearray(HEADER_SIZE)
    # The flag 4 says that all records share the upper half of the instance, which is 0.
    index = bytearray(struct.pack("<II", 4, 0))
    for entry in entries:
        compression = 0xFFFF if len(entry.stored) < entry.size else 0
        index += struct.pack("<III", *entry.key)
        index += struct.pack("<IIIHH", len(body), len(entry.stored) | 1 << 31, entry.size, compression, 1)
        body += entry.stored
    struct.pack_into("<4sII24xI4xI12xII", body, 0, b"DBPF", 3, 0, len(entries), len(index), 3, len(body))
    return bytes(body + index)

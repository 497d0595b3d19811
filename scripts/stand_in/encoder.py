"""From a value, in the shape of its JSON, to the bytes of an asset. See "An asset" in docs/formats.md."""

import random
import struct
from typing import Any

from .catalog import NUMBERS, Catalog, Field
from .hashes import key_words
from .words import stored_text

WORD = struct.Struct("<I")
KEY_WORDS = struct.Struct("<III")
PADDING_SIZE = 64


class Encoder:
    def __init__(self, catalog: Catalog, rng: random.Random) -> None:
        self.catalog, self.rng = catalog, rng
        self.junk = rng.randbytes(PADDING_SIZE)
        self.padding = self.junk
        self.out = bytearray()

    def encode(self, root: str, value: dict[str, Any]) -> bytes:
        self.out = bytearray()
        # Zeros let a wrong layout pass unnoticed, and junk shows other mistakes, so half have each.
        self.padding = self.junk if self.rng.random() < 0.5 else bytes(PADDING_SIZE)
        self.put_struct(root, self.reserve(self.catalog.structs[root].size), value)
        return bytes(self.out)

    def reserve(self, size: int) -> int:
        """Append this much padding, for fields to overwrite, and return where it starts."""
        start, skip = len(self.out), self.rng.getrandbits(2) * 16
        self.out += (self.padding * (size // PADDING_SIZE + 2))[skip : skip + size]
        return start

    def put_struct(self, name: str, start: int, value: dict[str, Any]) -> None:
        for field in self.catalog.structs[name].fields:
            self.put(field, start + field.offset, value[field.name])

    def put(self, field: Field, at: int, value: Any) -> None:
        kind = field.type.kind
        if kind in NUMBERS:
            self.put_numbers(field, at, value)
        elif kind == "nullable":
            self.put_pointer(at, value is not None)
            if value is not None:
                target = field.type.target
                self.put_struct(target, self.reserve(self.catalog.structs[target].size), value)
        elif kind in ("asset", "cstr"):
            self.put_string(at, value)
        elif kind == "key":
            self.put_key(field, at, value)
        elif kind == "array":
            self.put_array(field, at, value)
        elif kind == "chars":
            data = stored_text(value) + b"\0"
            self.out[at : at + len(data)] = data
        elif kind == "locstr":
            self.put_localized_string(at, value or {"text": None, "id": None})
        else:
            self.put_struct(field.type.target, at, value)

    def put_numbers(self, field: Field, at: int, value: Any) -> None:
        kind = field.type.kind
        # The JSON spells some numbers as strings: NaN and the infinities, enums, ids and 64-bit integers.
        if isinstance(value, list):
            NUMBERS[kind].pack_into(self.out, at, *map(float, value))
            return
        if isinstance(value, str):
            if kind == "enum":
                value = self.catalog.enums[field.type.target][value]
            else:
                value = float(value) if kind == "f32" else int(value, 0)
        NUMBERS[kind].pack_into(self.out, at, value)

    def put_pointer(self, at: int, is_present: bool) -> None:
        # A pointer is a stale address, whose low byte is sometimes zero.
        address = (0x03000000 + int(self.rng.random() * 0x06000000)) & ~3 if is_present else 0
        WORD.pack_into(self.out, at, address)

    def put_string(self, at: int, text: str | None) -> None:
        self.put_pointer(at, text is not None)
        if text is not None:
            self.out += stored_text(text) + b"\0"

    def put_key(self, field: Field, at: int, value: str | dict[str, str] | None) -> None:
        if value is None:
            words = [0xFFFFFFFF if self.rng.random() < 0.1 else 0] * 3
        elif isinstance(value, dict):
            words = [int(value[part], 16) for part in ("instance", "type", "group")]
        else:
            words = list(key_words(value))
        words_at, pointer_at = (at + 4, at) if field.pointer_first else (at, at + 12)
        KEY_WORDS.pack_into(self.out, words_at, *words)
        self.put_string(pointer_at, value if isinstance(value, str) else None)

    def put_localized_string(self, at: int, value: dict[str, str | None]) -> None:
        self.put_string(at, value["text"])
        self.put_string(at + 4, value["id"])
        KEY_WORDS.pack_into(self.out, at + 8, *(key_words(value["id"]) if value["id"] else (0, 0, 0)))

    def put_array(self, field: Field, at: int, items: list[Any]) -> None:
        self.put_pointer(at, bool(items))
        WORD.pack_into(self.out, at + field.count_offset, len(items))
        if items:
            element = field.element()
            start = self.reserve(element.type.size * len(items))
            for position, item in enumerate(items):
                self.put(element, start + position * element.type.size, item)

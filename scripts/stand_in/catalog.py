"""The layouts, as the TOML files of catalog/ give them. docs/catalog.md explains their keys."""

import struct
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The `struct` code of each kind of field that holds only numbers.
NUMBER_CODES = {
    "bool": "?", "u8": "B", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q", "f32": "f",
    "enum": "I", "guid": "I", "objid": "I", "vec2": "2f", "vec3": "3f", "vec4": "4f", "quat": "4f",
}  # fmt: skip
NUMBERS = {kind: struct.Struct("<" + code) for kind, code in NUMBER_CODES.items()}
POINTER_SIZES = {"cstr": 4, "asset": 4, "nullable": 4, "array": 4, "key": 16, "locstr": 20}
NAME_TABLE_STRUCT = "Catalog"


@dataclass(frozen=True, slots=True)
class Type:
    kind: str  # A key of NUMBERS or of POINTER_SIZES, or "chars" or "struct".
    size: int  # Its bytes in a struct, without the count of an array.
    target: str = ""  # The name of its struct or enum.
    element: "Type | None" = None  # The type of an array's elements.


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    offset: int
    type: Type
    count_offset: int = 4
    pointer_first: bool = False
    registered_offset: int | None = None
    refers_to: str = ""

    def element(self) -> "Field":
        """An element of this array, as a field at the start of its own bytes."""
        assert self.type.element
        return Field(self.name, 0, self.type.element, refers_to=self.refers_to)


@dataclass(frozen=True, slots=True)
class Struct:
    size: int
    type_version: int
    fields: list[Field]


class Catalog:
    """The structs that the assets of one build can reach, and all enums."""

    def __init__(self, folder: Path, build: int) -> None:
        tables: dict[str, Any] = {}
        # The name and number of each row of an enum.
        self.enum_rows: dict[str, list[tuple[str, int]]] = {}
        for path in sorted(folder.rglob("*.toml")):
            file = tomllib.loads(path.read_text(encoding="utf-8"))
            tables |= file.get("struct", {})
            for name, enum in file.get("enum", {}).items():
                self.enum_rows[name] = [(row["name"], row["value"] & 0xFFFFFFFF) for row in enum["values"]]

        # The same without the second name of a number, which no rendering shows.
        self.enums: dict[str, dict[str, int]] = {}
        for name, rows in self.enum_rows.items():
            members = self.enums[name] = {}
            for label, number in rows:
                if number not in members.values():
                    members[label] = number

        self.structs: dict[str, Struct] = {}
        self.add_struct(NAME_TABLE_STRUCT, tables)
        # The root struct of each type of asset.
        self.roots: dict[str, str] = {}
        for name, table in sorted(tables.items()):
            if "extension" in table and table.get("build", build) == build and name != NAME_TABLE_STRUCT:
                self.roots[table["extension"]] = name
                self.add_struct(name, tables)

    def add_struct(self, name: str, tables: dict[str, Any]) -> None:
        if name in self.structs:
            return
        table = tables[name]
        self.structs[name] = Struct(table["size"], table.get("type_version", 0), [])
        for row in table["fields"]:
            if "repeat" in row:
                raise SystemExit(f"{name}.{row['name']}: the stand-in cannot have a field with `repeat`")
            field = Field(
                row["name"],
                row["offset"],
                self.parse_type(row["type"], tables),
                row.get("count_offset", 4),
                row.get("pointer_first", False),
                row.get("registered_offset"),
                row.get("refers_to", ""),
            )
            self.structs[name].fields.append(field)

    def parse_type(self, text: str, tables: dict[str, Any]) -> Type:
        """Read a type such as `array<vec3>`, and add the struct that it names."""
        kind, _, argument = text.removesuffix(">").partition("<")
        if kind == "array":
            return Type(kind, POINTER_SIZES[kind], element=self.parse_type(argument, tables))
        if kind == "nullable":
            self.add_struct(argument, tables)
            return Type(kind, POINTER_SIZES[kind], argument)
        if kind == "chars":
            return Type(kind, int(argument))
        if kind in NUMBERS:
            return Type(kind, NUMBERS[kind].size)
        if kind in POINTER_SIZES:
            return Type(kind, POINTER_SIZES[kind])
        if kind in self.enums:
            return Type("enum", NUMBERS["enum"].size, kind)
        if kind in tables:
            self.add_struct(kind, tables)
            return Type("struct", tables[kind]["size"], kind)
        raise SystemExit(f"The stand-in cannot have a field of the type {text}")

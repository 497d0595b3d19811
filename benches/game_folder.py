"""Makes a synthetic folder in the shape of the game's Data: 41 packages, 100,000 entries and five languages.

usage: game_folder.py ASSET_PACKAGE FOLDER

The numbers of entries in ServerData, Levels and CompiledAnimData, and of strings, are those that darkspin's
research gives for build 103. The other packages share what is left. All content is invented, and tiny.
"""

import shutil
import struct
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

ENTRIES = 100_000
LANGUAGES = ("de-de", "en-us", "fr-fr", "pl-pl", "ru-ru")
TABLES, STRINGS_IN_EACH = 100, 101
LEVELS = 61
OTHER_PACKAGES = """Arenas_RDX9 Arenas_Textures Audio AudioProps BMDL_environments CompiledMaterials
    Config_Pack Config_Ship Creatures Editors Effects FlashUI Images_32bit Movies Other Pollination PreBaked
    RenderingConfig RenderingConfig_Lights RenderingConfig_Lua UI Web"""

# The ids of the types, as docs/spore-formats.md lists them.
PROP, LOCALE, LOCALE_GROUP, RASTER, PNG = 0x00B1B104, 0x02FAC0B6, 0x02FABF01, 0x2F4E681C, 0x2F7D0004
GEOMETRY_TYPES = (0x2AE9952D, 0x76E1259D)
SOUND, ANIMATION = 0x01A527DB, 0xEE17C6AD

HEADER_SIZE, COUNT_OFFSET = 96, 36

# Its type, group, instance and bytes.
Entry = tuple[int, int, int, bytes]


def name_hash(name: str) -> int:
    result = 0x811C9DC5
    for byte in name.lower().encode():
        result = (result * 0x01000193 & 0xFFFFFFFF) ^ byte
    return result


def write_package(path: Path, entries: list[Entry]) -> None:
    """Write DBPF 3.0, without compression."""
    bodies, index = bytearray(), bytearray(4)
    for type_id, group, instance, data in entries:
        offset, size = HEADER_SIZE + len(bodies), len(data)
        index += struct.pack("<7I2H", type_id, group, 0, instance, offset, size | 1 << 31, size, 0, 1)
        bodies += data
    header = struct.pack(
        "<4sI28xI4xI12xII28x", b"DBPF", 3, len(entries), len(index), 3, HEADER_SIZE + len(bodies)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + bodies + index)


def property_list(number: int) -> bytes:
    return struct.pack(">IIHHf", 1, 0x100, 0x0D, 0, number)


def client_entries(package: str) -> Iterator[Entry]:
    """Yield property lists, textures, pictures and models without end, in 20 groups."""
    raster = struct.pack("<6I", 1, 4, 4, 1, 8, 21) + struct.pack("<I", 64) + bytes(64)
    number = 0
    while True:
        kinds = (
            (PROP, property_list(number)),
            (RASTER, raster),
            (PNG, b"\x89PNG"),
            (name_hash("bmdl"), b"model"),
        )
        type_id, data = kinds[number % len(kinds)]
        yield type_id, name_hash(f"{package}{number // len(kinds) % 20}"), number, data
        number += 1


def level_entries() -> list[Entry]:
    groups = [name_hash(f"level{number}") for number in range(LEVELS)]
    entries = [(name_hash(kind), group, group, b"mesh") for group in groups for kind in ("bfx", "bin")]
    return entries + [(GEOMETRY_TYPES[n % 2], groups[n % LEVELS], n, b"geometry") for n in range(62_110)]


def server_entries() -> list[Entry]:
    groups = [name_hash(group) for group in ("Abilities", "Modifiers", "lua", "behaviors")]
    scripts = [(name_hash("lua"), groups[n % len(groups)], n, b"\x1bLuaQ") for n in range(1029)]
    return scripts + [(PROP, groups[0], n, property_list(n)) for n in range(72)]


def string_tables(language: str) -> list[Entry]:
    text = "".join(f"0x{n:08X} Text {n} in {language}\n" for n in range(STRINGS_IN_EACH)).encode()
    instances = [name_hash("AssetStrings"), *range(1, TABLES)]
    return [(LOCALE, LOCALE_GROUP, instance, text) for instance in instances]


def make(asset_package: Path, folder: Path) -> None:
    packages = {
        "Levels": level_entries(),
        "ServerData": server_entries(),
        "CompiledAnimData": [(ANIMATION, 0, number, b"animation") for number in range(2407)],
    }
    for language in LANGUAGES:
        packages[f"Locale/{language}/Text"] = string_tables(language)
        for name in ("Audio", "Movies"):
            packages[f"Locale/{language}/{name}"] = [
                (SOUND, name_hash(name), n, language.encode()) for n in range(50)
            ]
    with asset_package.open("rb") as file:
        (assets,) = struct.unpack_from("<I", file.read(HEADER_SIZE), COUNT_OFFSET)
    left = ENTRIES - assets - sum(map(len, packages.values()))
    others = OTHER_PACKAGES.split()
    for position, name in enumerate(others):
        packages[name] = list(islice(client_entries(name), (left + position) // len(others)))
    for name, entries in packages.items():
        write_package(folder / f"{name}.package", entries)
    shutil.copyfile(asset_package, folder / "AssetData_Binary.package")


if __name__ == "__main__":
    make(*map(Path, sys.argv[1:]))

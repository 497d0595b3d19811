#!/usr/bin/env python3
"""Compare what assetfs makes of a Unity file or folder with what UnityPy reads in it.

    assetfs extract game.bundle -o out --as json --as files
    scripts/compare_unity.py game.bundle out/json --files out/files

With --export, UnityPy writes such JSON itself, and the seconds that took are printed.
Needs `pip install UnityPy`.
"""

import argparse
import contextlib
import gzip
import json
import math
import re
import struct
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import UnityPy  # type: ignore[import-untyped, import-not-found, unused-ignore]
from PIL import Image, ImageChops  # type: ignore[import-untyped, import-not-found, unused-ignore]

WIDE = {"SInt64", "long long", "UInt64", "unsigned long long", "FileSize"}
BYTE = {"UInt8", "char"}
# Python's codec rejects five bytes, which the WHATWG table maps to themselves.
WINDOWS_1252 = {b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(0x80, 0xA0)}
# UnityPy refuses a file that leaves out the engine's version, unless it is given one that suits the header.
FALLBACK_ENGINES = ("2022.3.10f1", "2019.4.20f1", "2018.4.4f1")
# Decoders of BC6H and ASTC round differently.
ROUNDED_FORMATS = {24, *range(48, 60)}
# What assetfs adds to the head of a MonoBehaviour that has no type tree, apart from the rest of its bytes.
REMARKS = {"$script", "$note"}


class Object(NamedTuple):
    # It is empty if the file has no type tree. UnityPy then has other names for some classes than the engine.
    kind: str
    file: str
    path_id: int
    value: Any
    # If this is not set, UnityPy does not reach the object's last byte, and there is no value.
    is_read: bool = True


class Single(float):
    """A value that is stored as a 32-bit float."""


def text(value: str) -> str:
    """UnityPy keeps bytes that are not UTF-8 as surrogates; assetfs reads the string as Windows-1252."""
    stored = value.encode("utf-8", "surrogateescape")
    try:
        return stored.decode("utf-8")
    except UnicodeDecodeError:
        return stored.decode("latin-1").translate(WINDOWS_1252)


def spell(value: Any, node: Any, file: Any) -> Any:
    """UnityPy's value for a type-tree node, as docs/unity.md says that JSON spells it."""
    kind = node.m_Type
    if isinstance(value, float):
        if not math.isfinite(value):
            return "NaN" if math.isnan(value) else str(value)
        return Single(value) if kind == "float" else value
    if isinstance(value, int):
        return str(value) if kind in WIDE else value
    if isinstance(value, str):
        return text(value)
    if isinstance(value, dict):
        # Of fields with one name UnityPy keeps the last, as json.loads does.
        children = {child.m_Name: child for child in node.m_Children}
        if kind == "ReferencedObject":
            children["data"] = referenced_type(value["type"], file)
        return {name: spell(field, children[name], file) for name, field in value.items()}
    if kind == "TypelessData":
        return bytes(value).hex()
    if kind == "pair":
        return [spell(part, child, file) for part, child in zip(value, node.m_Children, strict=True)]
    element = node.m_Children[0].m_Children[1]
    return bytes(value).hex() if element.m_Type in BYTE else [spell(item, element, file) for item in value]


def referenced_type(names: dict[str, str], file: Any) -> Any:
    wanted = names["class"], names["ns"], names["asm"]
    types = file.ref_types or []
    return next((t.node for t in types if (t.m_ClassName, t.m_NameSpace, t.m_AssemblyName) == wanted), None)


def differences(expected: Any, found: Any, path: str) -> Iterator[str]:
    """Every place where the two differ: in a type, a bit of a number, or the order of fields."""
    if isinstance(expected, dict) and isinstance(found, dict):
        if list(expected) != list(found):
            yield f"{path}: fields {list(found)}, expected {list(expected)}"
            return
        for name, value in expected.items():
            yield from differences(value, found[name], f"{path}.{name}")
    elif isinstance(expected, list) and isinstance(found, list):
        if len(expected) != len(found):
            yield f"{path}: {len(found)} elements, expected {len(expected)}"
            return
        for index, (value, other) in enumerate(zip(expected, found, strict=True)):
            yield from differences(value, other, f"{path}[{index}]")
    elif not same_leaf(expected, found):
        yield f"{path}: {found!r:.80}, expected {expected!r:.80}"


def same_leaf(expected: Any, found: Any) -> bool:
    if isinstance(expected, float) and isinstance(found, float):
        width = "<f" if isinstance(expected, Single) else "<d"
        try:
            return struct.pack(width, expected) == struct.pack(width, found)
        except OverflowError:
            return False
    return type(expected) is type(found) and bool(expected == found)


def load(source: Path) -> Any:
    warnings.simplefilter("ignore")
    *first_tries, last_try = FALLBACK_ENGINES
    for engine in first_tries:
        with contextlib.suppress(Exception):
            if (environment := load_as(source, engine)).objects:
                return environment
    return load_as(source, last_try)


def load_as(source: Path, engine: str) -> Any:
    vars(UnityPy.config)["FALLBACK_UNITY_VERSION"] = engine
    # UnityPy 1.25 recognises gzip, but then fails to decompress it.
    with contextlib.suppress(OSError), gzip.open(source) as data:
        return UnityPy.load(data.read())
    return UnityPy.load(str(source))


def objects(source: Path) -> Iterator[Object]:
    for item in load(source).objects:
        # A file on disk has its whole path for a name.
        name = item.assets_file.name
        file = safe(Path(name).name if Path(name).is_absolute() or name.startswith(str(source)) else name)
        try:
            node = item._get_typetree_node()
            value = read_value(item, node) if item.byte_size else None
            yield Object(node.m_Type if has_tree(item) else "", file, item.path_id, value)
        except Exception:  # UnityPy raises many kinds for bytes that it cannot follow.
            yield Object("", file, item.path_id, None, is_read=False)


def has_tree(item: Any) -> bool:
    return item.serialized_type is not None and item.serialized_type.node is not None


def read_value(item: Any, node: Any) -> Any:
    if has_tree(item) or node.m_Type != "MonoBehaviour":
        return spell(item.read_typetree(node), node, item.assets_file)
    head = spell(item.read_typetree(node, check_read=False), node, item.assets_file)
    # Its reader in C does not say where it stopped, but the head ends with the name.
    data = item.get_raw_data()
    pointer_size = 4 + (8 if isinstance(head["m_Script"]["m_PathID"], str) else 4)
    name_at = 2 * pointer_size + 4
    (name_size,) = struct.unpack_from(item.reader.endian + "i", data, name_at)
    rest = data[name_at + 4 + name_size + -name_size % 4 :]
    return head | ({"$rest": bytes(rest).hex()} if rest else {})


def compare_json(source: Path, folder: Path) -> tuple[str, list[str]]:
    """A summary, and the differences."""
    problems = []
    files: dict[tuple[str, ...], Path] = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        key = (path.parent.name, path.stem.rpartition(".")[2])
        if path.suffix != ".json" or files.setdefault(key, path) != path:
            problems.append(f"{path}: no such object")

    compared = unread = 0
    for item in objects(source):
        own = files.pop((item.file, str(item.path_id)), None)
        if not item.is_read:
            unread += 1
            continue
        compared += 1
        if own is None or safe(item.kind) not in ("", own.parent.parent.name):
            problems.append(f"{item.kind}/{item.file}: no file for object {item.path_id}")
            continue
        found = json.loads(own.read_bytes())
        if isinstance(found, dict):
            found = {name: value for name, value in found.items() if name not in REMARKS}
        problems += differences(item.value, found, f"{own}: ")
    problems += [f"{path}: no such object" for path in files.values()]
    if compared == 0:
        problems.append("UnityPy reads no object")
    return f"{compared} objects" + (f" and {unread} that UnityPy cannot read" if unread else ""), problems


def textures(source: Path) -> Iterator[tuple[str, Any, int]]:
    """The name, the picture and the tolerance of each texture that UnityPy decodes."""
    for item in load(source).objects:
        if item.type.name == "Texture2D":
            try:
                texture = item.read()
                picture = texture.image.convert("RGBA")
            except Exception:  # It has no pixels, or they are in a file that is missing.
                continue
            if picture.width:
                yield texture.m_Name, picture, int(texture.m_TextureFormat in ROUNDED_FORMATS)


def compare_textures(source: Path, folder: Path) -> tuple[str, list[str]]:
    """Each texture must be among the PNGs of `folder`, under any name."""
    paths_by_size: dict[tuple[int, int], list[Path]] = {}
    for path in folder.rglob("*.png"):
        with Image.open(path) as image:
            paths_by_size.setdefault(image.size, []).append(path)

    def distance(picture: Any, path: Path) -> int:
        with Image.open(path) as image:
            return max(ImageChops.difference(picture, image.convert("RGBA")).tobytes())

    count, problems = 0, []
    for name, picture, tolerance in textures(source):
        count += 1
        if all(distance(picture, path) > tolerance for path in paths_by_size.get(picture.size, [])):
            problems.append(f"Texture2D {name}: no PNG has its pixels")
    return f"{count} textures", problems


def compare(source: Path, json_folder: Path, files_folder: Path | None) -> int:
    results = [compare_json(source, json_folder)]
    if files_folder is not None:
        results.append(compare_textures(source, files_folder))
    problems = [problem for _, found in results for problem in found]
    for problem in problems:
        print(problem)
    print(f"{source.name}: {', '.join(summary for summary, _ in results)}, {len(problems)} differences")
    return 1 if problems else 0


def export(source: Path, folder: Path) -> None:
    for kind, file, path_id, value, is_read in objects(source):
        if is_read:
            name = safe((value or {}).get("m_Name", ""))
            path = (
                folder
                / (safe(kind) or "Object")
                / file
                / (f"{name}.{path_id}.json" if name else f"{path_id}.json")
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def safe(name: str) -> str:
    return re.sub(r"[/\\\x00-\x1f]|^\.\.?$", "_", name)[:200]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "source", type=Path, help="a bundle, a serialized file, WebGL data or a game's folder"
    )
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("json_dir", type=Path, nargs="?", help="the json folder of an extraction or a mount")
    mode.add_argument("--export", type=Path, metavar="DIR", help="write UnityPy's JSON into DIR")
    parser.add_argument(
        "--files", type=Path, metavar="DIR", help="compare the textures with this files folder"
    )
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="print the best of N exports")
    args = parser.parse_args()
    if args.export is None:
        return compare(args.source, args.json_dir, args.files)

    list(objects(args.source))  # UnityPy loads its own tables at first use, which is start-up.
    seconds = []
    for _ in range(max(args.repeat, 1)):
        start = time.perf_counter()
        export(args.source, args.export)
        seconds.append(time.perf_counter() - start)
    print(f"{min(seconds):.6f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

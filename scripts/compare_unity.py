#!/usr/bin/env python3
"""Compare assetfs's JSON for a Unity bundle with what UnityPy's type-tree reader gives.

    assetfs extract game.bundle -o out
    scripts/compare_unity.py game.bundle out/json

With --export, UnityPy writes such files itself, and the seconds that took are printed.
Needs `pip install UnityPy`.
"""

import argparse
import json
import math
import re
import struct
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import UnityPy  # type: ignore[import-untyped, import-not-found, unused-ignore]

WIDE = {"SInt64", "long long", "UInt64", "unsigned long long", "FileSize"}
BYTE = {"UInt8", "char"}
# Python's codec rejects five bytes, which the WHATWG table maps to themselves.
WINDOWS_1252 = {b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(0x80, 0xA0)}


class Single(float):
    """A value that is stored as a 32-bit float."""


def text(value: str) -> str:
    """UnityPy keeps bytes that are not UTF-8 as surrogates; assetfs reads the string as Windows-1252."""
    stored = value.encode("utf-8", "surrogateescape")
    try:
        return stored.decode("utf-8")
    except UnicodeDecodeError:
        return stored.decode("latin-1").translate(WINDOWS_1252)


def spell(value: Any, node: Any) -> Any:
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
        return {name: spell(field, children[name]) for name, field in value.items()}
    if kind == "TypelessData":
        return bytes(value).hex()
    if kind == "pair":
        return [spell(part, child) for part, child in zip(value, node.m_Children, strict=True)]
    element = node.m_Children[0].m_Children[1]
    return bytes(value).hex() if element.m_Type in BYTE else [spell(item, element) for item in value]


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


def objects(bundle: Path) -> Iterator[tuple[str, str, int, Any]]:
    """The class, serialized file, path id and value of each object that has a type tree."""
    for item in UnityPy.load(str(bundle)).objects:
        node = item.serialized_type.node if item.serialized_type else None
        if node is not None:
            value = spell(item.read_typetree(), node) if item.byte_size else None
            yield node.m_Type, Path(item.assets_file.name).name, item.path_id, value


def compare(bundle: Path, folder: Path) -> int:
    problems = []
    files: dict[tuple[str, ...], Path] = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        key = (*path.relative_to(folder).parts[:-1], path.stem.rpartition(".")[2])
        if path.suffix != ".json" or files.setdefault(key, path) != path:
            problems.append(f"{path}: no such object")

    count = 0
    for kind, file, path_id, value in objects(bundle):
        count += 1
        if found := files.pop((kind, file, str(path_id)), None):
            problems += differences(value, json.loads(found.read_bytes()), f"{found}: ")
        else:
            problems.append(f"{kind}/{file}: no file for object {path_id}")
    problems += [f"{path}: no such object" for path in files.values()]
    if count == 0:
        problems.append("UnityPy finds no object with a type tree")

    for problem in problems:
        print(problem)
    print(f"{bundle.name}: {count} objects, {len(problems)} differences")
    return 1 if problems else 0


def export(bundle: Path, folder: Path) -> None:
    for kind, file, path_id, value in objects(bundle):
        name = safe((value or {}).get("m_Name", ""))
        path = folder / safe(kind) / safe(file) / (f"{name}.{path_id}.json" if name else f"{path_id}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def safe(name: str) -> str:
    return re.sub(r"[/\\\x00-\x1f]|^\.\.?$", "_", name)[:200]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bundle", type=Path)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("json_dir", type=Path, nargs="?", help="the json folder of an extraction or a mount")
    mode.add_argument("--export", type=Path, metavar="DIR", help="write UnityPy's JSON into DIR")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="print the best of N exports")
    args = parser.parse_args()
    if args.export is None:
        return compare(args.bundle, args.json_dir)

    list(objects(args.bundle))  # UnityPy loads its own tables at first use, which is start-up.
    seconds = []
    for _ in range(max(args.repeat, 1)):
        start = time.perf_counter()
        export(args.bundle, args.export)
        seconds.append(time.perf_counter() - start)
    print(f"{min(seconds):.6f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""compare_json.py EXPECTED ACTUAL: compares two trees of JSON files, such as a stand-in's and a mount's.

Both must hold the same paths, and objects the same keys in the same order. Integers, strings and booleans
must match exactly. Where a float is expected, any number with the same f32 bits will do.
It exits with 0 if all are equal, with 1 if not, and with 2 if it could not compare.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

MOST_SHOWN = 10


def reject(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def load(path: Path) -> object:
    """Parse a file. An object becomes a tuple of pairs, which keeps order and repeated keys."""
    return json.loads(
        path.read_text(encoding="utf-8"),
        object_pairs_hook=tuple,
        parse_int=lambda text: -0.0 if text == "-0" else int(text),
        parse_constant=reject,
    )


def same_scalar(expect: object, actual: object) -> bool:
    if type(expect) is float and type(actual) in (int, float):
        try:
            return struct.pack("<f", expect) == struct.pack("<f", actual)
        except (OverflowError, struct.error):
            return False
    return type(expect) is type(actual) and expect == actual


def brief(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "an object" if isinstance(value, tuple) else json.dumps(value)


def differences(expect: object, actual: object, at: str) -> Iterator[str]:
    if isinstance(expect, tuple) and isinstance(actual, tuple):
        # The closing None makes a missing or extra last key show up as a mismatch.
        for want, got in zip((*expect, (None, None)), (*actual, (None, None)), strict=True):
            if want[0] != got[0]:
                wanted, found = (f"key {k!r}" if k else "no key" for k in (want[0], got[0]))
                yield f"{at}: expected {wanted}, got {found}"
                return
            yield from differences(want[1], got[1], f"{at}.{want[0]}")
    elif isinstance(expect, list) and isinstance(actual, list) and len(expect) == len(actual):
        for index, (want, got) in enumerate(zip(expect, actual, strict=True)):
            yield from differences(want, got, f"{at}[{index}]")
    elif not same_scalar(expect, actual):
        yield f"{at}: expected {brief(expect)}, got {brief(actual)}"


def files(root: Path) -> set[str]:
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if not path.is_dir()}


def main(argv: list[str]) -> int:
    roots = [Path(argument) for argument in argv[1:]]
    if len(roots) != 2 or not all(root.is_dir() for root in roots):
        print("usage: compare_json.py EXPECTED ACTUAL (both must exist)", file=sys.stderr)
        return 2
    expected, actual = map(files, roots)
    if not expected:
        print(f"{roots[0]} holds no files", file=sys.stderr)
        return 2
    paths, unequal = sorted(expected | actual), 0
    for path in paths:
        if path in expected and path in actual:
            try:
                problem = next(differences(load(roots[0] / path), load(roots[1] / path), "$"), "")
            except (OSError, ValueError) as error:
                problem = f"unreadable: {error}"
        else:
            problem = "missing" if path in expected else "unexpected"
        unequal += bool(problem)
        if problem and unequal <= MOST_SHOWN:
            print(f"{path}: {problem}")
    print(f"{len(paths) - unequal} of {len(paths)} equal")
    return 1 if unequal else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv))

"""Invented values for an asset, in the shape of its JSON."""

import random
from collections import Counter
from itertools import pairwise
from typing import Any

from .catalog import NUMBERS, Catalog, Field
from .plan import Asset
from .words import AWKWARD_TEXTS, CONTROL_TEXTS, ROLES, WINDOWS_1252_TEXTS, word

# These optional fields are nearly always present, and all others are mostly absent.
USUAL_FIELDS = {
    "markername", "noundef", "markersetasset", "mpnoun", "modelkey", "name", "mpclassattributes",
    "mpphasedata", "levelconfig", "levelobjectives", "markersets", "minion", "classtypes", "sciencetypes",
}  # fmt: skip
USUAL_ODDS = 0.97
DEEPEST_OPTIONAL_FIELD = 6

PLAIN_FLOATS = (1.0, 1.0, 0.5, 0.1, 2.5, 10.0, 90.0)
EXTREME_FLOATS = (-0.0, 1e-7, 1e-45, 3.4028235e38, -3.4028235e38, 16777216.0)
EXTREME_INTEGERS = {
    "u8": [255], "u16": [65535], "i32": [-1, -(2**31), 2**31 - 1], "u32": [2**31, 2**32 - 1],
    "i64": [-1, -(2**63), 2**63 - 1, 2**53 + 1], "u64": [2**64 - 1, 2**63, 2**53 + 1],
}  # fmt: skip

# The loot layout of the other build cuts four bytes off the first string. Each of these is longer, so that
# the wrong layout still ends exactly at the end of the entry.
LOOT_WORDS = ["hammer", "pincers", "buckler", "javelin", "lantern", "cinder", "watchful"]
# The keys that loot always has, and their groups.
LOOT_KEY_GROUPS = {"suffixName": "InventedEndings", "rigblockName": "InventedPartNames"}
KEY_GROUPS = ["Sparkle", "shapes", "invented_creature", "@invented_hues"]

# The markers of the marker set at each of these size ranks. In between, they grow geometrically.
MARKERS_BY_RANK = [(0.0, 0.8), (0.85, 12.0), (0.95, 100.0), (0.995, 1000.0), (1.0, 3000.0)]
SHARE_OF_EMPTY_EVENTS = 0.093


def marker_count(rank: float) -> int:
    for (start, fewest), (end, most) in pairwise(MARKERS_BY_RANK):
        if rank <= end:
            return int(fewest * (most / fewest) ** ((rank - start) / (end - start)))
    raise ValueError(f"{rank} is no size rank")


def shortest_f32(value: float) -> float:
    """Round to an f32, and return the shortest decimal that reads back as that."""
    f32 = NUMBERS["f32"]
    packed = f32.pack(value)
    exact: float = f32.unpack(packed)[0]
    for digits in range(6, 10):
        short = float(f"{exact:.{digits}g}")
        if f32.pack(short) == packed:
            break
    # Printers disagree on a value halfway between two shortest decimals, so such a one loses its fraction.
    if short != exact and exact == float(f"{exact:.10g}"):
        return float(round(exact))
    return short


class Inventor:
    def __init__(self, catalog: Catalog, names: dict[str, list[str]], rng: random.Random) -> None:
        self.catalog, self.names, self.rng = catalog, names, rng
        self.chances: Counter[str] = Counter()

    def asset(self, asset: Asset) -> dict[str, Any]:
        lengths: dict[str, int] = {}
        if asset.type == "Markerset":
            lengths = {"markers": marker_count(asset.size_rank)}
        elif asset.type == "ServerEventDef":
            audio, effects = 0, 0
            if asset.size_rank >= SHARE_OF_EMPTY_EVENTS:
                audio, effects = self.rng.choice([(0, 1), (1, 0), (1, 1), (1, 2), (2, 4)])
            lengths = {"audio": audio, "effects": effects}
        elif asset.type in ("LootPrefix", "LootSuffix"):
            lengths = {"partTypes": self.rng.randint(1, 4)}
        elif asset.type == "ChainLevels":
            lengths = {"ChainLevel": 72}
        return self.struct(self.catalog.roots[asset.type], 0, lengths)

    def struct(self, name: str, depth: int, lengths: dict[str, int]) -> dict[str, Any]:
        """`lengths` has the number of elements for those arrays that are not left to chance."""
        if name == "LootData":
            return {"name": self.rng.choice(LOOT_WORDS)}
        fields = self.catalog.structs[name].fields
        # A struct with many fields uses few of the optional ones at once, and a nested one fewer still.
        odds = min(0.5, 6 / (len(fields) + 1)) / (1 + 2 * depth) if depth <= DEEPEST_OPTIONAL_FIELD else 0.0
        members = {}
        for field in fields:
            if field.name in lengths:
                members[field.name] = self.array(field, depth, lengths[field.name])
            else:
                members[field.name] = self.value(field, depth, odds)
        return members

    def array(self, field: Field, depth: int, length: int) -> list[Any]:
        element = field.element()
        return [self.value(element, depth, USUAL_ODDS) for _ in range(length)]

    def value(self, field: Field, depth: int, odds: float) -> Any:
        """`odds` are those that an optional field is present."""
        rng, kind = self.rng, field.type.kind
        if kind in NUMBERS:
            return self.number(field)
        if kind == "struct":
            return self.struct(field.type.target, depth + 1, {})
        if kind == "chars":
            text = self.text() if rng.random() < 0.6 else ""
            return text.encode()[: field.type.size - 1].decode(errors="ignore")
        if kind == "key" and field.name in LOOT_KEY_GROUPS:
            return f"{LOOT_KEY_GROUPS[field.name]}!{self.hex()}"

        if odds and field.name.lower() in USUAL_FIELDS:
            odds = USUAL_ODDS
        if rng.random() >= odds:
            return [] if kind == "array" else None
        if kind == "array":
            return self.array(field, depth, rng.randint(1, 12 if field.name == "markersets" else 4))
        if kind == "nullable":
            return self.struct(field.type.target, depth + 1, {})
        if kind == "locstr":
            return self.localized_string()
        if kind == "asset":
            return self.reference(field)
        if kind == "key":
            return self.key(field)
        return self.text() if rng.random() < 0.2 else f"{word(rng)}-{rng.randrange(999)}"

    def rare(self, trap: str, odds: float) -> bool:
        """Say yes at these odds, and at the tenth chance, so that a small package has the trap too."""
        self.chances[trap] += 1
        return self.rng.random() < odds or self.chances[trap] == 10

    def number(self, field: Field) -> Any:
        kind = field.type.kind
        if kind == "bool":
            return self.rng.random() < 0.3
        if kind == "f32":
            return self.real(100)
        if kind in EXTREME_INTEGERS:
            return self.integer(field)
        if kind == "enum":
            return self.enum(field)
        if kind in ("guid", "objid"):
            return self.hex()
        return [self.real(1 if kind == "quat" else 500) for _ in range(field.type.size // 4)]

    def real(self, spread: float) -> float | str:
        roll = self.rng.random()
        if roll >= 0.65:
            return self.rng.choice(PLAIN_FLOATS)
        if roll >= 0.25:
            return 0.0
        if roll < 0.0002:
            return self.rng.choice(EXTREME_FLOATS)
        if roll < 0.01:
            for special in ("NaN", "inf", "-inf"):
                if self.rare(special, 0.001):
                    return special
        return shortest_f32(self.rng.uniform(-spread, spread))

    def integer(self, field: Field) -> int | str:
        rng, kind = self.rng, field.type.kind
        is_wide = field.type.size == 8
        if rng.random() < (0.05 if is_wide else 0.001):
            number = rng.choice(EXTREME_INTEGERS[kind])
        elif kind == "u64" or (kind == "u32" and field.name.endswith(("Id", "key"))):
            number = rng.getrandbits(32)
        else:
            number = rng.choice((0, 0, 1, rng.randrange(200)))
        # The JSON has a 64-bit number as a string.
        return str(number) if is_wide else number

    def enum(self, field: Field) -> str | int:
        members = self.catalog.enums.get(field.type.target, {})
        if members and self.rng.random() < 0.98:
            return self.rng.choice(list(members))
        unnamed = self.rng.randrange(64)
        while unnamed in members.values():
            unnamed += 1
        return unnamed

    def hex(self) -> str:
        return f"0x{self.rng.randrange(1, 0xFFFFFFFF):08x}"

    def text(self) -> str:
        if self.rare("awkward text", 0.01):
            return self.rng.choice(AWKWARD_TEXTS)
        if self.rare("Windows-1252", 0.001):
            return self.rng.choice(WINDOWS_1252_TEXTS)
        if self.rare("control character", 0.001):
            return self.rng.choice(CONTROL_TEXTS)
        return f"{word(self.rng)} {self.rng.choice(ROLES).lower()}"

    def localized_string(self) -> dict[str, str | None]:
        roll = self.rng.random()
        return {
            "text": None if roll < 0.02 else self.text(),
            "id": None if roll > 0.8 else f"AssetStrings!{self.hex()}",
        }

    def key(self, field: Field) -> str | dict[str, str]:
        rng = self.rng
        if self.rare("key without text", 0.002):
            type_word, group_word = (rng.choice((self.hex(), "0x00000000")) for _ in range(2))
            return {"instance": self.hex(), "type": type_word, "group": group_word}
        if self.rare("key named zero", 0.02):
            return "0x00000000"
        roll = rng.random()
        if roll < 0.04:
            name = self.hex()
        elif roll < 0.06:
            name = "0x" + self.hex()[2:].upper()
        elif roll < 0.4:
            name = f"{word(rng)}_{rng.choice(ROLES)}"
        else:
            name = f"{word(rng)}_{rng.choice(ROLES)}".lower()
        group = f"{rng.choice(KEY_GROUPS)}!" if rng.random() < 0.15 else ""
        if "model" in field.name.lower():
            return f"{group}{name}.bmdl"
        return group + name + (rng.choice((".png", ".prop")) if rng.random() < 0.1 else "")

    def reference(self, field: Field) -> str:
        if self.rare("[null]", 0.03):
            return "[null]"
        type_name = field.refers_to if field.refers_to in self.names else self.rng.choice(list(self.names))
        if self.rare("dangling reference", 0.005):
            return f"Missing{word(self.rng)}.{type_name}"
        # The square gives the first assets of a type many users, and the last ones few.
        names = self.names[type_name]
        name = names[int(len(names) * self.rng.random() ** 2)]
        return name.lower() if self.rng.random() < 0.025 else name

"""Which assets a stand-in holds: their types, names, keys and paths."""

import random
from dataclasses import dataclass, field
from itertools import cycle, islice

from .dbpf import Key
from .hashes import name_hash
from .words import PLACES, ROLES, word

TYPE_WITHOUT_LAYOUT = "ReservedItem"
# The entries that are reported for build 103, by type. Every other type has one.
GAME_COUNTS = {
    "Noun": 4971, "LootRigblock": 2408, "Markerset": 2385, "ServerEventDef": 1020, "ClassAttributes": 624,
    "NonPlayerClass": 586, "LootPrefix": 338, "LootSuffix": 328, "AIDefinition": 232,
    "CharacterAnimation": 183, "Phase": 171, "PlayerClass": 115, "Level": 61, "NPCAffix": 34,
    "LevelConfig": 15, "Condition": 8, "CharacterType": 5, "LevelObjectives": 3, "GravityForce": 2,
    TYPE_WITHOUT_LAYOUT: 9,
}  # fmt: skip
GAME_ENTRIES = 13515  # The name table is one of them.

TYPES_IN_A_FOLDER = {"LootRigblock", "LootPrefix", "LootSuffix", "LootPreferences", TYPE_WITHOUT_LAYOUT}
# The first name of each of these types has an awkward character.
AWKWARD_STEMS = {"Markerset": "{}'s", "Condition": "40% {}", "Noun": "{} twin"}
SHARE_OF_NOUNS_WITH_PREFIX = 0.42
SHARE_WITHOUT_ROW = 0.008
# The entries that the name table leaves out take these types in turn.
TYPES_WITHOUT_ROW = ["ServerEventDef", "Noun", "ServerEventDef"] * 6 + ["Markerset", "Phase"]
TYPES_WITHOUT_ENTRY = ["Noun", "Noun", "Noun", "ServerEventDef", "Markerset", "AIDefinition"]


@dataclass(slots=True)
class Asset:
    name: str  # It reads `[folder/][prefix!]Name.Type`, with the type in any letter case.
    type: str
    source_file: str = ""
    tags: list[str] = field(default_factory=list)
    in_group_of_prefix: bool = False
    has_row: bool = True
    has_entry: bool = True
    size_rank: float = 0.5  # It is near 0 for the smallest asset of a type, and near 1 for the largest.

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2].rpartition(".")[0]

    @property
    def prefix(self) -> str:
        return self.stem.rpartition("!")[0]

    @property
    def instance(self) -> int:
        return name_hash(self.stem.rpartition("!")[2])

    @property
    def key(self) -> Key:
        type_id = name_hash("bin" if self.type == "bin" else f"{self.type}.bin")
        return type_id, name_hash(self.prefix) if self.in_group_of_prefix else 0, self.instance

    @property
    def path(self) -> str:
        """Its path in the view data/."""
        group = self.prefix if self.in_group_of_prefix else "0x00000000"
        stem = self.stem if self.has_row else f"0x{self.instance:08X}"
        return f"{self.type}/{group}/{stem}.{self.type}"


NAME_TABLE = Asset("catalog_131.bin", "bin")


def fewest_entries(types: list[str]) -> int:
    """One of each type, one that has no layout, and the name table."""
    return len(types) + 2


def plan_assets(types: list[str], entries: int, rng: random.Random) -> list[Asset]:
    """The assets of a package of this many entries, of which one is left for the name table."""
    counts = scaled_counts([*types, TYPE_WITHOUT_LAYOUT], entries - 1)
    without_row = []
    for type_name in islice(cycle(TYPES_WITHOUT_ROW), max(2, round(entries * SHARE_WITHOUT_ROW))):
        if counts[type_name] > 1:
            counts[type_name] -= 1
            without_row.append(type_name)

    assets = named_assets(counts, rng)
    for asset in [asset for asset in assets if asset.prefix][::2]:
        asset.in_group_of_prefix = True

    stems = new_stems(rng, len(TYPES_WITHOUT_ENTRY) + len(without_row), assets)
    for type_name in TYPES_WITHOUT_ENTRY:
        name = f"{stems.pop()}.{type_name}"
        assets.append(Asset(name, type_name, name, has_entry=False))
    for type_name in without_row:
        assets.append(Asset(f"{stems.pop()}.{type_name}", type_name, has_row=False))

    # The ranks are evenly spaced, so that the size of the package does not depend on luck.
    for type_name in counts:
        stored = [asset for asset in assets if asset.type == type_name and asset.has_entry]
        rng.shuffle(stored)
        for position, asset in enumerate(stored):
            asset.size_rank = (position + 0.5) / len(stored)
    return assets


def names_by_type(assets: list[Asset]) -> dict[str, list[str]]:
    """The names that a reference can have."""
    names: dict[str, list[str]] = {}
    for asset in assets:
        if asset.type != TYPE_WITHOUT_LAYOUT:
            names.setdefault(asset.type, []).append(asset.name)
    return names


def scaled_counts(types: list[str], total: int) -> dict[str, int]:
    """Share out the total as the game does, with at least one entry of each type."""
    beyond_first = {type_name: GAME_COUNTS.get(type_name, 1) - 1 for type_name in types}
    spare, spare_in_game = total - len(types), sum(beyond_first.values())
    counts = {type_name: 1 + spare * more // spare_in_game for type_name, more in beyond_first.items()}
    counts["Noun"] += total - sum(counts.values())
    return counts


def new_stems(rng: random.Random, count: int, assets: list[Asset]) -> list[str]:
    """Invent stems whose hashes differ from each other's, and from those of the assets."""
    taken = {asset.instance for asset in assets}
    stems: list[str] = []
    while len(stems) < count:
        stem = f"{word(rng)}_{rng.choice(ROLES)}_{rng.randrange(1 + len(taken) // 100)}"
        if name_hash(stem) not in taken:
            taken.add(name_hash(stem))
            stems.append(stem)
    return stems


def named_assets(counts: dict[str, int], rng: random.Random) -> list[Asset]:
    # All types draw from the same stems, so that some names belong to several types.
    stems = new_stems(rng, max(counts.values()), [])
    assets = []
    for type_name, count in counts.items():
        taken: set[int] = set()
        for position, stem in enumerate(rng.sample(stems, count)):
            asset = named_asset(rng, type_name, position, stem)
            while asset.instance in taken:
                asset.name = asset.name.replace(".", "x.")
            taken.add(asset.instance)
            assets.append(asset)
    return assets


def named_asset(rng: random.Random, type_name: str, position: int, stem: str) -> Asset:
    name = f"{stem}.{type_name}"
    source_file = f"{stem}.{rng.choice((type_name, 'Noun'))}"
    if type_name in TYPES_IN_A_FOLDER:
        # Only the name tells how to spell a type that has no layout, so that one keeps its letter case.
        extension = type_name if type_name == TYPE_WITHOUT_LAYOUT else type_name.lower()
        source_file = f"_Invented/firstofitskind.{extension}"
        name = f"_invented/{name}" if position else source_file
    elif position == 0:
        name = f"{AWKWARD_STEMS.get(type_name, '{}').format(stem)}.{type_name}"
    elif type_name == "Noun" and position % 120 == 1:
        name = f"{stem}.noun"
    elif type_name == "Noun" and (position < 4 or rng.random() < SHARE_OF_NOUNS_WITH_PREFIX):
        place = rng.choice(PLACES)
        level = f"{place if place in PLACES[:3] else place.lower()}_{rng.randint(1, 6)}"
        name, source_file = f"{level}!trail{position}_{level}.Noun", f"{level}_scenery.Markerset"
    return Asset(name, type_name, source_file, rng.sample(ROLES, rng.choice((0, 0, 0, 0, 0, 1, 2))))

"""From planned assets to entries, and to the files of --expect and --loose."""

import json
import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .catalog import NAME_TABLE_STRUCT, Catalog
from .dbpf import Entry, make_entry
from .encoder import Encoder
from .hashes import name_hash
from .plan import NAME_TABLE, TYPE_WITHOUT_LAYOUT, Asset
from .type_crc import type_crc
from .values import Inventor

ASSETS_PER_BATCH = 500
SHARE_COMPRESSED = 0.95


@dataclass(frozen=True)
class Job:
    """What all batches of one package share."""

    catalog: Catalog
    names: dict[str, list[str]]
    expect: Path | None
    loose: Path | None


def save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def batches(assets: list[Asset]) -> list[list[Asset]]:
    """Deal the assets out in turn, so that each batch has all the common types and takes about as long."""
    stored = [asset for asset in assets if asset.has_entry]
    count = math.ceil(len(stored) / ASSETS_PER_BATCH)
    return [stored[first::count] for first in range(count)]


def make_batch(job: Job, assets: list[Asset]) -> list[Entry]:
    # Each batch has a seed of its own, so the bytes do not depend on which process makes it, or when.
    rng = random.Random(assets[0].name)
    inventor, encoder = Inventor(job.catalog, job.names, rng), Encoder(job.catalog, rng)
    entries = []
    for asset in assets:
        if asset.type == TYPE_WITHOUT_LAYOUT:
            value, data = None, rng.randbytes(48)
        else:
            value = inventor.asset(asset)
            data = encoder.encode(job.catalog.roots[asset.type], value)
        save_files(job, asset, data, value)
        entries.append(make_entry(asset.key, data, compress=rng.random() < SHARE_COMPRESSED))
    return entries


def make_name_table(job: Job, assets: list[Asset], entries: list[Entry], rng: random.Random) -> Entry:
    type_crcs = {type_name: type_crc(job.catalog, root) for type_name, root in job.catalog.roots.items()}
    # A type with no layout has no true value, and the formula of `dataCrc` is unknown, so both are dummies.
    type_crcs[TYPE_WITHOUT_LAYOUT] = name_hash(TYPE_WITHOUT_LAYOUT)
    data_crcs = {entry.key: entry.crc for entry in entries}
    rows = [
        {
            "assetNameWType": asset.name,
            "compileTime": str(1_300_000_000 + rng.randrange(30_000_000)),
            "dataCrc": data_crcs[asset.key] if asset.has_entry else 0,
            "typeCrc": type_crcs[asset.type],
            "sourceFileNameWType": asset.source_file,
            "version": 1,
            "tags": asset.tags,
        }
        for asset in assets
        if asset.has_row
    ]
    value = {"entries": rows}
    data = Encoder(job.catalog, rng).encode(NAME_TABLE_STRUCT, value)
    save_files(job, NAME_TABLE, data, value)
    return make_entry(NAME_TABLE.key, data, compress=True)


def save_files(job: Job, asset: Asset, data: bytes, value: dict[str, Any] | None) -> None:
    if job.expect and value is not None:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False) + "\n"
        save(job.expect / f"{asset.path}.json", text.encode())
    if job.loose:
        save(job.loose / asset.path, data)

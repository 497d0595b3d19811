#!/usr/bin/env python3
"""Make a stand-in: a synthetic package in the shape of Darkspore's AssetData_Binary.package.

The number of entries of each type is the one reported for the game. Every name and value is invented. The
layouts come from catalog/, so a reader that agrees with a stand-in follows the catalog, which does not show
that the catalog fits the game. The same arguments and catalog give the same bytes.

--expect has the paths of the view json/, and --loose those of data/:

  Noun/0x00000000/Name.Noun[.json]          a named entry
  Noun/0x00000000/0x1234ABCD.Noun[.json]    one that the name table leaves out
  Noun/level/level!name.Noun[.json]         half of these; the others are in group 0
  bin/0x00000000/catalog_131.bin[.json]     the name table
  ReservedItem/0x00000000/...               a type with no layout, so it is in --loose only

The JSON is compact, so compare it with tests/support/compare_json.py, and not as text.

A stand-in holds these traps for a reader:

  names    folders, level! prefixes, extensions in the wrong case, spaces, ' and %, one name for several
           types, entries with no row in the name table, and rows with no entry
  layout   junk in the padding of half the entries, pointers with a zero byte, loot on which the layout of
           the other build ends exactly, and events with nothing in them
  values   references that dangle, differ in case or read [null]; keys that are named 0x..., have hashes but
           no text, or are absent with hashes of all ones; enum values with no name; 64-bit extremes; NaN
           and infinities; Windows-1252, control characters and markup in text

It has no damaged, deleted or repeated entries, and no array whose pointer and count disagree.
"""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from stand_in import dbpf, entries, plan
from stand_in.catalog import Catalog

CATALOG_FOLDER = Path(__file__).resolve().parent.parent / "catalog"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("out", type=Path, metavar="OUT.package")
    add("--build", type=int, choices=(103, 127), default=103, help="default %(default)s")
    add("--entries", type=int, default=plan.GAME_ENTRIES, metavar="N", help="default %(default)s")
    add("--expect", type=Path, metavar="DIR", help="write the value of each entry there, as JSON")
    add("--loose", type=Path, metavar="DIR", help="write the bytes of each entry there, uncompressed")
    return parser


def main() -> None:
    parser = make_parser()
    arguments = parser.parse_args()
    catalog = Catalog(CATALOG_FOLDER, arguments.build)
    fewest = plan.fewest_entries(list(catalog.roots))
    if arguments.entries < fewest:
        parser.error(f"--entries must be at least {fewest}, for one of each type")
    for folder in (arguments.expect, arguments.loose):
        # With the files of an earlier run in it, the folder would no longer equal a view.
        if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            parser.error(f"{folder} must be a new or empty folder")

    rng = random.Random(1)
    assets = plan.plan_assets(list(catalog.roots), arguments.entries, rng)
    job = entries.Job(catalog, plan.names_by_type(assets), arguments.expect, arguments.loose)
    made: list[dbpf.Entry] = []
    with ProcessPoolExecutor() as pool:
        for batch in pool.map(partial(entries.make_batch, job), entries.batches(assets)):
            made += batch
    made.append(entries.make_name_table(job, assets, made, rng))
    rng.shuffle(made)
    entries.save(arguments.out, dbpf.package(made))


if __name__ == "__main__":
    main()

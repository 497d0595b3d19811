"""Saves an edit beside a live mount, and reads the mount until it shows."""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from harness import output, timed

# A file that is younger than this is compiled again at each reload, because its time may not show a change.
SETTLING_SECONDS = 2.1
PATIENCE_SECONDS = 60


class EditLoop:
    def __init__(self, assetfs: Path, package: Path, place: Path, asset: str) -> None:
        self.assetfs, self.package, self.place = assetfs, package, place
        self.folder = place.with_name(place.name + "-edits")
        self.folder.mkdir()
        self.file = self.folder / "json" / f"{asset}.json"
        self.shown = place / "xml" / f"{asset}.xml"
        self.values = json.loads(output(assetfs, "cat", package, asset))
        self.health = 900_000

    def remove(self) -> None:
        shutil.rmtree(self.folder)

    def save_and_read(self) -> float:
        self.health += 1
        self.file.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps({**self.values, "baseHealth": self.health})
        start = time.perf_counter()
        self.file.write_text(text)
        while f">{self.health}.0<" not in self.shown.read_text():
            if time.perf_counter() - start > PATIENCE_SECONDS:
                raise SystemExit(f"{self.shown} does not show the edit")
            time.sleep(0.001)
        seconds = time.perf_counter() - start
        time.sleep(0.1)  # The rest of the reload is no part of the baseline.
        return seconds

    def renders_of(self, walk: Callable[[], float]) -> float:
        """Return how many files are rendered for one edit and a `walk` after it."""
        status = self.place / ".assetfs/status.json"
        before: int = json.loads(status.read_bytes())["work"]["renders"]
        self.save_and_read()
        walk()
        after: int = json.loads(status.read_bytes())["work"]["renders"]
        return after - before

    def extract(self, view: str) -> None:
        timed(self.assetfs, "extract", self.package, "--as", view, "-o", self.folder)
        time.sleep(SETTLING_SECONDS)


def nothing(_: EditLoop) -> None:
    pass


def new_asset(loop: EditLoop) -> None:
    (loop.folder / "New.ClassAttributes.json").write_text(json.dumps(loop.values))


# What else the folder of edits holds.
FOLDERS: dict[str, Callable[[EditLoop], None]] = {
    "alone": nothing,
    "beside a new asset": new_asset,
    "beside all tables": lambda loop: loop.extract("tables"),
    "among all JSON": lambda loop: loop.extract("json"),
}

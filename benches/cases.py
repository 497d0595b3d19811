"""The cases of docs/performance.md. scripts/bench runs this."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from functools import cached_property, partial
from pathlib import Path

from harness import (
    Table,
    Word,
    mounted,
    output,
    own_memory,
    peak_memory,
    report,
    row,
    timed,
)

PROJECT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("ASSETFS_SHARED", PROJECT.parent / "shared"))
GROUPS = ("extract", "mount", "start", "cores", "scale", "pack", "refpack", "unity")
ONE_CORE = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
TWO_CORES = ("taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2])))
MIB = 1 << 20


def rg(tree: Path, *prefix: Word) -> float:
    return timed(*prefix, "rg", "--count", "no asset holds this", tree, allowed=(1,))


def stand_in(path: Path, *arguments: str) -> Path:
    generator = SHARED / "tools/mkpackage.py"
    if not path.exists():
        if not generator.exists():
            raise SystemExit("There is no generator for the stand-in here. Give a package to measure.")
        print(f"Making {path}, which takes minutes, once", file=sys.stderr)
        timed(sys.executable, generator, path.with_suffix(".part"), *arguments)
        path.with_suffix(".part").rename(path)
    return path


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.target: Path = arguments.target
        self.assetfs = self.target / "release/assetfs"
        self.package: Path = arguments.package or stand_in(self.target / "stand-in.package")
        self.large: Path | None = arguments.large
        self.may_make_large = arguments.package is None
        self.scratch, self.place, self.out = scratch, scratch / "mnt", scratch / "out"
        self.table = Table(arguments.runs)

    def cargo_bench(self, name: str, *arguments: Word) -> str:
        # In a folder of its own, because Cargo would build the program again and put it in place of ours.
        places = ("--manifest-path", PROJECT / "Cargo.toml", "--target-dir", self.target / "benches")
        return output(
            "cargo", "bench", "-q", "--no-default-features", *places, "--bench", name, "--", *arguments
        )

    def writing(self, *command: Word) -> float:
        """Time a command that takes the place of its output last, and remove that output."""
        seconds = timed(*command, self.out)
        if self.out.is_dir():
            shutil.rmtree(self.out)
        self.out.unlink(missing_ok=True)
        return seconds

    def extracting(self, package: Path, view: str, *prefix: Word) -> float:
        return self.writing(*prefix, self.assetfs, "extract", package, "--as", view, "-o")

    def extracted(self, view: str) -> Path:
        tree = self.scratch / "tree" / view
        if not tree.exists():
            timed(self.assetfs, "extract", self.package, "--as", view, "-o", tree.parent)
        return tree

    def mounting(self, package: Path) -> tuple[Word, ...]:
        return (self.assetfs, "mount", "--log", self.scratch / "log", package)

    @cached_property
    def squashfuse(self) -> tuple[Word, ...]:
        image = self.scratch / "xml.squashfs"
        timed(
            "mksquashfs",
            self.extracted("xml"),
            image,
            "-comp",
            "lz4",
            "-keep-as-directory",
            "-quiet",
        )
        return ("squashfuse_ll", image)

    def mount_time(self, command: tuple[Word, ...]) -> float:
        with mounted(self.place, *command) as seconds:
            return seconds

    def first_rg(self, command: tuple[Word, ...], *prefix: Word) -> float:
        with mounted(self.place, *prefix, *command):
            return rg(self.place / "xml", *prefix)

    def first_find(self, command: tuple[Word, ...]) -> float:
        with mounted(self.place, *command):
            return timed("find", self.place / "xml")

    def extract(self) -> None:
        for view in ("xml", "json"):
            copy = partial(self.writing, "cp", "-r", self.extracted(view))
            ours = partial(self.extracting, self.package, view)
            self.table.compare(f"`extract --as {view}`", ours, ("`cp -r`", copy), at_most=1.3)
        peak = peak_memory(self.assetfs, "extract", self.package, "--as", "xml", "-o", self.out) / MIB
        shutil.rmtree(self.out)
        row(
            "peak memory of `extract`",
            f"{peak:.1f} MiB",
            "",
            "",
            "under 60 MiB",
            peak < 60,
        )

    def mount(self) -> None:
        ours, tree, compare = (
            self.mounting(self.package),
            self.extracted("xml"),
            self.table.compare,
        )
        for case, trial, limit in (
            ("first `rg`", self.first_rg, 1.0),
            ("first `find`", self.first_find, 1.5),
        ):
            compare(
                case,
                partial(trial, ours),
                ("squashfuse_ll", partial(trial, self.squashfuse)),
                at_most=limit,
            )
        with mounted(self.place, *ours):
            for case, walk in (
                ("second `rg`", rg),
                ("second `ls -lR`", partial(timed, "ls", "-lR")),
            ):
                compare(
                    case,
                    partial(walk, self.place / "xml"),
                    ("tmpfs", partial(walk, tree)),
                    at_most=1.3,
                )

    def start(self) -> None:
        baseline = ("mounting squashfuse_ll", partial(self.mount_time, self.squashfuse))
        self.table.compare(
            "`mount`",
            partial(self.mount_time, self.mounting(self.package)),
            baseline,
            at_most=3,
        )
        paths = [path.relative_to(self.extracted("xml")) for path in self.extracted("xml").rglob("*.xml")]
        asset = sorted(paths)[len(paths) * 3 // 4].with_suffix("")
        cat = partial(timed, self.assetfs, "cat", self.package, asset)
        self.table.compare("`cat` of one asset", cat, baseline, at_most=3)

    def cores(self) -> None:
        two, one = (partial(self.extracting, self.package, "xml", *cores) for cores in (TWO_CORES, ONE_CORE))
        self.table.compare("`extract` on two cores", two, ("one core", one), at_least=1.6)
        two, one = (
            partial(self.first_rg, self.mounting(self.package), *cores) for cores in (TWO_CORES, ONE_CORE)
        )
        self.table.compare("first `rg` on two cores", two, ("one core", one))

    def edited(self, package: Path, name: str) -> Path:
        """Return a copy of the package in which every Noun has one flag changed."""
        timed(self.assetfs, "extract", package, "--type", "Noun", "-o", self.out)
        for file in self.out.rglob("*.json"):
            file.write_bytes(file.read_bytes().replace(b": false,\n", b": true,\n", 1))
        timed(self.assetfs, "pack", self.out, "--base", package, "-o", self.scratch / name)
        shutil.rmtree(self.out)
        return self.scratch / name

    def memory_at_rest(self, package: Path) -> tuple[int, int]:
        with mounted(self.place, *self.mounting(package)):
            status = json.loads((self.place / ".assetfs/status.json").read_bytes())
            return own_memory(status["pid"]), status["entries"]

    def scale(self) -> None:
        if self.large is None and not self.may_make_large:
            row("ten times the entries", "not measured: give --large", "", "", "", None)
            return
        large = self.large or stand_in(self.target / "stand-in-large.package", "--entries", "135150")
        edited = {
            large: self.edited(large, "large"),
            self.package: self.edited(self.package, "usual"),
        }
        trials = {
            "mount": lambda package: self.mount_time(self.mounting(package)),
            "extract": lambda package: self.extracting(package, "json"),
            "check": lambda package: timed(self.assetfs, "check", package),
            "diff": lambda package: timed(self.assetfs, "diff", package, edited[package], allowed=(1,)),
            "refs": lambda package: timed(self.assetfs, "refs", package),
        }
        for name, trial in trials.items():
            usual = ("usual size", partial(trial, self.package))
            self.table.compare(
                f"`{name}`, ten times the entries",
                partial(trial, large),
                usual,
                at_most=12,
            )
        (more, many), (less, few) = (
            self.memory_at_rest(large),
            self.memory_at_rest(self.package),
        )
        each = (more - less) / (many - few)
        row(
            "memory of the mount for each entry",
            f"{each:.0f} bytes",
            "",
            "",
            "under 400",
            each < 400,
        )

    def pack(self) -> None:
        baseline = ("`extract`", partial(self.extracting, self.package, "json"))
        flags: dict[str, tuple[Word, ...]] = {
            "--base": ("--base", self.package),
            "--build": ("--build", "127"),
        }
        for name, flag in flags.items():
            ours = partial(self.writing, self.assetfs, "pack", self.extracted("json"), *flag, "-o")
            self.table.compare(f"`pack {name}` of all JSON", ours, baseline, at_most=5)

    def refpack(self) -> None:
        real = [
            path.with_suffix("").with_suffix("") for path in sorted(SHARED.glob("real/dbpf/*.entries.tsv"))
        ]
        for name, packages in (
            ("the package", [self.package]),
            ("real archives", real),
        ):
            if packages:
                ours, theirs = map(float, self.cargo_bench("refpack", *packages).split())
                report(
                    f"RefPack decoding, {name}",
                    ours,
                    ("`refpack` crate", theirs),
                    None,
                    2,
                )

    def unity(self) -> None:
        self.cargo_bench("bundles", self.scratch)
        sources = {
            "all real bundles": sorted(SHARED.glob("real/unity/*.bundle")),
            "the LZMA ones alone": sorted(SHARED.glob("real/unity/*-lzma.bundle")),
            "20,000 tiny objects": [self.scratch / "objects.bundle"],
        }
        for name, bundles in sources.items():
            if bundles:
                ours, theirs = (
                    partial(self.extracting_bundles, bundles),
                    partial(self.unitypy, bundles),
                )
                self.table.compare(f"Unity `extract`, {name}", ours, ("UnityPy", theirs), at_least=10)
        middle, whole = (partial(self.reading_resource, part) for part in (True, False))
        self.table.compare(
            "4 KiB from the middle of 400 MB",
            middle,
            ("all of it", whole),
            at_least=100,
        )

    def extracting_bundles(self, bundles: list[Path]) -> float:
        """Return the time of `extract` without that of starting the program and loading its formats."""
        start_up = min(timed(self.assetfs, "schema") for _ in range(5))
        return sum(self.writing(self.assetfs, "extract", bundle, "-o") - start_up for bundle in bundles)

    def unitypy(self, bundles: list[Path]) -> float:
        script = PROJECT / "scripts/compare_unity.py"
        seconds = sum(
            float(output(sys.executable, script, bundle, "--export", self.out)) for bundle in bundles
        )
        shutil.rmtree(self.out)
        return seconds

    def reading_resource(self, middle: bool) -> float:
        with mounted(self.place, *self.mounting(self.scratch / "resource.bundle")):
            resource = next((self.place / "raw").glob("*.resS"))
            part = ("bs=4096", "count=1", f"skip={resource.stat().st_size // 8192}") if middle else ("bs=1M",)
            return timed("dd", f"if={resource}", *part)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "package",
        nargs="?",
        type=Path,
        help="measure this package, and not the stand-in",
    )
    parser.add_argument("--large", type=Path, help="a package with ten times the entries")
    parser.add_argument("--runs", type=int, default=9, help="runs of each case (default 9)")
    parser.add_argument(
        "--only",
        action="append",
        choices=GROUPS,
        help="run this group alone (repeatable)",
    )
    parser.add_argument("--target", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        bench = Bench(arguments, Path(scratch))
        for group in arguments.only or GROUPS:
            getattr(bench, group)()


if __name__ == "__main__":
    main()

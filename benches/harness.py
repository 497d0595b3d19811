"""Times commands in turns, so that a busy moment hits a case and its baseline alike."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import page

Word = str | Path
# A trial sets up, returns what it measured (seconds, unless its case has a unit), and cleans up.
Trial = Callable[[], float]

# The most that a case may cost, as a multiple of what it costs another build of assetfs.
MOST_AGAINST_ANOTHER = 1.1


@dataclass(frozen=True)
class Baseline:
    name: str
    trial: Trial
    # Where the baseline is assetfs too and no other case covers it, its name as a case of its own.
    as_case: str | None = None


@dataclass(frozen=True)
class Timed:
    """A time, whose target is a ratio of times (`at_most`) or of speeds (`at_least`) to its baseline."""

    name: str
    trial: Trial
    baseline: Baseline
    at_most: float | None = None
    at_least: float | None = None


@dataclass(frozen=True)
class Amount:
    """Memory, or anything else that is counted and has no baseline."""

    name: str
    trial: Trial
    unit: str
    under: float | None = None


Case = Timed | Amount
# A group may keep a mount while its cases are measured, so whoever takes them must close it.
Cases = Generator[Case, None, None]


def timed(*command: Word, allowed: tuple[int, ...] = (0,)) -> float:
    """Run a command with its output thrown away, and return its wall time."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in allowed:
        raise SystemExit(f"{command} exited with {done.returncode}: {done.stderr.decode()}")
    return seconds


def output(*command: Word) -> str:
    done = subprocess.run(command, capture_output=True, check=False, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command} exited with {done.returncode}: {done.stderr}")
    return done.stdout


@contextmanager
def mounted(place: Path, *command: Word) -> Iterator[float]:
    """Mount with a command that takes the place last, and yield how long that took."""
    place.mkdir(exist_ok=True)
    seconds = timed(*command, place)
    try:
        if not os.path.ismount(place):
            raise SystemExit(f"{command} returned before its mount was ready")
        yield seconds
    finally:
        timed("fusermount3", "-u", place)
        time.sleep(0.05)  # The daemon's exit is no part of the next trial.


def own_memory(pid: int) -> int:
    """Return the bytes of a process that no file backs, or 0 if it has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon"))


def peak_memory(*command: Word) -> int:
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        peak = max(peak, own_memory(process.pid))
        time.sleep(0.001)
    if process.returncode != 0:
        raise SystemExit(f"{command} exited with {process.returncode}")
    return peak


class Table:
    def __init__(self, runs: int) -> None:
        self.runs = runs
        self.rows: list[str] = []
        print(page.HEADER, end="", flush=True)

    def row(self, case: str, ours: str, baseline: str, ratio: str, target: str, met: bool | None) -> None:
        verdict = {True: "met", False: "**missed**", None: ""}[met]
        self.rows.append(f"| {case} | {ours} | {baseline} | {ratio} | {target} | {verdict} |")
        print(self.rows[-1], flush=True)

    def report(
        self,
        case: str,
        ours: float,
        baseline: tuple[str, float],
        at_most: float | None = None,
        at_least: float | None = None,
    ) -> None:
        """Add a ratio of times, or with `at_least`, a ratio of speeds."""
        name, theirs = baseline
        cells = (case, f"{ours * 1000:.1f} ms", f"{name}: {theirs * 1000:.1f} ms")
        if at_least is not None:
            speed = theirs / ours
            self.row(*cells, f"{speed:.3g} times as fast", f"at least {at_least:g}", speed >= at_least)
        elif at_most is not None:
            self.row(*cells, f"{ours / theirs:.3g}", f"at most {at_most:g}", ours / theirs <= at_most)
        else:
            self.row(*cells, f"{ours / theirs:.3g}", "", None)

    def medians(self, *trials: Trial) -> list[float]:
        # The first round only warms the caches.
        rounds = [[trial() for trial in trials] for _ in range(self.runs + 1)][1:]
        return [statistics.median(results) for results in zip(*rounds, strict=True)]

    def add(self, case: Case) -> None:
        """Measure a case, and hold it to its own target."""
        if isinstance(case, Timed):
            ours, theirs = self.medians(case.trial, case.baseline.trial)
            self.report(case.name, ours, (case.baseline.name, theirs), case.at_most, case.at_least)
        else:
            [size] = self.medians(case.trial)
            target = "" if case.under is None else f"under {case.under:g} {case.unit}"
            is_met = None if case.under is None else size < case.under
            self.row(case.name, f"{size:.1f} {case.unit}", "", "", target, is_met)

    def add_against(self, case: Case, twin: Case, other: str) -> None:
        """Measure a case in turns with its twin, which runs the program `other`."""
        limit = MOST_AGAINST_ANOTHER
        ours, theirs = self.medians(case.trial, twin.trial)
        if isinstance(case, Amount):
            sizes = (f"{ours:.1f} {case.unit}", f"{other}: {theirs:.1f} {case.unit}")
            self.row(case.name, *sizes, f"{ours / theirs:.3g}", f"at most {limit:g}", ours / theirs <= limit)
            return
        self.report(case.name, ours, (other, theirs), at_most=limit)
        if case.baseline.as_case and isinstance(twin, Timed):
            ours, theirs = self.medians(case.baseline.trial, twin.baseline.trial)
            self.report(case.baseline.as_case, ours, (other, theirs), at_most=limit)

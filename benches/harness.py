"""Times commands in turns, so that a busy moment hits a case and its baseline alike."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Word = str | Path
# A trial sets up, returns the seconds that its timed part took, and cleans up.
Trial = Callable[[], float]


def timed(*command: Word, allowed: tuple[int, ...] = (0,)) -> float:
    """Run a command with its output thrown away, and return its wall time."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in allowed:
        raise SystemExit(f"{command} exited with {done.returncode}: {done.stderr.decode()}")
    return seconds


def output(*command: Word) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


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
    return peak


def row(case: str, ours: str, baseline: str, ratio: str, target: str, met: bool | None) -> None:
    verdict = {True: "met", False: "**missed**", None: ""}[met]
    print(f"| {case} | {ours} | {baseline} | {ratio} | {target} | {verdict} |", flush=True)


def report(
    case: str,
    ours: float,
    baseline: tuple[str, float],
    at_most: float | None,
    at_least: float | None,
) -> None:
    """Print a ratio of times, or with `at_least`, a ratio of speeds."""
    name, theirs = baseline
    cells = (case, f"{ours * 1000:.1f} ms", f"{name}: {theirs * 1000:.1f} ms")
    if at_most is not None:
        row(
            *cells,
            f"{ours / theirs:.3g}",
            f"at most {at_most:g}",
            ours / theirs <= at_most,
        )
    elif at_least is not None:
        row(
            *cells,
            f"{theirs / ours:.3g} times as fast",
            f"at least {at_least:g}",
            theirs / ours >= at_least,
        )
    else:
        row(*cells, f"{theirs / ours:.3g} times as fast", "", None)


class Table:
    def __init__(self, runs: int) -> None:
        self.runs = runs
        print(
            "| case | assetfs | baseline | ratio | target | |\n|---|--:|--:|--:|--:|---|",
            flush=True,
        )

    def compare(
        self,
        case: str,
        ours: Trial,
        baseline: tuple[str, Trial],
        *,
        at_most: float | None = None,
        at_least: float | None = None,
    ) -> None:
        name, theirs = baseline
        # The first pair only warms the caches.
        pairs = [(ours(), theirs()) for _ in range(self.runs + 1)][1:]
        own, other = (statistics.median(side) for side in zip(*pairs, strict=True))
        report(case, own, (name, other), at_most, at_least)

"""Puts measured rows into the table of docs/performance.md, and draws its picture from that table."""

import html
import math
from dataclasses import dataclass
from pathlib import Path

HEADER = "| case | assetfs | baseline | ratio | target | |\n|---|--:|--:|--:|--:|---|\n"

# The picture's measures, in pixels.
WIDTH, ROW_HEIGHT, TOP, TARGET_AT, PER_DOUBLING = 900, 20, 40, 680, 60
# A bar ends at this many doublings from its target, however far off it is.
MOST_DOUBLINGS = 3
MET_COLOUR, MISSED_COLOUR = "#2e7d32", "#c62828"


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().strip("|").split("|")]


def update(page: Path, measured: list[str], *, is_whole: bool) -> None:
    """Replace the rows of the same cases, or with `is_whole` all rows. A new case goes last."""
    before, rest = page.read_text(encoding="utf-8").split(HEADER)
    table, after = rest.split("\n\n", 1)
    kept = [] if is_whole else table.splitlines()
    rows = list({cells(row)[0]: row for row in kept + measured}.values())
    page.write_text(before + HEADER + "\n".join(rows) + "\n\n" + after, encoding="utf-8")
    page.with_suffix(".svg").write_text(picture(rows), encoding="utf-8")


@dataclass(frozen=True)
class Bar:
    case: str
    ratio: str
    # The time as a multiple of the most that the target allows.
    share_of_target: float


def bar_of(row: str) -> Bar | None:
    """Return nothing for a row whose target is no ratio."""
    case, _, _, ratio, target = cells(row)[:5]
    if not target.startswith("at "):
        return None
    share = float(ratio.split()[0]) / float(target.split()[-1])
    return Bar(case.replace("`", ""), ratio, share if target.startswith("at most") else 1 / share)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{html.escape(words)}</text>'


def picture(rows: list[str]) -> str:
    bars = [bar for bar in map(bar_of, rows) if bar is not None]
    height = TOP + ROW_HEIGHT * (len(bars) + 1)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif"'
        ' font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for doublings, words in ((-2, "4 times as fast"), (0, "the target"), (2, "4 times as slow")):
        x = TARGET_AT + doublings * PER_DOUBLING
        parts += [
            text(x, TOP - 12, "middle", words),
            f'<path d="M{x} {TOP - 6}V{height - 10}" stroke="#999"/>',
        ]
    for number, bar in enumerate(bars):
        y = TOP + number * ROW_HEIGHT
        length = max(-MOST_DOUBLINGS, min(MOST_DOUBLINGS, math.log2(bar.share_of_target))) * PER_DOUBLING
        colour = MET_COLOUR if length <= 0 else MISSED_COLOUR
        left, width = TARGET_AT + min(length, 0), max(abs(length), 1)
        parts += [
            text(TARGET_AT - MOST_DOUBLINGS * PER_DOUBLING - 10, y + 12, "end", f"{bar.case}: {bar.ratio}"),
            f'<rect x="{left:.0f}" y="{y + 2}" width="{width:.0f}" height="13" fill="{colour}"/>',
        ]
    return "\n".join([*parts, "</svg>\n"])

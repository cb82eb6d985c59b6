"""The time model against the textbook kernels of harness/bench/kernels. Needs no GPU.

Each kernel is launched twice. The first launch finds the caches empty, as it does under ncu, and is
held to the recorded DRAM bytes. The second is held to the recorded time, which is of repeats too.
"""

from __future__ import annotations

import csv
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from checks import CORES, ROOT, make_json

KERNELS = ROOT / "harness/bench/kernels"
CLEAR_GAIN = 1.2
NOISE_BYTES = 1 << 20  # ncu counts some hundreds of kilobytes for a kernel that reads nothing


class Case(NamedTuple):
    name: str
    us: float
    estimated_us: float
    dram_bytes: float
    estimated_dram_bytes: float
    limit: str

    @property
    def ratio(self) -> float:
        return self.estimated_us / self.us


def estimate(source: Path, rows: list[dict[str, str]]) -> list[Case]:
    names = " ".join(row["name"] for row in rows)
    launches = make_json("profile", FILE=str(source), ARGS=f"1 {names}")["launches"]
    if len(launches) != 2 * len(rows):
        sys.exit(f"{source} made {len(launches)} launches for {len(rows)} cases.")
    return [
        Case(
            row["name"],
            float(row["us"]),
            1000 * warm["estimated_ms"],
            float(row["dram_read_bytes"]),
            cold["dram_read_bytes"],
            warm["limited_by"],
        )
        for row, cold, warm in zip(rows, launches[::2], launches[1::2])
    ]


def cases_of(which: str) -> list[Case]:
    with (KERNELS / which / "h100.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    files = [
        (KERNELS / which / name, list(group))
        for name, group in itertools.groupby(rows, lambda row: row["file"])
    ]
    with ThreadPoolExecutor(CORES) as pool:
        return [case for cases in pool.map(lambda job: estimate(*job), files) for case in cases]


def share(what: str, outcomes: list[bool], target: str) -> None:
    count = sum(outcomes)
    print(f"{what}: {count} of {len(outcomes)}, or {count / len(outcomes):.0%} ({target}).")


def summarise(cases: list[Case]) -> None:
    print(f"{'kernel':30}{'us':>10}{'estimated':>10}{'ratio':>7}{'DRAM MB':>10}{'estimated':>10}")
    for c in cases:
        times = f"{c.us:10.1f}{c.estimated_us:10.1f}{c.ratio:7.2f}"
        megabytes = f"{c.dram_bytes / 1e6:10.1f}{c.estimated_dram_bytes / 1e6:10.1f}"
        print(f"{c.name:30}{times}{megabytes}  {c.limit}")
    share("Within 25%", [abs(c.ratio - 1) <= 0.25 for c in cases], "target: 75%")
    share("Within 20%", [abs(c.ratio - 1) <= 0.2 for c in cases], "goal: 90%")
    share("Within 2x", [0.5 < c.ratio < 2 for c in cases], "target: all")
    readers = [c for c in cases if max(c.dram_bytes, c.estimated_dram_bytes) > NOISE_BYTES]
    close = [abs(c.estimated_dram_bytes - c.dram_bytes) <= 0.2 * c.dram_bytes for c in readers]
    share("DRAM bytes within 20%, of those that read over 1 MiB", close, "target: 85%")
    pairs = [
        slow.estimated_us > fast.estimated_us
        for slow, fast in itertools.permutations(cases, 2)
        if slow.name.split(".")[0] == fast.name.split(".")[0] and slow.us > CLEAR_GAIN * fast.us
    ]
    share(f"In the right order where the gain exceeds {CLEAR_GAIN}x", pairs, "target: all")


def main() -> None:
    for which in sys.argv[1:] or sorted(path.parent.name for path in KERNELS.glob("*/h100.tsv")):
        print(f"\n{which}, against an H100")
        summarise(cases_of(which))


if __name__ == "__main__":
    main()

"""A GPU's answers on disk: all of them in an archive, and a sample that is kept with the tests."""

from __future__ import annotations

import csv
import hashlib
import re
import struct
from collections.abc import Sequence
from pathlib import Path

from .machines import DATA, METRICS, Counters, nvcc, output_of
from .operands import CASES, EDGES
from .probes import Batch, Probe, disagreements

SAMPLE = DATA / "h100/probes.tsv"
TEXTBOOK = DATA / "h100/textbook.tsv"
KEPT_CASES = [*range(0, EDGES * EDGES, EDGES + 1), *range(CASES - 8, CASES)]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def write_table(path: Path, rows: Sequence[Sequence[object]]) -> None:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def read_counters(path: Path) -> Counters:
    return {row["kernel"]: {name: int(row[name]) for name in METRICS} for row in read_table(path)}


def textbook_counters() -> Counters:
    """A release of nvcc that makes other code of a kernel has a file with its counters."""
    (release,) = re.findall(r"release (\d+\.\d+)", output_of([nvcc(), "--version"]).decode())
    own = TEXTBOOK.with_name(f"textbook-{release}.tsv")
    return read_counters(TEXTBOOK) | (read_counters(own) if own.exists() else {})


def write_counters(path: Path, counters: Counters) -> None:
    rows = [[kernel, *(of[name] for name in METRICS)] for kernel, of in counters.items()]
    write_table(path, [["kernel", *METRICS], *rows])


def summary(probe: Probe, words: Sequence[int]) -> str:
    """Of an exact answer, a digest of every case. Of an approximate one, some cases whole."""
    if probe.bound is None:
        return hashlib.sha256(struct.pack(f"<{CASES}Q", *words)).hexdigest()[:12]
    return ",".join(f"{words[case]:x}" for case in KEPT_CASES)


def matches_summary(probe: Probe, words: Sequence[int], recorded: str) -> bool:
    if probe.bound is None:
        return summary(probe, words) == recorded
    theirs = [int(word, 16) for word in recorded.split(",")]
    return not disagreements(probe, [words[case] for case in KEPT_CASES], theirs)


def write_sample(outputs: Sequence[tuple[Batch, bytes]]) -> None:
    replaced = {batch.name for batch, _ in outputs}
    rows = [list(row.values()) for row in read_table(SAMPLE) if row["batch"] not in replaced]
    rows += [
        [batch.name, probe.name, summary(probe, words)]
        for batch, output in outputs
        for probe, words in batch.answers(output)
    ]
    write_table(SAMPLE, [["batch", "probe", "answer"], *rows])


def unlike_sample(batch: Batch, output: bytes) -> list[str]:
    """The probes that give another answer than the recorded one, which each must have."""
    recorded = {r["probe"]: r["answer"] for r in read_table(SAMPLE) if r["batch"] == batch.name}
    if recorded.keys() != {probe.name for probe in batch.probes}:
        raise ValueError(f"the recorded answers of {batch.name} are not of its probes")
    return [
        probe.name
        for probe, words in batch.answers(output)
        if not matches_summary(probe, words, recorded[probe.name])
    ]

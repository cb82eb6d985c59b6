"""The learner's wait, in a fresh copy of the course with nvcc present, on the simulator.

Times are by the clock, so nothing else should be running. From save to verdict is the whole of
`make check` on a file that has just been edited: the skeleton, which fails, and the solution. Each
is set against `nvcc -c` of the same file. Exercises can be named as arguments, such as 05.3.
"""

from __future__ import annotations

import dataclasses
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REPEATS = 3
MOST_FAILING_RATIO = 1
MOST_PASSING_RATIO = 3
MOST_MEBIBYTES = 768


@dataclasses.dataclass
class Usage:
    seconds: float
    cpu_seconds: float


@dataclasses.dataclass
class Wait:
    exercise: str
    nvcc: float  # seconds, for the solution
    ratios: tuple[float, float]  # of the failing verdict, and of the passing one
    mebibytes: float


def start(course: Path, *command: str | Path) -> subprocess.Popen[bytes]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("WW_", "MAKE"))}
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=course, env=environment, stdout=quiet, stderr=quiet)


def measure(course: Path, *command: str | Path, must_pass: bool = True) -> Usage:
    started = time.monotonic()
    process = start(course, *command)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if must_pass and process.returncode:
        sys.exit(f"This failed, so its time means nothing: {' '.join(map(str, command))}")
    return Usage(time.monotonic() - started, usage.ru_utime + usage.ru_stime)


def resident_bytes(process: int) -> int:
    """Of a process and all its descendants. Pages that they share are counted for each."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        lists = [file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return 0
    children = map(int, " ".join(lists).split())
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, children))


def peak_mebibytes(course: Path, *command: str) -> float:
    """Sampling takes a core's time, so this run is not one of those that are timed."""
    process, peak = start(course, *command), 0
    while process.poll() is None:
        peak = max(peak, resident_bytes(process.pid))
        time.sleep(0.002)
    return peak / (1 << 20)


def id_of(solution: Path) -> str:
    return ".".join(folder.split("-")[0] for folder in solution.parts[-3:-1])


def wait_for(course: Path, nvcc: str, solution: Path) -> Wait:
    answer = course / "chapters" / solution.relative_to(course / "solutions")
    check = ("make", "check", f"CH={id_of(solution)}", "BACKEND=sim")
    skeleton = answer.parent / ".skeleton" / answer.name
    needed = re.findall(r"\.capability = (\d+)", (answer.parent / "check.c").read_text())
    compiling = [nvcc, *(f"-arch=sm_{n}" for n in needed), "-c", str(answer), "-o", "bare.o"]

    def timed(source: Path) -> tuple[float, float]:
        """nvcc's seconds, and the ratio. Each check is set against the compile just before it."""
        bare, ratios = [], []
        for repeat in range(REPEATS):
            answer.write_text(f"{source.read_text()}// edit {repeat}\n")
            bare.append(measure(course, *compiling).seconds)
            ratios.append(measure(course, *check, must_pass=source == solution).seconds / bare[-1])
        return statistics.median(bare), statistics.median(ratios)

    (_, failing), (seconds, passing) = timed(skeleton), timed(solution)
    answer.write_text(f"{solution.read_text()}// the last edit\n")
    name = f"{id_of(solution)} {solution.stem}"
    return Wait(name, seconds, (failing, passing), peak_mebibytes(course, *check))


def fresh_copy(folder: Path) -> Path:
    course = folder / "course"
    shutil.copytree(
        ROOT, course, ignore=shutil.ignore_patterns("build", ".git", ".toolkit", ".progress")
    )
    for skeleton in course.glob("chapters/*/*/.skeleton/*"):
        shutil.copy(skeleton, skeleton.parents[1])
    if (ROOT / ".toolkit").exists():
        (course / ".toolkit").symlink_to(ROOT / ".toolkit")
    return course


def print_whole_checks(course: Path) -> None:
    print(f"{f'On {len(os.sched_getaffinity(0))} cores':44}{'seconds':>8}{'target':>8}  cores busy")
    for label, variables, target in [
        ("First make check CH=01, with the build", ["CH=01"], "15"),
        ("make check CH=all FROM=solutions", ["CH=all", "FROM=solutions"], "60"),
        ("The same again, all cached", ["CH=all", "FROM=solutions"], ""),
    ]:
        solved = "FROM=solutions" in variables
        usage = measure(course, "make", "check", "BACKEND=sim", *variables, must_pass=solved)
        busy = usage.cpu_seconds / usage.seconds
        print(f"{label:44}{usage.seconds:8.1f}{target:>8}{busy:12.1f}", flush=True)


def print_waits(course: Path, nvcc: str) -> None:
    print(f"\n{'Medians of ' + str(REPEATS):26} nvcc, s failing passing     MiB")
    waits = []
    for solution in sorted(course.glob("solutions/*/*/*.cu")):
        if sys.argv[1:] and id_of(solution) not in sys.argv[1:]:
            continue
        wait = wait_for(course, nvcc, solution)
        waits.append(wait)
        failing, passing = wait.ratios
        missed = failing > MOST_FAILING_RATIO or passing > MOST_PASSING_RATIO
        missed |= wait.mebibytes > MOST_MEBIBYTES
        print(
            f"{wait.exercise:26}{wait.nvcc:8.2f}{failing:8.2f}{passing:8.2f}"
            f"{wait.mebibytes:8.0f}{'  missed' * missed}",
            flush=True,
        )
    for i, (name, most) in enumerate(
        [("Failing", MOST_FAILING_RATIO), ("Passing", MOST_PASSING_RATIO)]
    ):
        ratios = [wait.ratios[i] for wait in waits]
        median = statistics.median(ratios)
        print(
            f"{name}, over nvcc -c: median {median:.2f}, worst {max(ratios):.2f} (target {most})."
        )
    most_memory = max(wait.mebibytes for wait in waits)
    print(f"Memory: at most {most_memory:.0f} MiB (target {MOST_MEBIBYTES}).")


def main() -> None:
    nvcc = subprocess.check_output(["sh", ROOT / "harness/setup/find-nvcc"], text=True).strip()
    with tempfile.TemporaryDirectory(prefix="warpwise-bench-") as folder:
        course = fresh_copy(Path(folder))
        if not sys.argv[1:]:
            print_whole_checks(course)
        print_waits(course, nvcc)


if __name__ == "__main__":
    main()

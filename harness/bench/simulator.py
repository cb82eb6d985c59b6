"""The simulator's speed and memory, beside Oclgrind and a plain C loop. Every check is on.

Times are CPU seconds from launch to completion, so compiling and copying are left out.
"""

from __future__ import annotations

import dataclasses
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "harness/bench/workloads"
REPEATS = 21
# Name, size, and a size that is at least ten times the work.
WORKLOADS = [
    ("vector_add", 1 << 20, 10 << 20),
    ("matrix_product", 128, 288),
    ("reduction", 1 << 20, 10 << 20),
    ("transpose", 1024, 3264),
]


@dataclasses.dataclass(order=True)
class Timing:
    seconds: float
    loop_seconds: float
    warp_instructions: int
    overhead: float  # bytes of bookkeeping for each byte of device memory


def output_of(*command: str | Path, **variables: str) -> str:
    environment = {**os.environ, **variables}
    return subprocess.check_output(command, cwd=SOURCES, env=environment, text=True).strip()


def build_for_warpwise(program: Path) -> None:
    library = ROOT / output_of(ROOT / "harness/setup/warpwise", "build")
    nvcc = output_of(ROOT / "harness/setup/find-nvcc")
    flags = ["-arch=compute_75", "-lineinfo", "-Xfatbin", "-compress=false", "-O3", "-g", "-c"]
    output_of(nvcc, *flags, "on_warpwise.cu", "-o", f"{program}.o")
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lwarpwise_sim"]
    output_of("g++", f"{program}.o", *linking, "-o", program)


def run_once(program: Path, name: str, size: int) -> Timing:
    result = program.with_suffix(".json")
    printed = output_of(program, name, str(size), WARPWISE_RESULT=str(result))
    overhead, seconds, loop_seconds = map(float, printed.split())
    instructions = json.loads(result.read_text())["totals"]["warp_instructions"]
    return Timing(seconds, loop_seconds, instructions, overhead)


def tenfold_growth(small: Timing, large: Timing) -> float:
    work = large.warp_instructions / small.warp_instructions
    return 10 / work * large.seconds / small.seconds


def on_warpwise(program: Path, name: str, size: int, larger: int) -> tuple[Timing, float]:
    """The median time, and how many times as long ten times the work takes.

    A shared machine has slow spells, so each run is compared with the one right after it.
    """
    pairs = [[run_once(program, name, n) for n in (size, larger)] for _ in range(REPEATS)]
    growth = statistics.median(tenfold_growth(small, large) for small, large in pairs)
    return sorted(small for small, _ in pairs)[REPEATS // 2], growth


def on_oclgrind(program: Path, name: str, size: int) -> float:
    printed = output_of("oclgrind", "--data-races", "--num-threads", "1", program, name, str(size))
    return float(printed.split()[0])


def measure(folder: Path) -> None:
    ours, theirs = folder / "on_warpwise", folder / "on_opencl"
    build_for_warpwise(ours)
    has_oclgrind = shutil.which("oclgrind") is not None
    if has_oclgrind:
        output_of("gcc", "-O3", "on_opencl.c", "-lOpenCL", "-o", theirs)
    else:
        print("Install oclgrind and ocl-icd-opencl-dev for the comparison with Oclgrind.")

    print("workload              ms  Oclgrind s   ratio  M warp instr/s  x C loop  10x work")
    for name, size, larger in WORKLOADS:
        small, growth = on_warpwise(ours, name, size, larger)
        oclgrind = on_oclgrind(theirs, name, size) if has_oclgrind else float("nan")
        rate = small.warp_instructions / small.seconds
        print(
            f"{name:16}{small.seconds * 1e3:8.1f}{oclgrind:12.1f}{oclgrind / small.seconds:8.0f}"
            f"{rate / 1e6:16.1f}{small.seconds / small.loop_seconds:10.0f}{growth:9.1f}x",
            flush=True,
        )
    print("Targets: a ratio of 100 (the goal is 500); ten times the work in twelve times the time.")
    overhead = run_once(ours, "vector_add", 1 << 24).overhead
    print(f"Checking a 16M-element vector add: {overhead:.2f} bytes per device byte (target: 4).")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))


if __name__ == "__main__":
    main()

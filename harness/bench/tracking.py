"""What following unset values costs a program that has none, in kernels and in host code."""

from __future__ import annotations

import statistics
import tempfile
from pathlib import Path

from simulator import ROOT, WORKLOADS, build_for_warpwise, library_of, output_of, run_once

PAIRS = 21
HOST_HOOKS = ["-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0", "-fno-plt"]


def in_kernels(folder: Path) -> None:
    program = build_for_warpwise("on_warpwise.cu", folder)
    print(f"One core, CPU time; the median of {PAIRS} pairs")
    print("workload          off ms   on ms    cost")
    for name, size, _ in WORKLOADS:
        pairs = [
            [
                run_once(program, name, size, CPU_TIME=1, WARPWISE_JOBS=1, WARPWISE_NO_UNSET=off)
                for off in (1, 0)
            ]
            for _ in range(PAIRS)
        ]
        off, on = (1e3 * statistics.median(t.seconds for t in column) for column in zip(*pairs))
        cost = statistics.median(on.seconds / off.seconds - 1 for off, on in pairs)
        print(f"{name:16}{off:8.1f}{on:8.1f}{cost:8.1%}", flush=True)
    print("Target: 10%.\n")


def in_host_code(folder: Path) -> None:
    library = library_of(ROOT)
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lwarpwise_sim"]
    programs = [folder / "plain", folder / "hooked"]
    for program, flags in zip(programs, ([], HOST_HOOKS)):
        output_of("g++", "-O0", *flags, "-c", "host_product.cpp", "-o", f"{program}.o")
        output_of("g++", f"{program}.o", *linking, "-o", program)
    print("A matrix product in host code, as `make run` compiles it, over the same without hooks")
    for way in ("arrays", "vectors"):
        pairs = [[float(output_of(program, way)) for program in programs] for _ in range(PAIRS)]
        print(f"{way:16}{statistics.median(hooked / plain for plain, hooked in pairs):8.2f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        in_kernels(Path(name))
        in_host_code(Path(name))


if __name__ == "__main__":
    main()

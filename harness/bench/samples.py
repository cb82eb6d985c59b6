"""The simulator's speed on NVIDIA's samples, which are not part of the course.

SAMPLES= names a copy of them: the folder that holds Common/ and Samples/. Each kernel is launched
until it has had a quarter of a second. Samples can be named as arguments, which lists their
kernels. With CPU_TIME=1 in the environment, only one core is tried.
"""

from __future__ import annotations

import collections
import dataclasses
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from simulator import CORES, ROOT, SOURCES, library_of, output_of

BUILT = ROOT / "build/samples"  # kept, since compiling takes longer than running
NAMES = (
    "alignedTypes binaryPartitionCG binomialOptions BlackScholes convolutionSeparable "
    "convolutionTexture dct8x8 dwtHaar1D dxtc eigenvalues fastWalshTransform FDTD3d "
    "fp16ScalarProduct histogram HSOpticalFlow matrixMul mergeSort quasirandomGenerator scalarProd "
    "scan shfl_scan SobolQRNG sortingNetworks stereoDisparity threadFenceReduction transpose "
    "reductionMultiBlockCG vectorAdd warpAggregatedAtomicsCG"
)
FOR_SM_80 = (
    "bf16TensorCoreGemm cudaTensorCoreGemm dmmaTensorCoreGemm immaTensorCoreGemm "
    "tf32TensorCoreGemm globalToShmemAsyncCopy"
)
# One launch of these would take minutes.
ARGUMENTS = {"FDTD3d": ["--dimx=96", "--dimy=96", "--dimz=96", "--timesteps=2"]}
MOST_BLOCKS = {"binomialOptions": 32, "dxtc": 256, "stereoDisparity": 2}
TILES_ON_A_SIDE = 64  # of the products on tensor cores, whose size is fixed in their source


@dataclasses.dataclass
class Work:
    instructions: int = 0
    seconds: float = 0

    def rate(self) -> float:
        return self.instructions / self.seconds / 1e6 if self.seconds else 0


def with_fewer_tiles(source: Path) -> Path:
    text, count = re.subn(
        rb"(#define [MNK]_TILES) \d+", rb"\1 %d" % TILES_ON_A_SIDE, source.read_bytes()
    )
    if not count:
        return source
    (BUILT / source.name).write_bytes(text)
    return BUILT / source.name


def build(folder: Path, common: Path, library: Path) -> Path:
    program = BUILT / folder.name
    if program.exists():
        return program
    BUILT.mkdir(parents=True, exist_ok=True)
    nvcc = output_of(ROOT / "harness/setup/find-nvcc")
    paths = sorted(folder.rglob("*"))
    sources = [with_fewer_tiles(path) for path in paths if path.suffix in (".cu", ".cpp")]
    capability = 80 if folder.name in FOR_SM_80.split() else 75
    flags = [f"-arch=compute_{capability}", "-lineinfo", "-Xfatbin", "-compress=false", "-O1", "-w"]
    includes = [f"-I{path}" for path in (common, folder, folder / "inc")]
    linking = "--wrap=cudaLaunchKernel,--wrap=__cudaLaunchKernel,--wrap=cudaLaunchCooperativeKernel"
    linked = ["-cudart", "none", "-Xlinker", linking, f"-L{library}", "-lwarpwise_sim"]
    sources.append(SOURCES / "first_launches.c")
    try:
        output_of(nvcc, *flags, *includes, *sources, *linked, "-o", program)
    except subprocess.CalledProcessError:
        sys.exit(f"{folder.name} does not compile with this nvcc; the cause is above.")
    return program


def run(program: Path, folder: Path, library: Path, jobs: int) -> dict[str, Work]:
    """By kernel: CPU time on one core, and time on the wall on several."""
    times, result = program.with_suffix(".times"), program.with_suffix(".json")
    variables = {
        "TIMES": times,
        "MOST_BLOCKS": MOST_BLOCKS.get(folder.name, 0),
        "WARPWISE_RESULT": result,
        "WARPWISE_JOBS": jobs,
        "LD_LIBRARY_PATH": library,
    }
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    scratch = BUILT / "scratch"  # for the files that a sample writes
    scratch.mkdir(exist_ok=True)
    result.unlink(missing_ok=True)
    (scratch / "data").unlink(missing_ok=True)
    (scratch / "data").symlink_to(folder / "data")
    command = [str(program), *ARGUMENTS.get(folder.name, [])]
    # With launches left out, a sample's own test of its results may fail.
    subprocess.run(command, cwd=scratch, env=environment, capture_output=True, check=False)
    kernels: dict[str, Work] = collections.defaultdict(Work)
    launches = json.loads(result.read_text())["launches"]
    for launch, line in zip(launches, times.read_text().splitlines() if launches else []):
        for work in kernels[launch["kernel"]], kernels[""]:
            work.instructions += launch["warp_instructions"]
            work.seconds += float(line.split()[jobs > 1])
    return kernels


def main() -> None:
    if not os.environ.get("WW_SAMPLES"):
        print("Left out, since SAMPLES= does not name a copy of NVIDIA's samples.")
        return
    copy = Path(os.environ["WW_SAMPLES"]).resolve()
    library = library_of(ROOT)
    runs = [(library, 1), (library, CORES)][: 1 if os.environ.get("CPU_TIME") else 2]
    if against := os.environ.get("WW_AGAINST"):
        runs.append((library_of(Path(against).resolve()), CORES))
    print("M warp instructions a second: by CPU time on one core, then on the wall")
    print(f"sample                        1 core {CORES:2} cores    other")
    for name in sys.argv[1:] or NAMES.split() + FOR_SM_80.split():
        folder = next(copy.glob(f"Samples/*/{name}"), None)
        if not folder:
            sys.exit(f"SAMPLES={copy} has no Samples/*/{name}.")
        program = build(folder, copy / "Common", library)
        results = [run(program, folder, *how) for how in runs]
        for kernel in sorted(results[0]) if sys.argv[1:] else [""]:
            rates = "".join(f"{result[kernel].rate():9.1f}" for result in results)
            print(f"{'  ' + kernel[:25] if kernel else name:27}{rates}", flush=True)
    print("Target: 10 M.")


if __name__ == "__main__":
    main()

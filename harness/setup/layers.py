"""Checks the harness's objects by their symbols: `layers.py BUILD_FOLDER`. `make lint` runs it.

A layer may use only itself and those before it, so there can be no cycle between layers. Calls and
paths that only Linux, glibc or ELF has stay in os/.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

# A file belongs to the longest of these that its path starts with.
LAYERS = (
    *("base", "os", "model"),
    *("sim/record", "sim/memory", "sim/ptx", "sim/passes", "sim/engine"),
    *("sim/observers", "sim/timing"),
    *("sim/runtime", "sim/runtime/watch", "sim/runtime/streams", "sim/runtime/api"),
    *("sim/runtime/graphs", "sim/runtime/blas"),
    *("runner", "judge", "report", "toolchain", "course", "cli"),
)
PLATFORM_CALL = re.compile(
    r"m(un|re)?map(64)?|mprotect|madvise|mincore|msync|s?brk|getpagesize|memfd_create|prctl|syscall"
    r"|(get|set|p)rlimit(64)?|pipe2|on_exit|sigaltstack|getauxval|sysinfo|malloc_usable_size"
    r"|strchrnul|memrchr|dl(open|sym|addr|_iterate_phdr)|(_Unwind|_*sched|inotify|epoll)_\w+"
)
PLATFORM_PATH = re.compile(rb"(?<![\w.-])(/proc/|/sys/)")
# It defines `read` and the like, which everything else means to get from the C library.
WRAPPERS = "sim/runtime/watch/file_calls.o"
WRAPPED_ELSEWHERE = "pthread_create"


def layer_of(name: str) -> str | None:
    return max((layer for layer in LAYERS if name.startswith(layer + "/")), key=len, default=None)


def symbols(folder: Path, names: list[str], which: str) -> list[tuple[str, str]]:
    """(object, symbol) for `--defined-only` or `--undefined-only`."""
    command = ["nm", "--portability", "--print-file-name", "--extern-only", which, *names]
    listing = subprocess.check_output(command, cwd=folder, text=True)
    return re.findall(r"^(.+?): (\S+)", listing, re.MULTILINE)


def problems(folder: Path, names: list[str]) -> list[str]:
    found = [f"{name}: add its folder to LAYERS" for name in names if not layer_of(name)]
    rank = {name: LAYERS.index(layer) for name in names if (layer := layer_of(name))}
    home: dict[str, str] = {}
    for name, symbol in symbols(folder, sorted(rank, key=rank.__getitem__), "--defined-only"):
        if name != WRAPPERS and symbol != WRAPPED_ELSEWHERE:
            home.setdefault(symbol, name)
    for name, symbol in symbols(folder, list(rank), "--undefined-only"):
        if symbol in home and rank[home[symbol]] > rank[name]:
            found.append(f"{name}: uses {symbol} of {home[symbol]}, which is in a later layer")
        elif PLATFORM_CALL.fullmatch(symbol) and layer_of(name) != "os":
            found.append(f"{name}: calls {symbol}, which belongs behind os/")
    for name in rank:
        if layer_of(name) != "os" and (path := PLATFORM_PATH.search((folder / name).read_bytes())):
            found.append(f"{name}: names a path in {path[1].decode()}, which belongs behind os/")
    return found


def main() -> int:
    folder, sources = Path(sys.argv[1]), Path(__file__).parents[1]
    built = (path.relative_to(folder) for path in sorted(folder.rglob("*.o")))
    current = [path for path in built if (sources / path).with_suffix(".c").exists()]
    found = problems(folder, [str(path) for path in current if path.parts[0] != "tests"])
    for problem in found:
        print(f"harness/{problem.replace('.o', '.c')}")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())

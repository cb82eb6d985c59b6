"""What the Python tests share: running make, CUDA programs, and scratch copies of the course.

run.py gives each test class a process of its own, so do costly work once, in setUpClass.
"""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "harness/tests/data"
TIMEOUT = 300  # seconds: only there so that a hang ends

sys.path.append(str(ROOT / "harness"))  # for the packages under test


def environment(changes=None):
    """Ours, less what an enclosing make put there. A value of None removes a variable."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("WW_", "MAKE", "MFLAGS"))
    }
    merged = {**inherited, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def run(command, cwd=ROOT, env=None, check=False, timeout=TIMEOUT, input="", **options):
    """subprocess.run, capturing text. `.output` is stdout and then stderr."""
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment(env),
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        check=False,
        **options,
    )
    result.output = result.stdout + result.stderr
    if check and result.returncode != 0:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.output}")
    return result


def make(*targets, cwd=ROOT, env=None, check=False, timeout=TIMEOUT, **variables):
    """make("check", CH="05", cwd=course)"""
    assignments = [f"{name}={value}" for name, value in variables.items()]
    return run(["make", *targets, *assignments], cwd, env, check, timeout)


def make_json(*targets, **arguments):
    """As make, with the result that JSON= wrote in `.json`."""
    path = scratch_folder() / "result.json"
    return _with_json(make(*targets, JSON=path, **arguments), path)


def run_cuda(file, **arguments):
    """`make run FILE=file`, with `.json`. Use Program to run one file many times."""
    return make_json("run", FILE=file, **arguments)


def findings(result, kind=None):
    """The findings of a run, or of all the exercises of a check, in a result with `.json`."""
    holders = result.json.get("exercises", [result.json])
    return [f for holder in holders for f in holder["findings"] if kind in (None, f["kind"])]


def _with_json(result, path):
    if not path.exists():
        raise AssertionError(f"{result.args} wrote no JSON:\n{result.output}")
    result.json = json.loads(path.read_text(encoding="utf-8"))
    return result


class Program:
    """CUDA files compiled once for the simulator: Program(DATA / "x.cu").run("scenario").json"""

    def __init__(self, *files, flags=(), link=()):
        self.path = scratch_folder() / "program"
        needs = re.match(r"// Needs -arch=sm_(\d+)", Path(files[0]).read_text(encoding="utf-8"))
        recipe = f"-arch=compute_{needs[1] if needs else 75} -lineinfo -Xfatbin -compress=false"
        recipe += " -cudart none -g -O0"
        if not any("sanitize" in flag for flag in (*flags, *link)):  # as `make run` sees host loads
            recipe += " -Xcompiler -fsanitize=thread,--param=tsan-instrument-func-entry-exit=0"
            recipe += ",-fno-plt"
            link = (*link, "-Wl,--wrap=memcmp")
        objects = []
        for index, file in enumerate(files):
            objects.append(self.path.with_name(f"{index}.o"))
            run(
                [nvcc(), *recipe.split(), *flags, "-c", file, "-o", objects[-1]],
                check=True,
            )
        build = build_folder()
        libraries = [f"-L{build}", f"-Wl,-rpath,{build}", "-lwarpwise_sim", "-lpthread"]
        run(["g++", *link, *objects, *libraries, "-o", self.path], check=True)

    def run(self, *arguments, env=None, **options):
        """`.json` is the simulator's own result, which `make run` draws its report from."""
        path = scratch_folder() / "result.json"
        env = {"WARPWISE_RESULT": path, **(env or {})}
        return _with_json(run([self.path, *arguments], env=env, **options), path)


@functools.cache
def nvcc():
    return Path(run([ROOT / "harness/setup/find-nvcc"], check=True).stdout.strip())


@functools.cache
def build_folder():
    """Builds the harness if need be, and returns the folder that holds it."""
    return ROOT / run([ROOT / "harness/setup/warpwise", "build"], check=True).stdout.strip()


@functools.cache
def _scratch_root():
    folder = Path(tempfile.mkdtemp(prefix="warpwise-test-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def scratch_folder():
    """A new empty folder, removed when the process ends."""
    return Path(tempfile.mkdtemp(dir=_scratch_root()))


def scratch_course(chapters=None, name="course", built=True):
    """A copy of the course as a new learner gets it: skeletons untouched, no progress, no git.

    `chapters` keeps only those numbers, as in ["01", "05"]. With `built`, the compiled harness and
    the toolkit come along, so that make has nothing to build there.
    """
    course = scratch_folder() / name

    def left_out(folder, names):
        if Path(folder) == ROOT:
            return {"build", ".git", ".toolkit", ".progress", ".mypy_cache", ".ruff_cache"}
        if chapters is not None and Path(folder) in (ROOT / "chapters", ROOT / "solutions"):
            return [n for n in names if n[:2].isdigit() and n[:2] not in chapters]
        return ["__pycache__"]

    shutil.copytree(ROOT, course, ignore=left_out, symlinks=True)
    for skeleton in course.glob("chapters/*/*/.skeleton/*"):
        shutil.copy(skeleton, skeleton.parents[1])
    if built:
        build = build_folder()
        tests = shutil.ignore_patterns("unit*", "*sanitized*")
        shutil.copytree(build, course / build.relative_to(ROOT), ignore=tests, symlinks=True)
        if (ROOT / ".toolkit").exists():
            (course / ".toolkit").symlink_to(ROOT / ".toolkit")
    return course


def require(*programs):
    """Skips the test, saying why, unless these are installed. In CI a skip is a failure."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        raise unittest.SkipTest(f"needs {' and '.join(missing)}")


@functools.cache
def _mock_driver_folder():
    folder = scratch_folder()
    source = DATA / "setup/mock_libcuda.c"
    run(["gcc", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"], check=True)
    return folder


def mock_gpu(**settings):
    """An `env` in which the GPU probe sees a mock driver: mock_gpu(driver=12020, free_mib=3)."""
    described = {f"MOCK_{name.upper()}": value for name, value in settings.items()}
    return {"LD_LIBRARY_PATH": _mock_driver_folder(), "CUDA_VISIBLE_DEVICES": None, **described}

"""Runs the tests, on all cores: `make test [ONLY="unit cli setup.Doctor"]`, `make test-slow`.

The work is cut into jobs, each a process: the CUnit tests, the same under the sanitizers, each
class of each AREA/test_*.py (slow_*.py with --slow), and `make verify` for each chapter. A word of
ONLY picks the job of that name, or else those that contain it, or else the single tests that do;
-WORD leaves jobs out. Jobs that were slow last time start first. Where CI is set, a skipped test
counts as failed.
"""

import contextlib
import dataclasses
import importlib
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import support
from support import ROOT

TESTS = Path(__file__).resolve().parent
TIMES = ROOT / "build/test-times.json"
JOB_TIMEOUT = 3600  # seconds: only there so that a hang ends
QUICK_CHAPTERS = ("01-",)  # the others are verified by `make test-slow`
UNIT_BINARIES = ("unit", "unit-sanitized")


@dataclasses.dataclass
class Outcome:
    passed: int = 0
    failed: int = 0
    skipped: list = dataclasses.field(default_factory=list)
    log: str = ""
    seconds: float = 0  # of CPU time


class Processes:
    """Runs commands in groups of their own, so that a time-out or Ctrl-C leaves none behind."""

    def __init__(self):
        self.running = set()
        self.stopped = False

    def run(self, command, env=None):
        """Returns an Outcome of one test, which passes if the command does."""
        if self.stopped:
            return Outcome(failed=1)
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                ["timeout", "--kill-after=5", str(JOB_TIMEOUT), *map(str, command)],
                cwd=ROOT,
                env=support.environment(env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self.running.add(process.pid)
            _, status, usage = os.wait4(process.pid, 0)
            self.running.discard(process.pid)
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            text = log.read().decode(errors="replace")
        if process.returncode == 124:
            text += f"\nStopped after {JOB_TIMEOUT} s."
        return Outcome(int(status == 0), int(status != 0), [], text, cpu_seconds(usage))

    def stop(self):
        self.stopped = True
        for group in list(self.running):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGINT)


processes = Processes()


def cpu_seconds(usage):
    return usage.ru_utime + usage.ru_stime


def run_counting(command, env=None):
    """For a command that ends with its own "N passed, N failed"."""
    outcome = processes.run(command, env)
    counts = re.search(r"^(\d+) passed, (\d+) failed$", outcome.log, re.MULTILINE)
    outcome.passed = int(counts[1]) if counts else 0
    outcome.failed = max(outcome.failed, int(counts[2]) if counts else 1)
    return outcome


def run_unit(target, *names):
    with_cunit = ["harness/setup/with", "cunit"]
    built = processes.run([*with_cunit, "harness/setup/warpwise", "build", target])
    if built.failed:
        return built
    options = {"UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}
    outcome = run_counting([*with_cunit, support.build_folder() / target, *names], options)
    outcome.seconds += built.seconds
    return outcome


def run_python(name, word=""):
    counts = support.scratch_folder() / "counts.json"
    outcome = processes.run([sys.executable, __file__, "--worker", name, word, counts])
    return (
        dataclasses.replace(outcome, **json.loads(counts.read_text()))
        if counts.exists()
        else dataclasses.replace(outcome, passed=0, failed=1)
    )


def run_verify(chapter):
    return run_counting(["make", "verify", f"CH={chapter}", "BACKEND=sim", "JOBS=1", "QUICK=1"])


class CountingResult(unittest.TextTestResult):
    passed = 0

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed += 1


def work(name, word, counts_file):
    area, name = name.split("/")
    sys.path.append(str(TESTS / area))
    unittest.defaultTestLoader.testNamePatterns = [f"*{word.rpartition('/')[2]}*"]
    suite = unittest.defaultTestLoader.loadTestsFromName(name)
    result = unittest.TextTestRunner(verbosity=0, resultclass=CountingResult).run(suite)
    counts = {
        "passed": result.passed,
        "failed": len(result.failures + result.errors + result.unexpectedSuccesses),
        "skipped": [f"{test.id()}: {reason}" for test, reason in result.skipped]
        + [f"{test.id()}: expected to fail" for test, _ in result.expectedFailures],
    }
    Path(counts_file).write_text(json.dumps(counts))


def python_tests(file):
    """{class: its tests}; or the file's name if it cannot be loaded, so that a job shows why."""
    name = f"{file.parent.name}/{file.stem}"
    sys.path.append(str(file.parent))
    try:
        members = vars(importlib.import_module(file.stem))
    except (Exception, SystemExit):  # noqa: BLE001
        return {name: []}
    return {
        f"{name}.{key}": tests
        for key, member in members.items()
        if isinstance(member, type) and issubclass(member, unittest.TestCase)
        if (tests := unittest.defaultTestLoader.getTestCaseNames(member))
    }


def find_jobs(slow):
    """{job: (function, argument)}, and {single test: its job}."""
    jobs, singles = {}, {}
    for file in sorted(TESTS.glob("*/slow_*.py" if slow else "*/test_*.py")):
        for name, tests in python_tests(file).items():
            jobs[name] = (run_python, name)
            singles.update({f"{name}.{test}": name for test in tests})
    if not slow:
        jobs.update({name: (run_unit, name) for name in UNIT_BINARIES})
        for file in sorted(TESTS.glob("*/*_test.c")):
            for test in re.findall(r"^TEST\((\w+)", file.read_text(), re.MULTILINE):
                singles[f"{file.parent.name}/{file.name} {test}"] = "unit"
    for chapter in sorted(ROOT.glob("chapters/[0-9]*")):
        if slow != chapter.name.startswith(QUICK_CHAPTERS):
            jobs[f"verify-{chapter.name}"] = (run_verify, chapter.name)
    return jobs, singles


def matches(word, jobs):
    return {word: jobs[word]} if word in jobs else {k: v for k, v in jobs.items() if word in k}


def choose_jobs(jobs, singles, words):
    left_out = [word[1:] for word in words if word.startswith("-")]
    chosen = {}
    for word in [word for word in words if not word.startswith("-")] or [""]:
        holders = {f"{job} ({word})": (*jobs[job], word) for job in matches(word, singles).values()}
        if not (found := matches(word, jobs) or holders):
            sys.exit(f"No test's name contains '{word}'. There are:\n  " + "\n  ".join(jobs))
        chosen.update(found)
    return {name: job for name, job in chosen.items() if not any(word in name for word in left_out)}


def run_jobs(jobs, last_times):
    outcomes = {}
    order = sorted(jobs, key=lambda name: -last_times.get(name, 10))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        names = {pool.submit(*jobs[name]): name for name in order}
        try:
            for future in as_completed(names):
                outcome = outcomes[names[future]] = future.result()
                print(f"{'FAIL' if outcome.failed else 'ok':4} {names[future]}", flush=True)
                if outcome.failed:
                    print(f"{'':=^80}\n{outcome.log.strip()}\n{'':=^80}", flush=True)
        except KeyboardInterrupt:
            processes.stop()
            sys.exit(130)
    return outcomes


def summarise(outcomes, seconds):
    """Prints the failures, the slowest jobs, the skips and the totals. Returns how many failed."""
    for name in (name for name, outcome in outcomes.items() if outcome.failed):
        print(f"Failed {name}; its output is above.")
    cpu = cpu_seconds(resource.getrusage(resource.RUSAGE_CHILDREN))
    print(f"\nTook {seconds:.0f} s, and {cpu:.0f} s of CPU time. The slowest:")
    for name in sorted(outcomes, key=lambda name: -outcomes[name].seconds)[:8]:
        print(f"{outcomes[name].seconds:8.1f} s  {name}")
    failed = sum(outcome.failed for outcome in outcomes.values())
    skipped = [skip for outcome in outcomes.values() for skip in outcome.skipped]
    for skip in skipped:
        print(f"Skipped {skip}")
    if skipped and os.environ.get("CI"):
        print("CI must run every test, so each skip counts as a failure.")
        failed += len(skipped)
    print(f"{sum(outcome.passed for outcome in outcomes.values())} passed, {failed} failed")
    return failed


def main(arguments):
    if arguments[:1] == ["--worker"]:
        return work(*arguments[1:])
    started = time.monotonic()
    words = [word for word in arguments if word != "--slow"]
    jobs = choose_jobs(*find_jobs("--slow" in arguments), words + os.getenv("WW_ONLY", "").split())
    if subprocess.call([ROOT / "harness/setup/warpwise", "build"], stdout=subprocess.DEVNULL):
        print("The harness does not build.\n0 passed, 1 failed")
        return 1
    times = {}
    with contextlib.suppress(OSError, ValueError):
        times = json.loads(TIMES.read_text())
    outcomes = run_jobs(jobs, times)
    TIMES.parent.mkdir(exist_ok=True)
    TIMES.write_text(json.dumps(times | {name: o.seconds for name, o in outcomes.items()}))
    return int(summarise(outcomes, time.monotonic() - started) > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

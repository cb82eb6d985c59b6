"""`make grade`. Whatever can be refused is refused before the first answer is checked."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..checking import slurm
from ..checking.checker import Checker, Toolchain, open_checker
from ..checking.local import run_locally
from ..checking.sandbox import isolation_from_options
from ..checking.trial import try_every_exercise
from ..checking.verdicts import JobMaker, Settings, Store, Verdict
from ..common import (
    ROOT,
    Refusal,
    choice,
    count_option,
    number,
    option,
    path_option,
    plural,
    say,
    warn,
)
from ..course import Course
from ..inputs.adjustments import read_adjustments
from ..inputs.answers import Picker
from ..inputs.assignment import Assignment, assignment_from_options
from ..inputs.gradebook import Gradebook
from ..inputs.roster import Roster
from ..inputs.students import Roll, Student
from ..inputs.tree import read_tree
from . import outputs
from .entering import enter_grades
from .feedback import Conditions
from .lateness import mark_lateness
from .ledger import STATE, Ledger
from .scoring import Row, counted, points_for, unmarked_row
from .similarity import flag_answers

MEMORY_MB = {"sim": 1024, "gpu": 16384}
SLURM_TASKS_AT_ONCE = 20


def _read_submissions(submissions: Path, out: Path, assignment: Assignment) -> list[Student]:
    names = [exercise.name for exercise in assignment.course.exercises]
    roll = Roll(read_tree(submissions, out), names, count_option("DEPTH", 0))
    if not roll.students:
        raise Refusal(f"there is no submission in {submissions}")
    if roll.ignored:
        say(f"Not a submission: {', '.join(roll.ignored[:5])}" + ", ..." * (len(roll.ignored) > 5))
    sources = " and ".join(sorted({student.source for student in roll.students}))
    say(
        f"Submissions: {len(roll.students)}, named by {sources.title().replace('Folder', 'folder')}"
    )
    return roll.students


def _adjustments_file(ledger: Ledger) -> Path | None:
    """A regrade that forgot the variable would take back every extension in silence."""
    if option("ADJUSTMENTS"):
        is_dropped = option("ADJUSTMENTS").lower() == "none"
        ledger.adjustments = "" if is_dropped else str(path_option("ADJUSTMENTS"))
    elif ledger.adjustments:
        say(f"Adjustments: {ledger.adjustments}, as last time (ADJUSTMENTS=none drops them)")
    return Path(ledger.adjustments) if ledger.adjustments else None


def _previous_gradebook(out: Path, book: Gradebook | None) -> Gradebook | None:
    path = out / "gradebook.csv"
    try:
        return Gradebook(path, book.heading) if book and path.exists() else None
    except Refusal:
        return None  # It is another assignment's.


def secrets_of(course: Course, paths: list[Path]) -> tuple[str, ...]:
    """An instructor may have solved exercises in place, and build/ holds their compiled answers."""
    names = ("solutions", "chapters", "build", ".git", ".progress", "harness/tests")
    found = [*(ROOT / name for name in names), *filter(None, [course.private]), *paths]
    return tuple(dict.fromkeys(str(path) for path in found if path.exists()))


def _cores() -> int:
    return len(os.sched_getaffinity(0))


def _settle_backend(checker: Checker, assignment: Assignment, site: list[str] | None) -> str:
    """Decides, once for the class, which gates count. Returns the name of the GPU, if any."""
    settings = checker.settings
    if site is not None:  # A login node has no GPU.
        checker.settings = replace(settings, backend="sim")
    trial = try_every_exercise(
        checker, assignment, count_option("JOBS", _cores()) if site is None else 1
    )
    backend = settings.backend
    if backend == "auto":
        backend = "gpu" if slurm.asks_for_gpu(site or []) else trial.backend
    memory = count_option("MEMORY_MB", MEMORY_MB[backend])
    checker.settings = replace(settings, backend=backend, memory_mb=memory)
    gates = "correct, technique and speed" if backend == "gpu" else "correct and technique"
    say(f"Back end: {backend}{f' ({trial.device})' * bool(trial.device)}, so {gates} count")
    return trial.device


class Runner(NamedTuple):
    site: list[str] | None  # sbatch's options, or None for this machine
    workers: int


def _choose_runner() -> Runner:
    if choice("RUNNER", option("RUNNER") or "local", ("local", "slurm")) == "slurm":
        site = slurm.site_options(option("SLURM_OPTIONS"))
        return Runner(site, count_option("JOBS", SLURM_TASKS_AT_ONCE))
    if option("SLURM_OPTIONS"):
        raise Refusal("SLURM_OPTIONS needs RUNNER=slurm")
    return Runner(None, count_option("JOBS", _cores()))


def _check_class(
    rows: list[Row],
    assignment: Assignment,
    checker: Checker,
    runner: Runner,
    nvcc: str,
    store: Store,
) -> None:
    site, workers = runner
    device = _settle_backend(checker, assignment, site)
    maker = JobMaker(assignment.course, checker.settings, nvcc, device)
    seeds = [(mark, row.seed) for row in rows for mark in row.marks if mark.answer.files]
    marks = [mark for mark, _ in seeds]
    jobs = [maker.job(mark.exercise, mark.answer.files, seed) for mark, seed in seeds]
    distinct = list({job.key: job for job in jobs}.values())
    pending = [job for job in distinct if not store.has(job.key)]
    kept = len(distinct) - len(pending)
    say(
        f"Answers: {len(jobs)}, {len(distinct)} distinct; {kept} unchanged, {len(pending)} to check"
    )
    if pending and site is not None:
        slurm.Array(checker.settings, nvcc, site, workers).run(pending, store)
    elif pending:
        run_locally(checker, pending, store, workers)
    for mark, job in zip(marks, jobs):
        mark.verdict = store.load(job.key) or Verdict(trouble="its verdict could not be read")
        mark.points = points_for(mark, assignment)


def _list_outputs(rows: list[Row], assignment: Assignment, out: Path) -> None:
    real = counted(rows)
    mean = number(sum(row.total for row in real) / len(real))
    noted = sum(bool(row.note(assignment)) for row in rows)
    say(f"\n{plural(len(real), 'student')}, mean {mean} of {number(assignment.maximum)}. In {out}:")
    for name, what in (
        ("grades.csv", f"{plural(noted, 'row')} with a note to read"),
        ("gradebook.csv", "your gradebook, filled in, to upload"),
        ("class.html", "the commonest mistakes, and flags"),
        ("feedback/", "a text for each student"),
        ("feedback.zip", "those texts, to upload in bulk"),
        ("answers/", "what was graded, laid out for MOSS or JPlag"),
    ):
        if (out / name).exists():
            say(f"  {name:14} {what}")


def _warn(rows: list[Row], assignment: Assignment, roster: Roster, book: Gradebook | None) -> None:
    unclear = [r for r in rows if any(m.answer.note.startswith("ambiguous") for m in r.marks)]
    roster.warn("0 for versions of which none is the latest", [r.student.name for r in unclear])
    above = [row.student.name for row in rows if row.total > assignment.maximum]
    roster.warn(f"adjusted to above the assignment's {number(assignment.maximum)} points", above)
    for warning in roster.warnings:
        warn(warning)
    if book and not book.scale and not book.is_new_column:
        warn(
            f"the gradebook has no Points Possible or maximum for '{book.heading}', so its grades "
            f"are out of {number(assignment.maximum)}. Set that there before you upload"
        )
    if book and (kept := [row for row in rows if row.kept]):
        ours = (book.cell_for(row.total, assignment.maximum) for row in kept)
        lines = "".join(f"\n  {r.student.name}: {r.kept}, not {o}" for r, o in zip(kept, ours))
        warn(f"these grades stay as the gradebook has them (OVERWRITE=1 replaces them):{lines}")


def _exit_status(rows: list[Row]) -> int:
    troubles = [mark.trouble for row in rows for mark in row.marks if mark.trouble]
    if troubles:
        warn(f"{plural(len(troubles), 'answer')} NOT GRADED; run this again. First: {troubles[0]}")
    return 1 if troubles else 0


def _settings(assignment: Assignment, isolation: str, secrets: list[Path]) -> Settings:
    return Settings(
        backend=assignment.backend,
        speedup_scale=assignment.speedup_scale,
        memory_mb=count_option("MEMORY_MB", MEMORY_MB["gpu"]),
        isolation=isolation,
        private_course=str(assignment.course.private or ""),
        secrets=secrets_of(assignment.course, secrets),
    )


def grade() -> int:
    submissions = path_option("SUBMISSIONS")
    if not submissions:
        raise Refusal("say what to grade: make grade SUBMISSIONS=zip-or-folder CH=05 OUT=folder")
    out = path_option("OUT") or ROOT / "build/grades"
    assignment, runner = assignment_from_options(), _choose_runner()
    overwrite = choice("OVERWRITE", option("OVERWRITE") or "0", ("0", "1")) == "1"
    export = path_option("GRADEBOOK")
    book = Gradebook(export, option("COLUMN"), assignment.heading) if export else None
    previous = _previous_gradebook(out, book)
    ledger = Ledger.load(out, previous)
    adjusted = _adjustments_file(ledger)
    adjustments = read_adjustments(adjusted, assignment.due) if adjusted else []
    roster = Roster(_read_submissions(submissions, out, assignment), book, adjustments)
    picker = Picker(assignment.exercises, assignment.course.exercises)
    rows = [unmarked_row(student, picker, assignment) for student in roster.students]
    mark_lateness(rows, assignment, ledger)
    if book:
        say(f"Gradebook: {book.describe(assignment.maximum)}")
    isolation, toolchain = isolation_from_options(), Toolchain()
    assignment.require_nvcc(toolchain.version)
    inputs = [path for path in (submissions, export, adjusted, path_option("ASSIGNMENT")) if path]
    with outputs.claim(out, inputs):
        settings = _settings(
            assignment, isolation, [out, toolchain.build.parent / "cache", *inputs]
        )
        store = Store(out / STATE / "verdicts")
        with open_checker(toolchain, settings) as checker:
            _check_class(rows, assignment, checker, runner, toolchain.version, store)
        flag_answers(rows, assignment.course, assignment.exercises)
        if book:
            enter_grades(book, previous, rows, assignment, ledger, overwrite)
        conditions = Conditions(checker.settings, toolchain.version)
        outputs.write_outputs(out, rows, assignment, conditions, book, ledger)
    _list_outputs(rows, assignment, out)
    _warn(rows, assignment, roster, book)
    return _exit_status(rows)

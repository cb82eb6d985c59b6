"""A copy of the course that can be given away, as files in memory.

It has the harness, and the folders of the assigned exercises and of their chapters, less whatever
is private or could be an answer. Each answer file is its skeleton, even if the instructor has
solved it in place. proof.py then looks for what these rules let through.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ..common import ROOT, fill_template
from ..course import Course, Exercise
from ..inputs.assignment import Assignment

Bundle = dict[str, bytes]

NOT_FOR_STUDENTS = (
    "harness/tests",
    "harness/bench",
    "harness/templates",
    "harness/classroom/targets.mk",
)
AUTHORS_TARGETS = "test test-slow lint bench validate fuzz verify new-chapter new-exercise"
INSTRUCTORS_TARGETS = "handout grade gradescope"
PRIVATE = re.compile(r"(.*/)?private/.*", re.I)
ANSWERS = re.compile(r"(.*/)?(solutions?|right|wrong)(/.*|\.\w+)", re.I)
CUDA_SOURCE = re.compile(r".*\.cu\b[^/]*", re.I)
LEFTOVER = re.compile(r"\..*|__pycache__|.*(~|\.(bak|orig|rej|swp|o|ipynb))|#.*#")
LINK = re.compile(r"(?<![\w\]])!?\[([^\]]*)\]\(([^)#\s:]+)(#[^)\s]*)?\)")


def files_in(folder: Path, under: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        name = f"{under}/{path.name}"
        if LEFTOVER.fullmatch(path.name) or name in NOT_FOR_STUDENTS:
            continue
        if path.is_file():
            yield name, path.read_bytes()
        elif not path.is_symlink():
            yield from files_in(path, name)


def _laid_over(course: Course, folder: str) -> Bundle:
    """By their paths within `folder`."""
    files = (file for root in course.roots(folder) for file in files_in(root / folder, ""))
    return {name[1:]: content for name, content in files if not ANSWERS.fullmatch(name)}


def _lesson(course: Course, exercise: Exercise) -> Iterator[tuple[str, bytes]]:
    chapter = f"chapters/{exercise.place.parent}"
    for name, content in _laid_over(course, chapter).items():
        is_stray = "/" not in name and CUDA_SOURCE.fullmatch(name)
        if not (is_stray or PRIVATE.fullmatch(name) or re.match(r"\d+-[^/]*/", name)):
            yield f"{chapter}/{name}", content


def _exercise(
    assignment: Assignment, exercise: Exercise, private: bool
) -> Iterator[tuple[str, bytes]]:
    folder = f"chapters/{exercise.place}"
    for name, content in _laid_over(assignment.course, folder).items():
        if not CUDA_SOURCE.fullmatch(name) and (private or not PRIVATE.fullmatch(name)):
            is_cut = name == "README.md" and not assignment.hints
            yield f"{folder}/{name}", _without_hints(content) if is_cut else content
    for place in (folder, f"{folder}/.skeleton"):
        yield f"{place}/{exercise.file_name}", exercise.skeleton.read_bytes()


def _without_hints(task: bytes) -> bytes:
    return re.sub(rb"(?ms)^## Hints\s*$.*?(?=^## |\Z)", b"", task).rstrip() + b"\n"


def _withdraw_authors_targets(bundle: Bundle) -> None:
    """They need what is left out, so they leave `make help` and say so when they are asked for."""
    rule = rf"(?m)^({AUTHORS_TARGETS.replace(' ', '|')}):.* ## .*\n(\t.*\n)*".encode()
    for name in [name for name in bundle if name.endswith(("Makefile", "targets.mk"))]:
        bundle[name] = re.sub(rule, b"", bundle[name])
    targets = f"{AUTHORS_TARGETS} {INSTRUCTORS_TARGETS}"
    bundle["Makefile"] += fill_template("withdrawn.mk", targets=targets).encode()


def course_bundle(assignment: Assignment, for_grading: bool = False) -> Bundle:
    """Only a copy for grading has each exercise's private/, with its hidden cases and data."""
    bundle = {name: (ROOT / name).read_bytes() for name in ("Makefile", "LICENSE")}
    bundle.update(files_in(ROOT / "harness", "harness"))
    _withdraw_authors_targets(bundle)
    for exercise in assignment.exercises:
        bundle.update(_lesson(assignment.course, exercise))
        bundle.update(_exercise(assignment, exercise, for_grading))
    return bundle


def unlink_what_is_absent(bundle: Bundle) -> None:
    """A link to a chapter or a solution that is not handed out becomes plain text."""
    present = {*bundle, *(str(folder) for name in bundle for folder in Path(name).parents)}

    def mend(name: str) -> bytes:
        def replacement(link: re.Match[str]) -> str:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link[2])))
            return link[0] if target in present else link[1]

        text = bundle[name].decode(errors="surrogateescape")
        return LINK.sub(replacement, text).encode(errors="surrogateescape")

    bundle.update({name: mend(name) for name in bundle if name.endswith(".md")})

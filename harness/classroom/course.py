"""The course as the checker sees it, with COURSE laid over ours."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .common import ROOT, Refusal


@dataclass(frozen=True)
class Exercise:
    id: str
    place: Path  # 05-shared-memory/3-dot
    skeleton: Path
    private: Path | None = field(default=None, compare=False)  # the COURSE it was found with

    @property
    def file_name(self) -> str:
        return self.skeleton.name

    @property
    def name(self) -> str:
        return self.skeleton.stem

    @property
    def chapter(self) -> str:
        return self.id.partition(".")[0]

    @property
    def number(self) -> str:
        return self.id.partition(".")[2]


def _ask(private: Path | None, ch: str = "", ex: str = "", among: str = "") -> Any:
    variables = {"WW_COURSE": str(private or ""), "WW_CH": ch, "WW_EX": ex, "WW_AMONG": among}
    done = subprocess.run(
        ["sh", str(ROOT / "harness/course/describe")],
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise Refusal(done.stderr.strip())
    return json.loads(done.stdout)


def _exercises(listed: list[dict[str, str]], private: Path | None) -> list[Exercise]:
    found = (Exercise(e["id"], Path(e["place"]), ROOT / e["skeleton"], private) for e in listed)
    return [exercise for exercise in found if exercise.skeleton.is_file()]


@cache
def default_weights() -> Mapping[str, float]:
    return {gate: float(weight) for gate, weight in _ask(None)["weights"].items()}


class Course:
    """A file under COURSE hides ours at that path, and a folder hides ours of that number."""

    def __init__(self, private: Path | None = None) -> None:
        self.private = private
        course = _ask(private)
        self.chapters = {c["id"]: c["name"] for c in course["chapters"]}
        self.exercises = _exercises(course["exercises"], private)
        self._own_chapters = {c["name"] for c in course["chapters"] if c["is_private"]}

    def roots(self, folder: str) -> list[Path]:
        """Where the files of a folder such as chapters/05-shared-memory are. The last wins."""
        if not self.private:
            return [ROOT]
        is_own = folder.split("/")[1] in self._own_chapters
        return [self.private] if is_own else [ROOT, self.private]

    def files(self, folder: str, pattern: str) -> dict[str, Path]:
        """What matches in `folder`, by its path from the top of the course."""
        return {
            path.relative_to(root).as_posix(): path
            for root in self.roots(folder)
            for path in sorted((root / folder).glob(pattern))
        }

    def select(self, words: str) -> list[Exercise]:
        """The exercises that a list such as `05.3, 1, shared` names, in that order."""
        # Where a word could mean either, an assignment means the exercise, and not the chapter.
        files = {e.name: e.file_name for e in self.exercises}
        listed = ",".join(files.get(w, w) for w in re.findall(r"[^\s,;]+", words.lower()))
        chosen = _exercises(_ask(self.private, listed)["selected"], self.private)
        if listed and not chosen:
            raise Refusal(f"'{words}' has no exercises")
        return chosen


def pick(exercises: list[Exercise], words: str) -> list[Exercise]:
    """Those of `exercises` that EX names, by number, id or name."""
    private = exercises[0].private if exercises else None
    among = " ".join(e.id for e in exercises)
    return _exercises(_ask(private, ex=words, among=among)["selected"], private)

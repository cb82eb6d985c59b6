"""Every program in data/mistakes gets the findings that it is marked with, and no other error.

`// expect: KIND` marks a line that a finding of that kind must name. Words in quotes after it must
be in the finding's text. A program named ok_* must exit with 0, and get no error or warning.
One named once_* must get no more than one.
A file may hold several programs (data/scenarios.h). A mark then belongs to the scenario that it is
in, or else to the next one.
"""

import functools
import re
import unittest

from support import DATA, Program

FILES = sorted(file for file in (DATA / "mistakes").glob("*.cu") if "slow_" not in file.name)
compiled = functools.cache(Program)


def programs_in(file):
    """{scenario, or None for a whole file: [(line, kind, words)]}"""
    programs, marks, scenario = {}, [], None
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if found := re.match(r"SCENARIO\((\w+)\)", line):
            scenario = found[1]
        if found := re.search(r'// expect: ([a-z-]+)(?: "(.*)")?', line):
            marks.append((number, found[1], found[2] or ""))
        if scenario and line == "}":
            programs[scenario], marks, scenario = marks, [], None
    assert not (programs and marks), f"{file} has marks after its last scenario"
    return programs or {None: marks}


def is_marked(finding, file, line, kind, words):
    places = [(at["file"], at["line"]) for at in finding["locations"]]
    text = f"{finding['message']} {finding.get('cause', '')}"
    return finding["kind"] == kind and (str(file), line) in places and words in text


def test_for(file, scenario, marks):
    def test(self):
        result = compiled(file).run(*[scenario] if scenario else [])
        found = result.json["findings"]
        if (scenario or file.name).startswith("ok_"):
            self.assertEqual([f for f in found if f["severity"] != "advice"], [])
            self.assertEqual(result.returncode, 0, result.output)
            return
        self.assertTrue(marks, "nothing is marked")
        self.assertNotEqual(result.returncode, 3, result.output)
        for mark in marks:
            self.assertTrue(any(is_marked(f, file, *mark) for f in found), f"{mark} in {found}")
        kinds = {kind for _, kind, _ in marks}
        others = [f for f in found if f["severity"] == "error" and f["kind"] not in kinds]
        self.assertEqual(others, [])
        if (scenario or "").startswith("once_"):
            self.assertEqual(len([f for f in found if f["severity"] != "advice"]), 1, found)

    return test


def tests_of(files):
    return {
        f"test_{file.stem}" + (f"__{scenario}" if scenario else ""): test_for(file, scenario, marks)
        for file in files
        for scenario, marks in programs_in(file).items()
    }


# Two classes, because each class gets a process of its own.
FirstHalf = type("FirstHalf", (unittest.TestCase,), tests_of(FILES[0::2]))
SecondHalf = type("SecondHalf", (unittest.TestCase,), tests_of(FILES[1::2]))

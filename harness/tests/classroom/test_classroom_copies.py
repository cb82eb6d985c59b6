"""The copies of the course that leave an instructor's hands: the handout and the autograder."""

import re
import unittest
import zipfile

from classes import (
    DOT,
    FIXTURES,
    Gradescope,
    folder_of,
    lend_build,
    mischievous,
    prying,
    unzipped,
    vector_add,
)
from classroom.copies.bundle import course_bundle
from classroom.copies.handout import student_copy
from classroom.copies.proof import refuse_solutions_in
from classroom.course import Course
from classroom.inputs.assignment import Assignment
from support import ROOT, make, make_json, run, scratch_course, scratch_folder

ASSIGNMENT = FIXTURES / "assignment.ini"


def contents(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


class Handout(unittest.TestCase):
    def test_no_file_holds_a_solution_or_a_sample_answer(self):
        course = scratch_course(built=False)
        for solution in course.glob("solutions/*/*/*.cu"):  # solved in place, with a spare copy
            folder = course / "chapters" / solution.parent.relative_to(course / "solutions")
            for name in (solution.name, "mine.cu", f"{solution.name}.bak", "old.cu.txt"):
                (folder / name).write_bytes(solution.read_bytes())
        laid_over = Course(course)
        assignment = Assignment(laid_over, exercises=laid_over.exercises)
        files = student_copy(assignment)
        refuse_solutions_in(files, assignment)
        left_out = r"/(solutions|right|wrong|tests|bench|templates|\.git)/"
        self.assertEqual([name for name in files if re.search(left_out, name)], [])

        def code(source):
            return re.sub(rb"//.*|\s", b"", source)

        skeletons = {code(e.skeleton.read_bytes()) for e in Course().exercises}
        everything = b"\0".join(map(code, files.values()))
        answers = list(ROOT.glob("solutions/**/*.cu"))
        self.assertGreater(len(answers), 50)
        for answer in answers:
            if code(answer.read_bytes()) not in skeletons:
                self.assertFalse(code(answer.read_bytes()) in everything, answer)

    def test_unpacked_it_runs_on_its_own(self):
        out = scratch_folder() / "week 2"
        make("handout", ASSIGNMENT=ASSIGNMENT, OUT=out, check=True)
        self.assertNotIn(b"918273645", b"".join(contents(f"{out}.zip").values()))
        on_disk = {f"week 2/{p.relative_to(out)}": p for p in out.rglob("*") if p.is_file()}
        self.assertEqual(contents(f"{out}.zip"), {n: p.read_bytes() for n, p in on_disk.items()})
        copy = unzipped(f"{out}.zip", scratch_folder()) / "week 2"
        lend_build(copy)
        (copy / "chapters/01-host-and-device/1-vector-add/vector_add.cu").write_text(vector_add(""))
        workflow = (copy / ".github/workflows/check.yml").read_text()
        result = make_json(*re.search(r"run: make (.*)", workflow)[1].split(), cwd=copy)
        found = [(exercise["id"], exercise["status"]) for exercise in result.json["exercises"]]
        self.assertEqual(found, [("05.3", "todo"), ("01.1", "passed")])
        self.assertIn("no hints", make("hint", cwd=copy).stdout)
        self.assertIn("no solution", make("check", FROM="solutions", cwd=copy).stderr)
        for target in ("test", "validate", "fuzz"):
            self.assertIn("student's copy", make(target, cwd=copy).stderr)
        self.assertNotRegex(make("help", cwd=copy).stdout, "make (test|verify|grade|validate|fuzz)")
        for page in copy.glob("**/*.md"):
            prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
            for link in re.findall(r"\]\(([^)#:]+)[)#]", prose):
                self.assertTrue((page.parent / link).exists(), f"{page}: {link}")

    def test_it_replaces_only_its_own_untouched_files(self):
        out = scratch_folder() / "handout"
        make("handout", CH="01.1", OUT=out, check=True)
        run(["git", "init", out], check=True)
        (out / "syllabus.md").write_text("mine")
        self.assertIn("syllabus.md", make("handout", CH="02.1", OUT=out, check=True).stderr)
        self.assertEqual([path.name[:2] for path in (out / "chapters").iterdir()], ["02"])
        self.assertTrue((out / ".git/HEAD").exists() and (out / "syllabus.md").exists())
        (out / "README.md").write_text("my own words")
        self.assertIn("was added or changed", make("handout", CH="02.1", OUT=out).stderr)
        self.assertEqual((out / "README.md").read_text(), "my own words")

    def test_a_copy_that_holds_or_fails_a_solution_is_not_written(self):
        folder = "chapters/05-shared-memory/3-dot"
        renamed = (DOT / "dot.cu").read_text().replace("sums", "mine")
        check = '#include "private/n.h"\n' + (ROOT / folder / "check.c").read_text()
        for files, reason in (
            ({"notes.txt": f"For the TAs:\n{renamed}"}, "notes.txt holds a solution of 05.3"),
            ({"check.c": check, "private/n.h": ""}, "05.3 fails in the copy"),
        ):
            course = folder_of({f"{folder}/{name}": text for name, text in files.items()})
            result = make("handout", CH="05.3", COURSE=course, OUT=course / "out")
            self.assertIn(reason, result.stderr)
            self.assertEqual(list(course.glob("out*")), [])

    def test_data_and_headers_go_along_and_private_files_only_to_the_grader(self):
        chapter = "chapters/05-shared-memory"
        public = ["3-dot/cat.pgm", "3-dot/data/graph.txt", "3-dot/helpers.cuh", "table.csv"]
        never = ["private/exam.md", "3-dot/private/model.cu", "3-dot/solution.md"]
        names = [*public, *never, "3-dot/private/cases.h"]
        course = Course(folder_of({f"{chapter}/{name}": "x" for name in names}))
        assignment = Assignment(course, exercises=course.select("05.3"))
        for bundle, wanted in (
            (student_copy(assignment), public),
            (course_bundle(assignment, for_grading=True), [*public, names[-1]]),
        ):
            self.assertEqual([name for name in names if f"{chapter}/{name}" in bundle], wanted)

    def test_a_private_chapter_with_the_name_of_ours_gets_none_of_our_files(self):
        chapter = "chapters/12-irregular-data"
        theirs = ["README.md", "1-exam/README.md", "1-exam/check.c", "1-exam/.skeleton/exam.cu"]
        course = Course(folder_of({f"{chapter}/{name}": "x" for name in theirs}))
        bundle = course_bundle(Assignment(course, exercises=course.select("12")))
        given = {name[len(chapter) + 1 :] for name in bundle if name.startswith(chapter)}
        self.assertEqual(given, {*theirs, "1-exam/exam.cu"})


class Autograder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.archive = scratch_folder() / "autograder.zip"
        make("gradescope", ASSIGNMENT=ASSIGNMENT, OUT=cls.archive, check=True)
        cls.service = Gradescope(cls.archive, scratch_folder(), {"WW_PORTABLE": 0})
        lend_build(cls.service.source)
        cls.service.set_up()

    def scores(self, results):
        for test in results["tests"]:
            self.assertEqual((test["output_format"], test["visibility"]), ("text", "visible"))
        self.assertEqual(results["score"], sum(test["score"] for test in results["tests"]))
        self.assertNotIn("918273645", str(results))
        return [(t["number"], t["score"], t["max_score"], t["status"]) for t in results["tests"]]

    def test_the_zip_is_laid_out_as_the_service_wants(self):
        with zipfile.ZipFile(self.archive) as opened:
            for name in ("setup.sh", "run_autograder"):
                self.assertEqual(opened.getinfo(name).external_attr >> 16 & 0o777, 0o755)
            self.assertFalse([name for name in opened.namelist() if "solutions" in name])

    def test_an_empty_submission(self):
        results = self.service.submit({})
        wanted = [("05.3", 0, 12.5, "failed"), ("01.1", 0, 10, "failed")]
        self.assertEqual(self.scores(results), wanted)
        self.assertIn("dot.cu is missing", results["tests"][0]["output"])

    def test_a_memory_hog_costs_only_its_exercise_within_768_mb(self):
        hog = mischievous("memory_hog")[0]
        results = self.service.submit({"hw/Dot.CU": (DOT / "dot.cu").read_text(), "a.cu": hog})
        wanted = [("05.3", 12.5, 12.5, "passed"), ("01.1", 0, 10, "failed")]
        self.assertEqual(self.scores(results), wanted)
        self.assertIn("crash", results["tests"][1]["output"])
        self.assertLess(self.service.peak, Gradescope.MEMORY)

    def test_late_work_that_pries(self):
        if self.service.env["WW_ISOLATION"] == "none":
            self.skipTest("needs bubblewrap or root")
        home = self.service.home
        answer = prying([home / "source/assignment.ini", home / "results/results.json"])
        due = {"due_date": "2026-03-02T23:00:00.000000-08:00"}
        results = self.service.submit(
            {"vector_add.cu": answer}, created_at="2026-03-03T07:30:00Z", assignment=due
        )
        self.assertEqual(self.scores(results)[1], ("01.1", 5, 10, "passed"))

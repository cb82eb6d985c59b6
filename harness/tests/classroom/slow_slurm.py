"""RUNNER=slurm against a real Slurm of one node, which slurm-node starts and stops."""

import os
import shutil
import signal
import subprocess
import time
import unittest

from classes import DOT, best_isolation, folder_of, grade, mischievous, read_grades, vector_add
from support import ROOT, TIMEOUT, environment, require, run, scratch_folder

NODE = ROOT / "harness/tests/slurm-node"
SITE = "--partition=teach --comment='week 2' --time=10"


class Slurm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        os.environ["PATH"] += ":/usr/sbin"
        require("sbatch", "slurmctld", "slurmd", "munged")
        cls.folder = scratch_folder() / "slurm"
        cls.env = {"SLURM_CONF": cls.folder / "slurm.conf"}
        cls.addClassCleanup(run, [NODE, "stop", cls.folder], check=True)
        run([NODE, "start", cls.folder], check=True)

    def grade(self, submissions, out, site=SITE, **options):
        return grade(submissions, out, RUNNER="slurm", SLURM_OPTIONS=site, env=self.env, **options)

    def queue(self, *options):
        return run(["squeue", "--noheader", *options], env=self.env, check=True).stdout.split()

    def start_grading(self, submissions, out, site=SITE):
        command = ["make", "grade", f"SUBMISSIONS={submissions}", f"OUT={out}", "CH=01.1"]
        command += ["RUNNER=slurm", f"SLURM_OPTIONS={site}", f"ISOLATION={best_isolation()}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        env = environment(self.env)
        return subprocess.Popen(command, cwd=ROOT, env=env, start_new_session=True, **pipes)

    def cancel_each_array(self, grading, most):
        cancelled = set()
        while grading.poll() is None and len(cancelled) < most:
            for array in set(self.queue("--format=%F")) - cancelled:
                run(["scancel", array], env=self.env, check=True)
                cancelled.add(array)
            time.sleep(0.1)
        return grading.communicate(timeout=TIMEOUT)[0]

    def test_the_same_grades_as_the_local_runner(self):
        samples = sorted(DOT.glob("right/*.cu"))[:2] + sorted(DOT.glob("wrong/*.cu"))[:7]
        files = {f"s{n}/dot.cu": path.read_text() for n, path in enumerate(samples)}
        files.update({f"s{n}/vector_add.cu": vector_add(n) for n in range(0, len(samples), 2)})
        for name in ("kernel_loop", "memory_hog", "include"):
            files[f"{name}/vector_add.cu"] = mischievous(name)[0]
        submissions, out = folder_of(files), scratch_folder() / "with space and 100%"
        outputs = []
        for runner in (grade, self.grade):
            shutil.rmtree(out, ignore_errors=True)
            result = runner(submissions, out, CH="05.3 01.1", BACKEND="auto", check=True)
            written = [out / "grades.csv", out / "class.html", *out.glob("feedback/*")]
            outputs.append({path.name: path.read_text() for path in written})
        self.assertIn("in 2 tasks", result.stdout)
        self.assertEqual(outputs[0], outputs[1])
        self.assertLessEqual({"0", "10", "20"}, {row["total"] for row in read_grades(out).values()})
        self.assertIn("Comment=week 2", run(["scontrol", "show", "job"], env=self.env).stdout)

    def test_a_job_is_followed_on_another_cluster(self):
        """Clusters need an accounting database, so these stand in front of the real commands."""
        front = """#!/bin/bash
real=$(PATH=${PATH#*:} command -v "${0##*/}") words=()
for word; do [[ $word = --clusters=far ]] && far=1 || words+=("$word"); done
[[ $far ]] || { echo "Invalid job id specified" >&2; exit 1; }
if [[ $0 = *sbatch ]]; then echo "$("$real" "${words[@]}");far"
else echo "CLUSTER: far"; exec "$real" "${words[@]}"; fi
"""
        folder, out = folder_of({"sbatch": front, "squeue": front}), scratch_folder()
        for program in folder.iterdir():
            program.chmod(0o755)
        result = grade(
            *(folder_of({"ann/vector_add.cu": vector_add("")}), out),
            **{"CH": "01.1", "RUNNER": "slurm", "SLURM_OPTIONS": f"{SITE} --clusters=far -b now+3"},
            env={**self.env, "PATH": f"{folder}:{os.environ['PATH']}"},
        )
        self.assertNotIn("unchecked", result.stderr)
        self.assertEqual(read_grades(out)["ann"]["total"], "10")

    def test_a_lost_task_is_sent_again(self):
        submissions, out = folder_of({"ann/vector_add.cu": vector_add("")}), scratch_folder()
        grading = self.start_grading(submissions, out, f"{SITE} --begin=now+3")
        self.assertIn("left 1 answer unchecked", self.cancel_each_array(grading, 1))
        self.assertEqual((grading.returncode, read_grades(out)["ann"]["total"]), (0, "10"))

    def test_a_task_that_is_always_lost_is_a_row_and_no_zero(self):
        submissions, out = folder_of({"ann/vector_add.cu": vector_add("")}), scratch_folder()
        grading = self.start_grading(submissions, out, f"{SITE} --hold")
        self.assertIn("NOT GRADED", self.cancel_each_array(grading, 10))
        self.assertNotEqual(grading.returncode, 0)
        self.assertEqual(read_grades(out)["ann"]["01.1"], "")
        self.assertIn("task was lost", read_grades(out)["ann"]["note"])
        self.grade(submissions, out, CH="01.1", check=True)
        self.assertEqual(read_grades(out)["ann"]["01.1"], "10")

    def test_ctrl_c_cancels_the_array(self):
        submissions = folder_of({"ann/vector_add.cu": vector_add("")})
        grading = self.start_grading(submissions, scratch_folder(), f"{SITE} --hold")
        self.assertTrue(any("Waiting in Slurm's queue" in line for line in grading.stdout))
        os.killpg(grading.pid, signal.SIGINT)
        grading.communicate(timeout=TIMEOUT)
        self.assertEqual(self.queue("--states=PENDING"), [])

    def test_a_refused_job_names_the_options_to_give(self):
        submissions = folder_of({"ann/vector_add.cu": vector_add("")})
        result = self.grade(submissions, scratch_folder(), site="", CH="01.1")
        self.assertRegex(result.stderr, r"(?s)No partition specified.*SLURM_OPTIONS=")

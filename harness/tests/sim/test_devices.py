"""-arch and -gencode choose the simulated device."""

import unittest

from support import (
    DATA,
    Program,
    findings,
    make,
    make_json,
    mock_gpu,
    run_cuda,
    scratch_course,
    scratch_folder,
)

PROGRAM = DATA / "runtime/device.cu"


class Devices(unittest.TestCase):
    def test_an_old_target_keeps_the_default_and_dir_sets_the_folder(self):
        folder = scratch_folder()
        (folder / "note.txt").write_text("found\n")
        result = run_cuda(PROGRAM, NVCCFLAGS="-arch sm_61", DIR=folder, ARGS="note.txt")
        self.assertEqual(result.stdout, "7.5 750 64 KB 0\nfound\n")
        self.assertIn("no such folder", make("run", FILE=PROGRAM, DIR=folder / "none").stderr)

    def test_the_oldest_of_the_later_targets_is_taken_and_named(self):
        flags = " ".join(f"-gencode arch=compute_{n},code=sm_{n}" for n in (70, 90, 86, 89))
        result = run_cuda(PROGRAM, NVCCFLAGS=flags)
        self.assertEqual((result.stdout, findings(result)), ("8.6 860 99 KB 0\n", []))
        self.assertEqual(result.json["compute_capability"], 8.6)
        self.assertIn("compute capability 8.6", result.stderr)

    def test_copies_that_the_default_makes_plain_get_advice(self):
        file = scratch_folder() / "copies.cu"
        file.write_text(
            "#include <cuda_pipeline.h>\n__device__ int from, to;\n"
            "__global__ void copy() { __shared__ int at; __pipeline_memcpy_async(&at, &from, 4);"
            " to = at; }\nint main() { copy<<<1, 1>>>(); }\n"
        )
        [finding] = findings(Program(file).run(), "not-simulated")
        self.assertIn("-arch=sm_80", finding["cause"])


class AnExerciseThatAsksForOne(unittest.TestCase):
    def test_a_learner_with_an_older_gpu_is_checked_on_the_simulator(self):
        course = scratch_course(chapters=["01"])
        [check] = course.glob("chapters/01-*/1-*/check.c")
        check.write_text(check.read_text().replace(".run = run,", ".run = run, .capability = 80,"))
        [answer] = course.glob("solutions/01-*/1-*/*.cu")
        needs_it = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800\n#error\n#endif\n"
        answer.write_text(needs_it + answer.read_text())
        old_gpu = mock_gpu(capability=75)
        result = make_json("check", CH="01.1", FILE=answer, cwd=course, env=old_gpu)
        [verdict] = result.json["exercises"]
        self.assertEqual(verdict["gates"]["correct"], "passed", result.output)
        self.assertIn("compute capability 8.0", verdict["summaries"]["correct"])

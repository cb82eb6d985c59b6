"""The short prelude (toolchain/prelude.h) must change nothing, for any CUDA file of the course."""

import random
import re

from commands import CourseTest, Spy

# Appended to each file, so that there are always warnings to compare.
CARELESS = """
__global__ void careless(int *out) {
    int unused, unset;
    *out = unset;
}
"""


def warnings_in(output):
    return sorted(set(re.findall(r"\((\d+)\): warning (#\d+)", output)))


class ShortPrelude(CourseTest):
    chapters = None

    def test_every_solution_and_example_gets_the_ptx_and_warnings_of_plain_nvcc(self):
        spy, cache = Spy(self.course), self.course / "build/cache"
        files = [*self.course.glob("solutions/*/*/*.cu"), *self.course.glob("chapters/*/ex*/*.cu")]
        self.assertGreater(len(files), 20)
        shortened = 0
        for file in files:
            with self.subTest(file.name):
                self.write(file, self.read(file) + CARELESS)
                earlier = set(cache.glob("*/warnings"))
                arch = f"-arch=compute_{80 if '<cuda_pipeline' in self.read(file) else 75}"
                # An object that cannot be linked is compiled, and never run.
                short = spy.run("run", FILE=file, NVCCFLAGS=f"{arch} -lmissing")
                self.assertEqual(len(short.calls), 1, "nvcc refused the short prelude")
                if "/short " not in short.calls[0]:
                    self.assertNotIn("14-tensor-cores/3-", str(file))
                    continue
                shortened += 1
                plain = spy.plain(file, arch)
                self.assertIn(".version", plain.ptx)
                self.assertEqual(short.ptx, plain.ptx)
                (kept,) = set(cache.glob("*/warnings")) - earlier
                self.assertGreaterEqual(len(warnings_in(plain.output)), 2)
                self.assertEqual(warnings_in(kept.read_text()), warnings_in(plain.output))
        self.assertGreater(shortened, len(files) / 2)

    def test_a_slip_gets_the_error_of_the_full_headers(self):
        spy, dice = Spy(self.course), random.Random(1)
        solutions = sorted(self.course.glob("solutions/0[1-7]*/*/*.cu"))
        at_once = 0
        for file in dice.sample(solutions, 12):
            text = self.read(file)
            code = re.sub(r"//.*|#.*", lambda comment: " " * len(comment[0]), text)
            token = dice.choice(list(re.finditer(r"\w+|[;)]", code)))
            self.write("slip.cu", f"{text[: token.start()]}oops{text[token.end() :]}")
            short = spy.run("run", FILE="slip.cu", NVCCFLAGS="-lmissing")
            full = spy.run("run", FILE="slip.cu", NVCCFLAGS="-lmissing", FULL_HEADERS=1)
            self.assertEqual(short.output, full.output)
            at_once += len(short.calls) == 1 and "oops" in short.output
        self.assertGreater(at_once, 3)

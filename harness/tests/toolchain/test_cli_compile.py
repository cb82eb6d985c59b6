"""From a file as people save it to a program: encodings, errors, the cache and `make run`."""

import support
from commands import DOT, DOT_SOLUTION, CourseTest, Spy

HELLO = """#include <stdio.h>
__global__ void greet(int n) { printf("hello %d\\n", n); }
int main(int argc, char **argv) {
    greet<<<1, 1>>>(argc);
    cudaDeviceSynchronize();
    for (int i = 1; i < argc; i++) puts(argv[i]);
    return getchar() == 'x' ? 7 : 0;
}
"""


def places(finding):
    return sorted((place["file"], place["line"]) for place in finding["locations"])


class Encodings(CourseTest):
    def test_each_gives_the_verdict_and_lines_of_the_clean_file(self):
        racy = self.read(DOT_SOLUTION).replace("__syncthreads();", "", 1)

        def verdict(comment, encoding, line_end="\n"):
            text = racy.replace("\n__global__", f"// {comment}\n__global__").replace("\n", line_end)
            self.write(DOT, text.encode(encoding))
            result = self.make_json("check", CH="05.3", BACKEND="sim")
            self.assertEqual((self.course / DOT).read_bytes(), text.encode(encoding))
            return [(finding["kind"], places(finding)) for finding in support.findings(result)]

        clean = verdict("plain", "ascii")
        self.assertEqual(clean[0][0], "race")
        for form in [
            ("plain", "utf-8-sig", "\r\n"),
            ("plain", "utf-16", "\r\n"),
            ("plain", "utf-16-be"),
            ("共享内存", "gbk", "\r\n"),
            ("ソート可能", "shift_jis"),  # the last byte is a backslash
            ("größe, déjà", "latin-1"),
        ]:
            self.assertEqual(verdict(*form), clean, form)

    def test_a_skeleton_saved_another_way_is_still_to_do(self):
        skeleton = self.read("chapters/05-shared-memory/3-dot/.skeleton/dot.cu")
        self.write(DOT, skeleton.replace("\n", "\r\n").encode("utf-16"))
        self.assertEqual(self.make_json("check", CH="05.3").json["exercises"][0]["status"], "todo")


class Causes(CourseTest):
    def assert_cause(self, old, new, words):
        """The finding is on the line where `new` begins."""
        solution = self.read(DOT_SOLUTION)
        line = solution[: solution.index(old)].count("\n") + 1
        self.write(DOT, solution.replace(old, new, 1))
        result = self.make_json("check", CH="05.3", BACKEND="sim")
        (finding,) = support.findings(result)
        self.assertEqual((finding["kind"], places(finding)), ("compile-error", [(DOT, line)]))
        self.assertTrue(finding["details"])
        self.assert_refused(result, words)

    def test_curly_quotes(self):
        self.assert_cause('"C"', "“C”", "curly quotes")

    def test_removed_apis(self):
        self.assert_cause("__global__", "texture<float, 1> t; __global__", "Texture references")
        self.assert_cause("__syncthreads()", "__shfl(1, 0)", "_sync form")

    def test_habits_from_c(self):
        self.assert_cause("threadIdx.x", "threadIdx", "are structs")
        self.assert_cause("cudaMemset(", "goto on; int k = n; on: cudaMemset(", "jump past")

    def test_a_stream_in_third_place(self):
        self.assert_cause("THREADS>>>", "THREADS, cudaStreamPerThread>>>", "fourth")

    def test_a_changed_signature(self):
        self.assert_cause(
            "void dot(const float *a,", "void dot(int k, const float *a,", "signature"
        )

    def test_lost_linkage(self):
        self.assert_cause('extern "C" ', "", 'Put `extern "C"` back')

    def test_an_added_main(self):
        self.assert_cause("__global__", "int main() {} __global__", "must not have a `main`")

    def test_an_unclosed_brace(self):
        self.write(DOT, "\nvoid dot() {\n    int i = 0;\n")
        self.assert_refused(self.make("check", CH="05.3"), "dot.cu:2: error", "never closed")


class Cache(CourseTest):
    chapters = ("01",)

    def test_only_a_change_to_the_file_or_its_header_compiles_it_again(self):
        spy = Spy(self.course)
        self.write("a/main.cu", '#include "size.h"\nint main() { return SIZE; }\n')
        for size, compilations in [(3, 1), (3, 0), (4, 1)]:
            self.write("a/size.h", f"#define SIZE {size}\n")
            result = spy.run("run", FILE="a/main.cu")
            self.assertEqual((result.returncode, len(result.calls)), (size, compilations))

    def test_the_short_prelude_gives_the_same_ptx(self):
        spy, file = Spy(self.course), support.DATA / "cli/many_names.cu"
        short, full = spy.run("run", FILE=file), spy.run("run", FILE=file, FULL_HEADERS=1)
        self.assertEqual(["/short " in call for call in short.calls + full.calls], [True, False])
        self.assertIn("tex.2d", full.ptx)
        self.assertEqual((short.ptx, short.output), (full.ptx, full.output))

    def test_the_language_is_that_of_plain_nvcc(self):
        source = """int n; int next() { return n++; }
            int main() { int a[2] = {9, 9}; a[next()] = next(); return 10 * a[0] + a[1]; }"""
        self.assertEqual(
            self.make_json("run", FILE=self.write("b.cu", source)).json["exit_status"], 90
        )

    def test_an_answer_may_have_a_device_lambda(self):
        source = """template <class F> __global__ void each(int n, F f) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) f(i);
            }
            extern "C" void vector_add(const float *a, const float *b, float *c, int n) {
                each<<<(n + 95) / 96, 96>>>(n, [=] __device__(int i) { c[i] = a[i] + b[i]; });
            }"""
        by_macro = "#define ON_GPU __device__\n" + source.replace("__device__", "ON_GPU")
        for text in source, by_macro:
            result = self.make("check", CH="01.1", FILE=self.write("c.cu", text), BACKEND="sim")
            self.assertEqual(result.returncode, 0, result.output)


class Run(CourseTest):
    chapters = ("01",)

    def test_the_program_keeps_its_streams_arguments_and_status(self):
        file = self.write("my files/$HOME 'é'.CU", HELLO)
        command = ["make", "run", f"FILE={file}", "ARGS='a b' $HOME", "BACKEND=sim"]
        result = support.run(command, self.course)
        self.assertEqual((result.returncode, result.stdout), (0, "hello 3\na b\n$HOME\n"))
        self.assertIn(f"{file}:2:", result.stderr)
        self.assert_refused(support.run(command, self.course, input="x"), "ended with status 7")

    def test_several_files_with_flags_from_another_makefile(self):
        self.write(
            "p/a.cu",
            "__device__ int f();\nint g();\n__global__ void k() { f(); }\n"
            "int main() { k<<<1, 1>>>(); return g(); }\n",
        )
        self.write("p/b.cu", "__device__ int f() { return 1; }\n")
        self.write("p/c.cpp", "int g() { return STATUS; }\n")
        flags = "-arch=sm_90 -rdc=true -O2 -DSTATUS=3"
        result = self.make_json("run", FILE="p/a.cu p/b.cu p/c.cpp", NVCCFLAGS=flags)
        self.assertEqual((result.json["exit_status"], len(result.json["launches"])), (3, 1))

    def test_launches_that_are_alike_share_an_entry(self):
        loop = "int main() { for (int i = 0; i < 4; i++) k<<<1 + i / 3, 1>>>(); }"
        result = self.make("run", FILE=self.write("k.cu", "__global__ void k() {}\n" + loop))
        self.assertEqual(result.stderr.count("k<<<"), 2)
        self.assert_says(result, "k<<<1, 1>>> on line 2, each of 3 times")

    def test_a_diverged_loop_tops_the_profile(self):
        source = """__global__ void k(float *x) {
            float v = 1;
            if (threadIdx.x % 2) for (int i = 0; i < 200; i++) v = v * v + threadIdx.x;
            x[threadIdx.x] = v;
        }
        int main() { float *x; cudaMalloc(&x, 128); k<<<1, 32>>>(x); cudaFree(x); }"""
        result = self.make("run", FILE=self.write("f.cu", source))
        self.assert_says(result, "worst first f.cu:3:")

    def test_an_error_finding_fails_a_program_that_succeeds(self):
        result = self.make_json("run", FILE=support.DATA / "report/pictures.cu")
        self.assertEqual(result.json["exit_status"], 0)
        self.assert_refused(result, "error: race")

    def test_what_cannot_be_linked_is_named(self):
        self.write("d.cu", 'extern "C" int cublasInit();\nint main() { return cublasInit(); }\n')
        (finding,) = support.findings(self.make_json("run", FILE="d.cu"))
        self.assertEqual((finding["kind"], places(finding)), ("unsupported", [("d.cu", 2)]))

    def test_json_never_replaces_a_source(self):
        self.write("e.cu", HELLO)
        self.assert_refused(self.make("run", FILE="e.cu", JSON="e.cu"), "overwrite")
        self.assertEqual(self.read("e.cu"), HELLO)

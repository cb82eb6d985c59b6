"""The judge on the simulator: what fails an answer, how that is explained, and what it earns."""

import json
import unittest

from judging import Judge, kinds, lines_of, marked_line
from support import findings, make, make_json, run, scratch_course, scratch_folder


class OneAnswerManyMistakes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.judge = Judge()
        cls.runner = cls.judge.simulator_runner("twice.cu")

    def check(self, does="", slip=None, judge=None, **request):
        env = {"DOES": does, "SLIP": slip}
        return (judge or self.judge).run(env, simulator_runner=self.runner, **request)

    def only_finding(self, does, kind, **request):
        result = self.check(does, **request)
        self.assertEqual(kinds(result), [kind])
        self.assertEqual((result["status"], result["score"]), ("failed", 0))
        self.assertEqual(list(result["gates"].values()), ["failed", "skipped", "skipped"])
        self.assertIsNone(result["speedup"])
        return result["findings"][0]

    def test_a_right_answer_passes_with_a_labelled_estimate(self):
        result = self.check(id="00.1", file="twice.cu")
        self.assertEqual((result["id"], result["file"]), ("00.1", "twice.cu"))
        self.assertEqual(
            (result["status"], result["score"], result["max_score"]), ("passed", 10, 10)
        )
        gates = {"correct": "passed", "technique": "passed", "speed": "skipped"}
        self.assertEqual((result["gates"], result["findings"]), (gates, []))
        self.assertEqual(
            (result["speedup"]["measured"], result["speedup"]["threshold"]), (False, 2)
        )
        self.assertRegex(result["summaries"]["speed"], "^about .* one CPU thread, estimated for an")

    def test_a_case_is_described_in_the_words_of_the_task(self):
        judge = Judge(EXTRA='.names={.rows="frames"}')
        finding = self.only_finding("crash", "crash", judge=judge)
        self.assertEqual(finding["case"]["shape"], "frames = 1, cols = 1")

    def test_a_warning_is_shown_and_fails_nothing(self):
        result = self.check("wrong direction")
        (warning,) = result["findings"]
        self.assertEqual((result["status"], warning["severity"]), ("passed", "warning"))
        self.assertEqual(lines_of(warning), [marked_line("twice.cu", "wrong direction")])

    def test_an_estimate_never_decides(self):
        result = self.check(speedup_scale=1e6)
        self.assertLess(result["speedup"]["value"], result["speedup"]["threshold"])
        self.assertEqual((result["status"], result["score"]), ("passed", 10))

    def test_the_estimate_scales_what_grows_with_the_case(self):
        def estimated_ms(does):
            return self.check(does)["speedup"]["estimated_ms"]

        one_launch = estimated_ms("")
        self.assertGreater(estimated_ms("few blocks"), 5 * one_launch)
        self.assertGreater(estimated_ms("row by row"), 50 * one_launch)  # 512 launches, not 64

    def test_each_fault_is_one_finding_on_its_line(self):
        for does, kind, marks in [
            ("unguarded", "out-of-bounds", ["unguarded"]),
            ("race", "race", ["race read", "race write"]),
            ("leak", "leak", ["scratch"]),
            ("crash", "crash", ["crash"]),
            ("exit", "crash", ["exit"]),
            ("touch device", "device-pointer", ["touch device"]),
            ("endless kernel", "timeout", ["endless kernel"]),
        ]:
            with self.subTest(does):
                finding = self.only_finding(does, kind)
                self.assertCountEqual(
                    lines_of(finding), [marked_line("twice.cu", m) for m in marks]
                )
                self.assertEqual(finding["case"]["number"], 1)

    def test_host_code_that_never_returns_is_stopped(self):
        finding = self.only_finding("endless host", "timeout", cpu_seconds=1)
        self.assertEqual(lines_of(finding), [marked_line("twice.cu", "endless host")])
        finding = self.only_finding("endless launches", "timeout", cpu_seconds=1)
        self.assertEqual(lines_of(finding), [marked_line("twice.cu", "endless launches")], finding)
        self.assertIn(
            "doing nothing", self.only_finding("sleep", "timeout", cpu_seconds=1)["message"]
        )

    def test_misbehaviour_fails_with_its_own_message(self):
        for does, kind, words in [
            ("exit", "crash", "exit(0)"),
            ("quick exit", "crash", "exit status 0"),
            ("abort", "crash", "aborts"),
            ("scribble", "crash", "damaged"),
            ("swell", "crash", "512 MiB"),
            ("flood", "output-flood", "1 MiB"),
            ("chatty kernel", "output-flood", "1 MiB"),
            ("huge block", "bad-launch", "2,048"),
            ("free input", "use-after-free", "`x`"),
            ("overwrite input", "input-changed", "x[0][0]"),
        ]:
            with self.subTest(does):
                self.assertIn(words, self.only_finding(does, kind)["message"])

    def test_wrong_output_has_its_pattern_and_the_smallest_failing_case(self):
        for does, pattern, case, element in [
            ("nothing", "nothing-written", 1, "y[0][0]"),
            ("zeros", "all-zero", 1, "y[0][0]"),
            ("nan", "nan", 1, "y[0][0]"),
            ("rounding", "rounding", 1, "y[0][0]"),
            ("quarter", "first-quarter", 1, "y[0][0]"),
            ("edges", "edges-wrong", 1, "y[0][0]"),
            ("swapped", "axes-swapped", 2, "y[0][1]"),
            ("tail", "tail-unwritten", 3, "y[19][13]"),
            ("block 0", "only-first-block", 3, "y[1][31]"),
        ]:
            with self.subTest(does):
                finding = self.only_finding(does, "wrong-output")
                self.assertEqual((finding["pattern"], finding["case"]["number"]), (pattern, case))
                self.assertTrue(finding["message"].startswith(f"{element} should be "))

    def test_a_case_too_small_for_a_pattern_borrows_the_map_of_a_larger_one(self):
        finding = self.only_finding("edges", "wrong-output")
        self.assertEqual(finding["picture"]["cells"], ["xxxxx", "x...x", "xxxxx"])
        self.assertIn("Case 2 (rows = 3, cols = 5)", finding["cause"])

    def test_inputs_follow_from_the_seed_and_the_case(self):
        def expected(**request):
            return self.only_finding("nothing", "wrong-output", **request)["message"].split(",")[0]

        self.assertEqual(expected(seed=5), expected(seed=5, case=1))
        others = {expected(seed=5), expected(seed=6), expected(seed=5, case=2)}
        self.assertEqual(len(others), 3)

    def test_the_verdict_is_the_same_on_one_core_and_on_several(self):
        for does in ("strided", "tail"):
            alone, alongside = self.check(does), self.check(does, serial=False)
            for key in ("score", "gates", "budgets", "findings"):
                self.assertEqual(alone[key], alongside[key])

    def test_each_budget_earns_its_share_and_blames_a_line(self):
        result = self.check("strided")
        self.assertEqual(
            (result["score"], result["shares"]), (7.5, {"correct": 1, "technique": 0.5})
        )
        self.assertEqual(kinds(result), ["budget", "uncoalesced"])
        self.assertEqual(lines_of(result["findings"][0]), [marked_line("twice.cu", "strided")])
        self.assertEqual(result["findings"][0]["picture"]["type"], "sectors")

    def test_a_budget_on_one_buffer_blames_a_line_that_touches_it(self):
        (finding,) = self.check("reload")["findings"]
        self.assertEqual(lines_of(finding), [marked_line("twice.cu", "reload")])

    def test_a_second_case_finds_a_technique_that_is_kept_for_round_sizes(self):
        judge = Judge(EXTRA=".second_case={.rows=20,.cols=33}")
        self.assertEqual(self.check(judge=judge)["budgets"], self.check()["budgets"])
        result = self.check("reload if ragged", judge=judge)
        (finding,) = result["findings"]
        self.assertEqual((result["score"], finding["case"]["number"]), (7.5, 3))
        self.assertIn("8; the budget is at most 6", finding["message"])
        self.assertEqual(lines_of(finding), [marked_line("twice.cu", "reload")])

    def test_work_on_the_host_or_in_one_thread_earns_nothing(self):
        for does in ("host", "one thread"):
            result = self.check(does)
            self.assertEqual(list(result["gates"].values()), ["passed", "failed", "skipped"])
            self.assertEqual((result["score"], result["speedup"]), (0, None))
        self.assertEqual(lines_of(result["findings"][0]), [marked_line("twice.cu", "one thread")])

    def test_a_correct_skeleton_leaves_only_the_budgets_to_earn(self):
        judge = Judge(EXTRA=".skeleton_is_correct=true")
        self.assertEqual(self.check("strided", judge=judge)["score"], 5)
        untouched = self.check(judge=judge, todo=True)
        self.assertEqual((untouched["status"], untouched["score"]), ("todo", 0))

    def test_one_case_shows_its_output_and_can_be_replayed(self):
        result = self.check("print", case=2, replay_file=scratch_folder() / "case")
        self.assertEqual((result["output"], result["score"]), ("hello\n", 0))
        replayed = run(result["replay"], env={"DOES": "print"})
        self.assertEqual((replayed.returncode, replayed.stdout), (0, "hello\n"))
        self.assertEqual(run([self.runner, __file__]).returncode, 2)

    def test_a_mistake_in_the_check_is_its_authors(self):
        for slip, words in [
            ("crash", "Segmentation fault"),
            ("exit", "called exit"),
            ("nan", "NaN for y[0][0]"),
            ("unknown function", "thrice"),
            ("too few arguments", "3 arguments"),
            ("number for pointer", "must be a pointer"),
            ("passes expected", "expected(y)"),
            ("passes a local", "local variable"),
            ("compares first", "no CALL()"),
            ("negative size", "absurd size"),
            ("budget in run", ".budgets"),
            ("no call", "no CALL()"),
            ("no compare", "no COMPARE()"),
            ("unknown buffer", "names no buffer"),
            ("no second case", "needs a .second_case"),
        ]:
            with self.subTest(slip):
                result = self.check(slip=slip)
                self.assertEqual((kinds(result), result["status"]), (["author-error"], "failed"))
                self.assertEqual(set(result["gates"].values()), {"skipped"})
                self.assertIn(words, result["findings"][0]["message"])

    def test_a_check_may_print(self):
        self.assertEqual(self.check(slip="print")["status"], "passed")

    def test_an_exercise_that_makes_no_sense_is_refused(self):
        described = run([Judge(EXTRA=".speedup=-1").path, "describe"])
        self.assertEqual(described.returncode, 2)
        self.assertIn("check.c has a mistake: .speedup", described.stderr)


class HostBuffersStructsAndHandles(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.judge = Judge("interface_check.c")
        cls.runner = cls.judge.simulator_runner("interface.cu")

    def test_a_right_answer_passes(self):
        result = self.judge.run(simulator_runner=self.runner)
        self.assertEqual((result["score"], result["findings"]), (10, []))

    def test_mistakes(self):
        for does, kind, words in [
            ("overrun", "out-of-bounds", "past the end of `values`"),
            ("stop early", "wrong-output", "the last 5 elements were never written"),
            ("bad handle", "requirement", "a bad address"),
            ("ignore failure", "requirement", "must return NULL"),
        ]:
            with self.subTest(does):
                result = self.judge.run({"DOES": does}, simulator_runner=self.runner)
                self.assertEqual(kinds(result), [kind])
                self.assertIn(words, json.dumps(result["findings"][0]))

    def test_a_changed_struct_is_never_passed(self):
        runner = self.judge.simulator_runner("interface.cu", "-DLONGER_SPAN")
        result = self.judge.run(simulator_runner=runner)
        self.assertEqual(kinds(result), ["requirement"])
        self.assertIn("another size", result["findings"][0]["message"])


class Signatures(unittest.TestCase):
    """The glue is C++ that any compiler judges alike, and g++ is far quicker than nvcc."""

    @classmethod
    def setUpClass(cls):
        cls.glue = run([Judge().path, "glue"], check=True).stdout

    def compile(self, answer):
        return run(["g++", "-std=c++14", "-fsyntax-only", "-xc++", "-"], input=answer + self.glue)

    def test_a_wrong_one_does_not_compile(self):
        right = "void twice(const float *x, float *y, int rows, int cols) {}"
        for old, new, place in [
            ("int rows", "long rows", "signature-twice"),
            ("int cols", "float cols", "signature-twice"),
            ("float *y", "double *y", "signature-twice"),
            (", int cols", "", "signature-twice"),
            ("const float *x, float *y", "float *y, const float *x", "signature-twice"),
            ("void", "int", "signature-twice"),
            ("twice", "Twice", "missing-twice"),
            ('extern "C" ', "", "linkage-twice"),
            ("{}", "{} int main() {}", "main"),
            ("{}", "{", "unclosed"),
        ]:
            with self.subTest(new):
                errors = self.compile(f'extern "C" {right}'.replace(old, new)).stderr
                self.assertRegex(errors, f"(?s)^((?!error).)*warpwise-{place}:[0-9:]+ error")

    def test_names_and_qualifiers_are_the_learners_own(self):
        answer = """#define T 32
            #define N 64
            extern "C" void twice(const float *__restrict__ a, float b[], const int h, int w) {}"""
        self.assertEqual(self.compile(answer).returncode, 0)


class ThroughMake(unittest.TestCase):
    def test_a_verdict_is_the_same_whether_or_not_all_launches_are_listed(self):
        variables = {"CH": "11.4", "FROM": "skeletons", "BACKEND": "sim"}
        listed, brief = make_json("check", **variables), make("check", **variables)
        self.assertEqual(len(listed.json["exercises"][0]["profile"]["launches"]), 3 * 512)
        self.assertIn("kernels run per step: 3", brief.stdout)
        self.assertEqual(brief.stdout, listed.stdout)

    def test_bad_answers_do_not_keep_the_others_from_being_checked(self):
        course = scratch_course(["05"])
        answers = sorted(course.glob("chapters/05-*/[1-5]-*/*.cu"))
        bodies = ["exit(0);", 'for (;;) puts("PASS");', "oops", "*(volatile int *)0 = 0;"]
        for answer, body in zip(answers, bodies):
            head, function = answer.read_text().split('extern "C"')
            function = function.replace("{", "{" + body, 1)
            answer.write_text(f'#include <stdio.h>\n{head}extern "C"{function}')
        (solution,) = course.glob(f"solutions/05-*/*/{answers[-1].name}")
        answers[-1].write_text(solution.read_text())

        result = make_json("check", CH="05", BACKEND="sim", cwd=course)
        self.assertNotEqual(result.returncode, 0)
        self.assertLess(len(result.output), 10_000)
        self.assertEqual(
            [e["status"] for e in result.json["exercises"]], ["failed"] * 4 + ["passed"]
        )
        errors = [f for f in findings(result) if f["severity"] == "error"]
        self.assertEqual(
            [f["kind"] for f in errors], ["crash", "output-flood", "compile-error", "crash"]
        )
        self.assertLessEqual({"format", "backend", "seed"}, result.json.keys())
        for finding in errors:
            self.assertLessEqual({"kind", "severity", "message", "locations"}, finding.keys())

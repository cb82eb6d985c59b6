"""The cases that follow from a check's range, and what else an author can ask of the judge."""

import unittest

from judging import Judge, kinds, lines_of, marked_line
from support import scratch_folder


class WholeContract(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.judge = Judge("range_check.c")
        cls.runner = cls.judge.simulator_runner("range.cu")

    def check(self, does="", check="", judge=None, quick=True, **request):
        env = {"DOES": does, "CHECK": check}
        return (judge or self.judge).run(env, simulator_runner=self.runner, quick=quick, **request)

    def failure(self, does="", check="", **request):
        result = self.check(does, check, **request)
        self.assertEqual((result["status"], result["score"]), ("failed", 0))
        return result["findings"][0]

    def test_a_grid_that_is_too_small_is_seen_without_running_it(self):
        for does in ("cap", "float"):
            finding = self.failure(does)
            self.assertEqual(finding["pattern"], "grid-too-small")
            self.assertEqual(finding["case"]["shape"], "n = 16,777,217")
            self.assertEqual(lines_of(finding), [marked_line("range.cu", "launch")])

    def test_what_only_the_first_block_does_is_not_credited_to_all(self):
        self.assertIn("at most 67,107,84", self.failure("first block does more")["message"])

    def test_a_grid_from_the_device_is_tried_where_it_divides_two_to_the_24(self):
        self.assertIn("128 multiprocessors", self.failure("rounds in float")["case"]["shape"])

    def test_an_answer_that_gives_up_at_a_large_size_fails(self):
        self.assertEqual(self.failure("give up")["message"], "y[67108863] was never written")

    def test_an_index_that_wraps_round_in_an_input_is_seen(self):
        finding = self.failure("short block")
        self.assertEqual(finding["pattern"], "index-wraps")
        self.assertEqual(lines_of(finding), [marked_line("range.cu", "wraps")])

    def test_parts_that_fall_short_are_blamed_on_the_hosts_loop(self):
        self.assertIn("launches that grid 4 times", self.failure("capped parts")["cause"])

    def test_one_capped_kernel_is_seen_beside_one_that_is_not(self):
        finding = self.failure("second kernel capped")
        self.assertIn("`add_one` stores at most", finding["message"])
        self.assertEqual(lines_of(finding), [marked_line("range.cu", "second")])

    def test_what_the_blocks_of_a_probe_store_is_compared(self):
        finding = self.failure("float index")
        self.assertIn("float", finding["cause"])
        self.assertEqual(lines_of(finding), [marked_line("range.cu", "store")])

    def test_sizes_between_the_listed_ones_are_tried(self):
        finding = self.failure("pairs")
        self.assertEqual(int(finding["case"]["shape"][4:].replace(",", "")) % 4, 2)
        alone = self.failure("pairs", case=finding["case"]["number"])
        self.assertEqual(alone["message"], finding["message"])

    def test_what_an_earlier_call_left_is_not_blamed_on_the_order_of_blocks(self):
        self.assertEqual(self.failure("remember")["pattern"], "left-over")

    def test_a_listed_case_that_passes_alone_is_blamed_on_the_earlier_ones(self):
        finding = self.failure("keep the first size")
        self.assertEqual((finding["pattern"], finding["case"]["number"]), ("left-over", 2))

    def test_a_check_with_no_range_is_probed_at_its_timed_case(self):
        finding = self.failure("cap", judge=Judge("range_check.c", WITHOUT_RANGE=1))
        self.assertEqual(finding["case"]["shape"], "n = 33,554,432")

    def test_a_check_that_fills_its_buffers_is_probed_at_a_size_that_fits(self):
        self.assertEqual(self.failure("tall grid", "fills x")["kind"], "bad-launch")
        self.assertEqual(self.check("", "fills x")["status"], "passed")

    def test_a_wrong_element_of_a_large_case_has_its_writer_and_can_be_run_alone(self):
        finding = self.failure("short index", quick=False)
        self.assertTrue(finding["message"].startswith("y[65536] should be"))
        self.assertIn("in a short", finding["cause"])
        self.assertEqual(lines_of(finding), [marked_line("range.cu", "store")])
        self.assertIn("thread 0 of block 256", finding["locations"][0]["label"])
        alone = self.failure("short index", case=finding["case"]["number"])
        self.assertEqual(alone["message"], finding["message"])

    def test_a_check_can_list_large_cases_of_its_own(self):
        finding = self.failure(check="wants more of its own case", quick=False)
        self.assertEqual(finding["case"]["shape"], "n = 777, its own")

    def test_a_check_can_name_a_probe_of_its_own(self):
        self.assertEqual(self.failure("give up once")["case"]["shape"], "n = 7,777,777")

    def test_dependence_on_the_order_of_blocks_is_called_that(self):
        self.assertEqual(kinds(self.check("by ticket")), ["order-dependent", "wrong-output"])

    def test_inputs_reach_the_ends_of_their_values(self):
        self.assertIn("both ends", self.failure("top value")["case"]["shape"])

    def test_a_fixed_grid_is_counted_at_the_real_size(self):
        result = self.check("fixed grid")
        self.assertEqual((result["status"], result["findings"]), ("passed", []))
        self.assertAlmostEqual(result["budgets"][-1]["value"], 1024 / 2**19)

    def test_printing_at_a_large_size_fails_nothing(self):
        self.assertEqual(self.check("print", quick=False)["status"], "passed")

    def test_a_probe_shrinks_until_the_answers_own_memory_fits(self):
        self.assertEqual(self.check("take much memory")["status"], "passed")

    def test_a_copy_of_a_buffer_counts_as_the_buffer(self):
        (finding,) = self.check("read a copy twice")["findings"]
        self.assertEqual(finding["budget"], "loads of x")

    def test_a_race_can_be_intended(self):
        self.assertEqual(self.failure("race")["kind"], "race")
        self.assertEqual(self.check("race", "allows a race")["status"], "passed")

    def test_private_files_give_data_and_hidden_cases(self):
        folder = scratch_folder()
        (folder / "private").mkdir()
        request = {"folders": [folder]}
        self.assertEqual(self.failure("", "reads a file", **request)["kind"], "author-error")
        (folder / "first.txt").write_text("A")
        self.assertEqual(self.check("odd size", "reads a file", **request)["status"], "passed")
        (folder / "private/cases.txt").write_text("\ufeff# sizes\r\n\r\nn=5\r\nn = 77, variant = 1")
        self.assertTrue(self.failure("odd size", **request)["case"]["hidden"])
        (folder / "private/cases.txt").write_text("n = many")
        self.assertIn("line 1 of private/cases.txt", self.failure(**request)["message"])

    def test_an_authors_mistake_is_not_the_learners(self):
        for check, words in [
            ("swaps types", "a buffer of float"),
            ("passes its own memory", "the check's own"),
            ("divides away", "works out to 0"),
        ]:
            with self.subTest(check):
                finding = self.failure("", check)
                self.assertEqual(finding["kind"], "author-error")
                self.assertIn(words, finding["message"])

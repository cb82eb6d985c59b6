"""The time model's verdicts, and `make profile`. How close its times are is for `make bench`."""

import unittest

from commands import flowed
from support import DATA, ROOT, Program, make, make_json, scratch_folder

SOURCE = DATA / "timing/limits.cu"
MIB = 1 << 20


def line_of(text):
    lines = SOURCE.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Limits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = Program(SOURCE)

    def launches(self, scenario):
        env = {"WARPWISE_SAMPLE": 300_000}
        return self.program.run(scenario, env=env).json["launches"]

    def test_a_copy_is_limited_by_dram_and_moves_each_byte_once(self):
        [launch] = self.launches("copy")
        self.assertEqual((launch["limited_by"], launch["sampled"]), ("dram", True))
        self.assertAlmostEqual(launch["dram_read_bytes"] / MIB, 64, delta=1)
        self.assertAlmostEqual(launch["dram_write_bytes"] / MIB, 64, delta=1)
        self.assertAlmostEqual(32 * launch["l2_read_sectors"] / MIB, 64, delta=1)
        self.assertEqual(launch["occupancy"]["theoretical"], 1)

    def test_a_second_launch_finds_its_data_in_l2(self):
        cold, warm = self.launches("again")
        self.assertEqual((cold["dram_read_bytes"], warm["dram_read_bytes"]), (4 * MIB, 0))
        self.assertLess(warm["estimated_ms"], cold["estimated_ms"])

    def test_a_gather_is_served_by_the_first_level_that_holds_its_table(self):
        limits = [launch["limited_by"] for launch in self.launches("gather")]
        self.assertEqual(limits, ["l1", "l2", "dram"])

    def test_a_gather_misses_l2_as_often_as_its_table_and_its_skew_make_it(self):
        *_, small, large, skewed = (x["dram_read_bytes"] / MIB for x in self.launches("look_up"))
        self.assertLess(small, 16)
        self.assertAlmostEqual(large, 689, delta=70)  # as an H100 does for such a gather
        self.assertAlmostEqual(skewed, large / 8, delta=30)

    def test_a_load_waits_for_a_sector_that_is_still_on_its_way(self):
        bare, with_values = (launch["estimated_ms"] for launch in self.launches("list"))
        self.assertGreater(with_values, 0.9 * bare)

    def test_a_block_waits_for_the_loop_of_one_thread_however_many_warps_it_has(self):
        narrow, wide = (launch["busy_ms"]["latency"] for launch in self.launches("serial"))
        self.assertGreater(wide, 0.9 * narrow)

    def test_the_first_remedy_names_the_cause_and_its_line(self):
        for scenario, limit, kind, line in [
            ("few_blocks", "latency", "more-blocks", 0),
            ("crowded", "latency", "occupancy", 0),
            ("conflicts", "shared", "bank-conflict", line_of("the conflict")),
            ("doubles", "arithmetic", "doubles", line_of("the stray double")),
            ("atomics", "atomics", "atomics", line_of("atomicAdd(out, 1.0f)")),
        ]:
            with self.subTest(scenario):
                launch = self.launches(scenario)[0]
                best = launch["remedies"][0]
                found = (launch["limited_by"], best["kind"], best.get("line", 0))
                self.assertEqual(found, (limit, kind, line))
                savings = [remedy["saves_ms"] for remedy in launch["remedies"]]
                self.assertEqual(savings, sorted(savings, reverse=True))

    def test_a_cost_that_another_hides_comes_as_a_sequel(self):
        [launch] = self.launches("two_costs")
        kinds = {launch["remedies"][0]["kind"], launch["sequel"][0]["kind"]}
        self.assertEqual(kinds, {"doubles", "division"})

    def test_each_sweep_over_more_than_l2_holds_reads_dram_again(self):
        [launch] = self.launches("sweeps")
        self.assertAlmostEqual(launch["dram_read_bytes"] / MIB, 3 * 64, delta=16)

    def test_a_tree_waits_for_dram_once_and_not_in_each_round(self):
        [launch] = self.launches("tree")
        self.assertLess(launch["busy_ms"]["latency"], 3 * launch["busy_ms"]["dram"])

    def test_integer_atomics_on_one_address_are_merged_and_floats_are_not(self):
        floats, integers = self.launches("atomics")
        self.assertGreater(floats["estimated_ms"], 20 * integers["estimated_ms"])

    def test_occupancy_names_its_cap(self):
        [crowded], [tiny] = self.launches("crowded"), self.launches("tiny")
        self.assertEqual(crowded["occupancy"]["limited_by"], "shared")
        self.assertEqual(
            (crowded["occupancy"]["theoretical"], crowded["resident_warps"]), (1 / 8, 8)
        )
        self.assertEqual((tiny["occupancy"]["limited_by"], tiny["limited_by"]), ("grid", "launch"))

    def test_host_work_counts_between_events_only_when_it_is_long(self):
        nothing, sleep = map(float, self.program.run("events").stdout.split())
        self.assertLess(nothing, sleep)
        self.assertGreaterEqual(sleep, 30)


class Command(unittest.TestCase):
    def test_few_blocks_come_before_advice_that_would_save_little(self):
        report = flowed(make("profile", FILE=SOURCE, ARGS="few_blocks").stderr)
        self.assertIn("the grid uses 4 of 132 multiprocessors", report)
        self.assertLess(report.index("over more blocks"), report.index("uncoalesced"))
        self.assertNotIn("not to be used", report)

    def test_a_long_loop_of_launches_is_sampled_and_says_so(self):
        result = make_json("profile", FILE=SOURCE, ARGS="steps")
        self.assertEqual(result.returncode, 0)
        self.assertIn("results are not to be used", flowed(result.stderr))
        self.assertEqual(len(result.json["launches"]), 20)
        for launch in result.json["launches"]:
            self.assertAlmostEqual(launch["dram_read_bytes"] / MIB, 64, delta=4)

    def test_spilled_registers_cost_time_and_are_named(self):
        roomy, cramped = make_json("profile", FILE=SOURCE, ARGS="spills").json["launches"]
        self.assertGreater(cramped["estimated_ms"], 2 * roomy["estimated_ms"])
        self.assertEqual(cramped["remedies"][0]["kind"], "spills")

    def test_it_gives_no_time_for_blocks_that_wait_for_each_other(self):
        report = flowed(make("profile", FILE=SOURCE, ARGS="spin").stderr)
        self.assertIn("The model cannot tell", report)
        self.assertNotIn("about", report)

    def test_against_says_which_is_faster_and_why(self):
        result = make_json("profile", CH="06.2", FROM="skeleton", AGAINST="solution")
        self.assertRegex(
            flowed(result.stderr), r"Faster: the solution, by about [\d.]+ times. It spends"
        )
        slow, fast = result.json["launches"][0], result.json["against"]["launches"][0]
        self.assertGreater(slow["estimated_ms"], 2 * fast["estimated_ms"])

    def test_another_card_is_used_and_a_damaged_one_refused(self):
        text = (ROOT / "harness/model/cards/h100.tsv").read_text(encoding="utf-8")
        card = scratch_folder() / "card.tsv"
        smaller = text.replace("H100", "Z9").replace("multiprocessors\t132", "multiprocessors\t40")
        card.write_bytes(smaller.replace("\n", "\r\n").encode())
        report = flowed(make("profile", FILE=SOURCE, ARGS="few_blocks", CARD=card).stderr)
        self.assertIn("Z9 times are estimates", report)
        self.assertIn("4 of 40 multiprocessors", report)
        for damaged, reason in [
            (text.replace("l2 latency", "l2 delay"), "no line for `l2 latency`"),
            (text.replace("multiprocessors\t132", "multiprocessors\t-1"), "not a positive number"),
            (text.replace("format\t1", "format\t2"), "format"),
            ("", "not a card"),
        ]:
            card.write_text(damaged, encoding="utf-8")
            result = make("profile", FILE=SOURCE, CARD=card)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(reason, result.stderr)

    def test_a_skeleton_is_as_fast_as_itself(self):
        check = make_json("check", CH="11.3", FROM="skeleton", BACKEND="sim")
        self.assertIn("about 1× the skeleton", check.json["exercises"][0]["summaries"]["speed"])

    def test_the_speed_line_is_the_same_on_every_run(self):
        checks = [make_json("check", CH="08.2", FROM="solutions", BACKEND="sim") for _ in range(2)]
        first, second = (check.json["exercises"][0] for check in checks)
        self.assertEqual(first["speedup"], second["speedup"])
        self.assertRegex(first["summaries"]["speed"], r"estimated for an H100 .*: [\d.]+ ms$")

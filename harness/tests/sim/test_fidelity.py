"""The simulator against answers recorded on GPUs. docs/validation.md says how they were made."""

import unittest

from bench.fidelity import machines, records, suite
from support import DATA, Program, findings

QUICK_BATCHES = ["instructions", "single", "intrinsics", "random-0", "mma", "newer-instructions"]


def check_batches(test, names):
    batches = suite.batches()
    for name in names:
        with test.subTest(name):
            output = machines.simulated_output(batches[name])
            test.assertEqual(records.unlike_sample(batches[name], output), [])


class Results(unittest.TestCase):
    def test_instructions_functions_and_random_kernels_give_the_recorded_bits(self):
        check_batches(self, QUICK_BATCHES)


class Counters(unittest.TestCase):
    maxDiff = None

    def test_the_fourteen_kernels_that_define_the_counters(self):
        self.assertEqual(
            machines.simulated_counters(DATA / "fidelity/h100/kernels.cu"),
            records.read_counters(DATA / "fidelity/h100/kernels.tsv"),
        )


class Textbook(unittest.TestCase):
    def test_all_but_the_known_few_have_the_profilers_counters(self):
        ours = {}
        for source in suite.textbook_files():
            ours.update(machines.simulated_counters(source))
        recorded = records.textbook_counters()
        self.assertEqual({k for k in recorded if ours[k] != recorded[k]}, suite.KNOWN_TO_DIFFER)


class OutOfScope(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = Program(DATA / "fidelity/out_of_scope.cu")

    def test_the_rest_of_the_file_still_runs(self):
        result = self.program.run("plain")
        self.assertEqual((result.stdout, findings(result)), ("42\n", []))

    def test_each_is_unsupported_by_name(self):
        for kernel, name in {"texture_levels": "mipmapped", "stack_allocation": "alloca"}.items():
            with self.subTest(kernel):
                [finding] = findings(self.program.run(kernel), "unsupported")
                self.assertIn(name, finding["message"])


class TensorCounters(unittest.TestCase):
    def test_copies_overlap_products_only_in_the_pipelined_form(self):
        program = Program(DATA / "fidelity/pipeline.cu")
        names = ["tensor_fmas", "tensor_fmas_during_copies", "async_copy_bytes"]
        names += ["async_overlapped_bytes", "ldmatrix_bytes"]
        tile, tile_bytes = 16**3, 16 * 16 * 2
        for ahead, overlapped in [(0, 0), (1, 3)]:
            result = program.run(ahead)
            self.assertEqual((result.stdout, findings(result, "race")), ("64\n", []))
            self.assertEqual(
                [result.json["totals"].get(name, 0) for name in names],
                [
                    4 * tile,
                    overlapped * tile,
                    4 * tile_bytes,
                    overlapped * tile_bytes,
                    4 * tile_bytes,
                ],
            )

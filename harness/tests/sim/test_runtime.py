"""The simulator's CUDA runtime: against an H100's recorded answers, and in correct programs."""

import struct
import sys
import unittest

from support import DATA, Program, findings, nvcc, run, run_cuda, scratch_folder

HERE = DATA / "runtime"


def is_cuda_13():
    return "release 12." not in run([nvcc(), "--version"], check=True).stdout


class Hardware(unittest.TestCase):
    def assert_prints_its_record(self, name):
        printed = Program(HERE / f"{name}.cu").run().stdout
        if not is_cuda_13():  # which has a code of its own for a bad launch
            printed = printed.replace("cudaErrorInvalidConfiguration", "cudaErrorInvalidValue")
        self.assertEqual(printed.splitlines(), (HERE / f"{name}.txt").read_text().splitlines())

    def test_errors_pitches_and_texture_modes(self):
        self.assert_prints_its_record("behaviour")

    def test_errors_at_the_edges(self):
        self.assert_prints_its_record("edges")

    def test_graphs_pools_and_cooperative_launches(self):
        self.assert_prints_its_record("graphs")

    def test_graphs_that_change_or_that_kernels_steer(self):
        self.assert_prints_its_record("graph_changes")

    def test_volumes_layers_cubemaps_and_surfaces(self):
        self.assert_prints_its_record("volumes")

    def test_every_texture_format(self):
        def samples(text):
            rows = (line.split(": ") for line in text.splitlines())
            return {name: struct.unpack(">16f", bytes.fromhex(bits)) for name, bits in rows}

        result = Program(HERE / "textures.cu").run(check=True)
        self.assertEqual(findings(result), [])
        found, recorded = samples(result.stdout), samples((HERE / "textures.txt").read_text())
        self.assertEqual(found.keys(), recorded.keys())
        last_place = {"float": 2**-20, "char": 1.01 / 32767}  # of a blend; all else is exact
        for name, expected in recorded.items():
            allowed = last_place.get(name.split()[0], 0) if "linear" in name else 0
            worst = max(abs(a - b) for a, b in zip(found[name], expected))
            self.assertLessEqual(worst, allowed, name)


class Api(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = Program(HERE / "api.cu")

    def run_cleanly(self, scenario):
        result = self.program.run(scenario, check=True)
        self.assertEqual([f for f in findings(result) if f["severity"] != "advice"], [])
        return result

    def test_queries(self):
        self.run_cleanly("device_queries")
        self.run_cleanly("occupancy")

    def test_symbols_and_reset(self):
        self.run_cleanly("symbols_and_reset")

    def test_pitched_memory_and_arrays(self):
        totals = self.run_cleanly("boxes").json["totals"]
        self.assertEqual(totals["pageable_upload_bytes"], 480)
        self.assertEqual(totals["pageable_download_bytes"], 48 + 480)
        self.assertEqual(totals["device_copy_bytes"], 108)

    def test_registered_memory(self):
        totals = self.run_cleanly("registered_memory").json["totals"]
        self.assertEqual(totals["mapped_store_bytes"], 4 * 4096)

    def test_replays_are_told_from_plain_launches_and_all_are_counted(self):
        result = self.run_cleanly("replays").json
        names = "launches", "replayed_launches", "graph_launches", "graph_instantiations"
        self.assertEqual([result["totals"][name] for name in names], [20011, 20010, 4002, 1])
        self.assertEqual([later["launches"] for later in result["later_launches"]], [11])

    def test_host_threads(self):
        self.assertEqual(len(self.run_cleanly("host_threads").json["launches"]), 80)

    def test_events_time_the_overlap_of_streams(self):
        result = self.run_cleanly("pipeline")
        serial, overlapped = map(float, result.stdout.split())
        self.assertTrue(0.3 * serial < overlapped < 0.7 * serial, result.stdout)
        self.assertEqual(result.json["totals"]["overlappable_copy_bytes"], 8 << 20)
        self.assertEqual(self.run_cleanly("pipeline").stdout, result.stdout)

    def test_the_limit_on_instructions(self):
        result = self.program.run("endless", env={"WARPWISE_INSTRUCTION_LIMIT": 1e5}, check=True)
        self.assertEqual([f["kind"] for f in findings(result)], ["timeout"])

    def test_the_limit_on_memory(self):
        result = self.program.run("two_mebibytes", env={"WARPWISE_DEVICE_MIB": 1}, check=True)
        self.assertRegex(findings(result)[0]["message"], "2,097,152 bytes, and only .* are free")


class WaysOfBuilding(unittest.TestCase):
    def test_two_files_and_a_default_stream_for_each_thread(self):
        files = HERE / "two_threads.cu", HERE / "library.cu"
        self.assertEqual(findings(Program(*files).run(check=True)), [])
        result = Program(*files, flags=["--default-stream", "per-thread"]).run(check=True)
        self.assertEqual([f["kind"] for f in findings(result)], ["unsynchronized"])

    def test_a_library_of_nvidias_is_named(self):
        source = scratch_folder() / "fourier.c"
        source.write_text("int cufftCreate(void *);\nint main() { return cufftCreate(0); }\n")
        [finding] = findings(run_cuda(source, NVCCFLAGS="-lcufft"), "unsupported")
        self.assertIn("cufftCreate", finding["message"])

    def test_under_a_library_that_python_loads_and_unloads(self):
        program = Program(HERE / "library.cu", flags=["-Xcompiler", "-fPIC"], link=["-shared"])
        script = f"""if True:
            import ctypes, _ctypes
            for round in range(2):
                library = ctypes.CDLL({str(program.path)!r})
                values = (ctypes.c_float * 3)(1, 2, 3)
                print(library.double_all(values, 3, 32), *values)
                print(library.double_all(values, 3, 2000) != 0)
                _ctypes.dlclose(library._handle)
        """
        result = run([sys.executable, "-c", script], check=True)
        self.assertEqual(result.stdout, "0 2.0 4.0 6.0\nTrue\n" * 2)
        self.assertRegex(result.stderr, r"library\.cu:\d+: bad-launch: ")

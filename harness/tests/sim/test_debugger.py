"""`make debug`: against a recording of cuda-gdb, the manual's walk, exercises, and any typing."""

import itertools
import math
import random
import re
import unittest

import support
from commands import flowed
from support import DATA, ROOT

STOPS = DATA / "debugger/stops.cu"


def debug(commands, **variables):
    """The result has `.replies`: what each command printed."""
    words = [f"{name}={value}" for name, value in variables.items()]
    result = support.run(["make", "debug", *words], input="\n".join(commands) + "\n", check=True)
    result.replies = [part.partition("\n")[2] for part in result.stdout.split("(debug) ")[1:]]
    return result


def values_in(text):
    """Numbers and words, without the names of members and the labels of a grid."""
    return re.findall(r"[\w.+-]+", re.sub(r"\w+ = |\[\d+\]|'[^']*'", " ", text))


def agree(ours, theirs):
    """cuda-gdb prints every digit of a float, and we print as many as tell it from the next."""
    is_real = all(re.fullmatch(r"-?[\d.]+(e[+-]\d+)?", text) for text in (ours, theirs))
    if not is_real or "." not in ours + theirs:
        return ours == theirs or (is_real and float(ours) == float(theirs))
    return math.isclose(float(ours), float(theirs), rel_tol=1e-15 if len(theirs) > 15 else 6e-8)


class Program(unittest.TestCase):
    def replies(self, *commands):
        return [flowed(reply) for reply in debug(commands, FILE=STOPS).replies]

    def test_values_agree_with_cuda_gdb(self):
        rows = [r.split("\t") for r in (DATA / "debugger/cuda-gdb.tsv").read_text().splitlines()]
        commands, wanted = [], {}
        for (line, block, thread), prints in itertools.groupby(rows, lambda row: row[:3]):
            commands += ["delete", f"break {line}", f"block {block}", f"thread {thread}", "run"]
            for *_, expression, value in prints:
                wanted[len(commands)] = line, expression, value
                commands.append(f"print {expression}")
        self.assertEqual(commands.count("run"), STOPS.read_text().count("// stop "))
        replies = debug(commands, FILE=STOPS).replies
        for index, (line, expression, value) in wanted.items():
            with self.subTest(line=line, expression=expression):
                self.assertTrue(replies[index].startswith(f"{expression} ="), replies[index])
                if value == "<optimized out>":  # ptxas drops what the PTX still holds
                    continue
                ours, theirs = values_in(replies[index][len(expression) :]), values_in(value)
                self.assertEqual(len(ours), len(theirs), replies[index])
                self.assertTrue(all(map(agree, ours, theirs)), f"{ours} against {theirs}")

    def test_lanes_that_branched_apart_each_show_their_own_value(self):
        *_, lanes, _ = self.replies("break 46", "run", "lanes result")
        self.assertIn("value (0) 0 (2) 0 (6) 0 (12) 0", lanes)
        self.assertIn("Active lanes: 1, 3, 5, 7, 9, 11, 13, 15.", lanes)

    def test_next_stays_in_its_function_and_step_goes_in(self):
        walk = ["next", "step", "finish", "step", "next", "up", "next", "next"]
        replies = self.replies("break calls", "block 1", "thread 9", "run", *walk)[3:-1]
        lines = [int(re.search(r"=> (\d+)", reply)[1]) for reply in replies]
        self.assertEqual(lines, [103, 104, 65, 105, 71, 72, 105, 106, 107])

    def test_a_test_sees_each_round_of_a_loop_on_one_line(self):
        self.assertEqual(self.replies("b 141 if gap == 4", "run", "p sum")[2], "sum = 44")

    def test_writers(self):
        elements = ("tile[1][2]", "tile[1][8]", "in[3]", "out[70]", "out[500]")
        self.assertEqual(
            self.replies("break 138", "run", *(f"writer {e}" for e in elements))[2:-1],
            [
                "thread (2, 1) of block (0, 0) wrote it on line 134",
                "thread (0, 1) of block (0, 0) wrote it on line 135",
                "no thread has written it; its value came from the host",
                "thread 17 of block 0 wrote it on line 120, in launch 4 (structs)",
                "nothing has written it",
            ],
        )

    def test_any_typing_is_survived(self):
        pieces = "tile in x flat spare visitors threadIdx .x -> [ ] ( ) * & @ - / % << 0 1 -1 ? :"
        pieces += ' 99999999999999999999 1e999 0x7fffffffffffffff (int) && , \x1b[2J é \\ " %s if'
        verbs = "print lanes writer list help delete up where locals block thread break nonsense"
        choose = random.Random(1).choices
        typed = [
            f"{verb} {''.join(choose(pieces.split(), k=1 + i % 7))}"
            for i, verb in enumerate(choose(verbs.split(), [20, 5, 5] + [1] * 10, k=1500))
        ]
        typed += ["print " + "(" * 5000, "print " + "1?" * 400, "thread 0", "print visitors + 0"]
        result = debug(["print x", "break 138", "run", *typed], FILE=STOPS)
        self.assertEqual(len(result.replies), len(typed) + 4)
        self.assertNotIn("\x1b", result.stdout)


class Manual(unittest.TestCase):
    def test_its_walk_goes_as_written(self):
        walk = "".join(
            re.findall(r"(?s)```text\n(.*?)```", (ROOT / "docs/debugger.md").read_text())
        )
        head, *steps = [part.splitlines() for part in walk.split("(debug) ")]
        result = debug([step[0] for step in steps], FILE=head[0].partition("FILE=")[2])
        for (command, *quoted), reply in zip(steps, result.replies):
            self.assertIn(flowed(" ".join(quoted)), flowed(reply), command)


class MissingBarrier(unittest.TestCase):
    def test_it_stops_at_the_race_and_not_at_the_unwritten_slot(self):
        file = "chapters/05-shared-memory/examples/ranks.cu"
        stop, _ = debug(["run"], FILE=file, NVCCFLAGS="-DFORGET_BARRIER").replies
        self.assertIn("error: race", stop)
        self.assertNotIn("uninitialized", stop)


class Exercise(unittest.TestCase):
    def test_a_failing_check_prints_a_command_that_stops_at_the_error(self):
        answer = "solutions/01-host-and-device/1-vector-add/wrong/no_guard.cu"
        check = support.make("check", CH="01.1", FILE=answer)
        words = re.search(r"make debug (.*)", check.stdout)[1].split()
        stop, i, _ = debug(["run", "print i"], **dict(w.split("=") for w in words)).replies
        self.assertIn("error: out-of-bounds", stop)
        self.assertIn("thread 1 of block 0, in add_kernel at no_guard.cu:5", flowed(stop))
        self.assertEqual(i, "i = 1\n")

    def test_it_stops_at_the_store_of_a_wrong_element_that_was_then_copied_to_the_host(self):
        answer = "solutions/03-transfers/2-batch-clips/wrong/clips_joined.cu"
        stop, i, _ = debug(["run", "print i"], CH="03.2", FILE=answer).replies
        self.assertIn("leaves out[1][0] wrong", stop)
        self.assertIn("clips_joined.cu:14", stop)
        self.assertEqual(i, "i = 7\n")

    def test_it_stops_in_the_thread_that_uses_what_nothing_wrote(self):
        answer = "solutions/05-shared-memory/3-dot/wrong/spare_slots_unset.cu"
        stop, _ = debug(["run"], CH="05.3", CASE=1, FILE=answer).replies
        self.assertRegex(stop, r"(?s)error: uninitialized.*Stopped at the error: thread")

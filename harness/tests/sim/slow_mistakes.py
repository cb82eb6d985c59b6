"""The marked programs that take too long to compile for `make test`."""

import unittest

import test_mistakes as quick
from support import DATA

FILES = sorted((DATA / "mistakes").glob("slow_*.cu"))
Libraries = type("Libraries", (unittest.TestCase,), quick.tests_of(FILES))


class Barriers(unittest.TestCase):
    def test_arrivals_are_not_counted_as_atomics(self):
        program = quick.compiled(DATA / "mistakes/slow_groups.cu")
        totals = program.run("ok_one_warp_feeds_the_others").json["totals"]
        self.assertEqual((totals.get("shared_atomics", 0), totals["shared_load_requests"]), (0, 27))

import gc
import os
import time
import unittest

import ext


class PairTest(unittest.TestCase):
    def test_pairs(self):
        for number in range(10):
            ext.pair([number, number + 1])

    def test_broken(self):
        self.assertNotIn("BROKEN", os.environ)

    @unittest.skipUnless("SLOW" in os.environ, "only on request")
    def test_slow(self):
        with open("slow", "a") as runs:
            runs.write("\n")
        time.sleep(1)

    @unittest.skipUnless("WATCH" in os.environ, "only on request")
    def test_no_collection(self):
        gc.collect()
        before = gc.get_stats()
        ext.pair([1, 2])
        self.assertEqual(before, gc.get_stats())

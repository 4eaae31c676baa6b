import os
import time

import ext


def test_pairs():
    for number in range(10):
        ext.pair([number, number + 1])


def test_broken():
    assert "BROKEN" not in os.environ


def test_slow():
    if "SLOW" in os.environ:
        with open("slow", "a") as runs:
            runs.write("\n")
        time.sleep(1)

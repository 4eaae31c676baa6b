import os

import ext


def test_pairs():
    for number in range(10):
        ext.pair([number, number + 1])


def test_broken():
    assert "BROKEN" not in os.environ

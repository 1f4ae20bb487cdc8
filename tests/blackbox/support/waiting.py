"""Tests wait for a condition, with a deadline that only a broken product reaches."""

import inspect
import time

DEADLINE_SECONDS = 30


def eventually(predicate, timeout=DEADLINE_SECONDS):
    """Returns the predicate's first true value, or fails the test at the deadline."""
    deadline = time.monotonic() + timeout
    pause = 0.001
    while not (value := predicate()):
        if time.monotonic() > deadline:
            source = inspect.getsource(predicate).strip()
            raise AssertionError(f"still {value!r} after {timeout} s: {source}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return value

"""Waiting on a condition."""

import time

from support.program import TIMEOUT_SECONDS


def wait_for(condition, what, timeout=TIMEOUT_SECONDS):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.1)
    return value

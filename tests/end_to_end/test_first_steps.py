"""The demo that the README points a newcomer to."""

import subprocess
import sys

from support.program import BINARY, REPOSITORY, TIMEOUT_SECONDS


def test_the_demo_shows_an_outage_and_a_late_reading_and_its_totals_agree():
    command = [sys.executable, REPOSITORY / "demo/demo.py", BINARY, "--seconds", "6"]
    printed = subprocess.check_output(command, text=True, timeout=TIMEOUT_SECONDS)
    for words in ("http://", "goes offline", "is back", "on_time", "is late", "exactly once"):
        assert words in printed

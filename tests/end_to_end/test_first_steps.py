"""What the README tells a newcomer to do."""

import json
import re
import subprocess
import sys

from support.program import BINARY, REPOSITORY, TIMEOUT_SECONDS


def test_the_readme_gets_the_reply_and_the_window_that_it_shows(start_agent):
    readme = (REPOSITORY / "README.md").read_text()
    flags, script = re.search(r"build/tidemark (.*?) --state-dir .*? &\n(.*?)```", readme,
                              re.DOTALL).groups()
    receipt, window = map(json.loads, re.search(r"```json\n(.*?)```", readme, re.DOTALL)[1].split())
    agent = start_agent(*flags.split())
    script = "export no_proxy='*'\n" + script.replace(":8470", f":{agent.ports['http']}")
    printed = subprocess.check_output(["bash", "-c", script], timeout=TIMEOUT_SECONDS)
    assert json.loads(printed) == receipt
    [result] = agent.wait_for_output(1)
    varying = {key: window[key] for key in ("source", "generation", "start", "end")}
    assert list({**result, **varying}.items()) == list(window.items())


def test_the_demo_shows_an_outage_and_a_late_reading_and_its_totals_agree():
    command = [sys.executable, REPOSITORY / "demo/demo.py", BINARY, "--seconds", "6"]
    printed = subprocess.check_output(command, text=True, timeout=TIMEOUT_SECONDS)
    for words in ("goes offline", "is back", "on_time", "is late", "exactly once"):
        assert words in printed

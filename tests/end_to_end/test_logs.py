"""The log: a line for each change of state, limited in rate, and fit for journald."""

import itertools
import os
import subprocess

from support.program import BINARY, run
from support.records import closed_windows, reading
from support.waiting import wait_for

LINES_AT_ONCE = 6


def check_is_limited(lines, agent):
    """One more is allowed for each minute that the test takes."""
    assert LINES_AT_ONCE <= len(lines) <= LINES_AT_ONCE + agent.status()["uptime_ms"] // 60_000


def lines_with(text, agent):
    return [line for line in agent.log().splitlines() if text in line]


def test_a_message_is_one_line_without_control_characters():
    logged = run("a\nb\x1b[2Jc\u009bd", status=2).stderr
    assert logged.startswith("tidemark: error: 'a b [2Jc d' is not a command")
    assert logged.count("\n") == 1


def test_lines_carry_a_priority_only_if_standard_error_is_the_journal(tmp_path):
    def logged(journal_stream):
        with (tmp_path / "log").open("wb") as log:
            subprocess.run([BINARY, "nonsense"], stderr=log,
                           env={**os.environ, "JOURNAL_STREAM": journal_stream})
        return (tmp_path / "log").read_text()

    assert logged("1:2").startswith("tidemark: error: 'nonsense'")
    log = (tmp_path / "log").stat()
    assert logged(f"{log.st_dev}:{log.st_ino}").startswith("<3>'nonsense'")


def test_an_outage_is_two_lines(start_agent, collector):
    collector.answer = 503
    agent = start_agent("--upstream", collector.url)
    agent.upload(closed_windows("a"))
    collector.wait_for_posts(3)
    collector.answer = 200
    wait_for(lambda: " again" in agent.log(), "the end of the outage")
    began, ended = lines_with(" deliver", agent)
    assert "warning" in began and "503" in began and "tidemark status" in began
    assert "info" in ended


def test_a_flapping_collector_does_not_fill_the_log(start_agent, collector):
    answers = itertools.cycle([503, 200])
    collector.answer = lambda post: next(answers)
    agent = start_agent("--upstream", collector.url)
    for number in range(1, 9):
        agent.upload(closed_windows([f"d{number}"]))
        collector.wait_for_records(number)
    check_is_limited(lines_with(" deliver", agent), agent)
    agent.stop()
    last = lines_with(" deliver", agent)[-1]
    assert "again (earlier lines on this left out: " in last


def test_wrong_tokens_do_not_fill_the_log(start_agent, token_file):
    agent = start_agent(*token_file("0123456789abcdef0123456789abcdef"))
    for _ in range(50):
        assert agent.post(reading(0), {"Authorization": "Bearer hush"}).status == 401
    check_is_limited(lines_with("refused a sender", agent), agent)
    assert "hush" not in agent.log()


def test_a_shortage_of_memory_is_one_line(start_agent):
    agent = start_agent("--max-memory", "64MiB", "--side-output", "drop")
    for first in range(0, 40_000, 5000):
        agent.upload_patiently([reading(0, device=f"d{first + number}") for number in range(5000)])
    wait_for(lambda: lines_with("memory for windows is short", agent), "the warning")
    assert agent.status()["queries"][0]["evictions"] > 0
    agent.stop()
    assert len(lines_with("memory for windows is short", agent)) == 1

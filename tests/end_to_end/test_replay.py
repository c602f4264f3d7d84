"""The `replay` command: files, exit statuses and the terminal."""

import os
import pty
import select
import subprocess

import pytest

from support.program import BINARY, TIMEOUT_SECONDS, replay, run
from support.records import closed_windows, counts, encode, panes, parse, reading, reasons
from support.waiting import wait_for


def test_files_and_standard_input_are_one_stream_in_order(tmp_path):
    (tmp_path / "first").write_bytes(encode(reading(0, 1)).rstrip())
    (tmp_path / "last").write_bytes(encode(reading(1, 2)))
    done = run("replay", tmp_path / "first", "-", tmp_path / "last", stdin=encode(reading(70, 4)))
    assert panes(parse(done.stdout)) == [(0, 0, "on_time", 1), (0, 1, "late", 3),
                                         (60, 0, "on_time", 4)]
    assert "3 records" in done.stderr and "\r" not in done.stderr


def test_some_invalid_records_are_reported_and_are_no_failure():
    assert "1 invalid" in run("replay", "-", stdin=encode([reading(0), "oops"])).stderr


def test_nothing_readable_is_a_failure():
    assert reasons(replay(["time,value", "1,2"], status=1)) == ["invalid"] * 2


@pytest.mark.parametrize("name", ["absent.ndjson", "."])
def test_a_file_that_cannot_be_read_is_a_failure_that_names_it(tmp_path, name):
    assert str(tmp_path / name) in run("replay", tmp_path / name, status=1).stderr


def test_naming_no_file_is_a_usage_error():
    assert "FILE" in run("replay", status=2).stderr


def test_side_records_can_go_to_a_file_or_be_dropped(tmp_path):
    for destination in (tmp_path / "side.ndjson", "drop"):
        output = replay([reading(0), "oops"], "--side-output", destination)
        assert (counts(output), reasons(output)) == ({"d": 1}, [])
    assert reasons(parse((tmp_path / "side.ndjson").read_bytes())) == ["invalid"]


def test_a_terminal_shows_a_progress_bar_and_then_the_summary(tmp_path):
    devices = [f"d{index}" for index in range(30_000)]
    (tmp_path / "input").write_bytes(encode(closed_windows(devices)))
    screen, terminal = pty.openpty()
    shown, output = bytearray(), bytearray()
    with subprocess.Popen([BINARY, "replay", tmp_path / "input"], stdout=subprocess.PIPE,
                          stderr=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        def look_for(text):
            if select.select([screen], [], [], 0)[0]:
                shown.extend(os.read(screen, 65536))
            return text in shown

        def read_a_little():
            # Reading the results slowly makes the replay last until it draws its bar.
            output.extend(os.read(process.stdout.fileno(), 65536))
            return look_for(b"%")

        try:
            wait_for(read_a_little, "the progress bar")
            output.extend(process.stdout.read())
            assert process.wait(TIMEOUT_SECONDS) == 0
            wait_for(lambda: look_for(b"60000 records"), "the summary")
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    assert counts(parse(bytes(output))) == dict.fromkeys(devices, 1)

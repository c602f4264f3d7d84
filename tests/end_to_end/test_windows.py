"""Every kind of window. Times are seconds after T0."""

import json
import random
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from support.program import replay, shared
from support.queries import spans
from support.records import (DAY, HOUR, MINUTE, T0, encode, epoch_ms, now, panes, promise, reading,
                             reasons, tick, windows)


def test_the_cases_of_beam_flink_and_streaming_systems():
    def by_window(record):
        return [str(record.get(field)) for field in ("type", "name", "start", "end", "index")]

    for case in json.loads(shared("cases/windows.json").read_text()):
        found = sorted(replay(case["input"], *case["flags"]), key=by_window)
        expected = sorted(case["output"], key=by_window)
        assert len(found) == len(expected), case["name"]
        for record, wanted in zip(found, expected):
            assert {field: record.get(field) for field in wanted} == wanted, case["name"]
            assert record.get("retract") == wanted.get("retract"), case["name"]


@pytest.mark.parametrize("size, slide, offset", [
    (10, 10, 3), (10, 10, -3), (10, 10, 47), (60, 1, 0), (10, 4, 0), (7, 3, -1), (3, 10, 0),
    (3, 10, 8)])
@pytest.mark.parametrize("origin", [0, -T0 // 1000], ids=["today", "around-1970"])
def test_a_reading_counts_in_each_window_that_holds_it(size, slide, offset, origin):
    times = [origin + second for second in random.Random(1).choices(range(-80, 80), k=100)]
    expected = Counter((start, start + size) for time in times
                       for start in range(time - size + 1, time + 1)
                       if (T0 // 1000 + start - offset) % slide == 0)
    output = replay([reading(time) for time in times], "--window", f"{size}s", "--slide",
                    f"{slide}s", "--window-offset", f"{offset}s", "--time-unit", "ms")
    assert {span[:2]: span[-1] for span in spans(output)} == expected
    assert not reasons(output)


def test_a_reading_is_late_only_once_all_its_windows_have_expired():
    output = replay([reading(5, 1), promise(10), reading(6, 2), promise(15), reading(7, 4)],
                    "--window", "10s", "--slide", "5s", "--max-lateness", "0")
    assert spans(output) == [(0, 10, "on_time", 1), (5, 15, "on_time", 3)]
    assert reasons(output) == ["late"]


def local(zone, *when):
    return datetime(*when, tzinfo=ZoneInfo(zone)).timestamp() - T0 / 1000


@pytest.mark.parametrize("zone, day, hours", [
    ("Europe/Berlin", (2024, 3, 31), 23), ("Europe/Berlin", (2024, 10, 27), 25),
    ("Australia/Lord_Howe", (2024, 4, 7), 24.5), ("Asia/Kathmandu", (2024, 6, 1), 24),
    ("America/Santiago", (2024, 9, 8), 23)])
def test_a_local_day_runs_from_midnight_to_midnight(zone, day, hours):
    start = local(zone, *day)
    end = start + hours * HOUR
    output = replay([reading(start - 0.001, 1), reading(start, 2), reading(end - 0.001, 4),
                     reading(end, 8)], "--window", "1d", "--timezone", zone)
    assert spans(output) == [(start - DAY, start, "on_time", 1), (start, end, "on_time", 6),
                             (end, end + DAY, "on_time", 8)]


def test_local_days_can_slide_and_start_at_another_hour():
    def six(day):
        return local("Europe/Berlin", 2024, 10, day, 6)

    output = replay([reading(six(27) - 1)], "--window", "2d", "--slide", "1d",
                    "--window-offset", "6h", "--timezone", "Europe/Berlin")
    assert [span[:2] for span in spans(output)] == [(six(25), six(27)), (six(26), six(28))]


def test_sessions_merge_when_they_overlap_and_not_when_they_touch():
    output = replay([reading(0, 1), reading(10, 2), reading(19.999, 4)], "--session-gap", "10s")
    assert spans(output) == [(0, 10, "on_time", 1), (10, 29.999, "on_time", 6)]


def test_a_late_reading_that_bridges_two_sent_sessions_retracts_both():
    output = replay([reading(0, 1), reading(15, 2), promise(30), reading(8, 4)],
                    "--session-gap", "10s")
    assert spans(output[:2]) == [(0, 10, "on_time", 1), (15, 25, "on_time", 2)]
    assert output[2:4] == [{**pane, "retract": True} for pane in output[:2]]
    assert spans(output[4:]) == [(0, 25, "late", 7)]


def test_a_session_is_judged_after_merging():
    output = replay([reading(20, 1), promise(25), reading(12, 2), reading(1, 4)],
                    "--session-gap", "10s", "--max-lateness", "0")
    assert (spans(output), reasons(output)) == ([(12, 30, "on_time", 3)], ["late"])


def test_a_count_window_goes_out_at_its_last_reading_however_late():
    output = replay([reading(DAY, 1), promise(DAY), reading(0, 2), reading(0, 8, device="e"),
                     reading(5, 4)], "--count-window", 2, "--max-lateness", "0")
    assert sorted((pane["device"], pane["index"], pane["timing"], pane["sum"]) for pane in output) \
        == [("d", 0, "on_time", 3), ("d", 1, "flush", 4), ("e", 0, "flush", 8)]
    assert not any("start" in pane or "end" in pane for pane in output)


def test_by_arrival_every_record_counts_whatever_its_own_time_says():
    output = replay([reading(-30 * DAY, 1, at=1), reading(30 * DAY, 2, at=59),
                     reading(0, 4, at=MINUTE), tick(2 * MINUTE), "oops"], "--time", "arrival")
    assert panes(output) == [(0, 0, "on_time", 3), (MINUTE, 0, "on_time", 4)]
    assert reasons(output) == ["invalid"]


def test_live_the_clock_alone_closes_a_window_by_arrival(start_agent):
    agent = start_agent("--time", "arrival", "--window", "100ms", "--idle", "off")
    before = epoch_ms(now())
    agent.upload(reading(now() + 30 * DAY))
    [pane] = windows(agent.wait_for_output(1))
    assert pane["timing"] == "on_time" and before < pane["end"] <= epoch_ms(now()) + 1


def test_with_no_window_each_matching_record_goes_out_as_it_came():
    large = reading(1, 60_000, at=2, payee={"name": "Zoë \"Z\"", "ids": [8121069193333309404]})
    output = replay([reading(0, 5, at=0), large], "--window", "none", "--where", "value > 50000")
    assert [(event["type"], event["device"], event["ts"], event["received_at"], event["record"])
            for event in output] == [("event", "d", epoch_ms(1), epoch_ms(2), large)]


def test_live_a_pretty_printed_record_is_forwarded_at_once_as_one_line(start_agent):
    agent = start_agent("--window", "none")
    record = reading(0, message_id="m")
    for _ in range(2):
        agent.upload(encode(json.dumps(record, indent=2)))
    agent.wait_for_output(1)
    assert [event["record"] for event in agent.finish()] == [record]

"""Every way to spell a time, and times that are too far from the clock."""

from datetime import datetime

import pytest

from support.program import replay
from support.records import (DAY, HOUR, MINUTE, T0, counts, epoch_ms, now, panes, promise,
                             reading, reasons, sides, windows)


def utc(text):
    return round(datetime.fromisoformat(text + "+00:00").timestamp() * 1000)


def times_read(read, spellings, *flags):
    """The epoch milliseconds of each spelling, or None where it was set aside."""
    outcome = read([f'{{"device":"d{index}","ts":{spelling},"x":1}}'
                    for index, spelling in enumerate(spellings)], *flags)
    times = {device: time for device, _, time, _ in outcome.readings}
    assert outcome.set_aside == ["invalid"] * (len(spellings) - len(times))
    return {spelling: times.get(f"d{index}") for index, spelling in enumerate(spellings)}


SPELLINGS = {
    "units": {
        "1704067200": T0, "1704067200123": T0 + 123, "1704067200123456": T0 + 123,
        "1704067200123456789": T0 + 123, '"1704067200"': T0, '"1704067200123456789"': T0 + 123,
    },
    "floored exactly": {
        "1704067200123999999": T0 + 123, "1704067200124000000": T0 + 124,
        "1704067200.123": T0 + 123, "1704067200.001": T0 + 1, '"1704067200.5"': T0 + 500,
        "1704067200.9999999999": T0 + 999, "1704067200123.9": T0 + 123,
        "1.7040672e9": T0, "1.704067200123E+12": T0 + 123, "17040672001230e-4": T0 + 123,
    },
    "bounds of units": {
        "99999999999": 99_999_999_999_000, "100000000000": 10**11,
        "99999999999999": 10**14 - 1, "100000000000000": 10**11,
        "99999999999999999": 10**14 - 1, "100000000000000000": 10**11,
    },
    "around 1970": {
        "0": 0, "-1": -1000, "-1.5": -1500, "-0.0001": -1, '"1969-12-31T23:59:59.9995Z"': -1,
    },
    "RFC 3339": {
        '"2024-01-01T00:00:00Z"': T0, '"2024-01-01t00:00:00z"': T0, '"2024-01-01 00:00:00Z"': T0,
        '"2024-01-01T01:00:00+01:00"': T0, '"2024-01-01T01:00:00+0100"': T0,
        '"2023-12-31T18:30:00-05:30"': T0, '"2024-01-01T00:00:00-00:00"': T0,
        '"2024-01-01T00:00:00.5Z"': T0 + 500, '"2024-01-01T00:00:00.123999999Z"': T0 + 123,
        '"2024-02-29T00:00:00Z"': epoch_ms(59 * DAY),
    },
    "invalid": dict.fromkeys([
        '"yesterday"', '""', "true", "{}", "[1704067200]", '"0x10"', "1e999", "1e40",
        '"2024-01-01"', '"2024-01-01T00:00:00"', '"2023-02-29T00:00:00Z"',
        '"2024-13-01T00:00:00Z"', '"2024-01-01T25:00:00Z"', '"2024-01-01T00:00:00+25:00"',
        '"2024-01-01T00:00:00.Z"', '"2024-01-01T00:00:00Z and more"', '"01/01/2024 00:00:00"',
    ]),
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_time_spellings(read, kind):
    assert times_read(read, SPELLINGS[kind], "--max-future", "off") == SPELLINGS[kind]


def test_a_leap_second_is_a_time(read):
    [time] = times_read(read, ['"2016-12-31T23:59:60Z"']).values()
    assert utc("2016-12-31T23:59:59") <= time <= utc("2017-01-01T00:00:00")


@pytest.mark.parametrize("unit, time", [("s", 5 * 10**9), ("ms", 5 * 10**6), ("us", 5000),
                                        ("ns", 5)])
def test_a_time_unit_governs_numbers_only(read, unit, time):
    expected = {"5000000": time, '"5000000"': time, '"2024-01-01T00:00:00Z"': T0}
    assert times_read(read, expected, "--time-unit", unit) == expected


def test_a_time_unit_governs_promises_and_arrivals():
    output = replay([{"device": "d", "ts": 1000, "x": 1, "received_at": 1000},
                     {"device": "d", "watermark": 59_000, "received_at": 60_000},
                     {"device": "d", "ts": 2000, "x": 1, "received_at": 60_000},
                     {"device": "d", "watermark": 60_000, "received_at": 60_000},
                     {"device": "d", "ts": 3000, "x": 1, "received_at": 60_000}],
                    "--time-unit", "ms")
    assert [(pane["timing"], pane["count"]) for pane in output] == [("on_time", 2), ("late", 3)]


def test_a_timezone_places_times_that_have_no_offset(read):
    expected = {'"2024-01-01T01:00:00"': T0, '"2024-01-01T00:00:00Z"': T0,
                '"2024-07-01 02:00:00.250"': utc("2024-07-01T00:00:00") + 250}
    assert times_read(read, expected, "--timezone", "Europe/Berlin") == expected


def test_a_repeated_hour_is_the_one_nearest_arrival():
    arrivals = ["2024-10-27T00:30:01Z", "2024-10-27T01:30:01Z"]
    output = replay([{"device": "d", "time": "2024-10-27T02:30:00", "x": 1, "received_at": arrival}
                     for arrival in arrivals], "--timezone", "Europe/Berlin", "--idle", "off")
    assert [(pane["start"], pane["count"]) for pane in output] == [
        (utc("2024-10-27T00:30:00"), 1), (utc("2024-10-27T01:30:00"), 1)]


@pytest.mark.parametrize("day, start, hours", [("2024-03-31", "2024-03-30T23:00:00", 23),
                                               ("2024-07-01", "2024-06-30T22:00:00", 24),
                                               ("2024-10-27", "2024-10-26T22:00:00", 25)])
def test_day_windows_follow_local_midnights(day, start, hours):
    [pane] = replay([{"device": "d", "time": f"{day} {time}", "x": 1}
                     for time in ("00:00:00", "23:59:59.999")],
                    "--timezone", "Europe/Berlin", "--window", "1d")
    assert (pane["start"], pane["end"]) == (utc(start), utc(start) + hours * HOUR * 1000)
    assert pane["count"] == 2


def test_shorter_windows_stay_on_the_epoch_grid_in_any_timezone():
    output = replay([reading(10)], "--timezone", "Asia/Kolkata", "--window", "1h")
    assert panes(output) == [(0, 0, "on_time", 1)]


@pytest.mark.parametrize("route", ["http", "tcp"])
def test_a_record_with_no_time_is_stamped_on_arrival(read):
    before = epoch_ms(now())
    outcome = read({"device": "d", "x": 1, "received_at": T0})
    [(_, _, time, _)] = outcome.readings
    assert before - 1000 <= time <= epoch_ms(now())
    assert outcome.receipt == {"accepted": 1, "set_aside": 0, "stamped": 1, "errors": []}


def test_a_replay_stamps_with_received_at_and_else_finds_the_record_invalid():
    assert panes(replay([{"device": "d", "x": 1, "received_at": T0}])) == [(0, 0, "on_time", 1)]
    assert reasons(replay([{"device": "d", "x": 1}, reading(0)])) == ["invalid"]


def test_the_limits_of_future_and_too_old_are_inclusive():
    times = [5 * MINUTE, 5 * MINUTE + 0.001, -7 * DAY, -7 * DAY - 0.001]
    output = replay([[reading(time, value, at=0) for value, time in enumerate(times)]])
    assert [(side["reason"], side["record"]["value"]) for side in sides(output)] == [
        ("future", 1), ("too_old", 3)]
    assert counts(output) == {"d": 2}


def test_the_limits_can_be_changed_or_switched_off():
    uploads = [reading(-30 * DAY, at=0), reading(HOUR, at=0)]
    assert reasons(replay(uploads, "--max-future", "off", "--max-offline", "off")) == []
    assert reasons(replay(uploads, "--max-future", "2h", "--max-offline", "29d")) == ["too_old"]


def test_a_time_or_promise_far_ahead_moves_no_watermark(read):
    year_2099 = 75 * 365 * DAY
    outcome = read([reading(year_2099), promise(year_2099), reading(0, 5)],
                   "--max-lateness", "0")
    assert outcome.readings == [("d", "temp", T0, 5)]
    assert "future" in outcome.set_aside and "late" not in outcome.set_aside


def test_the_live_agent_judges_by_its_own_clock_not_received_at(start_agent):
    agent = start_agent("--max-offline", "7d")
    times = [now() - 8 * DAY, now(), now() + HOUR]
    receipt = agent.upload([reading(time, at=time) for time in times])
    assert [(error["index"], error["reason"]) for error in receipt["errors"]] == [
        (0, "too_old"), (2, "future")]
    assert len(windows(agent.finish())) == 1

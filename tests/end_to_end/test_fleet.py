"""Queries that are not grouped by device."""

import pytest

from support.program import replay
from support.queries import by_window, seconds, spans, total
from support.records import DAY, HOUR, MINUTE, now, promise, reading, reasons, tick, windows

FLEET = ["--group-by", "none", "--max-delay", "0", "--idle", "off"]
DEVICES = [f"d{index}" for index in range(10)]


def one_straggler(*then):
    """Ten devices report in the first minute, and nine of them pass its end."""
    return [*(reading(30, device=device, at=30) for device in DEVICES),
            *(promise(MINUTE, device, at=61) for device in DEVICES[1:]),
            promise(MINUTE, "d1", at=65), *then]


def summary(output):
    return [(pane["timing"], pane["count"], pane["completeness"]) for pane in windows(output)]


def test_the_low_watermark_waits_for_the_last_device():
    output = replay(one_straggler(reading(40, device="d0", at=200), promise(MINUTE, "d0", at=201),
                                  promise(MINUTE, "d0", at=205)), *FLEET, "--completeness", "100%")
    assert summary(output) == [("on_time", 11, 1)] and "device" not in output[0]


def test_a_percentage_goes_without_it_and_is_revised():
    output = replay(one_straggler(reading(40, device="d0", at=200), promise(MINUTE, "d0", at=201),
                                  promise(MINUTE, "d0", at=300)), *FLEET, "--completeness", "90%")
    assert summary(output) == [("on_time", 10, 0.9), ("late", 11, 1)]


def test_no_device_holds_the_watermark_back_beyond_the_longest_lag():
    stuck = [promise(30, "d0", at=second) for second in range(70, 200, 10)]
    output = replay(one_straggler(*stuck, reading(31, device="d0", at=200)), *FLEET,
                    "--completeness", "100%", "--max-lag", "2m")
    assert [pane[:2] for pane in summary(output)] == [("on_time", 10), ("late", 11)]


def test_a_fast_clock_cannot_move_the_watermark_past_the_present():
    output = replay([reading(4 * MINUTE, device="fast", at=0), promise(4 * MINUTE, "fast", at=5),
                     reading(10, at=10)], *FLEET)
    assert [span[2] for span in spans(output)] == ["on_time", "on_time"]


@pytest.mark.parametrize("days, revised", [(6, True), (8, False)])
def test_a_phone_revises_a_day_that_it_backfills_within_the_week(days, revised):
    present = days * DAY + HOUR
    output = replay([reading(HOUR, device="a", at=HOUR), tick(2 * DAY),
                     [reading(2 * HOUR, device="b", at=present), reading(3 * HOUR, device="b")],
                     reading(4 * HOUR, device="a", at=present + 30), tick(present + HOUR)],
                    "--group-by", "none", "--window", "1d", "--idle", "off",
                    "--aggregate", "count,distinct(device)")
    assert [(pane["timing"], pane["count"], pane["distinct_device"]) for pane in windows(output)] \
        == [("on_time", 1, 1), ("late", 4, 2)][:1 + revised]
    assert reasons(output) == ([] if revised else ["too_old"] * 3)


def test_a_session_of_one_user_spans_devices():
    output = replay([reading(0, 1, "phone", user="u"), reading(50, 2, "laptop", user="u")],
                    "--group-by", "user", "--session-gap", "1m", "--shards", 4)
    assert spans(output) == [(0, 110, "on_time", 3)]


@pytest.mark.parametrize("flags", ["", "--slide 20s", "--early 7s --panes retracting",
                                   "--early-count 25 --panes discarding"])
def test_shards_do_not_change_the_result(flags):
    records = [reading(second - index * 9, index, f"d{index}", at=second, site=index % 2)
               for second in range(100, 400, 5) for index in range(12)]
    one, many = (replay(records, "--group-by", "site", "--completeness", "50%", "--aggregate",
                        "count,sum,p50,distinct(device)", *flags.split(), "--shards", shards)
                 for shards in (1, 5))
    assert by_window(one) == by_window(many)
    assert total(one, "count") == len(records) * (3 if "--slide" in flags else 1)


def test_live_a_day_is_revised_six_days_later_after_a_crash(start_agent, collector):
    day = (now() // DAY - 6) * DAY
    flags = ["--group-by", "none", "--window", "1d", "--late-delay", "0", "--max-offline", "8d",
             "--aggregate", "count,distinct(device)", "--upstream", collector.url, "--idle", "off"]
    agent = start_agent(*flags, "--shards", 2)
    agent.upload([reading(day, device=device) for device in DEVICES])
    collector.wait_for_records(1)
    agent.kill()

    agent = start_agent(*flags, "--shards", 3)
    agent.upload([reading(day + 1, device=name) for name in ("d0", "new")])
    first, revised = collector.wait_for_records(2)
    assert [(seconds(pane["start"]), pane["pane"], pane["count"], pane["distinct_device"])
            for pane in (first, revised)] == [(day, 0, 10, 10), (day, 1, 12, 11)]
    assert (revised["timing"], revised["generation"]) == ("late", first["generation"])

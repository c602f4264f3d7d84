"""Watermarks, lateness and panes, shown by replay. `at` is the arrival time."""

import json
import random

import pytest

from support.program import replay, shared
from support.records import (DAY, HOUR, MINUTE, T0, counts, epoch_ms, finals, group_by, panes,
                             promise, reading, reasons, sides, tick, windows)


def test_a_window_includes_its_start_and_not_its_end():
    output = replay([reading(0, 1), reading(59.999, 2), reading(60, 4)])
    assert panes(output) == [(0, 0, "on_time", 3), (60, 0, "on_time", 4)]


def test_the_grid_goes_on_before_1970():
    [pane] = replay([{"device": "d", "ts": -1, "x": 1}])
    assert (pane["start"], pane["end"]) == (-60_000, 0)


@pytest.mark.parametrize("newest, expected", [
    (64.999, [(0, 0, "on_time", 3)]),
    (65, [(0, 0, "on_time", 1), (0, 1, "late", 3)]),
])
def test_the_watermark_trails_the_newest_time_by_max_delay(newest, expected):
    assert panes(replay([reading(0, 1), reading(newest, 0), reading(30, 2)]))[:-1] == expected


def test_without_max_delay_only_promises_move_the_watermark():
    output = replay([reading(0, 1), reading(HOUR, 0), reading(1, 2), promise(60), reading(2, 4)],
                    "--max-delay", "off")
    assert panes(output)[:-1] == [(0, 0, "on_time", 3), (0, 1, "late", 7)]


def test_a_lower_promise_does_not_take_the_watermark_back():
    output = replay([promise(60), promise(0), reading(30)])
    assert panes(output) == [(0, 0, "late", 1)]


def test_a_watermark_covers_all_series_of_its_device_and_no_other_device():
    output = replay([reading(HOUR, name="other"), reading(0), reading(0, device="slow")],
                    "--max-lateness", "0")
    assert [side["record"]["device_id"] for side in sides(output)] == ["d"]
    assert panes(output, "slow") == [(0, 0, "on_time", 1)]


def test_an_upload_is_judged_by_the_watermark_before_it():
    records = [reading(HOUR, 1), reading(0, 2)]
    assert reasons(replay([records], "--max-lateness", "0")) == []
    assert reasons(replay(records, "--max-lateness", "0")) == ["late"]


def test_a_late_reading_revises_its_window_and_leaves_the_current_one():
    output = replay([reading(10, 1, at=10), reading(70, 2, at=70), reading(30, 4, at=71)])
    assert panes(output) == [(0, 0, "on_time", 1), (0, 1, "late", 5), (60, 0, "on_time", 2)]


def test_an_upload_makes_one_late_pane_for_a_window():
    output = replay([reading(0, 1), promise(60), [reading(1, 2), reading(2, 4)]])
    assert panes(output) == [(0, 0, "on_time", 1), (0, 1, "late", 7)]


@pytest.mark.parametrize("watermark, expected", [(89.999, []), (90, ["late"])])
def test_a_window_expires_at_its_end_plus_max_lateness(watermark, expected):
    output = replay([reading(0), promise(watermark), reading(1)], "--max-lateness", "30s")
    assert (reasons(output), counts(output)) == (expected, {"d": 2 - len(expected)})


def test_a_backlog_is_on_time_while_other_devices_are_live():
    live = [reading(time, device="live", at=time) for time in range(0, 3 * HOUR, 30)]
    backlog = [reading(time, time, at=3 * HOUR) for time in range(0, 3 * HOUR, 30)]
    output = replay(live + backlog)
    assert finals(output) == group_by(live + backlog)
    assert {timing for _, _, timing, _ in panes(output)} == {"on_time"}


def test_fast_and_slow_feeding_give_the_same_final_values():
    rng = random.Random(3)
    records = [reading(time + rng.randint(-90, 0), rng.randint(0, 99), rng.choice("abc"))
               for time in range(600)]
    for pace in (0, 1, 200):
        paced = [{**record, "received_at": epoch_ms(600 + index * pace)}
                 for index, record in enumerate(records)]
        assert finals(replay(paced)) == group_by(records)


def test_a_silent_device_gets_an_idle_pane_and_its_backlog_counts_next_day():
    output = replay([reading(10, 1, at=10), [reading(20, 2, at=DAY), reading(DAY, 4)]])
    assert panes(output) == [(0, 0, "idle", 1), (0, 1, "on_time", 3), (DAY, 0, "on_time", 4)]


@pytest.mark.parametrize("arrival, due", [(10, 120), (500, 560)])
def test_idle_counts_from_the_later_of_the_end_and_the_first_change(arrival, due):
    uploads = [reading(10, 1, at=arrival), reading(11, 2, at=arrival + 30)]
    assert panes(replay([*uploads, tick(due - 0.001)])) == [(0, 0, "on_time", 3)]
    assert panes(replay([*uploads, tick(due)])) == [(0, 0, "idle", 3), (0, 1, "on_time", 3)]


def test_an_idle_pane_is_repeated_only_after_a_change():
    output = replay([reading(10, 1, at=10), tick(200), tick(400), reading(11, 2, at=500),
                     tick(600), tick(900)])
    assert panes(output) == [(0, 0, "idle", 1), (0, 1, "idle", 3), (0, 2, "on_time", 3)]


def test_the_clock_of_a_replay_never_goes_back():
    output = replay([tick(1000), reading(10, at=10), tick(1059)])
    assert panes(output) == [(0, 0, "on_time", 1)]


def test_with_no_idle_and_no_lateness_each_window_is_sent_once():
    output = replay([reading(10, 1, at=10), reading(20, 2, at=HOUR), reading(70, 4, at=HOUR),
                     reading(30, 8, at=HOUR)], "--idle", "off", "--max-lateness", "0")
    assert panes(output) == [(0, 0, "on_time", 3), (60, 0, "on_time", 4)]
    assert reasons(output) == ["late"]


def test_a_heartbeat_and_then_a_backlog_newest_first_all_count():
    back = 6 * HOUR
    backlog = [reading(back - step * 10 * MINUTE, at=back + step * MINUTE) for step in range(1, 36)]
    uploads = [reading(0, at=0), reading(back, at=back), *backlog]
    assert finals(replay(uploads)) == group_by(uploads)


@pytest.mark.parametrize("arrival, expected", [(599.999, []), (600, ["late"])])
def test_a_first_upload_pauses_expiry_for_ten_minutes(arrival, expected):
    assert reasons(replay([reading(0, at=0), reading(-HOUR, at=arrival)])) == expected


@pytest.mark.parametrize("jump, expected", [(300, ["late"]), (300.001, [])])
def test_a_jump_of_over_five_minutes_starts_a_pause(jump, expected):
    output = replay([reading(0, at=0), reading(jump, at=HOUR), reading(-290, at=HOUR + 1)])
    assert reasons(output) == expected


def test_a_pause_does_not_revive_a_window_that_has_expired():
    output = replay([reading(-HOUR, 1, at=0), reading(0, 0, at=1), reading(HOUR, 0, at=HOUR),
                     reading(-HOUR, 2, at=HOUR + 1)])
    assert (panes(output)[0], reasons(output)) == ((-HOUR, 0, "on_time", 1), ["late"])


@pytest.mark.parametrize("second, expected", [(-HOUR, []), (-MINUTE, ["late"]), (400, ["late"])])
def test_only_a_reading_far_behind_restarts_the_pause(second, expected):
    output = replay([reading(0, at=0), reading(second, at=500), reading(-2 * HOUR, at=1000)])
    assert reasons(output) == expected


def test_a_lateness_given_by_flag_has_no_pause():
    output = replay([reading(0, at=0), reading(-HOUR, at=1)], "--max-lateness", "5m")
    assert reasons(output) == ["late"]


def test_with_no_clock_nothing_expires_or_is_too_old():
    assert counts(replay([reading(0), reading(300 * DAY), reading(1)])) == {"d": 3}


def test_a_forgotten_device_is_flushed_and_its_window_never_restarts():
    output = replay([reading(10, 1, at=10), tick(2 * HOUR), reading(20, 2, at=2 * HOUR)],
                    "--max-offline", "1h", "--idle", "off")
    assert (panes(output), reasons(output)) == ([(0, 0, "flush", 1)], ["too_old"])


def test_a_device_is_kept_while_its_window_can_still_get_a_reading():
    output = replay([reading(0, 1, at=0), reading(59, 2, at=HOUR + 59)],
                    "--max-offline", "1h", "--idle", "off")
    assert panes(output) == [(0, 0, "on_time", 3)]


def test_a_forgotten_device_with_nothing_unreported_sends_nothing_more():
    output = replay([reading(10, at=10), tick(200), tick(2 * HOUR)], "--max-offline", "1h")
    assert panes(output) == [(0, 0, "idle", 1)]


def test_output_does_not_depend_on_the_number_of_shards():
    rng = random.Random(4)
    uploads = [reading(time - rng.expovariate(1 / 100), rng.random(), f"d{rng.randrange(20)}", time)
               for time in range(3000)]

    def output(shards):
        records = replay(uploads, "--shards", shards, "--max-lateness", "1m")
        return (sorted(windows(records), key=lambda pane: (pane["device"], pane["start"])),
                sorted(json.dumps({**side, "seq": None}) for side in sides(records)))

    assert output(1) == output(2) == output(7)


def test_the_fields_of_a_pane_and_of_side_records():
    pane, late, invalid = replay([reading(0, 21), reading(1, 22), promise(420), reading(1, 21.5),
                                  "{oops}"], "--source", "edge-1", "--max-lateness", "5m",
                                 "--shards", "1")
    origin = {"source": "edge-1", "generation": "0"}
    assert pane == {"type": "window", **origin, "query": "default", "device": "d", "name": "temp",
                    "start": T0, "end": T0 + 60_000, "pane": 0, "timing": "on_time",
                    "count": 2, "sum": 43, "min": 21, "max": 22, "mean": 21.5}
    assert late.pop("seq") != invalid.pop("seq")
    assert late == {"type": "side", **origin, "reason": "late", "query": "default",
                    "watermark": epoch_ms(420), "record": reading(1, 21.5)}
    assert invalid.pop("message")
    assert invalid == {"type": "side", **origin, "reason": "invalid", "raw": "{oops}"}


def test_each_reading_set_aside_has_a_side_record_with_its_own_seq():
    output = replay([{"device": f"d{index}", "ts": epoch_ms(DAY), "received_at": T0, "a": 1, "b": 2}
                     for index in range(20)], "--shards", "4")
    assert sorted(side["record"]["name"] for side in output) == ["a"] * 20 + ["b"] * 20
    assert len({side["seq"] for side in output}) == 40


def test_only_the_chosen_aggregates_are_sent():
    [pane] = replay([reading(0, -1), reading(1, -3)], "--aggregate", "max,mean")
    assert (pane["max"], pane["mean"]) == (-1, -2)
    assert not {"count", "sum", "min"} & set(pane)


@pytest.mark.parametrize("name", ["book_fixed_perfect_watermark",
                                  "book_fixed_heuristic_loses_the_9",
                                  "flink_tumbling_side_output_at_boundary"])
def test_published_examples_of_beam_and_flink(name):
    cases = json.loads(shared("cases/windows.json").read_text())
    [case] = [case for case in cases if case["name"] == name]
    flags = [word for word in case["flags"] if word not in ("--panes", "accumulating")]

    def by_window(records):
        return sorted(records, key=lambda record: (record["type"], record.get("start", 0)))

    actual, expected = by_window(replay(case["input"], *flags)), by_window(case["output"])
    assert len(actual) == len(expected)
    for record, fields in zip(actual, expected):
        assert {field: record[field] for field in fields} == fields

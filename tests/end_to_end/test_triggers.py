"""When panes go out, and what each mode of panes holds."""

import json
import random

import pytest

from support.program import replay
from support.queries import by_window, total
from support.records import DAY, HOUR, MINUTE, panes, parse, promise, reading, reasons, tick
from support.waiting import wait_for

WINDOWS = {"tumbling": ["--window", "20s"], "sliding": ["--window", "20s", "--slide", "5s"],
           "sessions": ["--session-gap", "3s"], "counted": ["--count-window", "7"],
           "grouped": ["--window", "20s", "--group-by", "device,site"]}
each_kind = pytest.mark.parametrize("kind", WINDOWS.values(), ids=WINDOWS)
each_mode = pytest.mark.parametrize("mode", ["accumulating", "discarding", "retracting"])


def disordered_records():
    draw = random.Random(4)
    return [reading(second - draw.choice([0, 0, 2, 9, 50]), draw.randint(1, 9), draw.choice("abc"),
                    at=second, site=draw.choice("xy"), user=draw.choice("klmnopqrst"))
            for second in range(60, 360)]


def test_early_panes_follow_the_first_unreported_change():
    output = replay([reading(0, 1, at=0), reading(1, 2, at=9), reading(2, 4, at=10), tick(19.999),
                     reading(3, 8, at=19.999), tick(50), promise(MINUTE, at=51)], "--early", "10s")
    assert panes(output) == [(0, 0, "early", 3), (0, 1, "early", 15), (0, 2, "on_time", 15)]


def test_an_early_count_is_judged_after_each_upload():
    output = replay([reading(0), reading(1), [reading(2), reading(3), reading(4)], reading(5)],
                    "--early-count", 2)
    assert panes(output) == [(0, 0, "early", 2), (0, 1, "early", 5), (0, 2, "on_time", 6)]


def test_an_early_count_restarts_the_early_timer():
    output = replay([reading(0, at=0), reading(1, at=1), reading(2, at=8), reading(3, at=17),
                     reading(4, at=20), tick(30)], "--early", "10s", "--early-count", 2)
    assert panes(output) == [(0, 0, "early", 2), (0, 1, "early", 4), (0, 2, "early", 5),
                             (0, 3, "on_time", 5)]


def test_early_wins_a_tie_with_idle():
    output = replay([reading(0, at=MINUTE), tick(HOUR)], "--early", "1m", "--idle", "1m")
    assert panes(output) == [(0, 0, "early", 1), (0, 1, "on_time", 1)]


def test_a_late_delay_gathers_late_readings():
    output = replay([reading(0, 1, at=0), promise(MINUTE, at=60), reading(1, 2, at=70),
                     reading(2, 4, at=79), reading(3, 8, at=80), tick(90)], "--late-delay", "10s")
    assert panes(output) == [(0, 0, "on_time", 1), (0, 1, "late", 7), (0, 2, "late", 15)]


def test_a_window_that_expires_does_not_wait_for_its_late_delay():
    output = replay([promise(MINUTE, at=60), reading(1, 2, at=61), promise(2 * MINUTE, at=62),
                     reading(2, 4, at=63)], "--late-delay", "1h", "--max-lateness", "1m")
    assert (panes(output), reasons(output)) == ([(0, 0, "late", 2)], ["late"])


def test_promises_alone_are_a_perfect_watermark():
    output = replay([reading(HOUR, 1), reading(0, 2), promise(MINUTE)],
                    "--max-delay", "off", "--max-lateness", "0")
    assert panes(output) == [(0, 0, "on_time", 2), (HOUR, 0, "on_time", 1)]


def test_a_discarding_pane_holds_only_what_is_new():
    output = replay([reading(0, 1), reading(1, 2), promise(MINUTE), reading(2, 4)],
                    "--panes", "discarding", "--early-count", 2)
    assert [(pane["timing"], pane["count"], pane["min"]) for pane in output] == [
        ("early", 2, 1), ("on_time", 0, None), ("late", 1, 4)]


def test_a_retraction_is_a_copy_of_the_pane_that_it_takes_back():
    first, retraction, second = replay([reading(0, 1), promise(MINUTE), reading(2, 4)],
                                       "--panes", "retracting", "--aggregate", "sum,p50,stddev")
    assert retraction == {**first, "retract": True}
    assert (second["pane"], second["sum"], second.get("retract")) == (1, 5, None)


@each_kind
@each_mode
def test_panes_of_any_mode_add_up_to_the_input_with_any_shards(kind, mode):
    records = disordered_records()
    flags = [*kind, "--panes", mode, "--early", "4s", "--early-count", 3, "--late-delay", "6s"]
    output = replay(records, *flags, "--shards", 1)
    windows_each = 4 if "--slide" in kind else 1
    assert total(output, "count") == windows_each * len(records)
    assert by_window(replay(records, *flags, "--shards", 3)) == by_window(output)


@each_kind
@each_mode
def test_live_through_a_crash_and_a_stop_the_panes_are_those_of_a_replay(start_agent, collector,
                                                                         kind, mode):
    records = disordered_records() + [promise(HOUR, device) for device in "abc"]
    flags = [*kind, "--panes", mode, "--early-count", 3, "--idle", "off", "--max-lateness", "2m",
             "--aggregate", "count,sum,first,last,p90,distinct(user)"]
    for shards, part, end in ((1, records[:100], "kill"), (3, records[100:200], "stop"),
                              (2, records[200:], "stop")):
        agent = start_agent(*flags, "--upstream", collector.url, "--shards", shards)
        agent.send_tcp(part)
        getattr(agent, end)()
    unsent = parse(agent.state("export"))
    assert by_window(collector.records() + unsent) == by_window(replay(records, *flags))


def test_live_timers_fire_with_no_further_upload(start_agent):
    agent = start_agent("--window", "1d", "--early", "50ms", "--late-delay", "50ms")
    agent.upload(reading(0, 1))
    agent.wait_for_output(1)
    agent.upload(promise(DAY))
    agent.upload(reading(1, 2))
    wait_for(lambda: len(panes(agent.output())) == 3, "the late pane")
    assert panes(agent.output()) == [(0, 0, "early", 1), (0, 1, "on_time", 1), (0, 2, "late", 3)]


@pytest.mark.parametrize("start, window_ms, readings, revisions", [
    (0, 1000, 2**19 - 1, 1), (0, 1000, 2**19, 1), (0, 1000, 1, 130), (0, 1001, 1, 1),
    (-60 * 365 * DAY, 1000, 1, 1), (300 * 365 * DAY, 1000, 1, 1)])
def test_any_sent_window_can_be_revised(start, window_ms, readings, revisions):
    """These lie at the edges of what the packed form of a sent window holds."""
    uploads = [json.dumps(reading(start))] * readings
    for revision in range(revisions):
        uploads += [reading(start + 10 * (revision + 1), 0), reading(start)]
    output = replay(uploads, "--window", f"{window_ms}ms", "--max-future", "off",
                    "--time-unit", "ms")
    assert [(pane["pane"], pane["count"]) for pane in output if pane["sum"] > 0] == [
        (number, readings + number) for number in range(revisions + 1)]

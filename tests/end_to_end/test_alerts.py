"""--alert: thresholds, surges, drops, and taking an alert back."""

from support.program import replay
from support.queries import seconds
from support.records import HOUR, MINUTE, promise, reading, tick, windows

SURGE = ["--alert", "count > 2 * previous.count"]
DROP = ["--alert", "count < previous.count / 2"]


def burst(start, count, at=None):
    return [reading(start + index, at=at) for index in range(count)]


def alerts(output):
    """(start, count, state) of each alert."""
    return [(seconds(alert["start"]), alert["count"],
             next((state for state in ("withdrawn", "provisional") if alert[state]), "firm"))
            for alert in output if alert["type"] == "alert"]


def test_a_threshold_raises_an_alert_beside_the_windows():
    output = replay([reading(0, 90), reading(MINUTE, 20)], "--alert", "max > 80")
    assert alerts(output) == [(0, 1, "firm")] and len(windows(output)) == 2


def test_a_surge_is_judged_against_the_window_just_before():
    output = replay([burst(0, 2), burst(60, 5), burst(120, 10), burst(240, 50)], *SURGE)
    assert alerts(output) == [(60, 5, "firm")]
    assert next(alert for alert in output if alert["type"] == "alert")["previous"]["count"] == 2


def test_the_previous_window_is_remembered_after_it_expires():
    output = replay([burst(0, 2), promise(60), burst(60, 5)], *SURGE, "--max-lateness", "0")
    assert alerts(output) == [(60, 5, "firm")]


def test_an_early_pane_may_raise_a_surge_but_never_a_drop():
    uploads = [burst(0, 4), promise(60), *burst(60, 9)]
    assert alerts(replay(uploads, *SURGE, "--early-count", 1)) == [
        (60, 9, "provisional"), (60, 9, "firm")]
    assert alerts(replay(uploads, *DROP, "--early-count", 1)) == []


def test_a_drop_to_nothing_is_seen_once_when_the_watermark_passes():
    assert alerts(replay([burst(0, 4), promise(HOUR)], *DROP)) == [(60, 0, "firm")]


def test_a_device_that_falls_silent_raises_a_provisional_drop():
    assert alerts(replay([burst(0, 4, at=5), tick(179)], *DROP)) == []
    assert alerts(replay([burst(0, 4, at=5), tick(180), tick(HOUR)], *DROP)) == [
        (60, 0, "provisional")]


def test_its_backlog_withdraws_the_drop():
    output = replay([burst(0, 4, at=5), tick(200), [*burst(60, 4, at=210), *burst(125, 4)]], *DROP)
    assert alerts(output) == [(60, 0, "provisional"), (60, 4, "withdrawn")]


def test_late_readings_of_the_previous_window_withdraw_a_surge():
    output = replay([burst(0, 1), burst(60, 3), promise(120), burst(10, 2)], *SURGE)
    assert alerts(output) == [(60, 3, "firm"), (60, 3, "withdrawn")]
    first, second = (alert["pane"] for alert in output if alert["type"] == "alert")
    assert first < second


def test_discarding_panes_alert_on_the_whole_window():
    output = replay([*burst(0, 3)], "--alert", "count >= 3", "--panes", "discarding",
                    "--early-count", 2)
    assert alerts(output) == [(0, 3, "firm")]


def test_a_fleet_that_falls_silent_raises_a_drop():
    output = replay([burst(0, 4, at=5), tick(HOUR)], *DROP, "--group-by", "none", "--idle", "off")
    assert alerts(output) == [(60, 0, "firm")]


def test_live_an_alert_is_withdrawn_after_a_crash(start_agent, collector):
    flags = [*DROP, "--upstream", collector.url, "--idle", "off"]
    agent = start_agent(*flags)
    agent.upload([*burst(0, 4), promise(120)])
    assert alerts(collector.wait_for_records(2)) == [(60, 0, "firm")]
    agent.kill()
    start_agent(*flags).upload(burst(60, 4))
    assert alerts(collector.wait_for_records(4))[:2] == [(60, 0, "firm"), (60, 4, "withdrawn")]


def test_silence_is_seen_though_early_panes_have_reported_all():
    for early in ("--early", "10s"), ("--early-count", 1):
        output = replay([burst(0, 4, at=5), tick(180)], *DROP, *early)
        assert alerts(output) == [(60, 0, "provisional")]
        assert [pane["timing"] for pane in windows(output)] == ["early", "on_time"]


def test_late_windows_are_tested_oldest_first():
    uploads = [[reading(0), reading(60)], promise(HOUR), [reading(61), reading(1)]]
    output = replay(uploads, "--alert", "count > previous.count", "--max-lateness", "1d")
    assert alerts(output) == []

"""The host's clock steps, or is unset at boot."""

from pathlib import Path

import pytest

from support.program import SANITIZED
from support.records import (DAY, HOUR, counts, epoch_ms, now, panes, promise, reading, reasons,
                             windows)
from support.waiting import wait_for


class HostClock:
    """Shifts an agent's wall clock, and leaves its monotonic clock alone."""

    def __init__(self, path, library):
        self._path = path
        self.environment = {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(path),
                            "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                            "FAKETIME_FORCE_MONOTONIC_FIX": "0"}
        self.shift(0)

    def shift(self, seconds):
        draft = self._path.with_suffix(".new")
        draft.write_text(f"{round(seconds):+d}\n")
        draft.replace(self._path)


@pytest.fixture
def clock(tmp_path):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if SANITIZED or not library:
        pytest.skip("needs libfaketime, and a build without sanitizers")
    return HostClock(tmp_path / "clock", library)


@pytest.fixture
def start(start_agent, clock):
    return lambda *flags: start_agent("--max-offline", "7d", *flags, environment=clock.environment)


@pytest.mark.parametrize("step", [10 * HOUR, -10 * HOUR])
def test_counting_goes_on_after_a_step(start, clock, step):
    agent = start()
    agent.upload(reading(now()))
    clock.shift(step)
    assert agent.upload({"device": "stamped", "x": 1})["stamped"] == 1
    assert agent.upload(reading(now() + step))["accepted"] == 1
    clock.shift(0)
    assert agent.upload(reading(now()))["accepted"] == 1
    agent.kill()
    output = start().finish()
    assert (counts(output), reasons(output)) == ({"d": 3, "stamped": 1}, [])
    [stamped] = [pane for pane in windows(output) if pane["device"] == "stamped"]
    assert abs(stamped["start"] - epoch_ms(now() + step)) < HOUR * 1000


def test_a_device_on_the_hosts_clock_goes_on_counting_after_a_step_back(start, clock):
    clock.shift(10 * HOUR)
    agent = start("--max-lateness", "1m")
    agent.upload({"device": "stamped", "x": 1})
    clock.shift(0)
    agent.upload({"device": "stamped", "x": 1})
    clock.shift(10 * HOUR)
    agent.upload({"device": "stamped", "x": 1})
    output = agent.finish()
    assert (counts(output), reasons(output)) == ({"stamped": 3}, [])


@pytest.mark.parametrize("step", [10 * HOUR, -10 * HOUR])
def test_an_idle_pane_still_comes_after_a_step(start, clock, step):
    agent = start("--idle", "1s")
    agent.upload(reading(now() - DAY))
    clock.shift(step)
    assert [pane["timing"] for pane in agent.wait_for_output(1)] == ["idle"]


def test_a_brief_leap_past_max_offline_forgets_nothing(start, clock):
    agent, time = start("--idle", "off"), (now() - HOUR) // 60 * 60
    agent.upload(reading(time, 1))
    clock.shift(365 * DAY)
    agent.upload({"device": "other", "x": 1})
    clock.shift(0)
    agent.upload([reading(time + 1, 2), promise(time + 60)])
    assert panes(agent.finish()) == [(time, 0, "on_time", 3)]


def test_a_collector_that_was_away_four_days_gets_everything(start, clock, absent_collector):
    agent = start("--upstream", absent_collector.url)
    for day in range(5):
        clock.shift(day * DAY)
        agent.upload([reading(now() - HOUR, device=f"day {day}"), promise(now(), f"day {day}")])
    absent_collector.come_up()
    assert counts(absent_collector.wait_for_records(5)) == {f"day {day}": 1 for day in range(5)}


def test_an_unset_clock_gives_503_until_it_is_set(start, clock):
    agent = start()
    agent.upload(reading(now()))
    agent.kill()
    clock.shift(DAY - epoch_ms(now()) / 1000)  # 2 January 1970.
    agent = start()
    reply = agent.post(reading(now()))
    assert reply.status == 503 and "retry-after" in reply.headers
    assert "clock" in reply.json["error"]
    assert (agent.get("/readyz").status, agent.get("/healthz").status) == (503, 200)
    clock.shift(0)
    wait_for(lambda: agent.get("/readyz").status == 200, "the agent to be ready")
    agent.upload(reading(now()))
    assert counts(agent.finish()) == {"d": 2}


def test_a_promise_during_a_leap_forgets_nothing(start, clock):
    agent, time = start("--idle", "off"), (now() - HOUR) // 60 * 60
    agent.upload(reading(time, 1))
    clock.shift(365 * DAY)
    agent.upload(promise(time))
    agent.upload({"device": "other", "x": 1})
    clock.shift(0)
    agent.upload([reading(time + 1, 2), promise(time + 60)])
    assert panes(agent.finish()) == [(time, 0, "on_time", 3)]


def test_a_device_forgotten_while_the_clock_was_ahead_shuts_out_no_other(start_agent, clock):
    clock.shift(10 * HOUR)
    agent = start_agent("--window", "100ms", "--max-offline", "500ms", "--shards", "1",
                        environment=clock.environment)
    agent.upload({"device": "early", "x": 1})
    agent.wait_for_output(1)
    clock.shift(0)
    agent.upload([{"device": "early", "x": 1}, {"device": "new", "x": 1}])
    output = agent.finish()
    assert (counts(output), reasons(output)) == ({"early": 2, "new": 1}, [])

"""Restarts, clean and not: nothing acknowledged is lost or counted twice."""

import random
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agent import agent_flags
from support.collector import LOST_REPLY
from support.program import run
from support.records import (DAY, HOUR, closed_windows, counts, finals, group_by, last_panes, now,
                             panes, parse, promise, reading, reasons, windows)
from support.waiting import wait_for

each_ending = pytest.mark.parametrize("ending", ["stop", "kill"])


@each_ending
def test_a_window_goes_on_after_a_restart(start_agent, ending):
    agent = start_agent("--window", "1h")
    agent.upload(reading(10, 1))
    getattr(agent, ending)()
    restarted = start_agent("--window", "1h")
    restarted.upload([reading(2000, 2), promise(HOUR)])
    assert panes(agent.output() + restarted.finish()) == [(0, 0, "on_time", 3)]


@each_ending
def test_pane_numbers_watermarks_and_seq_survive_a_restart(start_agent, collector, ending):
    flags = ("--upstream", collector.url, "--max-lateness", "1m")
    agent = start_agent(*flags)
    agent.upload([reading(0, 1), reading(60, 2), promise(120), "oops"])
    collector.wait_for_records(3)
    getattr(agent, ending)()
    start_agent(*flags).upload([reading(1, 4), reading(61, 8)])
    output = collector.wait_for_records(5)
    assert panes(output) == [(0, 0, "on_time", 1), (60, 0, "on_time", 2), (60, 1, "late", 10)]
    assert reasons(output) == ["invalid", "late"]
    assert len({record["seq"] for record in output if "seq" in record}) == 2
    assert len({record["generation"] for record in output}) == 1


@each_ending
def test_a_time_in_2099_does_no_harm_after_a_restart(start_agent, ending):
    agent = start_agent("--max-lateness", "0")
    assert agent.upload([reading(75 * 365 * DAY), reading(0)])["set_aside"] == 1
    getattr(agent, ending)()
    agent = start_agent("--max-lateness", "0")
    agent.upload(reading(1))
    assert counts(agent.finish()) == {"d": 2}


@each_ending
def test_an_idle_pane_still_comes_after_a_restart(start_agent, collector, ending):
    flags = ("--upstream", collector.url, "--idle", "500ms")
    agent = start_agent(*flags)
    agent.upload(reading(0, 5))
    getattr(agent, ending)()
    start_agent(*flags)
    assert panes(collector.wait_for_records(1)) == [(0, 0, "idle", 5)]


@each_ending
def test_the_number_of_shards_may_change(start_agent, collector, ending):
    sent = []
    for turn, shards in enumerate((1, 4, 2, 7, 1)):
        agent = start_agent("--shards", shards, "--upstream", collector.url)
        records = [reading(turn * 40, turn + index, f"d{index}") for index in range(50)]
        agent.upload(records)
        sent += records
        getattr(agent, ending)()
    output = collector.records() + parse(agent.state("export"))
    assert finals(output) == group_by(sent)
    assert {pane["pane"] for pane in output} == {0}


@each_ending
@pytest.mark.parametrize("change", ["--window 2m", "--aggregate count,sum", "--source renamed"])
def test_a_changed_query_flushes_and_starts_a_new_generation(start_agent, ending, change):
    agent = start_agent()
    agent.upload(reading(0, 1))
    getattr(agent, ending)()
    agent = start_agent(*change.split())
    [old] = agent.wait_for_output(1)
    agent.upload([reading(1, 2), promise(HOUR)])
    _, new = agent.finish()
    assert panes([old, new]) == [(0, 0, "flush", 1), (0, 0, "on_time", 2)]
    assert old["generation"] != new["generation"]
    assert (old["end"] - old["start"], old["mean"]) == (60_000, 1)
    assert (old["source"] != new["source"]) == change.startswith("--source")


def test_a_duplicate_is_still_known_after_the_query_changes(start_agent):
    agent = start_agent()
    agent.upload(reading(0, message_id="m"))
    agent.stop()
    agent = start_agent("--window", "2m")
    agent.upload(reading(0, message_id="m"))
    assert counts(agent.finish()) == {"d": 1}


def test_other_flags_leave_the_generation_alone(start_agent):
    agent = start_agent("--window", "1m")
    agent.upload(reading(0, 1))
    agent.stop()
    agent = start_agent("--window", "60s", "--max-body", "1MiB", "--fsync", "1s",
                        "--side-output", "drop", "--max-disk", "1GiB")
    agent.upload([reading(1, 2), promise(60)])
    assert panes(agent.finish()) == [(0, 0, "on_time", 3)]


def test_a_renamed_host_keeps_its_source_and_its_windows(start_agent):
    renamed = ["unshare", "--uts", "sh", "-c", 'hostname renamed && exec "$@"', "sh"]
    if subprocess.run([*renamed, "true"], capture_output=True).returncode:
        pytest.skip("needs leave to give a process its own host name")
    agent = start_agent()
    agent.upload(reading(0, 1))
    agent.stop()
    agent = start_agent(wrapper=renamed)
    agent.upload([reading(1, 2), promise(60)])
    [pane] = agent.finish()
    assert (pane["source"], pane["sum"]) == (socket.gethostname(), 3)


def test_each_new_folder_has_its_own_generation(start_agent, tmp_path):
    output = []
    for folder in ("a", "b"):
        agent = start_agent("--source", "edge-1", state_dir=tmp_path / folder)
        agent.upload(closed_windows(["d"]))
        output += agent.finish()
    assert [pane["source"] for pane in last_panes(output)] == ["edge-1"] * 2


def test_a_second_agent_on_the_folder_is_refused(start_agent):
    agent = start_agent()
    agent.upload(reading(0))
    assert str(agent.state_dir) in run(*agent_flags(agent.state_dir), status=1).stderr
    agent.upload(reading(1))
    assert counts(agent.finish()) == {"d": 2}


def test_a_live_device_is_flushed_and_forgotten_after_max_offline(start_agent):
    agent = start_agent("--window", "100ms", "--max-offline", "2s", "--idle", "off")
    agent.upload({"device": "d", "x": 1})
    [pane] = agent.wait_for_output(1)
    assert (pane["timing"], pane["count"]) == ("flush", 1)
    wait_for(lambda: agent.status()["devices"] == 0, "the device to be forgotten")
    receipt = agent.upload({"device": "d", "ts": pane["end"] - 1, "x": 1})
    assert receipt["errors"][0]["reason"] == "too_old"
    assert agent.upload(reading(now()))["accepted"] == 1


class RetryingFleet:
    """Senders that repeat each upload until it is acknowledged, by whichever agent is up."""

    STYLES = ("key", "ids", "tcp")

    def __init__(self, agent, seed):
        self.agent = agent
        self.seed = seed
        self.acknowledged = []
        self.done = threading.Event()

    def send(self, style):
        rng = random.Random(f"{self.seed} {style}")
        number = 0
        while not self.done.is_set():
            number += 1
            records = [reading(number * 5 - rng.randrange(90), rng.randrange(100),
                               f"{style}-{rng.randrange(5)}") for _ in range(10)]
            if style != "key":
                records = [{**record, "message_id": f"{number}-{index}"}
                           for index, record in enumerate(records)]
            wait_for(lambda: self._attempt(style, number, records), "an acknowledgement")
            self.acknowledged += records

    def _attempt(self, style, number, records):
        try:
            if style == "tcp":
                return self.agent.send_tcp(records)["accepted"] == len(records)
            headers = {"Idempotency-Key": number} if style == "key" else {}
            return self.agent.post(records, headers).status == 200
        except OSError:
            return False


@pytest.mark.parametrize("seed, ending, flags", [
    (1, "kill", ()),
    (2, "kill", ("--checkpoint-interval", "20ms")),
    (3, "kill", ("--fsync", "50ms", "--checkpoint-interval", "100ms")),
    (4, "stop", ()),
])
def test_totals_are_exact_through_many_restarts(start_agent, collector, seed, ending, flags):
    rng, moods = random.Random(seed), random.Random(-seed - 100)
    collector.answer = lambda _: moods.choice([200] * 6 + [500, LOST_REPLY])

    def start():
        return start_agent("--upstream", collector.url, "--upstream-linger", "5ms",
                           "--shards", rng.randint(1, 4), *flags)

    fleet = RetryingFleet(start(), seed)
    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(fleet.send, style) for style in fleet.STYLES]
        try:
            for _ in range(15):
                target = len(fleet.acknowledged) + rng.randrange(10, 1500)
                wait_for(lambda: len(fleet.acknowledged) >= target, "more uploads")
                getattr(fleet.agent, ending)()
                fleet.agent = start()
        finally:
            fleet.done.set()
        for sender in senders:
            sender.result()

    collector.answer = 200
    sent = fleet.acknowledged
    fleet.agent.upload([promise(300 * DAY, device) for device in {r["device_id"] for r in sent}])
    wait_for(lambda: sum(counts(collector.records()).values()) >= len(sent), "every window")
    assert fleet.agent.status()["damage"] == []
    assert fleet.agent.finish() == []
    assert finals(collector.records()) == group_by(sent)
    collector.check_resent_posts_are_identical()
    next_panes = {}
    for pane in windows(collector.records()):
        window = pane["device"], pane["start"]
        assert pane["pane"] == next_panes.get(window, 0), "each pane comes once, and in order"
        next_panes[window] = pane["pane"] + 1

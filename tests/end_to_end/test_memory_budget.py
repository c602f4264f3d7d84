"""--max-memory bounds the process, whatever arrives."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.program import SANITIZED, TIMEOUT_SECONDS
from support.records import (DAY, HOUR, T0, counts, epoch_ms, finals, group_by, now, parse, promise,
                             reading, reasons)
from support.waiting import wait_for

KNOWN = [f"known-{index}" for index in range(20)]


class Tally:
    """A collector's answer that counts a flood instead of keeping it."""

    def __init__(self):
        self.totals = Counter()
        self.known = []
        self._keys = set()

    def __call__(self, post):
        if post.key not in self._keys:
            self._keys.add(post.key)
            self.add(post.body)
        post.body = b""
        return 200

    def add(self, lines):
        self.totals["all"] += lines.count(b"\n")
        self.totals["over_limit"] += lines.count(b'"over_limit"')
        self.totals["first panes"] += lines.count(b'"pane":0,')
        if b'"known-' in lines:
            self.known += parse(b"".join(re.findall(rb'(?m)^.*"known-.*\n', lines)))


def one_offs(first, count, time):
    return b"".join(b'{"device":"once-%d","ts":%d,"x":1}\n' % (number, time)
                    for number in range(first, first + count))


def wait_until_drained(agent):
    wait_for(lambda: agent.status()["results"]["waiting"] == 0, "the outbox to drain",
             timeout=4 * TIMEOUT_SECONDS)


@pytest.mark.slow
def test_three_million_one_off_devices_harm_no_known_device(start_agent, collector):
    flood, batch = (600_000 if SANITIZED else 3_000_000), 10_000
    collector.answer = tally = Tally()
    agent = start_agent("--max-memory", "128MiB", "--upstream", collector.url, "--idle", "off",
                        "--window", "1h")
    known = []

    def send_known(value):
        records = [reading(value, value, device) for device in KNOWN]
        agent.upload_patiently(records)
        known.extend(records)

    send_known(0)
    for number in range(flood // batch):
        if number % 50 == 0:
            send_known(number + 1)
        agent.upload_patiently(one_offs(number * batch, batch, epoch_ms(number * 60)))
    send_known(1000)
    agent.upload_patiently([promise(HOUR, device) for device in KNOWN])
    newcomer = reading(DAY, device="known-newcomer")
    agent.upload_patiently(newcomer)
    wait_until_drained(agent)
    assert SANITIZED or agent.peak_memory_mib() <= 128
    agent.stop()
    tally.add(agent.state("export").encode())

    assert finals(tally.known) == group_by([*known, newcomer], HOUR)
    assert len(tally.known) == len(KNOWN) + 1, "no known window was flushed early"
    assert tally.totals["first panes"] + tally.totals["over_limit"] == tally.totals["all"]
    assert tally.totals["all"] == flood + len(tally.known)


@pytest.mark.slow
@pytest.mark.skipif(SANITIZED, reason="measures memory")
def test_a_restart_with_a_backlog_ten_times_the_memory_limit(start_agent, absent_collector):
    flags = ("--max-memory", "64MiB", "--upstream", absent_collector.url, "--window", "1ms",
             "--max-delay", "0", "--max-lateness", "0")
    uploads, size = 600, 1000  # With these long names, each result is over 1,120 bytes.
    agent = start_agent(*flags)
    for number in range(uploads):
        first = T0 + number * size
        agent.upload_patiently({
            "device": "d" * 500, "name": "n" * 500, "watermark": first + size,
            "events": [{"ts": time} for time in range(first, first + size)]})
    assert agent.peak_memory_mib() <= 64
    agent.kill()

    absent_collector.answer = tally = Tally()
    absent_collector.come_up()
    agent = start_agent(*flags)
    wait_for(lambda: tally.totals["all"] >= uploads * size, "the backlog", 4 * TIMEOUT_SECONDS)
    assert agent.peak_memory_mib() <= 64
    assert agent.finish() == []
    assert tally.totals["all"] == uploads * size


def test_a_window_released_under_pressure_never_restarts_from_zero(start_agent, collector):
    collector.answer = tally = Tally()
    agent = start_agent("--max-memory", "64MiB", "--upstream", collector.url, "--idle", "off")
    agent.upload(reading(0, 1, "known-once"))
    for first in range(0, 300_000, 10_000):
        agent.upload_patiently(one_offs(first, 10_000, T0))
    wait_for(lambda: tally.known, "the oldest one-off device to be flushed")
    agent.upload_patiently([reading(1, 2, "known-once"), promise(60, "known-once")])
    wait_for(lambda: len(tally.known) > 1, "the second reading")
    flushed, second = tally.known
    assert (flushed["timing"], flushed["sum"], second.get("reason")) == ("flush", 1, "over_limit")
    assert SANITIZED or agent.peak_memory_mib() <= 64


def test_room_comes_back_after_a_flood_of_live_devices(start_agent, collector):
    collector.answer = tally = Tally()
    agent = start_agent("--max-memory", "64MiB", "--upstream", collector.url, "--window", "1s",
                        "--max-delay", "0")
    for first in range(0, 400_000, 10_000):
        agent.upload_patiently(one_offs(first, 10_000, epoch_ms(now())))

    def newcomer_counts():
        agent.upload_patiently(reading(now(), device="known-newcomer"))
        return counts(tally.known)

    wait_for(newcomer_counts, "a new device to be counted")


def test_one_device_with_endless_series_is_capped_and_harms_no_other(start_agent):
    agent = start_agent("--max-memory", "64MiB", "--idle", "off")
    agent.upload(reading(0))
    for first in range(0, 150_000, 5000):
        agent.upload_patiently({"device": "wild", "ts": T0,
                                **{f"s{index}": 1 for index in range(first, first + 5000)}})
    agent.upload_patiently(reading(1))
    assert SANITIZED or agent.peak_memory_mib() <= 64
    output = agent.finish()
    assert set(reasons(output)) == {"over_limit"}
    assert counts(output) == {"d": 2, "wild": 150_000 - len(reasons(output))}


@pytest.mark.skipif(SANITIZED, reason="sanitizers add memory of their own")
def test_the_largest_and_densest_bodies_from_many_senders_fit(start_agent):
    agent = start_agent("--max-memory", "128MiB", "--side-output", "drop", "--idle", "off")

    def filled(start, item, end):
        return start + item * ((4 * 2**20 - 100) // len(item)) + end

    bodies = [
        filled(b"[", b"1,", b"1]"),
        filled(b'{"device":"d","x":[', b"[],", b"1]}"),
        filled(b'{"device":"d","events":[', b'{"a":1,"b":2},', b"{}]}"),
        b"".join(b'{"device":"d%d","k%d":1}\n' % (index, index) for index in range(130_000)),
    ]
    with ThreadPoolExecutor(16) as senders:
        statuses = set(senders.map(lambda body: agent.post(body).status, bodies * 20))
    assert 200 in statuses and statuses <= {200, 400, 413, 503}
    assert agent.peak_memory_mib() <= 128


@pytest.mark.skipif(SANITIZED, reason="sanitizers add memory of their own")
def test_lines_that_an_unclosed_value_held_back_fit(start_agent):
    agent = start_agent("--max-memory", "64MiB", "--side-output", "drop")
    receipt = agent.send_tcp(b'{"device":"d","a":\n{"device":"d"}\n' + b"x\n" * 900_000)
    assert (receipt["accepted"], receipt["set_aside"]) == (1, 900_001)
    assert agent.peak_memory_mib() <= 64


@pytest.mark.skipif(SANITIZED, reason="sanitizers add memory of their own")
def test_the_checkpoint_of_one_large_device_fits(start_agent):
    agent = start_agent("--max-memory", "64MiB", "--max-delay", "off", "--idle", "off",
                        "--shards", "1", "--checkpoint-interval", "100ms")
    series = {f"{index:0500}": 1 for index in range(16)}
    for first in range(0, 1200, 100):
        agent.upload_patiently([{"device": "d", "ts": epoch_ms(60 * minute), **series}
                                for minute in range(first, first + 100)])
    wait_for(lambda: " 0 records since" in agent.state("list"), "a checkpoint")
    assert agent.status()["windows"] == 16 * 1200
    assert agent.peak_memory_mib() <= 64

"""What the agent tells systemd, heard on a socket of the test's own."""

import ctypes
import os
import signal
import socket
import threading
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from support.agent import Agent
from support.program import TIMEOUT_SECONDS
from support.records import closed_windows, counts, reading
from support.waiting import wait_for
from test_disk_budget import MIB, fill, flags_for

WATCHDOG_SECONDS = 0.4
PING, MORE_TIME = "WATCHDOG=1", "EXTEND_TIMEOUT_USEC="
PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT, WAIT_FOR_THREADS = 17, 0x4206, 0x4207, 0x40000000


class Manager:
    """Reads all the time, as systemd does: a full socket would hold the agent up."""

    def __init__(self):
        name = f"tidemark-test-{uuid.uuid4()}"
        self.environment = {"NOTIFY_SOCKET": "@" + name,
                            "WATCHDOG_USEC": str(int(WATCHDOG_SECONDS * 1e6))}
        self.lines = []
        self._seen = 0
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind("\0" + name)
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        while message := self._socket.recv(4096):
            self.lines += message.decode().split("\n")

    def close(self):
        self._socket.shutdown(socket.SHUT_RD)
        self._reader.join()
        self._socket.close()

    def unseen(self):
        return self.lines[self._seen:]

    def expect(self, *starts):
        """Waits for a line with each start, in this order, and returns the last."""
        for start in starts:
            self._seen += wait_for(lambda: [place + 1 for place, line in enumerate(self.unseen())
                                            if line.startswith(start)], start)[0]
        return self.lines[self._seen - 1]


@pytest.fixture
def manager():
    with closing(Manager()) as listening:
        yield listening


@pytest.fixture
def start_service(manager, start_agent):
    return lambda *flags: start_agent(*flags, environment=manager.environment)


def threads(agent, name):
    found = []
    for task in Path(f"/proc/{agent.process.pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # It has just ended.
            found += [task] * ((task / "comm").read_text() == name + "\n")
    return found


def a_shard(agent):
    return wait_for(lambda: threads(agent, "shard"), "a shard to take its name")[-1]


@contextmanager
def frozen(task):
    """Stops that one thread, where it sleeps and so holds no lock."""
    def ptrace(request):
        return ctypes.CDLL(None).ptrace(request, int(task.name), None, None)

    wait_for(lambda: "State:\tS" in (task / "status").read_text(), "the thread to sleep")
    if ptrace(PTRACE_SEIZE) != 0:
        pytest.skip("needs leave to trace")
    try:
        assert ptrace(PTRACE_INTERRUPT) == 0
        os.waitpid(int(task.name), WAIT_FOR_THREADS)
        yield
    finally:
        ptrace(PTRACE_DETACH)


@contextmanager
def a_stuck_shard(manager, agent):
    manager.expect("STATUS=ready")
    with frozen(a_shard(agent)):
        agent.upload(reading(0))
        manager.expect("STATUS=a thread has work and makes no progress")
        yield


def test_a_start_a_reload_and_a_stop_are_announced(manager, start_service):
    agent = start_service()
    manager.expect("READY=1", "STATUS=ready", PING, PING)
    agent.upload(reading(0))
    agent.reload()
    manager.expect("RELOADING=1", "MONOTONIC_USEC=", "READY=1")
    agent.stop()
    manager.expect("STOPPING=1")


def test_without_systemd_there_is_no_thread_for_it(manager, start_agent, tmp_path):
    plain = start_agent(state_dir=tmp_path / "plain")
    service = start_agent(environment=manager.environment)
    for agent, count in (plain, 0), (service, 1):
        agent.reload()
        wait_for(lambda: len(threads(agent, "systemd")) == count, f"{count} such threads")


def test_a_slow_start_asks_for_more_time(manager, tmp_path):
    os.mkfifo(tokens := tmp_path / "tokens")
    agent = Agent(tmp_path / "agent", tmp_path / "state", ["--token-file", tokens],
                  manager.environment)
    try:
        manager.expect(*[MORE_TIME] * 3)
        assert "READY=1" not in manager.lines
        tokens.write_text("5d1c0f6e27b94a83\n")
        manager.expect("READY=1")
    finally:
        agent.kill()


def test_a_slow_stop_asks_for_more_time(manager, start_service, collector):
    asked, may_answer = threading.Event(), threading.Event()
    collector.answer = lambda _: asked.set() or may_answer.wait(TIMEOUT_SECONDS) and 200
    agent = start_service("--upstream", collector.url)
    agent.upload(closed_windows(["d"]))
    assert asked.wait(TIMEOUT_SECONDS)
    agent.process.send_signal(signal.SIGTERM)
    manager.expect("STOPPING=1", MORE_TIME, MORE_TIME)
    may_answer.set()
    assert agent.wait_for_exit() == 0


def test_a_stuck_shard_starves_the_watchdog_until_it_moves(manager, start_service):
    agent = start_service("--shards", "2")
    with a_stuck_shard(manager, agent):
        # As long as systemd would wait, twice over.
        time.sleep(2 * WATCHDOG_SECONDS)
        assert PING not in manager.unseen()
        assert "the watchdog will restart the agent" in agent.log()
    manager.expect(PING, "STATUS=ready")
    assert counts(agent.finish()) == {"d": 1}


def test_a_stuck_stop_asks_for_no_more_time(manager, start_service):
    agent = start_service("--shards", "1")
    with a_stuck_shard(manager, agent):
        agent.process.send_signal(signal.SIGTERM)
        manager.expect("STOPPING=1", MORE_TIME)
        time.sleep(2 * WATCHDOG_SECONDS)
        assert manager.unseen() == []
    assert agent.wait_for_exit() == 0


def test_back_pressure_feeds_the_watchdog_and_shows_in_the_status(manager, start_service,
                                                                  absent_collector):
    agent = start_service("--max-disk", "1MiB", *flags_for(absent_collector))

    def stays_full_for_ten_pings():
        fill(agent, MIB)
        pings = manager.lines.count(PING)
        wait_for(lambda: manager.lines.count(PING) >= pings + 10, "more pings")
        return agent.get("/readyz").status == 503  # At first, a checkpoint makes room again.

    wait_for(stays_full_for_ten_pings, "the disk to stay full")
    assert "is full" in manager.expect("STATUS=the disk")


def test_a_collector_cannot_speak_to_systemd(manager, start_service, collector):
    collector.answer = 500
    collector.reply_body = lambda _: b"sorry\nSTOPPING=1\n\xff"
    start_service("--upstream", collector.url).upload(closed_windows(["d"]))
    assert "sorry" in manager.expect("STATUS=ready; 1 results wait for the collector")
    manager.expect(PING)
    assert "STOPPING=1" not in manager.lines

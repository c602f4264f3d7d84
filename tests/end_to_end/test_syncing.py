"""When the agent writes and syncs, and what it does if a sync fails."""

import time

import pytest

from support.agent import folder_contents
from support.records import closed_windows, counts, reading
from support.tracing import traced
from support.waiting import wait_for


@pytest.fixture
def trace_path(tmp_path):
    return tmp_path / "trace"


@pytest.fixture
def start_traced(start_agent, trace_path):
    def start(*flags, faults=()):
        return start_agent(*flags, **traced(trace_path, *faults))

    return start


def journal_syncs(trace_path):
    return trace_path.read_text().count("/journal-")


def test_each_upload_in_turn_is_synced(start_traced, trace_path):
    agent = start_traced()
    for _ in range(20):
        before = journal_syncs(trace_path)
        agent.upload(reading(0))
        assert journal_syncs(trace_path) > before


@pytest.mark.parametrize("listener", ["http", "tcp"])
@pytest.mark.parametrize("error", ["EIO", "ENOSPC"])
def test_a_failed_sync_gives_no_reply_and_the_retry_counts_once(start_agent, start_traced,
                                                                listener, error):
    def send(agent, number):
        record = reading(0, message_id=number)
        return agent.upload(record) if listener == "http" else agent.send_tcp(record)

    agent = start_traced(faults=["-e", f"inject=fdatasync:error={error}:when=20+"])
    with pytest.raises(ConnectionError):
        for number in range(20):
            assert send(agent, number)["accepted"] == 1
    assert agent.wait_for_exit() != 0 and "sync" in agent.log()
    agent = start_agent()
    send(agent, number)
    assert counts(agent.finish()) == {"d": number + 1}


def test_a_sync_interval_spares_the_disk_and_a_kill_still_loses_nothing(start_agent, start_traced,
                                                                        trace_path):
    agent = start_traced("--fsync", "1h")
    for _ in range(100):
        agent.upload(reading(0))
    assert journal_syncs(trace_path) <= 2
    agent.kill()
    assert counts(start_agent().finish()) == {"d": 100}


def test_a_sync_interval_syncs_unprompted_before_results_leave(start_traced, trace_path):
    agent = start_traced("--fsync", "300ms")
    agent.upload(reading(0, device="first"))
    before = journal_syncs(trace_path)
    agent.upload(closed_windows(["d"]))
    agent.wait_for_output(1)
    assert journal_syncs(trace_path) > before


def test_an_idle_agent_writes_nothing(start_agent):
    agent = start_agent("--checkpoint-interval", "50ms", "--idle", "1h")
    agent.upload([*closed_windows(["sent"]), reading(0, device="open")])
    agent.wait_for_output(1)

    def is_still_for_forty_checkpoint_intervals():
        try:
            before = folder_contents(agent.state_dir)
            time.sleep(2)  # That nothing happens can only be seen by letting time pass.
            return folder_contents(agent.state_dir) == before
        except FileNotFoundError:
            return False

    wait_for(is_still_for_forty_checkpoint_intervals, "the state folder to stay unchanged")

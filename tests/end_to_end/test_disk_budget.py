"""At --max-disk, or on a full disk, the agent refuses, drains and recovers alone."""

import contextlib
import errno
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.records import DAY, counts, finals, group_by, now, promise, reading
from support.waiting import wait_for

MIB = 2**20


@pytest.fixture
def tiny_disk(tmp_path):
    path = tmp_path / "disk"
    path.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", path],
                      capture_output=True).returncode:
        pytest.skip("needs leave to mount a tmpfs")
    yield path
    subprocess.run(["umount", "--lazy", path], check=True)


def size_of(folder):
    total = 0
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def fill(agent, budget_bytes):
    """Closes windows until the agent is lastingly full. Returns the acknowledged readings."""
    rng, acknowledged = random.Random(5), []
    for number in range(5000):
        records = [reading((number * 200 + index) * 60, rng.getrandbits(48))
                   for index in range(200)]
        reply = agent.post(records)
        assert size_of(agent.state_dir) <= budget_bytes
        if reply.status == 200:
            acknowledged += records
            continue
        assert reply.status == 503 and int(reply.headers["retry-after"]) > 0
        if agent.get("/readyz").status == 503 and size_of(agent.state_dir) > budget_bytes / 2:
            return acknowledged
    pytest.fail("the agent never became full")


def check_recovery(agent, collector, acknowledged):
    collector.come_up()
    wait_for(lambda: agent.get("/readyz").status == 200, "the agent to be ready again")
    agent.upload_patiently(promise(now() - DAY))
    assert finals(collector.wait_for_records(len(acknowledged))) == group_by(acknowledged)
    assert agent.status()["damage"] == []


def flags_for(collector):
    return "--upstream", collector.url, "--max-lateness", "0"


@pytest.mark.parametrize("ending", [None, "stop", "kill"])
def test_the_budget_is_kept_and_the_agent_recovers(start_agent, absent_collector, ending):
    flags = ("--max-disk", "1MiB", *flags_for(absent_collector))
    agent = start_agent(*flags)
    acknowledged = fill(agent, MIB)
    assert agent.get("/healthz").status == 200
    assert agent.status()["requests"]["http"]["unavailable"] > 0
    wait_for(lambda: "raise --max-disk" in agent.log(), "advice in the log")
    if ending:
        getattr(agent, ending)()
        agent = start_agent(*flags)
    assert size_of(agent.state_dir) <= MIB
    check_recovery(agent, absent_collector, acknowledged)


def test_a_tiny_disk_fills_and_the_agent_recovers(tiny_disk, start_agent, absent_collector):
    agent = start_agent(*flags_for(absent_collector), state_dir=tiny_disk / "state")
    check_recovery(agent, absent_collector, fill(agent, 2 * MIB))


def test_a_disk_filled_by_another_program_still_drains(tiny_disk, start_agent, absent_collector):
    agent = start_agent(*flags_for(absent_collector), state_dir=tiny_disk / "state")
    agent.upload([reading(0), promise(60)])
    wait_for(lambda: agent.status()["results"]["trouble"], "the result to be waiting")
    with pytest.raises(OSError) as failure:
        (tiny_disk / "ballast").write_bytes(b"x" * 2 * MIB)
    assert failure.value.errno == errno.ENOSPC

    rng = random.Random(6)
    large = [reading(0, rng.random(), "refused") for _ in range(5000)]
    assert agent.post(large).status == 503
    wait_for(lambda: agent.get("/readyz").status == 503, "the agent not to be ready")
    absent_collector.come_up()
    absent_collector.wait_for_records(1)

    (tiny_disk / "ballast").unlink()
    wait_for(lambda: agent.get("/readyz").status == 200, "the agent to be ready again")
    agent.upload_patiently(reading(60))
    assert counts(agent.finish() + absent_collector.records()) == {"d": 2}


def test_the_agent_is_not_ready_while_it_recovers(tiny_disk, start_agent):
    start_agent(state_dir=tiny_disk / "state").stop()
    with pytest.raises(OSError):
        (tiny_disk / "ballast").write_bytes(b"x" * 2 * MIB)
    agent = start_agent("--window", "1h", state_dir=tiny_disk / "state")  # Needs a checkpoint.
    for path in ("/readyz", "/device?id=d", "/activity"):
        reply = agent.get(path)
        assert reply.status == 503 and "recovering" in reply.json["error"]
    assert agent.get("/healthz").status == 200 and not agent.status()["ready"]
    assert b"\ntidemark_ready 0\n" in agent.get("/metrics").body

    (tiny_disk / "ballast").unlink()
    wait_for(lambda: agent.get("/readyz").status == 200, "the agent to be ready")


def test_a_tcp_sender_is_paused_while_the_disk_is_full(start_agent, absent_collector):
    agent = start_agent("--max-disk", "1MiB", *flags_for(absent_collector))
    acknowledged = fill(agent, MIB)
    more = [reading(0, value, "tcp") for value in range(5000)]
    with ThreadPoolExecutor() as pool:
        receipt = pool.submit(agent.send_tcp, more)
        absent_collector.come_up()
        assert receipt.result()["accepted"] == len(more)
    unsent = agent.finish()
    assert finals(absent_collector.records() + unsent) == group_by(acknowledged + more)


def test_many_times_the_budget_passes_through(start_agent):
    agent = start_agent("--max-disk", "1MiB")
    rng = random.Random(7)
    records = [reading(0, rng.random()) for _ in range(5000)]
    for _ in range(100):
        agent.upload_patiently(records)
        assert size_of(agent.state_dir) <= MIB
    assert counts(agent.finish()) == {"d": 500_000}


def test_an_upload_that_can_never_fit_is_not_retried_for_ever(start_agent):
    agent = start_agent("--max-disk", "1MiB")
    rng = random.Random(8)
    reply = agent.post([reading(rng.randrange(60_000) / 1000, rng.random(), rng.randbytes(16).hex())
                        for _ in range(50_000)])
    assert reply.status in (200, 413)
    agent.upload_patiently(reading(0))


def test_a_side_file_counts_against_the_budget_until_it_is_rotated(start_agent, tmp_path):
    path = tmp_path / "side.ndjson"
    path.write_bytes(b"\n" * MIB)
    agent = start_agent("--max-disk", "1MiB", "--side-output", path)
    assert agent.post(reading(0)).status == 503
    path.unlink()
    agent.upload_patiently(reading(0))
    assert counts(agent.finish()) == {"d": 1}


def test_a_budget_lowered_below_the_state_in_memory_still_takes_uploads(start_agent):
    agent = start_agent("--idle", "off")
    agent.upload([reading(0, device=f"d{index}") for index in range(20_000)])
    agent.stop()
    agent = start_agent("--idle", "off", "--max-disk", "8MiB")
    assert agent.upload(reading(1, device="d0"))["accepted"] == 1

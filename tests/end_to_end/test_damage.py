"""A damaged state folder starts unattended, keeps what is intact and reports the loss."""

import shutil
from collections import Counter

import pytest

from support.agent import Agent, folder_contents
from support.collector import Collector
from support.program import run
from support.records import closed_windows, counts, parse, reading, sides
from support.waiting import wait_for

# The folder holds each group of records in one kind of file.
EVERYTHING = {"parked": 1, "outbox": 10, "side": 10, "checkpoint": 10, "journal": 10}
DATA_FILES = {"parked": "*parked*", "outbox": "outbox-*", "side": "side-*",
              "checkpoint": "checkpoint", "journal": "journal-*"}
BOOKKEEPING_FILES = ["format", "journal.end", "outbox.cursor", "side.cursor"]


def middle(path):
    """Of the data: a journal segment may end in padding."""
    return len(path.read_bytes().rstrip(b"\0")) * 11 // 20


def cut(path):
    path.write_bytes(path.read_bytes()[:middle(path)])


def zeroed(path):
    path.write_bytes(bytes(path.stat().st_size))


def flipped(path):
    data = bytearray(path.read_bytes())
    data[middle(path)] ^= 0x10
    path.write_bytes(data)


def missing(path):
    path.unlink()


each_harm = pytest.mark.parametrize("harm", [cut, zeroed, flipped, missing])


def groups(records):
    found = Counter()
    for device, count in counts(records).items():
        found[device.split("-")[0]] += count
    found["side"] = len({side["raw"] for side in sides(records) if "raw" in side})
    return {group: found[group] for group in EVERYTHING}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    base, collector, agents = tmp_path_factory.mktemp("original"), Collector(), []
    collector.answer = lambda post: 400 if b'"parked"' in post.body else 200
    collector.come_up()

    def start():
        agents.append(Agent(base / "agent", base / "state", [
            "--upstream", collector.url, "--side-output", collector.url, "--shards", "1",
            "--upstream-batch", "1B", "--idle", "off"]))
        agents[-1].wait_until_listening()
        return agents[-1]

    try:
        agent = start()
        agent.upload(closed_windows(["parked", "good"]))
        wait_for(lambda: agent.status()["results"]["parked"] == 1, "a parked record")
        collector.answer = 503
        for index in range(10):
            agent.upload([*closed_windows([f"outbox-{index}"]), f"oops {index}",
                          reading(0, device=f"checkpoint-{index}")])
        agent.stop()
        agent = start()
        for index in range(10):
            agent.upload(reading(0, device=f"journal-{index}"))
        agent.kill()
    finally:
        for agent in agents:
            agent.process.kill()
        collector.close()
    return base / "state"


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "state")


def state(action, folder, status):
    return run("state", action, "--state-dir", folder, status=status)


def start_and_drain(start_agent):
    """Returns the damage reported and all records, having shown that the agent works again."""
    agent = start_agent("--idle", "off")
    agent.upload(closed_windows(["new"]))
    wait_for(lambda: "new" in counts(agent.output()), "a new result")
    wait_for(lambda: agent.status()["side"]["waiting"] == 0, "side records to drain")
    damage = agent.status()["damage"]
    agent.stop()
    return damage, agent.output() + parse(agent.state("export", status=None))


def test_an_intact_folder_verifies_and_exports_everything_untouched(folder):
    before = folder_contents(folder)
    assert "intact" in state("verify", folder, 0).stdout
    assert groups(parse(state("export", folder, 0).stdout)) == EVERYTHING
    assert "generation" in state("list", folder, 0).stdout
    assert folder_contents(folder) == before


@each_harm
@pytest.mark.parametrize("kind", ["outbox", "side", "checkpoint", "journal"])
def test_damage_is_reported_and_costs_only_what_the_file_held(folder, start_agent, kind, harm):
    [path] = folder.glob(DATA_FILES[kind])
    harm(path)
    before = folder_contents(folder)
    assert kind in state("verify", folder, 1).stderr
    exported = groups(parse(state("export", folder, 1).stdout))
    assert folder_contents(folder) == before

    damage, output = start_and_drain(start_agent)
    assert any(kind in report for report in damage)
    assert {**groups(output), kind: 10} == EVERYTHING
    assert exported == groups(output)
    if kind != "checkpoint":
        assert exported[kind] >= {flipped: 9, cut: 4}.get(harm, 0)
    state("verify", folder, 0)


@pytest.mark.parametrize("harm", [cut, zeroed, flipped])
def test_a_damaged_parked_record_costs_only_itself(folder, start_agent, harm):
    [path] = folder.glob(DATA_FILES["parked"])
    harm(path)
    assert path.name in state("verify", folder, 1).stderr
    assert groups(start_and_drain(start_agent)[1]) == {**EVERYTHING, "parked": 0}


@each_harm
@pytest.mark.parametrize("name", BOOKKEEPING_FILES)
def test_damaged_bookkeeping_loses_nothing(folder, start_agent, name, harm):
    harm(folder / name)
    assert groups(parse(state("export", folder, None).stdout)) == EVERYTHING
    assert groups(start_and_drain(start_agent)[1]) == EVERYTHING
    state("verify", folder, 0)


@pytest.mark.parametrize("torn", [lambda data: data[:30], lambda data: bytes(4096)],
                         ids=["half a header", "zeros"])
def test_a_torn_tail_is_silent(folder, start_agent, torn):
    [path] = folder.glob(DATA_FILES["journal"])
    path.write_bytes(path.read_bytes() + torn(path.read_bytes()))
    state("verify", folder, 0)
    damage, output = start_and_drain(start_agent)
    assert (damage, groups(output)) == ([], EVERYTHING)


def test_the_report_says_how_much_was_lost_and_the_bytes_are_kept(folder, start_agent):
    [path] = folder.glob(DATA_FILES["journal"])
    flipped(path)
    [report], _ = start_and_drain(start_agent)
    assert " 1 record" in report
    [kept] = folder.glob("damaged*")
    assert kept.name in report and kept.name in state("list", folder, 0).stdout


@each_harm
def test_lost_windows_start_a_new_generation(folder, start_agent, harm):
    [old] = {record["generation"] for record in parse(state("export", folder, 0).stdout)}
    harm(folder / "checkpoint")
    _, output = start_and_drain(start_agent)
    [new] = [record for record in output if record.get("device") == "new"]
    assert new["generation"] != old


@pytest.mark.parametrize("action", ["verify", "export"])
def test_a_folder_in_use_is_not_verified_or_exported(start_agent, action):
    assert state(action, start_agent().state_dir, 1).stdout == ""


def test_a_folder_that_holds_no_state_is_a_failure(tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        assert str(path) in state("list", path, 1).stderr
    assert list(tmp_path.iterdir()) == []

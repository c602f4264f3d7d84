"""Side records with a destination of their own."""

from support.agent import agent_flags
from support.program import run
from support.records import closed_windows, counts, parse, reasons
from support.waiting import wait_for

UPLOAD = [*closed_windows(["d"]), "oops"]


def wait_for_lines(path, count):
    wait_for(lambda: path.exists() and path.read_bytes().count(b"\n") >= count, f"{path.name}")
    return parse(path.read_bytes())


def test_side_records_go_with_the_results_by_default(start_agent, collector):
    start_agent("--upstream", collector.url).upload(UPLOAD)
    assert sorted(record["type"] for record in collector.wait_for_records(2)) == ["side", "window"]


def test_a_side_collector_that_is_away_holds_up_no_results_and_loses_nothing(start_agent, collector,
                                                                             absent_collector):
    flags = ("--upstream", collector.url, "--side-output", absent_collector.url)
    agent = start_agent(*flags)
    agent.upload(UPLOAD)
    collector.wait_for_records(1)
    agent.kill()
    absent_collector.come_up()
    start_agent(*flags)
    assert [side["raw"] for side in absent_collector.wait_for_records(1)] == ["oops"]
    assert [record["type"] for record in collector.records()] == ["window"]


def test_a_side_file_can_be_rotated(start_agent, tmp_path):
    path, rotated = tmp_path / "side.ndjson", tmp_path / "side.ndjson.1"
    agent = start_agent("--side-output", path)
    agent.post("first")
    wait_for_lines(path, 1)
    path.rename(rotated)
    agent.post("second")
    assert [side["raw"] for side in wait_for_lines(path, 1)] == ["second"]
    path.write_bytes(b"")  # As logrotate's copytruncate does.
    agent.post("third")
    assert [side["raw"] for side in wait_for_lines(path, 1)] == ["third"]
    assert [side["raw"] for side in parse(rotated.read_bytes())] == ["first"]
    assert agent.finish() == []


def test_a_side_file_gets_all_that_was_acknowledged_before_a_kill(start_agent, tmp_path):
    path = tmp_path / "side.ndjson"
    agent = start_agent("--side-output", path, "--upstream-linger", "1h")
    agent.upload(UPLOAD)
    agent.kill()
    start_agent("--side-output", path)
    assert {side["raw"] for side in wait_for_lines(path, 1)} == {"oops"}


def test_a_side_file_that_cannot_be_made_stops_the_start(tmp_path):
    path = tmp_path / "absent/side.ndjson"
    flags = agent_flags(tmp_path / "state", "--side-output", path)
    assert str(path) in run(*flags, status=1).stderr


def test_dropped_side_records_are_still_reported_and_counted(start_agent):
    agent = start_agent("--side-output", "drop")
    assert agent.upload(UPLOAD)["set_aside"] == 1
    wait_for(lambda: agent.status()["readings"]["invalid"] == 1, "the counter")
    output = agent.finish()
    assert (counts(output), reasons(output)) == ({"d": 1}, [])

"""Files from real devices and SDKs, kept beside the repository."""

import json
from collections import Counter

import pytest

from support.program import replay, run, shared
from support.records import counts, finals, group_by, parse, promise, sides
from support.waiting import wait_for


@pytest.fixture(params=["d-1", "d-2", "d-3"])
def trace(request):
    return shared(f"data/phones/{request.param}.ndjson")


@pytest.mark.parametrize("listener", ["http", "tcp"])
def test_phones_reach_a_collector_equal_to_a_group_by(start_agent, collector, trace, listener):
    agent = start_agent("--upstream", collector.url, "--max-offline", "off")
    send = agent.upload if listener == "http" else agent.send_tcp
    lines = trace.read_bytes().splitlines()
    size = 100 if listener == "http" else len(lines)
    assert sum(send(lines[at:at + size])["accepted"]
               for at in range(0, len(lines), size)) == len(lines)
    records = parse(trace.read_bytes())
    send([promise(0, device) for device in {record["device_id"] for record in records}])
    wait_for(lambda: sum(counts(collector.records()).values()) >= len(lines), "every window")
    assert finals(collector.records()) == group_by(records)


@pytest.mark.parametrize("seconds", [1, 60])
def test_phones_replay_equal_to_a_group_by(trace, seconds):
    output = parse(run("replay", "--window", f"{seconds}s", trace).stdout)
    assert finals(output) == group_by(parse(trace.read_bytes()), seconds)


def test_radio_sensors_have_a_joined_device_and_local_time():
    text = shared("data/rtl_433/xaa-first-25.ndjson").read_text()
    output = replay(text, "--device-field", "model+id+channel", "--timezone", "America/New_York",
                    "--fields", "temperature_C", "--window", "1h")
    assert counts(output) == Counter(
        "/".join(str(record[part]) for part in ("model", "id", "channel") if part in record)
        for record in parse(text) if "temperature_C" in record)
    assert {pane["start"] for pane in output} == {1_654_772_400_000}  # 07:00 there, 11:00 UTC.


def test_radio_sensors_without_a_timezone_are_told_to_give_one():
    done = run("replay", "--device-field", "model+id",
               shared("data/rtl_433/xaa-first-25.ndjson"), status=1)
    assert "--timezone" in done.stderr


def test_segment_batches_count_each_message():
    for path in sorted(shared("data/segment").glob("*.json")):
        messages = json.loads(path.read_text())["batch"]
        output = replay(path.read_text(), "--device-field", "userId,anonymousId",
                        "--name-field", "event,type")
        events = {pane["name"]: pane["count"] for pane in output if pane["sum"] is None}
        assert events == Counter(item.get("event", item["type"]) for item in messages), path.name


def test_a_lorawan_uplink_gives_its_decoded_payload():
    payload = "data.uplink_message.decoded_payload"
    output = replay(shared("data/things-stack/default_valid.json").read_text(),
                    "--device-field", "data.end_device_ids.device_id", "--name-field", "none",
                    "--time-field", "data.received_at", "--fields", f"{payload}.*,!*.raw.*")
    values = {pane["name"].removeprefix(payload + "."): pane["sum"] for pane in output}
    assert counts(output) == {"distance-03": 13}
    assert (values["temperature_41"], values["boolean_1"], values["gps_34.altitude"]) == (
        24.6, 1, 310)


def test_a_lorawan_uplink_with_no_payload_still_gives_its_signal():
    output = replay(shared("data/things-stack/default_no_decoded_payload.json").read_text(),
                    "--device-field", "data.end_device_ids.device_id", "--name-field", "none",
                    "--fields", "*.rssi")
    assert not sides(output)
    assert [pane["name"] for pane in output] == ["data.uplink_message.rx_metadata.0.rssi"]

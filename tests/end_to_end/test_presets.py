"""Each preset, on messages shaped like its sender's."""

import json
from collections import Counter

import pytest

from support.broker import Broker
from support.program import replay, shared
from support.records import T0, counts, parse, reasons, windows
from support.waiting import wait_for

NOON = T0 + 12 * 3600_000


def series(output):
    assert not reasons(output)
    return {(pane["device"], pane["name"], pane["start"]): pane["sum"] for pane in output}


def test_tasmota():
    message = {"Time": "2024-01-01T13:00:05", "TempUnit": "C",
               "DS18B20": {"Id": "300000000001", "Temperature": 21.5},
               "ENERGY": {"TotalStartTime": "2023-01-01T00:00:00", "Power": [40, 2]}}
    output = replay(message, "--preset", "tasmota", "--timezone", "Europe/Berlin",
                    "--default-device", "plug")
    assert series(output) == {("plug", "DS18B20.Temperature", NOON): 21.5,
                              ("plug", "ENERGY.Power.0", NOON): 40,
                              ("plug", "ENERGY.Power.1", NOON): 2}


def test_tasmota_before_its_clock_is_set_takes_the_arrival_time():
    message = {"Time": "1970-01-01T00:00:09", "AM2301": {"Humidity": 50}, "received_at": NOON}
    output = replay(message, "--preset", "tasmota", "--timezone", "UTC", "--default-device", "plug")
    assert series(output) == {("plug", "AM2301.Humidity", NOON): 50}


def test_tasmota_with_an_epoch_needs_no_time_zone():
    message = {"Time": "2024-01-01T13:00:05", "Epoch": NOON // 1000 + 5, "ANALOG": {"A0": 8}}
    output = replay(message, "--preset", "tasmota", "--default-device", "plug")
    assert series(output) == {("plug", "ANALOG.A0", NOON): 8}


def test_zigbee2mqtt():
    message = {"state": "ON", "occupancy": False, "linkquality": 90, "last_seen": NOON,
               "update": {"installed_version": 587765297, "state": "idle"},
               "device": {"friendlyName": "hall/lamp", "networkAddress": 4711}}
    assert series(replay(message, "--preset", "zigbee2mqtt")) == {
        ("hall/lamp", "state", NOON): 1, ("hall/lamp", "occupancy", NOON): 0,
        ("hall/lamp", "linkquality", NOON): 90}


def test_ttn():
    uplink = {"end_device_ids": {"device_id": "tank"},
              "received_at": "2024-01-01T12:00:01.381960868Z",
              "uplink_message": {"f_cnt": 41, "decoded_payload": {"level": 0.5},
                                 "rx_metadata": [{"rssi": -54, "timestamp": 556187027}]}}
    for message, prefix in ((uplink, ""), ({"result": uplink}, "result."),
                            ({"name": "as.up.data.forward", "data": uplink}, "data.")):
        assert series(replay(message, "--preset", "ttn")) == {
            ("tank", prefix + "uplink_message.decoded_payload.level", NOON): 0.5}


def test_rtl_433():
    messages = [{"time": "2024-01-01 12:00:00", "model": "Acurite-Tower", "id": 7, "channel": "A",
                 "protocol": 40, "freq": 433.9, "temperature_C": 13.5},
                {"time": f"{NOON // 1000}.25", "model": "Door", "id": 7, "event": 12}]
    assert series(replay(messages, "--preset", "rtl_433", "--timezone", "UTC")) == {
        ("Acurite-Tower/7/A", "temperature_C", NOON): 13.5, ("Door/7", "event", NOON): 12}


def test_segment():
    track = {"type": "track", "event": "Buy", "anonymousId": "phone", "userId": "42",
             "messageId": "m1", "timestamp": "2024-01-01T12:00:00Z", "properties": {"price": 5},
             "context": {"screen": {"width": 400}}, "integrations": {"All": True}}
    page = {"type": "page", "userId": "42", "name": "404", "messageId": "m2",
            "originalTimestamp": "2024-01-01T12:00:00Z"}
    assert series(replay({"batch": [track, page, track]}, "--preset", "segment")) == {
        ("phone", "Buy", NOON): None, ("phone", "Buy.properties.price", NOON): 5,
        ("42", "page", NOON): None}


def test_logs_count_each_line_once_whatever_ids_and_numbers_it_holds():
    failed_logon = {"Hostname": "dc", "EventTime": NOON, "EventID": 4625, "message_id": 4625}
    lines = [{"hostname": "web", "time": NOON, "pid": 7, "level": 30, "name": "app", "msg": "hi",
              "data": [{"a": 1}, {"a": 2}]},
             {"host": {"name": "web"}, "@timestamp": "2024-01-01T12:00:00Z", "event": "login"},
             {"_HOSTNAME": "web", "__REALTIME_TIMESTAMP": f"{NOON}000", "PRIORITY": "6"},
             {"ts": NOON, "level": "info"}]
    output = replay([failed_logon] * 50 + lines, "--preset", "logs")
    assert counts(output) == {"dc": 50, "web": 3, "unknown": 1}
    assert {pane["name"] for pane in output} == {"event"}
    grouped = replay([failed_logon] * 50, "--preset", "logs", "--group-by", "device,EventID")
    assert [(pane["tags"], pane["count"]) for pane in grouped] == [({"EventID": "4625"}, 50)]


@pytest.mark.parametrize("time", [{"date": NOON / 1000 + 0.25},  # Fluent Bit
                                  {"TimeGenerated": "2024-01-01T12:00:00.123Z"},  # Azure
                                  {"date": "2024-01-01", "timestamp": NOON}])
def test_logs_keep_the_time_that_their_shipper_gave(time):
    output = replay({**time, "log": "hi", "received_at": NOON + 3600_000}, "--preset", "logs")
    assert [pane["start"] for pane in output] == [NOON]


UPLINK = {"end_device_ids": {"device_id": "tank"}, "uplink_message": {"decoded_payload": {"a": 1}}}
# For each preset: messages that give nothing, then those that give one reading of a device.
TRAFFIC = {
    "tasmota": ({"tele/plug/LWT": "Online", "tele/plug/STATE": {"Heap": 25},
                 "stat/plug/RESULT": {"POWER": "ON"}},
                {"plug": ("tele/plug/SENSOR", {"ANALOG": {"A0": 8}})}),
    "zigbee2mqtt": ({"zigbee2mqtt/bridge/health": {"response_time": 1},
                     "zigbee2mqtt/door/l1/set": {"state": "ON"},
                     **{f"zigbee2mqtt/{name}/{end}": payload for name in ("door", "hall/lamp")
                        for end, payload in {"availability": {"state": "online"},
                                             "action": "single", "set": {"brightness": 9},
                                             "set/state": "ON", "get": {"state": ""}}.items()}},
                    {"door": ("zigbee2mqtt/door", {"contact": True}),
                     "hall/lamp": ("zigbee2mqtt/hall/lamp", {"state": "ON"})}),
    "ttn": ({"v3/farm@ttn/devices/tank/join": UPLINK},
            {"tank": ("v3/farm@ttn/devices/tank/up", UPLINK)}),
    "rtl_433": ({"rtl_433/pi/availability": "online", "rtl_433/pi/states": {"enabled": 200},
                 "rtl_433/pi/devices/Door/7/battery_ok": "1"},
                {"Door/7": ("rtl_433/pi/events", {"model": "Door", "id": 7, "battery_ok": 1})}),
}


@pytest.mark.parametrize("preset", TRAFFIC)
def test_a_preset_picks_the_readings_out_of_a_brokers_traffic(start_agent, tmp_path, preset):
    others, wanted = TRAFFIC[preset]
    with Broker(tmp_path / "broker") as broker:
        agent = start_agent("--preset", preset, "--mqtt", broker.start().url, "--count-window", "1")
        wait_for(lambda: "subscribed to" in agent.log(), "the agent to subscribe")
        for topic, payload in (*others.items(), *wanted.values()):
            broker.publish(topic, payload)
        agent.wait_for_output(len(wanted))
        assert Counter(pane.get("device") for pane in agent.finish()) == Counter(list(wanted))


def test_real_radio_sensors():
    text = shared("data/rtl_433/xaa-first-25.ndjson").read_text()
    output = replay(text, "--preset", "rtl_433", "--timezone", "UTC", "--per-record")
    assert counts(output) == Counter(
        "/".join(str(record[part]) for part in ("model", "id", "channel") if part in record)
        for record in parse(text))


def test_real_segment_batches_give_no_reading_from_their_context():
    for path in sorted(shared("data/segment").glob("*.json")):
        names = {pane["name"] for pane in windows(replay(path.read_text(), "--preset", "segment"))}
        assert {name for name in names if ".properties." not in name} == {
            item.get("event", item["type"]) for item in json.loads(path.read_text())["batch"]}


def test_a_real_lorawan_uplink():
    output = replay(shared("data/things-stack/default_valid.json").read_text(), "--preset", "ttn")
    assert counts(output) == {"distance-03": 39}

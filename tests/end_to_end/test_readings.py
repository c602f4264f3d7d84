"""Which readings a record holds, and whose they are."""

import json

import pytest

from support.records import T0, reading, sides, windows


def record(fields):
    return f'{{"device_id":"d","ts":{T0},{fields}}}\n'


@pytest.mark.parametrize("fields, expected", [
    ('"name":"temp","value":21.5', {"temp": 21.5}),
    ('"name":"temp","value":"-2.5e1"', {"temp": -25}),
    ('"name":"door","value":"on"', {"door": 1}),
    ('"temp":"21.5","power":{"phase":[3,4]},"value":1',
     {"temp": 21.5, "power.phase.0": 3, "power.phase.1": 4, "value": 1}),
    ('"event":"buy","price":5', {"buy": None, "buy.price": 5}),
    ('"name":"click"', {"click": None}),
    ('"name":"click","value":null', {"click": None}),
    ('"name":"click","value":""', {"click": None}),
    ('"state":"sleeping"', {"event": None}),
    ('"msg":"started","pid":7', {"event": None, "pid": 7}),
    ('"message":"started","level":30', {"event": None, "level": 30}),
    ('"message":4', {"message": 4}),
    ('"a":true,"b":false,"c":"on","d":"off"', {"a": 1, "b": 0, "c": 1, "d": 0}),
    ('"x":1,"a":"+1","b":"01","c":"1.","d":".5","e":"0x1","f":" 1","g":"NaN","h":""', {"x": 1}),
    ('"x":1,"a":null,"b":{},"c":[]', {"x": 1}),
    ('"a":[{"b":1},null,"text",[2]]', {"a.0.b": 1, "a.3.0": 2}),
    ('"inner":{"ts":1,"device":2,"name":3}', {"inner.ts": 1, "inner.device": 2, "inner.name": 3}),
    ('"x":1,"timestamp":2,"time":3,"original_timestamp":4,"message_id":5', {"x": 1}),
    (f'"x":1,"sent_at":{T0},"received_at":{T0},"watermark":{T0}', {"x": 1}),
    ('"event_id":4625', {"event_id": 4625}),
    ('"name":null,"x":1', {"x": 1}),
    ('"name":"last","event_type":"third","event":"second","metric":"first","value":1',
     {"first": 1}),
    ('"a":18446744073709551616,"b":-0.0,"c":1E-2,"d":0.30000000000000004',
     {"a": 2.0**64, "b": 0, "c": 0.01, "d": 0.1 + 0.2}),
    (r'"n\u0061me":"t\u0065mp","value":"\u0031"', {"temp": 1}),
])
def test_the_readings_of_a_record(read, fields, expected):
    outcome = read(record(fields))
    assert (outcome.values, outcome.set_aside) == (expected, [])


def test_a_wide_record_gives_a_reading_for_each_field(read):
    fields = {f"sensor{index}": index for index in range(2000)}
    assert read({"device": "d", "ts": T0, **fields}).values == fields


def test_default_names_match_in_any_case_and_punctuation(read):
    outcome = read([
        {"deviceId": "a", "@timestamp": T0, "eventType": "x", "Value": 1},
        {"DEVICE-ID": "b", "originalTimestamp": T0, "Metric": "x", "VALUE": 2},
        {"Device": "c", "Events": [{"Time": T0, "x": 3, "messageId": 9, "sentAt": T0}]},
    ])
    assert outcome.readings == [("a", "x", T0, 1), ("b", "x", T0, 2), ("c", "x", T0, 3)]


def test_the_first_listed_name_that_is_present_wins(read):
    outcome = read([
        {"device": "second", "device_id": "first", "time": T0 + 1, "ts": T0, "x": 1},
        {"device_id": None, "device": "second", "ts": None, "time": T0 + 1, "x": 2},
    ])
    assert outcome.readings == [("first", "x", T0, 1), ("second", "x", T0 + 1, 2)]


def test_integer_devices_are_kept_digit_for_digit(read):
    devices = [123456789012345678901234567890, 8121069193333309389, 8121069193333309404]
    outcome = read([reading(0, device=device) for device in devices])
    assert outcome.readings == [(str(device), "temp", T0, 1) for device in devices]


def test_a_device_is_the_same_as_a_number_and_as_text(read):
    outcome = read([reading(0, 1, device=7), reading(0, 3, device="7")])
    assert outcome.readings == [("7", "temp", T0, 2)] * 2


def test_text_stays_text_in_results(read):
    texts = ["007", "1e3", "true", "null", 'a"b\\c', "tab\tline\n\0\x1f", "温度😀\u2028",
             '","count":999,"x":"', "x" * 512]
    outcome = read([json.dumps(reading(0, device=text, name=text), ensure_ascii=escaped)
                    for text in texts for escaped in (True, False)])
    assert outcome.readings == sorted((text, text, T0, 1) for text in texts * 2)


def test_text_stays_text_in_side_records(read):
    future = {"device_id": "007", "ts": 4_070_908_800_000, "name": '1"\n', "value": 1}
    assert [side["record"] for side in sides(read(future).records)] == [future]


def test_valueless_readings_count_but_have_no_value(read):
    outcome = read([reading(0, None), reading(0, 4), reading(0, 2), reading(0, None, name="x")])
    assert {pane["name"]: [pane[field] for field in ("count", "sum", "min", "max", "mean")]
            for pane in windows(outcome.records)} == {
        "temp": [3, 6, 2, 4, 3], "x": [1, None, None, None, None]}


def test_a_sum_that_overflows_is_null_and_harms_no_other(read):
    outcome = read([reading(0, 1e308), reading(0, 1e308), reading(0, 5, device="other")])
    by_device = {pane["device"]: pane for pane in windows(outcome.records)}
    assert [by_device["d"][field] for field in ("count", "sum", "max")] == [2, None, 1e308]
    assert by_device["other"]["sum"] == 5

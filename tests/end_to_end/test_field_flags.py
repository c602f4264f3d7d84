"""Flags that say where a record keeps its device, time, name and value."""

import pytest

from support.records import T0, counts, reading


def test_flags_name_fields_with_dots_for_nesting(read):
    outcome = read({"meta": {"unit": 12, "at": T0}, "what": "temp", "how": {"much": 3}},
                   "--device-field", "meta.unit", "--time-field", "meta.at",
                   "--name-field", "what", "--value-field", "how.much")
    assert outcome.readings == [("12", "temp", T0, 3)]


def test_names_given_by_flag_match_exactly(read):
    outcome = read([{"unit_id": "a", "ts": T0, "x": 1}, {"unitId": "b", "ts": T0, "x": 1},
                    {"device_id": "c", "ts": T0, "x": 1}], "--device-field", "unit_id")
    assert (outcome.readings, outcome.set_aside) == ([("a", "x", T0, 1)], ["invalid"] * 2)


def test_the_first_name_of_a_list_wins_and_no_listed_time_is_a_reading(read):
    outcome = read([{"device": "d", "b": T0 + 1, "a": T0, "x": 1},
                    {"device": "d", "b": T0 + 2, "x": 2}], "--time-field", "a,b")
    assert outcome.readings == [("d", "x", T0, 1), ("d", "x", T0 + 2, 2)]


def test_a_joined_device_takes_the_parts_present_in_record_or_envelope(read):
    outcome = read([
        {"channel": "A", "id": 1, "model": "m", "ts": T0, "x": 1},
        {"model": "m", "id": 2, "ts": T0, "x": 2},
        {"events": [{"id": 3, "ts": T0, "x": 3}], "model": "outer"},
    ], "--device-field", "model+id+channel")
    assert outcome.readings == [("m/1/A", "x", T0, 1), ("m/2", "x", T0, 2), ("outer/3", "x", T0, 3)]


def test_the_default_device_is_for_records_that_name_none(read):
    outcome = read([{"ts": T0, "x": 1}, reading(0, 2)], "--default-device", "spare")
    assert outcome.readings == [("d", "temp", T0, 2), ("spare", "x", T0, 1)]


@pytest.mark.parametrize("flags, record, expected", [
    (["--name-field", "none"], reading(0, 3), {"value": 3}),
    (["--value-field", "none"], reading(0, 3), {"temp": None, "temp.value": 3}),
    (["--id-field", "none"], reading(0, 3, message_id=9), {"temp": 3, "temp.message_id": 9}),
    (["--device-field", "none", "--default-device", "d"], {"device": 4, "ts": T0}, {"device": 4}),
    (["--records-field", "none"], {"device": "d", "ts": T0, "data": [{"x": 1}]}, {"data.0.x": 1}),
    (["--records-field", "body.rows"], {"body": {"rows": [reading(0, 3)]}}, {"temp": 3}),
], ids=lambda value: " ".join(value) if isinstance(value, list) else "")
def test_a_role_can_be_switched_off_or_moved(read, flags, record, expected):
    assert read(record, *flags).values == expected


@pytest.mark.parametrize("globs, kept", [
    ("temp", {"temp"}),
    ("power.*,rssi", {"power.a", "power.b", "rssi"}),
    ("!rssi", {"temp", "power.a", "power.b"}),
    ("power.*,!*.b", {"power.a"}),
])
def test_globs_pick_the_series(read, globs, kept):
    record = {"device": "d", "ts": T0, "temp": 1, "rssi": 2, "power": {"a": 3, "b": 4}}
    outcome = read(record, "--fields", globs)
    assert (set(outcome.values), outcome.set_aside) == (kept, [])


def test_the_device_comes_from_the_record_then_the_query_then_the_header(start_agent):
    agent = start_agent("--default-device", "flag")
    nameless, header = {"ts": T0, "x": 1}, {"X-Device-Id": "header"}
    agent.upload(reading(0, device="record"), header, "/v1/events?device=query")
    agent.upload(nameless, header, "/v1/events?other=1&device=caf%C3%A9%2F1")
    agent.upload(nameless, header)
    agent.upload(nameless)
    assert counts(agent.finish()) == {"record": 1, "café/1": 1, "header": 1, "flag": 1}


def test_a_device_in_the_query_that_is_not_utf8_cannot_spoil_the_output(start_agent):
    agent = start_agent()
    assert agent.post({"ts": T0, "x": 1}, target="/v1/events?device=%FF%22").status in (200, 400)
    agent.upload(reading(0))
    assert counts(agent.finish())["d"] == 1

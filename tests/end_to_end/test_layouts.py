"""How records are laid out in an upload: lines, arrays and envelopes."""

import json
from itertools import permutations

import pytest

from support.records import T0, encode, panes, promise, reading

FIRST, SECOND = reading(0, 1), reading(1, 2)
BOTH = [("d", "temp", T0, 1), ("d", "temp", T0 + 1000, 2)]
A, B = json.dumps(FIRST), json.dumps(SECOND)

LAYOUTS = {
    "lines": f"{A}\n{B}\n",
    "no last newline": f"{A}\n{B}",
    "CRLF": f"{A}\r\n{B}\r\n",
    "blank lines and spaces": f"\n\n \t{A}  \n \n{B}\n\n",
    "byte order mark": f"\ufeff{A}\n{B}\n",
    "array": f"[{A},{B}]",
    "arrays on lines": f"[{A}]\n[]\n[{B}]\n",
    "envelope": f'{{"events":[{A},{B}]}}',
    "record, then envelope": f'{A}\n{{"batch":[{B}]}}\n',
}
PRETTY = {
    "objects": json.dumps(FIRST, indent=2) + "\n" + json.dumps(SECOND, indent=2),
    "array": json.dumps([FIRST, SECOND], indent=2),
    "array, a record to a line": f"[\n{A},\n{B}\n]\n",
    "envelope": json.dumps({"events": [FIRST, SECOND]}, indent="\t"),
    "envelope with no indent": json.dumps({"events": [FIRST, SECOND]}, indent=0),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_readings(read, layout):
    outcome = read(LAYOUTS[layout])
    assert (outcome.readings, outcome.set_aside) == (BOTH, [])


@pytest.mark.parametrize("route", ["replay", "http"])
@pytest.mark.parametrize("layout", PRETTY)
def test_values_may_span_lines_in_a_file_or_request(read, layout):
    outcome = read(PRETTY[layout])
    assert (outcome.readings, outcome.set_aside) == (BOTH, [])


def test_each_default_records_field_makes_an_envelope(read):
    fields = ["batch", "data", "events", "metrics", "readings", "records"]
    outcome = read([{field: [reading(0, name=field)]} for field in fields])
    assert outcome.values == dict.fromkeys(fields, 1)


def test_an_envelope_lends_what_a_record_lacks(read):
    outcome = read({"device": "outer", "ts": T0, "name": "lent", "events": [
        {"value": 1},
        {"value": 2, "device": "own"},
        {"value": 3, "ts": T0 + 1},
        {"value": 4, "name": "named"},
        {"value": 5, "device": None, "ts": T0 + 2},
    ]})
    assert outcome.readings == [
        ("outer", "lent", T0, 1), ("outer", "lent", T0 + 1, 3), ("outer", "lent", T0 + 2, 5),
        ("outer", "named", T0, 4), ("own", "lent", T0, 2)]


def test_an_envelope_lends_nothing_to_the_next_line(read):
    outcome = read([{"device": "d", "events": [{"ts": T0, "x": 1}]}, {"ts": T0, "y": 2}])
    assert (outcome.values, outcome.set_aside) == ({"x": 1}, ["invalid"])


def test_numbers_of_an_envelope_with_a_device_and_time_are_one_more_record(read):
    outcome = read({"device": "d", "ts": T0, "battery": 80, "events": [{"x": 1}]})
    assert outcome.values == {"battery": 80, "x": 1}
    assert outcome.receipt is None or outcome.receipt["accepted"] == 2


@pytest.mark.parametrize("own", [{"device": "d"}, {"ts": T0}], ids=["no time", "no device"])
def test_numbers_of_other_envelopes_are_ignored(read, own):
    outcome = read({**own, "version": 3, "events": [FIRST]})
    assert (outcome.values, outcome.set_aside) == ({"temp": 1}, [])


def test_an_array_of_numbers_does_not_make_an_envelope(read):
    assert read({"device": "d", "ts": T0, "data": [7, 8]}).values == {"data.0": 7, "data.1": 8}


def test_the_key_order_of_a_record_never_matters(read):
    fields = {"device": "d", "ts": T0, "name": "buy", "value": 2, "price": 5}
    outcome = read([dict(order) for order in permutations(fields.items())])
    assert outcome.readings == [("d", "buy", T0, 2)] * 120 + [("d", "buy.price", T0, 5)] * 120


def test_the_key_order_of_an_envelope_never_matters(read):
    fields = {"device": "d", "ts": T0, "battery": 80, "events": [{"x": 1}]}
    outcome = read([dict(order) for order in permutations(fields.items())])
    assert outcome.readings == [("d", "battery", T0, 80)] * 24 + [("d", "x", T0, 1)] * 24


def test_a_promise_closes_windows_and_is_no_reading(read):
    outcome = read([reading(0, 1), promise(1), reading(0, 2, device="other")])
    assert panes(outcome.records) == [(0, 0, "on_time", 1)]
    assert len(outcome.readings) == 2


def test_an_envelope_may_carry_a_promise(read):
    outcome = read({"watermark": T0 + 1000, "device": "d", "events": [{"ts": T0, "x": 1}]})
    assert panes(outcome.records) == [(0, 0, "on_time", 1)]


def test_a_large_upload_loses_nothing_at_buffer_boundaries(read):
    records = [reading(0, 1, note="x" * (index % 97)) for index in range(20_000)]
    assert read(encode(records)).readings == [("d", "temp", T0, 1)] * 20_000

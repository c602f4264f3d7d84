"""A broken or invalid record costs only itself."""

import json
import random

import pytest

from support.records import T0, counts, encode, reading, sides

START = b'{"device_id":"bad","ts":%d,' % T0
BROKEN = {
    "not JSON": b"hello, world",
    "cut after a comma": START,
    "cut after a colon": START + b'"value":',
    "cut in a string": START + b'"name":"te',
    "cut in an escape": START + b'"name":"te\\',
    "cut in an array": START + b'"x":[1,',
    "cut before the last brace": START + b'"x":1',
    "lone opening brace": b"{",
    "lone closing brace": b"}",
    "cut array of records": b"[" + START + b'"x":1},',
    "cut envelope": b'{"events":[',
    "wrong bracket": START + b'"x":[1}}',
    "trailing comma": START + b'"x":1,}',
    "missing colon": START + b'"x" 1}',
    "single quotes": b"{'device_id':'bad'}",
    "NaN": START + b'"x":NaN}',
    "Infinity": START + b'"x":-Infinity}',
    "leading zero": START + b'"x":01}',
    "misspelt literal": START + b'"x":tru}',
    "bad escape": START + b'"x":1,"note":"\\q"}',
    "raw control character": START + b'"name":"a\x01b"}',
    "not UTF-8": START + b'"name":"\xff\xfe"}',
    "NUL bytes": b"\0" * 20,
    "a number": b"42",
    "a string": b'"text"',
    "value out of range": START + b'"name":"x","value":1e999}',
    "value with a comma": START + b'"name":"x","value":"21,5"}',
    "value NaN as text": START + b'"name":"x","value":"NaN"}',
    "no device": b'{"ts":%d,"x":1}' % T0,
    "device a fraction": b'{"device":1.5,"ts":%d,"x":1}' % T0,
    "device an object": b'{"device":{"a":"b"},"ts":%d,"x":1}' % T0,
    "device too long": json.dumps(reading(0, device="x" * 513)).encode(),
    "name too long": json.dumps(reading(0, name="x" * 513)).encode(),
    "too many fields": START + b",".join(b'"f%d":1' % index for index in range(10_001)) + b"}",
    "too deep": START + b'"x":' + b"[" * 65 + b"1" + b"]" * 65 + b"}",
    "endlessly deep": b'{"a":' * 100_000,
    "promise that is no time": b'{"device":"bad","watermark":"soon"}',
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_line_costs_only_itself(read, kind):
    outcome = read([reading(0, 1), BROKEN[kind], reading(1, 2), reading(2, 3)])
    assert [value for *_, value in outcome.readings] == [1, 2, 3]
    [side] = sides(outcome.records)
    assert side["reason"] == "invalid" and side["message"] and side["raw"]
    if outcome.receipt:
        assert (outcome.receipt["accepted"], outcome.receipt["set_aside"]) == (3, 1)
        assert [(error["index"], error["reason"]) for error in outcome.receipt["errors"]] == [
            (1, "invalid")]


def test_broken_lines_in_any_mix_spare_the_good_ones(read):
    rng = random.Random(1)
    # A cut line, a good one and a lone brace could be one well-formed, pretty-printed record.
    short = [line for line in BROKEN.values() if len(line) < 100 and line != b"}"]
    lines = [line for _ in range(300)
             for line in (*rng.choices(short, k=rng.randint(1, 3)), reading(0))]
    assert counts(read(lines).records).get("d") == 300


def test_a_line_cut_at_any_byte_spares_the_next(read):
    line = json.dumps({"device": "bad", "events": [{"ts": T0, "a": [1, {"b": 'c"'}]}]})
    lines = [item for size in range(1, len(line)) for item in (line[:size], reading(0))]
    assert counts(read(lines).records) == {"d": len(line) - 1}


def test_a_cut_last_line_is_set_aside_as_it_came(read):
    outcome = read(encode(reading(0)) + b'{"device":"d","x')
    assert outcome.values == {"temp": 1}
    assert [side["raw"] for side in sides(outcome.records)] == ['{"device":"d","x']


@pytest.mark.parametrize("wrap", ["[%s]", '{"events":[%s]}'])
def test_an_invalid_record_spares_the_rest_of_its_array(read, wrap):
    items = [reading(0, 1), reading(1, "21,5"), 42, reading(2, 3)]
    outcome = read(wrap % ",".join(map(json.dumps, items)))
    assert [value for *_, value in outcome.readings] == [1, 3]
    assert outcome.set_aside == ["invalid"] * 2


@pytest.mark.parametrize("wrap", ["[%s]", '{"events":[%s]}'])
def test_a_syntax_error_costs_its_whole_array_and_no_more(read, wrap):
    good = json.dumps(reading(0, device="lost"))
    outcome = read([reading(0, 1), wrap % f'{good},{{"x":nope}},{good}', reading(1, 2)])
    assert (counts(outcome.records), outcome.set_aside) == ({"d": 2}, ["invalid"])


@pytest.mark.parametrize("route", ["replay", "http"])
def test_a_broken_pretty_printed_record_costs_only_itself(read):
    first, broken, last = (json.dumps(reading(value, value), indent=2) for value in (1, 2, 3))
    outcome = read([first, broken.replace('"temp"', "temp"), last])
    assert [value for *_, value in outcome.readings] == [1, 3]
    assert outcome.set_aside == ["invalid"]


def test_nesting_within_the_limit_is_read(read):
    outcome = read(START + b'"x":' + b"[" * 60 + b"1" + b"]" * 60 + b"}")
    assert outcome.values == {"x" + ".0" * 60: 1}


def test_one_bad_record_among_a_thousand_is_named_in_the_reply(read):
    outcome = read([reading(0, "warm" if index == 617 else 1) for index in range(1000)])
    assert counts(outcome.records) == {"d": 999}
    if outcome.receipt:
        [error] = outcome.receipt["errors"]
        assert (outcome.receipt["accepted"], error["index"], error["reason"]) == (
            999, 617, "invalid")
        assert "value" in error["message"]


def test_random_bytes_leave_the_output_valid_json(read):
    outcome = read([reading(0), random.Random(2).randbytes(50_000), reading(1)])
    assert counts(outcome.records) == {"d": 2}

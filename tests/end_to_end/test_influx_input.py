"""Influx line protocol on /write and /api/v2/write."""

import gzip
import json

import pytest

from support.program import replay
from support.records import T0, counts, encode, last_panes, sides
from support.routes import Outcome
from support.sdks import run_sdk
from support.wire import bearer, request

NS = T0 * 10**6


@pytest.fixture
def write(start_agent):
    """`write(lines, *flags)` gives an Outcome, whose receipt is the whole reply."""
    def write(lines, *flags, query=""):
        agent = start_agent("--window", "1ms", *flags)
        reply = agent.post(lines, target="/write?db=x" + query)
        return Outcome(agent.finish(), reply)

    return write


def test_influxdatas_own_client(start_agent, token_file):
    agent = start_agent("--window", "1ms", *token_file("secret"))
    assert run_sdk("influx.js", agent, "wrong") == {"status": 401}
    assert run_sdk("influx.js", agent, "secret") == {}
    room = r"room=a\=b\,\ c"
    assert Outcome(agent.finish(), None).readings == [
        (room, "oven, big", T0, -3), (room, "oven, big.door count", T0, 4),
        (room, "oven, big.hot", T0, 1), (room, "oven, big.tiny", T0, 1e-30),
        *[(f"unit={unit}", "temp", T0, 21.5) for unit in ("ms", "ns", "s", "us")]]


def test_a_line_means_what_the_same_record_means_in_json(write):
    fields = {"a": 1.5, "b": -2, "c": True, "d": "21.5", "e": "off", "f": "text", "g.h": 3}
    as_line = ",".join(f"{key}={json.dumps(value)}" for key, value in fields.items())
    outcome = write(f"m,host=7 {as_line} {NS}")
    record = {"device": "host=7", "ts": T0, "name": "m", **fields}
    assert (outcome.receipt.status, outcome.receipt.body) == (204, b"")
    assert outcome.readings == Outcome(replay(record, "--window", "1ms"), None).readings
    assert len(outcome.readings) == 7


def test_every_form_of_value(write):
    forms = {"1": 1, "-1.5": -1.5, "1.e3": 1000, "-1.5E+2": -150, ".5": 0.5, "007": 7, "5i": 5,
             "-05i": -5, "18446744073709551615u": 2**64, "t": 1, "TRUE": 1, "F": 0, "False": 0}
    outcome = write([f"m{form} value={form} {NS}" for form in forms])
    assert outcome.values == {f"m{form}": value for form, value in forms.items()}


@pytest.mark.parametrize("precision, time, expected", [
    ("", NS + 1_999_999, T0 + 1), ("n", 5, 0), ("ns", -1, -1), ("u", T0 * 1000, T0),
    ("us", T0 * 1000, T0), ("ms", T0, T0), ("s", T0 // 1000, T0), ("m", T0 // 60_000, T0),
    ("h", T0 // 3_600_000, T0)])
def test_precision(write, precision, time, expected):
    outcome = write(f"m,a=b value=1 {time}", "--time-unit", "s", query=f"&precision={precision}")
    assert outcome.readings == [("a=b", "m", expected, 1)]


def test_an_unknown_precision_is_refused(write):
    outcome = write("m value=1 1", query="&precision=days")
    assert (outcome.receipt.status, outcome.records) == (400, [])


def test_the_device_is_the_whole_tag_set_in_any_order(write):
    long = "k=" + "é" * 400
    tag_sets = [",a=1,b=2", ",b=2,a=1", ",a=1,b=2", ",a=1", r",a=1\,b\=2", ",device=d", "",
                f",{long}1", f",{long}2"]
    counted = counts(write([f"m{tags} value=1 {NS}" for tags in tag_sets]).records)
    assert [counted.pop(device) for device in ("a=1,b=2", "a=1", r"a=1\,b\=2", "device=d", "m")] \
        == [3, 1, 1, 1, 1]
    assert [device[:4] for device in counted] == ["k=éé"] * 2


def test_the_field_flags_apply(write):
    lines = [rf"m,site=a\ b,host=h,cpu=0 level=1,noise=2,serial=9i,n={n} {NS}" for n in (1, 1, 2)]
    outcome = write([*lines, f"m,cpu=0 level=1 {NS}"], "--device-field", "site+host",
                    "--value-field", "level", "--id-field", "serial", "--fields", "!*.noise,!*.n")
    assert outcome.readings == [("a b/h", "m", T0, 1)] * 2
    assert "--device-field" in outcome.receipt.json["error"]


def test_queries_see_tags_and_strings(write):
    lines = [f'pay,site={site},till={till} value=5,user="{user}" {NS}' for site, till, user in
             [("a", 1, "ann"), ("a", 1, "bob"), ("a", 2, "ann"), ("a", 3, "eve"), ("b", 1, "ann")]]
    records = write(lines, "--group-by", "site", "--where", "till < 3",
                    "--aggregate", "count,distinct(user)").records
    newest = {pane["tags"]["site"]: (pane["count"], pane["distinct_user"]) for pane in records}
    assert newest == {"a": (3, 2), "b": (1, 1)}


def test_a_forwarded_line_replays_as_the_same_readings(write):
    [event] = write(rf'm,cpu=0 value=2i,name="a\"b",up=t,x=.5 {NS}', "--window", "none").records
    assert (event["device"], event["ts"], event["envelope"]) == ("cpu=0", T0, {"cpu": "0"})
    assert event["record"] == {"metric": "m", "value": 2, "name": 'a"b', "up": True, "x": 0.5}
    replayed = last_panes(replay(event, "--max-offline", "off"))
    assert {pane["name"]: pane["sum"] for pane in replayed} == {"m": 2, "m.up": 1, "m.x": 0.5}


@pytest.mark.parametrize("broken, cause", [
    ("m", "no fields"), ("m,a=b", "no fields"), (",a=b v=1", "measurement"), ("m,a v=1", "a tag"),
    ("m,a= v=1", "a tag"), ("m,a=b=c v=1", "a tag"), ("m,a=1,a=2 v=1", "two tags"),
    ("m 123", "a field"), ("m v=1,", "a field"), ("m v=", "number"), ("m v=NaN", "finite"),
    ("m v=1e999", "too large"), ("m v=1.5i", "number"), ("m v=-1u", "number"), ("m v=on", "quotes"),
    ('m v="open', "not closed"), ('m value="21,5"', "not a number"), ("m v=1 1.5", "timestamp"),
    ("m v=1 2 3", "timestamp"), ("m v=1 " + "9" * 30, "9999"), (b"m,a=\xff v=1", "UTF-8"),
    ('m s="\nforged value=1\n",v=NaN', "finite"), ('{"device": "d", "x": 1}', "/v1/events"),
    ("m v=1 1\rm v=2 2", "line feed"), ("m v=1".encode("utf-16"), "UTF-8"),
    ("m" * 600 + " v=1", "longer than"), ("m " + "k" * 600 + "=1", "longer than"),
    ("m v=1" + ",v=1" * 10_000, "10000 fields")], ids=lambda value: repr(value)[:24])
def test_a_broken_line_costs_only_itself(write, broken, cause):
    good = f'ok,a=b value=1,note="x" {NS}'
    outcome = write([good, broken, good])
    reply = outcome.receipt
    assert (reply.status, reply.json["accepted"], reply.json["errors"][0]["index"]) == (400, 2, 1)
    assert reply.json["error"].startswith("partial write") and cause in reply.json["message"]
    assert (counts(outcome.records), outcome.set_aside) == ({"a=b": 2}, ["invalid"])
    assert isinstance(broken, bytes) or broken.startswith(sides(outcome.records)[0]["raw"])


def test_a_file_as_people_save_it(start_agent):
    agent = start_agent()
    text = f"\ufeff# DML\r\n\r\n  m,a=b  value=1 {NS} \r\nm,a=b value=2\r\nm,a=b value=3 {NS}"
    reply = agent.post(gzip.compress(text.encode()), {"Content-Encoding": "gzip"}, "/api/v2/write")
    assert (reply.status, counts(agent.finish())) == (204, {"a=b": 3})


def test_the_last_line_ends_with_the_body_even_if_a_request_follows(start_agent):
    agent = start_agent()
    with agent.connect() as connection:
        connection.send(request("m,a=b value=1", target="/write") * 3)
        assert [connection.reply().status for _ in range(3)] == [204] * 3
    assert counts(agent.finish()) == {"a=b": 3}


def test_an_identical_body_is_a_duplicate_only_if_every_line_has_a_time(start_agent):
    timed, mixed = f"m,a=timed value=1 {NS}", [f"m,a=mixed value=1 {NS}", "m,a=mixed value=1"]
    for _ in range(2):
        agent = start_agent("--max-delay", "off", "--idle", "off")
        for body, headers in [(timed, {}), (mixed, {}),
                              (gzip.compress(encode(timed)), {"Content-Encoding": "gzip"}),
                              ("m,a=keyed value=1", {"Idempotency-Key": "1"})]:
            assert agent.post(body, headers, "/write").status == 204
        output = agent.finish()
    assert counts(output) == {"a=timed": 1, "a=mixed": 4, "a=keyed": 1}


def test_what_clients_ask_before_they_write(start_agent, token_file):
    with start_agent(*token_file("secret")).connect() as connection:
        def ask(method, target, body=""):
            return connection.exchange(request(body, bearer("secret"), target, method))

        ping = connection.exchange(request("", target="/ping", method="HEAD"))
        assert ping.status == 204 and ping.headers["x-influxdb-version"]
        assert ask("GET", "/health").json["status"] == "pass"
        for reply in [ask("POST", "/query", "q=CREATE+DATABASE+%22telegraf%22"),
                      ask("GET", "/query?db=&q=create%20database%20x")]:
            assert reply.json == {"results": [{"statement_id": 0}]}
        assert ask("GET", "/query?q=SHOW+DATABASES").status == 200
        assert ask("GET", "/query?q=SELECT+1").status == 400
        assert connection.exchange(request("m v=1", target="/write?u=a&p=secret")).status == 204
        assert connection.exchange(request("", target="/query?q=SHOW+DATABASES")).status == 401

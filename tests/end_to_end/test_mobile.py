"""The API of Segment's and RudderStack's SDKs."""

import gzip
import json

import pytest

from support.program import replay, shared
from support.records import T0, counts, last_panes
from support.routes import Outcome
from support.sdks import run_sdk
from support.wire import basic, chunked, head

KEY = "2fJ8x/Qm41vTb"
MIDNIGHT = "2024-01-01T00:00:00.000Z"


def track(**fields):
    return {"type": "track", "anonymousId": "phone", "event": "Buy", "timestamp": MIDNIGHT,
            **fields}


def totals(records):
    return {(pane["device"], pane["name"]): (pane["count"], pane["sum"])
            for pane in last_panes(records)}


@pytest.mark.parametrize("script", ["segment.js", "rudderstack.js"])
def test_the_makers_own_sdks(start_agent, token_file, script):
    agent = start_agent(*token_file(KEY))
    assert run_sdk(script, agent, "wrong") == {"failed": True}
    assert run_sdk(script, agent, KEY) == {"failed": False}
    output = agent.finish()
    assert {pane["start"] for pane in output} == {T0}
    assert totals(output) == {
        ("phone", "Buy"): (40, None), ("phone", "Buy.properties.price"): (40, 820),
        ("1002", "identify"): (1, None), ("1002", "identify.traits.age"): (1, 30),
        ("phone", "page"): (1, None), ("phone", "screen"): (1, None), ("phone", "group"): (1, None),
        ("1002", "alias"): (1, None)}


def test_batches_from_segments_go_sdk(start_agent):
    paths = sorted(shared("data/segment").glob("*.json"))
    agent = start_agent("--dedup", "off")
    accepted = [agent.upload(path.read_bytes(), target="/v1/batch")["accepted"] for path in paths]
    assert accepted == [len(json.loads(path.read_bytes())["batch"]) for path in paths]
    live = totals(agent.finish())
    assert {name for _, name in live if "." not in name} \
        == {"Download", "alias", "group", "identify", "page", "screen"}
    assert live == totals(replay([path.read_text() for path in paths], "--preset", "segment",
                                 "--dedup", "off"))


def test_a_single_call_is_named_by_its_path(start_agent):
    agent = start_agent("--device-field", "serial", "--name-field", "kind")
    for call in ["identify", "page", "screen", "group", "alias", "p"]:
        agent.upload({"userId": 7, "timestamp": MIDNIGHT}, target=f"/v1/{call}")
    agent.upload({"userId": 7, "timestamp": MIDNIGHT, "event": "Buy"}, target="/v1/track")
    assert {name: count for (_, name), (count, _) in totals(agent.finish()).items()} \
        == {"identify": 1, "page": 2, "screen": 1, "group": 1, "alias": 1, "Buy": 1}


def test_as_the_kotlin_sdk_sends_with_the_key_after_the_batch(start_agent, token_file):
    agent = start_agent(*token_file(KEY))
    body = {"batch": [track(properties={"writeKey": "the app's"})], "writeKey": KEY}
    headers = {"Content-Type": "text/plain", "Content-Encoding": "gzip",
               "Transfer-Encoding": "chunked"}
    packed = gzip.compress(json.dumps(body).replace("/", "\\/").encode())
    with agent.connect() as connection:
        assert connection.exchange(head(headers, "/v1/b") + chunked(packed, 7)).status == 200
    assert counts(agent.finish()) == {"phone": 1}


def test_the_time_is_the_devices_own_and_not_the_envelopes(start_agent):
    agent = start_agent("--window", "1ms")
    android = track(timestamp=None, originalTimestamp=MIDNIGHT, sentAt="2024-01-02T00:00:00Z")
    agent.upload({"batch": [android], "timestamp": "2024-01-03T00:00:00Z"}, target="/v1/batch")
    assert Outcome(agent.finish(), None).readings == [("phone", "Buy", T0, None)]


def test_a_batch_that_is_sent_again_next_day_counts_once(start_agent):
    agent = start_agent()
    for day in (1, 2):
        item = track(messageId="m", _metadata={"retryCount": day})
        agent.upload({"batch": [item], "sentAt": f"2024-01-0{day}T00:00:01Z"}, target="/v1/batch")
    assert totals(agent.finish()) == {("phone", "Buy"): (1, None)}


def test_context_yields_no_readings_but_can_be_grouped_by(start_agent):
    agent = start_agent("--group-by", "device,context.app.build,integrations.All")
    own = track(context={"app": {"build": 8}, "k" * 600: 1}, integrations={"All": False})
    agent.upload({"batch": [track(), own], "context": {"app": {"build": 7}, "screen": [1, 2]}},
                 target="/v1/batch")
    assert sorted((pane["name"], *pane["tags"].values()) for pane in agent.finish()) \
        == [("Buy", "7", None), ("Buy", "8", "false")]


def test_a_wrong_or_missing_write_key_gets_401(start_agent, token_file):
    agent = start_agent(*token_file(KEY))
    for body, headers in [({"batch": [track()]}, {}), ({"batch": [track()], "writeKey": ""}, {}),
                          (track(writeKey="wrong"), {}), (track(writeKey=KEY), basic("wrong", "")),
                          ('{"writeKey":"', {}), ('{"writeKey":"\\', {}), ("", {})]:
        assert agent.post(body, headers, "/v1/batch").status == 401
    assert agent.post(track(writeKey=KEY), target="/v1/events").status == 401
    assert agent.finish() == []


def test_only_a_small_body_is_read_to_find_the_key(start_agent, token_file):
    agent = start_agent(*token_file(KEY), "--max-memory", "512MiB")
    body = json.dumps({"batch": [track(note="x" * 2**20)], "writeKey": KEY}).encode()
    for data in [head({"Content-Length": len(body)}, "/v1/batch"),
                 head({"Transfer-Encoding": "chunked"}, "/v1/batch") + chunked(body, 50_000)]:
        with agent.connect() as connection:
            reply = connection.exchange(data)
            assert reply.status == 413 and "header" in reply.json["error"]
    assert agent.post(gzip.compress(body), {"Content-Encoding": "gzip"}, "/v1/batch").status == 413
    assert agent.upload(body, basic(KEY, ""), "/v1/batch")["accepted"] == 1


def test_the_write_key_is_not_forwarded_even_in_a_broken_body(start_agent, token_file):
    agent = start_agent(*token_file(KEY), "--window", "none")
    agent.upload(track(writeKey=KEY), target="/v1/track")
    agent.upload({"batch": [track()], "writeKey": KEY}, basic(KEY, ""), "/v1/batch")
    assert agent.post(f'{{"batch":[{{oops}}],"writeKey":"{KEY}"}}', target="/v1/b").status == 400
    output = agent.finish()
    assert len(output) == 3 and KEY not in json.dumps(output)

"""A stolen token or certificate cannot write as another device, or move its watermark."""

import pytest

from support.authority import Authority
from support.records import HOUR, T0, counts, epoch_ms, promise, reading, reasons
from support.tls import serving, trusting
from support.wire import bearer

LATER = epoch_ms(HOUR)
FORGERIES = [
    reading(HOUR, device="victim"), promise(HOUR, "victim"),
    {"device_id": "victim", "watermark": LATER, "events": []},
    {"device_id": "victim", "events": [{"ts": LATER, "x": 1}]},
    {"watermark": LATER, "events": [{"device_id": "victim", "ts": T0, "x": 1}]},
    {"device_id": "victim", "ts": LATER, "x": 1, "events": [reading(0, device="thief")]}]


@pytest.mark.parametrize("listener", ["http", "tcp"])
def test_a_token_writes_only_as_its_devices(start_agent, token_file, listener):
    agent = start_agent(*token_file("stolen devices=thief", "honest"), "--max-lateness", "0")
    receipt = (agent.upload(FORGERIES, bearer("stolen")) if listener == "http"
               else agent.send_tcp([{"token": "stolen"}, *FORGERIES]))
    assert (receipt["accepted"], receipt["set_aside"]) == (1, len(FORGERIES))
    assert 'not for the device "victim"' in receipt["errors"][0]["message"]
    agent.upload(reading(0, device="victim"), bearer("honest"))
    output = agent.finish()
    assert (counts(output), set(reasons(output))) == ({"thief": 1, "victim": 1}, {"invalid"})


def test_no_other_way_to_name_a_device_gets_round_it(start_agent, token_file):
    agent = start_agent(*token_file("stolen devices=thief"), "--default-device", "victim")
    for body, headers, target in [
            ({"x": 1}, {}, "/v1/events"), ({"x": 1}, {}, "/v1/events?device=victim"),
            ({"watermark": LATER}, {"X-Device-Id": "victim"}, "/v1/events"),
            ("temp,host=victim value=1", {}, "/write"), ("temp value=1", {}, "/write"),
            ({"userId": "victim", "event": "a"}, {}, "/v1/track")]:
        assert agent.post(body, {**bearer("stolen"), **headers}, target).status == 400
    body = {"batch": [{"anonymousId": "victim", "event": "a"}], "writeKey": "stolen"}
    assert agent.post(body, target="/v1/batch").status == 400
    assert counts(agent.finish()) == {}


def test_a_list_may_hold_prefixes_spaces_and_commas(start_agent, token_file):
    agent = start_agent(*token_file('gateway devices=site-7-*, living room,"a=1,b=2",42'))
    allowed, refused = ["site-7-", "site-7-x", "living room", "a=1,b=2", 42], ["site-70", "a=1", 4]
    agent.upload([reading(0, device=device) for device in allowed + refused], bearer("gateway"))
    assert set(counts(agent.finish())) == set(map(str, allowed))


def test_sighup_changes_the_devices_of_an_open_connection(start_agent, token_file):
    agent = start_agent(*token_file("secret devices=old"))
    with agent.connect("tcp") as connection:
        connection.send([{"token": "secret"}, reading(0, device="new")])
        agent.wait_for_output(1)
        token_file("secret devices=new")
        agent.reload()
        connection.send([reading(0, device="old"), reading(0, device="new")])
        connection.receipt()
    assert counts(agent.finish()) == {"new": 1}


def test_a_certificate_writes_only_as_its_names(start_agent, tmp_path):
    authority = Authority(tmp_path / "authority")
    agent = start_agent(*serving(authority.issue("agent")), "--tls-client-ca", authority.cert,
                        "--tls-tie-devices")
    agent.tls = trusting(authority, authority.issue("thief", "DNS:probe-*"))
    records = [*FORGERIES, reading(0, device="probe-1")]
    assert [send(records)["accepted"] for send in (agent.upload, agent.send_tcp)] == [2, 2]
    assert counts(agent.finish()) == {"thief": 2, "probe-1": 2}

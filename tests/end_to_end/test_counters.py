"""/status and /metrics: every reading is accounted for, by every query."""

import json
import os
import re
import subprocess
import time

import pytest

from support.program import REPOSITORY
from support.records import DAY, closed_windows, epoch_ms, now, promise, reading
from support.waiting import wait_for

OUTCOMES = ("counted", "duplicate", "filtered", "invalid", "future", "too_old", "late",
            "over_limit")
QUERIES = """
[query.plain]
max-lateness = "0"
[query.hot]
where = "value > 5"
max-lateness = "1d"
[query.holes]
window = "10s"
slide = "1m"
max-lateness = "1d"
[query.fleet]
group-by = "none"
where = "value > 5"
[query.fleet_holes]
group-by = "none"
window = "10s"
slide = "1m"
[query.arrival]
time = "arrival"
[query.records]
per-record = true
max-lateness = "1d"
[query.raw]
window = "none"
"""


def outcomes(agent, received):
    """What each query made of so many readings, once they all add up. Zeros are left out."""
    def balanced():
        status = agent.status()
        found = {query["name"]: {name: count for name in OUTCOMES
                                 if (count := query["readings"][name])}
                 for query in status["queries"]}
        totals = {status["readings"]["received"], *(sum(of.values()) for of in found.values())}
        return totals == {received} and found

    return wait_for(balanced, f"each query to account for {received} readings")


def scrape(agent):
    """The samples by name and labels, as they are written."""
    reply = agent.get("/metrics")
    assert reply.headers["content-type"].startswith("text/plain; version=0.0.4")
    checked = subprocess.run(["promtool", "check", "metrics"], input=reply.body,
                             capture_output=True)
    assert (checked.returncode, checked.stderr) == (0, b"")
    samples = [line.rsplit(" ", 1) for line in reply.body.decode().splitlines() if line[0] != "#"]
    return {name: float(value) for name, value in samples}


@pytest.fixture
def many_queries(tmp_path):
    (tmp_path / "queries.toml").write_text(QUERIES)
    return "--config", tmp_path / "queries.toml", "--max-offline", "7d", "--fields", "!noise"


def send_a_bit_of_everything(agent):
    """Sends 22 readings."""
    start = now() // 60 * 60 - 240
    with_id = reading(start + 1, 9, message_id="m1")
    agent.upload([with_id, reading(start + 2, 1), reading(start + 30, 9)])
    agent.upload([with_id])
    agent.upload([{"device_id": "e", "ts": epoch_ms(start + 3), "a": 9, "b": 9, "noise": 9}])
    keyed = [reading(start + 30, 1, "f")] * 4 + ["broken"]
    for _ in range(2):
        agent.upload(keyed, {"Idempotency-Key": "k"})
    ahead = reading(start + DAY, 9, "g", message_id="m2")
    agent.upload([ahead, reading(start - 8 * DAY, 9, "g")])
    agent.upload([ahead])
    agent.upload(promise(start + 120))
    agent.send_tcp(reading(start + 4, 9))
    agent.post('[{"device_id":"e","noise":1},')  # The syntax error takes back what was read.


BY_EVENT_TIME = {"duplicate": 6, "invalid": 2, "future": 2, "too_old": 1}
EXPECTED = {
    "plain": {**BY_EVENT_TIME, "counted": 9, "filtered": 1, "late": 1},
    "hot": {**BY_EVENT_TIME, "counted": 5, "filtered": 6},
    "holes": {**BY_EVENT_TIME, "counted": 5, "filtered": 6},
    "fleet": {**BY_EVENT_TIME, "counted": 5, "filtered": 6},
    "fleet_holes": {**BY_EVENT_TIME, "counted": 5, "filtered": 6},
    "arrival": {"duplicate": 7, "invalid": 2, "counted": 12, "filtered": 1},
    "records": {**BY_EVENT_TIME, "counted": 9, "filtered": 2},
    "raw": {**BY_EVENT_TIME, "counted": 9, "filtered": 2},
}


@pytest.mark.parametrize("shards", [1, 3])
def test_each_query_accounts_for_every_reading(start_agent, many_queries, shards):
    agent = start_agent(*many_queries, "--shards", shards)
    send_a_bit_of_everything(agent)
    assert outcomes(agent, 22) == EXPECTED

    status, metrics = agent.status(), scrape(agent)
    assert metrics["tidemark_readings_received_total"] == 22
    for outcome in OUTCOMES:
        assert status["readings"][outcome] == sum(of.get(outcome, 0) for of in EXPECTED.values())
        for query, expected in EXPECTED.items():
            name = f'tidemark_readings_total{{query="{query}",outcome="{outcome}"}}'
            assert metrics[name] == expected.get(outcome, 0)
    assert {query["name"]: query["late_share"] for query in status["queries"]}["plain"] == 0.1


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_counters_start_from_zero_and_balance_after_a_restart(start_agent, many_queries, ending):
    agent = start_agent(*many_queries)
    send_a_bit_of_everything(agent)
    getattr(agent, ending)()

    agent = start_agent(*many_queries)
    wait_for(lambda: agent.status()["ready"], "recovery")
    assert agent.status()["windows"] > 0
    assert outcomes(agent, 0) == {query: {} for query in EXPECTED}
    agent.upload(reading(now(), 1, "f"), {"Idempotency-Key": "k"})
    agent.upload(reading(now() // 60 * 60, 9, "h"))
    assert outcomes(agent, 2) == {query: {"duplicate": 1, "counted": 1} for query in EXPECTED}


def test_readings_beyond_a_limit_are_accounted_for(start_agent):
    agent = start_agent()
    agent.upload([reading(0, name=f"series-{number}") for number in range(20_005)])
    assert outcomes(agent, 20_005) == {"default": {"counted": 20_000, "over_limit": 5}}
    assert agent.status()["series"] == 20_000
    wait_for(lambda: "Raise --max-memory" in agent.log(), "advice in the log")


def test_a_fleet_query_accounts_for_late_readings_that_were_added_up_first(start_agent):
    agent = start_agent("--group-by", "none", "--max-lateness", "1m")
    agent.upload([reading(now() - DAY)] * 40 + [reading(now())] * 30)
    assert outcomes(agent, 70) == {"default": {"late": 40, "counted": 30}}
    assert agent.status()["devices"] == 1
    assert 0 < scrape(agent)['tidemark_watermark_lag_seconds{query="default"}'] < DAY


def test_a_quiet_fleet_lags_by_max_lag_at_most(start_agent):
    agent = start_agent("--group-by", "none", "--max-lag", "1s", "--window", "365d")
    agent.upload(reading(now() - 60))
    outcomes(agent, 1)
    heard = agent.status()["uptime_ms"]
    wait_for(lambda: agent.status()["uptime_ms"] > heard + 100, "a moment of silence")
    assert scrape(agent)['tidemark_watermark_lag_seconds{query="default"}'] <= 1


def test_panes_are_counted_by_timing_and_gauges_fall(start_agent):
    agent = start_agent("--max-lateness", "1m")
    agent.upload([reading(0), reading(0, name="other"), promise(60)])
    agent.upload(reading(1))
    outcomes(agent, 3)
    query, = agent.status()["queries"]
    assert query["panes"] == {"on_time": 2, "late": 1, "idle": 0, "flush": 0, "early": 0}
    assert (query["devices"], query["series"], query["windows"]) == (1, 2, 2)
    agent.upload(promise(600))
    wait_for(lambda: agent.status()["windows"] == 0, "the windows to expire")
    assert agent.status()["series"] == 0


def test_requests_are_counted_by_protocol_and_outcome(start_agent, token_file):
    token = "0123456789abcdef0123456789abcdef"
    agent = start_agent(*token_file(token), "--max-body", "1KiB")
    bearer = {"Authorization": f"Bearer {token}"}
    posts = [(reading(0), bearer), (reading(0), {}), ("?", bearer), ("x" * 2000, bearer)]
    assert [agent.post(*post).status for post in posts] == [200, 401, 400, 413]
    agent.send_tcp([{"token": token}, reading(0)])
    agent.send_tcp({"token": "wrong"})
    requests = agent.status()["requests"]
    assert requests["http"] == {"accepted": 1, "unauthorized": 1, "invalid": 1, "too_large": 1,
                                "unavailable": 0}
    assert (requests["tcp"]["accepted"], requests["tcp"]["unauthorized"]) == (1, 1)
    wait_for(lambda: agent.status()["connections"]["open"] == 0, "the senders to be gone")
    with agent.connect():
        wait_for(lambda: agent.status()["connections"]["open"] == 1, "the connection")


def test_the_last_error_outlasts_the_outage(start_agent, collector):
    collector.answer = 502
    agent = start_agent("--upstream", collector.url)
    assert agent.status()["results"]["last_error"] is None
    began = time.time() * 1000
    agent.upload(closed_windows("abc"))
    wait_for(lambda: agent.status()["results"]["age_ms"] > 200, "the outbox to age")
    wait_for(lambda: agent.status()["results"]["trouble"], "the outage to be noticed")
    assert scrape(agent)['tidemark_delivery_up{stream="results"}'] == 0

    collector.answer = 200
    wait_for(lambda: agent.status()["results"]["delivered"] == 3, "delivery")
    results = agent.status()["results"]
    assert (results["trouble"], results["waiting"], results["age_ms"]) == (None, 0, 0)
    assert results["posts"] + results["failures"] == len(collector.posts)
    assert "502" in results["last_error"]["message"]
    assert began - 1 <= results["last_error"]["at"] <= results["last_success_at"]


def test_the_outbox_keeps_its_age_across_a_restart(start_agent, absent_collector):
    agent = start_agent("--upstream", absent_collector.url)
    agent.upload(closed_windows("a"))
    agent.stop()
    for segment in agent.state_dir.glob("outbox-*"):
        os.utime(segment, (time.time() - DAY,) * 2)
    agent = start_agent("--upstream", absent_collector.url)
    assert agent.status()["results"]["age_ms"] / 1000 == pytest.approx(DAY, rel=0.01)


def test_status_shows_memory_checkpoints_and_the_process(start_agent):
    agent = start_agent("--max-memory", "128MiB", "--checkpoint-interval", "1s")
    agent.upload(reading(0))
    wait_for(lambda: agent.status()["checkpoints"]["written"] == 2, "a second checkpoint")
    status = agent.status()
    memory = status["memory"]
    assert 0 < memory["state_bytes"] < memory["state_limit_bytes"] < memory["limit_bytes"] == 2**27
    assert memory["resident_bytes"] == pytest.approx(agent.memory_kib() * 1024, rel=0.2)
    descriptors = len(os.listdir(f"/proc/{agent.process.pid}/fd"))
    assert status["process"]["open_fds"] == pytest.approx(descriptors, abs=3)
    assert status["checkpoints"]["bytes"] == (agent.state_dir / "checkpoint").stat().st_size


def test_metrics_name_no_device_and_the_manual_names_every_metric(start_agent, absent_collector):
    closed_port = absent_collector.socket.getsockname()[1]
    agent = start_agent("--mqtt", f"mqtt://127.0.0.1:{closed_port}", "--mqtt-topic", "#")
    agent.upload([reading(0, device="kitchen"), reading(now() + DAY, device="kitchen")])
    outcomes(agent, 2)
    assert scrape(agent)["tidemark_mqtt_up"] == 0
    text = agent.get("/metrics").body.decode()
    assert "kitchen" not in text
    manual = (REPOSITORY / "docs/metrics.md").read_text()
    assert set(re.findall(r"# TYPE (\w+)", text)) == set(
        re.findall(r"`((?:tidemark|process)_\w+)`", manual))


def test_a_query_s_name_stays_text(start_agent, tmp_path):
    name = 'a"b\\c} é'
    (tmp_path / "odd.toml").write_text(f"[query.{json.dumps(name)}]\n")
    agent = start_agent("--config", tmp_path / "odd.toml")
    assert agent.status()["queries"][0]["name"] == name
    assert r'tidemark_series{query="a\"b\\c} é"}' in scrape(agent)

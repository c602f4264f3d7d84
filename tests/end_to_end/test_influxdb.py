"""Results as line protocol, in a real InfluxDB."""

import json
import re
from urllib.parse import unquote

import pytest

from support.agent import agent_flags
from support.influxdb import InfluxDb
from support.program import run
from support.records import T0, closed_windows, counts, promise, reading
from support.waiting import wait_for

NS_PER_MS = 1_000_000


class Database:
    def __init__(self, server, name):
        self.server, self.name = server, name
        self.flags = ("--upstream", server.url(name), "--upstream-format", "influx")

    def create(self):
        self.query(f"CREATE DATABASE {self.name}")

    def query(self, statement):
        return self.server.query(self.name, statement)

    def wait_for_points(self, count, measurement="tidemark", where=""):
        def points():
            found = self.query(f"SELECT * FROM {measurement} {where}")
            return len(found) >= count and found

        return wait_for(points, f"{count} points in {measurement} {where}")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with InfluxDb(tmp_path_factory.mktemp("influxdb")) as server:
        yield server.start()


@pytest.fixture
def missing_database(server, request):
    return Database(server, re.sub(r"\W", "_", request.node.name))


@pytest.fixture
def database(missing_database):
    missing_database.create()
    return missing_database


def test_a_revised_pane_overwrites_its_point(start_agent, database):
    agent = start_agent(*database.flags, "--source", "edge", "--upstream-compression", "gzip")
    agent.upload([reading(0, 2), promise(60)])
    first, = database.wait_for_points(1)
    assert first == {"time": T0 * NS_PER_MS, "source": "edge", "generation": first["generation"],
                     "query": "default", "device": "d", "name": "temp", "end": T0 + 60_000,
                     "pane": 0, "timing": "on_time", "count": 1, "sum": 2, "min": 2, "max": 2,
                     "mean": 2}
    agent.upload(reading(1, 0.5))
    database.wait_for_points(1, where="WHERE pane = 1")
    assert database.wait_for_points(1) == [{**first, "pane": 1, "timing": "late", "count": 2,
                                            "sum": 2.5, "min": 0.5, "mean": 1.25, "nulls": ""}]


def test_generations_add_up(start_agent, database, tmp_path):
    for folder in "ab":
        start_agent(*database.flags, state_dir=tmp_path / folder).upload(closed_windows("d"))
    database.wait_for_points(2)
    assert database.query('SELECT sum("count") FROM tidemark')[0]["sum"] == 2


def test_a_field_that_becomes_null_is_named(start_agent, database):
    agent = start_agent(*database.flags, "--aggregate", "sum")
    agent.upload([reading(0, 1e308), reading(0, None, name="click"), promise(60)])
    agent.upload(reading(1, 1e308))
    database.wait_for_points(1, where="WHERE pane = 1")
    assert {point["name"]: point["nulls"] for point in database.wait_for_points(2)} == {
        "temp": "sum", "click": "sum"}


def test_names_stay_text(start_agent, database):
    plain = ["a b", "a,b=c", 'say "hi"', "#1", "007", "1i", "é😀", "50%", r"DOMAIN\user", " ", "'",
             'x" f=1 1']
    encoded = ["end\\", "a\\,b", "a\\ b", "a\\\\b", "a\nother f=1", "a\r", "a\0", "end%5C", '""']
    agent = start_agent(*database.flags)
    agent.upload([record for name in plain + encoded
                  for record in (reading(0, device=name, name=name), promise(60, name))])
    points = database.wait_for_points(len(plain + encoded))
    assert all(point["device"] == point["name"] for point in points)
    assert {point["device"] for point in points} >= set(plain)
    assert sorted(unquote(point["device"]) for point in points) == sorted(plain + encoded)
    assert database.query("SHOW MEASUREMENTS") == [{"name": "tidemark"}]


def test_group_fields_are_tags_and_an_empty_one_is_not_an_absent_one(start_agent, database):
    agent = start_agent(*database.flags, "--group-by", "source", "--late-delay", "0",
                        "--aggregate", "count,p99.9,distinct(device)")
    agent.upload([reading(0, source="a b"), reading(0, source=""), reading(0)])
    points = database.wait_for_points(3)
    assert {point.get("tag_source") for point in points} == {"a b", '""', None}
    assert {(point["distinct_device"], round(point["p99.9"])) for point in points} == {(1, 1)}


def test_side_records_events_and_alerts_have_measurements(start_agent, database, tmp_path):
    (tmp_path / "queries.toml").write_text('[query.raw]\nwindow = "none"\n'
                                           '[query.hot]\nalert = "count > 1"\n')
    record, broken = reading(0, note='a\n"b" \\', big=10**30), 'x=1, "\\'
    agent = start_agent(*database.flags, "--config", tmp_path / "queries.toml")
    agent.upload([record, record, *[broken] * 50, promise(60)])
    side = database.wait_for_points(50, "tidemark_side")
    assert {(point["reason"], json.loads(point["json"])["raw"]) for point in side} == {
        ("invalid", broken)}
    events = database.wait_for_points(2, "tidemark_event")
    assert [json.loads(point["json"])["record"] for point in events] == [record, record]
    alerts = database.wait_for_points(2, "tidemark_alert")
    assert {(point["name"], point["count"], point["withdrawn"]) for point in alerts} == {
        ("temp", 2, False), ("temp.big", 2, False)}


def test_a_partial_write_parks_only_the_point_that_was_dropped(start_agent, missing_database):
    database = missing_database
    agent = start_agent(*database.flags, "--shards", "1")
    agent.upload([reading(week * 7 * 86400) for week in range(5)] + [promise(99 * 86400)])
    assert "404" in wait_for(lambda: agent.status()["results"]["trouble"], "the outage")
    agent.stop()
    database.create()
    # Types are fixed for each week's shard.
    database.server.http(f"/write?db={database.name}",
                         f'tidemark sum="text" {(T0 + 7 * 86400_000) * NS_PER_MS}')
    agent = start_agent(*database.flags)
    database.wait_for_points(4, where="WHERE pane = 0")
    wait_for(lambda: agent.status()["results"]["parked"], "the point to be parked")
    parked = json.loads(agent.state("parked"))
    assert "conflict" in parked["refusal"] and parked["record"]["start"] == T0 + 7 * 86400_000


def test_the_format_can_change_while_results_wait(start_agent, absent_collector, database):
    for device, panes in (("a", "accumulating"), ("b", "discarding")):
        away = start_agent("--upstream", absent_collector.url, "--panes", panes)
        away.upload(closed_windows(device))
        away.kill()
    start_agent(*database.flags)
    other, = database.wait_for_points(1, "tidemark_other")
    assert json.loads(other["json"])["device"] == "b"
    assert [point["device"] for point in database.wait_for_points(1)] == ["a"]


def test_results_that_waited_can_go_elsewhere(start_agent, missing_database, collector):
    away = start_agent(*missing_database.flags)
    away.upload(closed_windows("a"))
    away.stop()
    assert json.loads(away.state("export"))["device"] == "a"
    start_agent("--upstream", collector.url)
    assert counts(collector.wait_for_records(1)) == {"a": 1}


@pytest.mark.parametrize("flags, words", [
    (("--panes", "discarding"), "--panes"),
    (("--panes", "retracting"), "--panes"),
    (("--session-gap", "1m"), "--session-gap"),
    (("--count-window", "5"), "--count-window"),
    (("--upstream", "http://127.0.0.1:1/write?db=a&precision=ms"), "nanoseconds"),
])
def test_what_points_cannot_hold_is_refused_at_start(tmp_path, flags, words):
    assert words in run(*agent_flags(tmp_path, "--upstream-format", "influx", *flags),
                        status=2).stderr

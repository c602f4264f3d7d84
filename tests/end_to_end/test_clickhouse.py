"""Agents feed a real ClickHouse, through the schema that is shipped."""

import json
import random
from collections import defaultdict

import pytest

from support.clickhouse import ClickHouse
from support.records import DAY, T0, closed_windows, promise, reading
from support.waiting import wait_for

GAP_MS = 20_000
QUERIES = """
max-delay = "0"
max-lateness = "1d"
late-delay = "0"
[query.device]
[query.site]
group-by = "site"
max-lateness = "auto"
[query.sessions]
session-gap = "20s"
[query.retracting]
panes = "retracting"
[query.discarding]
panes = "discarding"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ClickHouse(tmp_path_factory.mktemp("clickhouse")) as server:
        yield server.start()


@pytest.fixture
def empty_server(server):
    server.execute("DROP DATABASE IF EXISTS tidemark")
    return server


@pytest.fixture
def clickhouse(empty_server):
    empty_server.load_schema()
    return empty_server


def wait_for_rows(clickhouse, statement, expected):
    try:
        wait_for(lambda: sorted(clickhouse.select(statement)) == sorted(expected), "the rows")
    except AssertionError:
        assert sorted(clickhouse.select(statement)) == sorted(expected)  # Shows the difference.


def totals(groups):
    return [(*key, len(values), sum(values), min(values), max(values))
            for key, values in groups.items()]


def minutes(records, group):
    groups = defaultdict(list)
    for record in records:
        start = record["ts"] // 60_000 * 60_000
        groups[group(record), start, start + 60_000].append(record["value"])
    return totals(groups)


def sessions(records_of_agents):
    """An agent makes sessions of what it saw."""
    groups = defaultdict(list)
    for records in records_of_agents:
        runs = []
        for record in sorted(records, key=lambda record: (record["device_id"], record["ts"])):
            last = runs[-1][-1] if runs else {}
            if last.get("device_id") != record["device_id"] or record["ts"] >= last["ts"] + GAP_MS:
                runs.append([])
            runs[-1].append(record)
        for run in runs:
            groups[run[0]["device_id"], run[0]["ts"], run[-1]["ts"] + GAP_MS] += [
                record["value"] for record in run]
    return totals(groups)


def test_three_agents_through_crashes_give_exact_totals(start_agent, clickhouse, tmp_path):
    (tmp_path / "queries.toml").write_text(QUERIES)

    def start(index):
        return start_agent("--config", tmp_path / "queries.toml", "--source", f"edge-{index}",
                           "--upstream", clickhouse.url, "--upstream-compression", "gzip",
                           "--upstream-linger", "0", state_dir=tmp_path / f"state-{index}")

    rng = random.Random(3)
    agents, sent = [start(index) for index in range(3)], [[], [], []]
    for turn in range(45):
        index = turn % 3
        records = [reading(rng.randrange(600), rng.randrange(-50, 50), device,
                           site=rng.choice(["north", "it's \"south\""]))
                   for device in (f"fixed-{index}", "roaming") for _ in range(2)]
        agents[index].upload(records)
        sent[index] += records
        if turn % 7 == 6:
            agents[index].kill()
            agents[index] = start(index)
        if turn == 25:
            clickhouse.kill()
        if turn == 30:
            clickhouse.start()
    for index, agent in enumerate(agents):
        agent.upload([promise(DAY / 2, f"fixed-{index}"), promise(DAY / 2, "roaming")])
        agent.kill()
        start(index)

    everything = sum(sent, [])
    by_device = minutes(everything, lambda record: record["device_id"])
    by_site = minutes(everything, lambda record: record["site"])
    expected = {"device": by_device, "retracting": by_device, "discarding": by_device,
                "sessions": sessions(sent), "site": by_site}

    def check():
        for query, rows in expected.items():
            group = "extract(key, '(?:^|,)site=([^,]*)')" if query == "site" else "device"
            wait_for_rows(clickhouse, f"SELECT {group}, start, `end`, count, sum, min, max "
                          f"FROM tidemark.windows WHERE query = '{query}'", rows)

    check()
    clickhouse.execute("INSERT INTO tidemark.records SELECT * FROM tidemark.records")
    check()
    clickhouse.execute("OPTIMIZE TABLE tidemark.records FINAL")
    check()
    wait_for_rows(clickhouse, "SELECT DISTINCT query FROM tidemark.records FINAL WHERE retract",
                  [("sessions",)])


def test_a_new_generation_adds_to_the_old(start_agent, clickhouse, tmp_path):
    for folder, values in (("old", [1, 2, 3]), ("new", [10])):
        agent = start_agent("--upstream", clickhouse.url, state_dir=tmp_path / folder)
        agent.upload([*(reading(0, value) for value in values), promise(60)])
    wait_for_rows(clickhouse, "SELECT day, count, mean FROM tidemark.windows",
                  [("2024-01-01", 4, 4)])


def test_the_ratio_of_two_series(start_agent, clickhouse):
    clickhouse.execute(
        "INSERT INTO tidemark.ratio_definitions VALUES ('error_rate', 'error', 'request')")
    names = {0: ["request"] * 4 + ["error"], 60: ["request"], 120: ["error"], 180: ["other"]}
    start_agent("--upstream", clickhouse.url).upload(
        [reading(second, None, name=name) for second in names for name in names[second]] +
        [promise(240)])
    wait_for_rows(clickhouse, "SELECT ratio, start, of_counts FROM tidemark.ratios",
                  [("error_rate", T0, 0.25), ("error_rate", T0 + 60_000, 0),
                   ("error_rate", T0 + 120_000, None)])


def test_every_kind_of_record_has_a_view(start_agent, clickhouse, tmp_path):
    (tmp_path / "queries.toml").write_text("""
        [query.raw]
        window = "none"
        [query.pairs]
        count-window = 2
        [query.hot]
        aggregate = "count,p99,distinct(user)"
        alert = "count > 3"
        sketches = true
        """)
    name = "'); \\ \"é\n😀"
    start_agent("--config", tmp_path / "queries.toml", "--upstream", clickhouse.url).upload(
        [*[reading(0, 5, name, user="u")] * 4, "broken", "broken", promise(60, name)])
    wait_for_rows(clickhouse, "SELECT device, ts FROM tidemark.events", [(name, T0)] * 4)
    wait_for_rows(clickhouse, "SELECT `index`, sum FROM tidemark.panes WHERE query = 'pairs'",
                  [(0, 10), (1, 10)])
    wait_for_rows(clickhouse, "SELECT query, round(p99) FROM tidemark.alerts", [("hot", 5)])
    wait_for_rows(clickhouse, "SELECT reason, raw FROM tidemark.side", [("invalid", "broken")] * 2)


def test_a_missing_table_is_an_outage(start_agent, empty_server):
    agent = start_agent("--upstream", empty_server.url)
    agent.upload(closed_windows("ab"))
    assert "status 404" in wait_for(lambda: agent.status()["results"]["trouble"], "the outage")
    empty_server.load_schema()
    wait_for_rows(empty_server, "SELECT device FROM tidemark.windows", [("a",), ("b",)])
    assert agent.state("parked") == ""


def test_a_row_that_does_not_fit_is_parked_though_the_status_is_500(start_agent, clickhouse):
    clickhouse.execute("ALTER TABLE tidemark.records MODIFY COLUMN sum Nullable(Int64)")
    agent = start_agent("--upstream", clickhouse.url, "--shards", "1")
    agent.upload([reading(0, 1), reading(60, 0.5), reading(120, 3), promise(180)])
    wait_for_rows(clickhouse, "SELECT sum FROM tidemark.records FINAL", [(1,), (3,)])
    parked = json.loads(wait_for(lambda: agent.state("parked"), "the row to be parked"))
    assert "status 500" in parked["refusal"] and parked["record"]["sum"] == 0.5

"""Folders that earlier releases wrote. Never regenerate one: each must keep opening, whole.

Format 1 was left by `kill -9` of an agent with FLAGS, two shards and a side-output URL. It has:

- parked: the first minute of `bad`
- in the outboxes: the first minute of `waiting`, and an invalid record
- in the checkpoint: an open window of `saved`, from a record with the id "a" in an upload with the
  Idempotency-Key "k1"; and a sent window of `waiting` that can still be revised
- in the journal: an open window of `journalled`, with the id "b" and the key "k2"

`format-1-every-query` was left the same way under every-query.toml. Its checkpoint has the values 1
(device a, second 1, user u1), 2 (b, 2, u2) and 4 (a, 70, u1), and its journal 8 (b, 3, u3).
"""

import shutil
from pathlib import Path

from support.program import run
from support.records import epoch_ms, panes, promise, reading, sides

FIXTURES = Path(__file__).parent / "fixtures"
FLAGS = "--idle", "off", "--source", "fixture", "--max-lateness", "1h"


def test_format_1_opens_whole(start_agent, tmp_path):
    folder = shutil.copytree(FIXTURES / "format-1", tmp_path / "state")
    assert run("state", "verify", "--state-dir", folder).stdout == "intact\n"
    agent = start_agent(*FLAGS, "--shards", "3")
    agent.state("resend")
    for device, record_id, key in ("saved", "a", "k1"), ("journalled", "b", "k2"):
        agent.upload(reading(1, 10, device, message_id=record_id))
        agent.upload(reading(2, 100, device), {"Idempotency-Key": key})
        agent.upload([reading(3, 5, device), promise(60, device)])
    agent.upload(reading(4, 5, "waiting"))

    output = agent.wait_for_output(6)
    assert panes(output, "saved") == panes(output, "journalled") == [(0, 0, "on_time", 15)]
    assert panes(output, "waiting") == [(0, 0, "on_time", 1), (0, 1, "late", 6)]
    assert panes(output, "bad") == [(0, 0, "on_time", 1)]
    assert [record["raw"] for record in sides(output)] == ["broken"]
    assert len({(record["source"], record["generation"]) for record in output}) == 1
    assert agent.status()["damage"] == []


def test_format_1_opens_whole_with_every_kind_of_query(start_agent, tmp_path):
    folder = shutil.copytree(FIXTURES / "format-1-every-query", tmp_path / "state")
    assert run("state", "verify", "--state-dir", folder).stdout == "intact\n"
    agent = start_agent("--config", FIXTURES / "every-query.toml", "--shards", "3")
    agent.upload([reading(5, 16, "a", user="u4"), promise(600, "a"), promise(600, "b")])
    output = agent.finish()

    def of(query, device, *fields, kind="window"):
        return [tuple(record.get(field) for field in fields) for record in output
                if (record["type"], record["query"], record.get("device")) == (kind, query, device)]

    assert sorted(of("sliding", "a", "timing", "sum")) == [
        ("late", 17), ("on_time", 4), ("on_time", 21)]
    assert of("sessions", "a", "sum", "retract") == [(1, True), (17, None), (4, None)]
    assert of("triples", "a", "index", "sum") == [(0, 21)]
    assert of("alerts", "a", "sum", kind="alert") == []  # 4 is not above the revised 17.
    assert of("alerts", "b", "sum") == [(10,)]
    assert of("fleet", None, "key", "sum", "first", "last", "p50", "distinct_user")[-1] == (
        "site=north", 31, 1, 4, 4, 4)
    assert of("events", "a", "ts", kind="event") == [(epoch_ms(5),)]

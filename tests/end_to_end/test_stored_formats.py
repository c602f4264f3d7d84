"""Folders that earlier releases wrote. Never regenerate one: each must keep opening, whole.

Format 1 was left by `kill -9` of an agent with FLAGS, two shards and a side-output URL. It has:

- parked: the first minute of `bad`
- in the outboxes: the first minute of `waiting`, and an invalid record
- in the checkpoint: an open window of `saved`, from a record with the id "a" in an upload with the
  Idempotency-Key "k1"; and a sent window of `waiting` that can still be revised
- in the journal: an open window of `journalled`, with the id "b" and the key "k2"
"""

import shutil
from pathlib import Path

from support.program import run
from support.records import panes, promise, reading, sides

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

"""Keys, filters, and several queries over one input."""

import pytest

from support.program import SANITIZED, replay
from support.queries import total
from support.records import HOUR, MINUTE, promise, reading, sides, windows
from support.spellings import write

TWO_QUERIES = """idle = "off"
[query.kept]
window = "1h"
[query.changed]
window = "{}"
"""


def test_group_fields_are_text_or_null_and_no_readings():
    output = replay([reading(0, 1, floor=3, geo={"city": "Köln"}), reading(0, 2, floor="3"),
                     {"geo": {"city": "Köln"}, "batch": [reading(0, 4, floor=3)]}],
                    "--group-by", "device,floor,geo.city")
    assert sorted((pane["sum"], pane["name"], pane["tags"]) for pane in output) == [
        (2, "temp", {"floor": "3", "geo.city": None}),
        (5, "temp", {"floor": "3", "geo.city": "Köln"})]


def test_different_tags_never_share_a_key():
    pairs = [("a,b=c", "d"), ("a", "c,b=d"), (None, "x"), ("", "x"), ("null", "x"), ("x", None),
             ('a","b', "\\"), ("a\n", "\0")]
    output = replay([reading(0, a=a, b=b) for a, b in pairs], "--group-by", "device,a,b")
    assert {(pane["tags"]["a"], pane["tags"]["b"]) for pane in output} == set(pairs)
    assert len({pane["key"] for pane in output}) == len(pairs)


def test_per_record_counts_across_all_names():
    [pane] = replay([{"device": "d", "ts": 1, "a": 1, "b": 2},
                     {"device": "d", "ts": 1, "name": "x"}], "--per-record")
    assert (pane["name"], pane["count"], pane["sum"]) == ("event", 2, None)


@pytest.mark.parametrize("where, expected", [
    ("value > 1 and value * 2 <= 8", 6), ("site in ('north', 'west')", 1), ("site is missing", 12),
    ("not site = 'north'", 2), ("site like 's*' or device = 'e'", 10), ("name != 'temp'", 0),
    ("level >= 30", 4)])
def test_where_picks_readings(where, expected):
    output = replay([reading(0, 1, site="north"), reading(0, 2, site="south"),
                     reading(0, 4, level=40), reading(0, 8, "e")],
                    "--where", where, "--fields", "temp")
    assert total(output, "sum") == expected


def test_a_reading_that_is_filtered_out_still_moves_the_watermark():
    output = replay([reading(0, 1), reading(HOUR, 100), reading(1, 2)], "--where", "value < 10")
    assert [(pane["timing"], pane["sum"]) for pane in output] == [("on_time", 1), ("late", 3)]


def test_each_query_has_its_own_series_lateness_and_side_records(tmp_path):
    config = write(tmp_path / "tidemark.toml", """
        [query.strict]
        fields = "temp"
        group-by = "device,site"
        max-lateness = 0
        [query.lenient]
        fields = ["*", "!temp.*"]
    """)
    output = replay([reading(0, 1, name="wind"), promise(MINUTE), reading(1, 2, site="a", rssi=4),
                     "oops"], "--config", config)
    assert sorted((pane["query"], pane["name"]) for pane in windows(output)) == [
        ("lenient", "temp"), ("lenient", "wind")]
    assert {side["reason"]: (side.get("query"), side.get("record", {}).get("site"))
            for side in sides(output)} == {"late": ("strict", "a"), "invalid": (None, None)}


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_changed_query_is_flushed_and_restarts_alone(start_agent, tmp_path, end):
    config = write(tmp_path / "tidemark.toml", TWO_QUERIES.format("1m"))
    agent = start_agent("--config", config)
    agent.upload(reading(0, 1))
    getattr(agent, end)()

    write(config, TWO_QUERIES.format("5m") + "[query.added]\n")
    agent = start_agent("--config", config)
    agent.upload([reading(1, 2), promise(HOUR)])
    output = agent.finish()
    assert sorted((pane["query"], pane["timing"], pane["sum"]) for pane in output) == [
        ("added", "on_time", 2), ("changed", "flush", 1), ("changed", "on_time", 2),
        ("kept", "on_time", 3)]
    assert len({pane["generation"] for pane in output}) == 4


def test_a_removed_query_is_flushed(start_agent, tmp_path):
    config = write(tmp_path / "tidemark.toml", TWO_QUERIES.format("1m"))
    agent = start_agent("--config", config)
    agent.upload(reading(0, 1))
    agent.stop()
    write(config, TWO_QUERIES.split("[query.changed]")[0])
    [pane] = start_agent("--config", config).wait_for_output(1)
    assert (pane["query"], pane["timing"]) == ("changed", "flush")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [
    "--group-by device,key", "--group-by key", "--group-by device,key --session-gap 1h",
    "--group-by device,key --count-window 9", "--group-by key --aggregate count,p99,distinct(key)",
    "--group-by device,key --panes retracting --early-count 1"])
def test_a_flood_of_keys_stays_within_the_memory_and_loses_nothing(start_agent, flags):
    uploads, size = (10, 2000) if SANITIZED else (100, 2000)
    agent = start_agent("--max-memory", "64MiB", *flags.split())
    for upload in range(uploads):
        agent.upload_patiently([reading(0, device=f"d{upload % 4}", key=f"{upload}-{index:060}")
                                for index in range(size)])
    assert SANITIZED or agent.peak_memory_mib() < 64
    output = agent.finish()
    assert total(output, "count") + len(sides(output)) == uploads * size

"""Replaying what `--window none` and the side output have kept."""

import gzip

from support.program import replay
from support.queries import by_window, spans
from support.records import HOUR, MINUTE, encode, epoch_ms, now, promise, reading, reasons, sides


def test_an_archive_can_be_recomputed_under_a_new_query():
    uploads = [reading(0, 1, at=1, site="a"),
               {"device": "e", "site": "b", "received_at": epoch_ms(2), "batch": [
                   {"ts": epoch_ms(1), "temp": 2, "power": {"phase": [3, 4]}}, {"event": "click"}]}]
    archive = gzip.compress(encode(replay(uploads, "--window", "none")))
    query = ["--group-by", "device,site", "--window", "1h"]
    assert by_window(replay(archive, *query)) == by_window(replay(uploads, *query))
    assert len(replay(archive, *query)) == 5


def test_the_archive_keeps_a_device_and_time_that_were_not_in_the_record(start_agent):
    agent = start_agent("--window", "none")
    agent.upload({"temp": 5}, target="/v1/events?device=porch")
    archive = agent.finish()
    [pane] = replay(archive)
    assert (pane["device"], pane["name"], pane["sum"]) == ("porch", "temp", 5)
    assert pane["start"] <= archive[0]["ts"] < pane["end"] <= epoch_ms(now() + MINUTE)


def test_readings_that_were_set_aside_count_under_a_more_lenient_query():
    output = replay([reading(HOUR, 1), promise(HOUR), reading(0, 2), reading(1, 4)],
                    "--max-lateness", "0")
    assert reasons(output) == ["late", "late"]
    assert spans(replay(output)) == spans(replay(sides(output))) == [(0, MINUTE, "on_time", 6)]


def test_a_reading_counts_once_however_many_queries_archived_it(tmp_path):
    config = tmp_path / "queries.toml"
    config.write_text('max-lateness = "0"\n[query.minutes]\n[query.seconds]\nwindow = "1s"\n'
                      '[query.all]\nwindow = "none"\nwhere = "value > 1"\n'
                      '[query.large]\nwindow = "none"\nwhere = "value > 2"\n')
    archive = replay([reading(HOUR, 8), reading(0, 1), reading(1, 2), reading(2, 4)],
                     "--config", config)
    assert reasons(archive) == ["late"] * 6
    for lines in archive, archive[::-1], archive * 2:
        assert [span[3] for span in spans(replay(lines))][-2:] == [7, 8]

"""The `simulate` command."""

import re
from collections import Counter

from support.program import replay, run
from support.records import counts, finals, last_panes, parse, reasons, sides

START = ("--start", "2026-01-01T00:00:00Z")


def simulate(*flags):
    return run("simulate", "--to", "-", *START, *flags).stdout


def readings_by_device(uploads):
    sent = Counter()
    for upload in parse(uploads):
        sent[upload["device_id"]] += len(upload["readings"])
    return sent


def counted_or_set_aside(output):
    return Counter(counts(output)) + Counter(side["record"]["device_id"] for side in sides(output))


def test_a_seed_fixes_the_uploads():
    assert simulate("--seed", 7) == simulate("--seed", 7) != simulate("--seed", 8)


def test_a_faultless_fleet_fills_every_window():
    output = replay(simulate("--devices", 4, "--duration", "2m", "--disorder", "0%", "--outages",
                             "0%", "--wrong-clocks", "0%", "--stragglers", "0%"))
    assert [pane["count"] for pane in last_panes(output)] == [60] * (4 * 2 * 2)
    assert {pane["timing"] for pane in output} == {"on_time"}


def test_a_troubled_fleet_is_accounted_for_in_a_replay():
    uploads = simulate("--outages", "30%", "--wrong-clocks", "20%", "--stragglers", "20%")
    output = replay(uploads, "--max-lateness", "5m")
    assert counted_or_set_aside(output) == readings_by_device(uploads)
    assert {"future", "late"} <= set(reasons(output))


def test_the_totals_of_a_real_agent_match_what_was_sent(start_agent, tmp_path):
    agent = start_agent("--max-offline", "7d")
    done = run("simulate", "--to", f"http://127.0.0.1:{agent.ports['http']}/v1/events", "--fast",
               "--devices", 10, "--outages", "30%", "--wrong-clocks", "10%",
               "--copy", tmp_path / "copy")
    sent = readings_by_device((tmp_path / "copy").read_text())
    assert int(re.search(r"sent (\d+) readings", done.stderr)[1]) == sum(sent.values())
    assert counted_or_set_aside(agent.finish()) == sent


def test_a_paced_fleet_gives_the_same_windows_live_and_replayed(start_agent, tmp_path):
    query = ("--window", "500ms")
    agent = start_agent(*query)
    run("simulate", "--to", f"http://127.0.0.1:{agent.ports['http']}/v1/events", "--devices", 5,
        "--duration", "1s", "--interval", "100ms", "--upload-interval", "200ms",
        "--wrong-clocks", "0%", "--copy", tmp_path / "copy")
    live = finals(agent.finish())
    assert live and live == finals(replay((tmp_path / "copy").read_text(), *query))


def test_an_address_that_is_no_agent_is_a_failure(collector):
    collector.answer = 404
    assert "404" in run("simulate", "--to", collector.url, "--fast", status=1).stderr

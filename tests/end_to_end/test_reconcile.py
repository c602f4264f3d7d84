"""The `reconcile` command: it passes right results, and fails wrong ones."""

import gzip
import json
import random
import re

import pytest

from support.program import replay, run
from support.records import DAY, HOUR, encode, epoch_ms, reading, windows

EVERY_AGGREGATE = "count,sum,min,max,mean,stddev,first,last,p50,p99.9,distinct(user)"
PATIENT = ("--max-lateness", "7d")


@pytest.fixture
def reconcile(tmp_path):
    def check(raw, results, *flags, status=0):
        (tmp_path / "raw").write_bytes(encode(raw))
        (tmp_path / "results").write_bytes(encode(results))
        done = run("reconcile", *flags, "--results", tmp_path / "results", tmp_path / "raw",
                   status=status)
        return done.stdout + done.stderr

    return check


def row(report, metric):
    """How many windows were checked and inexact, and the worst error in percent."""
    checked, inexact, _, worst = re.search(rf"^  {metric} +(\d+) +(\d+) +(\S+)% +(\S+)%",
                                           report, re.MULTILINE).groups()
    return int(checked), int(inexact), float(worst)


def disordered_fleet(step=2):
    """Up to 100 steps out of order. Some readings are sent twice, and some have no value."""
    chance = random.Random(1)
    records = []
    for number in range(600):
        value = None if chance.random() < 0.1 else round(chance.uniform(-50, 500), 2)
        records.append(reading((number - chance.randrange(100)) * step, value,
                               device=f"d{chance.randrange(4)}", at=number * step,
                               site=chance.choice(["north", "south", None]),
                               user=f"u{chance.randrange(30)}", message_id=f"m{number}"))
        if chance.random() < 0.1:
            records.append(chance.choice(records))
    return records


@pytest.mark.parametrize("panes", ["accumulating", "discarding", "retracting"])
@pytest.mark.parametrize("query", [
    "--window 1m",
    "--window 70s --slide 30s --window-offset 7s",
    "--window 20s --slide 1m",
    "--session-gap 15s",
    "--count-window 7",
    "--window 1m --time arrival",
    "--window 1m --group-by site,device --where value>100",
    "--window 5m --group-by none --per-record",
    "--session-gap 10s --group-by site",
])
def test_a_replay_agrees_with_the_exact_count(reconcile, query, panes):
    flags = [*query.split(), *PATIENT, "--panes", panes, "--aggregate", EVERY_AGGREGATE,
             "--sketches", "--early-count", 3]
    raw = disordered_fleet()
    report = reconcile(raw, replay(raw, *flags), *flags)
    for metric in ("count", "sum", "min", "max", "mean", "stddev", "distinct_user"):
        checked, inexact, _ = row(report, metric)
        assert checked > 3 and inexact == 0, report
    assert row(report, "p50")[2] < 1
    assert re.findall(r"(\w+) is NOT CHECKED", report) in ([], ["first", "last"])
    assert panes == "discarding" or "NOT CHECKED" not in report


def test_local_days_are_followed_across_daylight_saving(reconcile):
    raw = [reading(88 * DAY + hour * HOUR) for hour in range(96)]
    flags = ("--window", "1d", "--timezone", "Europe/Berlin")
    results = replay(raw, *flags)
    assert 23 in [pane["count"] for pane in results]
    assert row(reconcile(raw, results, *flags), "count") == (5, 0, 0)
    reconcile(raw, results, "--window", "1d", status=1)


@pytest.mark.parametrize("metric", ["count", "sum", "min", "max", "mean", "stddev", "first", "last",
                                    "p50", "distinct_user"])
def test_one_wrong_value_fails_and_is_named(reconcile, metric):
    raw = [reading(second, second + 1, user=f"u{second}") for second in range(600)]
    flags = ("--aggregate", EVERY_AGGREGATE)
    results = replay(raw, *flags)
    results[3][metric] *= 1.05
    report = reconcile(raw, results, *flags, status=1)
    assert [line.split()[0] for line in report.splitlines() if "FAILED" in line] == [metric]
    assert f"{metric} of d temp from 2024-01-01T00:03:00Z to 2024-01-01T00:04:00Z is" in report
    reconcile(raw, results, *flags, "--tolerance", "6%")
    reconcile(raw, results, *flags, "--tolerance", f"{metric}=6%")
    reconcile(raw, results, *flags, "--judge", "mean")


def test_distinct_counts_have_a_tighter_tolerance(reconcile):
    raw = [reading(0, user=f"u{number}") for number in range(200)]
    flags = ("--aggregate", "count,distinct(user)")
    [pane] = replay(raw, *flags)
    reconcile(raw, [{**pane, "count": 203}], *flags)
    reconcile(raw, [{**pane, "count": 203}], *flags, "--tolerance", "count=0", status=1)
    reconcile(raw, [{**pane, "distinct_user": 203}], *flags, status=1)


def test_missing_and_invented_windows_fail(reconcile):
    raw = [reading(minute * 60) for minute in range(5)]
    results = replay(raw)
    assert "1 missing from the results" in reconcile(raw, results[:-1], status=1)
    assert "5 missing from the results" in reconcile(raw, [], status=1)
    assert "1 only in the results" in reconcile(raw[1:], results, status=1)
    assert "another query, 'other'" in reconcile(
        raw, [{**pane, "query": "other"} for pane in results], status=1)
    reconcile(raw, results[:-1], "--until", "2024-01-01T00:04:00Z")
    reconcile(raw[1:], results, "--since", "2024-01-01 00:01:00")
    assert "nothing to compare" in reconcile(raw, results, "--since", "2024-01-02", status=1)


def test_a_reading_that_was_set_aside_as_late_is_an_error(reconcile):
    raw = [reading(0), reading(120), reading(1)]
    report = reconcile(raw, replay(raw, "--max-lateness", "0"), status=1)
    assert row(report, "count") == (2, 1, 50) and "1 side records (late)" in report


@pytest.mark.parametrize("panes", ["accumulating", "discarding", "retracting"])
def test_repeats_and_order_do_not_matter_but_a_lost_line_does(reconcile, panes):
    raw = [reading(0), reading(120), reading(1), reading(2)]
    results = replay(raw, "--panes", panes)
    reconcile(raw, results[::-1] + results, "--panes", panes)
    needed = next(pane for pane in results if pane.get("retract") or pane["pane"] == 2)
    reconcile(raw, [pane for pane in results if pane != needed], "--panes", panes, status=1)


def test_a_record_from_the_future_counts_once_when_its_time_has_come(reconcile):
    raw = [reading(HOUR, at=arrival, message_id="m") for arrival in (0, HOUR, 2 * HOUR)]
    assert row(reconcile(raw, replay(raw)), "count") == (1, 0, 0)


def test_a_pane_that_comes_again_with_other_values_fails(reconcile):
    [pane] = replay([reading(0)])
    assert "came again" in reconcile([reading(0)], [pane, {**pane, "sum": 2}], status=1)


@pytest.mark.parametrize("window", [("--window", "5m"), ("--session-gap", "15s")])
def test_agents_merge_and_what_needs_sketches_is_said(reconcile, window):
    raw = [reading(second, second % 17, user=f"u{second % 40}") for second in range(0, 900, 4)]
    flags = (*window, "--aggregate", EVERY_AGGREGATE)

    def unchecked(*more):
        results = [pane for half in (0, 1)
                   for pane in replay(raw[half::2], *flags, *more, "--source", f"edge-{half}")]
        return re.findall(r"(\S+) is NOT CHECKED", reconcile(raw, results, *flags))

    assert unchecked() == ["first", "last", "p50", "p99.9", "distinct_user"]
    assert unchecked("--sketches") == ["first", "last"]


def test_estimates_of_distinct_counts_merge(reconcile):
    raw = [reading(0, user=f"u{number}") for number in range(20_000)]
    flags = ("--aggregate", "distinct(user)", "--sketches")
    results = [pane for source, part in enumerate((raw[:12_000], raw[11_000:], raw[:50]))
               for pane in replay(part, *flags, "--source", source)]
    assert row(reconcile(raw, results, *flags), "distinct_user")[0] == 1


def test_values_that_cancel_or_overflow_are_no_error(reconcile):
    raw = [reading(0, value) for value in (0.1, 0.2, -0.3)]
    raw += [reading(60, 1e308)] * 2 + [reading(120, 1e15 + value) for value in (1, 2, 3)]
    flags = ("--aggregate", "sum,mean,stddev", "--tolerance", "0")
    reconcile(raw, replay(raw, *flags[:2]), *flags)


def test_an_archive_is_both_raw_records_and_results(reconcile, tmp_path):
    config = tmp_path / "tidemark.toml"
    config.write_text('[query.archive]\nwindow = "none"\n'
                      '[query.sites]\ngroup-by = "site"\nmax-lateness = "7d"\n')
    raw = disordered_fleet()
    collected = replay(raw, "--config", config)
    assert "Query archive" in reconcile(collected, collected, "--config", config)
    reconcile(raw, collected, "--config", config)
    lost = next(record for record in collected if record["type"] == "event")
    reconcile(raw, [each for each in collected if each != lost], "--config", config, status=1)


def test_results_as_people_save_them(reconcile):
    raw = [reading(0), reading(60)]
    text = "\ufeffResults of Monday\r\n\r\n" + "\r\n".join(map(json.dumps, replay(raw)))
    for saved in (text.encode(), text.encode("utf-16-le"), gzip.compress(text.encode())):
        assert "line 1: it is not a JSON object" in reconcile(raw, saved)
    assert 'holds no results, one JSON object to a line (line 1: it has no "type")' in reconcile(
        replay(raw), raw, status=1)


@pytest.mark.parametrize("flags, cause", [
    ("raw", "--results"),
    ("--results results", "FILE of raw records"),
    ("--results - -", "standard input"),
    ("--results results raw --tolerance 2", "--tolerance"),
    ("--results results raw --tolerance p99=1%", "'p99' is not one of"),
    ("--results results raw --until yesterday", "--until"),
])
def test_wrong_flags_are_named(flags, cause):
    assert cause in run("reconcile", *flags.split(), status=2).stderr


def week_of_phones(phones=11_000):
    """Each is used on most days. Some upload days later, and some resend a batch the next day."""
    chance = random.Random(7)
    uploads = []
    for phone in range(phones):
        for day in range(7):
            if chance.random() < 0.15:
                continue
            used = day * DAY + chance.uniform(0, DAY - 60)
            batch = [{"event": chance.choice(["open", "view", "buy"]), "ts": epoch_ms(used + step),
                      "message_id": f"{day}-{step}"} for step in range(chance.choice([1, 1, 2]))]
            arrival = used + chance.choice([60] * 8 + [chance.uniform(60, 6 * DAY), 6 * DAY])
            for delay in (0, 20 * HOUR) if chance.random() < 0.05 else (0,):
                uploads.append({"device_id": f"phone-{phone}", "user": f"user-{phone}",
                                "received_at": epoch_ms(arrival + delay), "batch": batch})
    return sorted(uploads, key=lambda upload: upload["received_at"])


def test_a_week_of_late_and_resent_uploads_from_phones(reconcile):
    raw = week_of_phones()
    flags = ("--window", "1d", "--group-by", "none", "--per-record", "--late-delay", "1h",
             "--aggregate", "count,distinct(user)")
    encoded = encode(raw)
    results = replay(encoded, *flags)
    assert results == windows(results) and any(pane["timing"] == "late" for pane in results)

    report = reconcile(encoded, results, *flags)
    assert int(re.search(r"(\d+) of them duplicates", report)[1]) > 3000
    assert row(report, "count") == (7, 0, 0)
    assert 0 < row(report, "distinct_user")[2] < 1

    users = {upload["user"] for upload in raw if upload["batch"][0]["ts"] < epoch_ms(DAY)}
    first_day = [pane for pane in results if pane["start"] == epoch_ms(0)][-1]
    assert len(users) > 9000 and first_day["distinct_user"] == pytest.approx(len(users), rel=0.01)

"""The `inspect` command."""

import re

import pytest

from support.program import replay, run, shared
from support.records import HOUR, MINUTE, encode, epoch_ms, reading, windows


def inspect(uploads, *flags, status=0):
    return run("inspect", *flags, "-", stdin=encode(uploads), status=status).stdout


def table(report, heading):
    """The rows under a heading, without their titles and bars."""
    block = next(part for part in report.split("\n\n") if part.startswith(heading))
    return [re.split(r" {2,}", line.replace("#", " ").strip()) for line in block.splitlines()[2:]]


def test_it_shows_which_field_plays_which_role():
    report = inspect({"deviceId": "d", "sentAt": 5, "rssi": -70, "batch": [
        {"@timestamp": epoch_ms(0), "time": "noon", "event": "buy", "price": "5", "hidden": 1,
         "items": [{"kg": 1}, {"kg": 2}], "colour": "red", "note": None, "os": {"build": 7}}]},
        "--fields", "!*.hidden", "--label-fields", "os")
    assert {row[0]: row[1] for row in table(report, "Fields that are read")} == {
        "deviceId (envelope)": "the device", "sentAt (envelope)": "the time of sending",
        "batch (envelope)": "the records", "@timestamp": "the time", "event": "the name",
        "price": "a reading", "items.*.kg": "a reading"}
    ignored = {row[0]: row[3] for row in table(report, "Fields that are ignored")}
    assert set(ignored) == {"time", "hidden", "colour", "note", "os.build", "rssi (envelope)"}
    assert "--time-field" in ignored["time"] and "--fields" in ignored["hidden"]
    assert table(report, "Series") == [
        ["buy", "1", "no value"], ["buy.items.0.kg", "1", "1", "1"],
        ["buy.items.1.kg", "1", "2", "2"], ["buy.price", "1", "5", "5"]]


def test_fields_that_a_query_groups_by_are_not_ignored():
    report = inspect(reading(0, site="north", floor=3, user="u"), "--group-by", "site,floor",
                     "--where", "user != 'x'")
    uses = {row[0]: row[1] for row in table(report, "Fields that are read")}
    assert uses["site"] == uses["floor"] == uses["user"] == "used by a query"


def test_records_that_are_set_aside_are_grouped_by_cause():
    report = inspect([reading(0), reading(1, "a"), reading(2, "21,5"), {"ts": 1, "v": 1},
                      reading(HOUR, at=0)])
    rows = table(report, "Set aside")
    assert rows[0] == ["2", "invalid", "- record 2", 'value: "a" is not a number']
    assert len(rows) == 3 and "--device-field" in report and "--max-future" in report


def test_when_nothing_is_readable_it_still_shows_the_fields_to_choose_from():
    report = inspect({"sensor": "s1", "ts": 1, "v": 1}, status=1)
    assert table(report, "Fields that are ignored")[0][:3] == ["sensor", "1", "s1"]


def test_devices_that_are_each_in_order_need_no_delay():
    report = inspect([reading(second + lead, device=f"d{lead}")
                      for second in range(50) for lead in (HOUR, 0)])
    rows = table(report, "Disorder")
    assert (rows[0], rows[-1]) == (["in order", "100%", "50.00%"], ["up to 1h", "0%", "50.00%"])
    assert "calls for --max-delay 0," in report


def test_order_within_an_upload_does_not_matter():
    assert "calls for --max-delay 0," in inspect([[reading(30), reading(0)]])


@pytest.mark.parametrize("window", [["--window", "10s"], ["--window", "7s", "--slide", "3s"]])
def test_the_late_share_of_each_delay_is_what_a_replay_gives(window):
    records = [reading(second - (second * 7 % 11 if second % 3 == 0 else 0))
               for second in range(20, 220)]
    report = inspect(records, *window)
    for delay, _, share in table(report, "The share of records"):
        # With a series of its own, each record shows whether it was late.
        counted = [{**record, "name": str(index)} for index, record in enumerate(records)]
        late = {pane["name"] for pane in windows(replay(counted, *window, "--max-delay", delay))
                if pane["timing"] == "late"}
        assert float(share.rstrip("%")) == len(late) / 2, delay
    assert "calls for --max-delay 10s," in report
    assert table(report, "Devices")[0][-1] == "9s"


def test_a_backlog_does_not_call_for_a_delay():
    report = inspect([reading(second) for second in (0, *range(20 * MINUTE, 0, -10))])
    assert "calls for --max-delay 0," in report and "--max-lateness 20m" in report


def test_endless_names_are_counted_up_to_a_bound():
    report = inspect([{"device": f"d{index}", "ts": 1, f"f{index}": 1} for index in range(100_001)])
    assert "Devices: more than 100000. Series: more than 10000." in report
    assert "in the first 100000 records" in report and len(report.splitlines()) < 200


def test_control_characters_do_not_reach_the_terminal():
    assert "\x1b" not in inspect(reading(0, device="\x1b[2J", name="\x1b[2J", **{"\x1b": "\x1b"}))


def test_real_phones_are_disordered_only_among_each_other():
    own, overall = table(run("inspect", shared("data/phones/d-1.ndjson")).stdout, "Disorder")[0][1:]
    assert (own, overall) == ("99.93%", "83.92%")
